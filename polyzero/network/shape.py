"""All that decides a network's architecture."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from polyzero.network.patterns.layout import Design, Layout, design_for, lay_out
from polyzero.runtime.encoding import inputs_read
from polyzero.runtime.game import Game


@dataclass(frozen=True)
class Shape:
    kind: str
    blocks: int
    width: int
    planes: int
    numbers: int
    players: int
    scored: bool
    standing: bool  # whether the last inputs are the players' standings
    per_cell: int
    per_pair: int
    other: int
    rows: tuple[int, ...]  # where each cell lies in the grid
    columns: tuple[int, ...]
    read: np.ndarray = field(compare=False)  # [inputs]: 1 for those that the net reads, and otherwise 0
    design: Design | None  # of a pattern net
    layout: Layout | None = field(compare=False)
    own: Callable[[], Any] | None = field(default=None, compare=False)  # gives a copy of a user's own module

    @classmethod
    def of(cls, game: Game, kind: str, blocks: int, width: int, design: Design | None = None) -> "Shape":
        """A pattern net gets a new `design`, unless it continues one."""
        board, moves = game.spec.board, game.spec.moves
        design = design or design_for(game) if kind == "patterns" else None
        if design and max(design.coding.planes, default=-1) >= game.encoding.planes:
            raise ValueError("its patterns read planes that the game lacks")
        return cls(
            kind=kind,
            blocks=blocks,
            width=width,
            planes=game.encoding.planes,
            numbers=game.encoding.numbers,
            players=game.players,
            scored=game.spec.scored,
            standing=bool(game.hook("standing")),
            per_cell=moves.per_cell,
            per_pair=moves.per_pair,
            other=moves.other + game.swap,
            rows=tuple(board.row.tolist()) if board else (),
            columns=tuple(board.column.tolist()) if board else (),
            read=inputs_read(game.encoding, design.unread if design else ()),
            design=design,
            layout=lay_out(design, board) if design else None,
        )

    @property
    def unread(self) -> tuple[str, ...]:
        """The parts of the observation that need not be worked out for this net."""
        return self.design.unread if self.design else ()

    @property
    def cells(self) -> int:
        return len(self.rows)

    @property
    def grid(self) -> tuple[int, int]:
        return max(self.rows) + 1, max(self.columns) + 1

    @property
    def inputs(self) -> int:
        return self.planes * self.cells + self.numbers

    @property
    def cell_terms(self) -> int:
        """For each cell: one for each kind of move on it, from it and to it."""
        return self.per_cell + 2 * self.per_pair

    @property
    def actions(self) -> int:
        return self.per_cell * self.cells + self.per_pair * self.cells**2 + self.other
