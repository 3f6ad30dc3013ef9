"""Whether more strength is likely to change a verdict."""

from typing import Literal

from polyzero.reports.intervals import difference
from polyzero.reports.measures.fairness import MATTERS, Level
from polyzero.reports.measures.first_moves import FirstMove
from polyzero.reports.population import has_opponents, won_or_lost
from polyzero.runtime.game import Game
from polyzero.tournaments.statistics import Estimate

#: `moving`: the result changed with the last gain in strength. `open`: it did not, but that shows too little.
Trend = Literal["proven", "settled", "moving", "open"]

_FEWEST_BOTS = 3
_NEARLY_ALL, _MOST = 0.8, 0.5  # edges: 90% and 75% of the points
_ALL_DRAWN = 0.95


def trend(game: Game, levels: list[Level], first_moves: list[FirstMove], per_doubling: Estimate | None = None) -> Trend:
    """`levels` are those of the bots, the weakest first. `per_doubling` is what thought gained them in matches."""
    if len(levels) < 2:
        return "open"
    *_, below, top = levels
    if _moves(game, below, top, per_doubling):
        return "moving"
    if len(top.by_bot) < _FEWEST_BOTS or top.verdict in ("unclear", "timeouts"):
        return "open"
    if game.players == 2 and won_or_lost(game) and not game.has_chance:
        return "settled" if _looks_solved(levels, first_moves) else "open"
    return "settled" if (below.verdict, below.favoured) == (top.verdict, top.favoured) else "open"


def _moves(game: Game, below: Level, top: Level, per_doubling: Estimate | None) -> bool:
    if not has_opponents(game):
        # The same deals at two strengths show a gain that the spread between bots hides in the levels.
        least = MATTERS / 2 * (abs(top.seats[0].mean) if game.spec.scored else 1)
        gains = per_doubling is not None and per_doubling.low > 0 and 2 * per_doubling.mean >= least
        return gains or _changed(below.seats[0], top.seats[0], least)
    pairs = [*zip(below.edges, top.edges, strict=True), (below.draws, top.draws)]
    return any(_changed(before, after, MATTERS) for before, after in pairs) and not _only_surer(below, top)


def _changed(before: Estimate, after: Estimate, least: float) -> bool:
    change = difference(after, before)
    return abs(change.mean) >= least and not change.low <= 0 <= change.high


def _only_surer(below: Level, top: Level) -> bool:
    """Whether the change just bears out a verdict that was already there."""
    if (below.verdict, below.favoured) != (top.verdict, top.favoured):
        return False
    return top.draws.mean > below.draws.mean if top.verdict == "draw" else top.imbalance.mean > below.imbalance.mean


def _looks_solved(levels: list[Level], first_moves: list[FirstMove]) -> bool:
    """Without chance, one side can force a win or both a draw. Until play is that one-sided, it has further to go."""
    *_, below, top = levels
    if top.verdict == "draw":
        return len(levels) > 2 and all(level.draws.mean >= _ALL_DRAWN for level in levels)
    if top.favoured is None or not first_moves:
        return False
    seat, best = top.favoured, first_moves[0]
    expected = best.least if seat == 0 else -max(move.most for move in first_moves)
    own_games = [seats[seat].mean for seats in top.by_bot if seats]
    agreed = min(expected, top.edges[seat].low, below.edges[seat].mean, *own_games) >= _MOST
    return agreed and top.edges[seat].mean >= _NEARLY_ALL
