"""Passing the turn and ending the game."""

from typing import Any

from polyzero.jit import inlined
from polyzero.kit.spec import State


@inlined
def end_turn(state: State) -> None:
    """The next player moves. Until this is called, the same player moves again."""
    state.player = (state.player + 1) % len(state.returns)


@inlined
def win(state: State, winner: int) -> None:
    """End the game: the winner gets 1 and the losers share -1."""
    for player in range(len(state.returns)):
        state.returns[player] = 1.0 if player == winner else -1.0 / (len(state.returns) - 1)
    state.over = True


@inlined
def tie(state: State) -> None:
    """End the game with the returns as they stand: a draw, unless points were earned."""
    state.over = True


@inlined
def win_by_score(state: State, scores: Any) -> None:
    """End the game: the players with the highest score share 1 and the rest share -1. If all are level it is a draw."""
    players, best, leaders = len(state.returns), scores[0], 0
    for player in range(players):
        best = max(best, scores[player])
    for player in range(players):
        leaders += scores[player] == best
    if leaders < players:
        for player in range(players):
            state.returns[player] = 1.0 / leaders if scores[player] == best else -1.0 / (players - leaders)
    state.over = True
