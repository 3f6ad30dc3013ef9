"""From a failure somewhere in a batch to a finding: its line, and the fewest moves found that show it."""

import contextlib
import time
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from polyzero.checker import display, laws, leaks
from polyzero.checker.findings import Breach, Finding, Trail, Unwatchable
from polyzero.checker.lookalikes import Lookalike
from polyzero.checker.sample import Sample
from polyzero.checker.source import definition
from polyzero.errors import RulesError, clip
from polyzero.jit.move_list import OUT_OF_RANGE, TOO_MANY
from polyzero.jit.random import Rng, streams
from polyzero.runtime import views
from polyzero.runtime.driver import UNSHOWABLE
from polyzero.runtime.dynamics import UNDECLARED_CHANCE
from polyzero.runtime.game import Game
from polyzero.runtime.plain import unpack
from polyzero.runtime.position import Position

_SHORTENING_SECONDS = 1.5
# What the engine itself refuses: words of its message, the kind, the function at fault and what to do.
_REFUSALS = [
    ("no legal move", "no legal move", "legal", "End the game in `def stuck(rules, state):`, or add a pass."),
    ("state.player", "no such player", "play", "Players count from 0, and kit.end_turn(state) passes the turn."),
    (OUT_OF_RANGE, "move out of range", "legal", "Moves count from 0, and kit.OFF_BOARD is not one."),
    (TOO_MANY, "duplicate move", "legal", ""),
    (UNDECLARED_CHANCE, "chance", "setup", "Declare chance=True."),
    (UNSHOWABLE, "observation", "observe", "Look for a division by zero."),
    ("standing()", "standing", "standing", ""),
    ("returns", "returns", "play", ""),
]


def as_breach(game: Game, error: Exception) -> Breach:
    if isinstance(error, Breach):
        return error
    if isinstance(error, RulesError) and isinstance(error.__cause__, Exception):
        error = error.__cause__  # as it was raised, before the game's name and the advice to check it were added
    for words, kind, function, remedy in _REFUSALS:
        if isinstance(error, RulesError) and words in str(error):
            return Breach(kind, f"{error}. {remedy}".strip(), definition(game, function))
    kind = "index out of range" if isinstance(error, IndexError) else "error"
    return Breach(kind, f"the rules raised {type(error).__name__}: {clip(error, 300)}")


class Examiner:
    """Looks closely at one move at a time, in a watched twin of the game."""

    def __init__(self, twin: Game, with_views: bool) -> None:
        self._twin, self._with_views = twin, with_views

    def _inspect(self, before: Sample | None, trail: Trail, with_laws: bool) -> None:
        """Look at the last move of a trail, which is played from `before`, or at the start."""
        if before is None:
            after = Sample.start(self._twin, [trail.seed])
        else:
            before = replace(before, game=self._twin)
            after = before.after(np.array(trail.moves[-1:]))
            if with_laws:
                laws.check_moves(before, after)
        try:
            self._inspect_position(before, after, with_laws)
        except RulesError as error:
            if as_breach(self._twin, error).kind not in ("endless loop", "leak"):
                self._inspect_secrets(before, after)  # a hidden value may be what made the function fail
            raise
        self._inspect_secrets(before, after)

    def _inspect_secrets(self, before: Sample | None, after: Sample) -> None:
        if self._twin.has_secrets:
            leaks.check_hidden_values(before.position(0) if before else None, after.position(0), self._with_views)

    def _inspect_position(self, before: Sample | None, after: Sample, with_laws: bool) -> None:
        if with_laws:
            laws.check_positions(after)
        position = after.position(0)
        display.check_names(position)
        _check_advice(position)
        if self._with_views:
            display.check_views(position)
            if before is not None:
                display.check_move(before.position(0), position)

    def breach_in(self, before: Sample | None, trail: Trail, with_laws: bool = True) -> Breach | None:
        try:
            self._inspect(before, trail, with_laws)
        except Unwatchable:
            pass
        except RulesError as error:
            return as_breach(self._twin, error)
        return None

    def explain(self, breach: Breach, trail: Trail) -> Finding:
        """Replaying under watch may turn up an earlier breach, which is then the cause of the one given."""
        if isinstance(breach, Lookalike):
            other = self._finding(breach, breach.other)
            way = " ".join(other.moves or ["-"]) + ("" if other.seed is None else f" (seed={other.seed})")
            return replace(self._finding(breach, trail), message=f"{breach} Moves to the other position: {way}")
        if breach.kind == "endless loop":  # too slow to run again
            return self._finding(breach, trail)
        return self._finding(*self._shorten(*(self._replay(trail) or (breach, trail))))

    def _replay(self, trail: Trail) -> tuple[Breach, Trail] | None:
        """The first breach along a trail and the way to it. None if there is none, or if a move is not legal."""
        before, reached = None, 0
        try:
            for reached, move in enumerate(trail.moves):
                previous = np.array(trail.moves[reached - 1 : reached])
                before = Sample.start(self._twin, [trail.seed]) if before is None else before.after(previous)
                if move not in before.position(0).legal:
                    return None
        except Unwatchable:
            return None
        except RulesError as error:
            return as_breach(self._twin, error), Trail(trail.seed, trail.moves[:reached])
        breach = self.breach_in(before, trail)
        return (breach, trail) if breach else None

    def _shorten(self, breach: Breach, trail: Trail) -> tuple[Breach, Trail]:
        deadline = time.process_time() + _SHORTENING_SECONDS
        while True:
            for shorter in _cuts(trail, self._twin.players):
                if time.process_time() > deadline:
                    return breach, trail
                if (found := self._replay(shorter)) and found[0].kind == breach.kind:
                    breach, trail = found
                    break
            else:
                return breach, trail

    def _finding(self, breach: Breach, trail: Trail) -> Finding:
        """The rules are known to be broken, so any step of the description may fail and is then left out."""
        names, diagram, drew = [], "", False
        with contextlib.suppress(RulesError):
            position = Position.start(self._twin, trail.seed)
            for move in (*trail.moves, None):
                drew = bool(position.stream[0] != streams(trail.seed)[0])
                with contextlib.suppress(RulesError):
                    diagram = views.diagram(position, None)
                if move is None:
                    break
                names.append(_name(position, move))
                if breach.kind == "endless loop" and len(names) == len(trail.moves):
                    break
                position = position.play(move)
        names += [f"#{move}" for move in trail.moves[len(names) :]]
        return Finding(breach.kind, str(breach), str(breach.line or ""), names, trail.seed if drew else None, diagram)


def _name(position: Position, move: int) -> str:
    try:
        return position.name(move)
    except RulesError:
        return f"#{move}"


def _cuts(trail: Trail, players: int) -> Iterable[Trail]:
    """The trail with a stretch left out: long stretches first, and whole rounds, which keep the order of turns."""
    length = len(trail.moves)
    rounds = {players * (length // players >> halvings) for halvings in range(12)}
    for size in sorted((rounds | {1, 2, length}) - {0}, reverse=True):
        for first in range(0, length - size + 1, max(size // 2, 1)):
            yield Trail(trail.seed, trail.moves[:first] + trail.moves[first + size :])


def _check_advice(position: Position) -> None:
    """`standing` and `heuristic`, which random play never calls."""
    game, state = position.game, unpack(position.for_mover.state, position.game.dtype)
    if standing := game.hook("standing"):
        for player in range(game.players):
            if not _within(value := standing(game.rules, state, player), 1 + 1e-6):
                message = f"standing() gives {value} for player {player}, and must stay within -1 to 1."
                raise Breach("standing", message, definition(game, "standing"))
    if (heuristic := game.hook("heuristic")) and position.legal and position.legal[0] != game.swap_move:
        if not _within(value := heuristic(game.rules, state, position.legal[0], Rng(streams(0))), np.inf):
            raise Breach("heuristic", f"heuristic() gives {value}, not a number.", definition(game, "heuristic"))


def _within(value: object, bound: float) -> bool:
    return isinstance(value, int | float | np.integer | np.floating | np.bool_) and abs(float(value)) <= bound
