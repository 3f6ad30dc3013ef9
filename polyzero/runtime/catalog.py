"""Finds a game by its name or the path of its file."""

import importlib
import os
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import yaml

from polyzero.errors import UserError, clip, suggest
from polyzero.files import bundled
from polyzero.paths import user_path
from polyzero.runtime import foreign
from polyzero.runtime.game import Game
from polyzero.runtime.options import resolve
from polyzero.runtime.snapshot import Snapshot
from polyzero.settings import convert

ENTRY_POINT_GROUP = "polyzero.games"


def game_names() -> list[str]:
    """The built-in games, then those that installed packages add."""
    return list(dict.fromkeys([*built_in(), *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]))


def load_game(game: str | Path, /, **options: Any) -> Game:
    """A game by its name or the path of its Python file, with options. `swap=True` adds the swap rule."""
    return open_game(str(game), options, read_files=True)


def open_game(game: str, options: dict[str, Any], *, read_files: bool) -> Game:
    given, snapshot = dict(options), None
    swap = convert("swap", given.pop("swap", False), bool)
    if foreign.is_foreign_name(game):
        module, in_name = foreign.named(game)
        name, given = module.__name__, in_name | given
    elif is_file(game):
        snapshot, module = Snapshot.take(game, user_path("game", game).resolve())
        name, module = snapshot.path.stem, foreign.adapted(module)
    elif game in built_in():
        config = yaml.safe_load(built_in()[game].read_text("utf-8"))["game"]
        name, module = game, importlib.import_module(f"polyzero.games.{config.pop('rules')}")
        given = {**config, **given}
    elif found := entry_points(group=ENTRY_POINT_GROUP, name=game):
        name, module = game, _import_entry_point(game, found[game])
    else:
        files = [f"{game}.py"] if os.path.isfile(f"{game}.py") else []  # noqa: PTH113 (pathlib raises on long names)
        raise UserError(f"game={clip(game)}: there is no such game. {suggest(game, files or game_names())}")
    return Game(name, module, resolve(module, given, read_files=read_files), swap, snapshot)


def is_file(game: str) -> bool:
    return game.lower().endswith(".py")


@cache
def built_in() -> dict[str, Path]:
    return {path.stem: path for path in sorted((bundled("conf") / "game").glob("*.yaml"))}


def _import_entry_point(game: str, entry: EntryPoint) -> ModuleType:
    try:
        return entry.load()
    except Exception as error:
        raise UserError(f"game={game}: cannot import {entry.value} ({type(error).__name__}: {error}).") from None
