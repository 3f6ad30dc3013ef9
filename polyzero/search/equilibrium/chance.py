"""Every outcome of a deal or a move, with its exact probability.

The rules run as plain Python, with an `rng` whose numbers stay open until something depends on them. There the run
forks, and it is repeated until every branch has been taken.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from types import ModuleType
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from polyzero.checker.source import undecorated
from polyzero.errors import UserError
from polyzero.jit.random import Rng
from polyzero.runtime import batch
from polyzero.runtime.game import Game

MAX_OUTCOMES = 100_000  # in a whole game
_ROUNDING = 1e-12


class TooLargeError(UserError):
    """The game's tree cannot be listed. The message is a clause that says why."""


class _Script(Rng):
    """Takes the branches that `path` names, and the first of any that follow."""

    def __init__(self) -> None:
        self.path, self.forks, self.probability = list[int](), list[int](), 1.0

    def random(self) -> Any:
        return _Uniform(self, [0.0, 1.0])

    def branch(self, shares: Sequence[float]) -> int:
        if len(self.forks) == len(self.path):
            self.path.append(0)
        taken = self.path[len(self.forks)]
        self.forks.append(len(shares))
        self.probability *= shares[taken]
        return taken

    def advance(self) -> bool:
        """On to the next path, as an odometer turns. Returns whether there is one."""
        while self.path and self.path[-1] + 1 == self.forks[len(self.path) - 1]:
            self.path.pop()
        self.path[-1:] = [last + 1 for last in self.path[-1:]]
        self.forks, self.probability = [], 1.0
        return bool(self.path)


@dataclass(frozen=True)
class _Uniform:
    """`scale * u + shift`, where all that is known of the draw u is that it lies within `bounds`."""

    script: _Script
    bounds: list[float]  # shared by all numbers that were made from one draw
    scale: float = 1.0
    shift: float = 0.0

    __array_ufunc__ = None  # so that NumPy's numbers leave the arithmetic to this class

    def __mul__(self, factor: float) -> "_Uniform | float":
        return replace(self, scale=self.scale * float(factor), shift=self.shift * factor) if factor else 0.0

    def __add__(self, amount: float) -> "_Uniform":
        return replace(self, shift=self.shift + float(amount))

    def __sub__(self, amount: float) -> "_Uniform":
        return self + -float(amount)

    def __lt__(self, limit: float) -> bool:
        return self._settle([float(limit)]) < limit

    def __gt__(self, limit: float) -> bool:
        return not self < limit

    def __int__(self) -> int:
        low, high = sorted(self.scale * end + self.shift for end in self.bounds)
        if high - low > MAX_OUTCOMES:
            raise TooLargeError(f"its chance has more than the limit of {MAX_OUTCOMES:,} outcomes")
        return int(self._settle(range(math.ceil(low), math.ceil(high))))

    __rmul__, __radd__, __le__, __ge__ = __mul__, __add__, __lt__, __gt__

    def _settle(self, limits: Sequence[float]) -> float:
        """Decide between which of `limits` the number lies, and give one that lies there too."""
        low, high = self.bounds
        cuts = sorted((limit - self.shift) / self.scale for limit in limits)
        parts = list(pairwise([low, *(cut for cut in cuts if low + _ROUNDING < cut < high - _ROUNDING), high]))
        self.bounds[:] = parts[self.script.branch([(end - start) / (high - low) for start, end in parts])]
        return self.scale * sum(self.bounds) / 2 + self.shift


class Chance:
    """Lists outcomes for one game, up to MAX_OUTCOMES in all."""

    def __init__(self, game: Game) -> None:
        self._script, self._left, module = _Script(), MAX_OUTCOMES, ModuleType(game.module.__name__)
        hooks = {name: self._scripted(hook) for name in ("start", "play", "play_together") if (hook := game.hook(name))}
        vars(module).update(vars(game.module), **hooks)
        self._game = game.uncompiled_twin(module)

    def outcomes(self, state: np.ndarray | None, move: int = 0, alike: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The states [outcomes, bytes] after a move, or with no `state` at the start, and their probabilities.

        So many `alike` moves are still to be listed, which may show at once that they are too many.
        """
        found, more = defaultdict[bytes, float](float), True
        while more:
            after = self._play(state, move)
            found[after.tobytes()] += self._script.probability
            self._left -= 1
            if self._left < 0 or (len(found) == 1 and alike * math.prod(self._script.forks) > 4 * MAX_OUTCOMES):
                raise TooLargeError(f"its chance has more than the limit of {MAX_OUTCOMES:,} outcomes")
            more = self._script.advance()
        return np.frombuffer(b"".join(found), np.uint8).reshape(len(found), -1), np.array(list(found.values()))

    def _play(self, state: np.ndarray | None, move: int) -> np.ndarray:
        engine, stream, counts = self._game.engine, np.zeros(1, np.uint64), np.ones(1, np.int64)
        after, moves = (
            (engine.blank if state is None else state)[None].copy(),
            np.full((1, engine.max_legal), move, "i4"),
        )
        if state is None:
            batch.start(engine, after, stream, moves, counts, np.arange(1))
        else:
            batch.step(engine, after, stream, moves, counts, np.array([move], np.int64))
        return after

    def _scripted(self, hook: Callable[..., None]) -> Callable[..., None]:
        function = undecorated(hook)

        def run(*arguments: Any) -> None:
            try:
                function(*arguments[:-1], self._script)
            except (TypeError, ValueError, NumbaError):  # the same rules have run with real numbers
                raise TooLargeError("it uses rng in a way whose outcomes cannot be listed") from None

        return run
