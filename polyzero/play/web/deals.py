"""Games with secrets, which the server holds for the page. Each is a file, so that it outlives a restart."""

import json
import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from polyzero.files import cache_folder, write_output
from polyzero.play.session import UnplayableError
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId

_MOST_KEPT = 200
_HANDLE = re.compile(r"deal-[0-9a-f]{32}")


class Deal(NamedTuple):
    """A game as far as a request asks about it."""

    seed: int
    people: Sequence[int]  # the seats whose view the page may have
    moves: Sequence[str]
    ahead: int = 0  # how many more moves have been made


def create(game: Game, seed: int, people: Sequence[int], moves: Sequence[str]) -> str:
    """Returns the deal's handle, which tells nothing of it."""
    handle = f"deal-{secrets.token_hex(16)}"
    _write(handle, {"game": GameId.of(game).to_json(), "seed": seed, "people": list(people), "moves": list(moves)})
    for path in sorted(_folder().glob("*.json"), key=lambda path: -path.stat().st_mtime)[_MOST_KEPT:]:
        path.unlink(missing_ok=True)
    return handle


def read(game: Game, handle: str, count: int) -> Deal:
    """The deal after `count` moves at most. Under other rules or options, its seed could show another seat's cards."""
    held = _read(handle)
    if GameId.from_json(held["game"]).differences(game):
        raise UnplayableError("this game was dealt under other rules.", 0)
    return Deal(held["seed"], held["people"], held["moves"][:count], max(len(held["moves"]) - count, 0))


def extend(handle: str, name: str) -> None:
    held = _read(handle)
    _write(handle, {**held, "moves": [*held["moves"], name]})


def _folder() -> Path:
    return cache_folder() / "deals"


def _read(handle: str) -> dict[str, Any]:
    if not (_HANDLE.fullmatch(handle) and (path := _folder() / f"{handle}.json").is_file()):
        raise UnplayableError("the server holds no such game. A game with secrets is dealt by the server.", 0)
    return dict(json.loads(path.read_bytes()))


def _write(handle: str, held: dict[str, Any]) -> None:
    write_output("POLYZERO_CACHE", _folder() / f"{handle}.json", json.dumps(held).encode())
