"""A twin of a game that runs as plain Python under watch, and so can name the line at fault.

It also sees what bounds checks cannot: a negative index, a number too large for its field, and an endless loop.
"""

import copy
import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import replace
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from polyzero.checker.findings import Breach, Unwatchable
from polyzero.checker.laws import changed_state, returns_fault
from polyzero.checker.source import definition, line_of, own_files, undecorated
from polyzero.errors import clip, suggest
from polyzero.kit.moves import NamedMoves
from polyzero.runtime.driver import HOOKS
from polyzero.runtime.game import SIGNATURES, Game
from polyzero.runtime.layout import board_fields
from polyzero.runtime.own_code import Line
from polyzero.runtime.plain import filled

MAX_LINES = 2_000_000  # in one call
_ONLY_LOOK = ("legal", "observe", "standing")


def watched(game: Game) -> Game:
    module, watch = ModuleType(game.module.__name__), _Watch(game)
    vars(module).update(vars(game.module), **{name: watch.wrap(name) for name in SIGNATURES if game.hook(name)})
    return game.uncompiled_twin(module)


class _Cells(np.ndarray):
    """An array that tells a watch how it is indexed. What is computed from it is not watched."""

    watch: "_Watch | None" = None
    label = ""
    by_cell = False

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[self.watch.vet(self, index) if self.watch else index]

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.watch:
            self.watch.wrote(self.label)
            index = self.watch.vet(self, index)
        np.asarray(self)[index] = value


class _State(SimpleNamespace):
    __slots__ = ("_watch",)

    def __init__(self, watch: "_Watch", fields: dict[str, Any]) -> None:
        super().__init__(**fields)
        object.__setattr__(self, "_watch", watch)

    def __copy__(self) -> "_State":
        return _State(self._watch, vars(self))

    def __deepcopy__(self, memo: Any) -> "_State":
        arrays = {name: field for name, field in vars(self).items() if isinstance(field, _Cells)}
        copies = {name: self._watch.view_like(np.array(field), field) for name, field in arrays.items()}
        return _State(self._watch, vars(self) | copies)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in vars(self):
            message = f"the rules set state.{name}, which Spec.state does not declare. {suggest(name, vars(self))}"
            raise Breach("error", message, self._watch.line)
        self._watch.wrote(f"state.{name}")
        field = vars(self)[name]
        if isinstance(field, np.ndarray) and value is not field:
            value = self._watch.view_like(filled(np.asarray(field), value), field)
        super().__setattr__(name, value)


class _Moves(list):
    def __init__(self, watch: "_Watch", count: int) -> None:
        self._watch, self._count = watch, count

    def append(self, move: Any) -> None:
        if not isinstance(move, int | np.integer) or not 0 <= move < self._count:
            message = f"legal() lists {clip(move)}, but by Spec.moves a move is one number from 0 to {self._count - 1}."
            raise Breach("move out of range", message, self._watch.line)
        super().append(move)

    def extend(self, moves: Any) -> None:
        for move in list(moves):
            self.append(move)


class _Watch:
    def __init__(self, game: Game) -> None:
        self._game, self._files, self._rules = game, own_files(game), copy.copy(game.rules)
        if board := game.rules.board:
            tables = [name for name in board_fields(board) if np.ndim(getattr(board, name))]
            viewed = {name: self._view(getattr(board, name), f"rules.board.{name}", True) for name in tables}
            self._rules.board = replace(board, **viewed)
        if isinstance(game.spec.moves, NamedMoves):
            self._rules.moves = moves = copy.copy(game.rules.moves)
            for kind in (kind.name for kind in game.spec.moves.kinds if np.ndim(getattr(moves, kind.name))):
                setattr(moves, kind, self._view(getattr(moves, kind), f"rules.moves.{kind}", True))
        self._by_cell = {name for name, field in game.spec.state.items() if field.kind in ("stones", "per_cell")}
        self._frame: FrameType | None = None
        self._lines, self._detour = 0, False
        self._writes: dict[str, Line | None] = {}
        self._wrapped: Breach | None = None
        self._early: Breach | None = None

    @property
    def line(self) -> Line | None:
        """The line of the game's own code that is running."""
        return Line(self._frame.f_code.co_filename, self._frame.f_lineno) if self._frame else None

    def wrap(self, name: str) -> Callable[..., Any]:
        function = undecorated(getattr(self._game.module, name))

        @functools.wraps(function)
        def call(*arguments: Any) -> Any:
            if name in HOOKS:
                return self._run_rule(name, function, *arguments[1:])
            return self._run(name, function, *arguments)

        return call

    def wrote(self, label: str) -> None:
        self._writes[label] = self.line

    def vet(self, array: _Cells, index: Any) -> Any:
        """Note a negative index into the cells. On a detour, it reads the middle of the array instead of the end."""
        parts = index if isinstance(index, tuple) else (index,)
        by_two_cells = array.label.startswith(("rules.board.at", "rules.moves."))
        for axis, part in enumerate(parts[: 2 if by_two_cells else array.by_cell]):
            if isinstance(part, int | np.integer) and part < 0 and not self._spelled_out(int(part)):
                message = (
                    f"{array.label} is indexed with {part}, which Python counts from the end, so the rules use a cell "
                    "on the far side. kit.OFF_BOARD and kit.EMPTY are -1: test for them first."
                )
                self._wrapped = self._wrapped or Breach("negative index", message, self.line)
                if self._detour:
                    return (*parts[:axis], array.shape[axis] // 2, *parts[axis + 1 :])
        return index

    def _spelled_out(self, index: int) -> bool:
        return self.line is not None and f"[{index}" in self.line.code

    def _view(self, array: np.ndarray, label: str, by_cell: bool) -> _Cells:
        view = array.view(_Cells)
        view.watch, view.label, view.by_cell = self, label, by_cell
        return view

    def view_like(self, array: np.ndarray, model: Any) -> _Cells:
        return self._view(array, model.label, model.by_cell)

    def _run_rule(self, name: str, function: Callable[..., Any], state: SimpleNamespace, *rest: Any) -> Any:
        before, spare = SimpleNamespace(**{k: copy.copy(v) for k, v in vars(state).items()}), copy.deepcopy(rest)
        self._writes, self._wrapped, self._detour = {}, None, False
        result = self._run_on_state(name, function, state, rest)
        if name in _ONLY_LOOK:
            self._require_unchanged(name, before, state)
        elif name != "heuristic":
            self._require_fit(name, state)
            self._vet_returns(name, state)
        if name == "legal" and self._early and rest[0] and np.any(state.returns):
            if state.ply < self._game.spec.move_limit:
                raise self._early
        if self._wrapped:  # harmless if the value goes unused, so see whether another cell gives another outcome
            self._detour = True
            other = self._run_on_state(name, function, before, spare)
            if _outcome(result, state, rest) != _outcome(other, before, spare):
                raise self._wrapped
        return result

    def _vet_returns(self, name: str, state: SimpleNamespace) -> None:
        """Returns that come before the end are a breach only if the game goes on, which `legal` is yet to tell."""
        over, self._early = state.over or name == "timeout", None
        if message := returns_fault(self._game.spec, np.asarray(state.returns), over):
            self._early = Breach("returns", message, self._blame(name, "returns"))
            if over or not np.isfinite(state.returns).all():
                raise self._early

    def _run_on_state(self, name: str, function: Callable[..., Any], state: SimpleNamespace, rest: Any) -> Any:
        arrays = {key: value for key, value in vars(state).items() if isinstance(value, np.ndarray)}
        views = {key: self._view(array, f"state.{key}", key in self._by_cell) for key, array in arrays.items()}
        seen = _State(self, vars(state) | views)
        if name == "legal":
            moves = _Moves(self, self._game.actions - self._game.swap)
            result = self._run(name, function, self._rules, seen, moves)
            rest[0][:] = moves
        else:
            result = self._run(name, function, self._rules, seen, *rest)
        vars(state).update(vars(seen))
        return result

    def _run(self, name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        self._lines, self._frame, tracer = 0, None, sys.gettrace()
        sys.settrace(self._enter)
        try:
            result = function(*arguments)
            return list(result) if inspect.isgenerator(result) else result
        except Breach:
            raise
        except Exception as error:
            if isinstance(error, OverflowError) and name in HOOKS and name not in self._game.uncompiled:
                raise Unwatchable from None  # NumPy keeps arithmetic on an int8 in 8 bits, where numba widens it
            raise _explained(name, error, line_of(error, self._files)) from None
        finally:
            sys.settrace(tracer)

    def _enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        return self._count if frame.f_code.co_filename in self._files else None

    def _count(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._frame = frame.f_back if event == "return" else frame
        self._lines += 1
        if self._lines > MAX_LINES:
            raise Breach(
                "endless loop", f"one call of the rules is still running after {MAX_LINES:,} lines.", self.line
            )
        return self._count

    def _require_unchanged(self, name: str, before: SimpleNamespace, state: SimpleNamespace) -> None:
        for key, value in vars(before).items():
            if np.asarray(value).tobytes() != np.asarray(getattr(state, key), np.asarray(value).dtype).tobytes():
                raise Breach("changed state", changed_state(name, f"state.{key}"), self._blame(name, key))

    def _require_fit(self, name: str, state: SimpleNamespace) -> None:
        for key, field in self._game.spec.state.items():
            values, kind = np.asarray(getattr(state, key)), np.dtype(field.dtype)
            if kind.kind in "iu" and not field.bookkeeping and (lost := values[values.astype(kind) != values]).size:
                message = (
                    f"state.{key} is set to {lost[0]}, but holds whole numbers from {np.iinfo(kind).min:,} to "
                    f"{np.iinfo(kind).max:,}. Give the field another type, such as dtype=np.int64 or np.float32."
                )
                raise Breach("overflow", message, self._blame(name, key))

    def _blame(self, function: str, field: str) -> Line | None:
        return self._writes.get(f"state.{field}") or definition(self._game, function)


def _outcome(result: Any, state: SimpleNamespace, arguments: tuple[Any, ...]) -> list[bytes]:
    filled = [argument for argument in arguments if isinstance(argument, list | np.ndarray)]
    return [np.asarray(value, float).tobytes() for value in (result, *vars(state).values(), *filled)]


def _explained(function: str, error: Exception, line: Line | None) -> Breach:
    if isinstance(error, IndexError) and "integer" not in str(error):
        return Breach("index out of range", f"in {function}(), {error}.", line)
    if isinstance(error, NumbaError):
        return Breach("error", "leave out numba's decorators: polyzero compiles every helper by itself.", line)
    text = f"there is no `{error.name}`. {_nearest(error)}" if isinstance(error, AttributeError) else str(error)
    return Breach("error", f"{function}() raised {type(error).__name__}: {clip(text, 300)}", line)


def _nearest(error: AttributeError) -> str:
    return suggest(error.name or "", [name for name in dir(error.obj) if not name.startswith("_")])
