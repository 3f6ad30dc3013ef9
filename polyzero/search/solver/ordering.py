"""Which move to try first, learned while solving.

If any one move will do, the least work is expected from trying them by their chance of success over their cost. Two
small linear models estimate these from clues that every game has: the move, the move before it, the ply, who moves
next, and how many replies there are.
"""

import math
from typing import Any

import numpy as np

from polyzero.jit import inlined

CLUES = 5
SUCCESS, LOG_COST = 0, 1

_BITS = 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_RATE = 0.02


def blank_weights() -> np.ndarray:
    """[hashed clues, 2]: the weights for SUCCESS and LOG_COST."""
    return np.zeros((2**_BITS, 2), np.float32)


@inlined
def note_clues(edge: Any, role: int, ply: int, previous: Any, choices: int, replies: int, again: bool) -> None:
    """`role` tells the players and their aims apart, and `again` is whether the same player moves next."""
    outlook = 2 * replies + again
    edge.clues[0] = _hashed(0, role, outlook, choices)
    edge.clues[1] = _hashed(1, role, outlook, ply)
    edge.clues[2] = _hashed(2, role, edge.move, 0)
    edge.clues[3] = _hashed(3, role, edge.move, previous)
    edge.clues[4] = _hashed(4, role, edge.move, ply)


@inlined
def promise(weights: np.ndarray, edge: Any) -> float:
    """The logarithm of the move's chance of success over its cost."""
    return -math.log1p(math.exp(-_estimate(weights, edge, SUCCESS))) - _estimate(weights, edge, LOG_COST)


@inlined
def learn(weights: np.ndarray, edge: Any, success: bool, log_cost: float) -> None:
    """One step of gradient descent on a move that has been searched."""
    surprise = success - 1 / (1 + math.exp(-_estimate(weights, edge, SUCCESS)))
    overrun = log_cost - _estimate(weights, edge, LOG_COST)
    for index in range(CLUES):
        weights[edge.clues[index], SUCCESS] += _RATE * surprise
        weights[edge.clues[index], LOG_COST] += _RATE * overrun


@inlined
def _estimate(weights: np.ndarray, edge: Any, column: int) -> Any:
    total = np.float32(0)
    for index in range(CLUES):
        total += weights[edge.clues[index], column]
    return total


@inlined
def _hashed(clue: int, role: int, first: int, second: int) -> Any:
    packed = np.uint64((((np.int64(first) << 20) + second) << 8) + role * CLUES + clue)
    return (packed * _MIXER) >> np.uint64(64 - _BITS)
