"""Choose at the same time: rock beats scissors, scissors beat paper, and paper beats rock.

The loser pays the winner 1 point. With the option double_rock, a win with rock pays 2. The best play is then rock a
quarter of the time, paper half of it, and scissors a quarter.
"""

from typing import NamedTuple

import numpy as np

from polyzero import kit

ROCK, PAPER, SCISSORS = range(3)


class Options(NamedTuple):
    double_rock: bool = False


def setup(options: Options) -> kit.Spec:
    most = 1 + options.double_rock
    return kit.Spec(
        moves=kit.named_moves(throw=["rock", "paper", "scissors"]),
        state={},
        move_limit=2,
        scored=True,
        returns=(-most, most),
        chance=False,
        payoff="zero_sum",
    )


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    moves.extend([ROCK, PAPER, SCISSORS])


def play_together(rules: kit.Rules, state: kit.State, moves: np.ndarray, rng: kit.Rng) -> None:
    for player in range(2):
        if moves[player] == (moves[1 - player] + 1) % 3:
            points = 2 if rules.double_rock and moves[player] == ROCK else 1
            state.returns[player], state.returns[1 - player] = points, -points
    state.over = True
