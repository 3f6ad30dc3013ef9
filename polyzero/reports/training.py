"""Trains several independent bots for each game, one on each worker at a time."""

import hashlib
import json
import logging
import math
import tempfile
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from polyzero.bots.locate import checkpoints, read_bot
from polyzero.bots.specs import PlayerSpec
from polyzero.paths import as_file_name
from polyzero.reports.workers import Job, Workers
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.tournaments.clock import Clock

log = logging.getLogger(__name__)

DEFAULT_FOLDER = Path("runs", "reports")
MOST_BOTS = 16
_ENOUGH = 0.6  # a run that has had this share of the time on offer is used as it is
#: For a bot: to train it at all, to afford three, and to afford a fourth.
_LEAST_SECONDS, _SHORT_SECONDS, _FAIR_SECONDS = 2.0, 5.0, 10.0
_SPARE_SECONDS = 1.0  # with less, a spare run is not begun
_CHECKPOINTS = 4  # in a run, to show what training gains
_STRAGGLER = 0.25  # a bot with less than this share of the best one's training steps is left out


class Run(NamedTuple):
    """A bot to be trained."""

    game: Game
    folder: Path
    seed: int
    init: str | None = None  # the bot whose weights start it
    spare: bool = False  # whether to do without it if no time is left


def run_name(game: Game) -> str:
    """Changes with the rules and the options, so that no run is taken for another game's."""
    identity = json.dumps(GameId.of(game).to_json(), sort_keys=True)
    return f"{as_file_name(game.name)}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"


def independent_runs(game: Game, folder: Path, bots: int, seed: int, init: str | None = None) -> list[Run]:
    """The first is in `folder`, and the others are beside it, in FOLDER-2 and so on."""
    named = folder if folder.name not in ("", "..") else folder.resolve()
    folders = [folder, *(named.with_name(f"{named.name}-{number}") for number in range(2, bots + 1))]
    return [
        Run(game, path, (seed * MOST_BOTS + number) % 2**53, init, number > 0) for number, path in enumerate(folders)
    ]


def bots_to_train(games: int, workers: int, seconds: float) -> int:
    """For each game: three or four, or more if workers would otherwise rest. With very little time, one."""
    each = seconds * workers / games
    if each < 3 * _SHORT_SECONDS:
        return 1
    fewest = 4 if each >= 4 * _FAIR_SECONDS else 3
    return min(max(fewest, math.ceil(games * fewest / workers) * workers // games), MOST_BOTS)


def train_bots(runs: Sequence[Run], workers: Workers, clock: Clock, seconds: float | None = None) -> None:
    """Train each run until it has had about `seconds` in all: by default, its share of the time."""
    seconds = seconds or clock.left / math.ceil(len(runs) / workers.size)
    jobs = []
    for run in sorted(runs, key=lambda run: run.spare):
        if (had := _seconds_trained(run)) and had >= _ENOUGH * seconds:
            log.info("Using %s, which has been trained for %.1f minutes.", run.folder, had / 60)
        else:
            jobs.append(Job(_train, run.game, run, seconds - had))
    if len(jobs) > workers.size:
        games = list(dict.fromkeys(job.args[0] for job in jobs))
        workers.run([Job(_warm_up, game) for game in islice(cycle(games), max(len(games), workers.size))], clock)
    workers.run(jobs, clock)


def trained_bots(runs: Sequence[Run]) -> list[PlayerSpec]:
    """Without stragglers: one may have lost its time to the compiler, or another may have been trained long before."""
    bots = [PlayerSpec.of("run", run.folder) for run in runs if checkpoints(run.folder)]
    steps = [training_steps(bot) or 0 for bot in bots]
    return [bot for bot, own in zip(bots, steps, strict=True) if own >= _STRAGGLER * max(steps)]


def training_steps(bot: PlayerSpec) -> float | None:
    """Those of the bots that it started from included. None for a player with no network, or one that does not say."""
    return bot.bot.info.effort.get("steps") if bot.bot else None


def _warm_up(game: Game, *, seed: int, clock: Clock) -> None:
    """Imports and compiling come on top of a run's time, so they would otherwise be taken from the later runs'."""
    with tempfile.TemporaryDirectory() as folder:
        _run_trainer(game, run=folder, minutes=0.001)


def _train(game: Game, run: Run, most_seconds: float, *, seed: int, clock: Clock) -> None:
    if run.spare and clock.left < _SPARE_SECONDS:
        return
    seconds = max(min(clock.left, most_seconds), _LEAST_SECONDS)
    saving = min(seconds / _CHECKPOINTS + 1, 600)
    _run_trainer(game, run=run.folder, seed=run.seed, init=run.init, minutes=seconds / 60, save_seconds=saving)


def _run_trainer(game: Game, **keys: Any) -> None:
    from polyzero.training.api import train  # slow to import

    trainer = logging.getLogger("polyzero.training")
    level = trainer.level
    trainer.setLevel(logging.ERROR)  # its advice is for `polyzero train`, and a report has warnings of its own
    try:
        if train(game, workers=0, evaluation=0, learner={"threads": 1}, **keys).interrupted:
            raise KeyboardInterrupt
    finally:
        trainer.setLevel(level)


def _seconds_trained(run: Run) -> float:
    if not checkpoints(run.folder):
        return 0.0
    bot = read_bot("run", run.folder)
    bot.require_fit(run.game)
    seconds = bot.info.origin.get("seconds")
    return float(seconds) if bot.info.origin.get("steps") and isinstance(seconds, int | float) else 0.0
