"""Python's values as constants in machine code: containers too, however they are nested."""

import ctypes
import dataclasses
import itertools
from collections import Counter, defaultdict, deque, namedtuple
from collections.abc import Iterable, Iterator
from enum import Enum, EnumMeta
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils

from polyzero.lowering import classes
from polyzero.lowering.arena import WORD
from polyzero.lowering.kinds import (
    DICTS,
    FROZEN,
    SETS,
    TEXT,
    Container,
    Either,
    Member,
    Object,
    Unknown,
    any_length,
    join_all,
    settled,
)
from polyzero.lowering.operations import Closure, as_operation
from polyzero.lowering.rewrites import Unsupported

_LONGEST_FIXED_TUPLE, _LONGEST_RANGE = 8, 2**16
_FLAVORS: dict[type, str] = {Counter: "Counter", defaultdict: "defaultdict", dict: "dict", deque: "deque", list: "list"}
_FLAVORS |= {set: "set", frozenset: "frozenset", range: "tuple", EnumMeta: "tuple", tuple: "tuple"}
_NOT_DATA = "Use numbers, strings, enums, arrays, your own classes, and lists, tuples, sets and dicts of them."
_FACTORIES = (int, float, bool, list, set, dict)


class NoConstant(Exception):
    """Its text says what to write instead."""


def type_of(value: Any) -> Any:
    value = _as_data(value)
    if isinstance(value, Enum):
        return Member(type(value))
    if isinstance(value, str):
        return TEXT
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return types.Array(typeof(value).dtype, value.ndim, "C", readonly=True)
    if value is None or isinstance(value, bool | float | np.uint64):
        return typeof(value)
    if isinstance(value, int):
        if not -(2**63) <= value < 2**64:
            raise NoConstant("Whole numbers have 64 bits. Keep more in an array.")
        return types.int64 if value < 2**63 else types.uint64
    if (parts_by_name := _attributes(value)) is not None:
        return Object(type(value), tuple(parts_by_name), tuple(map(type_of, parts_by_name.values())))
    flavor = next((flavor for kind, flavor in _FLAVORS.items() if isinstance(value, kind)), None)
    if isinstance(value, defaultdict) and not _makes_its_like(value):
        flavor = "dict"  # so a missing key is an error, and no wrong value
    if callable(value) and flavor is None:
        return _function_type(value)
    if flavor is None or (isinstance(value, range) and value[_LONGEST_RANGE:]):
        raise NoConstant(f"A constant cannot be or hold a {type(value).__name__}. {_NOT_DATA}")
    if isinstance(value, tuple):
        parts = list(map(type_of, value))
        fixed = types.BaseTuple.from_types(parts, type(value) if hasattr(value, "_fields") else None)
        return (len(value) > _LONGEST_FIXED_TUPLE and type(value) is tuple and any_length(fixed)) or fixed
    return settled(Container(flavor, _item_type(value), _item_type(value.values()) if flavor in DICTS else None))


def _function_type(function: Any) -> Closure:
    try:
        return Closure(as_operation(function), ())
    except Unsupported as cause:
        raise NoConstant(str(cause)) from None


def _attributes(value: Any) -> dict[str, Any] | None:
    """As `Object` stores them, less those that do not compile. None for a value that is no object."""
    owner: type = type(value)
    if owner is dict and len(value) > 1 and all(type(key) is str for key in value):
        return value if _joint_type(value.values()) is None else None
    if not classes.is_own(owner) or isinstance(value, (Enum, *_FLAVORS)) or callable(value):
        return None
    names = dict.fromkeys([*classes.attributes(owner), *getattr(value, "__dict__", ())])
    found = {name: getattr(value, name) for name in names if is_data(getattr(value, name, NotImplemented))}
    return {name: [part] if name in classes.changing(owner) else part for name, part in found.items()}


def _makes_its_like(table: defaultdict[Any, Any]) -> bool:
    return table.default_factory in _FACTORIES and all(type(each) is table.default_factory for each in table.values())


def _item_type(values: Any) -> Any:
    if (kind := _joint_type(values)) is None:
        raise NoConstant("The items of a constant list, set or dict must have one type, or be None.")
    return kind


def _joint_type(values: Any) -> Any:
    alike = defaultdict(list)
    for value in values:
        alike[type(value), tuple(_attributes(value) or ())].append(value)
    kinds = list(dict.fromkeys(kind for shape, some in alike.items() for kind in _types_of(*shape, some)))
    return None if None in kinds else join_all(kinds) if kinds else Unknown()


def _types_of(owner: type, names: tuple[str, ...], values: list[Any]) -> Iterable[Any]:
    """Objects and lists get one type from all their contents, as a list's type cannot be widened afterwards."""
    if names:
        columns = zip(*((_attributes(value) or {}).values() for value in values), strict=True)
        parts = tuple(map(_joint_type, columns))
        return [None if None in parts else Object(owner, names, parts)]
    if owner is list:
        item = _joint_type(item for value in values for item in value)
        return [None if item is None else settled(Container("list", item))]
    return map(type_of, values)


def _as_data(value: Any) -> Any:
    """An enum of numbers or strings is its values, and one of the kit's objects is a named tuple of what compiles."""
    if isinstance(value, Enum) and isinstance(value, int | str):
        return value.value
    if isinstance(value, np.generic) and not isinstance(value, np.uint64):
        return value.item()
    if isinstance(value, SimpleNamespace) or (classes.declared(type(value)) and not classes.is_own(type(value))):
        names = vars(value) if isinstance(value, SimpleNamespace) else [f.name for f in dataclasses.fields(value)]
        fields = {name: getattr(value, name) for name in names if name[0] != "_" and is_data(getattr(value, name))}
        return _fields_class(tuple(fields))(**fields)
    return value


def is_data(value: Any) -> bool:
    try:
        return type_of(value) is not None
    except NoConstant:
        return False


@cache
def _fields_class(names: tuple[str, ...]) -> Any:
    return namedtuple("Fields", names)


def emit_constant(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return context.unpack_value(builder, kind, _placed(builder.module, _constant(context, builder.module, kind, value)))


def _constant(context: Any, module: ir.Module, kind: Any, value: Any) -> ir.Constant:
    value, layout = _as_data(value), context.get_data_type(kind)
    if value is None or isinstance(kind, Closure):
        return layout(None)
    if isinstance(kind, types.Optional):
        return layout([_constant(context, module, kind.type, value), 1])
    if isinstance(kind, Either):
        which = kind.place_of(type_of(value))
        parts = (_constant(context, module, part, value if n == which else None) for n, part in enumerate(kind.parts))
        return layout([which, *parts])
    if isinstance(kind, types.BaseTuple):
        return layout([_constant(context, module, *pair) for pair in zip(kind, value, strict=True)])
    if isinstance(kind, Object):
        pairs = zip(kind.parts, (_attributes(value) or {}).values(), strict=True)
        return layout([*(_constant(context, module, *pair) for pair in pairs), -id(value)])
    if isinstance(kind, Member):
        return layout(list(kind.enum.__members__.values()).index(value))
    if isinstance(kind, types.Array):
        array = np.ascontiguousarray(value)
        data = _placed(module, cgutils.create_constant_array(ir.IntType(8), bytearray(array.tobytes())))
        sizes = [array.size, array.itemsize, data.bitcast(layout.elements[4]), list(array.shape), list(array.strides)]
        return layout([None, None, *sizes])
    if not isinstance(kind, Container):
        return layout(float(value) if isinstance(kind, types.Float) else int(value))

    def sequence(item: Any, items: list[Any]) -> list[Any]:
        parts = [_constant(context, module, item, each) for each in items]
        data = _placed(module, ir.Constant.literal_array(parts)).bitcast(layout) if parts else layout(None)
        return [WORD(len(parts)), WORD(FROZEN), data]

    kind = settled(kind)
    if kind.flavor not in (*SETS, *DICTS):
        words = sequence(kind.item, list(map(ord, value) if kind.flavor == "str" else value))
    else:
        keys, slots = _hashed(value)
        values = sequence(kind.value, list(value.values()) if kind.flavor in DICTS else [])
        counts = [WORD(len(keys)), WORD(sum(map(bool, slots))), WORD(0)]
        words = [*counts, *sequence(kind.item, keys), *values, *sequence(types.int64, slots)]
    return _placed(module, ir.Constant.literal_struct(words)).bitcast(layout)


def _placed(module: ir.Module, constant: ir.Constant) -> ir.GlobalVariable:
    place = ir.GlobalVariable(module, constant.type, module.get_unique_name("constant"))
    place.linkage, place.global_constant, place.initializer, place.align = "private", True, constant, 8
    return place


# A slot of a hash table holds 1 more than the place of its key, or one of these.
UNUSED, REMOVED = 0, -1


def probes(hashed: int, mask: int) -> Iterator[int]:
    """The slots in which a key may lie, in the order of CPython's `set_add_entry`."""
    first = hashed & mask
    while True:
        for slot in range(first, first + (10 if first + 9 <= mask else 1)):  # noqa: UP028 (compiles sooner)
            yield slot
        hashed = (hashed >> 5) & (2**59 - 1)
        first = (first * 5 + 1 + hashed) & mask


def _hashed(table: Any) -> tuple[list[Any], list[int]]:
    """The keys and slots of a set or a dict. A set of numbers keeps the very slots that it has in this interpreter."""
    keys = list(table)
    if not isinstance(table, dict):
        if all(_hash_of(key) == hash(key) for key in keys):
            return keys, _slots_in_memory(table)
        keys.sort(key=_hash_of)  # Python's own order differs from one process to the next
    slots = [UNUSED] * 2 ** max(3, (2 * len(keys)).bit_length())
    for place, key in enumerate(keys):
        slots[next(slot for slot in probes(_hash_of(key), len(slots) - 1) if not slots[slot])] = place + 1
    return keys, slots


def _slots_in_memory(table: set[Any] | frozenset[Any]) -> list[int]:
    """CPython's `PySetObject` begins with its fill, its size, its mask and its slots, each a key and a hash."""
    _, _, mask, entries = (ctypes.c_ssize_t * 4).from_address(id(table) + object.__basicsize__)
    words, places = (ctypes.c_ssize_t * (2 * mask + 2)).from_address(entries), itertools.count(1)
    pairs = zip(words[::2], words[1::2], strict=True)
    return [UNUSED if not key else REMOVED if hashed == -1 else next(places) for key, hashed in pairs]


def _hash_of(value: Any) -> int:
    """What `values.hash_of` gives in compiled code."""
    return hash(_hashable(value))


def _hashable(value: Any) -> Any:
    value = _as_data(value)
    if isinstance(value, Enum):
        return list(type(value).__members__.values()).index(value)
    if "__hash__" in classes.members(type(value)):
        return value
    if classes.option(type(value), "eq"):
        return tuple(_hashable(getattr(value, name)) for name in classes.compared(type(value)))
    if _attributes(value) is not None:
        return -id(value)
    if isinstance(value, frozenset):
        return sum(_hash_of(item) & 0xFFFFFFFF for item in value)
    if isinstance(value, str | tuple):
        return tuple(map(ord if isinstance(value, str) else _hashable, value))
    return 0 if value is None else value
