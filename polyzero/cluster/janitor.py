"""`python janitor.py FOLDER` waits for its input to close, then kills the Ray that lives in FOLDER and removes it.

Ray's agents outlast a driver that was killed by a minute or more. This runs as a script, and imports nothing of ours.
"""

import os
import shutil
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
    for _ in range(100):
        found = [process for process in psutil.process_iter() if belongs(process, folder)]
        if not found:
            break
        for process in found:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.05)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.read()
    clean(sys.argv[1])
