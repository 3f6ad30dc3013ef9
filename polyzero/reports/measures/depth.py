"""What skill is worth: the bots against baselines, against themselves with less thought, and against earlier selves."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polyzero.bots.locate import checkpoints
from polyzero.bots.players import Player
from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError
from polyzero.reports.intervals import Clusters, mapped, numbered
from polyzero.reports.population import Population, has_opponents, player_at, won_or_lost
from polyzero.reports.strengths import SECRET_GAMES, STEP
from polyzero.reports.workers import Job, Workers
from polyzero.runtime.game import Game
from polyzero.tournaments.clock import Clock
from polyzero.tournaments.match import rotations, timed_match, varied_rounds
from polyzero.tournaments.statistics import Estimate, elo_of

_STEPS, _EARLIER_BOTS, _MOST_ROUNDS = 3, 2, 300
_QUICK_SIMS = 64  # against baselines and earlier selves


@dataclass(frozen=True)
class Duel:
    """The bots in one seat and an opponent in all others. Where there are no opponents, each plays the same deals."""

    sims: int
    opponent: str
    edge: Estimate  # the bots' mean return in a game that is won or lost, and otherwise how much more they got
    elo: Estimate | None  # in a game for two that is won or lost
    luck: Estimate | None  # with chance or secrets: the share of the results' variance that skill does not explain


@dataclass(frozen=True)
class Depth:
    random: Duel | None
    rollouts: Duel | None  # a search with as many simulations and no network
    thought: list[Duel]  # against themselves with 1 / STEP of the simulations, the weakest first
    per_doubling: Estimate | None  # the mean over those: Elo, or else edge
    training: dict[int, Duel]  # against their checkpoints, by the mean of their steps


class Match(NamedTuple):
    """Each of a population's bots at `sims`, against its own one of `opponents`."""

    topic: str  # a field of `Depth`
    sims: int
    name: str
    opponents: list[PlayerSpec]
    step: int = 0  # of training


class Rounds(NamedTuple):
    returns: np.ndarray  # [rounds, lineups, seats]
    bots: np.ndarray  # [rounds]
    keys: list[bytes]  # equal for rounds that repeat each other
    opposed: bool  # whether the bot took each seat in turn, or else each player filled them all


def depths(populations: list[Population], top_sims: int, workers: Workers, clock: Clock) -> list[Depth]:
    matches = [(number, match) for number, one in enumerate(populations) for match in _matches(one, top_sims)]
    found: list[list[tuple[Match, Duel]]] = [[] for _ in populations]
    # The matches of thought are the dear ones, and the only ones that compare variants.
    for of_thought, share in ((False, 0.35), (True, 1.0)):
        some = [(number, match) for number, match in matches if (match.topic == "thought") == of_thought]
        jobs = [Job(play_match, populations[number].game, populations[number].bots, match) for number, match in some]
        for (number, match), parts in zip(some, workers.share(jobs, clock.part(share)), strict=True):
            found[number] += [(match, duel(populations[number].game, match, parts))] if parts else []
    return [_depth(duels) for duels in found]


def thought_match(population: Population, sims: int) -> Match:
    weaker = [replace(bot, sims=sims // STEP, seconds=None) for bot in population.bots]
    return Match("thought", sims, f"{sims // STEP} simulations", weaker)


def play_match(game: Game, bots: list[PlayerSpec], match: Match, *, seed: int, clock: Clock) -> Rounds | None:
    """A job for `Workers`. Each opening is played from every seat, so random openings favour neither side."""
    if not clock.left:
        return None
    opposed, lineups = has_opponents(game), list[list[list[Player]]]()
    for number, (bot, opponent) in enumerate(zip(bots, match.opponents, strict=True)):
        pair = player_at(game, bot, match.sims, [seed, number]), opponent.build(game, seed=[seed, number, 1])
        lineups.append(rotations(*pair) if opposed else [[player] * game.players for player in pair])
    fixtures = varied_rounds(game, seed, lambda number: lineups[(seed + number) % len(bots)])
    rounds = _MOST_ROUNDS * (SECRET_GAMES if game.has_secrets else 1)
    played, size = timed_match(game, fixtures, rounds, clock, max(len(bots), 2)), len(lineups[0])
    if played is None:
        return None
    returns = played.returns.reshape(-1, size, game.players)
    sampled = game.has_secrets or {"random", "mcts"} & {bots[0].kind, match.opponents[0].kind}
    repeatable = not game.has_chance and not sampled
    keys = [moves.tobytes() for moves in played.moves] if repeatable else [one.tobytes() for one in played.seeds]
    return Rounds(returns, (seed + np.arange(len(returns))) % len(bots), keys[::size], opposed)


def duel(game: Game, match: Match, parts: list[Rounds]) -> Duel:
    parts = [part for part in parts if part.opposed == parts[-1].opposed]  # the kind may have been corrected meanwhile
    edges, bots = np.concatenate([_edges(game, part) for part in parts]), np.concatenate([part.bots for part in parts])
    keys = [key for part in parts for key in part.keys]
    rounds = np.repeat(np.arange(len(edges)), edges.shape[1])
    clusters = Clusters(numbered(zip(keys, bots.tolist(), strict=True)), bots[:, None])[rounds]
    edge = clusters.mean(edges.ravel(), bounded=won_or_lost(game))
    reach = game.kind.most_return - game.kind.least_return
    edge = edge.within(-reach, reach)
    elo = mapped(edge, elo_of) if len(game.rivals) == 2 and won_or_lost(game) else None
    return Duel(match.sims, match.name, edge, elo, _luck(edge, edges) if game.has_chance or game.has_secrets else None)


def _matches(population: Population, top_sims: int) -> list[Match]:
    if population.game.has_secrets:
        random = [PlayerSpec.parse("bot", "random")] * len(population.bots)
        return [Match("random", 0, "random", random), *_earlier_selves(population, 0)]
    quick, count = min(max(top_sims // STEP, STEP), _QUICK_SIMS), len(population.bots)
    baselines = {"random": "random", "rollouts": f"mcts:{quick}"} if population.trained else {"random": "random"}
    matches = [Match(topic, quick, name, [PlayerSpec.parse("bot", name)] * count) for topic, name in baselines.items()]
    matches += _earlier_selves(population, quick)
    strengths = [max(top_sims // STEP, 2 * STEP) // STEP**down for down in reversed(range(_STEPS))]
    return matches + [thought_match(population, sims) for sims in strengths if sims >= STEP]


def _earlier_selves(population: Population, sims: int) -> list[Match]:
    """A few checkpoints from across each run, if the bots were given as runs."""
    names = [Population(population.game, [bot]).name(sims) if bot.kind == "bot" else "" for bot in population.bots]
    runs, matches = [checkpoints(Path(name).expanduser())[:-1] if name else [] for name in names], dict[int, Match]()
    for part in range(_EARLIER_BOTS) if all(runs) else ():
        folders = [run[len(run) * part // _EARLIER_BOTS] for run in runs]
        step = round(np.mean([int(folder.name) for folder in folders]))
        try:
            opponents = [replace(PlayerSpec.of("bot", folder), sims=sims) for folder in folders]
        except UserError:  # a damaged checkpoint costs a point of the curve, and no more
            continue
        matches[step] = Match("training", sims, str(folders[0]), opponents, step)
    return list(matches.values())


def _depth(duels: list[tuple[Match, Duel]]) -> Depth:
    first = {match.topic: duel for match, duel in duels}
    thought = [duel for match, duel in duels if match.topic == "thought"]
    training = {match.step: duel for match, duel in duels if match.topic == "training"}
    return Depth(first.get("random"), first.get("rollouts"), thought, per_doubling(thought), training)


def per_doubling(thought: list[Duel]) -> Estimate | None:
    if not thought:
        return None
    gains = [duel.elo or duel.edge for duel in thought]
    means, lows, highs = np.array([[gain.mean, gain.low, gain.high] for gain in gains]).T
    total = Estimate(
        means.sum(),
        means.sum() - np.hypot.reduce(means - lows),
        means.sum() + np.hypot.reduce(highs - means),
        sum(gain.games for gain in gains),
    )
    return mapped(total, lambda gain: float(gain / (len(gains) * math.log2(STEP))))


def _edges(game: Game, rounds: Rounds) -> np.ndarray:
    """[rounds, games]: the bot's edge in each game, or where it has no opponents in each pair of games."""
    returns = game.rivals.returns(rounds.returns)
    if not rounds.opposed:
        return (returns[:, 0] - returns[:, 1]).mean(axis=1, keepdims=True)
    own = np.diagonal(returns, axis1=1, axis2=2)
    return own if won_or_lost(game) else own - (returns.sum(axis=2) - own) / (len(game.rivals) - 1)


def _luck(edge: Estimate, edges: np.ndarray) -> Estimate | None:
    """The mean square of the edges is skill (their mean, squared) plus luck (their variance)."""
    square = float(np.square(edges).mean())
    if not square:
        return None
    least, most = max(edge.low, -edge.high, 0), max(edge.high, -edge.low)
    mean, low, high = (max(1 - skill**2 / square, 0.0) for skill in (edge.mean, most, least))
    return Estimate(mean, low, high, edge.games)
