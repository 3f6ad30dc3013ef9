"""Starts or continues a run. All that a user can get wrong is checked before the run's folder is touched."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import yaml

from polyzero.bots.locate import read_bot, shipped_bot
from polyzero.errors import UserError
from polyzero.games.catalog import built_in, load_game, open_game
from polyzero.games.check import quick_check
from polyzero.games.game import Game
from polyzero.games.identity import GameId
from polyzero.network.bot_file import BotFile
from polyzero.network.shape import Shape
from polyzero.search.searcher import Style
from polyzero.selfplay.crew import hire
from polyzero.selfplay.worker import Plan
from polyzero.training import run_folder
from polyzero.training.compose import Overrides, compose_config
from polyzero.training.config import TrainConfig
from polyzero.training.defaults import resolved

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Launch:
    """A run that is ready to start: its game is loaded, and its config is checked and complete."""

    config: TrainConfig
    game: Game
    init: BotFile | None
    command: str

    @classmethod
    def of(cls, overrides: Overrides, folder: str | None = None, name: str = "train", label: str = "") -> "Launch":
        """`folder` and `name` are a user's own config. A `label` names a folder within the run's, for a sweep."""
        config, typed = compose_config(overrides, folder, name), dict(overrides)
        run = Path(config.run or Path("runs", Path(config.game["name"] or "").stem)).expanduser() / label
        manifest = run_folder.read_manifest(run)
        if manifest and "game" not in typed and config.run and not folder:
            config = compose_config([("game", manifest.game.load().name), *overrides])
        config.run, game = str(run), _game(config, typed, manifest.game if manifest else None)
        if manifest:
            _require_same(run, manifest, game, config)
        if game.path:
            quick_check(game)
        init = _initial_bot(config.init, game) if config.init and not (run / "checkpoints").exists() else None
        stored = manifest.config if manifest else {"net": asdict(init.info)} if init else {}
        config.game = {"name": game.path.name if game.path else game.name, **GameId.of(game).options}
        return cls(resolved(config, game, stored), game, init, _command(overrides))

    def start(self, began: float | None = None) -> Any:
        """Train, and give the `Outcome`. `began` is when the clock of `minutes` started, by `time.monotonic`."""
        began = began or time.monotonic()
        # torch takes seconds to import, and a mistake in the command is reported without it.
        from polyzero.training.learner import Learner, torch_device
        from polyzero.training.trainer import Trainer
        from polyzero.training.transfer import transferred

        config, game, run = self.config, self.game, Path(str(self.config.run))
        shape = Shape.of(game, str(config.net.kind), config.net.blocks or 0, config.net.width or 1)
        learner = Learner(shape, config.learner, torch_device(config.device), config.seed)
        if self.init:
            learner.start_from(transferred(self.init, game, shape, learner.weights()))
        log.info(
            "Training %s in %s: a %s net of %d x %d, %d workers.",
            game.name,
            run,
            shape.kind,
            shape.blocks,
            shape.width,
            config.workers,
        )
        with run_folder.claimed(run), game.blamed():
            call = run_folder.write_manifest(run, GameId.of(game), config)
            with run_folder.logged(run):
                trainer = Trainer(config, game, learner, call, began, self.command)
                with (
                    hire(game, self._plan(), config.workers or 0, config.ray.address) as crew,
                    _signals() as interrupted,
                ):
                    trainer.train(crew, interrupted)
                    return trainer.finish(interrupted)

    def _plan(self) -> Plan:
        search, selfplay = self.config.search, self.config.selfplay
        style = Style(
            search.rule,
            search.exploration,
            search.candidates,
            search.value_weight or 0.0,
            search.noise,
            search.discount or 1.0,
        )
        return Plan(style, selfplay.games or 1, selfplay.horizon, selfplay.wander or 0.0, selfplay.trace, selfplay.hint)


def _game(config: TrainConfig, typed: dict[str, str], stored: GameId | None) -> Game:
    """The game of the config. Options that are not typed again keep the values that the run was started with."""
    options = dict(config.game)
    name, rules = options.pop("name"), options.pop("rules", None)
    if rules and name not in built_in():  # a user's own config for built-in rules
        alike = (
            known for known, path in built_in().items() if yaml.safe_load(path.read_bytes())["game"]["rules"] == rules
        )
        name = next(alike, rules)
    game = load_game(str(name), **{**options, **({} if config.swap is None else {"swap": config.swap})})
    if stored is None or stored.name != game.name or any(key.startswith("game.") for key in typed):
        return game
    kept = {key: value for key, value in stored.options.items() if key in game.options}
    return open_game(str(name), {**kept, "swap": stored.swap if config.swap is None else config.swap}, read_files=False)


def _require_same(run: Path, manifest: run_folder.Manifest, game: Game, config: TrainConfig) -> None:
    differences = manifest.game.differences(game)
    for key, value in asdict(config.net).items():
        if value is not None and value != manifest.config["net"][key]:
            differences.append(f"net.{key}={manifest.config['net'][key]}, not {value}")
    if differences:
        raise UserError(
            f"run={run} was started with {'; '.join(differences)}.\n"
            f"Name a new run=, and add init={run} to keep what it learned."
        )


def _initial_bot(given: str, game: Game) -> BotFile:
    bot = shipped_bot(game) if given == "shipped" else read_bot("init", given)
    if bot is None:
        raise UserError(f"init=shipped: no bot ships for {game.name} with these options. Name a bot's file.")
    return bot


def _command(overrides: Overrides) -> str:
    """The command as a bot file keeps it. Bots are shared, so paths are cut to their last part."""
    paths = ("game", "init")
    kept = [
        (key, Path(text).name if key in paths else text)
        for key, text in overrides
        if key not in ("run", "format", "ray.address")
    ]
    return " ".join(["polyzero train", *(f"{key}={text}" for key, text in kept)])


@contextmanager
def _signals() -> Iterator[Callable[[], bool]]:
    """Ctrl-C and SIGTERM ask the trainer to save and stop. A second Ctrl-C stops it at once."""
    asked = threading.Event()

    def ask(number: int, frame: Any) -> None:
        if asked.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        asked.set()

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, ask) for number in numbers}
    try:
        yield asked.is_set
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
