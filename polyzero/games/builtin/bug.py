"""Grow bugs that eat bugs of their own shape, and be first to run out of room.

A bug is a connected group of stones of one colour. On your turn, place a stone on an empty cell. The bug that it
becomes part of may be no larger than the largest bug of either colour on the board. With merging off, the stone may
not touch two of your bugs.

Then your bugs eat. A bug is hungry if it touches enemy bugs of its own shape, turned or mirrored, and has a cell to
grow on: one that touches it and no other bug of yours, and is empty once its prey is gone. Choose such a cell. The prey
leaves the board and your bug grows by that stone, whatever its size. You must go on while any bug of yours is hungry.

If you cannot place a stone at the start of your turn, you win. Bug is by Nick Bentley.
"""

from typing import Any, NamedTuple

import numpy as np

from polyzero import kit

# A cell's parts in a meal, as bits. A cell of the prey may also be one to grow on.
HUNGRY, PREY, GROWTH = 1, 2, 4

# What the network sees: planes and numbers for each side, then those that the sides share.
SIZE, SHARE_OF_LIMIT, AT_LIMIT, OPEN, NEW_SIZE, NEW_AT_LIMIT, SHUTS, EATS, THREATENS, SIDE_PLANES = range(10)
OPEN_CELLS, NO_OPEN_CELL, OWN_CELLS, LARGEST, SIDE_NUMBERS = range(5)
MEAL_PLANES, SHARED_NUMBERS = 3, 4


class Options(NamedTuple):
    side: int = 3
    merging: bool = True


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
        planes=2 * SIDE_PLANES + MEAL_PLANES,
        numbers=2 * SIDE_NUMBERS + SHARED_NUMBERS,
        seats=("Black", "White"),
    )


@kit.inlined
def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    if state.growing[state.player]:
        for cell in range(len(state.board)):
            if state.meals[cell] & GROWTH:
                moves.append(cell)
    else:
        limit = size_limit(state)
        for cell in range(len(state.board)):
            if may_place(rules, state, cell, state.player, limit):
                moves.append(cell)


@kit.inlined
def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    if state.growing[state.player]:
        eat(rules, state, move)
    place(rules, state, move)
    hungry = find_meals(rules, state)
    for player in range(2):
        state.growing[player] = hungry and player == state.player
    if not hungry:
        kit.end_turn(state)


def stuck(rules: kit.Rules, state: kit.State) -> None:
    kit.win(state, state.player)


@kit.inlined
def size_limit(state: kit.State) -> int:
    limit = 1
    for cell in range(len(state.sizes)):
        limit = max(limit, state.sizes[cell])
    return limit


@kit.inlined
def may_place(rules: kit.Rules, state: kit.State, cell: int, player: int, limit: int) -> bool:
    if state.board[cell] != kit.EMPTY:
        return False
    size, bugs = kit.joined_size(rules.board, state.board, state.sizes, cell, player)
    return size <= limit and (rules.merging or bugs < 2)


@kit.inlined
def place(rules: kit.Rules, state: kit.State, cell: int) -> None:
    state.board[cell] = state.player
    bug = kit.scratch(len(state.board), np.int16)
    size = kit.find_group(rules.board, state.board, cell, bug)
    for index in range(size):
        state.sizes[bug[index]] = size


@kit.inlined
def eat(rules: kit.Rules, state: kit.State, growth_cell: int) -> None:
    """Remove the prey of the bug that grows on a cell. The cell touches only one of the mover's bugs."""
    meal, eater = kit.scratch(len(state.board), np.int8), 0
    for direction in range(6):
        other = rules.board.neighbours[growth_cell, direction]
        if other != kit.OFF_BOARD and state.board[other] == state.player:
            eater = other
    find_meal(rules.board, state.board, state.sizes, eater, meal)
    for cell in range(len(meal)):
        if meal[cell] & PREY:
            state.board[cell], state.sizes[cell] = kit.EMPTY, 0


@kit.inlined
def find_meals(rules: kit.Rules, state: kit.State) -> bool:
    """Mark the meals of all the mover's hungry bugs in `state.meals`, and tell if there are any."""
    cells, hungry = len(state.board), False
    for cell in range(cells):
        state.meals[cell] = 0
    for cell in range(cells):
        if state.board[cell] == state.player and not state.meals[cell] and touches_its_size(rules, state, cell):
            meal = kit.scratch(cells, np.int8)
            if find_meal(rules.board, state.board, state.sizes, cell, meal):
                hungry = True
                for other in range(cells):
                    state.meals[other] |= meal[other]
    return hungry


@kit.inlined
def touches_its_size(rules: kit.Rules, state: kit.State, cell: int) -> bool:
    """Whether a stone touches an enemy bug as large as its own. Few do, which spares comparing shapes."""
    for direction in range(6):
        other = rules.board.neighbours[cell, direction]
        if other != kit.OFF_BOARD and state.sizes[other] == state.sizes[cell]:
            if state.board[other] != state.board[cell]:
                return True
    return False


@kit.inlined
def find_meal(board: Any, stones: Any, sizes: Any, cell: int, meal: Any) -> int:
    """Mark the bug at `cell`, its prey and its growth cells in `meal`. Return the stones that it eats, if hungry."""
    bug, rival = kit.scratch(len(stones), np.int16), kit.scratch(len(stones), np.int16)
    size, eaten, can_grow = kit.find_group(board, stones, cell, bug), 0, False
    for index in range(size):
        meal[bug[index]] = HUNGRY
        for direction in range(6):
            other = board.neighbours[bug[index], direction]
            if other != kit.OFF_BOARD and stones[other] == 1 - stones[cell] and sizes[other] == size:
                if not meal[other] and kit.same_shape(board, bug, rival, kit.find_group(board, stones, other, rival)):
                    eaten += size
                    for member in range(size):
                        meal[rival[member]] = PREY
    for index in range(size if eaten else 0):
        for direction in range(6):
            other = board.neighbours[bug[index], direction]
            if other != kit.OFF_BOARD and is_growth_cell(board, stones, meal, other, stones[cell]):
                meal[other] |= GROWTH
                can_grow = True
    return eaten if can_grow else 0


@kit.inlined
def is_growth_cell(board: Any, stones: Any, meal: Any, cell: int, player: int) -> bool:
    """Whether a cell beside the hungry bug is free after the meal, and touches no other bug of the player's."""
    if stones[cell] != kit.EMPTY and not meal[cell] & PREY:
        return False
    for direction in range(6):
        other = board.neighbours[cell, direction]
        if other != kit.OFF_BOARD and stones[other] == player and meal[other] != HUNGRY:
            return False
    return True


@kit.inlined
def observe(rules: kit.Rules, state: kit.State, planes: np.ndarray, numbers: np.ndarray) -> None:
    cells, limit = len(state.board), size_limit(state)
    for side in range(2):
        player, first = state.player ^ side, side * SIDE_PLANES
        show_bugs(state, player, limit, planes[first:], numbers[side * SIDE_NUMBERS :])
        show_placements(rules, state, player, limit, planes[first:])
    for side in range(2):
        open_cells = own_cells = 0
        for cell in range(cells):
            if planes[side * SIDE_PLANES + OPEN, cell]:
                open_cells += 1
                own_cells += planes[(1 - side) * SIDE_PLANES + OPEN, cell] == 0
        numbers[side * SIDE_NUMBERS + OPEN_CELLS] = squash(open_cells)
        numbers[side * SIDE_NUMBERS + NO_OPEN_CELL] = open_cells == 0
        numbers[side * SIDE_NUMBERS + OWN_CELLS] = squash(own_cells)
    for bit in range(MEAL_PLANES):
        for cell in range(cells):
            planes[2 * SIDE_PLANES + bit, cell] = state.meals[cell] >> bit & 1
    mine, theirs, shared = (
        kit.count(state.board, state.player),
        kit.count(state.board, 1 - state.player),
        2 * SIDE_NUMBERS,
    )
    numbers[shared] = squash(limit)
    numbers[shared + 1] = squash(mine - theirs)
    numbers[shared + 2] = (mine + theirs) / cells
    numbers[shared + 3] = (cells - mine - theirs) % 2


@kit.inlined
def show_bugs(state: kit.State, player: int, limit: int, planes: np.ndarray, numbers: np.ndarray) -> None:
    for cell in range(len(state.board)):
        if state.board[cell] == player:
            size = state.sizes[cell]
            planes[SIZE, cell] = squash(size)
            planes[SHARE_OF_LIMIT, cell] = size / limit
            planes[AT_LIMIT, cell] = size == limit
            numbers[LARGEST] = max(numbers[LARGEST], size / limit)


@kit.inlined
def show_placements(rules: kit.Rules, state: kit.State, player: int, limit: int, planes: np.ndarray) -> None:
    """Where the player could place, the bug that would result, and what that bug would eat."""
    cells = len(state.board)
    stones = kit.scratch(cells, np.int8)
    for cell in range(cells):
        stones[cell] = state.board[cell]
        planes[OPEN, cell] = may_place(rules, state, cell, player, limit)
    for cell in range(cells):
        if planes[OPEN, cell]:
            meal = kit.scratch(cells, np.int8)
            stones[cell] = player
            eaten = find_meal(rules.board, stones, state.sizes, cell, meal)
            if eaten:
                planes[EATS, cell] = 0.5 + squash(eaten) / 2
                for other in range(cells):
                    if meal[other] & PREY:
                        planes[THREATENS, other] = 1
            show_new_bug(rules.board, stones, cell, limit, planes)
            stones[cell] = kit.EMPTY


@kit.inlined
def show_new_bug(board: Any, stones: Any, cell: int, limit: int, planes: np.ndarray) -> None:
    """A bug that reaches the limit shuts its owner out of the cells around it, which is how games are won."""
    bug, shut = kit.scratch(len(stones), np.int16), kit.scratch(len(stones), np.bool_)
    size = kit.find_group(board, stones, cell, bug)
    planes[NEW_SIZE, cell] = size / limit
    if size == limit:
        for index in range(size):
            for direction in range(6):
                other = board.neighbours[bug[index], direction]
                if other != kit.OFF_BOARD and other != cell and planes[OPEN, other]:
                    shut[other] = True
        planes[NEW_AT_LIMIT, cell] = 1
        planes[SHUTS, cell] = squash(kit.count(shut, True))


@kit.inlined
def squash(amount: int) -> float:
    """Keeps small counts well apart and large ones in range, on a board of any size."""
    return 2 * amount / (4 + abs(amount))
