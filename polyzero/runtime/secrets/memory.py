"""What each seat has seen and done. It lies in the state, and is written only from that seat's view.

The information key is a hash of all of it, so it gives perfect recall in a game of any length. A network needs inputs
of a fixed size, and gets the last moves, and when each move, card and secret was last seen. Times are `ply` + 1, and 0
is never.
"""

from typing import Any

import numpy as np

from polyzero.jit import inlined
from polyzero.jit.pointers import address, pointer_to
from polyzero.jit.random import scramble
from polyzero.runtime.dynamics import header
from polyzero.runtime.encoding import KIND
from polyzero.runtime.observation import read, side_of
from polyzero.runtime.secrets.tables import PILE, Secrets
from polyzero.runtime.secrets.view import keys, marked, pile, row, see_present, turn

UNSEEN = -1  # in place of a move


@inlined
def information_key(secrets: Secrets, state: np.ndarray, seat: int) -> Any:
    """A uint64 that two states share if the seat cannot tell them apart, now or by anything that went before."""
    return keys(secrets, state)[seat]


@inlined
def remember_move(secrets: Secrets, state: np.ndarray, player: int, move: int) -> None:
    """All seats note that a player moved, and those who saw it note the move."""
    for seat in range(secrets.players):
        seen = move if seat == player or turn(secrets, state)._audience >> seat & 1 else UNSEEN
        side = side_of(secrets, player, seat)
        entry, recent = 1 + side + secrets.players * (seen + 1), row(secrets.recent, state, seat, np.int32)
        keys(secrets, state)[seat] = _mixed(keys(secrets, state)[seat], entry)
        for age in range(secrets.recent.length):
            recent[age], entry = entry, recent[age]
        if seen != UNSEEN and secrets.timed_moves:
            row(secrets.times, state, seat, np.int32)[side * secrets.actions + seen] = header(state).ply + 1


@inlined
def recalled_move(secrets: Secrets, entry: int) -> tuple[int, int]:
    """An entry of `recent` as who moved, counted from the seat, and the move or UNSEEN."""
    return (entry - 1) % secrets.players, (entry - 1) // secrets.players - 1


@inlined
def remember_views(secrets: Secrets, state: np.ndarray) -> None:
    """Each seat notes what it sees now."""
    view, now = secrets.spare[0], header(state).ply + 1
    for seat in range(secrets.players):
        see_present(secrets, state, seat, view)
        key, words = _mixed(keys(secrets, state)[seat], seat), pointer_to(address(view), np.uint64)
        for index in range(secrets.keys // 8):
            key = _mixed(key, words[index])
        keys(secrets, state)[seat] = key
        _remember_kinds(secrets, view, seat, row(secrets.times, state, seat, np.int32), now)
        for index in range(len(secrets.secrets)):
            if marked(secrets.secrets[index], view):
                row(secrets.last_shown, state, seat, np.int32)[index] = now
                _remember_values(secrets.secrets[index], view, row(secrets.last_values, state, seat, np.float32))


@inlined
def _mixed(key: Any, word: Any) -> Any:
    return scramble(key + np.uint64(1)) ^ np.uint64(word)


@inlined
def _remember_kinds(secrets: Secrets, view: np.ndarray, seat: int, times: Any, now: int) -> None:
    for index in range(len(secrets.kinds)):
        element = secrets.kinds[index]
        kind = int(read(address(view) + element.offset, element.type))
        if element.shown_as == KIND:
            if 1 <= kind <= element.extra:
                times[element.target + kind - 1] = now
        elif 1 <= kind <= element.stride:
            times[element.target + side_of(secrets, element.extra, seat) * element.stride + kind - 1] = now


@inlined
def _remember_values(secret: Any, view: np.ndarray, values: Any) -> None:
    if secret.form == PILE:
        for card in range(secret.length):
            values[secret.first + card] = pile(secret, view)[card]
    else:
        values[secret.first] = read(address(view) + secret.offset, secret.type)
