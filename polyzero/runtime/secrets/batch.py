"""Views, keys and observations of many states at once, for Python to call.

`states` is [games, bytes]. `seats` is a seat for each state or one for all, and by default the movers.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from polyzero.jit import compiled
from polyzero.runtime import batch
from polyzero.runtime.secrets.observation import show_secrets
from polyzero.runtime.secrets.tables import Secrets
from polyzero.runtime.secrets.view import see

if TYPE_CHECKING:
    from polyzero.runtime.game import Game


def views(game: "Game", states: np.ndarray, seats: ArrayLike | None = None) -> np.ndarray:
    """[games, bytes]: each state as a seat or a SPECTATOR sees it. A view can be observed and drawn, but not played."""
    out = np.empty_like(states)
    _see(game.secrets, states, _seats(game, states, seats), out)
    return out


def information_keys(game: "Game", states: np.ndarray, seats: ArrayLike | None = None) -> np.ndarray:
    """[games] uint64, equal where the seat cannot tell two states apart."""
    return game.fields(states)["_keys"][np.arange(len(states)), _seats(game, states, seats)]


def observations(game: "Game", states: np.ndarray, seats: ArrayLike | None = None) -> np.ndarray:
    """[games, observation size]: each state as a seat's network would see it, if it were that seat's turn."""
    turns, out = states.copy(), np.empty((len(states), game.observation_size), np.float32)
    game.fields(turns)["player"] = _seats(game, states, seats)
    batch.observe(game.engine, game.encoding, turns, out)
    return out


def full_size(game: "Game") -> int:
    return game.observation_size + game.secrets.truth_size


def full_observations(game: "Game", states: np.ndarray) -> np.ndarray:
    """[games, full size]: the mover's observation, and then every secret. It is for a critic, which only trains."""
    truth = np.empty((len(states), game.secrets.truth_size), np.float32)
    _show_secrets(game.secrets, states, truth)
    return np.concatenate([observations(game, states), truth], axis=1)


def _seats(game: "Game", states: np.ndarray, seats: ArrayLike | None) -> np.ndarray:
    return game.movers(states) if seats is None else np.full(len(states), seats, np.int64)


@compiled
def _see(secrets: Secrets, states: np.ndarray, seats: np.ndarray, out: np.ndarray) -> None:
    for game in range(len(states)):
        see(secrets, states[game], seats[game], out[game])


@compiled
def _show_secrets(secrets: Secrets, states: np.ndarray, out: np.ndarray) -> None:
    for game in range(len(states)):
        show_secrets(secrets, states[game], out[game])
