"""Measures a network's strength as the run goes, within a fixed share of its time."""

import time
from collections.abc import Callable

from polyzero.bots.players import Player, SearchPlayer
from polyzero.bots.specs import PlayerSpec
from polyzero.progress import Progress
from polyzero.runtime.game import Game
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


def usual_closing(game: Game) -> tuple[int, str]:
    """The games and the opponent of a closing match that takes some seconds. They follow from the game alone."""
    length = max(game.profile.length, 1)
    games = max(_LEAST_GAMES, min(_CLOSING_GAMES, 4 * round(_CLOSING_DECISIONS / length / 4)))
    rollouts = next((n for n in _ROLLOUTS if n * games * length**2 / 4 < _CLOSING_ROLLOUT_MOVES), 0)
    return games, f"mcts:{rollouts}" if rollouts and not game.uncompiled else "random"


class Examiner:
    """Half of the `share` goes to quick checks during the run, and half to one match for each opponent at its end.

    Its players have their own seeds, so that training goes the same way whenever the checks fall.
    """

    def __init__(self, game: Game, style: Style, share: float, seconds: float | None) -> None:
        """`seconds` is the length of the run, if that is known."""
        self._game, self._style, self._share = game, style, share / 2
        self._began, self._spent, self._needed, self._checks = time.monotonic(), 0.0, 0.0, 0
        self._gap, self._last = max(5.0, (seconds or 0) / 20), time.monotonic()
        self._before: Evaluator | None = None
        self._alone = game.players == 1 or game.kind.payoff == "cooperative"
        # A mean return says how often the bot wins only between two opponents who win or lose.
        self._rated = len(game.rivals) == 2 and game.zero_sum_between_rivals and not game.spec.scored
        rollouts = PlayerSpec.parse("opponent", f"mcts:{_TIMED_SIMS}").build(game)
        assert isinstance(rollouts, SearchPlayer)
        #: One rollout for each of a game's decisions that the opponents make.
        self._rollout_seconds = seconds_a_simulation(rollouts) * game.profile.length * (1 - 1 / len(game.rivals))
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
            return duel(self._game, bot, opponent, _QUICK_GAMES, self._checks, clock)

        results = {name: play(self._named(name)) for name in self._opponents(self._quick_rollouts)}
        gain = None
        if self._rated and self._before and (result := play(self._bot(self._before, _QUICK_SIMS))):
            gain, self._before = elo_of(result.mean), network
        complete = clock.left > 0 and all(result and result.games == _QUICK_GAMES for result in results.values())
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
        decisions = game.profile.length / (1 if self._alone else len(game.rivals))
        cost = seconds_a_simulation(self._bot(network, _TIMED_SIMS)) * decisions
        opponents = self._opponents(self._affordable_rollouts(0.4 * seconds, _LEAST_GAMES))
        sims = next((n for n in _FINAL_SIMS if cost * n * _LEAST_GAMES * len(opponents) < seconds / 4), 0)
        results: dict[str, Estimate] = {}
        for name in opponents:
            part = clock if name == opponents[-1] else clock.part(0.3)
            if result := duel(game, self._bot(network, sims), self._named(name), _MOST_GAMES, 0, part):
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

    def _affordable_rollouts(self, seconds: float, games: int) -> int:
        return next((n for n in _ROLLOUTS if n * games * self._rollout_seconds < seconds), 0)

    def _opponents(self, rollouts: int) -> list[str]:
        return [ALONE] if self._alone else ["random", *([f"mcts:{rollouts}"] if rollouts else [])]

    def _named(self, name: str) -> Player | None:
        return None if name == ALONE else PlayerSpec.parse("opponent", name).build(self._game)

    def _bot(self, network: Evaluator, sims: int) -> SearchPlayer:
        return SearchPlayer("bot", Searcher(self._game, network, self._style), sims)
