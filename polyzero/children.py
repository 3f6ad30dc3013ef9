"""Runs a function in a process of its own, which ends with this one however this one ends.

The child is a fresh Python that never imports the caller's script, so the script needs no main guard. The function
and its arguments are pickled to its standard input, which then stays open: its end tells that the parent is gone.
"""

import ctypes
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from polyzero.errors import UserError

_PR_SET_PDEATHSIG = 1
_END = object()


class Child:
    """The parent's side of a `child`."""

    def __init__(self, process: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
        self._process, self._messages, self._errors = process, queue.SimpleQueue[Any](), errors
        self._reader = threading.Thread(target=self._read, args=(process.stdout,), daemon=True)
        self._reader.start()

    @property
    def ended(self) -> bool:
        """Whether no more messages will come than `messages` has ready."""
        return not self._reader.is_alive()

    def terminate(self) -> None:
        """Send it SIGTERM."""
        self._process.terminate()

    def messages(self, give_up: Callable[[], bool] = lambda: False) -> Iterator[Any]:
        """What the function sends, until its process ends or we `give_up` waiting. Its UserError is raised here."""
        while True:
            try:
                message = self._messages.get(timeout=0.1)
            except queue.Empty:
                if give_up():
                    return
                continue
            if message is _END:
                self._messages.put(_END)
                return
            if isinstance(message, UserError):
                raise message
            yield message

    @property
    def last_words(self) -> str:
        """The last line of its standard error."""
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]

    def _read(self, pipe: IO[bytes]) -> None:
        try:
            with suppress(EOFError, pickle.UnpicklingError):  # it may die in the middle of a message
                while True:
                    self._messages.put(pickle.load(pipe))
        finally:
            self._messages.put(_END)


@contextmanager
def child(function: Callable[..., None], *arguments: Any, **variables: str) -> Iterator[Child]:
    """Run `function(send, *arguments)` with these environment `variables`. It is killed when the block or we end."""
    with (
        tempfile.TemporaryFile() as errors,
        _process(_serve_child, (function, arguments), variables, subprocess.PIPE, errors) as process,
    ):
        started = Child(process, errors)
        try:
            yield started
        finally:
            process.kill()
            started._reader.join()


@contextmanager
def guardian(function: Callable[..., None], *arguments: Any) -> Iterator[int]:
    """Run `function(*arguments)`, which must act even when we cannot, and so is never killed.

    It reads its standard input, whose descriptor this gives. That ends with the block or with us, and then it returns.
    """
    with _process(_serve_guardian, (function, arguments), {}, subprocess.DEVNULL, None) as process:
        assert process.stdin
        yield process.stdin.fileno()


def python_running(function: Callable[[], None], **variables: str) -> tuple[list[str], dict[str, str]]:
    """The command and the environment of a fresh Python that calls a function of ours."""
    command = [sys.executable, "-P", "-c", f"import {function.__module__} as module; module.{function.__name__}()"]
    path = os.pathsep.join([*filter(None, sys.path), str(Path(__file__).parents[1])])  # an empty entry is the cwd
    return command, {**os.environ, "PYTHONPATH": path, **variables}


@contextmanager
def _process(
    serve: Callable[[], None], job: Any, variables: dict[str, str], stdout: int, stderr: IO[bytes] | None
) -> Iterator[subprocess.Popen[bytes]]:
    """Its own process group keeps a terminal's Ctrl-C from it."""
    (command, environment), request = python_running(serve, **variables), pickle.dumps(job)
    group = 0 if os.name == "posix" else None
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, env=environment, process_group=group
    ) as process:
        assert process.stdin
        with suppress(BrokenPipeError):
            process.stdin.write(request)
            process.stdin.flush()
        yield process


def _serve_child() -> None:
    if sys.platform == "linux":  # this works even while compiled code starves the thread below
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # a game's rules may print
    logging.disable()  # the parent has said what there is to say of the game

    def send(message: Any) -> None:
        channel.write(pickle.dumps(message))
        channel.flush()

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        threading.Thread(target=end_with_parent, daemon=True).start()
        function(send, *arguments)
    except UserError as error:
        send(error)


def _serve_guardian() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a scheduler sends it to all of a job's processes
    function, arguments = pickle.load(sys.stdin.buffer)
    function(*arguments)
