"""Follows the edits to a user's game file while it is being played."""

import hashlib
from pathlib import Path

from polyzero.errors import UserError
from polyzero.runtime import foreign
from polyzero.runtime.game import Game
from polyzero.runtime.options import resolve
from polyzero.runtime.snapshot import Snapshot


def edition(game: Game) -> str:
    """Tells one text of a game's files from another. It is empty for a game that is found by name."""
    return hashlib.sha256(repr(game.snapshot.sources).encode()).hexdigest()[:16] if game.snapshot else ""


def reread(game: Game) -> Game:
    """The game as its files now stand: the same object if they are as they were."""
    if not game.snapshot or all(_content(game.snapshot.path.parent / n) == b for n, b in game.snapshot.sources.items()):
        return game
    snapshot, module = Snapshot.take(str(game.path), game.snapshot.path)
    module = foreign.adapted(module)
    known = resolve(module, {}, read_files=False)
    kept = {name: value for name, value in chosen_options(game).items() if name in known}
    return Game(game.name, module, resolve(module, kept, read_files=False), game.swap, snapshot)


def chosen_options(game: Game) -> dict[str, object]:
    """Those that differ from the file's defaults. The others follow an edit."""
    defaults = resolve(game.module, {}, read_files=False)
    return {name: value for name, value in game.options.items() if value != defaults[name]}


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path}: cannot read it ({error.strerror}).") from None
