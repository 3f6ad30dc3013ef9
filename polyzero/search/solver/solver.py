"""From probes to exact values: each move's bounds are narrowed until they meet or a limit is reached."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from polyzero.errors import UserError, require_range
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.search.solver import probe as probes
from polyzero.search.solver.guide import Guide
from polyzero.search.solver.keys import keying
from polyzero.search.solver.table import Table

DEFAULT_SECONDS, DEFAULT_GIGABYTES = 600.0, 2.0

_FIRST_SHARE, _SHARE_GROWTH = 2**14, 4  # positions that each move gets in the first round, and in each after it
_SHALLOW_PART = 16  # without `depth`, one part in so many goes to looking for short wins
_SLICE_SECONDS = 0.05
#: The guide is asked about a position once that has cost this many times as long as its answer will.
_PATIENCE, _LEAST_PATIENCE = 2, 1000
_ROOT_THOUGHT = 0.02  # the share of the time in which the guide ranks the moves of the position to prove


class NotSolvableError(UserError):
    """The game is not one for two opponents without chance."""


@dataclass(frozen=True)
class Solution:
    """Values are the final return that the player to move can make sure of, or None where that is unknown."""

    value: float | None
    moves: dict[str, float | None]
    #: With `depth`, for each move that wins or loses: the decisions until the end, itself included, against best play.
    plies: dict[str, int]
    #: What left a value unknown: seconds, depth or memory.
    limit: str | None = None

    @property
    def best(self) -> list[str]:
        """The moves that are known to keep the position's value."""
        return [name for name, value in self.moves.items() if value is not None and value == self.value]


@dataclass
class _Move:
    """What is proven of one move so far."""

    number: int
    low: float
    high: float
    depth: int = 0  # to which it has been searched in full
    too_deep: bool = False

    @property
    def exact(self) -> bool:
        return self.low == self.high


class _OutOfWorkError(Exception):
    """A move has had its share. What it proved stays in the table for its next turn."""


def solvable(game: Game) -> bool:
    """Whether the game is of the solver's kind, as far as is known. A random start is no obstacle."""
    return not _obstacle(game)


def _obstacle(game: Game) -> str:
    if game.has_secrets:
        return "has secrets or simultaneous moves"
    if game.players != 2:
        return f"is for {game.players}"
    if game.kind.payoff == "cooperative":
        guess = "" if game.spec.payoff else ', as far as its games have shown. If it is not, declare payoff="general"'
        return f"is co-operative{guess}"
    return "has chance" if game.kind.chance_in_play else ""


class Solver:
    """`Solver(game).solve(position, seconds=5)`. The table is kept from one call to the next."""

    def __init__(self, game: Game, gigabytes: float = DEFAULT_GIGABYTES, guide: Guide | None = None) -> None:
        """A `guide` only orders the moves, so the values are exact however poor it is."""
        if cause := _obstacle(game):
            raise NotSolvableError(f"the solver needs two players as opponents and no chance: {game.name} {cause}.")
        self.game, self._table = game, Table(gigabytes * 1e9)
        self._space = probes.workspace(game.engine, keying(game))
        self._probe = self._space.probe[0]
        self._guide, self._probe["patience"] = guide, _LEAST_PATIENCE if guide else 0
        self._solving_seconds = 0.0
        self._ceiling = float(self._probe["ceiling"])
        self._slice, self._deadline, self._last_node = 64, 0.0, 0
        self._report: Callable[[], None] = lambda: None
        self._advance(0)  # compiles, which no time limit should pay for

    @property
    def nodes(self) -> int:
        """The positions visited so far."""
        return int(self._probe["nodes"])

    @property
    def zero_sum(self) -> bool:
        """Whether one player's value is the other's loss. Otherwise it is only what the mover can make sure of."""
        return bool(self._probe["zero_sum"]) and self.game.kind.payoff == "zero_sum"

    def solve(
        self,
        position: Position,
        *,
        seconds: float = DEFAULT_SECONDS,
        depth: int | None = None,
        on_progress: Callable[[float], None] = lambda share: None,
    ) -> Solution:
        """The value of a position and of each move. `on_progress` is often told the share of moves that is done."""
        if depth is not None:
            require_range("depth", depth, 1, probes.CUT_SHORT - 1)
        if position.finished:
            return Solution(position.returns[position.to_move], {}, {})
        moves = [_Move(number, -self._ceiling, self._ceiling) for number in position.legal]
        self._deadline = time.monotonic() + seconds
        self._report = lambda: on_progress(sum(move.exact for move in moves) / len(moves))
        limit = self._settle(position, moves, depth)
        return _solution(position, moves, depth is not None, limit)

    def prove(self, position: Position, *, seconds: float = DEFAULT_SECONDS) -> Solution:
        """Like `solve`, but it stops once the position's value is known. A guide's favourites get most of the work."""
        if position.finished:
            return self.solve(position)
        moves = [_Move(number, -self._ceiling, self._ceiling) for number in position.legal]
        self._deadline, self._report, share = time.monotonic() + seconds, lambda: None, _FIRST_SHARE
        waiting = moves
        ranks = (
            self._guide.think(position.state, _ROOT_THOUGHT * seconds) if self._guide else np.zeros(self.game.actions)
        )
        while time.monotonic() < self._deadline:
            sure = max(move.low for move in moves)
            waiting = sorted((m for m in moves if m.high > sure and not m.too_deep), key=lambda m: -ranks[m.number])
            if not waiting:
                break
            for place, move in enumerate(waiting, 1):
                if move.high > max(other.low for other in moves):
                    self._give_turn(position, move, None, share // place**2 if self._guide else share)
            share *= _SHARE_GROWTH
        found = _solution(position, moves, False, None)
        return replace(found, limit=None if found.value is not None else "memory" if not waiting else "seconds")

    def best_move(
        self,
        position: Position,
        rng: np.random.Generator,
        *,
        seconds: float = DEFAULT_SECONDS,
        on_progress: Callable[[float], None] = lambda share: None,
    ) -> int | None:
        """One of the best moves, each as likely as the others, or None past a limit. It stops at the first win."""
        moves = [_Move(number, -self._ceiling, self._ceiling) for number in rng.permutation(position.legal).tolist()]
        self._deadline = time.monotonic() + seconds
        self._report = lambda: on_progress(sum(move.exact for move in moves) / len(moves))
        for move in moves if len(moves) > 1 else []:
            if self._settle(position, [move], None):
                return None
            if move.low == self._ceiling:
                break
        return max(moves, key=lambda move: move.low).number

    def _settle(self, position: Position, moves: list[_Move], depth: int | None) -> str | None:
        """Work until the moves are exact, or name the limit that was reached first.

        They take turns with growing shares of work, so that a hard one cannot use up the time of the easy ones.
        """
        share = _FIRST_SHARE
        while waiting := [move for move in moves if not (move.exact or move.too_deep or move.depth == depth)]:
            if time.monotonic() >= self._deadline:
                return "seconds"
            for move in waiting:
                self._give_turn(position, move, depth, share)
            share *= _SHARE_GROWTH
        if all(move.exact for move in moves):
            return None
        return "memory" if any(move.too_deep for move in moves) else "depth"

    def _give_turn(self, position: Position, move: _Move, depth: int | None, share: int) -> None:
        if depth is None:
            self._last_node = self.nodes + share
            with suppress(_OutOfWorkError):
                self._narrow(position, move, None, probes.TIMEOUT)
        self._last_node = self.nodes + (share if depth else share // _SHALLOW_PART)
        with suppress(_OutOfWorkError):
            while not move.exact and move.depth != depth:
                self._deepen(position, move)

    def _deepen(self, position: Position, move: _Move) -> None:
        """Look one decision further. Unfinished lines count as lost for the low bound, and as won for the high."""
        depth = move.depth + 1
        worst, best = (_Move(move.number, move.low, move.high) for _ in range(2))
        self._narrow(position, worst, depth, probes.WORST)
        best.low = worst.low
        self._narrow(position, best, depth, probes.BEST)
        move.low, move.high, move.depth = worst.low, best.high, depth

    def _narrow(self, position: Position, move: _Move, depth: int | None, horizon: int) -> None:
        """Bring a move's bounds together by bisection."""
        while not move.exact:
            # While all results sum to zero, one seat's proofs serve both, which halves the table.
            flipped = bool(self._probe["zero_sum"]) and position.to_move == 1
            if flipped:
                self._begin(position, move, 0, _between(-move.high, -move.low), depth, probes.OPPOSITE[horizon])
            else:
                self._begin(position, move, position.to_move, _between(move.low, move.high), depth, horizon)
            if self._run(move) == probes.ANSWERED:
                bound = float(self._space.frames[0]["best"])
                reached, value = bound >= self._probe["threshold"], -bound if flipped else bound
                if reached != flipped:
                    move.low = min(value, move.high)
                else:
                    move.high = max(value, move.low)

    def _begin(
        self, position: Position, move: _Move, hero: int, threshold: float, depth: int | None, horizon: int
    ) -> None:
        probe, room = self._probe, self.game.spec.move_limit - int(self.game.fields(position.state)["ply"])
        if depth is None or depth >= room:
            depth, horizon = room, probes.TIMEOUT
        probe["status"], probe["level"], probe["hero"], probe["guided"] = probes.RUNNING, -1, hero, 1
        probe["threshold"], probe["room"], probe["horizon"] = threshold, depth, horizon
        self._space.states[0], self._space.moves[0, 0] = position.state, move.number

    def _run(self, move: _Move) -> int:
        """Run the probe in slices, between which the limits are checked and Ctrl-C gets through."""
        while (status := int(self._probe["status"])) == probes.RUNNING:
            before, began = self.nodes, time.monotonic()
            if began >= self._deadline or before >= self._last_node:
                raise _OutOfWorkError
            self._advance(min(self._slice, self._last_node - before))
            self._solving_seconds += max(time.monotonic() - began, 1e-9)
            if self._guide and self._probe["status"] == probes.WANTS_GUIDANCE:
                probes.reorder(self._space, self._guide.rank)
                speed = self.nodes / self._solving_seconds
                self._probe["patience"] = max(_PATIENCE * self._guide.seconds_a_call * speed, _LEAST_PATIENCE)
            if self.nodes - before >= self._slice:
                quick = time.monotonic() - began < _SLICE_SECONDS
                self._slice = self._slice * 2 if quick else max(self._slice // 2, 1)
                self._report()
            self._table.make_room(int(self._probe["stored"]))
        if status == probes.DREW_CHANCE:
            raise NotSolvableError(f"the solver needs a game without chance, and a move of {self.game.name} used rng.")
        if status == probes.OUT_OF_STACK:
            move.too_deep = True
            raise _OutOfWorkError
        return status

    def _advance(self, nodes: int) -> None:
        with self.game.blamed():
            probes.advance(self.game.engine, self._space, self._table.entries, nodes)


def _between(low: float, high: float) -> float:
    """A float32 above `low` and at most `high`: the middle, or where one end is open, a long step towards it."""
    if math.isinf(low) and math.isinf(high):
        return 0.0
    if math.isinf(low) or math.isinf(high):
        aim = high - max(abs(high), 1) if math.isinf(low) else low + max(abs(low), 1)
    else:
        aim = (low + high) / 2
    return float(max(np.float32(aim), np.nextafter(np.float32(low), np.float32(np.inf))))


def _solution(position: Position, moves: list[_Move], with_plies: bool, limit: str | None) -> Solution:
    named = dict(zip(position.legal_names, moves, strict=True))
    low, high = max(move.low for move in moves), max(move.high for move in moves)
    return Solution(
        value=_tidy(low) if low == high else None,
        moves={name: _tidy(move.low) if move.exact else None for name, move in named.items()},
        plies={name: move.depth for name, move in named.items() if with_plies and move.exact and move.low},
        limit=limit,
    )


def _tidy(value: float) -> float:
    """The shortest number that rounds to the same float32, and never -0."""
    return float(str(np.float32(value))) + 0.0
