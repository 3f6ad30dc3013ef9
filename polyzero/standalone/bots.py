"""A bot in the form that travels: with no ONNX Runtime, and with a pattern net's tables rounded to compress."""

import zlib
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError
from polyzero.network.bot_file import BotFile
from polyzero.network.patterns.weights import pack
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.standalone.arrays import FINEST, in_steps
from polyzero.standalone.layers import Layers

#: How far a move's prior or a value may be from the bot file's. A score is measured against the largest.
TOLERANCE = 0.02
#: The tables get the first of these budgets that they can meet, in bytes. Those leave a file under 3 MB and 10 MB.
_BUDGETS = (1_800_000, 6_400_000)
_STEPS = FINEST * 2.0 ** np.arange(7)
_SAMPLED = 8  # one row in so many shows how well a table compresses


@dataclass(frozen=True)
class _Rounded(BotFile):
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def weights(self) -> dict[str, np.ndarray]:
        return self.arrays


@dataclass(frozen=True)
class _Compiled(BotFile):
    @property
    def evaluate(self) -> Any:  # not a method, which would take the whole file along
        return self.network


def portable(spec: PlayerSpec, game: Game, positions: list[Position]) -> tuple[PlayerSpec, float]:
    """The player that travels, and how far its answers are from its own at these positions."""
    if (bot := spec.bot) is None:
        return spec, 0.0
    positions = [position for position in positions if not position.finished]
    exact = _answers(spec, game, positions)

    def tried(other: BotFile) -> tuple[PlayerSpec, float]:
        errors = np.abs(_answers(replace(spec, bot=other), game, positions) - exact)
        return replace(spec, bot=other), float(np.max(errors))

    if bot.info.kind == "patterns":
        weights, shape = bot.weights(), bot.info.shape(game)
        forms = [_Rounded(bot.label, b"", bot.info, bot.network, _rounded(weights, step)) for step in _STEPS]
        sizes = [_compressed_size(pack(shape, form.arrays)) for form in forms]
        for budget in _BUDGETS:
            fitting = [form for form, size in zip(forms, sizes, strict=True) if size <= budget]
            if fitting and (found := tried(fitting[0]))[1] <= TOLERANCE:
                return found
        return next((found for found in map(tried, forms[:1]) if found[1] <= TOLERANCE), (spec, 0.0))
    try:
        found = tried(_Compiled(bot.label, b"", bot.info, cast(Any, Layers(bot.info.shape(game), bot.weights()))))
        if found[1] <= TOLERANCE / 10:
            return found
    except (KeyError, ValueError):
        pass
    raise UserError(
        f"{bot.label}: its network cannot travel, since it is none of polyzero's pattern, conv and dense nets. "
        "Export one of those, or bot=mcts."
    )


def _answers(spec: PlayerSpec, game: Game, positions: list[Position]) -> np.ndarray:
    """The network's priors and values, end to end."""
    player: Any = replace(spec, sims=0).build(game)
    found = [player.analyze(position) for position in positions]
    values = np.array([analysis.values for analysis in found])
    priors = [move.prior for analysis in found for move in sorted(analysis.moves, key=lambda move: move.name)]
    return np.concatenate([priors, values.ravel() / max(1.0, np.abs(values).max())])


def _rounded(weights: dict[str, np.ndarray], step: float) -> dict[str, np.ndarray]:
    """The tables are those that a bot file keeps in half precision."""
    tables = {name: array.astype(np.float32) for name, array in weights.items() if array.dtype == np.float16}
    return weights | {name: np.round(table / np.float32(step)) * np.float32(step) for name, table in tables.items()}


def _compressed_size(arrays: tuple[np.ndarray, ...]) -> int:
    samples = [array[::_SAMPLED] for array in arrays if array.dtype == np.float32]
    return _SAMPLED * sum(len(zlib.compress((in_steps(each) or [each.tobytes()])[0], 1)) for each in samples)
