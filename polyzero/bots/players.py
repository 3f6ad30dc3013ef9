"""The kinds of player. Each chooses moves for a whole batch of states, and is never shown the real game's chance."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyzero.errors import UserError
from polyzero.jit import compiled
from polyzero.jit.pointers import address, copy
from polyzero.jit.random import streams
from polyzero.runtime import batch, dynamics
from polyzero.runtime.engine import Engine
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.search.policy import Policy
from polyzero.search.searcher import MAX_SIMS, Searcher
from polyzero.search.summary import Summary

_NODES_AT_ONCE = 2**22  # about how many edges one batch of trees may have
_HEURISTIC_DRAWS = 1000


class Player(ABC):
    spec: Any = None  # the `PlayerSpec` that builds it again, if it came from `load_bot`

    def __init__(self, game: Game, name: str) -> None:
        self.game, self.name = game, name
        self.rng = np.random.default_rng(0)

    def reseed(self, seed: Any) -> None:
        """Restart the player's own randomness."""
        self.rng = np.random.default_rng(seed)

    @abstractmethod
    def choose(self, states: np.ndarray) -> np.ndarray:
        """A move [games] for each of `states` [games, bytes], none of which is finished."""

    def move(self, position: Position) -> str:
        """The name of the move that the player makes in a position."""
        self._require_playable(position)
        return position.name(int(self.choose(position.state[None])[0]))

    def policy(self, position: Position) -> dict[str, float]:
        """The probability with which the player makes each legal move, by name.

        In a game with secrets it depends on the mover's view alone. A player that searches gives its choice 1.

        Example:
            >>> bot = polyzero.load_bot("shipped", "leduc")
            >>> sorted(bot.policy(polyzero.Position.start(bot.game)))
            ['call', 'raise']
        """
        self._require_playable(position)
        found = self.odds(position.state[None])
        odds = dict(zip(found.moves[found.legal].tolist(), found.odds[found.legal].tolist(), strict=True))
        return {position.name(move): odds[move] for move in position.legal}

    def odds(self, states: np.ndarray) -> Policy:
        """The same for `states` [games, bytes], none of which is finished."""
        policy = Policy.uniform(self.game, states)
        return policy._replace(odds=1.0 * (policy.legal & (policy.moves == self.choose(states)[:, None])))

    def _among(self, position: Position, moves: Iterable[int | str] | None) -> set[int] | None:
        among = None if moves is None else {position.parse(m) if isinstance(m, str) else int(m) for m in moves}
        if among is not None and not (among and among <= set(position.legal)):
            raise UserError("moves= must list one or more of the position's legal moves.")
        return among

    def _require_playable(self, position: Position) -> None:
        mine, theirs = ((game.name, game.options, game.swap) for game in (self.game, position.game))
        if mine != theirs or self.game.dtype != position.game.dtype:
            raise UserError(f"{self.name} plays {self.game}, not {position.game}.")
        if position.finished:
            raise UserError("the game is over, so there is no move to make.")


class RandomPlayer(Player):
    def choose(self, states: np.ndarray) -> np.ndarray:
        moves, counts, _ = self.odds(states)
        return moves[np.arange(len(states)), self.rng.integers(counts)].astype(np.int64)

    def odds(self, states: np.ndarray) -> Policy:
        return Policy.uniform(self.game, states)


class GreedyPlayer(Player):
    """Follows the game's own `heuristic`."""

    def choose(self, states: np.ndarray) -> np.ndarray:
        chosen, moves = np.zeros(len(states), np.int64), np.zeros(self.game.max_legal, np.int32)
        batch.greedy(self.game.engine, states, streams(self.rng.integers(2**63)), moves, states[0].copy(), chosen)
        return chosen

    def odds(self, states: np.ndarray) -> Policy:
        """Ties share evenly. If the heuristic draws from `rng`, they are the shares of many draws."""
        policy, stream = Policy.uniform(self.game, states), streams(0)
        odds, scores = np.zeros_like(policy.odds), np.full_like(policy.odds, -np.inf)
        for _ in range(_HEURISTIC_DRAWS):
            before = stream.copy()
            _heuristics(self.game.engine, states, stream, policy.moves, policy.counts, states[0].copy(), scores)
            best = policy.legal & (scores == scores.max(axis=1, keepdims=True))
            odds += best / best.sum(axis=1, keepdims=True)
            if stream == before:
                break
        return policy._replace(odds=odds / odds.sum(axis=1, keepdims=True))


@compiled
def _heuristics(
    engine: Engine,
    states: np.ndarray,
    stream: np.ndarray,
    moves: np.ndarray,
    counts: np.ndarray,
    spare: np.ndarray,
    scores: np.ndarray,
) -> None:
    for row in range(len(states)):
        for offset in range(counts[row]):
            if moves[row, offset] != engine.swap_move:
                copy(spare, states[row])
                score = address(scores[row, offset:])
                dynamics.run(engine.heuristic, spare, moves[row, offset], address(stream), score, 0)


@dataclass(frozen=True)
class MoveAnalysis:
    name: str
    visits: int
    prior: float
    value: float | None  # for the player to move, if the search tried it


@dataclass(frozen=True)
class Analysis:
    """Values are returns from this position on: -1 to 1, or the score still to come."""

    best: str
    value: float  # for the player to move
    values: list[float]  # for each seat
    proven: bool
    moves: list[MoveAnalysis]  # the best first
    line: list[str]  # the play that the search expects, as far as the first chance move


class SearchPlayer(Player):
    """Searches with a network or with rollouts, for `sims` simulations a move or, if given, for `seconds`."""

    def __init__(self, name: str, searcher: Searcher, sims: int, seconds: float | None = None) -> None:
        super().__init__(searcher.game, name)
        self.searcher, self.sims, self.seconds = searcher, sims, seconds

    def reseed(self, seed: Any) -> None:
        self.rng = self.searcher.rng = np.random.default_rng(seed)

    def choose(self, states: np.ndarray) -> np.ndarray:
        return self.search(states, skip_forced=True).best

    def search(self, states: np.ndarray, *, skip_forced: bool = False) -> Summary:
        """Search any number of states, in batches that keep memory level. On the clock, each is searched alone."""
        size = 1 if self.seconds else self._batch_size()
        parts = [self._search(states[at : at + size], skip_forced=skip_forced) for at in range(0, len(states), size)]
        return parts[0] if len(parts) == 1 else Summary(*map(np.concatenate, zip(*parts, strict=True)))

    def analyze(
        self, position: Position, stop: Callable[[], bool] | None = None, moves: Iterable[int | str] | None = None
    ) -> Analysis:
        """What the player thinks of a position, or of some of its `moves`, by name or by number.

        `stop` is asked often, and ends the search early.
        """
        self._require_playable(position)
        among = self._among(position, moves)
        return self._analysis(position, self._search(position.state[None], stop, moves=among), 0)

    def analyze_all(self, positions: list[Position]) -> list[Analysis]:
        """The same for many unfinished positions, searched in batches."""
        size, found = 1 if self.seconds else self._batch_size(), []
        for first in range(0, len(positions), size):
            some = positions[first : first + size]
            summary = self._search(np.stack([position.state for position in some]))
            found += [self._analysis(position, summary, row) for row, position in enumerate(some)]
        return found

    def _batch_size(self) -> int:
        per_node = self.game.profile.branching + self.game.dtype.itemsize / 24
        return int(np.clip(_NODES_AT_ONCE / (per_node * (self.sims + 1)), 1, 256))

    def _search(self, states: np.ndarray, stop: Callable[[], bool] | None = None, **scope: Any) -> Summary:
        if not self.seconds:
            return self.searcher.search(states, self.sims, stop, **scope)
        deadline = time.monotonic() + self.seconds
        return self.searcher.search(
            states, MAX_SIMS, lambda: time.monotonic() > deadline or bool(stop and stop()), **scope
        )

    def _analysis(self, position: Position, summary: Summary, row: int) -> Analysis:
        best, names = int(summary.best[row]), map(position.name, summary.moves[row, : summary.counts[row]].tolist())
        columns = zip(
            names, summary.visits[row].tolist(), summary.priors[row].tolist(), summary.q[row].tolist(), strict=False
        )
        moves = [MoveAnalysis(name, visits, prior, None if np.isnan(q) else q) for name, visits, prior, q in columns]
        best_name = position.name(best)
        moves.sort(key=lambda move: (move.name != best_name, -move.visits, -move.prior))
        line, ahead = list[str](), position
        for move in self.searcher.expected_line(row, best):
            line.append(ahead.name(move))
            ahead = ahead.play(move)
        values = summary.values[row].tolist()
        return Analysis(best_name, values[position.to_move], values, bool(summary.proven[row]), moves, line)
