"""What a call takes over: from the run that it continues or forks, or from the bot that starts it.

Stored data never picks code to run. So a game, a net, a loss or an optimizer of the user's own is named in each call.
"""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from polyzero.bots.locate import checkpoints, initial_bot, read_bot
from polyzero.errors import UserError, clip
from polyzero.network.bot_file import BotFile
from polyzero.network.kinds import OWN
from polyzero.paths import as_file_name, user_path
from polyzero.runtime.catalog import is_file, load_game
from polyzero.runtime.foreign import is_foreign_name
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.settings import flattened
from polyzero.training.checkpoints import fork_point, latest_counters
from polyzero.training.config import Settings
from polyzero.training.own_code import PARTS, OwnCode, OwnPart
from polyzero.training.request import DEFAULT_GAME, Request
from polyzero.training.run_folder import Manifest, read_manifest

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Heritage:
    run: Path
    game: Game
    label: str = ""  # how the user named what is taken over, such as `fork=runs/bug`
    settings: Settings = field(default_factory=dict)
    manifest: Manifest | None = None  # of the run, or of a new fork's parent
    fork: Path | None = None  # the checkpoint that a new fork starts from
    init: BotFile | None = None

    @classmethod
    def of(cls, request: Request, game: Game | None, folder: str) -> "Heritage":
        """A `game` stands in for the one that the request names. `folder` lies within the request's run."""
        given = request.settings
        if given.get("fork") and (given.get("init") or "run" not in given):
            raise UserError(f"fork={clip(given['fork'])}: a fork takes a new folder as run=, and no init=.")
        run = home_of(request) / folder
        manifest, label, fork = read_manifest(run), f"run={run}", None
        if given.get("fork") and not checkpoints(run):
            fork, label = fork_point(given["fork"]), f"fork={given['fork']}"
            if not (manifest := read_manifest(fork.parents[1])):
                raise UserError(
                    f"{label}: this checkpoint lies in no run, so its settings are unknown. init= takes it."
                )
        elif given.get("fork"):
            _require_forked(run, given["fork"])
        game = game or _game(request, manifest.game if manifest else None)
        init = initial_bot(given["init"], game) if given.get("init") and not checkpoints(run) else None
        if manifest:
            return cls(run, game, label, flattened(manifest.config), manifest, fork, init)
        if not init:
            return cls(run, game)
        sizes = init.info.keys if init.info.kind == OWN else {"blocks": init.info.blocks, "width": init.info.width}
        return cls(run, game, init.label, flattened({"net": {**sizes, "kind": init.info.kind}}), init=init)

    def own_code(self, request: Request, objects: OwnCode) -> dict[str, OwnPart]:
        """The user's own parts, each with its keys."""
        parts = {key: OwnPart.read(key, file) for key, file in request.code.items()} | dict(objects)
        stored = self.manifest.code if self.manifest else {}
        for key in PARTS.keys() - parts.keys():
            if request.settings.get(kind := f"{key}.kind", self.settings.get(kind)) == OWN:
                who = "the config" if kind in request.settings else self.label
                name = f" ({clip(stored[key]['name'])})" if key in stored else ""
                instead = "" if key == "net" else f", or go on without it, with {key}=default"
                raise UserError(f"{who} has a {key} of its own{name}. Name it again, with {key}=FILE.py{instead}.")
        for key in parts.keys() & stored.keys():
            if parts[key].to_json()["digest"] != stored[key]["digest"] and not (self.fork and key != "net"):
                log.warning("%s is not the same code that %s last had.", parts[key], self.label)
        inherited = {key: self.settings if self.settings.get(f"{key}.kind") == OWN else {} for key in parts}
        return {key: part.with_keys(request.own_keys, inherited[key]) for key, part in sorted(parts.items())}

    def require_same(self, given: Settings) -> None:
        """Refuse another game or another net than the run's."""
        if not self.manifest:
            return
        net: dict[str, Any] = flattened({"net": self.manifest.config["net"]})
        differences = self.manifest.game.differences(self.game)
        differences += [
            f"{key}={value}, not {given[key]}" for key, value in net.items() if given.get(key, value) != value
        ]
        if differences:
            source = self.label.partition("=")[2]
            advice = f"Use init={source} instead" if self.fork else f"Name a new run=, and add init={source}"
            raise UserError(
                f"{self.label} was started with {'; '.join(differences)}.\n{advice} to keep what it learned."
            )


def home_of(request: Request) -> Path:
    """The folder of the request's run, or of its sweep."""
    if "run" in request.settings:
        return user_path("run", request.settings["run"])
    known = None if request.game else _game_of_init(request)
    name = request.game or (known.name if known else DEFAULT_GAME)
    return user_path("run", Path("runs", as_file_name(Path(name).name) if is_foreign_name(name) else Path(name).stem))


def _game(request: Request, stored: GameId | None) -> Game:
    """A run keeps its game and the options that are not given again. So does `init=`, where no game is named."""
    stored = stored or (None if request.game else _game_of_init(request))
    name = request.game or (stored.load().name if stored else DEFAULT_GAME)
    if stored and stored.name == (Path(name).stem if is_file(name) else name):
        return load_game(name, **{**stored.options, "swap": stored.swap, **request.options})
    return load_game(name, **request.options)


def _game_of_init(request: Request) -> GameId | None:
    init = request.settings.get("init") or "shipped"
    return None if init == "shipped" else read_bot("init", init).info.game


def _require_forked(run: Path, fork: str) -> None:
    """The same command again continues a fork, even once its parent is gone. Any other run is not replaced."""
    path = user_path("fork", fork).resolve()
    parent = latest_counters(run).fork
    at_checkpoint = path.parent.name == "checkpoints" and path.name.isdecimal()
    named = {"run": path.parents[1].name, "steps": int(path.name)} if at_checkpoint else {"run": path.name}
    if not named.items() <= parent.items():
        raise UserError(f"fork={fork}: run={run} has begun already, and not from there. Name a new run=.")
