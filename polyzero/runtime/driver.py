"""Compiles a game's functions behind one signature, so that code which was compiled once can call any game."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import carray

from polyzero.errors import RulesError
from polyzero.jit.move_list import move_list
from polyzero.jit.pointers import pointer_to, record_at
from polyzero.jit.random import rng_at

#: The functions of a game that run in compiled code.
HOOKS = ("start", "legal", "play", "stuck", "timeout", "observe", "standing", "heuristic", "play_together")
#: Each is called with the addresses of the rules and the state, and four more integers.
ARGUMENTS = 6
UNSHOWABLE = "observe() gave NaN or infinity"
_EXPONENT = 0x7F800000  # of a float32. All its bits are set in NaN and infinity


def with_a_list(hook: Callable[..., Any]) -> Callable[..., Any]:
    """`legal`, given a real list for its moves. Only lowering can compile this."""

    def legal(rules: Any, state: Any, out: Any) -> None:
        moves = list(range(0))
        hook(rules, state, moves)
        for move in moves:
            out.append(move)

    return legal


def adapter(name: str, hook: Callable[..., Any], rules_dtype: np.dtype, state_dtype: np.dtype) -> Callable[..., int]:
    """The game's function `name` as a function of integers, for these layouts."""

    def start(rules: int, state: int, stream: int, b: int, c: int, d: int) -> int:
        hook(record_at(rules, rules_dtype), record_at(state, state_dtype), rng_at(stream))
        return 0

    def legal(rules: int, state: int, out: int, capacity: int, actions: int, d: int) -> int:
        moves = move_list(out, capacity, actions)
        hook(record_at(rules, rules_dtype), record_at(state, state_dtype), moves)
        return len(moves)

    def play(rules: int, state: int, move: int, stream: int, c: int, d: int) -> int:
        hook(record_at(rules, rules_dtype), record_at(state, state_dtype), move, rng_at(stream))
        return 0

    def finish(rules: int, state: int, a: int, b: int, c: int, d: int) -> int:
        hook(record_at(rules, rules_dtype), record_at(state, state_dtype))
        return 0

    def observe(rules: int, state: int, out: int, planes: int, cells: int, numbers: int) -> int:
        on_cells = carray(pointer_to(out, np.float32), (planes, cells))
        rest = carray(pointer_to(out + 4 * planes * cells, np.float32), (numbers,))
        hook(record_at(rules, rules_dtype), record_at(state, state_dtype), on_cells, rest)
        bits, largest = pointer_to(out, np.int32), np.int32(0)
        for index in range(planes * cells + numbers):  # as integers, which the processor compares many at a time
            largest = np.int32(max(largest, np.int32(bits[index] & _EXPONENT)))
        if largest == _EXPONENT:
            raise RulesError(UNSHOWABLE)
        return 0

    def standing(rules: int, state: int, player: int, out: int, c: int, d: int) -> int:
        pointer_to(out, np.float64)[0] = hook(record_at(rules, rules_dtype), record_at(state, state_dtype), player)
        return 0

    def heuristic(rules: int, state: int, move: int, stream: int, out: int, d: int) -> int:
        score = hook(record_at(rules, rules_dtype), record_at(state, state_dtype), move, rng_at(stream))
        pointer_to(out, np.float64)[0] = score
        return 0

    def play_together(rules: int, state: int, moves: int, players: int, stream: int, d: int) -> int:
        chosen = carray(pointer_to(moves, np.int64), (players,))
        hook(record_at(rules, rules_dtype), record_at(state, state_dtype), chosen, rng_at(stream))
        return 0

    adapters = (start, legal, play, finish, finish, observe, standing, heuristic, play_together)
    return adapters[HOOKS.index(name)]
