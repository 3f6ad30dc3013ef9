"""All the findings on some games, at one strength. Each step takes a share of the time that is left."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from polyzero.reports.measures import first_moves as opening
from polyzero.reports.measures.cells import Cell, cells
from polyzero.reports.measures.depth import Depth, depths
from polyzero.reports.measures.events import Event, what_matters
from polyzero.reports.measures.exact import Exact
from polyzero.reports.measures.fairness import DEAD_DRAW, MATTERS, Level, Verdict, level, usual_margin
from polyzero.reports.measures.samples import Sample, samples
from polyzero.reports.measures.secrecy import Secrecy, equilibrium_verdict, secrecies
from polyzero.reports.measures.shape import Shape, shape
from polyzero.reports.measures.trend import Trend, trend
from polyzero.reports.measures.warnings import WarningKind, warnings
from polyzero.reports.measures.worth import Worth, worths
from polyzero.reports.population import Population, has_opponents
from polyzero.reports.self_play import Games, SelfPlay, self_play
from polyzero.reports.strengths import BEGINNER_SIMS, STEP, beginners, described, game_seconds, rising_strengths
from polyzero.reports.training import training_steps
from polyzero.reports.workers import Job, Workers
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.tournaments.clock import Clock


@dataclass(frozen=True)
class Findings:
    verdict: Verdict  # that of perfect play where it is proven, and otherwise that of the strongest level
    favoured: int | None
    trend: Trend
    bot: str  # as it really played
    bots: int  # independent ones
    trained: bool  # whether they have networks
    origin: dict[str, Any]  # how the first was trained
    asked_sims: int | None
    levels: list[Level]  # the weakest first
    first_moves: list[opening.FirstMove]
    played_sims: int  # in the games that try out first moves
    swap_estimate: opening.SwapEstimate | None
    depth: Depth
    shape: Shape
    worth: list[Worth]
    cells: list[Cell]
    events: list[Event]
    samples: list[Sample]
    exact: Exact | None
    secrecy: Secrecy | None  # of a game with secrets
    warnings: list[WarningKind]

    @property
    def top(self) -> Level:
        return self.levels[-1]

    @property
    def beginner(self) -> Level | None:
        return self.levels[0] if self.levels[0].player == "beginner" else None

    @property
    def settled(self) -> bool:
        return self.trend in ("proven", "settled")

    @property
    def in_equilibrium(self) -> bool:
        """Whether the verdict is that of an equilibrium."""
        return self.secrecy is not None and self.secrecy.value is not None

    @property
    def forced_win(self) -> bool:
        return self.trend == "proven" and self.verdict == "favoured"

    @property
    def dead_draw(self) -> bool:
        return self.verdict == "draw" and self.top.draws.mean >= DEAD_DRAW


def study(
    populations: list[Population],
    solved: Callable[[], Sequence[Exact | None]],
    sims: int | None,
    workers: Workers,
    clock: Clock,
    solver: bool = True,
) -> list[Findings]:
    """`sims` is the strongest level, if the user chose one. `solved` waits for the solver, and is asked last."""
    whole, searched = clock, sum(not one.game.has_secrets for one in populations) / len(populations)
    clock = clock if searched == 1 else clock.part(max(searched, 0.5))
    strengths = rising_strengths(populations, sims, workers, clock.part(0.64))
    tops = [described(games) for games in strengths]
    top_sims = max(games.sims for games in tops)
    first_moves = _first_moves(populations, workers, clock.part(0.15))
    worth_it = any(one.trained for one in populations) or top_sims >= STEP * BEGINNER_SIMS
    novices = beginners(populations, workers, clock.part(0.08)) if worth_it else [None] * len(populations)
    played_sims = max(top_sims // STEP**2, min(top_sims, 2 * STEP))
    first_moves = _played_out(populations, first_moves, tops, played_sims, workers, clock.part(0.2))
    skills = depths(populations, top_sims, workers, clock.part(0.95))
    secret = secrecies(populations, solver, workers, whole.part(0.95))
    each = zip(populations, novices, strengths, first_moves, skills, secret, solved(), strict=True)
    return [_findings(sims, played_sims, *parts) for parts in each]


def proven_verdict(game: Game, value: float | None) -> tuple[Verdict, int | None] | None:
    """From the proven return of the player who starts."""
    if value is None or game.players != 2 or game.kind.payoff != "zero_sum":
        return None
    starter = Position.start(game).to_move
    return ("favoured", starter if value > 0 else 1 - starter) if value else ("draw", None)


def _first_moves(populations: list[Population], workers: Workers, clock: Clock) -> list[list[opening.FirstMove]]:
    jobs = [Job(opening.search_first_moves, one.game, bot) for one in populations for bot in one.bots]
    opinions = iter(workers.run(jobs, clock))
    return [opening.combined(list(islice(opinions, len(one.bots)))) for one in populations]


def _played_out(
    populations: list[Population],
    first_moves: list[list[opening.FirstMove]],
    tops: list[Games],
    sims: int,
    workers: Workers,
    clock: Clock,
) -> list[list[opening.FirstMove]]:
    jobs, found = {}, list(first_moves)
    for number, (one, moves, top) in enumerate(zip(populations, first_moves, tops, strict=True)):
        if tried := opening.to_try(moves):
            games = math.ceil(opening.TRIAL_GAMES * len(tried) / workers.size)
            asked = SelfPlay(one.bots, sims, games, top.length, game_seconds(top, sims), first_moves=tried)
            jobs[number] = Job(self_play, one.game, asked)
    for number, parts in zip(jobs, workers.share(list(jobs.values()), clock), strict=True):
        if parts:
            found[number] = opening.with_results(populations[number].game, found[number], Games.joined(parts))
    return found


def _findings(
    asked_sims: int | None,
    played_sims: int,
    population: Population,
    novices: Games | None,
    strengths: list[Games],
    first_moves: list[opening.FirstMove],
    depth: Depth,
    secrecy: Secrecy | None,
    exact: Exact | None,
) -> Findings:
    game, games, bot = population.game, described(strengths), population.bots[0].bot
    levels, replayed = [level(game, some) for some in strengths], games.clusters(game, replayed=True)
    value = exact.value if exact and exact.value is not None else opening.proven_value(game, first_moves)
    proven = proven_verdict(game, value) if not exact or exact.zero_sum else None
    margin, solved = usual_margin(game, strengths[-1]), None
    if secrecy and secrecy.value is not None:
        solved = equilibrium_verdict(secrecy.value, levels[-1], margin)
    exploitable = bool(secrecy and secrecy.exploitability and secrecy.exploitability.low > MATTERS * margin)
    asked_sims = None if secrecy else asked_sims
    untrained = any(training_steps(one) == 0 for one in population.bots)
    blind = untrained and has_opponents(game)
    verdict, favoured = proven or solved or (("unclear", None) if blind else (levels[-1].verdict, levels[-1].favoured))
    course: Trend = "open" if untrained else trend(game, levels, first_moves, depth.per_doubling)
    return Findings(
        verdict=verdict,
        favoured=favoured,
        trend="proven" if proven else "settled" if solved else course,
        bot=population.name(strengths[-1].sims),
        bots=len(population.bots),
        trained=population.trained,
        origin=bot.info.origin | bot.info.effort if bot else {},
        asked_sims=asked_sims,
        levels=[level(game, novices, "beginner"), *levels] if novices else levels,
        first_moves=first_moves,
        played_sims=played_sims,
        swap_estimate=opening.swap_estimate(game, first_moves),
        depth=depth,
        shape=shape(game, games),
        worth=worths(game, games.trajectories, replayed),
        cells=cells(game, games.trajectories),
        events=what_matters(games.trajectories, replayed, has_opponents(game)),
        samples=samples(games.trajectories, has_opponents(game)),
        exact=exact,
        secrecy=secrecy,
        warnings=warnings(
            levels,
            depth,
            first_moves,
            proven or solved,
            untrained=untrained,
            exploitable=exploitable,
            asked_sims=asked_sims,
        ),
    )
