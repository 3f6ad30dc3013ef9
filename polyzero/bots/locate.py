"""Finds the bot file that a path stands for, and the bots that ship with polyzero."""

import logging
from dataclasses import replace
from pathlib import Path

from polyzero.errors import UserError, suggest
from polyzero.files import bundled
from polyzero.network.bot_file import BotFile
from polyzero.paths import user_path
from polyzero.runtime.game import Game

log = logging.getLogger(__name__)

BOT_FILE = "bot.onnx"


def checkpoints(run: Path) -> list[Path]:
    """A run's checkpoint folders, the oldest first. Each is named for its training step."""
    return sorted(
        (path for path in (run / "checkpoints").glob("[0-9]*") if path.name.isdigit()), key=lambda p: int(p.name)
    )


def read_bot(key: str, given: str | Path) -> BotFile:
    """The bot in an exported file, a checkpoint, or a run's latest checkpoint that is whole."""
    path = user_path(key, given)
    if not path.is_dir():
        return BotFile.read(key, given)
    if (path / BOT_FILE).exists():
        return BotFile.read(key, path / BOT_FILE)
    found = checkpoints(path)
    if not found:
        raise UserError(f"{key}={given}: this folder is neither a checkpoint nor a run that has saved one.")
    for checkpoint in reversed(found[1:]):
        try:
            return BotFile.read(key, checkpoint / BOT_FILE)
        except UserError as error:
            log.warning("%s Using the checkpoint before it.", error)
    return BotFile.read(key, found[0] / BOT_FILE)


def shipped_files(name: str) -> list[Path]:
    """A built-in game's bots: `NAME.onnx` for its default options, and then `NAME-WHAT.onnx` for others."""
    files = sorted(bundled("checkpoints").glob("*.onnx"), key=lambda path: path.stem)
    return [path for path in files if path.stem.partition("-")[0] == name]


def shipped_bot(game: Game) -> BotFile | None:
    """The shipped bot that was trained for exactly this game and these options, if there is one."""
    bots = (BotFile.read("bot", path) for path in shipped_files(game.name))
    return next((bot for bot in bots if not bot.info.game.differences(game)), None)


def initial_bot(given: str, game: Game) -> BotFile:
    """The bot that `init=` names. Where none ships for these options, `shipped` is the game's usual one."""
    if given != "shipped":
        bot = read_bot("init", given)
    elif files := shipped_files(game.name):
        bot = shipped_bot(game) or BotFile.read("init", files[0])
        bot = replace(bot, label="init=shipped")
    else:
        raise UserError(f"init=shipped: no bot ships for {game.name}. Name a bot's file.")
    bot.shape_to_start(game)
    return bot


def nearest_path(given: str, others: list[str]) -> str:
    """A suggestion for a player that does not exist: a name from `others`, or a path beside the one given."""
    folder = Path(given).parent
    try:
        beside = [str(path) for path in folder.iterdir() if path.suffix == ".onnx" or (path / "checkpoints").is_dir()]
    except (OSError, ValueError):
        beside = []
    return suggest(given, [*others, *beside[:200]])
