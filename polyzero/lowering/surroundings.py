"""What lies around a function: its source, and what stands in compiled code for each value that it names."""

import ast
import builtins
import copy
import linecache
from collections.abc import Callable
from enum import Enum, EnumMeta
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target

from polyzero.jit.fingerprint import is_library
from polyzero.lowering import classes, objects
from polyzero.lowering.builtins import replacement
from polyzero.lowering.constants import NoConstant, emit_constant, type_of
from polyzero.lowering.obstacles import NotCompiled, Obstacle
from polyzero.lowering.operations import Call, Operation, primitive
from polyzero.lowering.rewrites import Unsupported, as_definition

MISSING = object()
#: The attributes that the game's records have no field for: by name, the record's dtype and the value.
Attributes = dict[str, tuple[np.dtype, Any]]
_OURS = ("polyzero.lowering.", "polyzero.jit.", "polyzero.runtime.", "polyzero.kit.")


class Surroundings:
    def __init__(self, function: FunctionType, attributes: Attributes, lowered: Callable[[Any], Operation]) -> None:
        self._function, self._attributes, self.lowered = function, attributes, lowered
        self.file = "" if function.__module__.startswith(_OURS) else function.__code__.co_filename

    def definition(self) -> ast.FunctionDef:
        code, space = self._function.__code__, self._function.__globals__
        text = space.get("__source__") or "".join(linecache.getlines(code.co_filename, space))
        found = [node for node in _definitions(text).get((code.co_name, code.co_firstlineno), []) if _holds(node, code)]
        if not found:
            raise NotCompiled([Obstacle(code.co_filename, code.co_firstlineno, "Its source cannot be found.")])
        node = copy.deepcopy(found[-1])
        return as_definition(node) if isinstance(node, ast.Lambda) else node

    def lookup(self, name: str) -> Any:
        cells = dict(zip(self._function.__code__.co_freevars, self._function.__closure__ or (), strict=True))
        if name in cells:
            return cells[name].cell_contents
        return self._function.__globals__.get(name, vars(builtins).get(name, MISSING))

    def inherited(self, name: str) -> tuple[Any, str]:
        """For `super().name(...)`: the method, and the name of the object."""
        owner = self.lookup("__class__")
        if not (isinstance(owner, type) and classes.has_one_line(owner)):
            raise Unsupported("Call the base class's method by name, as in `Base.method(self)`.")
        return getattr(super(owner, owner), name, None), self._function.__code__.co_varnames[0]

    def attribute(self, name: str) -> tuple[Operation, Any] | None:
        """For an attribute that numba may not know: what reads it from an object and a constant, and the constant."""
        if name not in self._attributes or not self.file:
            return None
        dtype, value = self._attributes[name]
        return _attribute(name, numba.from_dtype(dtype).name), value


def stand_in(value: Any, lowered: Callable[[Any], Operation]) -> tuple[Any, bool]:
    """What to put in a value's place, and whether that is to be called for it."""
    value = replacement(value) or _undecorated(value)
    if classes.is_own(value) and not isinstance(value, EnumMeta):
        return lowered(objects.constructor(value)), False
    is_named_tuple = isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields")
    if isinstance(value, Operation | np.ndarray | np.dtype | np.uint64 | ModuleType | None) or is_named_tuple:
        return value, False
    if is_numbas(value):
        return value, False
    if isinstance(value, FunctionType) and not is_library(value.__module__):
        return lowered(value), False
    if callable(value) and not isinstance(value, EnumMeta):
        name = getattr(value, "__name__", type(value).__name__)
        raise Unsupported(f"`{name}` does not compile. Write it out as a loop.")
    try:
        kind = type_of(value)
    except NoConstant as cause:
        raise Unsupported(str(cause)) from None
    if kind in (types.int64, types.float64, types.boolean):
        return np.asarray(value.value if isinstance(value, Enum) else value).item(), False
    return primitive(lambda: (kind, lambda context, builder, _: emit_constant(context, builder, kind, value))), True


def is_numbas(function: Any) -> bool:
    """Whether numba compiles a function as it is."""
    if isinstance(function, FunctionType) and not is_library(function.__module__):
        return function.__module__.startswith("polyzero.") and "known_to_numba" in vars(function)
    if replacement(function) or not callable(function):
        return False
    try:
        kind = cpu_target.typing_context.resolve_value_type(function)
    except (ValueError, TypeError):
        return False
    return isinstance(kind, types.Function | types.NumberClass)


def _undecorated(value: Any) -> Any:
    """Compiled code has no use for `functools.cache`, or for numba's decorators."""
    if isinstance(value, Dispatcher):
        return value.py_func
    return value.__wrapped__ if hasattr(value, "cache_info") else value


@cache
def _attribute(name: str, record: str) -> Operation:
    """It may be a constant of the rules, or belong to anything else. Only its object's type tells."""

    def typer(owner: Any, constant: Any) -> Call | None:
        owner = owner.type if isinstance(owner, types.Optional) else owner
        kinds = (owner, constant)
        if isinstance(owner, types.Record) and owner.name == record:
            return Call(constant, kinds, lambda context, builder, both: both[1])
        if call := objects.reader(owner, name):
            return Call(call.result, (*call.parameters, constant), lambda c, b, both: call.emit(c, b, both[:1]))
        if (result := cpu_target.typing_context.resolve_getattr(owner, name)) is None:
            return None
        return Call(
            result, kinds, lambda c, builder, both: c.get_getattr(owner, name)(c, builder, owner, both[0], name)
        )

    return primitive(typer)


@cache
def _definitions(text: str) -> dict[tuple[str, int], list[Any]]:
    """By name and first line, the outermost first."""
    found: dict[tuple[str, int], list[Any]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            line = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            found.setdefault((getattr(node, "name", "<lambda>"), line), []).append(node)
    return found


def _holds(node: Any, code: CodeType) -> bool:
    """Tells apart the lambdas of one line."""
    if not isinstance(node, ast.Lambda):
        return True
    start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
    return all(start <= (a, c) and (b, d) <= end for a, b, c, d in code.co_positions() if a and d)
