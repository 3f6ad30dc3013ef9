"""The rules of Papagra. The board is kept as the size of each cell's region, so a region is a group of equal sizes."""

from typing import Any, NamedTuple

import numpy as np

from polyzero import kit

STONE = 0


class Options(NamedTuple):
    side: int = 4
    head_start: int = 0  # a record that the second player holds from the start
    scatter: int = 0  # up to this many stones are placed at random before the first move


def start(rules: kit.Rules, state: kit.State, rng: kit.Rng) -> None:
    state.sizes[:] = len(state.sizes)
    state.record, state.holds[1] = rules.head_start, rules.head_start > 0
    for _ in range(rng.integers(rules.scatter + 1) if rules.scatter else 0):
        cell = rng.integers(len(state.sizes))
        while state.sizes[cell] == STONE or may_cut(rules.board, state.sizes, cell):
            cell = rng.integers(len(state.sizes))
        fill(rules.board, state.sizes, cell)


@kit.inlined
def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    for cell in range(len(state.sizes)):
        if state.sizes[cell] != STONE:
            moves.append(cell)


@kit.inlined
def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    fill(rules.board, state.sizes, move)
    record = record_after(rules.board, state.sizes, move, state.record)
    if record > state.record:
        state.record, state.holds[state.player], state.holds[1 - state.player] = record, 1, 0
        for cell in range(len(state.sizes)):
            state.record_cells[cell] = state.sizes[cell] == record and has_twin(rules.board, state.sizes, cell)
    if moves_left(empty_cells(state), record) <= 0:
        kit.win_by_score(state, state.holds)
    else:
        kit.end_turn(state)


def heuristic(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> float:
    """Set the highest record."""
    fill(rules.board, state.sizes, move)
    return float(record_after(rules.board, state.sizes, move, state.record))


@kit.inlined
def empty_cells(state: kit.State) -> int:
    return len(state.sizes) - kit.count(state.sizes, STONE)


@kit.inlined
def moves_left(empty: int, record: int) -> int:
    """How long the game lasts if the record stands. A larger pair needs its own cells and one for the stone."""
    return empty - 2 * (record + 1)


@kit.inlined
def fill(board: Any, sizes: Any, cell: int) -> None:
    """Put a stone on a cell, and measure the pieces that are left of its region."""
    region, whole = kit.scratch(len(sizes), np.int16), sizes[cell]
    sizes[cell] = STONE
    if not may_cut(board, sizes, cell) and kit.count(sizes, whole) < whole:  # the only region of its size shrinks
        for other in range(len(sizes)):
            sizes[other] -= sizes[other] == whole
        return
    for direction in range(6):
        other = board.neighbours[cell, direction]
        if other != kit.OFF_BOARD and sizes[other] == whole:
            size = kit.find_group(board, sizes, other, region)
            for index in range(size):
                sizes[region[index]] = size


@kit.inlined
def may_cut(board: Any, sizes: Any, cell: int) -> bool:
    """Whether the empty cells around a cell lie in more than one unbroken run."""
    runs, in_run = 0, False
    for direction in range(-1, 6):
        other = board.neighbours[cell, direction]
        empty = (other != kit.OFF_BOARD) & (sizes[other] != STONE)
        runs, in_run = runs + (direction >= 0) * (empty > in_run), empty
    return runs > 1


@kit.inlined
def record_after(board: Any, sizes: Any, filled: int, record: int) -> int:
    """The record once a cell has been filled. Only the regions beside it have changed, so a new pair needs one."""
    changed, count = kit.scratch(6, np.int16), 0
    for direction in range(6):
        other = board.neighbours[filled, direction]
        changed[count] = other
        count += (other != kit.OFF_BOARD) & (sizes[other] > record)
    for index in range(count):
        size = sizes[changed[index]]
        if size > record and kit.count(sizes, size) > size and has_twin(board, sizes, changed[index]):
            record = size
    return record


def has_twin(board: Any, sizes: Any, cell: int) -> bool:
    """Whether another region has the shape of the one at `cell`."""
    cells, size = len(sizes), sizes[cell]
    region, rival, seen = kit.scratch(cells, np.int16), kit.scratch(cells, np.int16), kit.scratch(cells, np.bool_)
    for index in range(kit.find_group(board, sizes, cell, region)):
        seen[region[index]] = True
    for other in range(cells):
        if sizes[other] == size and not seen[other]:
            for index in range(kit.find_group(board, sizes, other, rival)):
                seen[rival[index]] = True
            if kit.same_shape(board, region, rival, size):
                return True
    return False
