"""Reasons not to trust a report's figures."""

from typing import Literal

from polyzero.reports.measures.depth import Depth, Duel
from polyzero.reports.measures.fairness import Level
from polyzero.reports.measures.first_moves import FirstMove

WarningKind = Literal[
    "untrained",
    "weakened",
    "untested",
    "random",
    "rollouts",
    "solver",
    "exploitable",
    "misjudged",
    "disagree",
    "few",
    "alike",
    "timeouts",
    "unsettled",
]

ENOUGH_GAMES = 30
_MANY_TIMEOUTS = 0.25
_CLEARLY = 0.2  # a value that expects one seat to do better


def warnings(
    levels: list[Level],
    depth: Depth,
    first_moves: list[FirstMove],
    proven: tuple[str, int | None] | None = None,
    *,
    untrained: bool = False,
    exploitable: bool = False,
    asked_sims: int | None = None,
) -> list[WarningKind]:
    """`levels` are those of the bots, and `proven` is the verdict and the favoured seat of perfect play."""
    top = levels[-1]
    borne_out = proven == (top.verdict, top.favoured)
    found: dict[WarningKind, bool] = {
        "untrained": untrained,
        "weakened": top.sims < (asked_sims or 0),
        "untested": depth.random is None or any(map(_too_short, (depth.random, depth.rollouts))),
        "random": _not_won(depth.random),
        # In a small game rollouts play as well as anything, which is no fault of a bot that gets the exact result.
        "rollouts": _not_won(depth.rollouts) and not borne_out,
        "solver": proven is not None and not borne_out,
        "exploitable": exploitable,
        "misjudged": _misjudges(top, first_moves),
        "disagree": _disagree(top),
        "few": top.games < ENOUGH_GAMES,
        "alike": top.games >= ENOUGH_GAMES and top.effective_games < ENOUGH_GAMES / 2 and not borne_out,
        "timeouts": len(top.seats) > 1 and top.timeouts.mean > _MANY_TIMEOUTS,
        "unsettled": top.favoured is not None and any(low.favoured not in (None, top.favoured) for low in levels),
    }
    return [kind for kind, holds in found.items() if holds]


def _too_short(duel: Duel | None) -> bool:
    """Whether the bot was ahead, but in too few games to tell."""
    return duel is not None and duel.edge.low <= 0 < duel.edge.mean and duel.edge.games < ENOUGH_GAMES


def _not_won(duel: Duel | None) -> bool:
    return duel is not None and duel.edge.low <= 0 and not _too_short(duel)


def _misjudges(top: Level, first_moves: list[FirstMove]) -> bool:
    """Whether, of two seats, the bots expect one to do better and then the other clearly does."""
    if len(top.seats) != 2 or top.favoured is None or not first_moves or top.seats[1 - top.favoured].mean > 0:
        return False
    return first_moves[0].value * (1 if top.favoured == 0 else -1) <= -_CLEARLY


def _disagree(top: Level) -> bool:
    """Whether one bot's games against itself clearly favour the first of two seats, and another's the second."""
    pairs = [seats for seats in top.by_bot if len(seats) == 2]
    return any(one.low > other.high for one, other in pairs) and any(other.low > one.high for one, other in pairs)
