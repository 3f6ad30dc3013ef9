"""Measures a network's strength as the run goes, within a fixed share of its time."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from polyzero.bots.mixed import MixedPlayer
from polyzero.bots.players import Player, SearchPlayer
from polyzero.bots.specs import PlayerSpec
from polyzero.progress import Progress
from polyzero.runtime.game import Game
from polyzero.search.equilibrium import TooLargeError, Tree, gains, game_tree
from polyzero.search.evaluators import Evaluator
from polyzero.search.searcher import Searcher, Style
from polyzero.tournaments.clock import Clock, seconds_a_simulation
from polyzero.tournaments.match import duel
from polyzero.tournaments.statistics import Estimate, elo_of
from polyzero.training.config import ClosingConfig

ALONE = "alone"  # the opponent's name where there is none: in a game for one, or a co-operative one

_ROLLOUTS = (1000, 300, 100, 30, 10)
_QUICK_SIMS, _QUICK_GAMES, _FINAL_SIMS = 16, 24, (200, 50, 16, 0)
_LEAST_GAMES, _MOST_GAMES = 12, 200
_TIMED_SIMS = 4
_CLOSING_GAMES, _CLOSING_DECISIONS, _CLOSING_ROLLOUT_MOVES = 100, 6000, 2e7  # at most, in a match of a fixed size
_LUCK = 40  # times as many games are played with secrets: they are cheap, and much of each is luck
_WATCHED_POSITIONS = 20_000  # in a game whose exploitability is followed


def usual_closing(game: Game) -> tuple[int, str]:
    """The games and the opponent of a closing match that takes some seconds. They follow from the game alone."""
    length = max(game.profile.length, 1)
    games = max(_LEAST_GAMES, min(_CLOSING_GAMES, 4 * round(_CLOSING_DECISIONS / length / 4)))
    if game.has_secrets:
        return _LUCK * games, "greedy" if game.hook("heuristic") else "random"
    rollouts = next((n for n in _ROLLOUTS if n * games * length**2 / 4 < _CLOSING_ROLLOUT_MOVES), 0)
    return games, f"mcts:{rollouts}" if rollouts and not game.uncompiled else "random"


class Examiner:
    """Half of the `share` goes to quick checks during the run, and half to one match for each opponent at its end.

    Its players have their own seeds, so that training goes the same way whenever the checks fall.
    """

    _quick_games, _most_games = _QUICK_GAMES, _MOST_GAMES

    def __init__(self, game: Game, style: Style, share: float, seconds: float | None) -> None:
        """`seconds` is the length of the run, if that is known."""
        self._game, self._style, self._share = game, style, share / 2
        self._began, self._spent, self._needed, self._checks = time.monotonic(), 0.0, 0.0, 0
        self._gap, self._last = max(5.0, (seconds or 0) / 20), time.monotonic()
        self._before: Evaluator | None = None
        self._alone = game.players == 1 or game.kind.payoff == "cooperative"
        # A mean return says how often the bot wins only between two opponents who win or lose.
        self._rated = len(game.rivals) == 2 and game.zero_sum_between_rivals and not game.spec.scored
        self._rollout_seconds = self._time_rollouts()
        self._quick_rollouts = self._affordable_rollouts(self._share * (seconds or 300) / 30, _QUICK_GAMES)

    def allowance(self, seconds: float) -> float:
        """The time for the last matches of a run that long."""
        return self._share * seconds

    @property
    def due(self) -> bool:
        return self._share > 0 and time.monotonic() - self._last > self._gap and self._savings > self._needed

    def start_from(self, network: Evaluator) -> None:
        self._before = network

    def check(self, network: Evaluator, interrupted: Callable[[], bool]) -> tuple[dict[str, float], float | None]:
        """Mean returns by tag, and the Elo gained since the last network that was rated. Either may be missing."""
        began, clock = time.monotonic(), Clock.of(self._savings, interrupted)
        bot, self._checks = self._bot(network, _QUICK_SIMS), self._checks + 1

        def play(opponent: Player | None) -> Estimate | None:
            return duel(self._game, bot, opponent, self._quick_games, self._checks, clock)

        results = {name: play(self._named(name)) for name in self._opponents(self._quick_rollouts)}
        gain = None
        if self._rated and self._before and (result := play(self._bot(self._before, _QUICK_SIMS))):
            gain, self._before = elo_of(result.mean), network
        complete = clock.left > 0 and all(result and result.games == self._quick_games for result in results.values())
        self._last = time.monotonic()
        self._spent += self._last - began
        self._needed = (self._last - began) * (1.2 if complete else 2)
        return {f"strength/{name}": result.mean for name, result in results.items() if result}, gain

    def final(
        self, network: Evaluator, seconds: float, interrupted: Callable[[], bool]
    ) -> tuple[int, dict[str, Estimate]]:
        """The bot's simulations and its result against each opponent, as far as `seconds` allow."""
        if seconds < 0.05:
            return 0, {}
        game, clock = self._game, Clock.of(seconds, interrupted)
        opponents = self._opponents(self._affordable_rollouts(0.4 * seconds, _LEAST_GAMES))
        sims = self._affordable_sims(network, seconds / 4, _LEAST_GAMES * len(opponents))
        results: dict[str, Estimate] = {}
        for name in opponents:
            part = clock if name == opponents[-1] else clock.part(0.3)
            if result := duel(game, self._bot(network, sims), self._named(name), self._most_games, 0, part):
                results[name] = result
        return sims, results

    def fixed_final(
        self, network: Evaluator, closing: ClosingConfig, interrupted: Callable[[], bool]
    ) -> dict[str, Estimate]:
        """The same games on any machine, however long they take."""
        results: dict[str, Estimate] = {}
        names = [ALONE] if self._alone else list(dict.fromkeys(["random", closing.opponent]))
        with Progress("Closing matches", len(names)) as progress:

            def stop() -> bool:
                progress.update(len(results))
                return interrupted()

            for name in names:
                bot, opponent = self._bot(network, closing.sims), self._named(name)
                if result := duel(self._game, bot, opponent, closing.games, 0, Clock(stop=stop)):
                    results[name] = result
        return results

    @property
    def _savings(self) -> float:
        return self._share * (time.monotonic() - self._began) - self._spent

    def _time_rollouts(self) -> float:
        """The seconds for one rollout at each of a game's decisions that the opponents make."""
        game, rollouts = self._game, PlayerSpec.parse("opponent", f"mcts:{_TIMED_SIMS}").build(self._game)
        assert isinstance(rollouts, SearchPlayer)
        return seconds_a_simulation(rollouts) * game.profile.length * (1 - 1 / len(game.rivals))

    def _affordable_sims(self, network: Evaluator, seconds: float, games: int) -> int:
        game, bot = self._game, self._bot(network, _TIMED_SIMS)
        assert isinstance(bot, SearchPlayer)
        cost = seconds_a_simulation(bot) * game.profile.length / (1 if self._alone else len(game.rivals))
        return next((n for n in _FINAL_SIMS if cost * n * games < seconds), 0)

    def _affordable_rollouts(self, seconds: float, games: int) -> int:
        return next((n for n in _ROLLOUTS if n * games * self._rollout_seconds < seconds), 0)

    def _opponents(self, rollouts: int) -> list[str]:
        return [ALONE] if self._alone else ["random", *([f"mcts:{rollouts}"] if rollouts else [])]

    def _named(self, name: str) -> Player | None:
        return None if name == ALONE else PlayerSpec.parse("opponent", name).build(self._game)

    def _bot(self, network: Evaluator, sims: int) -> Player:
        return SearchPlayer("bot", Searcher(self._game, network, self._style), sims)


class MixedExaminer(Examiner):
    """For a game with secrets, where nobody searches. In a small one it also follows the exploitability."""

    _quick_games, _most_games = _LUCK * _QUICK_GAMES, _LUCK * _MOST_GAMES
    _tree: Tree | None = None

    def start_from(self, network: Evaluator) -> None:
        super().start_from(network)
        with suppress(TooLargeError):
            self._tree = game_tree(self._game, most=_WATCHED_POSITIONS) if self._share else None

    def check(self, network: Evaluator, interrupted: Callable[[], bool]) -> tuple[dict[str, float], float | None]:
        figures, gain = super().check(network, interrupted)
        if tree := self._tree:
            figures["strength/exploitability"] = float(gains(tree, tree.odds(self._bot(network, 0).odds)).mean())
        return figures, gain

    def _time_rollouts(self) -> float:
        return math.inf

    def _affordable_sims(self, network: Evaluator, seconds: float, games: int) -> int:
        return 0

    def _opponents(self, rollouts: int) -> list[str]:
        return super()._opponents(0) + ["greedy"] * bool(self._game.hook("heuristic") and not self._alone)

    def _bot(self, network: Evaluator, sims: int) -> Player:
        return MixedPlayer(self._game, "bot", network)
