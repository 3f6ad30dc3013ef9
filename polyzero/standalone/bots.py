"""A bot in the form that travels, with no ONNX Runtime."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError
from polyzero.network.bot_file import BotFile
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.standalone.layers import Layers

_TOLERANCE = 2e-3  # for a prior or a value, since sums are taken in another order


@dataclass(frozen=True)
class _Compiled(BotFile):
    @property
    def evaluate(self) -> Any:  # not a method, which would take the whole file along
        return self.network


def portable(spec: PlayerSpec, game: Game, positions: list[Position]) -> PlayerSpec:
    """A player that needs only compiled code, and whose net answers as this one's does at these positions."""
    if (bot := spec.bot) is None or bot.info.kind == "patterns":
        return spec
    positions = [position for position in positions if not position.finished]
    with suppress(KeyError, ValueError):  # from weights that are not those of a built-in net
        layers = Layers(bot.info.shape(game), bot.weights())
        other = replace(spec, bot=_Compiled(bot.label, b"", bot.info, cast(Any, layers)))
        if np.abs(_answers(other, game, positions) - _answers(spec, game, positions)).max() <= _TOLERANCE:
            return other
    raise UserError(
        f"{bot.label}: its network cannot travel, since it is none of polyzero's pattern, conv and dense nets. "
        "Export one of those, or leave out bot=."
    )


def _answers(spec: PlayerSpec, game: Game, positions: list[Position]) -> np.ndarray:
    """The network's priors and values, end to end. A score is measured against the largest."""
    player: Any = replace(spec, sims=0).build(game)
    found = [player.analyze(position) for position in positions]
    values = np.array([analysis.values for analysis in found])
    priors = [move.prior for analysis in found for move in sorted(analysis.moves, key=lambda move: move.name)]
    return np.concatenate([priors, values.ravel() / max(1.0, np.abs(values).max())])
