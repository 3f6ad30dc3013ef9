"""What a network makes of positions by itself, with no search. In a game with secrets that is how a bot plays."""

from typing import NamedTuple

import numpy as np

from polyzero.jit import compiled
from polyzero.jit.kernels import Kernel
from polyzero.jit.pointers import address, call, scratch
from polyzero.runtime import batch, secrets
from polyzero.runtime.engine import Engine
from polyzero.runtime.game import Game
from polyzero.search.evaluators import Evaluator

_MARGIN = 1e-9  # keeps a draw within its row, whatever the rounding


class Policy(NamedTuple):
    """A probability for each legal move of some unfinished states."""

    moves: np.ndarray  # [states, max legal] int32, padded with 0
    counts: np.ndarray  # [states]
    odds: np.ndarray  # [states, max legal], padded with 0

    @classmethod
    def uniform(cls, game: Game, states: np.ndarray) -> "Policy":
        moves, counts = np.zeros((len(states), game.max_legal), np.int32), np.zeros(len(states), np.int64)
        batch.legal(game.engine, states, moves, counts)
        return cls(moves, counts, (np.arange(game.max_legal) < counts[:, None]) / counts[:, None])

    @property
    def legal(self) -> np.ndarray:
        """[states, max legal] bool."""
        return np.arange(self.moves.shape[1]) < self.counts[:, None]


def information_states(game: Game, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One of each set of states that their mover cannot tell apart, and for every state the row of its set."""
    keys, rows = np.unique(secrets.information_keys(game, states), return_inverse=True)
    chosen = np.empty(len(keys), np.int64)
    chosen[rows] = np.arange(len(states))
    return states.take(chosen, axis=0), rows


def sampled(odds: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each of `rows`, a column drawn by that row of `odds` [states, max legal]."""
    totals = odds.cumsum(axis=1)
    bounds = (totals / totals[:, -1:] + np.arange(len(odds))[:, None]).ravel()  # each row's run from its number up by 1
    draws = rows + rng.uniform(_MARGIN, 1 - _MARGIN, len(rows))
    return np.searchsorted(bounds, draws) - rows * odds.shape[1]


def network_policy(game: Game, evaluator: Evaluator, states: np.ndarray) -> tuple[Policy, np.ndarray]:
    """With each seat's return to come as the mover sees it: [states, players], the mover's first."""
    policy = Policy.uniform(game, states)
    evaluator.reset()
    if evaluator.kernel.address:
        logits, values = np.zeros(policy.moves.shape, np.float32), np.zeros((len(states), game.players), np.float32)
        _evaluate(game.engine, evaluator.kernel, states, policy.moves, policy.counts, logits, values)
    else:
        by_action, values = evaluator.evaluate(states)
        logits = by_action[np.arange(len(states))[:, None], policy.moves]
    logits = np.where(policy.legal, logits.astype(np.float64), -np.inf)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return Policy(policy.moves, policy.counts, weights / weights.sum(axis=1, keepdims=True)), values


@compiled
def _evaluate(
    engine: Engine,
    kernel: Kernel,
    states: np.ndarray,
    moves: np.ndarray,
    counts: np.ndarray,
    logits: np.ndarray,
    values: np.ndarray,
) -> None:
    stream = scratch(1, np.uint64)
    for row in range(len(states)):
        asked = (kernel.context, address(states[row]), address(moves[row]), counts[row])
        call(kernel.address, (*asked, address(logits[row]), address(values[row]), address(stream)))
