"""What a function's machine code depends on: its own bytecode, and all the functions and constants that it reaches."""

import hashlib
import sys
import sysconfig
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = ("numba", "numpy", "scipy", "llvmlite")


@dataclass
class Reach:
    functions: list[FunctionType] = field(default_factory=list)  # the root comes first
    constants: list[str] = field(default_factory=list)


def reachable(*roots: Callable[..., Any]) -> Reach:
    """Follow globals, closures and attributes of modules from `roots`, stopping at libraries."""
    reach = Reach()
    for root in roots:
        _visit(root, reach)
    return reach


def fingerprint(function: Callable[..., Any]) -> str:
    """A digest that changes with any edit that could change the function's result, in whichever file."""
    reach = reachable(function)
    codes = [code for found in reach.functions for code in _codes(found.__code__)]
    parts = [(code.co_code, code.co_names, code.co_exceptiontable, _literals(code)) for code in codes]
    return hashlib.sha256(repr((parts, reach.constants)).encode()).hexdigest()


def _visit(value: Any, reach: Reach, names: tuple[str, ...] = ()) -> None:
    value = getattr(value, "py_func", value)  # a user may have decorated a helper with numba.njit
    if isinstance(value, ModuleType):
        if not _is_library(value.__name__):
            for name in names:
                if name in vars(value) and not isinstance(vars(value)[name], ModuleType):
                    _visit(vars(value)[name], reach)
    elif isinstance(value, FunctionType) and not _is_library(value.__module__):
        if value not in reach.functions:
            _visit_function(value, reach)
    else:
        reach.constants.append(_describe(value))


def _visit_function(function: FunctionType, reach: Reach) -> None:
    reach.functions.append(function)
    names = tuple(dict.fromkeys(name for code in _codes(function.__code__) for name in code.co_names))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    closed = [cell.cell_contents for cell in function.__closure__ or ()]
    for value in (*used, *closed, *(function.__defaults__ or ())):
        _visit(value, reach, names)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _literals(code: CodeType) -> list[str]:
    return [_describe(constant) for constant in code.co_consts if not isinstance(constant, CodeType)]


def _describe(value: Any) -> str:
    """Text that is the same in every process, so without addresses and in a fixed order."""
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, tuple | list):
        return f"({','.join(map(_describe, value))})"
    if isinstance(value, set | frozenset):
        return str(sorted(map(_describe, value)))
    if isinstance(value, type) and hasattr(value, "__members__"):
        return str(value.__members__)
    if callable(value):
        return f"{getattr(value, '__name__', type(value).__name__)}{getattr(value, '_fields', '')}"
    return repr(value)


@cache
def _is_library(module: str | None) -> bool:
    root = (module or "builtins").partition(".")[0]
    file = getattr(sys.modules.get(root), "__file__", None)
    standard = root in sys.stdlib_module_names and (not file or Path(file).is_relative_to(sysconfig.get_path("stdlib")))
    return standard or root in _LIBRARIES
