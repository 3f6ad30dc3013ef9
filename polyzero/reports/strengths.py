"""Self-play at rising strengths, up to the strongest that leaves time for enough games of every game studied."""

import math
from collections.abc import Sequence
from dataclasses import replace

from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError
from polyzero.reports.population import Population
from polyzero.reports.self_play import MARGIN, WIDE_MARGIN, Games, SelfPlay, self_play
from polyzero.reports.workers import Job, Workers
from polyzero.runtime.game import Game
from polyzero.tournaments.clock import Clock

STEP = 4  # each strength thinks this many times as long as the one below: two doublings
MOST_GAMES = 2000  # at the strongest level, and half as many at any other
SECRET_GAMES = 10  # times as many are played with secrets, where a game is cheap and much of it is luck
BEGINNER_SIMS = 20  # of a search by rollouts, which takes a win that it sees and knows nothing of strategy
_PILOT_SECONDS = 20  # that the first games may take, however late it is
_FEWEST_BEGINNERS = 12  # games, to be worth showing
_PILOT_GAMES, _PILOT_SIMS, _LEAST_SIMS, _MOST_SIMS = 4, 4, 2, 2**16
#: Simulations are sized for this many games, without chance and with it.
_WANTED_GAMES, _WANTED_GAMES_OF_CHANCE = 400, 1200
#: Below `_FAIR_SIMS`, strength is worth more than games, down to this many.
_FEWEST_GAMES, _FAIR_SIMS = 40, 32
_VARIED_GAMES = 60  # if a weaker level's games are worth fewer, the next gets the wide margin
#: Of the time that is then left: for the strongest level, for the one below it, and for any other.
_FINAL_SHARE, _NEXT_SHARE, _EARLY_SHARE = 0.97, 0.17, 0.04
_LONGEST_LEAP = 8  # from one level's simulations to the next's
_STRONGEST_SHARE = 0.6  # of all the time, for sizing
#: From this many bots on, their spread sets the interval, and above `_DEEP_SIMS` games are given up for strength.
_SEVERAL_BOTS, _DEEP_SIMS, _DEEP_GAMES = 3, 256, 64
_BROAD_SHARE = 0.3  # of the time, for the levels below a deep one


def rising_strengths(
    populations: Sequence[Population], chosen_sims: int | None, workers: Workers, clock: Clock
) -> list[list[Games]]:
    """For each population, its games at up to three strengths, the weakest first. All play at the same strengths.

    `chosen_sims` is the strongest, if that is within reach. A game with secrets has one level, with no search.
    """
    secret, searched = ([one for one in populations if one.game.has_secrets == kind] for kind in (True, False))
    mixed = iter(_mixed(secret, workers, clock.part(len(secret) / len(populations) / 2)) if secret else ())
    if searched and not chosen_sims and all(map(_may_go_deep, searched)):
        broad = _searched(searched, None, workers, clock.part(_BROAD_SHARE))
        rising = iter(_deepened(searched, broad, workers, clock))
    else:
        rising = iter(_searched(searched, chosen_sims, workers, clock) if searched else ())
    return [next(mixed if one.game.has_secrets else rising) for one in populations]


def _mixed(populations: Sequence[Population], workers: Workers, clock: Clock) -> list[list[Games]]:
    pilot, games = _pilot(populations, 0, workers, clock), math.ceil(SECRET_GAMES * MOST_GAMES / workers.size)
    pairs = zip(populations, pilot, strict=True)
    jobs = [Job(self_play, one.game, SelfPlay(one.bots, 0, games, few.length, replayed=True)) for one, few in pairs]
    return [[Games.joined(parts or [few])] for parts, few in zip(workers.share(jobs, clock), pilot, strict=True)]


def _searched(
    populations: Sequence[Population], chosen_sims: int | None, workers: Workers, clock: Clock
) -> list[list[Games]]:
    """Each level shows what the strongest can afford."""
    most_seconds, ceiling = _STRONGEST_SHARE * clock.left, chosen_sims or _MOST_SIMS
    pilot = latest = _pilot(populations, min(_PILOT_SIMS, ceiling), workers, clock)
    levels, final, hurried = dict[int, list[Games]](), False, False
    while clock.left:
        pairs, reached = list(zip(populations, latest, strict=True)), latest[0].sims
        seconds = min(most_seconds, 0.8 * clock.left) * workers.size / len(populations)
        strongest = min(ceiling, *(_strongest(*pair, chosen_sims, seconds) for pair in pairs))
        if final and strongest <= reached:  # more is affordable only if the games ran out before the time
            break
        # The pilot's speed says little, and a weak level's flatters it, since games that repeat come from the cache.
        final = hurried or (bool(levels) and strongest < 2 * STEP * reached)
        sims = max(strongest if final else min(strongest // STEP, _LONGEST_LEAP * reached), reached)
        share = _FINAL_SHARE if final else _NEXT_SHARE if levels and sims == strongest // STEP else _EARLY_SHARE
        jobs = [Job(self_play, one.game, _next_games(one, games, sims, workers.size, final)) for one, games in pairs]
        if all(parts := workers.share(jobs, clock.part(share))):
            levels[sims] = latest = [Games.joined(some) for some in parts]
        elif final:
            break
        else:  # a small share of the time is too little for a batch, so all that is left goes to one level
            hurried, ceiling = True, min(ceiling, _LONGEST_LEAP * reached)
    return [list(own) for own in zip(*[*levels.values()][-3:] or [pilot], strict=True)]


def _may_go_deep(population: Population) -> bool:
    return len(population.bots) >= _SEVERAL_BOTS and not population.game.has_chance


def _deepened(
    populations: Sequence[Population], levels: list[list[Games]], workers: Workers, clock: Clock
) -> list[list[Games]]:
    """With a last level that takes the time left. A deep search mends what a bot misjudges, and more games do not."""
    seconds, reached = 0.8 * clock.left * workers.size / len(populations), levels[0][-1].sims
    pairs = [(one, own[-1]) for one, own in zip(populations, levels, strict=True)]
    sims = max(min(deep_sims(seconds / game_seconds(top, 0)) for _, top in pairs), reached)
    asked = [replace(_next_games(*pair, sims, workers.size, True), replayed=sims <= _DEEP_SIMS) for pair in pairs]
    jobs = [Job(self_play, one.game, games) for one, games in zip(populations, asked, strict=True)]
    if not all(parts := workers.share(jobs, clock.part(_FINAL_SHARE))):
        return levels
    if sims == reached:
        return [[*own[:-1], Games.joined([own[-1], *more])] for own, more in zip(levels, parts, strict=True)]
    return [[*own[-2:], Games.joined(more)] for own, more in zip(levels, parts, strict=True)]


def deep_sims(affordable: float) -> int:
    """A power of two. `affordable` is the simulations a move that there is time for, summed over the games."""
    broad = _broad_sims(affordable, _WANTED_GAMES, _FAIR_SIMS)
    deep = min(broad**2 / _DEEP_SIMS, affordable / _DEEP_GAMES)
    return min(2 ** int(math.log2(max(broad, deep))), _MOST_SIMS)


def described(levels: Sequence[Games]) -> Games:
    """The level whose games show what the game is like: the strongest, unless that is a deep one of few games."""
    return next((games for games in reversed(levels) if games.replayed), levels[-1])


def beginners(populations: Sequence[Population], workers: Workers, clock: Clock) -> list[Games | None]:
    """Games between players that know the rules and no more."""
    games, jobs = math.ceil(MOST_GAMES / workers.size / 2), []
    for game in (one.game for one in populations):
        if game.has_secrets:
            name, sims, count = beginner_with_secrets(game), 0, SECRET_GAMES * games
        else:
            name, sims, count = f"mcts:{BEGINNER_SIMS}", BEGINNER_SIMS, games
        jobs.append(Job(self_play, game, SelfPlay([PlayerSpec.parse("bot", name)], sims, count, game.profile.length)))
    played = workers.share(jobs, clock)
    return [Games.joined(parts) if sum(map(len, parts)) >= _FEWEST_BEGINNERS else None for parts in played]


def beginner_with_secrets(game: Game) -> str:
    return "greedy" if game.hook("heuristic") else "random"


def game_seconds(games: Games, sims: int) -> float:
    """What one worker needs for a game at `sims`, to judge by `games`."""
    return games.seconds / len(games) * (sims + 1) / (games.sims + 1)


def _pilot(populations: Sequence[Population], sims: int, workers: Workers, clock: Clock) -> list[Games]:
    """A few quick games, which show how long the bots' games are."""
    jobs = [
        Job(self_play, one.game, SelfPlay(one.bots, sims, _PILOT_GAMES, one.game.profile.length)) for one in populations
    ]
    found, clock = [], Clock.of(max(clock.left, _PILOT_SECONDS * len(jobs)), clock.stop)
    for one, parts in zip(populations, workers.share(jobs, clock), strict=True):
        if not parts:
            raise UserError(f"minutes= is too few to finish a single game of {one.game.name}. Give it more.")
        found.append(Games.joined(parts))
    return found


def _next_games(population: Population, before: Games, sims: int, workers: int, strongest: bool) -> SelfPlay:
    worth = before.clusters(population.game).effective
    margin = WIDE_MARGIN if len(population.bots) == 1 and worth < min(_VARIED_GAMES, len(before) / 2) else MARGIN
    games = math.ceil(MOST_GAMES / workers / (1 if strongest else 2))
    return SelfPlay(population.bots, sims, games, before.length, game_seconds(before, sims), margin, replayed=strongest)


def _strongest(population: Population, latest: Games, chosen: int | None, seconds: float) -> int:
    """The most simulations that leave enough games: a power of two, or the user's number if that is within reach."""
    affordable = seconds / game_seconds(latest, 0)  # simulations a move, summed over the games
    if chosen and chosen * _FEWEST_GAMES <= affordable:
        return chosen
    wanted = _WANTED_GAMES_OF_CHANCE if population.game.has_chance else _WANTED_GAMES
    return min(2 ** int(math.log2(_broad_sims(affordable, wanted, chosen or _FAIR_SIMS))), chosen or _MOST_SIMS)


def _broad_sims(affordable: float, wanted_games: int, fair_sims: int) -> float:
    return max(affordable / wanted_games, min(affordable / _FEWEST_GAMES, fair_sims), _LEAST_SIMS)
