"""Write a bot as one ONNX file, which holds its network, its game, its search defaults and where it came from.

Example: polyzero export bot=runs/bug to=bug.onnx
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from polyzero.cli.keys import GameKeys
from polyzero.cli.output import print_json, print_table
from polyzero.errors import UserError
from polyzero.files import write_output
from polyzero.paths import user_path
from polyzero.settings import setting

if TYPE_CHECKING:
    from polyzero.network.bot_file import BotFile


@dataclass
class Keys(GameKeys):
    POSITIONAL: ClassVar[str] = "bot"
    bot: str | None = setting(None, "a run (its latest checkpoint), a checkpoint, a bot file, or shipped with game=")
    to: str | None = setting(None, "the file to write; GAME.onnx if left out")


def run(keys: Keys) -> None:
    bot = _checked_bot(keys)
    info = bot.info
    path = user_path("to", keys.to or f"{Path(info.game.name).name}.onnx")
    if path.suffix.lower() != ".onnx":
        meant = path / "bot.onnx" if path.is_dir() else f"{path}.onnx"
        raise UserError(f"to={keys.to}: a bot file's name ends in .onnx. Did you mean {meant}?")
    write_output("to", path, bot.model)
    if keys.format == "json":
        print_json({"to": str(path), "bytes": len(bot.model), "game": info.game.to_json()})
    else:
        network = f"{info.kind}, {info.blocks} x {info.width}"
        print_table(["file", "game", "network", "bytes"], [[path, info.game.name, network, f"{len(bot.model):,}"]])


def _checked_bot(keys: Keys) -> "BotFile":
    from polyzero.bots.locate import shipped_bot
    from polyzero.bots.specs import PlayerSpec, game_for

    if keys.bot is None:
        raise UserError("bot= is missing. Give a run, a checkpoint or a bot file, or shipped with game=.")
    spec = PlayerSpec.parse("bot", keys.bot)
    if spec.kind not in ("bot", "shipped"):
        raise UserError(f"bot={keys.bot}: this player has no network to export. Give a run, a checkpoint or shipped.")
    if spec.sims is not None:
        raise UserError(
            f"bot={keys.bot}: a bot is exported as it is. Leave out @{spec.sims}, and add it when you play."
        )
    if spec.bot and spec.bot.info.game.digest and not (keys.game or keys.options):
        return spec.bot  # a user's own game, whose file is not at hand to check against
    game = game_for(keys.game, keys.options, [spec])
    bot = spec.bot or shipped_bot(game)
    if bot is None:
        raise UserError(
            f"bot={keys.bot}: no bot ships for {game.name} with these options. `polyzero games` lists them."
        )
    bot.require_fit(game)
    return bot
