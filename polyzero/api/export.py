"""`polyzero.export`"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from polyzero.api.keys import GameKeys, read_keywords
from polyzero.api.outputs import require_writable
from polyzero.api.result import Result
from polyzero.errors import UserError
from polyzero.files import write_output
from polyzero.paths import as_file_name, user_path
from polyzero.settings import setting

if TYPE_CHECKING:
    from polyzero.bots.specs import GameLike, PlayerLike
    from polyzero.network.bot_file import BotFile


@dataclass
class Keys(GameKeys):
    POSITIONAL: ClassVar[str] = "bot"
    bot: str | None = setting(None, "a run (its latest checkpoint), a checkpoint, a bot file, or shipped with game=")
    run: str | None = setting(None, "another word for bot=")
    to: str | None = setting(None, "GAME.onnx if left out. FILE.html is a page to send, and FILE.npz takes self-play")
    games: int | None = setting(None, "for .npz: how many games to play; 256 if left out", within=(1, 1_000_000))
    sims: int | None = setting(None, "for .npz: simulations a move; by default the run's last", within=(1, 100_000))


def export(
    bot: PlayerLike | None = None,
    to: str | Path | None = None,
    *,
    game: GameLike | None = None,
    options: Mapping[str, Any] | None = None,
    **keys: Any,
) -> Result:
    """Write a bot as one ONNX file, which holds its network, its game, its search defaults and where it came from.

    Args:
        bot: a run, a checkpoint, a bot file, a bot from `load_bot`, or "shipped" with `game`.
        to: the file to write. By default it is named for the game. A name that ends in .npz gets a dataset of
            the bot's self-play, with the keys `games`, `sims` and `seed`. One that ends in .html gets the play page
            with the rules and the bot in it, which needs no server. There the bot may also be "mcts", or left out.
        game: a name, a Python file or a `Game`, with `options`. A bot that does not fit it is refused.

    Returns:
        `to`, its size in `bytes`, and the bot's `game` and `net`. For a dataset, its `games` and `samples`. For a page,
        also the `bot`, and the game's functions that were `left_behind`.

    Example:
        >>> polyzero.export("runs/bug", to="bug.onnx")
        >>> polyzero.export("runs/my_game", to="my_game.html", game="my_game.py")
    """
    asked = read_keywords(Keys, {**keys, "to": to}, options)
    if bot is not None and asked.run:
        raise UserError(f"run={asked.run}: bot= names the bot already. Give one.")
    bot = asked.run if bot is None else bot
    if str(asked.to).lower().endswith(".npz"):
        return Result.of(_dataset(bot, game, asked))
    if asked.games or asked.sims:
        raise UserError("games= and sims= are for a dataset, whose name ends in .npz.")
    if str(asked.to).lower().endswith((".html", ".htm")):
        return Result.of(_page_file(bot, game, asked))
    file = _checked_bot(bot, game, asked.options)
    info = file.info
    path = user_path("to", asked.to or f"{as_file_name(Path(info.game.name).name)}.onnx")
    if path.suffix.lower() != ".onnx":
        meant = path / "bot.onnx" if path.is_dir() else f"{path}.onnx"
        raise UserError(f"to={asked.to}: a bot file's name ends in .onnx, and a page's in .html. Did you mean {meant}?")
    write_output("to", path, file.model)
    net = {"kind": info.kind, "blocks": info.blocks, "width": info.width}
    return Result.of({"to": str(path), "bytes": len(file.model), "game": info.game.to_json(), "net": net})


def _dataset(given: PlayerLike | None, named: GameLike | None, keys: Keys) -> Any:
    from polyzero.api.dataset import write_dataset
    from polyzero.bots.specs import PlayerSpec, game_for, own_game

    if given is None:
        raise UserError("run= is missing. Give the run or the bot whose games to write.")
    require_writable({"to": keys.to})
    spec = PlayerSpec.of("run" if keys.run else "bot", given)
    game = game_for(own_game([given]) if named is None else named, keys.options, [spec])
    return write_dataset(spec, game, user_path("to", str(keys.to)), keys.games, keys.sims, keys.seed)


def _page_file(given: PlayerLike | None, named: GameLike | None, keys: Keys) -> Any:
    from polyzero.api.page_file import write_page_file
    from polyzero.bots.specs import PlayerSpec, game_for, own_game

    require_writable({"to": keys.to})
    spec = None if given is None else PlayerSpec.of("run" if keys.run else "bot", given)
    game = game_for(own_game([given or ""]) if named is None else named, keys.options, [spec] if spec else [])
    return write_page_file(spec, game, user_path("to", str(keys.to)))


def _checked_bot(given: PlayerLike | None, named: GameLike | None, options: dict[str, Any]) -> BotFile:
    from polyzero.bots.locate import shipped_bot
    from polyzero.bots.specs import PlayerSpec, game_for, own_game

    if given is None:
        raise UserError("bot= is missing. Give a run, a checkpoint or a bot file, or shipped with game=.")
    spec = PlayerSpec.of("bot", given)
    if spec.kind not in ("bot", "shipped"):
        raise UserError(f"bot={spec.name}: this player has no network to export. Give a run, a checkpoint or shipped.")
    if spec.sims is not None and isinstance(given, str):
        raise UserError(
            f"bot={spec.name}: a bot is exported as it is. Leave out @{spec.sims}, and add it when you play."
        )
    if spec.bot and spec.bot.info.game.digest and not (named or options):
        return spec.bot  # a user's own game, whose file is not at hand to check against
    game = game_for(own_game([given]) if named is None else named, options, [spec])
    bot = spec.bot or shipped_bot(game)
    if bot is None:
        raise UserError(
            f"bot={spec.name}: no bot ships for {game.name} with these options. `polyzero games` lists them."
        )
    bot.require_fit(game)
    return bot
