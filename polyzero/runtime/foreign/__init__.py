"""Games of other libraries, each dressed as a module with the functions of a game file.

A name can only pick from a library's own register of games, so a stored one never chooses a file or a module to run.
"""

from importlib import import_module
from types import ModuleType
from typing import Any

from polyzero.errors import UserError, clip

LIBRARIES = ("openspiel", "pettingzoo")


def is_foreign_name(name: str) -> bool:
    library, colon, _ = name.partition(":")
    return bool(colon) and library.lower() in LIBRARIES


def named(name: str) -> tuple[ModuleType, dict[str, Any]]:
    """The module for a name such as `openspiel:hex(board_size=5)`, and the options that the name holds."""
    library, _, game = name.partition(":")
    return _library(library.lower(), name).named(game.strip())


def adapted(module: ModuleType) -> ModuleType:
    """A user's file as it is, unless it defines a PettingZoo environment in place of a game."""
    if hasattr(module, "setup") or not callable(getattr(module, "env", None)):
        return module
    return _library("pettingzoo", str(module.__file__)).of_file(module)


def _library(extra: str, game: str) -> Any:
    try:
        return import_module(f"{__name__}.{extra}")
    except ModuleNotFoundError as error:
        raise UserError(
            f"game={clip(game)}: {error.name} is not installed. Get it with: pip install 'polyzero[{extra}]'"
        ) from None
