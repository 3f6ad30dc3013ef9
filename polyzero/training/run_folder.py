"""A run's folder: what it was started with, its lock, its log and its stored samples."""

import errno
import io
import json
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from filelock import FileLock, Timeout

from polyzero.errors import UserError, clip
from polyzero.files import sync_folder, write_atomically
from polyzero.runtime.identity import GameId
from polyzero.training import checkpoints
from polyzero.training.replay import Replay

log = logging.getLogger(__name__)

FORMAT = 1
_MANIFEST, _LOCK = "run.json", ".lock"
_DISK_ERRORS = (
    errno.ENOSPC,
    errno.EDQUOT,
    errno.EFBIG,
    errno.EROFS,
    errno.EACCES,
    errno.EPERM,
    errno.EIO,
    errno.ENOTDIR,
    errno.ENOENT,
)


@dataclass(frozen=True)
class Manifest:
    game: GameId
    config: dict[str, Any]  # as the latest call resolved it
    calls: int  # counted before any game is played, so that a call after a kill has new seeds too
    code: dict[str, dict[str, str]]  # the `name` and `digest` of the user's own parts, by key


def is_run(folder: Path) -> bool:
    return (folder / _MANIFEST).exists()


def read_manifest(run: Path) -> Manifest | None:
    """None if there is no run there yet. A folder that holds something else is refused."""
    try:
        if not is_run(run):
            if run.exists() and any(not path.name.startswith(".") for path in run.iterdir()):
                raise UserError(f"run={run}: this folder holds other files, and is not a run. Name a new folder.")
            return None
        data = json.loads((run / _MANIFEST).read_bytes())
        if data["format"] > FORMAT:
            raise UserError(f"run={run}: it has format {data['format']}, and is newer than this polyzero. Upgrade it.")
        if not all(isinstance(data["config"][group], dict) for group in ("net", "search", "selfplay", "learner")):
            raise ValueError("its settings are missing")
        own = dict(data.get("code", {}))
        code = {key: {field: str(part[field]) for field in ("name", "digest")} for key, part in own.items()}
        return Manifest(GameId.from_json(data["game"]), dict(data["config"]), int(data["calls"]), code)
    except UserError:
        raise
    except OSError as error:
        raise UserError(f"run={run}: cannot use it as a folder ({error.strerror}).") from None
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"run={run}: its {_MANIFEST} is damaged ({clip(error)}). Start a new run with init={run}."
        ) from None


def write_manifest(run: Path, manifest: Manifest) -> None:
    data = {"format": FORMAT, **asdict(manifest)}
    write_atomically(run / _MANIFEST, json.dumps(data, indent=1).encode())
    write_atomically(run / "config.yaml", yaml.safe_dump(data["config"], sort_keys=False, allow_unicode=True).encode())


@contextmanager
def claimed(run: Path) -> Iterator[None]:
    """Hold the folder against other trainers. The system frees the lock however this process ends."""
    try:
        run.mkdir(parents=True, exist_ok=True)
        with FileLock(run / _LOCK, blocking=False):
            for leftover in run.rglob(".*.tmp"):
                leftover.unlink()
            yield
    except Timeout:
        raise UserError(f"run={run}: another trainer is using this run. Stop it, or name another folder.") from None
    except OSError as error:
        if error.errno not in _DISK_ERRORS:
            raise
        raise UserError(f"run={run}: cannot write there ({error.strerror}). Earlier checkpoints are whole.") from None


@contextmanager
def logged(run: Path) -> Iterator[None]:
    """Copy polyzero's log to the run's own."""
    handler = _LogFile(run / "train.log")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger("polyzero")
    # With a handler of ours in place, Python would no longer print warnings for a program that has set up none.
    added = [handler] if logger.hasHandlers() or not logging.lastResort else [handler, logging.lastResort]
    for each in added:
        logger.addHandler(each)
    try:
        yield
    finally:
        for each in added:
            logger.removeHandler(each)


class _LogFile(logging.Handler):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError), self._path.open("a", encoding="utf-8") as file:  # the next save reports a full disk
            print(self.format(record), file=file)


class ReplayStore:
    """A save writes only the new samples, to FIRST-CHECKSUM.npy. Files go once no checkpoint needs them.

    Compiled code trusts the states in samples, so a file that has changed must never be read.
    """

    def __init__(self, run: Path, replay: Replay) -> None:
        self._folder, self._replay, self._saved = run / "replay", replay, 0

    def save(self) -> None:
        """An older checkpoint's window is no larger than the present one."""
        self._folder.mkdir(exist_ok=True)
        if len(samples := self._replay.since(self._saved)):
            content = io.BytesIO()
            np.save(content, samples, allow_pickle=False)
            name = f"{self._replay.total - len(samples):012d}-{_checksum(content.getvalue())}.npy"
            write_atomically(self._folder / name, content.getvalue())
            sync_folder(self._folder)
        self._saved = self._replay.total
        oldest = checkpoints.fewest_samples(self._folder.parent)
        needed = self._replay.first if oldest is None else min(oldest - len(self._replay), self._replay.first)
        for part, following in pairwise(_parts(self._folder)):
            if _first(following) <= needed:
                part.unlink()

    def load(self, total: int, parent: Path | None = None) -> None:
        """Bring back the samples up to number `total`, from this run or from the `parent` that it is forked from.

        This run's later ones belong to a checkpoint that was lost.
        """
        self._saved = 0 if parent else total
        for part in _parts(self._folder):
            if _first(part) >= self._saved:
                part.unlink()
        parts = [part for part in _parts(parent / "replay" if parent else self._folder) if _first(part) < total]
        found = []
        for part, end in zip(parts, [*map(_first, parts[1:]), total], strict=False):
            try:
                found += [self._read(part)[: total - _first(part)]] if end > total - self._replay.capacity else []
            except (OSError, ValueError, EOFError):
                log.warning("The samples in %s are damaged, and are left out.", part)
        self._replay.first = self._replay.total = total - sum(map(len, found))
        for samples in found:
            self._replay.add(samples)

    def _read(self, part: Path) -> np.ndarray:
        content = part.read_bytes()
        if part.stem.partition("-")[2] not in ("", _checksum(content)):
            raise ValueError("the file has changed")
        samples = np.load(io.BytesIO(content), allow_pickle=False)
        if samples.dtype != self._replay.dtype:
            raise ValueError("they are of another game")
        return samples


def _parts(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]" * 12 + "*.npy"))


def _first(part: Path) -> int:
    return int(part.name[:12])


def _checksum(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"
