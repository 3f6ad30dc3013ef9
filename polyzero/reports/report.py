"""A whole report: train bots for all variants, then solve and measure."""

import logging
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from polyzero.bots.locate import initial_bot, shipped_bot
from polyzero.bots.players import SearchPlayer
from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError, clip
from polyzero.progress import Progress
from polyzero.reports.comparison import Difference, differences, fairest
from polyzero.reports.measures.exact import solving
from polyzero.reports.population import Population, player_at
from polyzero.reports.study import Findings, study
from polyzero.reports.training import (
    DEFAULT_FOLDER,
    bots_to_train,
    independent_runs,
    run_name,
    train_bots,
    trained_bots,
)
from polyzero.reports.variants import Variant
from polyzero.reports.workers import Workers, open_workers
from polyzero.runtime import faults
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.tournaments.clock import Clock
from polyzero.training.launch import require_playable

log = logging.getLogger(__name__)

TRAINING_SHARE = 0.55
_LEAST_SECONDS = 3.0  # of measuring for each variant, even if compiling has used up the time


@dataclass(frozen=True)
class ReportRequest:
    """The keys of `polyzero report` that shape the study."""

    seed: int = 0
    sims: int | None = None
    run: str | None = None
    init: str | None = None
    bots: int | None = None
    workers: int | None = 0
    solver: bool = True


@dataclass(frozen=True)
class Report:
    variants: list[Variant]
    findings: list[Findings]  # for each variant
    differences: list[Difference]
    fairest: int | None
    seed: int


def make_report(variants: list[Variant], request: ReportRequest, clock: Clock) -> Report:
    given = [Population(variant.game, [_usable(variant.game, bot) for bot in variant.bots]) for variant in variants]
    if request.sims and all(one.game.has_secrets for one in given):
        raise UserError(
            f"sims={request.sims}: {given[0].game.name} has secrets, so its bots do not search. Leave it out."
        )
    for one in given:
        prepare(one.game, one.bots, request.init)
    asked = min((bot.sims for one in given for bot in one.bots if bot.sims), default=request.sims)
    with open_workers(request.workers, clock.left, request.seed) as workers:
        populations = given if given[0].bots else _trained(variants, request, workers, clock)
        with Progress("Measuring", total := clock.left) as progress:
            clock = replace(clock, stop=lambda: progress.update(total - clock.left))
            with solving(populations, clock) if request.solver else nullcontext(lambda: [None] * len(given)) as solved:
                if clock.left < (least := _LEAST_SECONDS * len(variants)):
                    log.warning("The time ran out before any game was played, so the report is late and rough.")
                    clock = Clock.of(least, progress.update)
                findings = study(populations, solved, asked, workers, clock, request.solver)
    games = [variant.game for variant in variants]
    return Report(variants, findings, differences(games, findings), fairest(games, findings), request.seed)


def prepare(game: Game, bots: list[PlayerSpec], init: str | None) -> None:
    """Refuse what cannot be played before any time is spent, and compile once what every worker will need."""
    if not bots or bots[0].kind == "mcts":  # any other bot's game was checked when it was trained
        require_playable(game)
    if init:
        initial_bot(init, game)
    with faults.guarded(game):
        for bot in bots or [PlayerSpec.parse("bot", "random" if game.has_secrets else "mcts:2")]:
            player, start = player_at(game, bot, 2, 0), Position.start(game).state[None]
            (player.search if isinstance(player, SearchPlayer) else player.choose)(start)


def _usable(game: Game, bot: PlayerSpec) -> PlayerSpec:
    if bot.kind not in ("bot", "shipped", "mcts"):
        if game.has_secrets:
            raise UserError(f"bot={clip(bot.name)}: a report needs a trained bot. Leave out bot=, and it trains some.")
        raise UserError(f"bot={clip(bot.name)}: a report needs a player that searches. Did you mean mcts:1000?")
    if bot.sims == 0 and not game.has_secrets:
        raise UserError(f"bot={clip(bot.name, 300)}: a report needs a search. Leave out the @0.")
    return replace(bot, bot=shipped_bot(game)) if bot.kind == "shipped" else bot


def _trained(variants: list[Variant], request: ReportRequest, workers: Workers, clock: Clock) -> list[Population]:
    clock, runs = clock.part(TRAINING_SHARE), []
    count = request.bots or bots_to_train(len(variants), workers.size, clock.left)
    for variant in variants:
        folder = Path(request.run or DEFAULT_FOLDER).expanduser()
        if len(variants) > 1 or not request.run:
            folder /= run_name(variant.game) + f"-seed{request.seed}" * (request.seed > 0 and not request.run)
        runs.append(independent_runs(variant.game, folder, count, request.seed, request.init))
    with Progress("Training bots", total := clock.left) as progress:
        clock = replace(clock, stop=lambda: progress.update(total - clock.left))
        train_bots([run for own in runs for run in own], workers, clock)
    return [Population(variant.game, trained_bots(own)) for variant, own in zip(variants, runs, strict=True)]
