"""The plan of a game's observation: which plane or number each field and feature goes to.

An observation is one float32 vector: planes with a value for each cell, then numbers. The game's own `observe` fills
the last planes and the first numbers. Players are counted from the mover throughout.
"""

import math
from typing import NamedTuple

import numpy as np

from polyzero.kit.fields import Field
from polyzero.kit.spec import Spec
from polyzero.runtime.layout import offset_of

ABSENT = -1
# How one element of a field is shown.
AMOUNT, KIND, OWNER, OWNED_AMOUNT, OWNED_KIND = range(5)
ELEMENT_TYPES = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "float32", "float64")
ELEMENT = np.dtype(
    [(name, "i4") for name in ("offset", "type", "shown_as", "target", "stride", "extra")] + [("scale", "f4")],
    align=True,
)
PREVIEW_PLANES = 4


class Encoding(NamedTuple):
    """Features hold the index of their first entry, or ABSENT. Each has one set for every side, the mover's first."""

    cells: int
    planes: int
    numbers: int
    elements: np.ndarray  # [elements] of ELEMENT
    own_planes: int
    own_numbers: int
    sides: int  # 2 with an opponent, otherwise 1
    cell_moves: int  # moves below this one are on the cell `move % cells`
    stones: int  # where the first kit.stones() field lies in a state
    neighbours: np.ndarray  # [cells, directions]
    legal: int  # a plane: where the side may play
    mobility: int  # a number: on how many cells
    groups: int  # a plane: the size of the group that each of the side's stones is in
    material: int  # one number: the mover's lead in stones
    preview: int  # four planes: whether a move there wins, loses or keeps the turn, and how many cells it changes
    growth: int  # a plane: the size of the group that a move there makes
    replies: int  # a plane: how many moves are legal after it
    standing: int  # the last numbers: each player's `standing`, if the game has that
    spare_states: np.ndarray  # [2, bytes]
    spare_moves: np.ndarray  # [2, max legal]


def observation_size(encoding: Encoding) -> int:
    return encoding.planes * encoding.cells + encoding.numbers


def field_planes(encoding: Encoding) -> int:
    """How many planes show the state's own fields. They come first."""
    features = [
        first // encoding.cells for first in (encoding.legal, encoding.groups, encoding.preview) if first != ABSENT
    ]
    return min([*features, encoding.planes - encoding.own_planes])


def without(encoding: Encoding, parts: tuple[str, ...]) -> Encoding:
    """The same layout, in which the named features stay 0."""
    return encoding._replace(preview=ABSENT, growth=ABSENT, replies=ABSENT) if "preview" in parts else encoding


def inputs_read(encoding: Encoding, unread: tuple[str, ...]) -> np.ndarray:
    """[observation size]: 0 where `without` leaves a feature out, and 1 elsewhere."""
    read = np.ones(observation_size(encoding), np.float32)
    if "preview" in unread and encoding.preview != ABSENT:
        read[encoding.preview : (encoding.planes - encoding.own_planes) * encoding.cells] = 0
    return read


def plan(spec: Spec, dtype: np.dtype, max_legal: int, swap: bool, has_standing: bool) -> Encoding:
    cells, sides = spec.board.cells if spec.board else 0, min(spec.players, 2)
    stones = next((offset_of(dtype, name) for name, field in spec.state.items() if field.kind == "stones"), ABSENT)
    wanted = set(spec.features) if spec.moves.per_cell else set(spec.features) & {"groups"}
    if stones == ABSENT:
        wanted -= {"groups"}
    if "replies" in wanted:
        wanted |= {"preview"}
    end = 0

    def take(length: int, needed: bool = True) -> int:
        nonlocal end
        end += length * needed
        return end - length if needed else ABSENT

    def fields(*kinds: str) -> list[tuple[float, ...]]:
        length, rows = elements_of({name: f for name, f in spec.state.items() if f.kind in kinds}, spec, dtype, end)
        take(length)
        return rows

    elements = fields("stones", "per_cell")
    legal, groups = take(sides * cells, "legal" in wanted), take(sides * cells, "groups" in wanted)
    preview = take(sides * PREVIEW_PLANES * cells, "preview" in wanted)
    growth, replies = take(sides * cells, {"preview", "groups"} <= wanted), take(sides * cells, "replies" in wanted)
    take(spec.planes * cells)
    planes = end // max(cells, 1)
    take(spec.numbers)
    elements += fields("per_player", "number")
    elements.append((offset_of(dtype, "player"), 0, KIND, take(spec.players - 1), 1, spec.players - 1, 1))
    if swap:
        elements.append((offset_of(dtype, "swap_offer"), 0, KIND, take(2), 1, 2, 1))
    mobility, material = take(sides, "legal" in wanted), take(1, "groups" in wanted)
    standing = take(spec.players, has_standing)
    take(1, end == planes * cells)  # a network needs at least one number, if only a zero
    return Encoding(
        cells=cells,
        planes=planes,
        numbers=end - planes * cells,
        elements=np.array(elements, ELEMENT),
        own_planes=spec.planes,
        own_numbers=spec.numbers,
        sides=sides,
        cell_moves=spec.moves.per_cell * cells,
        stones=stones,
        neighbours=np.ascontiguousarray(spec.board.neighbours) if spec.board else np.zeros((0, 0), np.int16),
        legal=legal,
        mobility=mobility,
        groups=groups,
        material=material,
        preview=preview,
        growth=growth,
        replies=replies,
        standing=standing,
        spare_states=np.zeros((2, dtype.itemsize), np.uint8),
        spare_moves=np.zeros((2, max_legal), np.int32),
    )


def elements_of(
    fields: dict[str, Field], spec: Spec, dtype: np.dtype, first: int = 0
) -> tuple[int, list[tuple[float, ...]]]:
    """How many entries the fields that are seen take from `first` on, and a row of ELEMENT for each element."""
    end, found = first, list[tuple[float, ...]]()
    for name, field in fields.items():
        if field.seen and not field.bookkeeping:
            length, rows = _elements(dtype, name, field, spec, end)
            end, found = end + length, found + rows
    return end - first, found


def _elements(dtype: np.dtype, name: str, field: Field, spec: Spec, first: int) -> tuple[int, list[tuple[float, ...]]]:
    base, owned, kinds = dtype[name].base, field.kind == "per_player", int(field.high) if field.one_hot else 1
    code = ELEMENT_TYPES.index({"bool": "uint8", "uint64": "int64"}.get(base.name, base.name))
    cells = spec.board.cells if spec.board and field.kind in ("stones", "per_cell") else 1
    if owned:
        shown_as, rows, depth = OWNED_KIND if field.one_hot else OWNED_AMOUNT, spec.players, spec.players * kinds
    elif field.kind == "stones":
        shown_as, rows, depth = OWNER, cells, spec.players
    else:
        shown_as, rows, depth = KIND if field.one_hot else AMOUNT, cells, kinds
    columns = math.prod(field.shape)
    found: list[tuple[float, ...]] = []
    for row in range(rows):
        for column in range(columns):
            offset, target = offset_of(dtype, name) + (row * columns + column) * base.itemsize, column * depth * cells
            place = (first + target, kinds, row) if owned else (first + target + row, cells, depth)
            found.append((offset, code, shown_as, *place, 1 / field.high))
    return columns * depth * cells, found
