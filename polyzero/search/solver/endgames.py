"""Exact results for whole batches of positions, as far as a small budget of work reaches.

Self-play uses it: near the end of a sharp game a solver is both cheaper and surer than a search with a young network.
"""

import numpy as np

from polyzero.games import engine as rules
from polyzero.games.engine import Engine
from polyzero.games.game import Game
from polyzero.jit import compiled, inlined
from polyzero.jit.pointers import copy
from polyzero.search.solver import probe as probes
from polyzero.search.solver.keys import keying
from polyzero.search.solver.probe import Workspace, advance
from polyzero.search.solver.table import Table

_TABLE_BYTES = 2**28
_HALF = 0.5  # tells a win from a draw, and a draw from a loss
_PLIES = 1024  # later plies share the last one's record
_SELDOM = 0.03  # a ply where solving has failed so far is still tried this often


class Endgames:
    """It learns at which plies solving tends to succeed, and spends little on the others. The table is kept."""

    def __init__(self, game: Game, nodes: int) -> None:
        """`nodes` is the most work for one position."""
        self._game, self._nodes, self._table = game, nodes, Table(_TABLE_BYTES)
        self._space = probes.workspace(game.engine, keying(game))
        self._success = np.full(_PLIES, 0.1)

    def values(self, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """[states, max legal]: the exact return of each legal move for its mover, or NaN."""
        game, plies = self._game, np.minimum(self._game.fields(states)["ply"], _PLIES - 1)
        rows = np.flatnonzero(rng.random(len(states)) < _SELDOM + 2 * self._success[plies])
        known, solved = np.full((len(states), game.max_legal), np.nan, np.float32), np.zeros(len(states))
        moves = np.zeros(game.max_legal, np.int32)
        _solve(game.engine, self._space, self._table.entries, states, rows, self._nodes, moves, known, solved)
        self._table.make_room(int(self._space.probe[0]["stored"]))
        tries, successes = np.bincount(plies[rows], minlength=_PLIES), np.bincount(plies[rows], solved[rows], _PLIES)
        self._success += (successes - tries * self._success) / (tries + 16)
        return known


@compiled
def _solve(
    engine: Engine,
    space: Workspace,
    entries: np.ndarray,
    states: np.ndarray,
    rows: np.ndarray,
    nodes: int,
    moves: np.ndarray,
    known: np.ndarray,
    solved: np.ndarray,
) -> None:
    """A position counts only if all its moves are solved, or the easy proofs would tilt the policy toward them."""
    for row in rows:
        last_node, solved[row] = space.probe[0].nodes + nodes, 1
        for offset in range(rules.legal(engine, states[row], moves)):
            known[row, offset] = _value(engine, space, entries, states[row], moves[offset], last_node)
            if np.isnan(known[row, offset]):
                known[row], solved[row] = np.nan, 0
                break


@inlined
def _value(
    engine: Engine, space: Workspace, entries: np.ndarray, state: np.ndarray, move: int, last_node: int
) -> float:
    """A move's exact return, if two probes for seat 0 pin it down before `last_node`. Otherwise NaN."""
    probe, low, high = space.probe[0], -1.0, 1.0
    for threshold in (_HALF, -_HALF):
        if low < threshold <= high and probe.zero_sum:
            probe.status, probe.level, probe.hero, probe.horizon = probes.RUNNING, -1, 0, probes.TIMEOUT
            probe.threshold, probe.room = threshold, engine.move_limit - rules.header(state).ply
            copy(space.states[0], state)
            space.moves[0, 0] = move
            advance(engine, space, entries, last_node - probe.nodes)
            if probe.status != probes.ANSWERED:
                return np.nan
            bound = np.float64(space.frames[0].best)
            low, high = (max(low, bound), high) if bound >= threshold else (low, min(high, bound))
    return (-low if rules.mover(state) else low) if low == high else np.nan
