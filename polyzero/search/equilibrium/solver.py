"""Best responses and equilibria in a game's sequence form. `odds` are [sequences], as `Tree.odds` gives them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from polyzero.search.equilibrium.tree import Level, Tree

_PRECISION = 1e-5  # of the largest return
_PRECISE_POSITIONS = 10_000  # in a larger tree the value is rougher in proportion, or its last digit would take minutes
_CHECK_EVERY = 50  # iterations


class Equilibrium(NamedTuple):
    value: float  # for the first seat
    error: float  # the true value is proven to lie within this of it
    converged: bool


def has_value(tree: Tree) -> bool:
    """Whether all equilibria give the same returns, as they do between two seats whose returns have a constant sum."""
    return tree.game.players == 2 and bool(np.ptp(tree.returns.sum(axis=1)) <= 1e-9 * np.abs(tree.returns).max())


def gains(tree: Tree, odds: np.ndarray) -> np.ndarray:
    """[seats]: the gain of a best response while the others keep to `odds`. The mean is the exploitability."""
    plan = _plan(tree, odds)
    earnings = np.sum([_earnings(tree, plan, seat) for seat in range(tree.game.players)], axis=0)
    return np.maximum(_best_returns(tree, earnings) - _returns(tree, plan), 0)


def equilibrium(tree: Tree, stop: Callable[[float], bool | None] = lambda _: False) -> Equilibrium:
    """By predictive CFR+ (Farina et al. 2021). The tree must have a value. `stop` is told the error now and then."""
    regrets, last, average = np.zeros((3, tree.sequences))
    wanted = _PRECISION * max(1, tree.positions / _PRECISE_POSITIONS) * np.abs(tree.returns).max()
    seats, iteration = _seats(tree), 0
    odds = _matched(tree, regrets)
    while True:
        iteration += 1
        for seat in range(2):
            own, plan = seats == seat, _plan(tree, odds)
            np.copyto(last, _regrets(tree, odds, _earnings(tree, plan, seat)), where=own)
            np.copyto(regrets, np.maximum(regrets + last, 0), where=own)
            odds = _matched(tree, np.maximum(regrets + last, 0))
        average += (_plan(tree, odds) - average) * 3 / (iteration + 2)  # the weights grow as the square
        if iteration % _CHECK_EVERY == 0:
            most, others = _best_returns(tree, _earnings(tree, average, 0) + _earnings(tree, average, 1))
            least = tree.returns[0].sum() - others
            error = float(max(most - least, 0) / 2)
            if error <= wanted or stop(error):
                return Equilibrium(float(most + least) / 2, error, bool(error <= wanted))


def _seats(tree: Tree) -> np.ndarray:
    """[sequences]: whose each is."""
    movers = (np.repeat(tree.game.movers(level.states), level.counts) for level in tree.levels)
    return np.concatenate([np.arange(tree.game.players), *movers])


def _plan(tree: Tree, odds: np.ndarray) -> np.ndarray:
    """[sequences]: the probability that its seat makes all the moves of each."""
    plan = odds.copy()
    for level in tree.levels:
        plan[level.span] *= np.repeat(plan[level.parents], level.counts)
    return plan


def _returns(tree: Tree, plan: np.ndarray) -> np.ndarray:
    """[seats]"""
    return (tree.leaves.chance * plan[tree.leaves.sequences].prod(axis=1)) @ tree.returns


def _earnings(tree: Tree, plan: np.ndarray, seat: int) -> np.ndarray:
    """[sequences]: a seat's returns from the games that end after each, weighted by chance and the others' play."""
    earned, sequences = tree.leaves.chance * tree.returns[:, seat], tree.leaves.sequences
    for other in range(tree.game.players):
        if other != seat:
            earned *= plan[sequences[:, other]]
    return np.bincount(sequences[:, seat], earned, tree.sequences)


def _backed_up(tree: Tree, earnings: np.ndarray, worth: Callable[[Level, np.ndarray], np.ndarray]) -> np.ndarray:
    """Add to each sequence the `worth` of the information states that follow it, given that of their moves."""
    for level in reversed(tree.levels):
        np.add.at(earnings, level.parents, worth(level, earnings[level.span]))
    return earnings


def _best_returns(tree: Tree, earnings: np.ndarray) -> np.ndarray:
    """[seats]"""
    return _backed_up(tree, earnings, lambda level, moves: np.maximum.reduceat(moves, level.firsts))[
        : tree.game.players
    ]


def _regrets(tree: Tree, odds: np.ndarray, earnings: np.ndarray) -> np.ndarray:
    """[sequences]: by how much each move is better than the mix of its information state."""
    regrets = np.zeros(tree.sequences)

    def mixed(level: Level, moves: np.ndarray) -> np.ndarray:
        worth = np.add.reduceat(odds[level.span] * moves, level.firsts)
        regrets[level.span] = moves - np.repeat(worth, level.counts)
        return worth

    _backed_up(tree, earnings, mixed)
    return regrets


def _matched(tree: Tree, regrets: np.ndarray) -> np.ndarray:
    """Odds in proportion to the regrets, and even ones where there are none."""
    odds = np.ones(tree.sequences)
    for level in tree.levels:
        weights = regrets[level.span] + 1e-100
        odds[level.span] = weights / np.repeat(np.add.reduceat(weights, level.firsts), level.counts)
    return odds
