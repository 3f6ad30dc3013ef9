"""Crates: push a crate along a road, or roll for a new one. Written as anyone would, with no thought of compiling."""

from enum import IntEnum
from typing import NamedTuple

from polyzero import kit

ROADS = {"north": ["a3", "b3", "c3"], "south": ["a1", "b1", "c1"]}
TEAMS = [[0, 2], [1, 3]]


class Move(IntEnum):
    ROLL = 9


class Options(NamedTuple):
    road: str = "north"
    loads: tuple[int, ...] = (1, 2, 5)


def setup(options):
    state = {"crates": kit.per_cell(9), "dice": kit.number(6, shape=[2]), "spare": kit.number(6, shape=[2])}
    state["pushed"] = kit.per_cell(1, dtype=bool)
    moves, seats = kit.Moves(per_cell=1, other=1), ["N", "E", "S", "W"]
    return kit.Spec(players=4, board=kit.square_board(3), moves=moves, state=state, seats=seats, features=[])


def road(rules):
    return [rules.board.cell(name) for name in ROADS[rules.road]]


def start(rules, state, rng):
    state.spare = 4
    state.dice = rng.integers(1, 7, size=2)
    for cell in rng.sample(road(rules)[:-1], 2):
        state.crates[cell] = rng.choice(rules.loads)


def legal(rules, state, moves):
    moves.extend([cell for cell in road(rules)[:-1] if state.crates[cell]] or [Move.ROLL])
    if Move.ROLL not in moves and sum(state.dice) % 2:
        moves += [Move.ROLL]


def play(rules, state, move, rng):
    match move:
        case Move.ROLL:
            state.dice, state.spare = state.spare, state.dice
            state.dice = sorted(rng.choice(range(1, 7), size=2, p=[0.5, 0.1, 0.1, 0.1, 0.1, 0.1]))
            state.crates[road(rules)[0]] = rng.choice(3) + 1
        case cell:
            state.crates[cell + 1] += state.crates[cell]
            state.crates[cell], state.pushed[cell] = 0, not state.pushed[cell]
    if state.crates[road(rules)[-1]] > 8:
        return kit.win(state, TEAMS[state.player % 2])
    return kit.end_turn(state)
