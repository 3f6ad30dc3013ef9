"""Compares the compiled rules with the same file run as plain Python, whose meaning is the one that counts."""

import time
from dataclasses import replace

import numpy as np

from polyzero.checker.findings import Breach, Finding
from polyzero.checker.sample import Sample
from polyzero.checker.source import definition, line_of, own_files
from polyzero.errors import RulesError
from polyzero.runtime.game import Game

DISAGREEMENT = "not as in Python"
_CAUSES = (
    "Compiled whole numbers have 64 bits, however small their array's type, and a sum of NumPy's bools counts them. A "
    "set of strings has no fixed order. Assigning to a field that is an array changes it in place. A lambda or "
    "generator expression keeps the values that its variables had when it was made."
)
_ROWS_PER_PLY = 16


class Agreement:
    def __init__(self, game: Game) -> None:
        self._game, self._twin, self._rng = game, game.uncompiled_twin(), np.random.default_rng(0)
        self.positions, self.seconds = 0, 0.0
        self.overflow: Finding | None = None

    def compare(self, before: Sample | None, after: Sample, seconds: float) -> None:
        """Look at some of the moves that led to `after`, or at its starts, until `seconds` have been spent in all."""
        ended = np.flatnonzero(after.counts == 0)[:2]
        for row in [*ended, *self._rng.permutation(len(after))[:_ROWS_PER_PLY]]:
            if self.seconds > seconds:
                return
            began = time.process_time()
            try:
                self._compare(before, after.take([row]), int(row))
            except RulesError as error:
                self._explain(error, int(row))
            self.positions, self.seconds = self.positions + 1, self.seconds + time.process_time() - began

    def _compare(self, before: Sample | None, compiled: Sample, row: int) -> None:
        if before is None:
            plain = Sample.start(self._twin, compiled.seeds)
        else:
            plain = replace(before.take([row]), game=self._twin).after(compiled.history[:, -1])
        mover = "start" if before is None else "play"
        for name in self._game.dtype.names or ():
            self._require_equal(mover, f"state.{name}", compiled.fields[name], plain.fields[name], row)
        if compiled.streams != plain.streams:
            raise self._breach(mover, "draws from rng more or less often than plain Python does", row)
        listed, wanted = (np.sort(sample.moves[0, : sample.counts[0]]) for sample in (compiled, plain))
        self._require_equal("legal", "its moves", listed, wanted, row)
        for name in ("observe", "standing"):
            if self._game.hook(name) and self.positions % 8 == 0:  # the features run the rules many times over
                return self._require_equal(name, "the observation", compiled.observe()[0], plain.observe()[0], row)
        return None

    def _require_equal(self, function: str, what: str, compiled: np.ndarray, plain: np.ndarray, row: int) -> None:
        if compiled.shape != plain.shape:
            raise self._breach(function, f"gives {len(compiled)} moves, and plain Python {len(plain)}", row)
        close = (
            np.isclose(compiled, plain, 1e-4, 1e-6, equal_nan=True) if plain.dtype.kind == "f" else compiled == plain
        )
        if not close.all():
            first, second = compiled[~close][0], plain[~close][0]
            raise self._breach(function, f"gives {first} in {what}, where plain Python gives {second}", row)

    def _breach(self, function: str, words: str, row: int) -> Breach:
        message = f"compiled, {function}() {words}. {_CAUSES}"
        return Breach(DISAGREEMENT, message, definition(self._game, function), row)

    def _explain(self, error: RulesError, row: int) -> None:
        """Only the plain rules failed. If that is NumPy's refusal to widen a number, the compiled ones are as meant."""
        cause = error.__cause__
        if isinstance(error, Breach) or cause is None:
            raise error
        line = line_of(cause, own_files(self._game))
        message = f"plain Python raises {type(cause).__name__} ({cause}), and the compiled rules do not."
        if not isinstance(cause, OverflowError):
            raise Breach("index out of range" if isinstance(cause, IndexError) else "error", message, line, row)
        self.overflow = Finding(DISAGREEMENT, f"{message} Use int() or a wider dtype.", str(line or ""))
