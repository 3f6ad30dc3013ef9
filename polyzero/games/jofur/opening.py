"""The options, the shape of the game that follows from them, and the random set-up."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from polyzero import kit
from polyzero.games.jofur import observation
from polyzero.games.jofur.disks import (
    FACE_DOWN,
    FACES,
    JOFURS,
    LEVELS,
    LOWEST_TEAM_LEVEL,
    MAX_PER_LEVEL,
    MAX_PLAYERS,
    STANDARD,
    TEAM,
    Disk,
    count_level,
    face_tables,
    read_disks,
)
from polyzero.games.jofur.stacks import put, turn_up

MIN_SIZE, MAX_SIZE = 4, 13  # a larger board has more pairs of cells than a game may have moves
MAX_ROUNDS, MAX_HEAD_START = 100, 7
SEATS = ("Red", "Blue", "Green", "Purple")

_STEPS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
_LEAPS = [(2, 1), (1, 2), (-1, 2), (-2, 1), (-2, -1), (-1, -2), (1, -2), (2, -1)]


class Options(NamedTuple):
    players: int = 2
    size: int = 0  # 0 gives 8 for two players and 10 for more
    hidden: bool = True
    rounds: int = 20
    disks: tuple[str, ...] = (STANDARD,)
    short_turns: int = 0  # so many of the first player's first turns have one action only
    head_start: int = 0  # more actions in the first turn of each later player


def setup(options: Options) -> kit.Spec:
    kit.require_range("game.players", options.players, 2, MAX_PLAYERS)
    kit.require_range("game.rounds", options.rounds, 1, MAX_ROUNDS)
    kit.require_range("game.short_turns", options.short_turns, 0, MAX_ROUNDS)
    kit.require_range("game.head_start", options.head_start, 0, MAX_HEAD_START)
    disks = read_disks(options.disks, options.players)
    board = _board(options, disks)
    faces = face_tables(disks)
    return kit.Spec(
        players=options.players,
        board=board,
        state={
            "faces": kit.per_cell(FACES - 1, shape=(LEVELS,), seen=False),
            "top": kit.per_cell(LEVELS, seen=False),
            "owner": kit.stones(seen=False),
            "moved": kit.per_cell(seen=False),  # the jofur here has used its move in this turn
            "touched": kit.per_cell(),  # the jofur here was hypnotised in this turn
            "unseen": kit.number(MAX_PER_LEVEL, shape=(FACES,), dtype=np.int8, seen=False),  # face-down disks, by face
            "actions": kit.number(8, dtype=np.int8),  # left in this turn
            "acted": kit.number(dtype=np.int8),
            "round": kit.number(options.rounds, dtype=np.int8),  # counted from 0
        },
        moves=kit.Moves(per_pair=2, other=1),
        move_limit=options.rounds * options.players * _longest_turn(disks, options.players) + 1,
        max_legal=_most_actions(board.cells, disks.total() + JOFURS * options.players),
        symmetries=board.symmetries,
        tables={**faces, **_geometry(board), **observation.tables(faces)},
        features=(),
        planes=observation.count_planes(options.players),
        numbers=observation.count_numbers(options.players, len(disks)),
        seats=SEATS,
        chance=True,
        payoff="zero_sum",
    )


def _board(options: Options, disks: Counter[Disk]) -> kit.Board:
    size = options.size or (8 if options.players == 2 else 10)
    kit.require_range("game.size", size, MIN_SIZE, MAX_SIZE)
    needed = JOFURS * options.players + max(count_level(disks, level + 1) for level in range(LEVELS))
    if size**2 < needed:
        least = int(np.ceil(np.sqrt(needed)))
        raise kit.UserError(f"game.size={size}: the disks need {needed} cells. The nearest valid value is {least}.")
    return kit.square_board(size)


def _geometry(board: kit.Board) -> dict[str, np.ndarray]:
    """`steps` and `leaps` [2, cells, 8], and `distance` [2, cells, cells] in steps: plain, then around the edges."""
    size, points = board.width, np.stack([board.column, board.row], axis=1)

    def shifted(offsets: list[tuple[int, int]]) -> np.ndarray:
        moved = points[:, None] + np.array(offsets)
        wrapped = board.at[moved[..., 1] % size, moved[..., 0] % size]
        return np.stack([np.where((moved % size == moved).all(axis=2), wrapped, kit.OFF_BOARD), wrapped])

    apart = np.abs(points[:, None] - points)
    distance = np.stack([apart, np.minimum(apart, size - apart)]).max(axis=3)
    return {"steps": shifted(_STEPS), "leaps": shifted(_LEAPS), "distance": distance.astype(np.int8)}


def _longest_turn(disks: Counter[Disk], players: int) -> int:
    """A bound: a jofur of the best disks, which drains every enemy."""
    best = max(1, *(disk.points for disk in disks))
    return best * (LEVELS + JOFURS * (players - 1))


def _most_actions(cells: int, disks: int) -> int:
    """A bound: each top disk and jofur goes to each empty cell, and at most 4 in 5 pairs of tops differ in level."""
    return 1 + max((stacks + JOFURS) * (cells - stacks) + 2 * stacks**2 // 5 for stacks in range(min(cells, disks) + 1))


def start(rules: kit.Rules, state: kit.State, rng: kit.Rng) -> None:
    for player in range(rules.players):
        for level in range(LOWEST_TEAM_LEVEL, LOWEST_TEAM_LEVEL + JOFURS):
            put(state, _random_cell(state, level, rng), level, TEAM + player)
    for face in range(FACES):  # largest first
        state.unseen[face] = rules.supply[face]
        for _ in range(rules.supply[face]):
            put(state, _random_cell(state, rules.level[face], rng), rules.level[face], FACE_DOWN)
    if not rules.hidden:
        for cell in range(len(state.top)):
            turn_up(rules, state, cell, rng)
    state.actions = 1


def _random_cell(state: kit.State, level: int, rng: kit.Rng) -> int:
    """A cell with no team disk, where a disk of this level may lie."""
    while True:
        cell = rng.integers(len(state.top))
        if state.owner[cell] == kit.EMPTY and state.top[cell] < level:
            return cell
