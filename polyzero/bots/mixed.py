"""The bot of a game with secrets. A best move could be read and exploited, so it draws its move from its policy."""

from collections.abc import Callable, Iterable

import numpy as np

from polyzero.bots.players import Analysis, MoveAnalysis, Player
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.search.evaluators import Evaluator
from polyzero.search.policy import Policy, information_states, network_policy, sampled


class MixedPlayer(Player):
    """Its network is shown the mover's view and memory, and nothing else of a state."""

    def __init__(self, game: Game, name: str, evaluator: Evaluator) -> None:
        super().__init__(game, name)
        self.evaluator = evaluator

    def choose(self, states: np.ndarray) -> np.ndarray:
        states, rows = information_states(self.game, states)
        policy = self.odds(states)
        return policy.moves[rows, sampled(policy.odds, rows, self.rng)].astype(np.int64)

    def odds(self, states: np.ndarray) -> Policy:
        return network_policy(self.game, self.evaluator, states)[0]

    def values(self, states: np.ndarray) -> np.ndarray:
        """[states, seats]: the returns to come, as the mover expects them."""
        sides = (np.arange(self.game.players) - self.game.movers(states)[:, None]) % self.game.players
        return network_policy(self.game, self.evaluator, states)[1][np.arange(len(states))[:, None], sides]

    def analyze(
        self, position: Position, stop: Callable[[], bool] | None = None, moves: Iterable[int | str] | None = None
    ) -> Analysis:
        """As a search's, with the odds as priors and the likeliest move as the best. No move has a value of its own."""
        odds, among = self.policy(position), self._among(position, moves)
        names = [name for move, name in zip(position.legal, odds, strict=True) if among is None or move in among]
        ranked = [MoveAnalysis(name, 0, odds[name], None) for name in sorted(names, key=lambda name: -odds[name])]
        values = self.values(position.state[None])[0].tolist()
        return Analysis(ranked[0].name, values[position.to_move], values, False, ranked, [ranked[0].name])

    def analyze_all(self, positions: list[Position]) -> list[Analysis]:
        return [self.analyze(position) for position in positions]
