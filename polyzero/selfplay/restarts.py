"""Where self-play's next games begin.

Games from the start soon repeat each other, and most of their positions are decided. A net learns more from the
alternatives in positions that it misjudged, and from openings that it would never choose.
"""

import numpy as np

from polyzero.envs import VectorEnv, scattered
from polyzero.runtime.batch import SKIP
from polyzero.runtime.game import Game
from polyzero.search.summary import Summary

_KEPT = 4000  # forks
_NOTED = 1 / 4  # forks for each decision
_DECIDED = 0.1  # a value within this share of the range from the least or the most return
_OPENINGS = 1 / 4  # of the restarts
_OPENING_MOVES = 12  # at most
_OPENINGS_AT_ONCE = 256


class Restarts:
    """Remembers forks, each a position and a move from it, and moves a `share` of new games to one or to an opening."""

    def __init__(self, game: Game, share: float, rng: np.random.Generator) -> None:
        self._game, self._share, self._rng = game, share, rng
        self._states, self._moves = np.zeros((_KEPT, game.dtype.itemsize), np.uint8), np.zeros(_KEPT, np.int64)
        self._noted = 0
        self._openings = self._states[:0]

    def note(self, states: np.ndarray, found: Summary, estimates: np.ndarray) -> None:
        """Keep some moves that leave the game open, by the square of how far the search corrected the net there."""
        least, most = self._game.engine.least_return, self._game.engine.most_return
        margin = _DECIDED * (most - least)
        undecided = (least + margin < found.q) & (found.q < most - margin) & (found.visits > 0)
        surprise = found.values[np.arange(len(states)), self._game.movers(states)] - estimates
        weights = (undecided * np.where(found.proven, 0.0, surprise**2)[:, None]).ravel()
        if weights.any():
            picks = self._rng.choice(len(weights), round(_NOTED * len(states) + 0.5), p=weights / weights.sum())
            slots = (self._noted + np.arange(len(picks))) % _KEPT
            self._states[slots], self._moves[slots] = states[picks // found.q.shape[1]], found.moves.ravel()[picks]
            self._noted += len(picks)

    def redirect(self, env: VectorEnv, rows: np.ndarray) -> np.ndarray:
        """Move some of the new games in `rows` elsewhere, and give their rows."""
        rows = rows[self._rng.random(len(rows)) < self._share]
        opened = (self._rng.random(len(rows)) < _OPENINGS) | (self._noted == 0)
        if opened.any():
            env.put(rows[opened], self._take_openings(opened.sum()))
        if not opened.all():
            forked, moves = rows[~opened], np.full(env.games, SKIP)
            picks = self._rng.integers(min(self._noted, _KEPT), size=len(forked))
            moves[forked] = self._moves[picks]
            env.put(forked, self._states[picks])
            env.step(moves)
        return rows

    def _take_openings(self, count: int) -> np.ndarray:
        if len(self._openings) < count:
            depth = min(_OPENING_MOVES, self._game.profile.length / 2)
            seed = int(self._rng.integers(2**53))
            self._openings = scattered(self._game, count + _OPENINGS_AT_ONCE, seed, depth).states
        taken, self._openings = self._openings[:count], self._openings[count:]
        return taken
