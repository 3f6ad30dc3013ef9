"""Finds positions that the network or the search would take for each other, though they play differently."""

from dataclasses import replace

import numpy as np

from polyzero.checker.findings import Breach, Trail
from polyzero.checker.laws import differing_fields
from polyzero.checker.sample import Sample
from polyzero.checker.source import definition
from polyzero.jit.random import streams
from polyzero.runtime.game import Game

_REMEMBERED_BYTES = 2**26
_PAIRS_PER_PLY = 2
_LOOK_AHEAD = 100  # decisions


class Lookalike(Breach):
    """It takes two games to show this breach. `other` is the way to the earlier position."""

    def __init__(self, game: Game, message: str, row: int, other: Trail, function: str = "setup") -> None:
        super().__init__("look-alike", message, definition(game, function), row)
        self.other = other


class Memory:
    """The first position that was met with each observation and each key."""

    def __init__(self, game: Game) -> None:
        self._game, self._room = game, _REMEMBERED_BYTES
        self._first: dict[int, tuple[Sample, int, int]] = {}  # the sample, the row and what `observe` showed
        self._rng = np.random.default_rng(0)
        plan = game.encoding
        self._own = slice((plan.planes - plan.own_planes) * plan.cells, plan.planes * plan.cells + plan.own_numbers)
        self._counters = [name for name, field in game.spec.state.items() if field.bookkeeping]
        self._secrets = [name for name, field in game.spec.state.items() if field.visible != "all"]

    def compare(self, sample: Sample, observations: np.ndarray) -> None:
        bits = observations.view(np.uint32)
        keys, looks = _hashes(sample.states[:, self._game.engine.key_bytes]), _hashes(bits)
        shown, pairs = _hashes(bits[:, self._own]), []
        kept = replace(sample, moves=sample.moves[:, :0].copy())
        self._room -= kept.states.nbytes + kept.history.nbytes + 300 * len(kept)
        for row in np.flatnonzero(sample.counts).tolist():
            for label in (keys[row], looks[row]):
                if (first := self._first.get(label)) is None:
                    if self._room > 0:
                        self._first[label] = kept, row, shown[row]
                elif first[0].states[first[1]].tobytes() != sample.states[row].tobytes():
                    pairs.append((first[2] == shown[row], self._rng.random(), row, *first[:2]))
        for same_look, _, row, earlier, earlier_row in sorted(pairs, key=lambda pair: pair[:2])[:_PAIRS_PER_PLY]:
            both = sample.take([row, row]).with_states(np.stack([sample.states[row], earlier.states[earlier_row]]))
            self._judge(both, same_look, row, earlier.trail(earlier_row))

    def _judge(self, both: Sample, same_look: bool, row: int, other: Trail) -> None:
        game, fields = self._game, differing_fields(self._game, *both.states)
        if not same_look:
            message = f"observe() reads {fields}, which search ignores: it tells apart two ways to one position."
            raise Lookalike(game, message, row, other, "observe")
        if difference := self._difference(both):
            message = (
                f"two positions look the same to the network but {difference}. They differ in {fields}. If that is a "
                'secret, declare it with visible="owner" or visible="nobody". If not, it belongs in a field that is '
                "seen or that observe() shows, and is not bookkeeping."
            )
            raise Lookalike(game, message, row, other)

    def _difference(self, both: Sample) -> str:
        """Play the same moves, with the same chance, from two positions."""
        if self._secrets and differing_fields(self._game, both.states[0], both.states[1], self._secrets):
            return ""  # whether the legal moves depend on those is for `leaks` to say
        if len(set(both.move_sets())) > 1:
            return "have different legal moves"
        if self._game.has_secrets:
            return ""  # choices that are yet to be shown may part the two
        if self._counters and differing_fields(self._game, both.states[0], both.states[1], self._counters):
            return ""  # bookkeeping may decide how a game ends, as repetition does in chess
        earned = both.fields["returns"]
        for _ in range(_LOOK_AHEAD):
            both = both.after(both.random_moves(self._rng)[[0, 0]])
            gains, players = both.fields["returns"] - earned, both.fields["player"]
            if both.fields["timeout"].any():
                break
            if len(set(both.move_sets())) > 1 or players[0] != players[1] or not np.allclose(gains[0], gains[1]):
                return "go on differently after the same moves"
            if not both.counts.any():
                break
        return ""


def _hashes(rows: np.ndarray) -> list[int]:
    """Rows of different lengths get different weights, so that keys and observations can share one table."""
    weights = streams(np.arange(rows.shape[1]) + (rows.shape[1] << 32) + (rows.itemsize << 60))
    return (rows @ weights).tolist()
