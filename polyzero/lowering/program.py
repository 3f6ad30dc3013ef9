"""A game's functions as a whole, and the way into their machine code."""

import inspect
from collections.abc import Iterator
from functools import cache
from types import FunctionType
from typing import Any

from numba import types
from numba.core import compiler
from numba.core.errors import NumbaError
from numba.core.registry import cpu_target

from polyzero.jit.fingerprint import is_library
from polyzero.lowering import arena
from polyzero.lowering.functions import Function, Lowered
from polyzero.lowering.inference import lenient
from polyzero.lowering.kinds import Unknown
from polyzero.lowering.obstacles import NotCompiled, Obstacle, obstacles_in
from polyzero.lowering.operations import Operation, primitive, selector
from polyzero.lowering.pipeline import WholeProgram, flags
from polyzero.lowering.statements import Lowering
from polyzero.lowering.surroundings import Attributes, Surroundings, stand_in


class Program:
    def __init__(self, attributes: Attributes) -> None:
        self._attributes = attributes
        self._functions: dict[Any, Function] = {}

    def function(self, function: FunctionType) -> Function:
        """The library's functions are shared by all programs, and so is what has been compiled of them."""
        around = Surroundings(function, self._attributes, self.function)
        if self is not _LIBRARY and not around.file and not function.__closure__:
            return _LIBRARY.function(function)

        def lower() -> Lowered:
            return Lowering(around, {}, []).lower(around.definition())

        # A selector makes its lambda anew each time.
        key = function if around.file or function.__closure__ else id(function.__code__)
        if key not in self._functions:
            self._functions[key] = Function(
                lambda: inspect.signature(function, follow_wrapped=False), around.file, lower
            )
        return self._functions[key]

    def operation(self, function: Any) -> Operation:
        """For a function as a value, which may be a class, or one of Python's or of numba's. Raises Unsupported."""
        if isinstance(function, FunctionType) and not is_library(function.__module__):
            return self.function(function)
        found = stand_in(function, self.function)[0]
        return found if isinstance(found, Operation) else _numbas(found)

    def compile(self, function: FunctionType) -> Any:
        """numba's result for a function from six integers to an integer. Raises NotCompiled."""
        root, Operation.of_function = self.function(function), self.operation
        try:
            with lenient():
                _infer(root)
                return _entry(root)
        except NotCompiled:
            raise
        except Exception as error:  # whatever else goes wrong, the game can still run as plain Python
            raise NotCompiled(obstacles_in(error, "", 0)) from error


_LIBRARY = Program({})
_ARGUMENTS = (types.int64,) * 6


@cache
def _numbas(function: Any) -> Operation:
    return selector(lambda *kinds: function)


def _infer(root: Function) -> None:
    found, missed = list(_obstacles_in_syntax(root, set())), len(Unknown.missed)
    while True:
        try:
            root.resolve(_ARGUMENTS, {})
            return
        except NumbaError as error:
            # A list that is read, though nothing is ever put into it, may as well hold numbers.
            empty = next((each for each in Unknown.missed[missed:] if each and each.bound is None), None)
            if empty is None or found:
                raise NotCompiled(found + obstacles_in(error, "", 0)) from None
            empty.bind(types.int64)


def _obstacles_in_syntax(function: Function, seen: set[Function]) -> Iterator[Obstacle]:
    """Also of the functions that inference never gets to."""
    seen.add(function)
    yield from function.lowered.obstacles
    for callee in function.lowered.callees:
        if callee not in seen and (callee.file or not function.file):
            yield from _obstacles_in_syntax(callee, seen)


@primitive
def _reset() -> Any:
    return types.none, lambda context, builder, _: arena.reset(builder)


def _entry(root: Any) -> Any:
    def rules(a: int, b: int, c: int, d: int, e: int, f: int) -> int:
        _reset()
        return root(a, b, c, d, e, f)

    contexts, options = (cpu_target.typing_context, cpu_target.target_context), flags()
    options.no_compile, library = False, WholeProgram(contexts[1].codegen(), "rules")
    library.enable_object_caching()
    return compiler.compile_extra(*contexts, rules, _ARGUMENTS, types.int64, options, {}, library)
