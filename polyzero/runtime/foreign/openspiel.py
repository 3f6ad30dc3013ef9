"""OpenSpiel's games in which players take turns and see everything."""

from collections.abc import Sequence
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation

from polyzero.errors import UserError, clip, suggest
from polyzero.runtime.foreign.rules import game_module, refusal, require_size
from polyzero.runtime.foreign.source import Source

_TYPE = pyspiel.GameType
_FAILURES = (RuntimeError, ValueError, TypeError, IndexError, MemoryError)  # as pybind11 passes on those of C++


def named(text: str) -> tuple[ModuleType, dict[str, Any]]:
    """`text` is a name, or OpenSpiel's own form with parameters in brackets."""
    name, bracket, listed = text.partition("(")
    pairs = [item.partition("=") for item in listed.removesuffix(")").split(",") if item.strip()]
    module = _module(name.strip())
    if bracket and not (listed.endswith(")") and all(equals for _, equals, _ in pairs)):
        raise UserError(f"game=openspiel:{clip(text)}: write parameters as in openspiel:hex(board_size=5).")
    return module, {key.strip(): value.strip() for key, _, value in pairs}


@cache
def _module(short_name: str) -> ModuleType:
    name = f"openspiel:{short_name}"
    if short_name.startswith("python_"):
        import_module("open_spiel.python.games")  # registers them
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if short_name not in kinds:
        raise UserError(f"game={clip(name)}: OpenSpiel has no such game. {suggest(clip(short_name), kinds)}")
    kind = kinds[short_name]
    if not kind.default_loadable:
        raise refusal(name, "it is built from another game or from a file.")
    _require_playable(name, kind)
    # A default may follow from another parameter, as a board's rows do from its size, so None leaves it to OpenSpiel.
    options = {key: (type(usual) | None, None) for key, usual in sorted(kind.parameter_specification.items())}
    description = f"{kind.long_name}, by OpenSpiel's rules. An option that is null has OpenSpiel's default."
    return game_module(name, description, options, partial(Spiel, short_name))


def _require_playable(name: str, kind: Any) -> None:
    if kind.dynamics != _TYPE.Dynamics.SEQUENTIAL:
        raise refusal(name, "its players do not take turns.")
    if kind.information != _TYPE.Information.PERFECT_INFORMATION:
        raise refusal(name, "it has hidden information, which a search on OpenSpiel's state would see.")
    if kind.chance_mode == _TYPE.ChanceMode.SAMPLED_STOCHASTIC:
        raise refusal(name, "it draws its chance in private, so a game could not be replayed.")
    if not kind.provides_observation_tensor:
        raise refusal(name, "it has no observation tensor for a network to read.")


class Spiel(Source):
    def __init__(self, short_name: str, /, **options: Any) -> None:
        given = {key: value for key, value in options.items() if value is not None}
        name = " ".join([f"openspiel:{short_name}", *(f"game.{key}={value}" for key, value in given.items())])
        try:
            self.game = game = pyspiel.load_game(short_name, given)
            self.players, self.actions, kind = game.num_players(), game.num_distinct_actions(), game.get_type()
            _require_playable(name, kind)
            require_size(name, self.players, max(self.actions, game.max_chance_outcomes()))
            self._first, self._observer = game.new_initial_state(), make_observation(game)
        except UserError:
            raise
        except _FAILURES as error:
            raise UserError(f"game={clip(name, 300)}: OpenSpiel refuses it: {clip(error, 300)}") from None
        self.shape, self.longest = tuple(game.observation_tensor_shape()), max(game.max_game_length(), 1)
        self.chance = kind.chance_mode != _TYPE.ChanceMode.DETERMINISTIC
        bounded = game.min_utility() >= -1 and game.max_utility() <= 1
        self.scored = kind.reward_model == _TYPE.RewardModel.REWARDS or not bounded

    def start(self) -> Any:
        return self._first.clone()

    def copy(self, native: Any) -> Any:
        return native.clone()

    def apply(self, native: Any, action: int) -> None:
        native.apply_action(action)

    def odds(self, native: Any) -> Sequence[tuple[int, float]]:
        return native.chance_outcomes() if self.chance and native.is_chance_node() else ()

    def mover(self, native: Any) -> int | None:
        return None if native.is_terminal() else native.current_player()

    def returns(self, native: Any) -> Sequence[float]:
        return native.returns()

    def legal(self, native: Any) -> list[int]:
        return native.legal_actions()

    def observe(self, native: Any) -> np.ndarray:
        self._observer.set_from(native, native.current_player())
        return self._observer.tensor

    def name(self, native: Any, action: int) -> str:
        return native.action_to_string(native.current_player(), action)

    def text(self, native: Any) -> str:
        return str(native)
