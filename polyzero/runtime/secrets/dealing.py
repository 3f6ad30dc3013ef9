"""Deals the secrets anew, to find out whether something depends on them."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from polyzero.kit.fields import AUDIENCES, EMPTY, Field
from polyzero.kit.secrets import FACE_DOWN, HIDDEN, SHOWN
from polyzero.runtime.secrets.batch import views
from polyzero.runtime.secrets.tables import PILES, secret_fields
from polyzero.runtime.secrets.view import SPECTATOR

if TYPE_CHECKING:
    from polyzero.runtime.game import Game


def redeal(game: "Game", states: np.ndarray, seats: ArrayLike, rng: np.random.Generator) -> np.ndarray:
    """One state or several that look the same to their seats, with random values in place of all that is hidden.

    The deal ignores how the game has gone, and may hold a card twice. So it serves tests, and is no guess for a search.
    """
    dealt = np.array(states, ndmin=2)
    fields, seen = game.fields(dealt), game.fields(views(game, dealt, seats))
    for name, field in secret_fields(game.spec).items():
        values, faces = seen[name], _faces(field)
        if field.look in PILES:
            unseen, values[..., FACE_DOWN] = values[..., FACE_DOWN].clip(0), 0
            values[..., faces] += rng.multinomial(unseen, np.full(len(faces), 1 / len(faces)))
        elif field.kind == "stones":
            seat = np.reshape(seats, (-1, 1))
            viewers = np.where(seat == SPECTATOR, 2**game.players - 1, 1 << seat.clip(0))
            owners = rng.integers(EMPTY, game.players, values.shape)
            in_sight = game.secrets.audiences[AUDIENCES.index(field.visible), owners] & viewers == viewers
            values = np.where((values == EMPTY) & (seen[SHOWN + name] == 0) & ~in_sight, owners, values)
        else:
            values = np.where(values == HIDDEN, rng.choice(faces, values.shape), values)
        fields[name] = values
    return dealt.reshape(states.shape)


def _faces(field: Field) -> np.ndarray:
    """Some of the values that a field may hold."""
    if field.labels and field.look != "pieces":
        return np.flatnonzero(list(map(bool, field.labels)))
    return np.unique(np.linspace(field.look == "cards", field.high, 256).astype(np.int64))
