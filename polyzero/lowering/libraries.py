"""What replaces the functions of the standard library's modules in lowered code."""

import bisect
import copy
import dataclasses
import functools
import heapq
import itertools
import math
import statistics
from typing import Any

from numba import types

from polyzero.lowering import objects
from polyzero.lowering.items import Item
from polyzero.lowering.kinds import DICTS, Container, Member, flavor_of, is_number
from polyzero.lowering.memory import as_tuple, copied_record, empty_like
from polyzero.lowering.operations import selector
from polyzero.lowering.values import first, present


@selector
def _product(*pools: Any, repeat: Any = None) -> Any:
    if repeat is not None:
        return _power if len(pools) == 1 else None
    return {
        2: lambda one, other: [(a, b) for bs in [list(other)] for a in one for b in bs],
        3: lambda one, other, third: [(a, b, c) for (a, b), c in _product(_product(one, other), third)],
        4: lambda *four: [(a, b, c, d) for (a, b, c), d in _product(_product(*four[:3]), four[3])],
    }.get(len(pools))


def _power(pool: Any, repeat: int) -> Any:
    items = list(pool)
    found = [as_tuple(items[:0])]
    for _ in range(repeat):
        found = [(*start, item) for start in found for item in items]
    return found


def _arrangements(pool: Any, count: int, ordered: bool, repeats: bool = False) -> Any:
    items, chosen = list(pool), [[0][:0]]
    for _ in range(count):
        chosen = [
            [*places, place]
            for places in chosen
            for place in range(0 if ordered or not places else places[-1], len(items))
            if repeats or place not in places
        ]
    return [tuple(items[place] for place in places) for places in chosen]


def _permutations(pool: Any, r: Any = None) -> Any:
    items = list(pool)
    return _arrangements(items, len(items) if r is None else r, True)


@selector
def _chain(*parts: Any) -> Any:
    return (lambda one: list(one)) if len(parts) == 1 else lambda one, *rest: [*one, *_chain(*rest)]


def _count(start: Any = 0, step: Any = 1) -> Any:
    while True:
        yield start
        start += step


def _cycle(items: Any) -> Any:
    saved = list(items)
    while saved:
        yield from saved


@selector
def _islice(items: Any, *bounds: Any) -> Any:
    return {1: lambda items, stop: _between(items, 0, stop), 2: _between}.get(len(bounds))


def _between(items: Any, start: int, stop: int) -> Any:
    if stop > 0:
        for place, item in enumerate(items):
            if place >= start:
                yield item
            if place + 1 >= stop:
                return


def _takewhile(test: Any, items: Any) -> Any:
    for item in items:
        if not test(item):
            return
        yield item


def _pairwise(items: Any) -> Any:
    saved = list(items)
    return [(saved[place - 1], saved[place]) for place in range(1, len(saved))]


@selector
def _reduce(function: Any, items: Any, *start: Any) -> Any:
    return _fold if start else lambda function, items: _fold(function, (found := list(items))[1:], found[0])


def _fold(function: Any, items: Any, start: Any) -> Any:
    total = start
    for item in items:
        total = function(total, item)
    return total


def flattened(rows: Any) -> Any:
    return [item for row in rows for item in row]


def _dropwhile(test: Any, items: Any) -> Any:
    dropping = True
    for item in items:
        dropping = dropping and bool(test(item))
        if not dropping:
            yield item


@selector
def _repeat(item: Any, times: Any = None) -> Any:
    return (lambda item: _cycle([item])) if times is None else lambda item, times: [item] * times


def _accumulate(items: Any, func: Any = None) -> Any:
    found = list(items)
    for place in range(1, len(found)):
        found[place] = found[place - 1] + found[place] if func is None else func(found[place - 1], found[place])
    return found


def _groupby(items: Any, key: Any = None) -> Any:
    found = list(items)
    keys = found if key is None else [key(item) for item in found]
    starts = [place for place in range(len(keys)) if place == 0 or keys[place] != keys[place - 1]]
    return [(keys[start], iter(found[start:end])) for start, end in itertools.pairwise([*starts, len(found)])]


def _zip_longest(one: Any, other: Any, *, fillvalue: Any = None) -> Any:
    left, right = list(one), list(other)
    return [
        (left[place] if place < len(left) else fillvalue, right[place] if place < len(right) else fillvalue)
        for place in range(max(len(left), len(right)))
    ]


# Rules may read a heap as a list, so its items move exactly as in CPython.


def _rise(heap: Any, place: int, top: int) -> None:
    while place > top and heap[place] < heap[(place - 1) // 2]:
        parent = (place - 1) // 2
        heap[place], heap[parent], place = heap[parent], heap[place], parent


def _sink(heap: Any, top: int) -> None:
    """All the way to a leaf, and then up again as far as it must."""
    place = top
    while (child := 2 * place + 1) < len(heap):
        child += child + 1 < len(heap) and not heap[child] < heap[child + 1]
        heap[place], heap[child], place = heap[child], heap[place], child
    _rise(heap, place, top)


def _heappush(heap: Any, item: Item) -> None:
    heap.append(item)
    _rise(heap, len(heap) - 1, 0)


def _heappop(heap: Any) -> Any:
    heap[0], heap[-1] = heap[-1], heap[0]
    least = heap.pop()
    _sink(heap, 0)
    return least


def _heapify(heap: Any) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, top)


def _bisect(items: Any, item: Any, after_equals: bool) -> int:
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        is_before = item < items[middle] if after_equals else not items[middle] < item
        low, high = (low, middle) if is_before else (middle + 1, high)
    return low


def _insort(items: Any, item: Item) -> None:
    items.insert(_bisect(items, item, True), item)


def _comb(n: int, k: int) -> int:
    ways = 1
    for taken in range(k):
        ways = ways * (n - taken) // (taken + 1)
    return ways


def _isqrt(n: int) -> int:
    if n < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    root = int(math.sqrt(n))
    return root - (root * root > n)


def _mean(data: Any) -> float:
    numbers = list(data)
    if not numbers:
        raise ValueError("mean requires at least one data point")
    return sum(numbers) / len(numbers)


@selector
def _copy(value: Any) -> Any:
    return (lambda value: value.copy()) if isinstance(value, Container | types.Array) else None


@selector
def _deepcopy(value: Any) -> Any:
    """Unlike Python's, it makes two copies of a list that occurs twice."""
    if is_number(value) or isinstance(value, Member | types.NoneType) or flavor_of(value) in ("str", "frozenset"):
        return first
    if isinstance(value, types.Optional):
        return lambda value: None if value is None else _deepcopy(present(value))
    if isinstance(value, types.BaseTuple):
        return first if all(map(is_number, value)) else None
    if flavor_of(value) in ("list", "deque", *DICTS):
        return _copy_entries if flavor_of(value) in DICTS else _copy_items
    if flavor_of(value) == "set":
        return lambda value: set(iter(value))
    return copied_record if isinstance(value, types.Record) else _copy


def _copy_items(items: Any) -> Any:
    whole = empty_like(items)
    whole.extend([_deepcopy(item) for item in items])
    return whole


def _copy_entries(table: Any) -> Any:
    whole = empty_like(table)
    for key, value in table.items():
        whole[key] = _deepcopy(value)
    return whole


REPLACEMENTS: dict[Any, Any] = {
    bisect.bisect_left: lambda items, item: _bisect(items, item, False),
    bisect.bisect_right: lambda items, item: _bisect(items, item, True),
    bisect.insort: _insort,
    copy.copy: _copy,
    copy.deepcopy: _deepcopy,
    dataclasses.replace: objects.replaced,
    functools.reduce: _reduce,
    heapq.heapify: _heapify,
    heapq.heappop: _heappop,
    heapq.heappush: _heappush,
    heapq.nlargest: lambda n, items, key=None: sorted(items, key=key, reverse=True)[: max(n, 0)],
    heapq.nsmallest: lambda n, items, key=None: sorted(items, key=key)[: max(n, 0)],
    itertools.accumulate: _accumulate,
    itertools.chain.from_iterable: flattened,
    itertools.chain: _chain,
    itertools.combinations: lambda pool, r: _arrangements(pool, r, False),
    itertools.combinations_with_replacement: lambda pool, r: _arrangements(pool, r, False, True),
    itertools.count: _count,
    itertools.cycle: _cycle,
    itertools.dropwhile: _dropwhile,
    itertools.groupby: _groupby,
    itertools.islice: _islice,
    itertools.pairwise: _pairwise,
    itertools.permutations: _permutations,
    itertools.product: _product,
    itertools.repeat: _repeat,
    itertools.takewhile: _takewhile,
    itertools.zip_longest: _zip_longest,
    math.comb: _comb,
    math.isqrt: _isqrt,
    statistics.fmean: _mean,
    statistics.mean: _mean,
}
