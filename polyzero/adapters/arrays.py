"""One position as the arrays that the other libraries take."""

import numpy as np

from polyzero.runtime import batch, secrets
from polyzero.runtime.position import Position


def observation(position: Position, seat: int | None = None) -> np.ndarray:
    """[observation size] float32, from the side of the player to move, or in a game with secrets from a seat's."""
    game = position.game
    if game.has_secrets:
        return secrets.observations(game, position.state[None], seat)[0]
    out = np.empty((1, game.observation_size), np.float32)
    batch.observe(game.engine, game.encoding, position.state[None], out)
    return out[0]


def legal_mask(position: Position) -> np.ndarray:
    """[actions] int8."""
    mask = np.zeros(position.game.actions, np.int8)
    mask[list(position.legal)] = 1
    return mask
