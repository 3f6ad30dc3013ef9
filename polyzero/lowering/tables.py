"""`set` and `dict`: a list of keys, a list of values, and the slots of a hash table.

Rules may depend on the order in which a set gives its items, which is that of its slots. So sets grow, probe and
combine exactly as in CPython's Objects/setobject.c, whose functions the docstrings name.
"""

from __future__ import annotations

import collections
from typing import Any

from numba import types

from polyzero.lowering.constants import REMOVED, UNUSED, probes
from polyzero.lowering.items import Fallback, Item, Items, Key, Pairs, Value
from polyzero.lowering.kinds import CAPACITY, DICTS, FILL, FINGER, FROZEN, LENGTH, SETS, flavor_of
from polyzero.lowering.memory import (
    as_keys,
    default_value,
    empty_like,
    keys_of,
    peek,
    poke,
    reserve,
    set_word,
    slots_of,
    values_of,
    word,
)
from polyzero.lowering.operations import selector
from polyzero.lowering.sequences import Sequence, Sized, require_mutable
from polyzero.lowering.values import first, hash_of, is_constant

_SMALLEST = 8


def _slot(table: Any, key: Key) -> int:
    """Where a key lies. If it is absent, the bits inverted of where it belongs."""
    slots, free = slots_of(table), -1
    if not slots:
        return -1
    for slot in probes(hash_of(key), len(slots) - 1):
        entry = peek(slots, slot)
        if entry == UNUSED:
            return ~(slot if free < 0 else free)
        if entry == REMOVED:
            free = slot
        elif peek(keys_of(table), entry - 1) == key:
            return slot
    return -1


def _place(table: Any, key: Key) -> int:
    """A key's place among the keys, or -1."""
    slot = _slot(table, key)
    return peek(slots_of(table), slot) - 1 if slot >= 0 else -1


def _add(table: Any, key: Item) -> int:
    """`set_add_entry`. It gives the key's place."""
    slots = slots_of(table)
    require_mutable(slots)
    if not slots:
        _resize(table, 0)
    slot = _slot(table, key)
    if slot >= 0:
        return peek(slots, slot) - 1
    keys_of(table).append(key)
    was_unused = peek(slots, ~slot) == UNUSED
    poke(slots, ~slot, len(keys_of(table)))
    set_word(table, LENGTH, len(table) + 1)
    set_word(table, FILL, word(table, FILL) + was_unused)
    if was_unused and word(table, FILL) * 5 >= (len(slots) - 1) * 3:
        _resize(table, len(table) * (2 if len(table) > 50_000 else 4))
    return len(keys_of(table)) - 1


def _resize(table: Any, least: int) -> None:
    """`set_table_resize`."""
    slots, size = slots_of(table), _SMALLEST
    require_mutable(slots)
    entries = slots.copy()
    while size <= least:
        size *= 2
    set_word(slots, LENGTH, 0)
    reserve(slots, size)
    set_word(slots, LENGTH, size)
    for slot in range(size):
        poke(slots, slot, UNUSED)
    for entry in entries:
        if entry > 0:
            poke(slots, ~_slot(table, peek(keys_of(table), entry - 1)), entry)
    set_word(table, FILL, len(table))


def _make_room(table: Any, more: int) -> None:
    if (word(table, FILL) + more) * 5 >= (max(len(slots_of(table)), _SMALLEST) - 1) * 3:
        _resize(table, (len(table) + more) * 2)


def _vacate(table: Any, slot: int) -> None:
    require_mutable(slots_of(table))
    poke(slots_of(table), slot, REMOVED)
    set_word(table, LENGTH, len(table) - 1)


def _take_layout(table: Any, other: Any) -> None:
    slots_of(table).clear()
    slots_of(table).extend(slots_of(other))
    keys_of(table).clear()
    keys_of(table).extend(keys_of(other))
    set_word(table, LENGTH, len(other))
    set_word(table, FILL, word(other, FILL))


def _merge(table: Any, other: Items) -> None:
    """`set_merge`."""
    if not other:
        return
    _make_room(table, len(other))
    same_size = max(len(slots_of(table)), _SMALLEST) == len(slots_of(other))
    if word(table, FILL) == 0 and same_size and word(other, FILL) == len(other):
        _take_layout(table, other)
    else:
        _add_each(table, other)


def _add_each(table: Any, others: Items) -> None:
    for key in others:
        _add(table, key)


def _add_keys(table: Any, others: Items) -> None:
    _make_room(table, len(others))
    _add_each(table, others)


def _kept(table: Any, keys: Any, among: Any, wanted: bool) -> Any:
    kept = empty_like(table)
    for key in keys:
        if (key in among) == wanted:
            _add(kept, key)
    return kept


def _common(table: Any, other: Any) -> Any:
    """`set_intersection`."""
    return _kept(table, table, other, True) if len(other) > len(table) else _kept(table, other, table, True)


def _without(table: Any, other: Any) -> Any:
    """`set_difference`."""
    return _copy_without(table, other) if len(table) >> 2 > len(other) else _kept(table, table, other, False)


def _copy_without(table: Any, others: Any) -> Any:
    rest = table.copy()
    Set.difference_update(rest, others)
    return rest


@selector
def _update(table: Any, others: Any) -> Any:
    if others == types.Tuple(()):
        return first
    return _merge if flavor_of(others) in SETS else _add_keys if flavor_of(others) == "dict" else _add_each


@selector
def _update_all(table: Any, *others: Any) -> Any:
    return (lambda table, one, *more: (_update(table, one), _update_all(table, *more), None)[2]) if others else first


class Table(Sized):
    def __contains__(self: Any, key: Key) -> bool:
        return _slot(self, key) >= 0


class FrozenSet(Table):
    """Lowering fills a new one with `add` and `update`."""

    update = _update

    def add(self: Any, key: Item) -> None:
        _add(self, key)

    def copy(self: Any) -> Any:
        whole = empty_like(self)
        _merge(whole, self)
        return whole

    def union(self: Any, one: Items, *others: Any) -> Any:
        whole = self.copy()
        _update_all(whole, one, *others)
        return whole

    def __or__(self: Any, other: Items) -> Any:
        whole = self.copy()
        whole.update(other)
        return whole

    @selector
    def __and__(self: Any, other: Any) -> Any:
        return _common if flavor_of(other) in SETS else lambda self, other: _kept(self, other, self, True)

    @selector
    def __sub__(self: Any, other: Any) -> Any:
        return _without if flavor_of(other) in (*SETS, "dict") else _copy_without

    def __xor__(self: Any, other: Items) -> Any:
        whole = empty_like(self)
        whole.update(other)
        Set.__ixor__(whole, self)
        return whole

    def __le__(self: Any, other: Any) -> bool:
        return all(key in other for key in self)

    def __ge__(self: Any, other: Any) -> bool:
        return all(key in self for key in other)

    def __lt__(self: Any, other: Any) -> bool:
        return len(self) < len(other) and self <= other

    def __gt__(self: Any, other: Any) -> bool:
        return len(self) > len(other) and self >= other

    def isdisjoint(self: Any, other: Any) -> bool:
        return not any(key in self for key in other)

    intersection, difference, symmetric_difference, issubset, issuperset = __and__, __sub__, __xor__, __le__, __ge__


class Set(FrozenSet):
    def discard(self: Any, key: Key) -> None:
        if (slot := _slot(self, key)) >= 0:
            _vacate(self, slot)

    def remove(self: Any, key: Key) -> None:
        if key not in self:
            raise KeyError("the item is not in the set")
        self.discard(key)

    def pop(self: Any) -> Any:
        if not self:
            raise KeyError("pop from an empty set")
        slots = slots_of(self)
        slot = word(self, FINGER) % len(slots)
        while peek(slots, slot) <= 0:
            slot = (slot + 1) % len(slots)
        key = peek(keys_of(self), peek(slots, slot) - 1)
        _vacate(self, slot)
        set_word(self, FINGER, slot + 1)
        return key

    def clear(self: Any) -> None:
        _take_layout(self, empty_like(self))

    def difference_update(self: Any, others: Any) -> None:
        for key in others:
            Set.discard(self, key)
        if word(self, FILL) - len(self) > (max(len(slots_of(self)), _SMALLEST) - 1) // 4:
            _resize(self, len(self) * (2 if len(self) > 50_000 else 4))

    def intersection_update(self: Any, others: Any) -> None:
        _take_layout(self, self & others)

    def __ior__(self: Any, other: Items) -> Any:
        self.update(other)
        return self

    def __iand__(self: Any, other: Any) -> Any:
        self.intersection_update(other)
        return self

    def __isub__(self: Any, other: Any) -> Any:
        self.difference_update(other)
        return self

    def __ixor__(self: Any, other: Items) -> Any:
        for key in other:
            if key in self:
                Set.discard(self, key)
            else:
                _add(self, key)
        return self


def _pop(table: Any, key: Key) -> Any:
    slots, slot = slots_of(table), _slot(table, key)
    if slot < 0:
        raise KeyError("the key is not in the dict")
    entry = peek(slots, slot)
    _vacate(table, slot)
    for other in range(len(slots)):  # the later keys move up
        poke(slots, other, peek(slots, other) - (peek(slots, other) > entry))
    keys_of(table).pop(entry - 1)
    return values_of(table).pop(entry - 1)


class Dict(Table):
    def __getitem__(self: Any, key: Key) -> Any:
        if (place := _place(self, key)) < 0:
            raise KeyError("the key is not in the dict")
        return peek(values_of(self), place)

    def __setitem__(self: Any, key: Item, value: Value) -> None:
        if (place := _add(self, key)) < len(values_of(self)):
            poke(values_of(self), place, value)
        else:
            values_of(self).append(value)

    def __delitem__(self: Any, key: Key) -> None:
        _pop(self, key)

    def __or__(self: Any, other: Pairs) -> Any:
        whole = self.copy()
        whole.update(other)
        return whole

    def __ior__(self: Any, other: Pairs) -> Any:
        self.update(other)
        return self

    def get(self: Any, key: Key, default: Fallback = None) -> Any:
        place = _place(self, key)
        return default if place < 0 else peek(values_of(self), place)

    def setdefault(self: Any, key: Item, value: Value) -> Any:
        if key not in self:
            self[key] = value
        return self[key]

    @selector
    def pop(self: Any, key: Any, *default: Any) -> Any:
        return (lambda self, key, default: _pop(self, key) if key in self else default) if default else _pop

    @selector
    def update(self: Any, other: Any) -> Any:
        return _update_from_dict if flavor_of(other) in DICTS else _update_from_pairs

    def keys(self: Any) -> Any:
        return as_keys(keys_of(self).copy())

    def popitem(self: Any) -> Any:
        if not self:
            raise KeyError("the dict is empty")
        key = keys_of(self)[-1]
        return key, _pop(self, key)

    def values(self: Any) -> Any:
        return values_of(self).copy()

    def items(self: Any) -> Any:
        return list(zip(keys_of(self), values_of(self), strict=True))

    def copy(self: Any) -> Any:
        whole = empty_like(self)
        _take_layout(whole, self)
        values_of(whole).extend(values_of(self))
        return whole

    def clear(self: Any) -> None:
        _take_layout(self, empty_like(self))
        values_of(self).clear()


def _update_from_dict(table: Any, other: Pairs) -> None:
    for place in range(len(other)):
        table[peek(keys_of(other), place)] = peek(values_of(other), place)


def _update_from_pairs(table: Any, pairs: Pairs) -> None:
    for key, value in pairs:
        table[key] = value


class Keys(Sequence):
    """A dict's keys, which combine as a set of them does."""

    def __or__(self: Any, other: Any) -> Any:
        return _as_set(self).union(other)

    def __and__(self: Any, other: Any) -> Any:
        return {key for key in other if key in self}

    def __sub__(self: Any, other: Any) -> Any:
        return _copy_without(_as_set(self), other)

    def __le__(self: Any, other: Any) -> bool:
        return all(key in other for key in self)

    def __ge__(self: Any, other: Any) -> bool:
        return all(key in self for key in other)

    __lt__, __gt__, isdisjoint = FrozenSet.__lt__, FrozenSet.__gt__, FrozenSet.isdisjoint


def _as_set(keys: Any) -> Any:
    return set(dict.fromkeys(keys, 0))


@selector
def _frozen(value: Any) -> Any:
    if flavor_of(value) in (*SETS, *DICTS):
        return lambda value: first(value, _frozen(slots_of(value)))
    return (lambda value: first(value, set_word(value, CAPACITY, FROZEN))) if flavor_of(value) else first


class DefaultDict(Dict):
    def __getitem__(self: Any, key: Item) -> Any:
        if key not in self:
            if is_constant(self):
                return _frozen(default_value(self))
            self[key] = default_value(self)
        return peek(values_of(self), _place(self, key))


class Counter(Dict):
    def __getitem__(self: Any, key: Key) -> Any:
        return self.get(key, 0)

    def __delitem__(self: Any, key: Key) -> None:
        self.pop(key, 0)

    def __add__(self: Any, other: Any) -> Any:
        return _combined(self, other, lambda mine, theirs: mine + theirs)

    def __sub__(self: Any, other: Any) -> Any:
        return _combined(self, other, lambda mine, theirs: mine - theirs)

    def __or__(self: Any, other: Any) -> Any:
        return _combined(self, other, lambda mine, theirs: max(mine, theirs))

    def __and__(self: Any, other: Any) -> Any:
        return _combined(self, other, lambda mine, theirs: min(mine, theirs))

    def __iadd__(self: Any, other: Pairs) -> Any:
        return _become(self, self + other)

    def __isub__(self: Any, other: Pairs) -> Any:
        return _become(self, self - other)

    def __ior__(self: Any, other: Pairs) -> Any:
        return _become(self, self | other)

    def __iand__(self: Any, other: Pairs) -> Any:
        return _become(self, self & other)

    def __le__(self: Any, other: Any) -> bool:
        return all(self[key] <= other[key] for key in [*self, *other])

    def __ge__(self: Any, other: Any) -> bool:
        return other <= self

    @selector
    def update(self: Any, counted: Any) -> Any:
        return _add_counts if flavor_of(counted) in DICTS else _count_each

    def subtract(self: Any, counted: Any) -> None:
        _add_counts(self, {key: -count for key, count in collections.Counter(counted).items()})

    def total(self: Any) -> int:
        return sum(self.values())

    def elements(self: Any) -> Any:
        return [key for key, count in self.items() for _ in range(count)]

    def most_common(self: Any, count: Any = None) -> Any:
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if count is None else ranked[: max(count, 0)]


def _count_each(counter: Any, keys: Items) -> None:
    for key in keys:
        counter[key] += 1


def _add_counts(counter: Any, counts: Pairs) -> None:
    for key, count in counts.items():
        counter[key] += count


def _combined(counter: Any, other: Pairs, combine: Any) -> Any:
    whole = empty_like(counter)
    for key in [*counter, *other]:
        if (count := combine(counter[key], other.get(key, 0))) > 0:
            whole[key] = count
    return whole


def _become(counter: Any, other: Any) -> Any:
    counter.clear()
    counter.update(other)
    return counter
