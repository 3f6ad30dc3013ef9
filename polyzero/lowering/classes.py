"""What can be told of a game's own classes before any type is known."""

import ast
import dataclasses
import dis
import linecache
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from polyzero.jit.fingerprint import _Walk, is_library


def is_own(owner: Any) -> bool:
    """Whether it is a class from one of a game's files."""
    return isinstance(owner, type) and not is_library(owner.__module__) and not owner.__module__.startswith("polyzero.")


def members(owner: Any) -> dict[str, Any]:
    """What the game wrote in a class and in its bases, without the methods that `dataclass` and the like add."""
    bases = filter(is_own, reversed(getattr(owner, "__mro__", ())))
    return {name: part for base in bases for name, part in vars(base).items() if _is_written(name, part)}


def function_of(member: Any) -> Any:
    return getattr(member, "fget", getattr(member, "__func__", member))


def _is_written(name: str, member: Any) -> bool:
    if isinstance(function := function_of(member), FunctionType):
        return not is_library(function.__globals__.get("__name__")) and function.__code__.co_filename[0] != "<"
    return not (name.startswith("_") and name.endswith("_")) and not hasattr(member, "__get__")


def declared(owner: type) -> dict[str, dataclasses.Field[Any]]:
    return {field.name: field for field in dataclasses.fields(owner)} if dataclasses.is_dataclass(owner) else {}


@cache
def attributes(owner: type) -> tuple[str, ...]:
    """Those that its instances can have: its fields, and all that its methods assign to."""
    methods = [name for name, member in members(owner).items() if callable(function_of(member))]
    parts = [function_of(member) for base in reversed(owner.__mro__) for member in members(base).values()]
    steps = (step for part in parts if isinstance(part, FunctionType) for step in dis.get_instructions(part))
    stored = [step.argval for step in steps if step.opname == "STORE_ATTR"]
    return tuple(name for name in dict.fromkeys([*declared(owner), *stored]) if name not in methods)


@cache
def changing(owner: type) -> frozenset[str]:
    """The attributes that may be assigned to, as far as the class's own file shows."""
    if not is_own(owner) or option(owner, "frozen"):
        return frozenset()
    if "__init__" in members(owner):
        return frozenset(attributes(owner))
    space = getattr(owner.__init__, "__globals__", {})  # type: ignore[misc]
    nodes = ast.walk(ast.parse(space.get("__source__") or "".join(linecache.getlines(space.get("__file__", "")))))
    stored = {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}
    return frozenset(name for name in attributes(owner) if name in stored or name not in declared(owner))


def has_one_line(owner: type) -> bool:
    """Whether no class that is derived from it has a second base, which could change what `super()` means."""
    heirs: list[type] = type.__subclasses__(owner)
    return all(len(heir.__bases__) == 1 and has_one_line(heir) for heir in heirs)


def option(owner: type, name: str) -> bool:
    """An argument of a class's `@dataclass`."""
    return getattr(getattr(owner, "__dataclass_params__", None), name, False)


def compared(owner: type) -> list[str]:
    return [name for name, field in declared(owner).items() if field.compare]


def private_parts(function: Callable[..., Any]) -> list[Any]:
    """What a fingerprint leaves out of the classes that a function reaches, though lowering compiles it in."""
    parts: list[Any] = []
    while len(owners := list(filter(is_own, _Walk([function, parts]).found))) > len(parts):
        parts = list(map(_private_parts, owners))
    return parts


def _private_parts(owner: type) -> list[Any]:
    fields = [(f.name, f.default, f.default_factory, f.init, f.compare, f.kw_only) for f in declared(owner).values()]
    private = [(name, function_of(member)) for name, member in members(owner).items() if name.startswith("_")]
    return [*map(apart, fields + private), [option(owner, name) for name in ("eq", "order", "frozen")]]


def apart(value: Any) -> Callable[[], Any]:
    """A fingerprint pickles what a function holds by itself. So one that cannot be pickled hides nothing beside it."""
    return lambda: value
