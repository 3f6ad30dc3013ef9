"""The code of a game: which files are its own, and what can be told without playing."""

import inspect
import random
from collections.abc import Callable
from traceback import extract_tb
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from polyzero.checker.findings import Breach
from polyzero.runtime.driver import HOOKS
from polyzero.runtime.game import SIGNATURES, Game
from polyzero.runtime.own_code import Line, instructions, own_functions

_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_UNREPEATABLE_MODULES = {"random", "numpy.random", "secrets", "time"}
USE_RNG = "Chance must come from `rng`, as in rng.integers(6), and all that a game remembers must be in `state`."


def undecorated(function: Callable[..., Any]) -> Any:
    return getattr(function, "py_func", function)


def definition(game: Game, name: str) -> Line | None:
    """Where one of the game's functions begins. In a game that has no `play`, `play_together` stands for it."""
    name = "play_together" if name == "play" and not game.hook(name) else name
    function = None if game.is_foreign else game.hook(name)
    code = getattr(undecorated(inspect.unwrap(function)), "__code__", None) if function else None
    return Line(code.co_filename, code.co_firstlineno) if code else None


def own_files(game: Game) -> set[str]:
    if game.is_foreign and game.snapshot:
        return {str(game.snapshot.path.parent / name) for name in game.snapshot.sources}
    return {function.__code__.co_filename for function in _own_functions(game, tuple(SIGNATURES))}


def line_of(error: BaseException, files: set[str]) -> Line | None:
    """The innermost line of these files that an exception passed."""
    frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename in files]
    return Line(frames[-1].filename, frames[-1].lineno or 1) if frames else None


def require_own_chance(game: Game) -> None:
    """Search replays moves, and each worker runs `setup` for itself, so both must repeat exactly."""
    for function in _own_functions(game, HOOKS):
        _scan(function)
    again = game.variant({}).spec.tables
    for name, table in game.spec.tables.items():
        if np.asarray(table).tobytes() != np.asarray(again.get(name)).tobytes():
            message = f"setup() gives another table {name!r} each time. Put a random layout in start(), from `rng`."
            raise Breach("randomness", message, definition(game, "setup"))


def may_draw(game: Game) -> bool:
    """Whether `start`, `play` or `play_together` does anything with its last argument, the `rng`."""
    hooks = map(game.hook, ("start", "play", "play_together"))
    codes = [hook.__code__ for hook in hooks if isinstance(hook, FunctionType)]
    return not codes or any(
        code.co_flags & inspect.CO_VARARGS or code.co_varnames[code.co_argcount - 1] in step.argrepr.split(", ")
        for code in codes
        for step, _ in instructions(code)
    )


def mention(game: Game, hook: str, *names: str) -> Line | None:
    """A line with one of these names, in one of the game's functions or in a helper that it reaches."""
    steps = (found for function in _own_functions(game, (hook,)) for found in instructions(function.__code__))
    return next((line for step, line in steps if isinstance(step.argval, str) and step.argval in names), None)


def _own_functions(game: Game, names: tuple[str, ...]) -> list[FunctionType]:
    return [] if game.is_foreign else own_functions(*filter(None, map(game.hook, names)))


def _scan(function: FunctionType) -> None:
    value = None
    for step, line in instructions(function.__code__):
        if step.opname == "STORE_GLOBAL":
            raise Breach("randomness", f"the rules change the global variable `{step.argval}`. {USE_RNG}", line)
        if step.opname == "LOAD_GLOBAL":
            value = function.__globals__.get(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            value = getattr(value, step.argval, None)
        else:
            value = None
        if _is_unrepeatable(value):
            raise Breach("randomness", f"the rules take chance from `{step.argval}`. {USE_RNG}", line)


def _is_unrepeatable(value: Any) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__ in _UNREPEATABLE_MODULES
    return isinstance(getattr(value, "__self__", value), _GENERATORS)
