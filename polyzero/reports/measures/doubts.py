"""Reasons not to trust a report's figures."""

from typing import Literal

from polyzero.reports.measures.depth import Depth, Duel
from polyzero.reports.measures.exact import Exact
from polyzero.reports.measures.fairness import Level
from polyzero.reports.measures.first_moves import FirstMove

Doubt = Literal[
    "untrained", "untested", "random", "rollouts", "solver", "misjudged", "few", "alike", "timeouts", "unsettled"
]

ENOUGH_GAMES = 30
_MANY_TIMEOUTS = 0.25


def doubts(
    levels: list[Level], depth: Depth, first_moves: list[FirstMove], exact: Exact | None, steps: float | None
) -> list[Doubt]:
    """`steps` is how long the bot's network was trained, if it has one that says."""
    top = levels[-1]
    borne_out = exact is not None and exact.value is not None and not _contradicts(top, first_moves, exact)
    found: dict[Doubt, bool] = {
        "untrained": steps == 0,
        "untested": depth.random is None or any(map(_too_short, (depth.random, depth.rollouts))),
        "random": _not_won(depth.random),
        # In a small game rollouts play as well as anything, which is no fault of a bot that gets the exact result.
        "rollouts": _not_won(depth.rollouts) and not borne_out,
        "solver": exact is not None and _contradicts(top, first_moves, exact),
        "misjudged": _misjudges(top, first_moves),
        "few": top.games < ENOUGH_GAMES,
        "alike": top.games >= ENOUGH_GAMES and top.effective_games < ENOUGH_GAMES / 2 and not borne_out,
        "timeouts": len(top.seats) > 1 and top.timeouts.mean > _MANY_TIMEOUTS,
        "unsettled": top.favoured is not None and any(low.favoured not in (None, top.favoured) for low in levels),
    }
    return [doubt for doubt, holds in found.items() if holds]


def _too_short(duel: Duel | None) -> bool:
    """Whether the bot was ahead, but in too few games to tell."""
    return duel is not None and duel.edge.low <= 0 < duel.edge.mean and duel.edge.games < ENOUGH_GAMES


def _not_won(duel: Duel | None) -> bool:
    return duel is not None and duel.edge.low <= 0 and not _too_short(duel)


def _misjudges(top: Level, first_moves: list[FirstMove]) -> bool:
    """Whether, of two seats, the bot expects one to do better and then the other clearly does."""
    if len(top.seats) != 2 or top.favoured is None or not first_moves or top.seats[1 - top.favoured].mean > 0:
        return False
    return (first_moves[0].value > 0) != (top.favoured == 0)


def _contradicts(top: Level, first_moves: list[FirstMove], exact: Exact) -> bool:
    """Whether the bot's verdict or its favourite first move is not that of perfect play."""
    if exact.value is None:
        return False
    if first_moves and exact.moves.get(first_moves[0].move, exact.value) != exact.value:
        return True
    return top.verdict != "draw" if exact.value == 0 else top.favoured != (0 if exact.value > 0 else 1)
