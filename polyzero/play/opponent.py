"""The bot at the table: which one it is, the moves that it makes and the advice that it gives."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from polyzero.bots.locate import shipped_bot, shipped_files
from polyzero.bots.players import Analysis, SearchPlayer
from polyzero.bots.review import analyses
from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError
from polyzero.network.bot_file import BotFile
from polyzero.play.levels import ADVICE, Level
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.runtime.position import Position

SHIPPED, ROLLOUTS = PlayerSpec("bot", "shipped", "shipped"), PlayerSpec("bot", "mcts", "mcts")

_FORCED_SECONDS = 0.02  # for a move with no alternative: enough for a rough value, and too short to notice

Stop = Callable[[], bool]


class Opponent:
    """The player that was asked for if it fits the game, or else the shipped bot, or else plain tree search.

    `notice` tells people of a substitute. With `borrow`, a network that was trained for other options will do.
    """

    def __init__(self, game: Game, wanted: PlayerSpec = SHIPPED, seed: int = 0, *, borrow: bool = False) -> None:
        spec, self.notice = _cast(game, wanted, borrow)
        self.name, self._player = spec.name, spec.build(game, seed=seed)
        if not isinstance(self._player, SearchPlayer) and not (game.has_secrets and spec.bot):  # it has no advice
            spec = _cast(game, SHIPPED, borrow)[0]
        adviser = self._player if isinstance(self._player, SearchPlayer) else spec.build(game, seed=seed)
        self._adviser, self._net = adviser, spec.bot.info.kind if spec.bot else None

    def advise(
        self, position: Position, level: Level = ADVICE, stop: Stop | None = None, moves: Sequence[str] | None = None
    ) -> Analysis:
        """What the search makes of a position, or of some `moves`. It cannot foresee the game's chance."""
        if not isinstance(self._adviser, SearchPlayer):  # in a game with secrets
            analysis = next(analyses(self._adviser, [position]))
            if analysis is None:
                raise UserError("the game is over, so there is no move to make.")
            return analysis
        deadline = time.monotonic() + level.seconds
        self._adviser.sims = level.simulations(self._net)
        return self._adviser.analyze(position, lambda: time.monotonic() > deadline or bool(stop and stop()), moves)

    def move(self, position: Position, level: Level, stop: Stop | None = None) -> tuple[str, Analysis | None]:
        """The name of its move, and the search behind it if there was one."""
        if self._player is not self._adviser:
            return self._player.move(position), None
        if len(position.legal) == 1:
            level = replace(level, seconds=min(level.seconds, _FORCED_SECONDS))
        analysis, rng = self.advise(position, level, stop), self._player.rng
        if len(analysis.moves) == 1 or rng.random() >= level.slips:
            return analysis.best, analysis
        others = analysis.moves[1:]
        appeal = np.sqrt([move.prior + 1e-9 for move in others])  # a slip should still look like a move
        return others[rng.choice(len(others), p=appeal / appeal.sum())].name, analysis

    def warm_up(self, position: Position) -> None:
        """Load or compile the search, so that the first move is on time."""
        if not position.finished:
            self.advise(position, Level.exactly(2))


def _cast(game: Game, wanted: PlayerSpec, borrow: bool) -> tuple[PlayerSpec, str]:
    if wanted.bot and not wanted.bot.info.game.differences(game):
        return wanted, ""
    if wanted.bot and borrow and (borrowed := _borrowed(wanted, wanted.bot, game)):
        return borrowed
    if wanted.kind not in ("bot", "shipped") and _can_build(wanted, game):
        return wanted, ""
    passed_over = "" if wanted.kind == "shipped" else f"{wanted.name} does not play this game with these options. "
    if bot := shipped_bot(game):
        return replace(SHIPPED, bot=bot), passed_over and f"{passed_over}The shipped bot plays instead."
    for path in shipped_files(game.name) if borrow else ():
        if borrowed := _borrowed(SHIPPED, BotFile.read("bot", path), game):
            return borrowed
    reason = passed_over or "No bot was trained for this game with these options. "
    if game.has_secrets:
        kind = "greedy" if game.hook("heuristic") else "random"
        return PlayerSpec("bot", kind, kind), f"{reason}The bot here is {kind}. `polyzero train` makes a better one."
    return ROLLOUTS, f"{reason}The bot here is mcts: tree search with random playouts, and no network."


def _can_build(spec: PlayerSpec, game: Game) -> bool:
    try:
        spec.build(game)
    except UserError:
        return False
    return True


def _borrowed(spec: PlayerSpec, bot: BotFile, game: Game) -> tuple[PlayerSpec, str] | None:
    """The bot for the game's options in place of its own, if nothing else differs and its network fits."""
    relabelled = replace(bot, info=replace(bot.info, game=replace(bot.info.game, options=GameId.of(game).options)))
    try:
        relabelled.require_fit(game)
    except UserError:
        return None
    trained_for = "; ".join(bot.info.game.differences(game))
    return replace(spec, bot=relabelled), f"The network was trained for {trained_for}. It plays all the same."
