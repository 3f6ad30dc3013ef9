"""Thousands of games stepped in one call."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from polyzero.errors import UserError, require_range
from polyzero.jit.random import streams
from polyzero.runtime import batch
from polyzero.runtime.game import Game

MAX_GAMES = 2**20
MAX_BYTES = 2**32


class Step(NamedTuple):
    """What one step did to each game."""

    rewards: np.ndarray  # [games, players] float32: what each seat earned by it
    finished: np.ndarray  # [games] bool
    timed_out: np.ndarray  # [games] bool: finished by the move limit
    returns: np.ndarray  # [games, players] float64: each seat's total, which is final where the game finished


class VectorEnv:
    """A batch of games. Every array is contiguous NumPy, which `torch.from_numpy` takes without a copy.

    `seed` is one number for the batch, or one for each game. A game with the seed s has the chance of
    `Position.start(game, s)`. With `auto_reset` a game that finishes starts again in the same step, with a new seed.
    """

    def __init__(self, game: Game, games: int, seed: int | Sequence[int] | np.ndarray = 0, auto_reset: bool = True):
        per_game = game.dtype.itemsize + 4 * game.max_legal + game.actions + 4 * game.observation_size
        require_range("games", games, 1, min(MAX_GAMES, MAX_BYTES // per_game))
        self.game, self.games, self.auto_reset = game, games, auto_reset
        self.states = np.zeros((games, game.dtype.itemsize), np.uint8)
        self.legal_moves = np.zeros((games, game.max_legal), np.int32)  # the first `legal_counts` of each row
        self.legal_counts = np.zeros(games, np.int64)
        self.seeds = np.zeros(games, np.uint64)
        self._streams = np.zeros(games, np.uint64)
        self._seeder = np.random.default_rng(seed)
        self.reset(seeds=None if np.ndim(seed) == 0 else seed)

    def reset(self, rows: ArrayLike | None = None, seeds: ArrayLike | None = None) -> None:
        """Start new games in `rows`, or in all."""
        rows = np.arange(self.games) if rows is None else np.arange(self.games)[np.asarray(rows)].reshape(-1)
        self.seeds[rows] = self._seeder.integers(2**53, size=len(rows)) if seeds is None else seeds
        self._streams[rows] = streams(self.seeds[rows])
        batch.start(self.game.engine, self.states, self._streams, self.legal_moves, self.legal_counts, rows)

    def put(self, rows: ArrayLike, states: np.ndarray) -> None:
        """Let the games in `rows` go on from `states` [rows, bytes], each with the stream of chance that it has."""
        self.states[np.asarray(rows)] = states
        batch.legal(self.game.engine, self.states, self.legal_moves, self.legal_counts)

    def step(self, moves: ArrayLike) -> Step:
        """Play one move in each game, or none where it is -1. If any move is illegal, nothing changes."""
        before, playing = self.returns, self.legal_counts > 0
        self.play(moves)
        returns, finished = self.returns, playing & (self.legal_counts == 0)
        timed_out = finished & self.game.fields(self.states)["timeout"]
        if self.auto_reset and finished.any():
            self.reset(np.flatnonzero(finished))
        return Step((returns - before).astype(np.float32), finished, timed_out, returns)

    def play(self, moves: ArrayLike) -> None:
        """As `step`, but faster: it reports nothing, and starts no new games."""
        chosen = np.asarray(moves)
        if chosen.shape != (self.games,) or chosen.dtype.kind not in "iu":
            raise UserError(f"step() takes {self.games} whole numbers, not {chosen.dtype} of shape {chosen.shape}.")
        chosen = chosen.astype(np.int64)
        bad = batch.step(self.game.engine, self.states, self._streams, self.legal_moves, self.legal_counts, chosen)
        if bad >= 0:
            raise UserError(f"move {chosen[bad]} is not legal in game {bad}.")

    def observe(self) -> np.ndarray:
        """[games, observation size] float32: each game as its mover's network sees it."""
        out = np.empty((self.games, self.game.observation_size), np.float32)
        batch.observe(self.game.engine, self.game.encoding, self.states, out)
        return out

    def legal_mask(self) -> np.ndarray:
        """[games, actions] bool."""
        rows, columns = np.nonzero(np.arange(self.game.max_legal) < self.legal_counts[:, None])
        mask = np.zeros((self.games, self.game.actions), bool)
        mask[rows, self.legal_moves[rows, columns]] = True
        return mask

    def random_moves(self, rng: np.random.Generator) -> np.ndarray:
        """[games]: a legal move for each game, or -1 where it has finished."""
        picks = (rng.random(self.games) * self.legal_counts).astype(np.int64)
        return np.where(self.legal_counts > 0, self.legal_moves[np.arange(self.games), picks], batch.SKIP)

    @property
    def movers(self) -> np.ndarray:
        """[games] int64: the seat that moves next."""
        return self.game.movers(self.states)

    @property
    def returns(self) -> np.ndarray:
        """[games, players] float64: what each seat has earned so far."""
        return self.game.returns(self.states)


def scattered(game: Game, games: int, seed: int, depth: float | None = None) -> VectorEnv:
    """Games that random play has brought to all stages, or to fewer than `depth` decisions."""
    env, rng = VectorEnv(game, games, seed), np.random.default_rng(seed)
    depths = rng.integers(max(round(depth or game.profile.length), 1), size=games)
    for made in range(depths.max()):
        env.step(np.where(made < depths, env.random_moves(rng), batch.SKIP))
    return env
