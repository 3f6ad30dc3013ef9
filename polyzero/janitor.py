"""Kills what would outlast a process that was killed: the agents of its private Ray, and other people's players.

It lies outside their packages so that its process starts at once, with none of their imports.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress

import psutil


def belongs(process: psutil.Process, folder: str) -> bool:
    """Ray's processes have the folder among their options, until they rename themselves and only log to it."""
    with suppress(psutil.Error, OSError):
        if os.getsid(process.pid) == os.getsid(0):
            words = process.cmdline()
            if words and words[0].startswith("ray::"):
                return any(folder in file.path for file in process.open_files())
            return any(word.startswith("--") and folder in word for word in words)
    return False


def clean(folder: str) -> None:
    """A guardian: once the driver is done or gone, end the Ray that lives in `folder`, and remove that."""
    sys.stdin.buffer.read()
    for _ in range(100):
        found = [process for process in psutil.process_iter() if belongs(process, folder)]
        if not found:
            break
        for process in found:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.05)
    shutil.rmtree(folder, ignore_errors=True)


def end_family(pid: int) -> None:
    """Kill a process, its descendants, and those in its process group whose parents have gone."""
    family = []
    with suppress(psutil.Error):
        family = [process := psutil.Process(pid), *process.children(recursive=True)]
    with suppress(OSError, AttributeError):  # Windows has no groups
        os.killpg(pid, signal.SIGKILL)
    for member in family:
        with suppress(psutil.Error):
            member.kill()


def end_afterwards(pid: int) -> None:
    """A guardian: once its starter is done or gone, end a process and its family."""
    sys.stdin.buffer.read()
    end_family(pid)
