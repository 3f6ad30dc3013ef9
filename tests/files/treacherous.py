"""Take turns to fill a row, under rules that pass a check and then misbehave in a Ray worker, or wherever told to."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from polyzero import kit

FAULTS = ("none", "raises", "crashes", "hangs")


class Options(NamedTuple):
    fault: str = "none"
    everywhere: bool = False
    once: str = ""  # a folder. Only the process that makes it misbehaves


def setup(options):
    tables = {"code": FAULTS.index(options.fault) if is_armed(options) else 0}
    return kit.Spec(board=kit.square_board(5, 1), state={"board": kit.stones()}, tables=tables, features=())


def is_armed(options):
    if options.everywhere or "RAY_RAYLET_PID" in os.environ:
        with suppress(FileExistsError):
            if options.once:
                Path(options.once).mkdir()
            return True
    return False


def legal(rules, state, moves):
    for cell in range(rules.board.cells):
        if state.board[cell] == kit.EMPTY:
            moves.append(cell)


def play(rules, state, move, rng):
    if rules.code == 1:
        raise ValueError("the row is cursed")
    while rules.code == 3:
        rng.random()
    state.board[move + (2**46 if rules.code == 2 else 0)] = state.player
    if move == 0 or state.ply == 3:
        kit.win(state, state.player)
    else:
        kit.end_turn(state)
