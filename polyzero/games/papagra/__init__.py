"""Fill cells to leave two empty regions of the same shape, and hold the largest such pair at the end.

On your turn, place a stone on an empty cell. Stones belong to nobody. A region is a connected set of empty cells.

If two regions now have the same shape, turned or mirrored, and each is larger than the record, their size is the new
record and you hold it. The record starts at 0.

The game ends when too few cells are empty to make a larger pair: twice the record plus two, or fewer. Whoever holds the
record wins. If nobody does, it is a draw.

Papagra is by Nick Bentley. Only its aim is on record, so these rules are a reconstruction.
"""

import numpy as np

from polyzero import kit
from polyzero.games.papagra import features
from polyzero.games.papagra.features import observe
from polyzero.games.papagra.rules import Options, heuristic, legal, play, start
from polyzero.games.papagra.view import diagram, draw, ending, events

__all__ = ["Options", "diagram", "draw", "ending", "events", "heuristic", "legal", "observe", "play", "setup", "start"]


def setup(options: Options) -> kit.Spec:
    kit.require_range("game.side", options.side, 2, 7)
    board = kit.hex_board(options.side)
    # So few stones always leave a corner where the next cuts nothing.
    kit.require_range("game.scatter", options.scatter, 0, min(board.cells // 4, 6))
    room = board.cells - options.scatter
    kit.require_range("game.head_start", options.head_start, 0, (room - 3) // 2)  # a larger pair must fit
    return kit.Spec(
        board=board,
        state={
            "sizes": kit.per_cell(board.cells, dtype=np.int8, seen=False),  # of each cell's region, or STONE
            "record": kit.number(board.cells, dtype=np.int8, seen=False),
            "holds": kit.per_player(dtype=np.int8),
            "record_cells": kit.per_cell(bookkeeping=True),  # where the record was set, for the drawing
        },
        move_limit=board.cells,
        symmetries=board.symmetries,
        features=(),
        planes=features.PLANES,
        numbers=features.NUMBERS,
        chance=options.scatter > 0,
        payoff="zero_sum",
    )
