"""OpenSpiel's own game and state, whether the game is one of its own or one of ours."""

from functools import lru_cache
from typing import Any

from polyzero.adapters.openspiel import register
from polyzero.errors import UserError
from polyzero.runtime.foreign.openspiel import Spiel
from polyzero.runtime.foreign.rules import native_of, source_of
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position


@lru_cache(maxsize=16)
def spiel_game(game: Game) -> Any:
    source = _own_source(game)
    return source.game if source else register(game)


def spiel_state(position: Position) -> Any:
    game = position.game
    if _own_source(game):
        return native_of(game.rules, position.fields)
    if game.has_secrets:
        raise UserError(f"{game.name} has secrets, and a seat's view of it is no whole state.")
    state = spiel_game(game).new_initial_state()
    for move in position.moves:
        state.apply_action(move)
    return state


def _own_source(game: Game) -> Spiel | None:
    """The swap rule is ours, so with it a game goes through the adapter like any other."""
    source = source_of(game.rules) if game.is_foreign and not game.swap else None
    return source if isinstance(source, Spiel) else None
