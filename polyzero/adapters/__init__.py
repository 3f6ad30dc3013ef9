"""A game in the API of another library. Each library is an extra, imported only when its adapter is called."""

from importlib import import_module
from types import ModuleType
from typing import Any

from polyzero.errors import UserError
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position

__all__ = ["to_gymnasium", "to_openspiel", "to_openspiel_state", "to_pettingzoo"]


def to_pettingzoo(game: Game, render_mode: str | None = None) -> Any:
    """Any game as a `pettingzoo.AECEnv`."""
    return _adapter("pettingzoo").TurnEnv(game, render_mode)


def to_gymnasium(game: Game, render_mode: str | None = None) -> Any:
    """A one-player game as a `gymnasium.Env`."""
    return _adapter("gymnasium").SoloEnv(game, render_mode)


def to_openspiel(game: Game) -> Any:
    """A two-player game without chance as a `pyspiel.Game`. For one of OpenSpiel's own, that very game."""
    return _adapter("openspiel", "spiel_states").spiel_game(game)


def to_openspiel_state(position: Position) -> Any:
    """A position as a new state of `to_openspiel(position.game)`, for OpenSpiel's bots and algorithms.

    Args:
        position: of a game without secrets.

    Returns:
        A `pyspiel.State`, whose actions are the position's move numbers.

    Example:
        >>> bot.step(to_openspiel_state(position))
    """
    return _adapter("openspiel", "spiel_states").spiel_state(position)


def _adapter(extra: str, module: str = "") -> ModuleType:
    try:
        return import_module(f"{__name__}.{module or extra}")
    except ModuleNotFoundError as error:
        raise UserError(f"{error.name} is not installed. Get it with: pip install 'polyzero[{extra}]'") from None
