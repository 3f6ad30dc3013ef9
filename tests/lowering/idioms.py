"""Everyday Python. Each `case` takes two lists of numbers and a number, and yields numbers that show what it did."""

# ruff: noqa: B905, C416, C417, E731, RUF005, SIM, UP028

import bisect
import copy
import functools
import heapq
import itertools
import math
import operator
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from typing import NamedTuple

import numpy as np

CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


class Piece(IntEnum):
    PAWN = 1
    KING = 5


class Way(Enum):
    UP = (0, 1)
    LEFT = (-1, 0)


class Cell(NamedTuple):
    row: int
    column: int = 0


@dataclass
class Settings:
    size: int = 7


SETTINGS = Settings()
STEPS = [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]
TOUCHING = {n: {n * 8, n + 16, 40 - n, 3} for n in range(8)}
RAGGED = ((1, 2), (3,), (), (4, 5, 6))
JUMPS = [3, None, 0, None]
WORTH = {"pawn": 1, "king": 9}
KINDS = {Piece.PAWN: [Way.UP], Piece.KING: list(Way)}
SHAPES = [np.array([1, 2]), np.array([3, 4, 5])]
CARDS = range(3, 36)
WEIGHTS = tuple(n * n for n in range(20))
inside, outside = (lambda n: 0 <= n < 9), (lambda n: n > 20)


@case
def comprehensions(xs, ys, k):
    yield from [x * y for x in xs if x % 2 for y in ys if y > x]
    yield from {x % 7: y for x, y in zip(xs, ys)}.values()
    yield sum(x for x in xs if x > k) + sum(ys) + sum(ys, k)
    yield any(all(x > y for y in ys) for x in xs) + 2 * any(xs) + 4 * all(ys)
    yield from [len(row) for row in [[y for y in ys if y < x] for x in xs]]
    yield next((x for x in xs if x > k), -1)
    yield from [half for x in xs if (half := x // 2) > 3]
    x = 5
    yield sum(x for x in [x, k]) + x


@case
def ordering(xs, ys, k):
    yield from sorted(xs)
    yield from sorted((x for x in xs), key=lambda x: x % (k + 1), reverse=k % 2 == 0)
    yield min((abs(x - k) for x in xs), default=-1)
    yield max(ys + [0], key=lambda y: y % 5) + min(k, 3) + max(k, 2, 4)
    yield from min([(y % 3, y) for y in ys] + [(9, 9)])
    yield (xs < ys) + 2 * (xs[:1] == ys[:1]) + 4 * (xs[:2] != [0, 1])
    yield from reversed(xs)


def ray(start, step):
    while 0 <= start < 30:
        yield start
        start += step


def paths(path, left):
    yield path
    for step in range(left):
        yield from paths(path + (step,), step)


@case
def generators(xs, ys, k):
    marks = np.zeros(30, np.int8)
    for cell in ray(k, 3):
        marks[cell] = 1
        if cell in xs:
            break
    yield from marks.tolist()
    lazy = (marks[cell] for cell in ray(0, 4))
    marks[4] = 7
    yield from lazy
    yield from map(lambda x: x + k, filter(inside, xs))
    yield from filter(None, map(outside, ys))
    for path in paths((), k % 4):
        yield len(path) + 10 * sum(path)


@case
def lists(xs, ys, k):
    items = xs + [k] * 2
    items.insert(k - 4, 99)
    items += ys
    items.remove(k)
    yield items.pop() + items.pop(0) + len(items)
    items[1:3] = [7, 7, 7]
    items[0], items[-1] = items[-1], items[0]
    del items[0]
    head, *rest = items
    yield from [head, items.count(7), *rest[::-2], *(xs or ys)[-3:]]
    grid = [[0] * 3 for _ in range(2)]
    alias = grid[1]
    alias[k % 3] += 1
    yield from grid[0] + grid[1]
    scores = [0]
    scores.append(k / 2)
    yield int(4 * sum(scores))
    yield ys[k]  # may be out of range


@case
def sets(xs, ys, k):
    one, other = set(xs), {y for y in ys}
    for each in (one, one | other, one & other, one - other, one ^ other, one.union(ys, [k]), one | {64, 8, 16}):
        yield from each
    for x in ys:
        one.discard(x)
    one |= {x * 8 for x in xs}
    one -= other
    one.add(k)
    yield one.pop()
    yield from one
    yield from TOUCHING[k % 8]
    yield from TOUCHING[k % 8] | other
    yield (one <= other) + 2 * (one == other) + 4 * one.isdisjoint(ys) + 8 * (set(ys) == other)
    for row, column in {(x % 5, -y) for x, y in zip(xs, ys)}:
        yield 100 * row + column
    yield from set().union(*(TOUCHING[x % 8] for x in xs))
    yield len({frozenset((x % 3, y % 3)) for x, y in zip(xs, ys)})


@case
def dicts(xs, ys, k):
    table = {}
    for x in xs:
        table[x % 9] = table.get(x % 9, 0) + x
    table.pop(k, None)
    for key, value in {**table, 3: k}.items():
        yield 1000 * key + value
    groups = defaultdict(list)
    for y in ys:
        groups[y % 3].append(y)
    yield from groups[1] + [len(groups)]
    yield from [count for _, count in Counter(x % 4 for x in xs).most_common(2)]
    walls = {divmod(y, 5): y for y in ys}
    yield 3 in (walls.get((0, 3)), walls.get((k, k)))
    yield table[k + 1]  # may be absent


@case
def constants(xs, ys, k):
    yield sum(r * 3 + c for r, c in STEPS[:k]) + WEIGHTS[k] + len(RAGGED[k % 4]) + SETTINGS.size
    yield from [x for x in xs if x in CARDS or x in RAGGED[k % 4]]
    yield JUMPS[k % 4] or -1
    yield SHAPES[k % 2].sum()
    piece = Piece(1 + 4 * (k % 2))
    yield piece.value + (piece is Piece.KING)
    for way in KINDS[piece]:
        yield way.value[0] + 10 * (way == Way.UP) + len(way.name)
    cell = Cell(k, column=2)
    yield cell.row + (cell == (k, 2)) + (cell in {Cell(1, 2), Cell(3)})
    yield from Cell(k)._replace(row=1)


@case
def strings(xs, ys, k):
    name = "pawn" if k % 2 else "king"
    yield WORTH[name] + (name == "king") + ("aw" in name) + (name in ("rook", "pawn"))
    for place, letter in enumerate("x.O"):
        yield place + ord(letter) * letter.isupper()
    yield from [int(word[1:]) for word in f"a{k} b{-k}".split()]
    yield from [len(line) * line.isalpha() for line in f" {name}\nb{k} ".strip().replace("3", "xy").splitlines()]


@case
def matching(xs, ys, k):
    for x in xs:
        match divmod(x, 8):
            case (0, 1 | 2):
                yield 1
            case (1, rest) if rest > k:
                yield rest
            case (_, Piece.KING):
                yield 3
            case _:
                yield 4


def find(xs, value):
    for place, x in enumerate(xs):
        if x == value:
            return place
    return None


@case
def nones(xs, ys, k):
    best = None
    for x in xs:
        if best is None or x > best:
            best = x
    yield -1 if best is None else best
    place = find(xs, k)
    yield (place == find(ys, k)) + 2 * (place != 0)
    if place is not None:
        yield xs[place] + np.arange(50)[place]
    yield from filter(lambda x: x > k and [y for y in ys if y == x], xs)
    slots = [None] * 3
    slots[k % 3] = k
    yield from [slot for slot in slots if slot is not None]
    parents = {(0, 0): None}
    parents[k, 1] = (0, 0)
    at = (k, 1)
    yield 2 if parents.get((3, 1)) else 1
    while at is not None:
        row, column = at
        yield row + column
        at = parents[at]


def flood(cells, cell, seen):
    if cell in cells and cell not in seen:
        seen.add(cell)
        for other in (cell - 1, cell + 1):
            flood(cells, other, seen)


def run_from(cells, cell):
    return [cell] + run_from(cells, cell + 1) if cell in cells else []


@functools.cache
def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


@case
def recursion(xs, ys, k):
    group = set()
    flood(xs + ys + [k], k, group)
    yield from group
    yield from run_from(xs, k)
    yield is_even(k) + 2 * is_odd(k + len(xs))
    calls = 0

    def depth(n):
        nonlocal calls
        calls += 1
        return 1 + max((depth(m) for m in range(n) if m in xs), default=0)

    yield depth(k) + 100 * calls
    shifted = lambda n: n + k
    k += 1
    yield shifted(1)


@case
def libraries(xs, ys, k):
    queue = deque([k])
    while queue:
        yield (x := queue.popleft())
        queue.extend(y for y in ys[:3] if x < y < 2 * x)
    yield sum(a * b for a, b in itertools.combinations(xs, 2)) + math.prod(ys[:3])
    yield sum(a - 2 * b for a, b in itertools.product(xs, range(k)))
    yield math.comb(len(xs), k) + 1000 * math.isqrt(sum(ys)) + k.bit_length() + range(3, 30, 2)[-k]
    yield from itertools.islice(itertools.cycle(ys), k, 2 * k)
    array = np.zeros(60, np.int8)
    array[xs] = 100
    array[:2] = [k, 1]
    yield sum(int(n) for n in array) + np.array(ys + [1]).max() + sum((int(array[0]), 200))


@dataclass(frozen=True, order=True)
class Point:
    x: int
    y: int = 1

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)

    def __rmul__(self, times):
        return Point(self.x * times, self.y * times)

    @property
    def norm(self):
        return abs(self.x) + abs(self.y)


@dataclass
class Unit:
    at: Point
    health: int = 3
    hits: list[int] = field(default_factory=list)


class Groups:
    def __init__(self, size):
        self.parent, self.count = list(range(size)), size

    def __len__(self):
        return self.count

    def root(self, item):
        return item if self.parent[item] == item else self.root(self.parent[item])

    def join(self, one, other):
        self.count -= self.root(one) != self.root(other)
        self.parent[self.root(one)] = self.root(other)


CORNERS = [Point(0, 0), Point(3)]


@case
def classes(xs, ys, k):
    points = [Point(x % 4, y % 3) for x, y in zip(xs, ys)]
    for point in sorted(points + CORNERS):
        yield (point + k * Point(1)).norm + 100 * (point in CORNERS)
    yield from [point.x for point in set(points)]
    units = [Unit(Point(k)), Unit(Point(k))]
    chosen = units[k % 2]
    yield (chosen == units[0]) + 2 * (chosen is units[0])
    chosen.health -= len(xs)
    chosen.hits.append(k)
    twin = replace(chosen, at=Point(9))
    twin.health += 1
    for unit in [*units, twin]:
        yield unit.at.x + 10 * unit.health + 1000 * len(unit.hits)
    groups = Groups(8)
    for x, y in zip(xs, ys):
        groups.join(x % 8, y % 8)
    yield len(groups) + 10 * groups.root(k)  # may be out of range


@case
def heaps_and_copies(xs, ys, k):
    heap = xs[:]
    heapq.heapify(heap)
    for y in ys:
        heapq.heappush(heap, y)
    yield heapq.heappop(heap)
    yield from heap
    rows = [xs, ys]
    shallow, deep = copy.copy(rows), copy.deepcopy(rows)
    xs.append(k)
    yield len(shallow[0]) + 100 * len(deep[0])
    for key, run in itertools.groupby(xs, lambda x: x % 2):
        yield key + 10 * len(list(run))
    yield from itertools.accumulate(itertools.dropwhile(inside, ys))
    yield from [a - b for a, b in itertools.zip_longest(xs, ys, fillvalue=k)]
    queue = deque(xs)
    queue.rotate(k - 5)
    yield from queue
    yield bisect.bisect(sorted(ys), k) + 100 * bisect.bisect_left(sorted(ys), k)


@case
def counters(xs, ys, k):
    one, other = Counter(x % 6 for x in xs), Counter(y % 6 for y in ys)
    for each in (one + other, one - other, one & other):
        yield from [10 * count + key for key, count in each.items()]
    yield (one <= other) + 2 * (one == other)
    one.subtract([k, k])
    yield from one.elements()
    yield from one.keys() - {k}
    yield from other.popitem()


def doubled(n):
    return 2 * n


def between(low, high, n):
    return low <= n < high


def gaps(xs):
    for x in xs:
        yield x if x % 3 else None


EFFECTS = {"double": doubled, "negate": operator.neg, "none": None, "add": lambda n, more=4: n + more}
CARD = {"cost": 3, "name": "smith", "gives": [1, 2]}


@case
def calls(xs, ys, k):
    if effect := EFFECTS[("double", "negate", "none", "add")[k % 4]]:
        yield effect(k)
    (xs.append if k % 3 else ys.remove)(k)
    yield between(*sorted([k, 5]), len(xs)) + 2 * functools.partial(between, 2, 6)(k)
    yield max(*[*xs, 1, 2])
    yield from [sum(column) for column in zip(*[xs, ys, xs])]
    numbers, halves = zip(*[(y, [y // 2]) for y in ys + [k]])
    yield sum(numbers) + halves[-1][0]
    yield from [-1 if x is None else x for x in gaps(xs)]
    yield CARD["cost"] + len(CARD["name"]) + CARD["gives"][k % 2]
    match ys:
        case [first, *middle, last]:
            yield first - last + 100 * len(middle)
    yield 3**k + int(64 * 2**-k)


class Animal:
    legs = 4

    def __init__(self, weight):
        self.weight = weight

    def meals(self, count):
        yield from range(count % 3)


class Bird(Animal):
    legs = 2

    def __init__(self, weight, eggs):
        super().__init__(weight + 1)
        self.eggs = eggs

    def meals(self, count):
        yield self.eggs
        yield from super().meals(count)


@dataclass(frozen=True)
class Take:
    cards: tuple


class Bid(NamedTuple):
    amount: int


ZOO = [Bird(1, 7), Animal(30), Animal(2)]
ACTIONS = [Take((1, 2)), Bid(4), Take((3,)), Bid(0)]


@case
def several_classes(xs, ys, k):
    animals = [Bird(x, k) if x % 2 else Animal(x) for x in xs]
    for animal in animals:
        animal.weight += k
    for animal in animals + ZOO:
        yield animal.weight + 100 * animal.legs + (animal.eggs if isinstance(animal, Bird) else 0)
        yield from animal.meals(k)
        yield animal is ZOO[k % 3]
    for action in [ACTIONS[y % 4] for y in ys]:
        match action:
            case Take((first, _)):
                yield first
            case Bid(amount=amount) if amount < k:
                yield 10 + amount
        yield action == Bid(k)


@case
def grids(xs, ys, k):
    grid = np.array((xs + ys + [k] * 12)[:12]).reshape(3, 4)
    yield from (grid > 5).all(axis=k % 2)
    yield from np.max(grid, axis=k % 3 - 1)
    yield from np.roll(grid, k - 4, axis=len(xs) % 2).flatten()
    yield from np.pad(grid.repeat(2, axis=1), 1, constant_values=-1)[k % 5]
    at = tuple(n % 3 for n in (k, len(xs)))
    grid[at] += 1
    yield from np.concatenate([grid[:, 0], grid[1]]) + grid[at] + (grid > 3).astype(int).sum()
    yield grid.trace() + 1000 * np.flip(grid, axis=0).diagonal(1)[0]
