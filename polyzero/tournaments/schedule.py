"""Who meets whom, and who sits where. Players are numbered in the order given.

In a game of teams, a seat here is a whole team, which one player fills.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from polyzero.errors import UserError

MAX_PLAYERS = 256
MAX_PAIRINGS = 5_000


@dataclass(frozen=True)
class Pairing:
    """The players at one table. A round is the games of one opening, with everybody moving up a seat after each."""

    table: tuple[int, ...]  # by seat, in the first game; a player may fill several seats

    @cached_property
    def members(self) -> list[int]:
        return sorted(set(self.table))

    @property
    def round_size(self) -> int:
        return len(self.table) if len(self.members) > 1 else 1

    def seating(self, games: range) -> np.ndarray:
        """[games, seats]: the player in each seat of the games with these numbers."""
        rounds, turns = np.divmod(np.array(games, np.int64), self.round_size)
        places = (np.arange(len(self.table)) - turns[:, None]) % len(self.table)
        return np.take_along_axis(self._orders[rounds % len(self._orders)], places, axis=1)

    @cached_property
    def _orders(self) -> np.ndarray:
        """Rotating keeps who follows whom, so the rounds go through every order around the table."""
        return np.array([(self.table[0], *rest) for rest in dict.fromkeys(permutations(self.table[1:]))])


def round_robin(players: int, seats: int) -> list[Pairing]:
    """Every choice of players for the seats. If there are too few, the last fills the seats that are left."""
    if players <= seats:
        return [filled(range(players), seats)]
    if (count := math.comb(players, seats)) > MAX_PAIRINGS:
        raise UserError(
            f"players=: {players} players make {count:,} pairings, and the limit is {MAX_PAIRINGS:,}. "
            "Name fewer, or use schedule=gauntlet."
        )
    return [Pairing(table) for table in combinations(range(players), seats)]


def gauntlet(players: int, seats: int) -> list[Pairing]:
    """The first player against each of the others, which fills all the other seats."""
    if 1 in (players, seats):
        return round_robin(players, seats)
    return [filled((0, other), seats) for other in range(1, players)]


def ladder(checkpoints: int, others: int, seats: int) -> list[Pairing]:
    """Each of the first `checkpoints` players against those 1, 2, 4 ... places before it, and against the `others`.

    Neighbours are close enough in strength to measure well, and the long steps keep errors from adding up.
    """
    if seats == 1:
        return round_robin(checkpoints + others, seats)
    pairs = [(one, one - 2**step) for one in range(checkpoints) for step in range(one.bit_length())]
    pairs += [(one, checkpoints + other) for one in range(checkpoints) for other in range(others)]
    return [filled(pair, seats) for pair in pairs]


def filled(players: Sequence[int], seats: int) -> Pairing:
    return Pairing((*players, *[players[-1]] * (seats - len(players))))
