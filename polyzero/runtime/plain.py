"""Runs a game's functions as plain Python, behind the same signature as `driver`, when numba cannot compile them."""

import contextvars
import ctypes
import operator
import struct
from collections.abc import Callable
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from polyzero.errors import RulesError
from polyzero.jit import native_address
from polyzero.jit.move_list import OUT_OF_RANGE, TOO_MANY
from polyzero.jit.pointers import call_python
from polyzero.jit.random import Rng
from polyzero.runtime.driver import ARGUMENTS, UNSHOWABLE
from polyzero.runtime.layout import offset_of

_hooks: list[Callable[..., int]] = []  # compiled code knows them only by their ids
_Stream = ctypes.c_uint64 * 1
_Moves = ctypes.c_char * (4 * 2**16)  # the most that there can be. Setting `raw` writes only the bytes that it is given


def widened(value: Any) -> Any:
    """A number or array as compiled code computes with it: in 64 bits, so that a small field cannot overflow a sum."""
    array = np.asarray(value)
    if array.dtype == np.uint64:
        return array.copy()[()]
    if array.ndim == 0:
        return array.item()
    return array.astype(np.int64) if array.dtype.kind in "iu" else array.copy()


def unpack(state: np.ndarray, dtype: np.dtype) -> SimpleNamespace:
    """A copy of a state's bytes with named fields, for functions that run as plain Python."""
    record = state.view(dtype)[0]
    return SimpleNamespace(**{name: widened(record[name]) for name in dtype.names or ()})


def pack(fields: SimpleNamespace, state: np.ndarray, dtype: np.dtype) -> None:
    """Write named fields back into a state's bytes."""
    _Fields(dtype).write(fields, state.ctypes.data)


class _ArrayField:
    """Makes `state.pits = 4` fill the field. It has no `__get__`, so reading costs nothing."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, state: Any, value: Any) -> None:
        vars(state)[self._name] = filled(vars(state)[self._name], value)


def filled(field: np.ndarray, value: Any) -> np.ndarray:
    """What a field that is an array holds after `state.field = value`. Floats stay, so that a check can see them."""
    return np.array(
        np.broadcast_to(value, field.shape),
        np.result_type(field, np.asarray(value)) if field.dtype.kind == "i" else field.dtype,
    )


class _Fields:
    """Turns a state's bytes into named fields and back, as `unpack` does but many times faster."""

    def __init__(self, dtype: np.dtype) -> None:
        self._dtype, self._bytes = dtype, np.zeros(dtype.itemsize, np.uint8)
        self._at: Any = (ctypes.c_char * dtype.itemsize).from_address  # several times faster than `ctypes.memmove`
        record, names = self._bytes.view(dtype), dtype.names or ()
        self._arrays = [(n, record[n][0], widened(record[n][0]).dtype) for n in names if dtype[n].shape]
        self._memory = self._bytes.data
        self._numbers = [name for name in names if not dtype[name].shape]
        self._state = type("State", (SimpleNamespace,), {name: _ArrayField() for name, _, _ in self._arrays})
        ends = [0, *(offset_of(dtype, name) + dtype[name].itemsize for name in self._numbers)]
        parts = [
            f"{offset_of(dtype, name) - end}x{dtype[name].char}" for name, end in zip(self._numbers, ends, strict=False)
        ]
        self._format, self._read_numbers = struct.Struct("".join(parts)), operator.itemgetter(*self._numbers)

    def read(self, where: int) -> SimpleNamespace:
        self._memory[:] = self._at(where).raw
        fields = vars(state := self._state())
        fields.update(zip(self._numbers, self._format.unpack_from(self._memory)))  # noqa: B905 (a keyword costs time)
        for name, array, wide in self._arrays:
            fields[name] = array.astype(wide)
        return state

    def write(self, state: SimpleNamespace, where: int) -> None:
        fields = vars(state)
        if len(fields) > len(self._numbers) + len(self._arrays):
            name = next(name for name in fields if name not in (self._dtype.names or ()))
            raise RulesError(f"the rules set state.{name}, which Spec.state does not declare.")
        try:
            self._format.pack_into(self._memory, 0, *self._read_numbers(fields))
        except (struct.error, TypeError, OverflowError):  # compiled code would cut such a number to fit
            for name in self._numbers:
                self._bytes.view(self._dtype)[name] = np.asarray(fields[name]).astype(self._dtype[name])
        for name, array, _ in self._arrays:
            array[...] = fields[name]
        self._at(where).raw = self._memory


def plain_hook(module: ModuleType, name: str, rules: SimpleNamespace, dtype: np.dtype) -> tuple[int, int]:
    """The address to call for the game's function `name`, and the number to pass in place of the rules."""
    hook, fields, call = getattr(module, name), _Fields(dtype), _CALLS.get(name, _finish)
    with np.errstate(over="ignore"):  # entering that for each call would take longer than many a rule
        quiet = contextvars.copy_context()

    def run(where: int, a: int, b: int, c: int, d: int) -> int:
        state = fields.read(where)
        result = quiet.copy().run(call, hook, rules, state, a, b, c, d)
        fields.write(state, where)
        return result or 0

    _hooks.append(run)
    return _trampoline(), id(run)


def hook_in_place(module: ModuleType, name: str, rules: SimpleNamespace, dtype: np.dtype) -> tuple[int, int]:
    """The same for a function that can do with the state's own memory as a ctypes structure, which saves its copies."""
    hook, state_at, call = getattr(module, name), np.ctypeslib.as_ctypes_type(dtype).from_address, _CALLS[name]

    def run(where: int, a: int, b: int, c: int, d: int) -> int:
        return call(hook, rules, state_at(where), a, b, c, d) or 0

    _hooks.append(run)
    return _trampoline(), id(run)


# The arguments of these mean what they do in `driver`.


def _start(hook: Any, rules: Any, state: Any, stream: int, *unused: int) -> None:
    hook(rules, state, Rng(_Stream.from_address(stream)))


def _legal(hook: Any, rules: Any, state: Any, out: int, capacity: int, actions: int, unused: int) -> int:
    moves: list[int] = []
    hook(rules, state, moves)
    try:
        numbers = struct.pack(f"{len(moves)}I", *moves)
    except (struct.error, TypeError):
        raise RulesError(OUT_OF_RANGE) from None
    if moves and max(moves) >= actions:
        raise RulesError(OUT_OF_RANGE)
    if len(moves) > capacity:
        raise RulesError(TOO_MANY)
    _Moves.from_address(out).raw = numbers
    return len(moves)


def _play(hook: Any, rules: Any, state: Any, move: int, stream: int, *unused: int) -> None:
    hook(rules, state, move, Rng(_Stream.from_address(stream)))


def _play_together(hook: Any, rules: Any, state: Any, moves: int, players: int, stream: int, unused: int) -> None:
    hook(rules, state, np.array((ctypes.c_int64 * players).from_address(moves)), Rng(_Stream.from_address(stream)))


def _finish(hook: Any, rules: Any, state: Any, *unused: int) -> None:
    hook(rules, state)


def _observe(hook: Any, rules: Any, state: Any, where: int, planes: int, cells: int, numbers: int) -> None:
    out = np.frombuffer(memoryview((ctypes.c_float * (planes * cells + numbers)).from_address(where)), np.float32)
    hook(rules, state, out[: planes * cells].reshape(planes, cells), out[planes * cells :])
    if not np.isfinite(out).all():
        raise RulesError(UNSHOWABLE)


def _standing(hook: Any, rules: Any, state: Any, player: int, out: int, *unused: int) -> None:
    ctypes.c_double.from_address(out).value = hook(rules, state, player)


def _heuristic(hook: Any, rules: Any, state: Any, move: int, stream: int, out: int, unused: int) -> None:
    ctypes.c_double.from_address(out).value = hook(rules, state, move, Rng(_Stream.from_address(stream)))


_CALLS: dict[str, Any] = {
    f.__name__[1:]: f for f in (_start, _legal, _play, _play_together, _observe, _standing, _heuristic)
}


def _into_python(hook: int, state: int, a: int, b: int, c: int, d: int) -> int:
    return call_python(hook, (state, a, b, c, d))


@cache
def _trampoline() -> int:
    return native_address(_into_python, ARGUMENTS)
