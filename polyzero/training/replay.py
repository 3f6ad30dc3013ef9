"""The replay buffer: a ring of samples, from which batches are drawn under random symmetries."""

from typing import NamedTuple

import numpy as np

from polyzero.jit import compiled
from polyzero.runtime import batch, dynamics
from polyzero.runtime.encoding import without
from polyzero.runtime.engine import Engine
from polyzero.runtime.game import Game
from polyzero.selfplay.samples import sample_dtype

#: The window never shrinks below this many samples, or the net would learn a few games by heart.
LEAST_WINDOW = 5_000


class Batch(NamedTuple):
    observations: np.ndarray  # [samples, observation size]
    moves: np.ndarray  # [samples, most legal]: the legal moves, padded with 0
    policy: np.ndarray  # [samples, most legal]: their targets, padded with -1
    values: np.ndarray  # [samples, players], from the mover


class Replay:
    """Samples are numbered from the start of the run. Those from `first` to below `total` are held."""

    def __init__(self, game: Game, capacity: int, window: float, unread: tuple[str, ...] = ()) -> None:
        """The `unread` features are left out of observations."""
        self._game, self._share, self._encoding = game, window, without(game.encoding, unread)
        self._by_move = np.full(game.actions, -1, np.float32)
        self._ring = np.zeros(capacity, sample_dtype(game))
        self.first = self.total = 0

    @property
    def dtype(self) -> np.dtype:
        return self._ring.dtype

    @property
    def capacity(self) -> int:
        return len(self._ring)

    def __len__(self) -> int:
        return self.total - self.first

    def add(self, samples: np.ndarray) -> None:
        self.total += len(samples)
        kept = samples[-len(self._ring) :]
        self._ring[np.arange(self.total - len(kept), self.total) % len(self._ring)] = kept
        window = min(len(self._ring), max(LEAST_WINDOW, int(self._share * self.total)))
        self.first = max(self.first, self.total - window)

    def since(self, number: int) -> np.ndarray:
        """The samples from that number on, as far as they are held."""
        return self._ring[np.arange(max(number, self.first), self.total) % len(self._ring)]

    def draw(self, size: int, rng: np.random.Generator) -> Batch:
        game, samples = self._game, self._ring.take(rng.integers(self.first, self.total, size), mode="wrap")
        states, listed, shares = (samples[name].copy() for name in ("state", "moves", "policy"))
        symmetries, images = rng.integers(len(game.engine.move_images), size=size), np.empty_like(states)
        moves, policy = np.zeros((size, game.max_legal), np.int32), np.full((size, game.max_legal), -1, np.float32)
        most = _unfold(game.engine, states, listed, shares, symmetries, self._by_move, images, moves, policy)
        observations = np.empty((size, game.observation_size), np.float32)
        batch.observe(game.engine, self._encoding, images, observations)
        return Batch(observations, moves[:, :most], policy[:, :most], samples["values"].copy())


@compiled
def _unfold(
    engine: Engine,
    states: np.ndarray,
    listed: np.ndarray,
    shares: np.ndarray,
    symmetries: np.ndarray,
    by_move: np.ndarray,
    out: np.ndarray,
    moves: np.ndarray,
    policy: np.ndarray,
) -> int:
    """Fill in each sample's image, moves and policy, and return the most moves of any. `by_move` stays all -1."""
    most = 0
    for row in range(len(states)):
        images = engine.move_images[symmetries[row]]
        dynamics.transform(engine, states[row], symmetries[row], out[row])
        count = dynamics.legal(engine, out[row], moves[row])
        known, left = min(count, listed.shape[1]), 1.0
        for slot in range(known):
            by_move[images[listed[row, slot]]] = shares[row, slot]
            left -= shares[row, slot]
        for offset in range(count):
            share = by_move[moves[row, offset]]
            policy[row, offset] = share if share >= 0 else max(left, 0) / max(count - known, 1)
        for slot in range(known):
            by_move[images[listed[row, slot]]] = -1
        most = max(most, count)
    return most
