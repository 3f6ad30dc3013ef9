"""Python's built-in functions that take or give iterables, and what replaces each in lowered code."""

import builtins
import itertools
import math
import operator
from collections.abc import Hashable
from functools import cache
from typing import Any

import numpy as np
from numba import types

from polyzero.jit.random import population
from polyzero.lowering import arrays, libraries
from polyzero.lowering.items import element_of
from polyzero.lowering.kinds import TEXT, Container, flavor_of, known, widened
from polyzero.lowering.memory import as_list, as_text, as_tuple, peek
from polyzero.lowering.operations import generated, selector
from polyzero.lowering.values import first

_ABSENT = ()


def _sum(items: Any, start: Any = 0) -> Any:
    total = start
    for item in items:
        total = total + item
    return total


def _product_of(items: Any, *, start: Any = 1) -> Any:
    total = start
    for item in items:
        total = total * item
    return total


def _any(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


def _all(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


def _sorted(items: Any, *, key: Any = None, reverse: bool = False) -> Any:
    ordered = list(items)
    ordered.sort(key=key, reverse=reverse)
    return ordered


def _reversed(items: Any) -> Any:
    return list(items)[::-1]


def _best(items: Any, key: Any, default: Any, largest: bool) -> Any:
    found = list(items)
    if not found:
        return _given(default, found)
    keys, best = found if key is None else [key(item) for item in found], 0
    for place in range(1, len(keys)):
        if peek(keys, best) < peek(keys, place) if largest else peek(keys, place) < peek(keys, best):
            best = place
    return peek(found, best)


@selector
def _given(default: Any, items: Any) -> Any:
    return _refuse_empty if default == types.Tuple(()) else first


def _refuse_empty(default: Any, items: Any) -> Any:
    if not items:
        raise ValueError("the sequence is empty, and there is no default")
    return peek(items, 0)


@selector
def _min(*values: Any, key: Any = None, default: Any = None) -> Any:
    if len(values) == 1:
        return lambda items, key=None, default=_ABSENT: _best(items, key, default, False)
    if len(values) == 2 and key is None:
        return lambda one, other: other if other < one else one
    return lambda *items, key=None: min(items, key=key)


@selector
def _max(*values: Any, key: Any = None, default: Any = None) -> Any:
    if len(values) == 1:
        return lambda items, key=None, default=_ABSENT: _best(items, key, default, True)
    if len(values) == 2 and key is None:
        return lambda one, other: other if other > one else one
    return lambda *items, key=None: max(items, key=key)


@selector
def _next(items: Any, *default: Any) -> Any:
    """A list stands for an iterator that has been run to its end at once."""
    if flavor_of(items) == "list":
        return (lambda items, default: items.pop(0) if items else default) if default else lambda items: items.pop(0)
    return _next_or if default else next


def _next_or(items: Any, default: Any) -> Any:
    for item in items:
        return item
    return default


@selector
def _map(function: Any, *columns: Any) -> Any:
    if len(columns) == 1:
        return lambda function, items: (function(item) for item in items)
    return lambda function, one, other: (function(a, b) for a, b in zip(one, other))  # noqa: B905


@selector
def _filter(test: Any, items: Any) -> Any:
    if test == types.none:
        return lambda test, items: (item for item in items if item)
    return lambda test, items: (item for item in items if test(item))


@selector
def _tuple(items: Any = None) -> Any:
    return first if isinstance(items, types.BaseAnonymousTuple) else lambda items=_ABSENT: as_tuple(list(items))


@selector
def _str(value: Any) -> Any:
    return first if value == TEXT else _digits if isinstance(value, types.Integer) else None


def _digits(number: int, base: int = 10) -> Any:
    codes, rest = [48 + abs(number) % base], abs(number) // base
    while rest:
        codes.insert(0, 48 + rest % base)
        rest //= base
    return "-" * (number < 0) + as_text(codes)


@selector
def _int(value: Any) -> Any:
    return _number if value == TEXT else int


@selector
def _float(value: Any) -> Any:
    return (lambda value: 1.0 * value) if isinstance(value, types.Boolean) else float


def _number(text: Any) -> int:
    digits, number = text[1:] if text.startswith("-") else text, 0
    if not digits.isdigit():
        raise ValueError("invalid literal for int()")
    for code in as_list(digits):
        number = 10 * number + code - 48
    return -number if text.startswith("-") else number


@selector
def _array(items: Any, dtype: Any = None) -> Any:
    if isinstance(items, types.BaseTuple):
        return np.array
    if isinstance(items, Container) and isinstance(known(items.item), Container | types.Array):
        return lambda rows, dtype=None: np.array([x for row in rows for x in row], dtype).reshape(len(rows), -1)
    if isinstance(items, types.RangeType):
        return lambda items, dtype=None: np.array(list(items), dtype)
    return lambda items, dtype=None: np.asarray(items, dtype).copy()


@selector
def _population(items: Any) -> Any:
    return (lambda items: list(range(items))) if isinstance(items, types.Integer) else lambda items: list(items)


@selector
def _transposed(rows: Any) -> Any:
    row = element_of(rows)
    return _unzipped(len(row)) if isinstance(row, types.BaseTuple) and len(set(widened(row))) > 1 else _columns


@cache
def _unzipped(count: int) -> Any:
    """Columns that differ in type can only be unpacked, which Python refuses if there are no rows."""
    columns = "".join(f"tuple(row[{place}] for row in rows), " for place in range(count))
    refusal = "if not rows: raise ValueError('not enough values to unpack')"
    return generated(["items"], f"\n rows = list(items)\n {refusal}\n return ({columns})")


def _columns(rows: Any) -> Any:
    lists = [list(row) for row in rows]
    return [tuple(row[place] for row in lists) for place in range(min(map(len, lists), default=0))]


def _union_with(items: Any, others: Any) -> Any:
    whole = set(items)
    for other in others:
        whole.update(other)
    return whole


def _intersection_with(items: Any, others: Any) -> Any:
    whole = items.copy()
    for other in others:
        whole = whole & other
    return whole


#: What `f(*items)` comes to for any number of items: by the function, or by the name of a set's method.
SPREADS: dict[Any, Any] = {
    builtins.max: _max,
    builtins.min: _min,
    builtins.zip: _transposed,
    itertools.chain: libraries.flattened,
    set.intersection: lambda sets: _intersection_with(list(sets)[0], list(sets)[1:]),  # noqa: RUF015
    set.union: lambda sets: _union_with(list(sets)[0], list(sets)[1:]),  # noqa: RUF015
    "intersection": _intersection_with,
    "union": _union_with,
}
_REPLACEMENTS: dict[Any, Any] = {
    **arrays.REPLACEMENTS,
    **libraries.REPLACEMENTS,
    builtins.all: _all,
    builtins.any: _any,
    builtins.bin: lambda number: "-" * (number < 0) + "0b" + _digits(abs(number), 2),
    builtins.chr: lambda code: as_text([code]),
    builtins.filter: _filter,
    builtins.float: _float,
    builtins.frozenset: lambda items: frozenset(items),
    builtins.int: _int,
    builtins.iter: lambda items: (item for item in items),
    builtins.list: lambda items: list(items),
    builtins.map: _map,
    builtins.max: _max,
    builtins.min: _min,
    builtins.next: _next,
    builtins.ord: lambda letter: as_list(letter)[0],
    builtins.reversed: _reversed,
    builtins.set: lambda items: set(items),
    builtins.sorted: _sorted,
    builtins.str: _str,
    builtins.sum: _sum,
    builtins.tuple: _tuple,
    math.prod: _product_of,
    np.array: _array,
    operator.itemgetter: lambda index: lambda items: items[index],
    population: _population,
    dict.fromkeys: lambda keys, value=None: {key: value for key in keys},  # noqa: C420
    set.intersection: lambda one, other: one & other,
    set.union: lambda one, *others: one.union(*others),
}


def replacement(function: Any) -> Any:
    """The library's stand-in for a function, or None."""
    return _REPLACEMENTS.get(function) if callable(function) and isinstance(function, Hashable) else None
