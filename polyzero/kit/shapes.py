"""The shapes of groups. Two groups have the same shape if a shift, a rotation and perhaps a reflection match them.

`board` is `rules.board`, square or hexagonal. A group is the first `size` cells of an array, as `find_group` leaves it.
"""

from typing import Any

import numpy as np

from polyzero.jit import inlined
from polyzero.jit.pointers import scratch
from polyzero.kit.boards import MAX_CELLS, OFF_BOARD
from polyzero.kit.groups import find_group

# A point is the number `column + _ROW * row`. Rows lie so far apart that no turned and shifted group wraps round.
_ROW = 8 * MAX_CELLS
# On a hexagonal board, no smaller group touches a cell on two separate sides.
_SMALLEST_HORSESHOE = 5


@inlined
def spread(board: Any, group: Any, size: int) -> int:
    """The sum of the squared distances between all pairs of a group's cells.

    Equal shapes have equal spreads. The converse holds for groups of up to four hexagons, so it can name those.
    """
    slant = int(_is_hexagonal(board))
    columns = rows = squares = 0
    for index in range(size):
        column, row = int(board.column[group[index]]), int(board.row[group[index]])
        columns += column
        rows += row
        squares += column * column + row * row + slant * column * row
    return size * squares - (columns * columns + rows * rows + slant * columns * rows)


def same_shape(board: Any, first: Any, second: Any, size: int) -> bool:
    """Whether two groups of `size` cells have the same shape."""
    if size == 1:
        return True
    if spread(board, first, size) != spread(board, second, size):
        return False
    hexagonal = _is_hexagonal(board)
    across, down = 1, _ROW
    for turn in range(12 if hexagonal else 8):
        if _covers(board, first, second, size, across, down):
            return True
        across, down = down, (down - across if hexagonal else -across)
        if turn == (5 if hexagonal else 3):
            across, down = down, across
    return False


@inlined
def find_joined(board: Any, stones: Any, cell: int, player: int, group: Any) -> int:
    """Write the group that the player would make on an empty cell into `group`, `cell` first, and return its size."""
    seen = scratch(len(stones), np.bool_)
    group[0], size, done = cell, 1, 0
    while done < size:
        for direction in range(board.neighbours.shape[1]):
            other = board.neighbours[group[done], direction]
            if _holds(stones, other, player) & (not seen[other]):
                group[size], seen[other], size = other, True, size + 1
        done += 1
    return size


@inlined
def joined_size(board: Any, stones: Any, sizes: Any, cell: int, player: int) -> tuple[int, int]:
    """The size of the group that the player would make on an empty cell, and how many groups it would join.

    `sizes` holds the size of each stone's group. On a hexagonal board that mostly spares a walk through the groups:
    going round the cell, each unbroken run of the player's stones is one group.
    """
    if _is_hexagonal(board):
        size, groups, largest = 1, 0, 0
        in_run = _holds(stones, board.neighbours[cell, 5], player)
        for direction in range(6):
            other = board.neighbours[cell, direction]
            friend = _holds(stones, other, player)
            begins, in_run = friend > in_run, friend
            size, groups, largest = size + begins * sizes[other], groups + begins, max(largest, friend * sizes[other])
        if largest < _SMALLEST_HORSESHOE or groups == 1:
            return size, groups
    return _walk_neighbours(board, stones, cell, player)


@inlined
def _holds(stones: Any, cell: int, player: int) -> bool:
    """Free of branches, which the processor could not predict. OFF_BOARD reads the last cell, to no effect."""
    return (cell != OFF_BOARD) & (stones[cell] == player)


def _walk_neighbours(board: Any, stones: Any, cell: int, player: int) -> tuple[int, int]:
    group, seen = scratch(len(stones), np.int16), scratch(len(stones), np.bool_)
    size, groups = 1, 0
    for direction in range(board.neighbours.shape[1]):
        other = board.neighbours[cell, direction]
        if _holds(stones, other, player) and not seen[other]:
            members = find_group(board, stones, other, group)
            for index in range(members):
                seen[group[index]] = True
            size, groups = size + members, groups + 1
    return size, groups


@inlined
def _is_hexagonal(board: Any) -> bool:
    return board.steps.shape[1] == 6


@inlined
def _covers(board: Any, first: Any, second: Any, size: int, across: int, down: int) -> bool:
    """Whether a shift lays `second` on `first`, once its columns run along `across` and its rows along `down`."""
    apart = 0
    for index in range(size):
        apart += _point(board, first[index], 1, _ROW) - _point(board, second[index], across, down)
    if apart % size:  # the shift must bring their centres together
        return False
    for index in range(size):
        wanted, found = _point(board, second[index], across, down) + apart // size, False
        for other in range(size):
            found |= _point(board, first[other], 1, _ROW) == wanted
        if not found:
            return False
    return True


@inlined
def _point(board: Any, cell: int, across: int, down: int) -> int:
    return across * int(board.column[cell]) + down * int(board.row[cell])
