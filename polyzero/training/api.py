"""`polyzero.train`."""

import numbers
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from polyzero import signals
from polyzero.environment import environment
from polyzero.errors import UserError, clip
from polyzero.runtime.game import Game
from polyzero.settings import flattened
from polyzero.training.config_files import ConfigFiles
from polyzero.training.launch import Launch
from polyzero.training.outcome import TrainedRun
from polyzero.training.own_code import PARTS


def train(
    game: str | os.PathLike[str] | Game | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    config: str | os.PathLike[str] | None = None,
    **keys: Any,
) -> TrainedRun:
    """Learn a game from self-play, or continue the run in the folder `run`.

    On Ctrl-C or SIGTERM the run is saved first, and then the signal takes its usual course.

    Args:
        game: a game's name or Python file, or a `Game`. A continued run of a built-in game needs none.
        options: the game's options, such as `{"side": 4}`.
        config: a YAML file of keys. Its folder serves as the command's `--config-dir`.
        **keys: those of `polyzero train --help`, with a dict for a group. None leaves a key out. `net`, `loss` and
            `optimizer` also take a function, a class, or the module or optimizer itself: see docs/research.md.

    Returns:
        The fields of the command's JSON as attributes, such as `steps` and `results[0].mean_return`.
        It is also the path of the run, and so the name of its bot.

    Example:
        run = polyzero.train("bug", minutes=5, run="runs/bug", search={"sims": 64})
        bot = polyzero.load_bot(run)
    """
    stop, loaded = signals.Stop(), game if isinstance(game, Game) else None
    if loaded:
        if options or keys.get("swap") not in (None, loaded.swap):
            raise UserError("a Game has its options already. Give them to load_game, or name the game here.")
        game, options, keys = loaded.path or loaded.name, loaded.options, keys | {"swap": loaded.swap or None}
    objects = {key: keys.pop(key) for key in PARTS if callable(keys.get(key)) or hasattr(keys.get(key), "param_groups")}
    given = {"game": game} | flattened({"game": options or {}, **keys})
    for key, value in given.items():
        if key.partition(".")[0] in PARTS and not isinstance(value, str | os.PathLike | numbers.Real | Sequence | None):
            raise UserError(
                f"{key}={clip(value)}: must be text, a number or a list. Bind others with functools.partial."
            )
    overrides = [(key, _text(value)) for key, value in given.items() if value is not None]
    files = ConfigFiles() if config is None else ConfigFiles(Path(config).parent, Path(config).name)
    with environment():  # torch and Ray write to it
        outcome = Launch.of(overrides, files, loaded, objects=objects).start(stop)
    stop.pass_on()
    return outcome


def _text(value: Any) -> str:
    """As a command has it."""
    if isinstance(value, Sequence) and not isinstance(value, str):
        return f"[{','.join(map(_text, value))}]"
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
