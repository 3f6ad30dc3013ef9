"""A two-player game without chance as an OpenSpiel game."""

import hashlib
import re
from typing import Any

import numpy as np
import pyspiel

from polyzero.adapters import arrays
from polyzero.errors import UserError
from polyzero.jit.random import streams
from polyzero.runtime import views
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.runtime.position import Position


def register(game: Game) -> Any:
    """OpenSpiel restores a saved state by loading its game by name, so each choice of options gets a name."""
    if game.players != 2 or game.spec.scored or game.has_secrets or game.has_chance:
        raise UserError(
            f"to_openspiel takes two-player games without secrets, chance or scores. Use to_pettingzoo for {game.name}."
        )
    kind = _game_type(game)

    class Registered(SpielGame):
        def __init__(self, params: Any = None) -> None:
            super().__init__(game, kind)

    pyspiel.register_game(kind, Registered)
    return Registered()


class SpielGame(pyspiel.Game):
    def __init__(self, game: Game, kind: Any) -> None:
        limits = pyspiel.GameInfo(
            num_distinct_actions=game.actions,
            max_chance_outcomes=0,
            num_players=2,
            min_utility=game.kind.least_return,
            max_utility=game.kind.most_return,
            utility_sum=0.0 if game.kind.payoff == "zero_sum" else None,
            max_game_length=game.spec.move_limit,
        )
        super().__init__(kind, limits, {})
        self.start = Position.start(game)

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel would pickle only the name, which another process does not know."""
        return register, (self.start.game,)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "Observer":
        return Observer(self.start.game, bool(iig_obs_type and iig_obs_type.perfect_recall))


class SpielState(pyspiel.State):
    """OpenSpiel copies and pickles a state's attributes, so they are plain data and hold no game."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self._legal, self._bytes = game.start.legal, game.start.state

    def __reduce__(self) -> tuple[Any, ...]:
        return _replayed, (self.get_game(), self.history())

    def __deepcopy__(self, memo: Any) -> "SpielState":
        return self.clone()

    @property
    def position(self) -> Position:
        """The same position for polyzero's own bots."""
        return Position(self.get_game().start.game, 0, tuple(self.history()), self._legal, self._bytes, streams(0))

    def current_player(self) -> int:
        return self.position.to_move if self._legal else pyspiel.PlayerId.TERMINAL

    def is_terminal(self) -> bool:
        return not self._legal

    def returns(self) -> list[float]:
        return self.position.returns

    def _legal_actions(self, player: int) -> list[int]:
        return sorted(self._legal)

    def _apply_action(self, action: int) -> None:
        after = self.position.play(action)
        self._legal, self._bytes = after.legal, after.state

    def _action_to_string(self, player: int, action: int) -> str:
        return self.position.name(action) if action in self._legal else f"#{action}"

    def __str__(self) -> str:
        return views.diagram(self.position)


def _replayed(game: SpielGame, moves: list[int]) -> SpielState:
    state = game.new_initial_state()
    for move in moves:
        state.apply_action(move)
    return state


class Observer:
    """Both players see the mover's observation. With perfect recall they see the moves so far, as text."""

    def __init__(self, game: Game, recall: bool) -> None:
        self._recall = recall
        self.tensor = None if recall else np.zeros(game.observation_size, np.float32)
        self.dict = {} if recall else {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = arrays.observation(state.position)

    def string_from(self, state: SpielState, player: int) -> str:
        return state.history_str() if self._recall else str(state)


def _game_type(game: Game) -> Any:
    digest, kinds = hashlib.sha256(repr(GameId.of(game)).encode()).hexdigest()[:8], pyspiel.GameType
    utility = kinds.Utility
    utilities = {"zero_sum": utility.ZERO_SUM, "cooperative": utility.IDENTICAL, "general": utility.GENERAL_SUM}
    return pyspiel.GameType(
        short_name=f"polyzero_{re.sub('[^0-9A-Za-z]', '_', game.name)}_{digest}",
        long_name=game.name,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.DETERMINISTIC,
        information=kinds.Information.PERFECT_INFORMATION,
        utility=utilities[game.kind.payoff],
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=2,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={},
    )
