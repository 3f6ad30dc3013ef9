"""Compiles rules that are written in everyday Python, with the meaning that they have in Python.

The pass in `names`, `expressions` and `statements` lowers each function to what numba takes, and `functions` compiles
it. Lists, sets, dicts and strings are a library in `values`, `sequences`, `tables` and `builtins`, which is written in
the same Python. `kinds` infers their types, and they live in an `arena`. A game's own classes are in `objects`.
"""

import hashlib
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from polyzero.jit import cached_address, introduce_helpers
from polyzero.jit.fingerprint import spelled_names
from polyzero.lowering import arena  # noqa: F401 (cached code needs its symbol)
from polyzero.lowering.classes import apart, private_parts
from polyzero.lowering.obstacles import NotCompiled, Obstacle

__all__ = ["Compiler", "NotCompiled", "Obstacle"]


class Compiler:
    """Compiles one game's functions, which share the work on their helpers.

    `attributes` gives records attributes that they have no field for: by name, the record's dtype and the value.
    """

    def __init__(self, attributes: dict[str, tuple[np.dtype, Any]]) -> None:
        self._attributes = attributes

    def address(self, function: Callable[..., int]) -> int:
        """As `jit.native_address`, for a function of six integers. Raises NotCompiled."""

        def compile_afresh() -> Any:
            introduce_helpers(function)
            return self._program.compile(function)

        return cached_address(function, 6, self.key(function), compile_afresh)

    def key(self, function: Callable[..., int]) -> Any:
        """What a function's code depends on, beside all that it reaches."""
        private = private_parts(function)
        used = sorted(spelled_names(lambda: (function, private)) & set(self._attributes))
        return _version(), private, [(name, apart(self._attributes[name])) for name in used]

    @cached_property
    def _program(self) -> Any:
        from polyzero.lowering.program import Program  # code from the cache needs none of it

        return Program(self._attributes)


@cache
def _version() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()
