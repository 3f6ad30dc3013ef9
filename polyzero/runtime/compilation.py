"""Finds the fastest way that each of a game's functions can run: lowered, as numba takes it, or as plain Python."""

import json
from contextlib import suppress
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from polyzero.files import cache_folder, write_atomically
from polyzero.jit import native_address
from polyzero.jit.fingerprint import fingerprint, reachable
from polyzero.lowering import Compiler, NotCompiled, Obstacle
from polyzero.runtime import driver
from polyzero.runtime.own_code import instructions, own_functions

if TYPE_CHECKING:
    from polyzero.runtime.game import Game


class Compilation:
    def __init__(self, game: "Game", record: np.dtype) -> None:
        self._game, self._dtypes = game, (record, game.dtype)
        self._compiler = Compiler(_not_in_record(game.rules, record))

    def address(self, name: str) -> int:
        """Where the machine code of the game's function `name` lies. Raises NotCompiled."""
        hook = getattr(self._game.module, name)
        as_it_is = driver.adapter(name, hook, *self._dtypes)
        if self._game.is_built_in:  # these are written for numba
            return native_address(as_it_is, driver.ARGUMENTS)
        lowered = driver.adapter(name, driver.with_a_list(hook), *self._dtypes) if name == "legal" else as_it_is
        _hide_abstract_methods(hook)
        outcome = _Outcome(hook, as_it_is, self._compiler.key(as_it_is))
        if not outcome.obstacles:
            try:
                return self._compiler.address(lowered)
            except NotCompiled as refusal:
                code = (own_functions(hook) or own_functions(self._game.module.setup))[0].__code__
                outcome.obstacles = [
                    found if found.file else Obstacle(code.co_filename, code.co_firstlineno, found.remedy)
                    for found in refusal.obstacles
                ]
        # numba has corners that the library lacks, such as `heapq.heapreplace`, and games that were written for them.
        if not outcome.hopeless and not _recurses(hook):
            with suppress(Exception):  # it fails in many ways besides its own NumbaError
                address = native_address(as_it_is, driver.ARGUMENTS)
                outcome.store()
                return address
        outcome.hopeless = True
        outcome.store()
        raise NotCompiled(outcome.obstacles)


class _Outcome:
    """How compiling a function failed, kept on disk, since every worker would spend seconds to find that out again."""

    def __init__(self, hook: Any, adapter: Any, more: Any) -> None:
        lines = [(f.__code__.co_filename, list(f.__code__.co_lines())) for f in own_functions(hook)]
        key = fingerprint(adapter, more, lines)
        self._path = cache_folder() / "compiled" / f"refused-{key[:32]}"
        self.obstacles, self.hopeless = list[Obstacle](), False
        with suppress(OSError, ValueError, TypeError):
            stored, self.hopeless = json.loads(self._path.read_bytes())
            self.obstacles = [Obstacle(*each) for each in stored]

    def store(self) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path, json.dumps([self.obstacles, self.hopeless]).encode())


def _not_in_record(rules: SimpleNamespace, record: np.dtype) -> dict[str, tuple[np.dtype, Any]]:
    """Options that are not numbers, and the board's names and methods, each with the record that lacks it."""
    found = {}
    if rules.board:
        names = [name for name in dir(rules.board) if name[0] != "_" and name not in (record["board"].names or ())]
        found = {name: (record["board"], getattr(rules.board, name)) for name in names}
    return found | {name: (record, value) for name, value in vars(rules).items() if name not in (record.names or ())}


def _hide_abstract_methods(hook: Any) -> None:
    """From `jit.introduce_helpers`. numba copies the mark to a class of its own, and then compiles nothing at all."""
    for function in reachable(hook):
        if getattr(function, "__isabstractmethod__", False):
            vars(function)["introduced"] = True


def _recurses(hook: Any) -> bool:
    """numba would take many seconds to give up on that."""
    return any(
        step.opname == "LOAD_GLOBAL" and helper.__globals__.get(step.argval) is helper
        for helper in own_functions(hook)
        for step, _ in instructions(helper.__code__)
    )
