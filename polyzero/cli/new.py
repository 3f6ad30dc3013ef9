"""Write a small working game to edit: on a square board, a hexagonal one or a graph, or with dice, cards or secrets.

Example: polyzero new my_game.py kind=hexagonal
"""

import shlex
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from polyzero.cli.keys import CommonKeys
from polyzero.cli.output import print_json
from polyzero.errors import UserError, clip
from polyzero.files import write_output
from polyzero.paths import user_path
from polyzero.settings import setting


@dataclass
class Keys(CommonKeys):
    POSITIONAL = "file"

    file: str = setting("my_game.py", "the Python file to write, which must not exist yet")
    kind: str = setting(
        "square", "the game to start from", choices=("square", "hexagonal", "graph", "dice", "cards", "secrets")
    )


def run(keys: Keys) -> None:
    path = _free_path(keys.file)
    write_output("file", path, (files("polyzero.starters") / f"{keys.kind}.py").read_bytes())
    if keys.format == "json":
        print_json({"file": str(path), "kind": keys.kind})
        return
    game = shlex.quote(f"game={path}")
    print(f"Wrote {path}. Edit its rules, and then:\n")
    print(f"  polyzero check {game}")
    if keys.kind == "secrets":  # there is no search to play before a bot is trained
        folder = shlex.quote(f"runs/{path.stem}")
        print(f"  polyzero train {game} minutes=1 run={folder}")
        print(f"  polyzero play {game} bot={folder}")
    else:
        print(f"  polyzero play {game} bot=mcts:1000")
    print(f"  polyzero report {game} minutes=10 to=report.html")


def _free_path(given: str) -> Path:
    if not given.lower().endswith(".py"):
        raise UserError(
            f"file={clip(given, 300)}: a game is a Python file. Did you mean {clip(given or 'game', 300)}.py?"
        )
    path = user_path("file", given)
    if path.exists() or path.is_symlink():
        raise UserError(f"file={given}: it exists already, and is left as it is. Pick another name.")
    return path
