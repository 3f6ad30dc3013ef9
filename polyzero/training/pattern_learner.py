"""The learner of a pattern net. Its steps are so cheap that torch's cost for each call is most of them."""

import numpy as np
import torch
from torch import Tensor

from polyzero.network.patterns.weights import pack
from polyzero.network.shape import Shape
from polyzero.runtime.game import Game
from polyzero.search.evaluators import Patterns
from polyzero.training.config import LearnerConfig
from polyzero.training.first_layer import CompiledFirstLayer
from polyzero.training.learner import Learner
from polyzero.training.own_code import OwnCode

_INPUT_PACE, _POOL_PACE = 0.01, 0.5  # of their running means; the pool changes with every step


class PatternLearner(Learner):
    _AVERAGED_EVERY = 16  # steps, as tables are large

    def precompile(self, game: Game) -> None:
        Patterns(game, self.net.shape, pack(self.net.shape, self.weights()))
        if self._first:
            self._first.forward(np.zeros((0, game.observation_size), np.float32))
            self._first.backward()

    def _prepare(self) -> dict[str, torch.optim.Optimizer]:
        shape = self.net.shape
        assert shape.layout is not None
        self._first = (
            CompiledFirstLayer(self.net.body.first, shape.layout, self._config.threads) if shape.planes else None
        )
        return {"adam": self._adam(self._parameters)}

    def _predict(self, observations: np.ndarray) -> tuple[Tensor, ...]:
        inputs, sums = torch.from_numpy(observations), self._first.forward(observations) if self._first else None
        self.net.body.mean_input.lerp_(inputs.mean(0), max(_INPUT_PACE, 1 / (self.steps + 1)))
        if sums:
            self.net.body.mean_pool.lerp_(sums.pooled.detach().mean(0), _POOL_PACE if self.steps else 1)
        return self.net(inputs, sums)

    def _descend(self, loss: Tensor, rate: float) -> bool:
        if not loss.isfinite():
            return False
        loss.backward()
        if self._first:
            self._first.backward()
        self._step_optimizers(rate)
        return True


def learner_for(
    shape: Shape,
    config: LearnerConfig,
    device: torch.device,
    seed: int,
    code: OwnCode | None = None,
    precision: str = "auto",
) -> Learner:
    return (PatternLearner if shape.kind == "patterns" else Learner)(shape, config, device, seed, code, precision)
