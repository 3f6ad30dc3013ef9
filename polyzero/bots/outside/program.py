"""Another program, which answers in lines, and which may do anything else instead."""

import io
import os
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from polyzero import janitor
from polyzero.children import guardian

_LONGEST_LINE = 2**16  # bytes. A longer one comes in parts


class Silent(Exception):
    """The program has ended, or has been ended for taking too long."""

    def __init__(self, hung: bool, status: int) -> None:
        self.hung, self.status = hung, status


class Program:
    """It ends with `close` or with this process, however that ends, and so does all that it has started."""

    def __init__(self, command: list[str], environment: Mapping[str, str] | None = None) -> None:
        pipe, group = subprocess.PIPE, 0 if os.name == "posix" else None
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, process_group=group)
        self._stack = ExitStack()
        self._stack.callback(self._release)
        self._stack.enter_context(guardian(janitor.end_afterwards, self._process.pid))
        self._stack.callback(janitor.end_family, self._process.pid)

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Raises Silent, with the program closed, if it ends in the block or the block takes longer than `seconds`."""
        late = threading.Event()

        def ring() -> None:
            late.set()
            janitor.end_family(self._process.pid)

        alarm, ended = threading.Timer(seconds, ring), False
        alarm.start()
        try:
            yield
        except (EOFError, BrokenPipeError):
            ended = True
        finally:
            alarm.cancel()
            alarm.join()
        if ended or late.is_set():
            self.close()
            raise Silent(late.is_set(), self._process.returncode)

    def send(self, content: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(content)
        self._process.stdin.flush()

    def line(self) -> str:
        assert isinstance(self._process.stdout, io.BufferedReader)
        if not (line := self._process.stdout.readline(_LONGEST_LINE)):
            raise EOFError
        return line.decode(errors="replace").strip()

    def close(self) -> None:
        self._stack.close()

    def _release(self) -> None:
        """Only now may the system give its number to another process."""
        with suppress(BrokenPipeError), self._process:
            pass
