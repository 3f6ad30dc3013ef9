"""Which patterns a game's net has, where they lie on the board, and which rows of which table they index."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from polyzero.envs import scattered
from polyzero.kit.boards import OFF_BOARD, Board
from polyzero.network.patterns.codes import MAX_TESTS, Coding, find_coding
from polyzero.runtime.encoding import ABSENT, field_planes, inputs_read
from polyzero.runtime.game import Game

MAX_SPAN = 6
_SHORTEST_LINE = 3
_MOST_TABLE_ROWS = 1300
#: On a small board long patterns are learned by heart. A large one has more placements to learn each from.
_SMALL_BOARD, _SHORT_SPAN = 100, 4
_SAMPLED_CELLS = 20_000


@dataclass(frozen=True)
class Design:
    """All that was chosen for a game. A bot file stores it, so the choice may improve without breaking bots."""

    coding: Coding
    span: int  # the most cells in a pattern
    unread: tuple[str, ...] = ()  # the parts of the observation that cost more than they tell

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Any) -> "Design":
        """Raises ValueError, KeyError or TypeError for what `to_json` cannot have written."""
        planes, levels, codes = (data["coding"][name] for name in ("planes", "levels", "codes"))
        coding = Coding(tuple(map(int, planes)), tuple(map(float, levels)), tuple(map(int, codes)))
        design = cls(coding, int(data["span"]), tuple(map(str, data["unread"])))
        tests_agree = len(planes) == len(levels) <= MAX_TESTS and len(codes) == 2 ** len(planes)
        codes_fit = min(coding.codes) == coding.codes[0] == 0 <= min(coding.planes, default=0)
        if not (tests_agree and codes_fit and 2 <= design.span <= MAX_SPAN and coding.count**design.span <= 2**14):
            raise ValueError("its patterns are out of range")
        return design


class Layout(NamedTuple):
    """A design on one board. Row 0 of every table stays 0, so a pattern of empty cells costs nothing."""

    test_planes: np.ndarray  # [tests]
    test_signs: np.ndarray  # [tests]: a cell passes if its value times the sign is above the level
    test_levels: np.ndarray  # [tests]
    codes: np.ndarray  # [2 ** tests]
    cells: np.ndarray  # [patterns, span], padded with the number of cells, which stands for a cell of code 0
    powers: np.ndarray  # [span]: a pattern's index is the sum of its cells' codes times these
    tables: np.ndarray  # [patterns]: the first row of its shape's table, which all of the shape's placements share
    rows: int  # in all tables
    holders: np.ndarray  # [cells, most]: the patterns that hold each cell, padded with the number of patterns
    places: np.ndarray  # [cells, most]: where in each of them it is
    held: np.ndarray  # [cells]: how many hold it


def design_for(game: Game) -> Design:
    """Longer patterns and finer codes both multiply the rows. Patterns shrink only if the fields need many codes."""
    encoding, board = game.encoding, game.spec.board
    if board is None or not encoding.planes:
        return Design(Coding(), 2)
    # Trying every move costs more than a pattern net's whole simulation. A game that asks for replies gets it anyway.
    unread = () if encoding.replies != ABSENT else ("preview",)
    seen = scattered(game, 1 + _SAMPLED_CELLS // board.cells, seed=0).observe() * inputs_read(encoding, unread)
    planes = seen[:, : encoding.planes * board.cells].reshape(len(seen), encoding.planes, board.cells)
    first_legal = encoding.legal // board.cells
    legal = range(first_legal, first_legal + encoding.sides) if encoding.legal != ABSENT else range(0)
    span = _SHORT_SPAN if board.cells <= _SMALL_BOARD else MAX_SPAN
    most = int(_MOST_TABLE_ROWS ** (1 / span))
    coding = find_coding(planes, range(field_planes(encoding)), [legal, range(encoding.planes)], most)
    return Design(coding, max(n for n in range(2, span + 1) if coding.count**n <= _MOST_TABLE_ROWS), unread)


def lay_out(design: Design, board: Board | None) -> Layout:
    coding, span, count = design.coding, design.span, board.cells if board else 0
    shapes = _shapes(board, span) if board and coding.planes else []
    shape_sizes = np.array([coding.count**length for length, _ in shapes], np.int64)
    patterns = [pattern for _, placements in shapes for pattern in placements]
    shape_of = np.repeat(np.arange(len(shapes)), [len(placements) for _, placements in shapes]).astype(np.int64)
    cells = np.array([pattern + [count] * (span - len(pattern)) for pattern in patterns], np.int32).reshape(-1, span)
    held = np.bincount(cells.ravel(), minlength=count + 1)[:count]
    holders = np.full((count, held.max(initial=1)), len(patterns), np.int32)
    places = np.zeros_like(holders)
    for cell in range(count):
        holders[cell, : held[cell]], places[cell, : held[cell]] = np.nonzero(cells == cell)
    levels = np.array(coding.levels, np.float32)
    return Layout(
        test_planes=np.array(coding.planes, np.int32),
        test_signs=np.sign(levels),
        test_levels=np.abs(levels),
        codes=np.array(coding.codes, np.int32),
        cells=cells,
        powers=coding.count ** np.arange(span, dtype=np.int32),
        tables=(shape_sizes.cumsum() - shape_sizes)[shape_of].astype(np.int32),
        rows=int(shape_sizes.sum()),
        holders=holders,
        places=places,
        held=held.astype(np.int32),
    )


def _shapes(board: Board, span: int) -> list[tuple[int, list[list[int]]]]:
    """Each shape's length and placements: lines, and then a grid's patches, or else each cell with its neighbours.

    Boards of one kind have the same shapes, whatever their size, so they can share tables.
    """
    axes, shapes = board.steps.shape[1] // 2, []
    for axis in range(axes):
        shapes.append((span, list(_walks(board, [axis] * (span - 1)))))
        for length in range(_SHORTEST_LINE, span):  # whole lines that are too short to hold any of the longer
            ends = (board.steps[:, axis + axes] == OFF_BOARD, board.steps[:, axis] == OFF_BOARD)
            lines = _walks(board, [axis] * (length - 1))
            shapes.append((length, [line for line in lines if ends[0][line[0]] and ends[1][line[-1]]]))
    if board.form != "grid":
        stars = [[cell, *row[row != OFF_BOARD].tolist()][:span] for cell, row in enumerate(board.neighbours)]
        return shapes + [
            (size, [star for star in stars if len(set(star)) == len(star) == size]) for size in range(2, span + 1)
        ]
    return shapes + [(len(walk) + 1, list(_walks(board, walk))) for walk in _patches(axes, span)]


def _patches(axes: int, span: int) -> list[list[int]]:
    """Walks through two short rows that lie side by side, or around a corner where the span allows no more."""
    turns = [(0, 2), (2, 0)] if axes == 4 else [(0, 1), (1, 2), (2, 3)]
    if span < 4:
        return [list(turn) for turn in turns] if span == 3 else []
    steps = span // 2 - 1
    walks = [[along] * steps + [across] + [along + axes] * steps for along, across in turns]
    return walks[:1] if axes == 4 and steps == 1 else walks


def _walks(board: Board, directions: list[int]) -> Iterator[list[int]]:
    """The cells that these steps visit from each cell, where all are on the board and differ."""
    paths = [np.arange(board.cells)]
    for direction in directions:
        paths.append(np.where(paths[-1] == OFF_BOARD, OFF_BOARD, board.steps[paths[-1], direction]))
    return (path for path in np.transpose(paths).tolist() if OFF_BOARD not in path and len(set(path)) == len(path))
