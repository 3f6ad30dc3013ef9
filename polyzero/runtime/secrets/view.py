"""A seat's view of a state. Whatever a player or a bot is shown comes from `see`."""

from typing import Any

import numpy as np

from polyzero.jit import inlined
from polyzero.jit.pointers import address, copy, pointer_to, record_at
from polyzero.kit.fields import EMPTY
from polyzero.kit.secrets import FACE_DOWN, HIDDEN
from polyzero.runtime.encoding import ABSENT
from polyzero.runtime.observation import read
from polyzero.runtime.secrets.tables import PILE, PLACE, STONE, TURN, Rows, Secrets

#: In place of a seat: one who sees only what all players see.
SPECTATOR = -1


@inlined
def see(secrets: Secrets, state: np.ndarray, seat: int, out: np.ndarray) -> None:
    """Write the state to `out`, less all that the seat cannot see and all that other seats remember."""
    see_present(secrets, state, seat, out)
    out[secrets.keys :] = 0
    if seat != SPECTATOR:
        keys(secrets, out)[seat] = keys(secrets, state)[seat]
        for rows in (secrets.recent, secrets.times, secrets.last_shown, secrets.last_values):
            for index in range(rows.length):
                row(rows, out, seat, np.int32)[index] = row(rows, state, seat, np.int32)[index]


@inlined
def see_present(secrets: Secrets, state: np.ndarray, seat: int, out: np.ndarray) -> None:
    """The same without the memory, which stays in `out` as it was."""
    viewer = everybody(secrets) if seat == SPECTATOR else 1 << seat
    copy(out, state[: secrets.keys])
    for index in range(secrets.marks, secrets.keys):
        out[index] = _only(viewer, state[index])
    turn(secrets, out)._audience = _only(viewer, turn(secrets, state)._audience)
    for index in range(len(secrets.secrets)):
        secret = secrets.secrets[index]
        if not _only(viewer, audience(secrets, secret, state)) and marked(secret, out) < secret.length:
            _hide(secret, out)


@inlined
def audience(secrets: Secrets, secret: Any, state: np.ndarray) -> int:
    """A bit for each player who sees a secret without being shown it. All see that a place holds no card."""
    if secret.stone != ABSENT and state[secret.stone] < secrets.players:  # as a byte, EMPTY is 255
        return secrets.audiences[secret.visible, state[secret.stone]]
    if secret.form == PLACE and read(address(state) + secret.offset, secret.type) == 0:
        return everybody(secrets)
    return secret.audience


@inlined
def marked(secret: Any, view: np.ndarray) -> int:
    """How many of a secret's elements the viewer is being shown."""
    count = 0
    for index in range(secret.length):
        count += view[secret.marks + index] != 0
    return count


@inlined
def _only(viewer: int, players: int) -> int:
    return viewer if players & viewer == viewer else 0


@inlined
def _hide(secret: Any, view: np.ndarray) -> None:
    if secret.form != PILE:
        write(address(view) + secret.offset, secret.type, EMPTY if secret.form == STONE else HIDDEN)
        return
    counts = pile(secret, view)
    for card in range(1, secret.length):
        shown = counts[card] > 0 and view[secret.marks + card] != 0
        counts[FACE_DOWN] += counts[card] - shown
        counts[card] = shown


@inlined
def write(where: int, code: int, value: float) -> None:
    """The reverse of `observation.read`, for the types that a secret can have."""
    if code == 0:
        pointer_to(where, np.int8)[0] = value
    elif code == 2:
        pointer_to(where, np.int16)[0] = value
    elif code == 4:
        pointer_to(where, np.int32)[0] = value
    elif code == 6:
        pointer_to(where, np.int64)[0] = value
    elif code == 7:
        pointer_to(where, np.float32)[0] = value
    else:
        pointer_to(where, np.float64)[0] = value


@inlined
def everybody(secrets: Secrets) -> int:
    return (1 << secrets.players) - 1


@inlined
def turn(secrets: Secrets, state: np.ndarray) -> Any:
    return record_at(address(state) + secrets.turn, TURN)


@inlined
def pile(secret: Any, state: np.ndarray) -> Any:
    return pointer_to(address(state) + secret.offset, np.int16)


@inlined
def keys(secrets: Secrets, state: np.ndarray) -> Any:
    return pointer_to(address(state) + secrets.keys, np.uint64)


@inlined
def row(rows: Rows, state: np.ndarray, seat: int, dtype: Any) -> Any:
    """A pointer to a seat's part of one of the memory's fields, whose elements all have four bytes."""
    return pointer_to(address(state) + rows.offset + 4 * seat * rows.length, dtype)
