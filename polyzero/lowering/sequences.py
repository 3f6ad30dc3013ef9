"""`list`, `deque`, `str`, and the `tuple` whose length is not known until it is made."""

from __future__ import annotations

from typing import Any

from numba import types

from polyzero.errors import RulesError
from polyzero.lowering import memory
from polyzero.lowering.items import Item, Items, Key
from polyzero.lowering.kinds import CAPACITY, FROZEN, LENGTH, flavor_of
from polyzero.lowering.memory import as_list, as_text, as_tuple, empty_like, peek, poke, reserve, set_word, word
from polyzero.lowering.operations import selector
from polyzero.lowering.values import first, is_among

_CONSTANT = "the rules change a constant list, set or dict. All that a game remembers must be in `state`"


def require_mutable(items: Any) -> None:
    if word(items, CAPACITY) == FROZEN:
        raise RulesError(_CONSTANT)


def _place(items: Any, index: int) -> int:
    place = index + len(items) if index < 0 else index + 0
    if not 0 <= place < len(items):
        raise IndexError("index out of range")
    return place


def _slice(items: Any, index: slice) -> Any:
    part = empty_like(items)
    start, stop, step = index.indices(len(items))
    for place in range(start, stop, step):
        as_list(part).append(peek(items, place))
    return part


def _order(one: Any, other: Any) -> int:
    for index in range(min(len(one), len(other))):
        if one[index] != other[index]:
            return -1 if one[index] < other[index] else 1
    return len(one) - len(other)


class Sized:
    __len__, __bool__ = memory.length, memory.has_items


class Sequence(Sized):
    @selector
    def __getitem__(self: Any, index: Any) -> Any:
        return _slice if isinstance(index, types.SliceType) else lambda self, index: peek(self, _place(self, index))

    def __contains__(self: Any, item: Key) -> bool:
        return is_among(item, self)

    def __mul__(self: Any, times: int) -> Any:
        whole = empty_like(self)
        for _ in range(times):
            as_list(whole).extend(as_list(self))
        return whole

    __rmul__ = __mul__

    def __lt__(self: Any, other: Any) -> bool:
        return _order(self, other) < 0

    def __le__(self: Any, other: Any) -> bool:
        return _order(self, other) <= 0

    def __gt__(self: Any, other: Any) -> bool:
        return _order(self, other) > 0

    def __ge__(self: Any, other: Any) -> bool:
        return _order(self, other) >= 0

    def index(self: Any, item: Any, start: int = 0) -> int:
        for place in range(max(start + len(self), 0) if start < 0 else start, len(self)):
            if peek(self, place) == item:
                return place
        raise ValueError("the item is not in the list")

    def count(self: Any, item: Any) -> int:
        total = 0
        for other in self:
            total += other == item
        return total


class Tuple(Sequence):
    def __add__(self: Any, other: Any) -> Any:
        return as_tuple([*self, *other])

    def __radd__(self: Any, other: Any) -> Any:
        return as_tuple([*other, *self])


def _set_item(items: Any, index: int, item: Item) -> None:
    require_mutable(items)
    poke(items, _place(items, index), item)


def _set_slice(items: Any, index: slice, others: Items) -> None:
    start, stop, step = index.indices(len(items))
    if step != 1:
        raise ValueError("compiled rules cannot assign to a slice with a step")
    rest = [*others, *items[max(start, stop) :]]
    require_mutable(items)
    set_word(items, LENGTH, start)
    items.extend(rest)


class List(Sequence):
    @selector
    def __setitem__(self: Any, index: Any, item: Any) -> Any:
        return _set_slice if isinstance(index, types.SliceType) else _set_item

    @selector
    def __delitem__(self: Any, index: Any) -> Any:
        if isinstance(index, types.SliceType):
            return lambda self, index: self.__setitem__(index, empty_like(self))
        return lambda self, index: (self.pop(index), None)[1]

    @selector
    def __add__(self: Any, other: Any) -> Any:
        """A list and an array add as arrays, which numba is left to find."""
        return (lambda self, other: [*self, *other]) if flavor_of(other) == "list" else None

    def __iadd__(self: Any, others: Items) -> Any:
        self.extend(others)
        return self

    def __imul__(self: Any, times: int) -> Any:
        require_mutable(self)
        size = len(self)
        reserve(self, size * max(times, 1))
        for place in range(size, size * times):
            poke(self, place, peek(self, place - size))
        set_word(self, LENGTH, size * max(times, 0))
        return self

    def append(self: Any, item: Item) -> None:
        size = len(self)
        if size >= word(self, CAPACITY):
            require_mutable(self)
            reserve(self, 2 * size + 8)
        poke(self, size, item)
        set_word(self, LENGTH, size + 1)

    @selector
    def extend(self: Any, others: Any) -> Any:
        if others == types.Tuple(()):
            return first
        return _extend_by_list if flavor_of(others) in ("list", "deque") else _extend

    def insert(self: Any, index: int, item: Item) -> None:
        place = max(index + len(self), 0) if index < 0 else min(index, len(self))
        self.append(item)
        for later in range(len(self) - 1, place, -1):
            poke(self, later, peek(self, later - 1))
        poke(self, place, item)

    def pop(self: Any, index: int = -1) -> Any:
        require_mutable(self)
        place = _place(self, index)
        item = peek(self, place)
        for later in range(place + 1, len(self)):
            poke(self, later - 1, peek(self, later))
        set_word(self, LENGTH, len(self) - 1)
        return item

    def remove(self: Any, item: Any) -> None:
        self.pop(self.index(item))

    def clear(self: Any) -> None:
        require_mutable(self)
        set_word(self, LENGTH, 0)

    def copy(self: Any) -> Any:
        whole = empty_like(self)
        whole.extend(self)
        return whole

    def reverse(self: Any) -> None:
        for place in range(len(self) // 2):
            self[place], self[~place] = self[~place], self[place]

    def sort(self: Any, *, key: Any = None, reverse: bool = False) -> None:
        items = self.copy()
        order = _ranking(items if key is None else [key(item) for item in items], reverse)
        for place in range(len(items)):
            self[place] = items[order[place]]


def _extend(items: Any, others: Items) -> None:
    for item in others:
        items.append(item)


def _extend_by_list(items: Any, others: Items) -> None:
    for place in range(len(others)):  # counted first, as the two may be one list
        items.append(peek(others, place))


def _ranking(keys: Any, reverse: bool) -> list[int]:
    """The places of the keys in sorted order, by a merge sort, which keeps equals in their order."""
    size, width, order = len(keys), 1, list(range(len(keys)))
    while width < size:
        merged: list[int] = []
        for start in range(0, size, 2 * width):
            middle, end = min(start + width, size), min(start + 2 * width, size)
            left, right = start, middle
            while left < middle or right < end:
                from_right = left == middle
                if left < middle and right < end:
                    one, other = peek(keys, peek(order, left)), peek(keys, peek(order, right))
                    from_right = one < other if reverse else other < one
                merged.append(peek(order, right if from_right else left))
                left, right = left + (not from_right), right + from_right
        order, width = merged, 2 * width
    return order


class Deque(List):
    def popleft(self: Any) -> Any:
        require_mutable(self)
        item = self[0]
        memory.drop_first(self)
        return item

    def appendleft(self: Any, item: Item) -> None:
        self.insert(0, item)

    def rotate(self: Any, steps: int = 1) -> None:
        cut = -steps % max(len(self), 1)
        self[:] = [*self[cut:], *self[:cut]]


def _letter(text: Any, index: int) -> Any:
    return as_text([as_list(text)[index]])


@selector
def _one_or_more(texts: Any) -> Any:
    return (lambda text: (text,)) if flavor_of(texts) == "str" else first


class Text(Sequence):
    """Its letter cases and spaces are those of ASCII."""

    @selector
    def __getitem__(self: Any, index: Any) -> Any:
        return _slice if isinstance(index, types.SliceType) else _letter

    def __contains__(self: Any, part: Any) -> bool:
        return self.find(part) >= 0

    def __add__(self: Any, other: Any) -> Any:
        return as_text(as_list(self) + as_list(other))

    def __lt__(self: Any, other: Any) -> bool:
        return as_list(self) < as_list(other)

    def __le__(self: Any, other: Any) -> bool:
        return as_list(self) <= as_list(other)

    def __gt__(self: Any, other: Any) -> bool:
        return as_list(self) > as_list(other)

    def __ge__(self: Any, other: Any) -> bool:
        return as_list(self) >= as_list(other)

    def find(self: Any, part: Any, start: int = 0) -> int:
        for place in range(start, len(self) - len(part) + 1):
            if all(peek(self, place + offset) == peek(part, offset) for offset in range(len(part))):
                return place
        return -1

    def index(self: Any, item: Any, start: int = 0) -> int:
        if (place := self.find(item, start)) < 0:
            raise ValueError("substring not found")
        return place

    def count(self: Any, item: Any) -> int:
        return len(self.split(item)) - 1

    def startswith(self: Any, parts: Any) -> bool:
        return any(self[: len(part)] == part for part in _one_or_more(parts))

    def endswith(self: Any, parts: Any) -> bool:
        return any(self[max(len(self) - len(part), 0) :] == part for part in _one_or_more(parts))

    def lower(self: Any) -> Any:
        return as_text([code + 32 * (65 <= code <= 90) for code in as_list(self)])

    def upper(self: Any) -> Any:
        return as_text([code - 32 * (97 <= code <= 122) for code in as_list(self)])

    def islower(self: Any) -> bool:
        return self == self.lower() != self.upper()

    def isupper(self: Any) -> bool:
        return self == self.upper() != self.lower()

    def isdigit(self: Any) -> bool:
        return len(self) > 0 and all(48 <= code <= 57 for code in as_list(self))

    def isalpha(self: Any) -> bool:
        return len(self) > 0 and all(97 <= code <= 122 for code in as_list(self.lower()))

    def strip(self: Any, letters: Any = " \t\n\v\f\r") -> Any:
        kept = [place for place in range(len(self)) if self[place] not in letters]
        return self[kept[0] : kept[-1] + 1] if kept else ""

    def replace(self: Any, old: Any, new: Any) -> Any:
        return new.join(self.split(old))

    def splitlines(self: Any) -> Any:
        lines = self.split("\n")
        return lines if lines[-1] else lines[:-1]

    def split(self: Any, separator: Any = None) -> Any:
        if separator is None:
            spaced = as_text([32 if 9 <= code <= 13 else code for code in as_list(self)])
            return [part for part in spaced.split(" ") if part]
        if not separator:
            raise ValueError("empty separator")
        parts, start = [], 0
        while (end := self.find(separator, start)) >= 0:
            parts.append(self[start:end])
            start = end + len(separator)
        return [*parts, self[start:]]

    def join(self: Any, parts: Any) -> Any:
        codes: list[int] = []
        for index, part in enumerate(parts):
            codes += as_list(self + part if index else part)
        return as_text(codes)
