"""What drawings and words are written with. Each `case` takes two lists of numbers and a number, and yields values."""

import colorsys
import copy
import functools
import itertools
import math
import operator
import string
import textwrap
from collections import Counter, namedtuple
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto

import numpy as np

CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


class Suit(Enum):
    HEARTS = auto()
    SPADES = auto()

    @property
    def sign(self):
        return "♥" if self is Suit.HEARTS else "♠"


class Rank(IntEnum):
    PAWN = 0
    ROOK = 1
    KING = 2


Corner = namedtuple("Corner", "x y")


@dataclass(frozen=True)
class Point:
    x: float
    y: float = 0.0

    def __post_init__(self):
        object.__setattr__(self, "x", float(self.x))

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)


@dataclass
class Layer:
    points: list = field(default_factory=list)


class Pen:
    width = 2

    def __init__(self, color, *, scale=1):
        self.color, self.scale = color, scale

    def style(self, **more):
        return {"stroke": self.color, "width": self.width * self.scale, **more}


class ThickPen(Pen):
    def style(self, **more):
        return super().style(**more) | {"cap": "round"}


SIGNS = {Rank.PAWN: "p", Rank.ROOK: "♜", Rank.KING: "🤴"}
GRID = np.arange(12).reshape(3, 4)
RECORD = np.dtype([("player", "i1"), ("board", "i4", (2, 3))], align=True)
NOTHING = object()


@functools.cache
def shade(hue, light=0.5):
    return "#" + "".join(f"{round(255 * part):02x}" for part in colorsys.hls_to_rgb(hue, light, 0.6))


@case
def formats(xs, ys, k):
    x = sum(xs) / 8 - k
    yield f"{k:3d}|{k:<3}|{k:03}|{x:+.2f}|{x:.0f}|{x:6.1f}|{x / 9:.0%}|{x:g}|{1000 * sum(ys):,}|{k!r}|{x}|{k:>{k}}"
    yield "{} and {name:^7}".format(k, name="ab"), "%d of %s: %.1f" % (k, xs, x)  # noqa: UP031
    yield str((k, x, None, "it's", [True], {"a": 1})), round(x), round(x, 1), round(2.5), divmod(-k, 3), 2**70 // 7


@case
def strings(xs, ys, k):
    text = " ".join(string.ascii_lowercase[x % 26] * (1 + x % 3) for x in xs) + " é🤴"
    yield text.title(), text.upper()[::-1], text.split(), text.center(40, "*"), text[-2:], len(text), text.count("a")
    yield text.replace(" ", "_", 2), text.partition(" "), text.rsplit(" ", 1), text.strip("ab "), text.rfind("b")
    yield chr(ord("A") + k), str(k).zfill(3), text.swapcase(), "a" in text, textwrap.wrap(text[:-3], 12)
    yield shade(k / 10), shade(0.1, light=k / 10)


@case
def enums(xs, ys, k):
    rank, suit = Rank(k % 3), list(Suit)[k % 2]
    yield rank.name.lower(), SIGNS[rank], SIGNS[k % 3], rank == k, rank + 1, "abc"[rank], rank is Rank.KING, f"{rank}"
    yield suit.sign, suit.value, str(suit), Suit["SPADES"] is suit, len(Suit), [each.name for each in Rank]
    yield Suit(suit) is suit, {Suit.HEARTS: 1}.get(suit), int(GRID[rank, 1]), rank in (Rank.PAWN, Rank.ROOK), "=" * rank
    yield Rank(k).name


@case
def classes(xs, ys, k):
    layer, point = Layer(), Point(k) + Point(1.5, y=2)
    layer.points += [Corner(x, y=y) for x, y in zip(xs, ys, strict=False)]
    other = copy.deepcopy(layer)
    other.points.append(Corner(0, 0)._replace(y=k))
    yield point.x, replace(point, y=k).y, point == Point(2.5, 2), {point: 1}[Point(k + 1.5, 2)], str(point)
    yield layer.points, sorted(other.points, key=operator.attrgetter("y")), ThickPen("red", scale=k).style(dash=1)
    yield {1: 2}.get(k, NOTHING) is NOTHING, isinstance(k, object)
    match {"k": k}:
        case {"k": int(number)} if number > 4:
            yield number
        case {"j": _}:
            yield "never"
    match other.points[0], k:
        case (Corner(x=0), _) | (_, 0):
            yield "edge"
        case (Corner(x, y), _) if x > y:
            yield x - y
        case [first, *rest]:
            yield first, rest


@case
def collections(xs, ys, k):
    counts = Counter(x % 4 for x in xs)
    yield counts.most_common(2), sorted(counts.elements()), list(itertools.zip_longest(xs, ys, fillvalue=k))
    yield [(key, len(list(run))) for key, run in itertools.groupby(sorted(xs), lambda x: x // 10)]
    yield dict(zip(xs, ys, strict=False)), list(itertools.pairwise(xs)), max(ys, key=lambda y: y % 5, default=None)


@case
def geometry(xs, ys, k):
    angles = np.linspace(0, 2 * np.pi, 6, endpoint=False) + math.radians(k)
    corners = np.column_stack([np.cos(angles), np.sin(angles)]) * 0.5 + (k, 1)
    yield (corners.round(3) + 0.0).tolist(), round(float(np.linalg.norm(corners[0] - corners.mean(axis=0))), 6)
    yield round(math.hypot(k, 2) * math.atan2(k, -1), 6), math.ceil(k / 3), math.comb(9, k), math.lcm(k, 6)


@case
def arrays(xs, ys, k):
    board = np.full((3, 4), -1, np.int8)
    board[divmod(k, 4)] = 1
    board[k % 5 == GRID % 5] = 0
    board[1:, ::2] += 1
    yield board.tolist(), np.argwhere(board == 1).tolist(), board.sum(axis=0).tolist(), int(np.count_nonzero(board))
    yield np.rot90(board, k).tolist(), np.where(board < 0, GRID, -GRID).T.tolist(), board[[0, 2], [k % 4, 1]].tolist()
    yield [int(each) for each in np.unravel_index(k, board.shape)], bool((board[0] == board[1]).all())
    yield np.bincount(np.array(xs, int) % 4, minlength=4).tolist(), np.unique(ys).tolist(), np.indices((2, 3)).tolist()
    yield [each.tolist() for each in np.meshgrid(range(2), np.arange(k))], np.take(GRID, [k]).tolist()
    yield [each.tolist() for each in np.unique(xs, return_index=True, return_inverse=True, return_counts=True)]
    yield np.searchsorted(np.sort(xs), ys).tolist(), GRID.take([k % 4, 0], axis=1).tolist()
    yield [(RECORD.fields[name][1], RECORD[name].itemsize, RECORD[name].shape) for name in RECORD.names]
    yield f"{board[0]} {np.array(xs[:9], int)}"
