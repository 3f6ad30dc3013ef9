"""What a forfeited game is worth."""

import math
from collections.abc import Iterable

import numpy as np

from polyzero.runtime.game import Game
from polyzero.runtime.records import Forfeit


def forfeited_returns(game: Game, earned: np.ndarray, seat: int) -> np.ndarray:
    """[seats]: the seat and its partners get the least that there is, and the others share a win.

    A score may have no least. Then the seat ends a point behind the lowest so far, or with no rival where it is.
    """
    kind, rivals = game.kind, np.array(game.rivals.of_seat)
    out = (rivals == rivals[seat]) | (kind.payoff == "cooperative")
    least = kind.least_return if math.isfinite(kind.least_return) else earned.min() - (not out.all())
    others = max(len(game.rivals) - 1, 1)
    if not game.spec.scored:
        return np.where(out, least, max(-least, kind.most_return * (kind.payoff != "zero_sum")) / others)
    return np.where(out, least, -least / others if kind.payoff == "zero_sum" else np.maximum(earned, least + 1))


def by_rival(game: Game, forfeits: Iterable[Forfeit | None]) -> list[Forfeit | None]:
    """With each seat's number among the rivals in its place, as a tally counts them."""
    return [forfeit and forfeit._replace(seat=game.rivals.of_seat[forfeit.seat]) for forfeit in forfeits]
