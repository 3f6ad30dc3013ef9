"""The running totals of a tournament. They take 8 bytes a game, to tell games apart, and nothing else that grows."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from polyzero.runtime.records import Forfeit
from polyzero.tournaments.ratings import Comparisons
from polyzero.tournaments.schedule import Pairing
from polyzero.tournaments.statistics import Estimate, Moments, pooled_estimate

OUTCOMES = ("wins", "draws", "losses", "timeouts")


@dataclass(frozen=True)
class Results:
    """Some of one pairing's games, in their order."""

    pairing: int
    returns: np.ndarray  # [games, seats], or in a game of teams [games, teams]
    timeouts: np.ndarray  # [games] bool
    keys: np.ndarray  # [games] uint64: equal only for games that went the same way
    lines: Sequence[str] = ()  # their records, if any are kept
    forfeits: Sequence[Forfeit | None] = ()  # with seats as in `returns`

    def __len__(self) -> int:
        return len(self.returns)

    def __getitem__(self, games: slice) -> "Results":
        arrays = self.returns[games], self.timeouts[games], self.keys[games]
        return Results(self.pairing, *arrays, self.lines[games], self.forfeits[games])


class Tally:
    """Takes each pairing's games in order. Those of a round count toward estimates once the round is complete."""

    def __init__(self, players: int, pairings: Sequence[Pairing], games: int, *, bounded: bool) -> None:
        """`bounded` returns lie within -1 to 1, and the others are scores."""
        self._pairings, self._games, self._bounded = pairings, games, bounded
        self.played = [0] * len(pairings)
        self.timeouts = 0
        self.outcomes = np.zeros((players, len(OUTCOMES)), np.int64)
        self.cross = np.zeros((players, players, len(OUTCOMES)), np.int64)  # of the first player against the second
        self.forfeits = [Counter[str]() for _ in range(players)]  # by cause
        self.comparisons = [Comparisons(pairing.members) for pairing in pairings]
        self._keys = array("Q")
        self._open_rounds = [np.zeros((0, len(pairing.table))) for pairing in pairings]
        # By player and seat, where None stands for all, and then by pairing.
        self._returns: dict[tuple[int | None, int | None], dict[int, Moments]] = defaultdict(
            partial(defaultdict, partial(Moments, 2))
        )

    @property
    def games(self) -> int:
        return len(self._keys)

    def distinct_games(self) -> int:
        return len(np.unique(np.array(self._keys)))

    def mean_return(self, player: int | None = None, seat: int | None = None) -> Estimate:
        """That of a player, of a seat, or of a player in a seat."""
        return pooled_estimate(list(self._returns[player, seat].values()), bounded=self._bounded)

    def add(self, results: Results) -> None:
        index, pairing = results.pairing, self._pairings[results.pairing]
        games = range(self.played[index], self.played[index] + len(results))
        self._count_games(results, pairing.seating(games))

        returns = np.concatenate([self._open_rounds[index], results.returns])
        whole = len(returns) - (0 if games.stop == self._games else len(returns) % pairing.round_size)
        self._open_rounds[index] = returns[whole:].copy()
        if whole:
            first, starts = games.stop - len(returns), np.arange(0, whole, pairing.round_size)
            self._count_rounds(index, pairing.seating(range(first, first + whole)), returns[:whole], starts)

    def add_rounds(self, results: Results, seating: np.ndarray, starts: np.ndarray) -> None:
        """Games that kept to no schedule, with their `seating` [games, seats] and the first game of each round."""
        self._count_games(results, seating)
        self._count_rounds(results.pairing, seating, results.returns, starts)

    def _count_games(self, results: Results, seating: np.ndarray) -> None:
        self.played[results.pairing] += len(results)
        self.timeouts += int(results.timeouts.sum())
        self._keys.extend(results.keys.tolist())
        self._count_outcomes(self._pairings[results.pairing], seating, results)
        for table, forfeit in zip(seating, results.forfeits, strict=False):
            if forfeit:
                self.forfeits[table[forfeit.seat]][forfeit.cause] += 1

    def _count_outcomes(self, pairing: Pairing, seating: np.ndarray, results: Results) -> None:
        """A player with several seats is judged by its best. Where all end level, all may have won or lost together."""
        returns = results.returns
        best = {player: np.where(seating == player, returns, -np.inf).max(1) for player in pairing.members}
        top, level = returns.max(1), returns.max(1) == returns.min(1)
        shared = np.sign(top) * self._bounded
        for player, own in best.items():
            self.outcomes[player] += _counts(np.where(level, shared, np.where(own == top, 1, -1)), results.timeouts)
            for other in best.keys() - {player}:
                self.cross[player, other] += _counts(np.sign(own - best[other]), results.timeouts)

    def _count_rounds(self, index: int, seating: np.ndarray, returns: np.ndarray, starts: np.ndarray) -> None:
        pairing, comparisons = self._pairings[index], self.comparisons[index]

        def add(player: int | None, seat: int | None, values: np.ndarray, counted: np.ndarray) -> None:
            rows = np.add.reduceat(np.stack([values * counted, counted], axis=1), starts)
            self._returns[player, seat][index].add(rows[rows[:, 1] > 0])

        every = np.ones(len(returns))
        for seat in range(len(pairing.table)):
            add(None, seat, returns[:, seat], every)
            for player in pairing.members:
                add(player, seat, returns[:, seat], seating[:, seat] == player)
        for player in pairing.members:
            add(player, None, returns.mean(1, where=seating == player), every)
        comparisons.add(np.add.reduceat(comparisons.rows(seating, returns), starts))


def _counts(signs: np.ndarray, timeouts: np.ndarray) -> np.ndarray:
    """How many games there were of each of OUTCOMES."""
    return np.bincount(np.where(timeouts, 3, 1 - signs).astype(np.int64), minlength=len(OUTCOMES))
