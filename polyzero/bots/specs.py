"""From the text that names a player, such as `runs/bug@800` or `mcts:1000`, to the player."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from polyzero.bots.locate import nearest_path, read_bot, shipped_bot
from polyzero.bots.mixed import MixedPlayer
from polyzero.bots.outside import Entrant, find_entrant
from polyzero.bots.perfect import PerfectPlayer
from polyzero.bots.players import GreedyPlayer, Player, RandomPlayer, SearchPlayer
from polyzero.errors import UserError, clip, require_range
from polyzero.network.bot_file import BotFile
from polyzero.runtime.catalog import is_file, load_game
from polyzero.runtime.game import Game
from polyzero.search.evaluators import Rollouts, evaluator_of
from polyzero.search.searcher import MAX_SIMS, Searcher, Style
from polyzero.settings import convert

GameLike: TypeAlias = str | os.PathLike[str] | Game
PlayerLike: TypeAlias = str | os.PathLike[str] | Player

NAMED = ["shipped", "random", "mcts:1000", "greedy", "perfect"]
ROLLOUT_STYLE = Style(rule="uct", exploration=1.4)


@dataclass(frozen=True)
class PlayerSpec:
    """A player that has been named and found, but not yet built. It can be sent to a worker."""

    key: str  # of the setting that named it
    name: str
    kind: str  # bot, shipped, random, mcts, greedy, perfect or outside
    sims: int | None = None
    bot: BotFile | None = None
    seconds: float | None = None  # like `sims`, it goes before the budget that a command gives to all
    loaded: bool = False  # by `load_bot`, so its name may not tell its budget
    entrant: Entrant | None = None  # if it is an outside player

    @classmethod
    def of(cls, key: str, player: PlayerLike) -> "PlayerSpec":
        """From a name, a path such as a run, or a bot from `load_bot`."""
        if isinstance(player, Player) and player.spec:
            return replace(player.spec, key=key)
        if isinstance(player, os.PathLike) and _exists(path := os.fspath(player)) and not is_file(path):
            return cls(key, path, "bot", bot=read_bot(key, path))
        if not isinstance(player, str | os.PathLike):
            raise UserError(f"{key}={clip(player)}: a player is a name, a path, a run, or a bot from load_bot.")
        return cls.parse(key, os.fspath(player))

    @classmethod
    def parse(cls, key: str, text: str) -> "PlayerSpec":
        name = text.strip()
        base, at, count = name.rpartition("@")
        if not at or _exists(name):
            base, count = name, ""
        kind, colon, rollouts = base.lower().partition(":")
        if kind == "mcts" and not _exists(base):
            return cls(key, name, "mcts", _count(key, name, count or (rollouts if colon else "1000"), least=1))
        sims = _count(key, name, count, least=0) if at and base != name else None
        if base.lower() in NAMED:
            return cls(key, name, base.lower(), sims)
        if entrant := find_entrant(key, base):
            return cls(key, name, "outside", sims, entrant=entrant)
        if not base or not _exists(base):
            raise UserError(f"{key}={clip(name, 300)}: there is no such player or file. {nearest_path(base, NAMED)}")
        return cls(key, name, "bot", sims, read_bot(key, base))

    def build(self, game: Game, *, sims: int | None = None, seconds: float | None = None, seed: Any = 0) -> Player:
        """`sims` or `seconds` is the budget of a bot that has no `@N` of its own. Refuses one that does not fit."""
        player = self._build(game, sims, seconds)
        player.reseed(seed)
        return player

    def _build(self, game: Game, sims: int | None, seconds: float | None) -> Player:
        untrained = "random" if game.has_secrets else "mcts:1000"
        if game.has_secrets and self.kind in ("mcts", "perfect"):
            others = "random, greedy" if game.hook("heuristic") else "random"
            raise UserError(
                f"{self.key}={self.name}: {game.name} has secrets or simultaneous moves, and a search would look at "
                f"what its seat cannot see. Use {others} or a bot from `polyzero train`."
            )
        match self.kind:
            case "outside":
                raise UserError(f"{self.key}={clip(self.name, 300)}: such a player plays only in `polyzero arena`.")
            case "random":
                return RandomPlayer(game, self.name)
            case "greedy" if game.hook("heuristic"):
                return GreedyPlayer(game, self.name)
            case "greedy":
                raise UserError(f"{self.key}={self.name}: {game.name} has no heuristic. Did you mean {untrained}?")
            case "perfect":
                return PerfectPlayer(game, self.key, self.name)
            case "mcts":
                return SearchPlayer(self.name, Searcher(game, Rollouts(game), ROLLOUT_STYLE), self.sims or 1)
        bot = self.bot or shipped_bot(game)
        if bot is None:
            raise UserError(
                f"{self.key}={self.name}: no bot ships for {game.name} with these options. "
                f"Train one, or use {untrained}."
            )
        bot.require_fit(game)
        if game.has_secrets:
            if self.sims:
                raise UserError(
                    f"{self.key}={self.name}: in a game with secrets a bot plays by its policy, since a search "
                    f"would look at what its seat cannot see. Leave out @{self.sims}."
                )
            return MixedPlayer(game, self.name, evaluator_of(bot, game))
        style = Style(exploration=bot.info.exploration, discount=bot.info.discount)
        searcher = Searcher(game, evaluator_of(bot, game), style)
        if self.sims is not None:
            return SearchPlayer(self.name, searcher, self.sims)
        if self.seconds:
            sims, seconds = None, self.seconds
        require_range("sims", sims or 0, 0, MAX_SIMS)
        return SearchPlayer(self.name, searcher, bot.info.sims if sims is None else sims, seconds)


def own_game(players: Iterable[PlayerLike]) -> Game | None:
    """The game of the first of these that is an object which holds one. A bot file cannot hold a user's own."""
    return next((game for player in players if isinstance(game := getattr(player, "game", None), Game)), None)


def game_for(game: GameLike | None, options: dict[str, Any], specs: list[PlayerSpec]) -> Game:
    """The game that a command means. What the user leaves out comes from the first bot, if it plays that game."""
    if isinstance(game, Game):
        return game.variant(options, read_files=True) if options else game
    if not isinstance(game, str | os.PathLike | None):
        raise UserError(f"game={clip(game)}: a game is a name, a Python file, or a Game from load_game.")
    game = game if game is None else os.fspath(game)
    known = next((spec.bot.info.game for spec in specs if spec.bot), None)
    if game is None:
        if known is None:
            raise UserError("game= is missing. Give a game's name, as `polyzero games` lists them, or a Python file.")
        if not options:
            return known.load()
        game = known.load().name
    given = load_game(game, **options)
    if known is None or not (known.name == given.name or (is_file(game) and known.digest)):
        return given
    inherited = {name: value for name, value in known.options.items() if name in given.options}
    typed = {name: given.swap if name == "swap" else given.options[name] for name in options}
    return given.variant({**inherited, "swap": known.swap, **typed})


def load_bot(
    bot: PlayerLike,
    game: GameLike | None = None,
    *,
    sims: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
) -> Player:
    """A player, ready to move.

    Args:
        bot: a run, a checkpoint, a bot file, "shipped", "random", "greedy", "perfect" or "mcts:N".
        game: a name, a Python file or a `Game`. A trained bot knows its game, unless that is in a file of your own.
        sims: simulations a move, for a trained bot that has no `@N`. By default, the number in its file.
        seconds: time for a move, in place of `sims`.
        seed: fixes the bot's own randomness.

    Returns:
        A bot with `move(position)` and `policy(position)`, and `analyze(position)` if it searches or was trained.

    Example:
        >>> bot = polyzero.load_bot("shipped", "bug", sims=400)
        >>> bot.move(polyzero.Position.start(bot.game))
    """
    spec = PlayerSpec.of("bot", bot)
    sims, seconds = convert("sims", sims, int | None), convert("seconds", seconds, float | None)
    require_range("sims", sims or 0, 0, MAX_SIMS)
    require_range("seconds", seconds or 0, 0, math.inf)
    game = game_for(own_game([bot]) if game is None else game, {}, [spec])
    if spec.kind in ("bot", "shipped") and spec.sims is None and (seconds or sims is not None) and not game.has_secrets:
        spec = replace(spec, sims=None if seconds else sims, seconds=seconds)
    player = spec.build(game, seed=seed)
    player.spec = replace(spec, loaded=True)
    return player


def _exists(path: str) -> bool:
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111 (pathlib raises on names that cannot exist)


def _count(key: str, name: str, text: str, least: int) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and least <= int(text) <= MAX_SIMS):
        raise UserError(
            f"{key}={clip(name, 300)}: the simulations must be a whole number from {least} to {MAX_SIMS:,}."
        )
    return int(text)
