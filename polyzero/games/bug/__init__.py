"""Grow bugs that eat bugs of their own shape, and be first to run out of room.

A bug is a connected group of stones of one colour. On your turn, place a stone on an empty cell. The bug that it
becomes part of may be no larger than the largest bug of either colour on the board. With merging off, the stone may
not touch two of your bugs.

Then your bugs eat. A bug is hungry if it touches enemy bugs of its own shape, turned or mirrored, and has a cell to
grow on: one that touches it and no other bug of yours, and is empty once its prey is gone. Choose such a cell. The prey
leaves the board and your bug grows by that stone, whatever its size. You must go on while any bug of yours is hungry.

If you cannot place a stone at the start of your turn, you win. Bug is by Nick Bentley.
"""

import numpy as np

from polyzero import kit
from polyzero.games.bug import features
from polyzero.games.bug.features import observe
from polyzero.games.bug.rules import GROWTH, HUNGRY, PREY, Options, legal, play, stuck
from polyzero.games.bug.view import SEATS, diagram, draw, ending, events

__all__ = ["Options", "diagram", "draw", "ending", "events", "legal", "observe", "play", "setup", "stuck"]


def setup(options: Options) -> kit.Spec:
    kit.require_range("game.side", options.side, 2, 7)
    board = kit.hex_board(options.side)
    return kit.Spec(
        board=board,
        state={
            "board": kit.stones(),
            "sizes": kit.per_cell(board.cells, dtype=np.int8, seen=False),  # of each stone's bug
            "meals": kit.per_cell(HUNGRY | PREY | GROWTH, seen=False),  # those that the mover must choose from
            "growing": kit.per_player(dtype=np.int8),
        },
        move_limit=50 * board.cells,
        symmetries=board.symmetries,
        features=(),
        planes=features.PLANES,
        numbers=features.NUMBERS,
        seats=SEATS,
        chance=False,
        payoff="zero_sum",
    )
