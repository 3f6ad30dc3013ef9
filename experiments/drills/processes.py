"""Runs polyzero as a user would, and watches all the processes that it starts."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from polyzero.bots.locate import checkpoints

CHECKOUT = Path(__file__).parents[2]
POLYZERO = (sys.executable, "-m", "polyzero")
TINY = ("evaluation=0", "net.width=16", "search.sims=8", "selfplay.games=32", "learner.batch=32", "save_seconds=0.2")
PATIENCE = 400.0  # enough to compile on a busy machine


class Command:
    """A command in a session of its own, which its children keep even as orphans. Leaving `with` kills them all."""

    def __init__(self, *arguments: object, program: Sequence[object] = POLYZERO, **options: Any) -> None:
        self._out, self._err = (tempfile.NamedTemporaryFile() for _ in range(2))  # noqa: SIM115 (closed on exit)
        streams = {"stdin": subprocess.DEVNULL, "stdout": self._out, "stderr": self._err}
        self.process = subprocess.Popen(
            [*map(str, (*program, *arguments))], start_new_session=True, **streams, **options
        )

    def __enter__(self) -> "Command":
        return self

    def __exit__(self, *error: object) -> None:
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()
        self.process.wait()
        self._out.close()
        self._err.close()

    @property
    def out(self) -> str:
        return Path(self._out.name).read_text()

    @property
    def err(self) -> str:
        return Path(self._err.name).read_text()

    def family(self) -> list[psutil.Process]:
        found = []
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                if os.getsid(pid) == self.process.pid and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    found.append(psutil.Process(pid))
        return found

    def named(self, prefix: str) -> list[psutil.Process]:
        found = []
        for process in self.family():
            with suppress(psutil.Error):
                found += [process] if process.name().startswith(prefix) else []
        return found

    def until(self, condition: Callable[[], object], pause: float = 0.1) -> float:
        """Wait for this while the command runs, and give the seconds that it took."""
        began = time.monotonic()
        while not condition():
            assert self.process.poll() is None, f"it ended with {self.process.returncode}:\n{self.err}"
            assert time.monotonic() - began < PATIENCE, f"it is stuck:\n{self.err}"
            time.sleep(pause)
        return time.monotonic() - began

    def signal_group(self, number: signal.Signals) -> None:
        os.killpg(self.process.pid, number)

    def wait(self) -> int:
        return self.process.wait(PATIENCE)

    def seconds_to_vanish(self) -> float:
        """From the command's end to that of its last process."""
        self.wait()
        began = time.monotonic()
        while left := self.family():
            assert time.monotonic() - began < 30, f"processes are left: {left}"
            time.sleep(0.1)
        return time.monotonic() - began


def output_of(*arguments: object, **options: Any) -> str:
    """Run a command that must succeed."""
    with Command(*arguments, **options) as command:
        assert command.wait() == 0, command.err
        return command.out


def saved_step(run: Path) -> int:
    """The step of the latest checkpoint, or -1."""
    return max((int(folder.name) for folder in checkpoints(run)), default=-1)
