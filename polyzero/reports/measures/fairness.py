"""Results by seat at one strength, and the verdict that they support."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from polyzero.reports.intervals import Clusters, numbered, stands_out
from polyzero.reports.population import has_opponents
from polyzero.reports.self_play import Games, canonical
from polyzero.runtime.game import Game
from polyzero.tournaments.statistics import Estimate

Verdict = Literal["alone", "together", "favoured", "draw", "timeouts", "level", "unclear"]

#: An edge matters from here on: 55% of the points between two players. Seats are level if no edge can be twice that.
MATTERS = 0.1
#: Shares of drawn games: from which the rest decide nothing, and from which the game is a dead draw.
MOSTLY_DRAWN, DEAD_DRAW = 2 / 3, 0.9


@dataclass(frozen=True)
class Level:
    """Self-play at one strength."""

    player: Literal["beginner", "bots"]
    sims: int
    games: int
    distinct_games: int
    effective_games: float
    margin: float  # within which a move counted as near-best
    seats: list[Estimate]  # mean returns
    edges: list[Estimate]  # each seat's return less the mean of all; scores are in units of a game's usual margin
    imbalance: Estimate  # how far the seat that is furthest from even lies from it, as an edge
    by_bot: list[list[Estimate]]  # for each bot, the seats' mean returns in its games against itself
    wins: list[Estimate]  # the share of games that each seat won, alone, with its team or with all others
    draws: Estimate  # timeouts aside
    timeouts: Estimate
    verdict: Verdict
    favoured: int | None  # a seat


def level(game: Game, games: Games, player: Literal["beginner", "bots"] = "bots") -> Level:
    returns, clusters = games.returns, games.clusters(game)
    on_top = returns == returns.max(axis=1, keepdims=True)
    # Where all seats end alike without a score, they may have won or lost together.
    shared = np.sign(returns[:, 0]) * (not game.spec.scored)
    alone = on_top[:, game.rivals.captains].sum(axis=1, keepdims=True) == 1
    won = np.where(on_top.all(axis=1, keepdims=True), shared[:, None] > 0, on_top & alone)
    drawn = on_top.all(axis=1) & (shared == 0) & has_opponents(game)
    edges = _edges(game, games, clusters)
    verdict, favoured = _verdict(game, edges, clusters, drawn, games.timeouts)
    own_games = [(games.bots == bot).all(axis=1) for bot in np.unique(games.bots)]
    return Level(
        player=player,
        sims=games.sims,
        games=len(games),
        distinct_games=len(games) if game.has_chance else len(set(numbered(canonical(game, m) for m in games.moves))),
        effective_games=clusters.effective,
        margin=games.margin,
        seats=mean_returns(game, returns, clusters),
        edges=edges,
        imbalance=_furthest(edges),
        by_bot=[mean_returns(game, returns[own], clusters[own]) if own.any() else [] for own in own_games],
        wins=[clusters.share(seat) for seat in won.T],
        draws=clusters.share(drawn & ~games.timeouts),
        timeouts=clusters.share(games.timeouts),
        verdict=verdict,
        favoured=favoured,
    )


def mean_returns(game: Game, returns: np.ndarray, clusters: Clusters) -> list[Estimate]:
    """For each column of `returns` [games, seats]."""
    if game.spec.scored:
        return [clusters.amount(seat) for seat in returns.T]
    return [clusters.mean(seat).within(game.kind.least_return, game.kind.most_return) for seat in returns.T]


def usual_margin(game: Game, games: Games) -> float:
    """The return that is an edge of 1."""
    return float(np.abs(games.edges(game)).max(axis=1).mean()) or 1.0 if game.spec.scored else 1.0


def _edges(game: Game, games: Games, clusters: Clusters) -> list[Estimate]:
    if not game.spec.scored:
        return [clusters.mean(seat, bounded=bool(np.abs(seat).max() <= 1)) for seat in games.edges(game).T]
    usual = usual_margin(game, games)
    return [clusters.mean(seat / usual, bounded=False).within(-1.0, 1.0) for seat in games.edges(game).T]


def _furthest(edges: list[Estimate]) -> Estimate:
    low = max(max(edge.low, -edge.high, 0.0) for edge in edges)
    high = max(max(edge.high, -edge.low) for edge in edges)
    return Estimate(max(abs(edge.mean) for edge in edges), low, high, edges[0].games)


def _verdict(
    game: Game, edges: list[Estimate], clusters: Clusters, drawn: np.ndarray, timeouts: np.ndarray
) -> tuple[Verdict, int | None]:
    if not has_opponents(game):
        return "alone" if game.players == 1 else "together", None
    # Equal scores are no draw unless one player's gain is the other's loss.
    draws = (drawn & ~timeouts).mean() * game.zero_sum_between_rivals
    if draws >= MOSTLY_DRAWN:
        return "draw", None
    if (drawn & timeouts).mean() > 0.5:
        return "timeouts", None
    comparisons = 1 if len(game.rivals) == 2 else len(game.rivals)  # two rivals' results are one figure
    if any(abs(edge.mean) >= MATTERS and stands_out(edge, comparisons, clusters.count) for edge in edges):
        return "favoured", int(np.argmax([edge.mean for edge in edges]))
    if draws > 0.5:
        return "draw", None
    furthest = _furthest(edges)
    return "level" if furthest.mean < MATTERS and furthest.high <= 2 * MATTERS else "unclear", None
