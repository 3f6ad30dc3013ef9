"""From the path that a user typed to one that pathlib can be trusted with."""

import errno
import os
import re
from pathlib import Path

from polyzero.errors import UserError, clip


def user_path(key: str, given: str | Path) -> Path:
    """The path of `key=given`, with `~` expanded. It need not exist, but a name that no file can have is refused."""
    try:
        path = Path(given).expanduser()
        path.stat()
    except RuntimeError:
        raise _refusal(key, given, "there is no such user's home. Start it with ~/ for yours, or with ./") from None
    except ValueError:
        raise _refusal(key, given, "it has a character that no path can have") from None
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.ELOOP, errno.EACCES):
            raise _refusal(key, given, os.strerror(error.errno)) from None
    if not str(given).strip() or "\n" in str(given):
        raise _refusal(key, given, "a path is one line that is not blank")
    return path


def _refusal(key: str, given: str | Path, cause: str) -> UserError:
    return UserError(f"{key}={clip(given, 300)}: cannot use it as a path ({cause}).")


def as_file_name(game: str) -> str:
    """A game's name without the marks of `openspiel:hex(board_size=5)`, which Windows or a list of players refuses."""
    return re.sub(r"[:(),=]+", "-", game.removesuffix(")")) if ":" in game else game
