"""Deals the secrets anew, to find out whether something depends on them."""

from typing import TYPE_CHECKING

import numpy as np

from polyzero.kit.fields import AUDIENCES, EMPTY, Field
from polyzero.kit.secrets import FACE_DOWN, HIDDEN, SHOWN
from polyzero.runtime.secrets.batch import views
from polyzero.runtime.secrets.tables import PILES, secret_fields

if TYPE_CHECKING:
    from polyzero.runtime.game import Game


def redeal(game: "Game", state: np.ndarray, seat: int, rng: np.random.Generator) -> np.ndarray:
    """A state that looks the same to a seat, with random values in place of all that it cannot see.

    The deal ignores how the game has gone, and may hold a card twice. So it serves tests, and is no guess for a search.
    """
    dealt, view = state.copy(), views(game, state[None], seat)[0]
    fields, seen = game.fields(dealt[None]), game.fields(view[None])
    for name, field in secret_fields(game.spec).items():
        fields[name] = seen[name]
        if field.look in PILES:
            for pile in fields[name].reshape(-1, len(field.labels)):
                cards = rng.choice(_faces(field), max(pile[FACE_DOWN], 0))
                pile[FACE_DOWN] = 0
                pile += np.bincount(cards, minlength=len(pile)).astype(pile.dtype)
        elif field.kind == "stones":
            free = (seen[name] == EMPTY) & (seen[SHOWN + name] == 0)
            fields[name][free] = rng.choice([EMPTY, *_unseen_owners(game, field, seat)], free.sum())
        else:
            hidden = seen[name] == HIDDEN
            fields[name][hidden] = rng.choice(_faces(field), hidden.sum())
    return dealt


def _faces(field: Field) -> np.ndarray:
    """Some of the values that a field may hold."""
    if field.labels and field.look != "pieces":
        return np.flatnonzero(list(map(bool, field.labels)))
    return np.unique(np.linspace(field.look == "cards", field.high, 256).astype(np.int64))


def _unseen_owners(game: "Game", field: Field, seat: int) -> list[int]:
    viewer = 1 << seat if seat >= 0 else 2**game.players - 1
    return np.flatnonzero(game.secrets.audiences[AUDIENCES.index(field.visible)] & viewer != viewer).tolist()
