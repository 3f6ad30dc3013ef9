"""How a process meets Ctrl-C, SIGTERM and a crash in compiled code. Where a system lacks a call, nothing changes."""

import ctypes
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_STOPS = (signal.SIGINT, signal.SIGTERM)
_CRASHES = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE")


@contextmanager
def abrupt() -> Iterator[None]:
    """For when there is nothing to save. A KeyboardInterrupt inside an import or the compiler comes out garbled."""
    with _handled_by(signal.SIG_DFL):
        yield


@contextmanager
def deferred() -> Iterator[Callable[[], bool]]:
    """Gives a function that tells whether a stop was asked for. Only a second Ctrl-C interrupts at once."""
    asked: list[int] = []

    def ask(number: int, frame: Any) -> None:
        if asked and number == signal.SIGINT:
            raise KeyboardInterrupt
        asked.append(number)

    with _handled_by(ask):
        yield lambda: bool(asked)


def deafen_thread() -> None:
    """Keep Ctrl-C and SIGTERM from this thread, and from the threads and processes that it starts."""
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)


@contextmanager
def last_words(message: str) -> Iterator[None]:
    """Print this and exit with 2 if the process crashes. Python's own handlers would wait for the code to return."""
    if os.name != "posix":
        yield
        return
    line = f"{message}\n".encode(errors="replace")

    @ctypes.CFUNCTYPE(None, ctypes.c_int)
    def speak(number: int) -> None:
        os.write(2, line)
        os._exit(2)

    install = ctypes.CDLL(None).signal
    install.argtypes, install.restype = (ctypes.c_int, ctypes.c_void_p), ctypes.c_void_p
    before = {number: install(number, speak) for number in (getattr(signal, name) for name in _CRASHES)}
    try:
        yield
    finally:
        for number, handler in before.items():
            install(number, handler)


@contextmanager
def _handled_by(handler: Any) -> Iterator[None]:
    numbers = _STOPS if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
