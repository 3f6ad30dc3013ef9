"""One short look at a variant: try to prove it, train a bot from a neighbour's weights, and let it play."""

import shutil
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from polyzero.bots.locate import initial_bot
from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError
from polyzero.files import write_output
from polyzero.reports.measures.depth import duel, play_match, thought_match
from polyzero.reports.measures.exact import Exact, prove
from polyzero.reports.measures.fairness import level
from polyzero.reports.population import Population
from polyzero.reports.report import prepare
from polyzero.reports.self_play import Games
from polyzero.reports.strengths import STEP, rising_strengths
from polyzero.reports.study import proven_verdict
from polyzero.reports.training import Run, run_name, train_bots, trained_bots
from polyzero.reports.workers import Job, Workers
from polyzero.runtime.game import Game
from polyzero.tournaments.clock import Clock
from polyzero.tournaments.statistics import Estimate

#: Shares of the time that is left at each step.
_FIRST_LOOK, _TRAINING, _GUIDED_PROOF, _SEATS, _PROVEN_SEATS = 0.04, 0.6, 0.25, 0.8, 0.08
_LEAST_PLAY = 0.25  # of a trial's time, even if its training ran late
_PROVEN_SIMS = 200  # of the rollouts that show how a forced win goes in play


@dataclass(frozen=True)
class Trial:
    """What was measured of one variant, by one bot or, in a confirmation, by several fresh ones."""

    game: str  # its `run_name`
    seconds: float  # that it took one worker
    training: float  # the seconds behind each bot's weights, those that it started from included
    bots: int
    sims: int
    seats: list[Estimate]
    edges: list[Estimate]
    imbalance: Estimate
    wins: Estimate  # of the first seat, or of all together
    undecided: Estimate  # the share of draws and timeouts
    length: Estimate
    thought: Estimate | None  # the edge from thinking STEP times as long; with a score, as a share of it
    verdict: str  # of these games
    favoured: int | None
    proven: str | None  # the verdict of perfect play: `favoured` or `draw`
    winner: int | None  # with perfect play
    bot: str | None = None  # its file's name
    steps: int = 0  # for which that bot itself was trained
    confirms: int | None = None  # the number of trials after which this confirmation was made

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Trial":
        def read(value: Any) -> Any:
            return (
                Estimate(**value) if isinstance(value, dict) else [*map(read, value)] if type(value) is list else value
            )

        return cls(**{name: read(value) for name, value in data.items()})


def try_variant(
    game: Game, file: Path, parents: list[str], solver: bool, anyway: bool, *, seed: int, clock: Clock
) -> Trial:
    """A job for `Workers`. The bot starts from the first of `parents` that fits, and is kept in `file`.

    A variant that is proven to be a forced win gets no bot, unless it is wanted `anyway`.
    """
    began, alone = time.monotonic(), Workers(seed=seed)
    prepare(game, [], None)
    clock = Clock.of(seconds := clock.end - began, clock.stop)  # compiling delays the trial, rather than spoiling it
    exact = prove(game, None, clock=clock.part(_FIRST_LOOK)) if solver else None
    if not anyway and (_proven(game, exact) or ("", None))[0] == "favoured":
        population = Population(game, [PlayerSpec.parse("bot", "mcts")])
        games = rising_strengths([population], _PROVEN_SIMS, alone, clock.part(_PROVEN_SEATS))[0][-1]
        return summarised(population, games, None, exact, time.monotonic() - began)
    population = Population(game, [_trained(game, file, parents, seed, clock.part(_TRAINING))])
    if exact and exact.value is None:
        exact = prove(game, population.bots[0], clock=clock.part(_GUIDED_PROOF))
    clock = Clock.of(max(clock.left, _LEAST_PLAY * seconds), clock.stop)
    games = rising_strengths([population], None, alone, clock.part(_SEATS))[0][-1]
    (thought,) = gains_from_thought([population], [games], alone, clock)
    trial, bot = summarised(population, games, thought, exact, time.monotonic() - began), population.bots[0].bot
    return replace(trial, bot=file.name, steps=bot.info.origin["steps"] if bot else 0)


def gains_from_thought(
    populations: list[Population], played: list[Games], workers: Workers, clock: Clock
) -> list[Estimate | None]:
    """None for a game with secrets, where nobody searches."""
    sims = max(*(games.sims // STEP for games in played), 2 * STEP)
    matches = {n: thought_match(one, sims) for n, one in enumerate(populations) if not one.game.has_secrets}
    jobs = [Job(play_match, populations[n].game, populations[n].bots, match) for n, match in matches.items()]
    gains: list[Estimate | None] = [None] * len(populations)
    for (number, match), parts in zip(matches.items(), workers.share(jobs, clock), strict=True):
        one, games = populations[number], played[number]
        scale = max(float(abs(games.returns).mean()), 1e-9) if one.game.spec.scored else 1
        edge = duel(one.game, match, parts).edge if parts else None
        gains[number] = edge and Estimate(edge.mean / scale, edge.low / scale, edge.high / scale, edge.games)
    return gains


def summarised(
    population: Population, games: Games, thought: Estimate | None, exact: Exact | None, seconds: float
) -> Trial:
    game, bot = population.game, population.bots[0].bot
    found, clusters = level(game, games), games.clusters(game)
    drawn = (games.returns == games.returns[:, :1]).all(axis=1) & bool(found.draws.mean)
    proven, winner = _proven(game, exact) or (None, None)
    return Trial(
        game=run_name(game),
        seconds=seconds,
        training=bot.info.effort.get("seconds", 0) if bot and bot.info.effort.get("steps") else 0,
        bots=len(population.bots),
        sims=games.sims,
        seats=found.seats,
        edges=found.edges,
        imbalance=found.imbalance,
        wins=found.wins[0],
        undecided=clusters.share(drawn | games.timeouts),
        length=clusters.amount([len(line) for line in games.moves]),
        thought=thought,
        verdict=found.verdict,
        favoured=found.favoured,
        proven=proven,
        winner=winner,
    )


def _proven(game: Game, exact: Exact | None) -> tuple[str, int | None] | None:
    return proven_verdict(game, exact.value) if exact and exact.zero_sum else None


def _trained(game: Game, file: Path, parents: list[str], seed: int, clock: Clock) -> PlayerSpec:
    """Only the bot is kept, since hundreds of whole runs would fill the disk."""
    run = Run(game, file.with_suffix(""), seed, next((parent for parent in parents if _fits(parent, game)), None))
    shutil.rmtree(run.folder, ignore_errors=True)  # what a kill left
    train_bots([run], Workers(), clock)
    (bot,) = trained_bots([run])
    assert bot.bot
    write_output("run", file, bot.bot.model)
    shutil.rmtree(run.folder)
    return bot


def _fits(parent: str, game: Game) -> bool:
    try:
        initial_bot(parent, game)
    except UserError:
        return False
    return True
