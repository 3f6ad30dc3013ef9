"""Games with secrets and simultaneous moves.

`view.see` is the one function that decides what a seat can see. `memory` keeps, inside the state, what each seat has
seen and done, and `observation` shows a network both. `hooks` puts all that around the game's own functions, so that
the engine steps and observes such a game as it does any other. `tables` lays it out, and `batch` serves Python.
"""

from polyzero.runtime.secrets.batch import full_observations, full_size, information_keys, observations, views
from polyzero.runtime.secrets.dealing import redeal
from polyzero.runtime.secrets.view import SPECTATOR

__all__ = ["SPECTATOR", "full_observations", "full_size", "information_keys", "observations", "redeal", "views"]
