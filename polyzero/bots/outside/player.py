"""What all outside players share: they are asked one position at a time, against a clock, and may forfeit."""

import logging
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from polyzero.bots.outside.program import Program, Silent
from polyzero.errors import UserError, clip
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position

log = logging.getLogger(__name__)


class Budget(NamedTuple):
    """For one move."""

    sims: int | None
    seconds: float | None
    patience: float  # the seconds beyond `seconds`, after which it counts as hung


class Forfeited(Exception):
    def __init__(self, cause: str, detail: str) -> None:
        """`cause` is one of `records.FORFEIT_CAUSES`, and `detail` ends a sentence that begins with "It"."""
        self.cause, self.detail = cause, detail


class OutsidePlayer(ABC):
    """Its program is started anew after it has hung or died. `close` ends it."""

    least_startup: float  # the seconds that it may take to start, whatever the patience

    def __init__(self, game: Game, label: str, name: str, budget: Budget) -> None:
        """Refuses a program that does not start. `label` names it in errors."""
        self.game, self.name, self.rng = game, name, np.random.default_rng(0)
        self._label, self._budget = label, budget
        self._program: Program | None = None
        self._told: set[str] = set()
        try:
            self._running()
        except Forfeited as failure:
            raise UserError(f"{label}: it {failure.detail}.") from None

    def reseed(self, seed: Any) -> None:
        self.rng = np.random.default_rng(seed)

    def answer(self, position: Position) -> int:
        """A legal move. Raises Forfeited, and warns the first time for each cause, since hangs can take long."""
        try:
            return self._legal_answer(position)
        except Forfeited as failure:
            if failure.cause not in self._told:
                self._told.add(failure.cause)
                log.warning("%s forfeits a game: it %s.", clip(self.name, 300), failure.detail)
            raise

    def _legal_answer(self, position: Position) -> int:
        program, seconds = self._running(), (self._budget.seconds or 0) + self._budget.patience
        try:
            with program.within(seconds):
                move = self._ask(program, position)
        except Silent as silence:
            self.close()
            raise _forfeited(silence, seconds, "") from None
        meant = position.meanings(move) if isinstance(move, str) else [move]
        if len(meant) != 1 or meant[0] not in position.legal:
            raise Forfeited("illegal", f"played {clip(repr(move))}, which is not a legal move")
        return meant[0]

    def close(self) -> None:
        if self._program:
            self._program.close()
            self._program = None

    @abstractmethod
    def _launch(self) -> Program: ...

    @abstractmethod
    def _greet(self, program: Program) -> None:
        """Wait until it is ready."""

    @abstractmethod
    def _ask(self, program: Program, position: Position) -> str | int:
        """A move's name or number."""

    def _running(self) -> Program:
        if self._program:
            return self._program
        seconds = max(self.least_startup, self._budget.patience)
        try:
            self._program = program = self._launch()
            with program.within(seconds):
                self._greet(program)
        except BaseException as error:
            self.close()
            if isinstance(error, Silent):
                raise _forfeited(error, seconds, " as it started") from None
            if isinstance(error, OSError):
                raise Forfeited("died", f"cannot be run ({error.strerror})") from None
            raise
        return program


def _forfeited(silence: Silent, seconds: float, when: str) -> Forfeited:
    if silence.hung:
        return Forfeited("hung", f"gave no answer in {seconds:g} s{when}")
    how = f"by signal {-silence.status}" if silence.status < 0 else f"with status {silence.status}"
    return Forfeited("died", f"ended {how}{when}")
