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


@inlined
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
def joined_size(board: Any, stones: Any, sizes: Any, cell: int, player: int) -> tuple[int, int]:
    """The size of the group that a stone on an empty cell would be in, and how many groups it would join.

    `sizes` holds the size of each stone's group. On a hexagonal board that mostly spares a walk through the groups.
    """
    if _is_hexagonal(board):
        size, groups, largest = 1, 0, 0
        last = board.neighbours[cell, 5]
        in_run = last != OFF_BOARD and stones[last] == player
        for direction in range(6):
            other = board.neighbours[cell, direction]
            friend = other != OFF_BOARD and stones[other] == player
            if friend and not in_run:
                size, groups, largest = size + sizes[other], groups + 1, max(largest, sizes[other])
            in_run = friend
        if groups == 0 and in_run:  # ringed by one group
            return 1 + sizes[last], 1
        if groups < 2 or largest < _SMALLEST_HORSESHOE:
            return size, groups
    return _walk_neighbours(board, stones, cell, player)


@inlined
def _walk_neighbours(board: Any, stones: Any, cell: int, player: int) -> tuple[int, int]:
    group, seen = scratch(len(stones), np.int16), scratch(len(stones), np.bool_)
    size, groups = 1, 0
    for direction in range(board.neighbours.shape[1]):
        other = board.neighbours[cell, direction]
        if other != OFF_BOARD and stones[other] == player and not seen[other]:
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
