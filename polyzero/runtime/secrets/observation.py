"""What a network sees in a game with secrets: the fields of the mover's view, and then the mover's memory.

A secret that is out of sight reads as it was last shown, or else as nothing. The memory's inputs are how lately each
secret was seen, how lately each move was made and each card or die was seen in each place, and the last moves.
"""

from typing import Any

import numpy as np

from polyzero.jit import inlined
from polyzero.jit.pointers import address
from polyzero.kit.fields import EMPTY
from polyzero.runtime import dynamics
from polyzero.runtime.dynamics import header
from polyzero.runtime.encoding import ABSENT
from polyzero.runtime.engine import Hook
from polyzero.runtime.observation import show_fields, side_of
from polyzero.runtime.secrets.memory import UNSEEN, recalled_move
from polyzero.runtime.secrets.tables import PILE, STONE, Secrets
from polyzero.runtime.secrets.view import audience, pile, row, see, write

_HALF_FADED = 8  # moves


@inlined
def observe(secrets: Secrets, own: Hook, state: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, which is all 0. `own` is the game's `observe`."""
    fields, view, seat = secrets.fields, secrets.spare[0], header(state).player
    see(secrets, state, seat, view)
    if own.address and not header(view).over:
        first = address(out) + 4 * (fields.planes - fields.own_planes) * fields.cells
        dynamics.run(own, view, first, fields.own_planes, fields.cells, fields.own_numbers)
    memory = out[fields.planes * fields.cells + fields.numbers :]
    _recall_secrets(secrets, view, seat, memory)
    show_fields(secrets, fields.elements, view, out)
    times = row(secrets.times, view, seat, np.int32)
    for index in range(secrets.times.length):
        memory[secrets.freshness + index] = _lately(view, times[index])
    recent = row(secrets.recent, view, seat, np.int32)
    _show_recent_moves(secrets, recent, memory[secrets.freshness + secrets.times.length :])


@inlined
def show_secrets(secrets: Secrets, state: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` [secrets.truth_size] with every secret field as it truly is, from the mover's side."""
    out[:] = 0
    show_fields(secrets, secrets.truth, state, out)


@inlined
def _lately(view: np.ndarray, time: int) -> float:
    """1 for now, less for each move since, and 0 for never."""
    return _HALF_FADED / (_HALF_FADED + header(view).ply + 1 - time) if time else 0.0


@inlined
def _recall_secrets(secrets: Secrets, view: np.ndarray, seat: int, freshness: np.ndarray) -> None:
    """Put what was last shown into the view, in place of what it hides."""
    times, values = row(secrets.last_shown, view, seat, np.int32), row(secrets.last_values, view, seat, np.float32)
    for index in range(len(secrets.secrets)):
        secret = secrets.secrets[index]
        if secret.target != ABSENT:
            in_sight = audience(secrets, secret, view) >> seat & 1
            side = side_of(secrets, secret.owner, seat) if secret.owner != ABSENT else 0
            freshness[secret.target + side] = 1.0 if in_sight else _lately(view, times[index])
            if not in_sight and (times[index] or secret.form != STONE):
                _recall(secret, values, view)
                if secret.form == STONE and audience(secrets, secret, view) >> seat & 1:
                    write(
                        address(view) + secret.offset, secret.type, EMPTY
                    )  # it would be in sight, were it still there


@inlined
def _recall(secret: Any, values: Any, view: np.ndarray) -> None:
    if secret.form == PILE:
        for card in range(1, secret.length):
            pile(secret, view)[card] = values[secret.first + card]
    else:
        write(address(view) + secret.offset, secret.type, values[secret.first])


@inlined
def _show_recent_moves(secrets: Secrets, recent: Any, out: np.ndarray) -> None:
    for age in range(secrets.recent.length):
        if recent[age]:
            side, move = recalled_move(secrets, recent[age])
            out[age * secrets.slot + side] = 1
            if move != UNSEEN:
                first = age * secrets.slot + secrets.players
                out[first + move % secrets.base] = 1
                if move >= secrets.base:
                    out[first + secrets.base + move // secrets.base - 1] = 1
