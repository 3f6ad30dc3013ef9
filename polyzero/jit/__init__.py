"""Compilation with numba. This package holds all that polyzero knows of numba's internals."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.extending import register_jitable

from polyzero.jit.cache import ContentCache
from polyzero.jit.fingerprint import reachable
from polyzero.jit.helpers import HelperCompiler
from polyzero.jit.portable import address_of

F = TypeVar("F", bound=Callable[..., Any])

_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _Explaining(CPUDispatcher):
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return CPUDispatcher.__call__(self, *arguments, **keywords)
        except Exception as error:
            explain = getattr(arguments[0], "explain", None) if arguments and self.overloads else None
            if explain and (explained := explain(error)):
                raise explained from error
            raise


def compiled(function: F) -> F:
    """Compile a function that Python calls, and cache it on disk.

    It cannot allocate: the caller brings every array. That spares the reference counting that otherwise costs
    more than a tree search itself. `a[:] = b` allocates, so use `pointers.copy`.

    If its first argument has a method `explain`, an exception is replaced by the one that this makes of it.
    """
    options = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = _Explaining(function, locals={}, targetoptions=options)
    dispatcher._cache = ContentCache(function)
    return cast(F, dispatcher)


def unlocked(function: F) -> F:
    """Like `compiled`, but other threads run meanwhile. It may not call a game, whose room to work is shared."""
    dispatcher: Any = compiled(function)
    dispatcher.targetoptions["nogil"] = True
    return cast(F, dispatcher)


def inlined(function: F) -> F:
    """A helper for hot loops, inlined and free of reference counting. It cannot allocate or return an array."""
    vars(function)["known_to_numba"] = True
    options = {"_nrt": False, "error_model": "numpy", "forceinline": True, "pipeline_class": HelperCompiler}
    return cast(F, register_jitable(**options, **_NO_WRAPPERS)(function))


def native_address(function: Callable[..., int], arguments: int) -> int:
    """Compile what numba takes, with every helper that it calls, for `pointers.call`. It takes and returns integers."""

    def compile_afresh() -> Any:
        introduce_helpers(function)
        dispatcher = numba.njit(numba.int64(*[numba.int64] * arguments), no_cfunc_wrapper=True)(function)
        _loaded.append(dispatcher)
        return next(iter(dispatcher.overloads.values()))

    return cached_address(function, arguments, None, compile_afresh)


def introduce_helpers(function: Callable[..., Any]) -> None:
    """Let numba compile the undecorated functions that a function reaches."""
    for helper in reachable(function)[1:]:
        if not vars(helper).keys() & {"known_to_numba", "introduced"}:
            vars(helper)["introduced"] = True
            register_jitable(**_NO_WRAPPERS)(helper)


@contextmanager
def _no_collecting() -> Iterator[None]:
    """Compiling makes so many objects that Python's collector would take a good part of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


_loaded: list[Any] = []  # machine code is freed with what holds it


def cached_address(function: Callable[..., int], arguments: int, more: Any, compile_afresh: Callable[[], Any]) -> int:
    """Where a function's machine code lies. It depends on `more` too, and if it is not cached, it is compiled."""
    cache, signature = ContentCache(function, more), numba.int64(*[numba.int64] * arguments)
    with global_compiler_lock:
        if (result := cache.load_overload(signature, cpu_target.target_context)) is None:
            with _no_collecting():
                result = compile_afresh()
            cache.save_overload(signature, result)
    return address_of(result)
