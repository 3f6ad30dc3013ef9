"""Stands between the engine and a game with secrets, behind the signature of the game's own functions.

Simultaneous moves are moves in turn that stay hidden until all have chosen.
"""

from typing import Any, NamedTuple

import numpy as np

from polyzero.errors import RulesError
from polyzero.jit import compiled, inlined
from polyzero.jit.kernels import Bound, array_at, unbox
from polyzero.jit.pointers import address, pointer_to, scratch
from polyzero.kit.secrets import NO_ROUNDS
from polyzero.runtime.dynamics import header, run
from polyzero.runtime.engine import Hook
from polyzero.runtime.secrets import observation
from polyzero.runtime.secrets.memory import remember_move, remember_views
from polyzero.runtime.secrets.tables import Secrets
from polyzero.runtime.secrets.view import everybody, see, turn


class Wrapped(NamedTuple):
    secrets: Secrets
    hook: Hook  # the game's own function, if it has one
    play_together: Hook
    always_together: bool


def wrap(secrets: Secrets, hooks: dict[str, Hook]) -> dict[str, Bound]:
    """What the engine calls in place of some of the game's `hooks`. Each lasts as long as its `Bound`."""
    kernels = {"start": _start, "play": _play, "observe": _observe}
    kernels |= {name: _on_view for name in ("standing", "heuristic") if hooks[name].address}
    rounds = (hooks["play_together"], not hooks["play"].address)
    return {name: Bound(kernel, Wrapped(secrets, hooks[name], *rounds)) for name, kernel in kernels.items()}


@inlined
def start(wrapped: Wrapped, state: np.ndarray, stream: int) -> None:
    if wrapped.hook.address:
        run(wrapped.hook, state, stream, 0, 0, 0)
    _open_round(wrapped, state)
    remember_views(wrapped.secrets, state)


@inlined
def play(wrapped: Wrapped, state: np.ndarray, move: int, stream: int) -> None:
    secrets, player = wrapped.secrets, header(state).player
    state[secrets.marks : secrets.keys] = 0
    if not turn(secrets, state)._choosing:
        turn(secrets, state)._audience = everybody(secrets)
        run(wrapped.hook, state, move, stream, 0, 0)
        remember_move(secrets, state, player, move)
        _open_round(wrapped, state)
    else:
        turn(secrets, state)._audience = 0
        _chosen(secrets, state)[player] = move + 1
        if not _pass_to_chooser(secrets, state):
            _close_round(wrapped, state, stream)
            _open_round(wrapped, state)
    remember_views(secrets, state)


@inlined
def on_view(wrapped: Wrapped, state: np.ndarray, a: int, b: int, c: int) -> None:
    """Call the game's function on the mover's view."""
    view = wrapped.secrets.spare[0]
    see(wrapped.secrets, state, header(state).player, view)
    run(wrapped.hook, view, a, b, c, 0)


@inlined
def _chosen(secrets: Secrets, state: np.ndarray) -> Any:
    return pointer_to(address(state) + secrets.chosen, np.int32)


@inlined
def _open_round(wrapped: Wrapped, state: np.ndarray) -> None:
    """If the rules have asked for simultaneous choices, the first chooser is to move."""
    secrets, asked = wrapped.secrets, turn(wrapped.secrets, state)
    if wrapped.always_together and not asked._choosing:
        asked._choosing = everybody(secrets)
    if header(state).over or not 0 <= header(state).player < secrets.players:
        asked._choosing = 0
    if asked._choosing:
        if not wrapped.play_together.address:
            raise RulesError(NO_ROUNDS)
        asked._opener = header(state).player
        _pass_to_chooser(secrets, state)


@inlined
def _pass_to_chooser(secrets: Secrets, state: np.ndarray) -> bool:
    """Returns whether anybody has yet to choose."""
    for side in range(secrets.players):
        player = (turn(secrets, state)._opener + side) % secrets.players
        if turn(secrets, state)._choosing >> player & 1 and not _chosen(secrets, state)[player]:
            header(state).player = player
            return True
    return False


@inlined
def _close_round(wrapped: Wrapped, state: np.ndarray, stream: int) -> None:
    secrets, closed = wrapped.secrets, turn(wrapped.secrets, state)
    moves, given = scratch(secrets.players, np.int64), scratch(secrets.players, np.int64)  # the rules may change theirs
    for player in range(secrets.players):
        moves[player] = given[player] = _chosen(secrets, state)[player] - 1
        _chosen(secrets, state)[player] = 0
    header(state).player = closed._opener
    closed._audience, closed._choosing, closed._opener = everybody(secrets), 0, 0
    run(wrapped.play_together, state, address(given), secrets.players, stream, 0)
    for player in range(secrets.players):
        if moves[player] >= 0:
            remember_move(secrets, state, player, moves[player])


@compiled
def _start(box: Any, state: int, stream: int, b: int, c: int, d: int) -> int:
    wrapped = unbox(box)
    start(wrapped, array_at(state, np.uint8, wrapped.secrets.size), stream)
    return 0


@compiled
def _play(box: Any, state: int, move: int, stream: int, c: int, d: int) -> int:
    wrapped = unbox(box)
    play(wrapped, array_at(state, np.uint8, wrapped.secrets.size), move, stream)
    return 0


@compiled
def _observe(box: Any, state: int, out: int, planes: int, cells: int, numbers: int) -> int:
    wrapped, inputs = unbox(box), array_at(out, np.float32, planes * cells + numbers)
    observation.observe(wrapped.secrets, wrapped.hook, array_at(state, np.uint8, wrapped.secrets.size), inputs)
    return 0


@compiled
def _on_view(box: Any, state: int, a: int, b: int, c: int, d: int) -> int:
    wrapped = unbox(box)
    on_view(wrapped, array_at(state, np.uint8, wrapped.secrets.size), a, b, c)
    return 0
