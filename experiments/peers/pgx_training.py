"""Gumbel AlphaZero (Danihelka et al. 2022) on Pgx and mctx, arranged for one CPU core.

Beyond the plain recipe it has a replay buffer, mirrored boards, a loss over legal moves and a falling learning rate.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from peers.pgx_search import COLUMNS, ROWS, Params, SelfPlay, fresh_params, predict

GAMES, BATCH, CAPACITY, REUSE, FEWEST = 128, 256, 60_000, 4, 1000
SAMPLE = np.dtype([("board", bool, (ROWS, COLUMNS, 2)), ("policy", "f4", (COLUMNS,)), ("result", "f4")])
_ADAMW = optax.adamw(1.0, weight_decay=1e-4)


@dataclass(frozen=True)
class Recipe:
    blocks: int
    width: int
    sims: int
    rate: float


class _Memory:
    """The positions of games in progress, and a ring of those whose result is known."""

    def __init__(self) -> None:
        self.total, self._ring = 0, np.zeros(CAPACITY, SAMPLE)
        self._open, self._plies = np.zeros((GAMES, ROWS * COLUMNS), SAMPLE), np.zeros(GAMES, int)

    def note(self, boards: np.ndarray, policies: np.ndarray, rewards: np.ndarray, ended: np.ndarray) -> None:
        latest = (np.arange(GAMES), self._plies)
        self._open["board"][latest], self._open["policy"][latest] = boards, policies
        self._plies += 1
        for game in np.flatnonzero(ended):
            samples = self._open[game, : self._plies[game]]
            samples["result"] = rewards[game] * (-1) ** np.arange(len(samples))[::-1]
            self._ring[(self.total + np.arange(len(samples))) % CAPACITY] = samples
            self.total, self._plies[game] = self.total + len(samples), 0

    def draw(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        samples = self._ring[rng.integers(np.clip(self.total, 1, CAPACITY), size=BATCH)]
        mirrored = samples[: BATCH // 2]
        mirrored["board"], mirrored["policy"] = mirrored["board"][:, :, ::-1], mirrored["policy"][:, ::-1]
        return {name: samples[name] for name in SAMPLE.names}


def _loss(params: Params, batch: dict[str, Array]) -> Array:
    logits, values = predict(params, batch["board"])
    full = batch["board"].any(axis=-1).all(axis=1)
    surprise = optax.softmax_cross_entropy(jnp.where(full, -1e9, logits), batch["policy"])
    return jnp.mean(surprise + jnp.square(values - batch["result"]))


@jax.jit
def _learn(params: Params, adam: Any, batch: dict[str, Array], rate: float) -> tuple[Params, Any]:
    changes, adam = _ADAMW.update(jax.grad(_loss)(params, batch), adam, params)
    return jax.tree.map(lambda weight, change: weight + rate * change, params, changes), adam


def train(recipe: Recipe, marks: list[float], seed: int) -> Iterator[tuple[float, Params]]:
    """The CPU seconds and the network at each of `marks`. Neither compiling nor the caller's time is counted."""
    params, rng = fresh_params(recipe.blocks, recipe.width, seed), np.random.default_rng(seed)
    adam, memory, play = _ADAMW.init(params), _Memory(), SelfPlay(GAMES, recipe.sims, seed)
    for _ in range(2):
        memory.note(*play.step(params))
    jax.block_until_ready(_learn(*_learn(params, adam, memory.draw(rng), 0.0), memory.draw(rng), 0.0))
    spent, used = 0.0, 0
    for mark in marks:
        origin = time.process_time() - spent
        while spent < mark:
            if memory.total >= FEWEST and used < REUSE * memory.total:
                rate = recipe.rate * min(1.0, 0.03 + (1 - spent / marks[-1]) / 0.7)  # polyzero's schedule
                params, adam = jax.block_until_ready(_learn(params, adam, memory.draw(rng), rate))
                used += BATCH
            else:
                memory.note(*play.step(params))
            spent = time.process_time() - origin
        yield spent, params
