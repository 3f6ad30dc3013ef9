"""A tournament's file of records, from which it continues after an interruption.

Each line is a game record with one more field, `arena`: the game's pairing and key, and in the first line the
tournament's settings. Lines are only ever appended, so a kill can damage none but the last.
"""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import groupby, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from polyzero.errors import UserError, clip
from polyzero.runtime.game import Game
from polyzero.runtime.records import Record
from polyzero.tournaments.config import TournamentConfig
from polyzero.tournaments.forfeits import by_rival
from polyzero.tournaments.tally import Results

MAX_LINE_BYTES = 2**24
_START = b'{"arena": '  # of every line
_LINES_AT_ONCE = 256
_DIGESTS = {
    "bots": "other weights of a bot",
    "files": "another version of a player's file",
    "budgets": "another budget of a bot",
    "schedule": "another schedule=",
    "positions": "other positions=",
}


class Entry(NamedTuple):
    record: Record
    pairing: int
    key: int


def line_of(record: Record, pairing: int, key: int) -> str:
    return record.to_json(arena={"pairing": pairing, "key": f"{key:016x}"})


class Journal:
    """Read what is stored before appending. Get one from `open_journal`."""

    def __init__(self, label: str, file: BinaryIO, game: Game, config: TournamentConfig) -> None:
        self._label, self._file, self._game, self._config = label, file, game, config

    def entries(self) -> Iterator[Entry]:
        """The stored games. A last line that was cut off is removed, and its game will be played again."""
        self._file.seek(0)
        for number, line in enumerate(iter(lambda: self._file.readline(MAX_LINE_BYTES), b""), 1):
            cut_off = not line.endswith(b"\n") and len(line) < MAX_LINE_BYTES
            if cut_off and (number > 1 or _START.startswith(line[: len(_START)])):
                self._file.truncate(self._file.seek(-len(line), os.SEEK_END))
            elif number == 1 or line.strip():
                yield self._entry(number, line)

    def stored(self) -> Iterator[Results]:
        """The same in batches."""
        for pairing, entries in groupby(self.entries(), lambda entry: entry.pairing):
            while some := list(islice(entries, _LINES_AT_ONCE)):
                records, _, keys = zip(*some, strict=True)
                returns, timeouts = [record.returns for record in records], [record.timeout for record in records]
                results = self._game.rivals.returns(np.array(returns)), np.array(timeouts), np.array(keys, np.uint64)
                yield Results(pairing, *results, forfeits=by_rival(self._game, (record.forfeit for record in records)))

    def append(self, results: Results) -> None:
        lines = list(results.lines)
        if self._file.seek(0, os.SEEK_END) == 0:
            first = json.loads(lines[0])
            first["arena"]["settings"] = self._config.settings()
            lines[0] = json.dumps(first)
        unwritten = "".join(f"{line}\n" for line in lines).encode()
        with _blamed(self._label):
            self._file.write(unwritten)
            self._file.flush()

    def _entry(self, number: int, line: bytes) -> Entry:
        try:
            text = line.decode("utf-8-sig")
            record, notes = Record.parse(text), json.loads(text)["arena"]
            entry = Entry(record, notes["pairing"], int.from_bytes(bytes.fromhex(notes["key"])[:8]))
            differences = self._differences(record, notes["settings"]) if number == 1 else []
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = error if isinstance(error, UserError) else "this is not a line of a tournament's records."
            raise UserError(f"{self._label}, line {number}: {cause} Name another file.") from None
        if differences:
            raise UserError(
                f"{self._label}: its games were played with {'; '.join(differences)}. "
                "Repeat the command that began it, or name another file."
            )
        known = type(entry.pairing) is int and 0 <= entry.pairing < len(self._config.pairings)
        if not known or len(record.returns or ()) != self._game.players:
            raise UserError(f"{self._label}, line {number}: this game is not of this tournament. Name another file.")
        return entry

    def _differences(self, record: Record, stored: dict[str, Any]) -> list[str]:
        changed = {key: value for key, value in self._config.settings().items() if stored.get(key) != value}
        if "players" in changed:  # the rest follows from that
            changed = {"players": changed["players"]}
        return record.game.differences(self._game) or [
            _DIGESTS.get(key) or f"{key}={_shown(stored.get(key))}, not {_shown(value)}"
            for key, value in changed.items()
        ]


@contextmanager
def open_journal(key: str, path: str | Path, game: Game, config: TournamentConfig) -> Iterator[Journal]:
    """The file that the user named with `key=path`, which no other tournament can open meanwhile."""
    label, where = f"{key}={path}", Path(path).expanduser()
    with ExitStack() as stack:
        with _blamed(label):
            where.parent.mkdir(parents=True, exist_ok=True)
            file = where.open("a+b")
        stack.callback(_close, label, file)
        with _blamed(label):
            stack.enter_context(FileLock(where.with_name(f".{where.name}.lock"), timeout=0))
        yield Journal(label, file, game, config)


def _close(label: str, file: BinaryIO) -> None:
    with _blamed(label), file:
        os.fsync(file.fileno())


@contextmanager
def _blamed(label: str) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise UserError(f"{label}: another tournament is writing to it.") from None
    except (OSError, ValueError) as error:
        raise UserError(f"{label}: cannot write it ({getattr(error, 'strerror', None) or error}).") from None


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return clip(f"[{','.join(map(str, value))}]", 200)
    return "null" if value is None else clip(value)
