"""`polyzero.solve` for a game with secrets: the value of its equilibrium, and how far a bot can be exploited."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass

from polyzero.bots.locate import shipped_bot
from polyzero.bots.players import Player
from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError, clip
from polyzero.progress import Progress
from polyzero.runtime import faults
from polyzero.runtime.game import Game
from polyzero.search.equilibrium import TooLargeError, Tree, equilibrium, gains, game_tree, has_value
from polyzero.tournaments.clock import Clock

RESPONSE_SECONDS = 60.0  # unless `minutes` says otherwise
_NO_VALUE = "it is not a game for two whose returns have a constant sum, so its equilibria need not have one value"


@dataclass
class Solution:
    """The fields of the command's JSON."""

    value: float | None = None  # for the first seat, before the deal
    error: float | None = None  # the true value is proven to lie within this of it
    limit: str | None = None  # why there is no value, or why it is rough
    positions: int | None = None
    information_states: int | None = None


@dataclass
class Exploitability:
    """And those that `bot=` adds."""

    exploitability: float | None
    exact: bool  # or else it is a trained response's gain, and so a lower bound
    gains: list[float] | None = None  # of each seat, if exact
    low: float | None = None  # the 95% interval of a trained response's gain
    high: float | None = None
    games: int = 0


def solve_secrets(
    game: Game, spec: PlayerSpec | None, seed: int, gigabytes: float, seconds: float, response_seconds: float
) -> dict[str, object]:
    """The whole takes at most about `seconds`."""
    bot, clock = spec.build(game, seed=seed) if spec else None, Clock.of(seconds)
    with faults.guarded(game):
        try:
            with Progress("Walking the game") as progress:
                tree = game_tree(game, gigabytes, stop=_shown(progress, "{:,} positions", clock))
        except TooLargeError as error:
            solution, seconds = Solution(limit=str(error)), min(response_seconds, clock.left)
            return asdict(solution) | (asdict(_bounded(spec, bot, seed, seconds)) if spec and bot else {})
        if not bot and not has_value(tree):
            raise UserError(f"game={clip(faults.label(game), 300)}: {_NO_VALUE}. Add bot= for a bot's exploitability.")
        return asdict(_solved(tree, clock)) | (asdict(_exact(tree, bot)) if bot else {})


def _shown(progress: Progress, note: str, clock: Clock) -> Callable[[float], bool]:
    """Shows a figure in the note, and says whether the time is up."""

    def stop(figure: float) -> bool:
        progress.update(0, note.format(figure))
        return not clock.left

    return stop


def _solved(tree: Tree, clock: Clock) -> Solution:
    size = tree.positions, tree.information_states
    if not has_value(tree):
        return Solution(None, None, _NO_VALUE, *size)
    with Progress("Solving") as progress:
        found = equilibrium(tree, _shown(progress, "within {:.1g}", clock))
    return Solution(found.value, found.error, None if found.converged else "the time ran out", *size)


def _exact(tree: Tree, bot: Player) -> Exploitability:
    each = gains(tree, tree.odds(bot.odds))
    return Exploitability(float(each.mean()), True, each.tolist())


def _bounded(spec: PlayerSpec, bot: Player, seed: int, seconds: float) -> Exploitability:
    from polyzero.training.responses import response_gain  # slow to import

    start, began = shipped_bot(bot.game) if spec.kind == "shipped" else spec.bot, time.monotonic()
    with Progress("Training a response", seconds) as progress:
        gain = response_gain(bot, start, Clock.of(seconds, lambda: progress.update(time.monotonic() - began)), seed)
    if gain is None:
        return Exploitability(None, False)
    return Exploitability(gain.mean, False, None, gain.low, gain.high, gain.games)
