"""The learner for games with secrets: magnetic mirror descent (Sokota et al. 2023), with a magnet that follows.

A plain policy gradient circles around an equilibrium for ever. A pull toward the magnet, a slow copy of the net, makes
it spiral in, and a bonus for entropy keeps every move alive. The bot is an average of the weights that is slower still.
"""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor

from polyzero.network.model import learned_tensors
from polyzero.network.patterns.weights import pack
from polyzero.network.shape import Shape
from polyzero.runtime.game import Game
from polyzero.search.evaluators import Patterns
from polyzero.training.config import LearnerConfig, MagnetConfig
from polyzero.training.learner import Learner, as_array
from polyzero.training.loss import ILLEGAL
from polyzero.training.own_code import OwnCode
from polyzero.training.soap import Soap

_ENTROPY_STEPS = 100  # after these the bonus falls as the root of the steps, like the noise in the average
_RARE = -7.0  # a move with a lower log-probability is pushed no further down, so that it can come back in time
_VALUE_SHARE = 0.2  # of `learner.value_weight`, whose default is made for a search's targets


class PolicyLearner(Learner):
    """Its batches are samples from `selfplay.sampling`."""

    _AVERAGED_SHARE, _AVERAGED_STEPS = 0.2, 2000

    def __init__(
        self,
        shape: Shape,
        config: LearnerConfig,
        magnet: MagnetConfig,
        device: torch.device,
        seed: int,
        code: OwnCode | None = None,
    ) -> None:
        super().__init__(shape, config, device, seed, code, "float32")
        self._pull, self._magnet = magnet, deepcopy(self.net).eval().requires_grad_(False)
        real = {name: tensor for name, tensor in learned_tensors(self._magnet).items() if tensor.is_floating_point()}
        self._follower, self._followed = list(real.values()), [self._current[name] for name in real]
        self._more_state |= {f"magnet/{name}": tensor for name, tensor in real.items()}

    @property
    def entropy(self) -> float:
        """The bonus at this step."""
        return self._pull.entropy / (1 + self.steps / _ENTROPY_STEPS) ** 0.5

    def precompile(self, game: Game) -> None:
        if (shape := self.net.shape).kind == "patterns":
            Patterns(game, shape, pack(shape, self.weights()))

    def playing_weights(self) -> dict[str, np.ndarray]:
        """The latest, since the gradient is that of the policy which played."""
        return {name: as_array(tensor) for name, tensor in self._current.items()}

    def start_from(self, weights: dict[str, np.ndarray]) -> None:
        super().start_from(weights)
        torch._foreach_copy_(self._follower, self._followed)

    def note_returns(self, returns: np.ndarray) -> None:
        """Gains are measured by the spread of the games' `returns`, so that the same settings suit any score."""
        if self.net.shape.scored:
            self._follow_scale(torch.tensor(returns, dtype=torch.float32, device=self._device))

    def _prepare(self) -> dict[str, torch.optim.Optimizer]:
        return {"soap": Soap(self.net)}

    def _loss(self, batch: np.ndarray) -> tuple[Tensor, dict[str, Tensor]]:
        names = ("observation", "moves", "odds", "gains", "values", "weight")
        inputs, moves, odds, gains, values, weights = (torch.tensor(batch[name], device=self._device) for name in names)
        moves, legal, weights = moves.long(), odds > 0, weights / weights.sum()

        def log_softmax(logits: Tensor) -> Tensor:
            return logits.gather(1, moves).masked_fill(~legal, ILLEGAL).log_softmax(1)

        logits, predicted, *_ = self.net(inputs)
        log_policy = log_softmax(logits)
        with torch.no_grad():
            policy, distance = log_policy.exp(), log_policy - log_softmax(self._magnet(inputs)[0])
            worth = gains / self.net.value_scale - self._pull.weight * distance - self.entropy * log_policy
            worth -= (policy * worth).sum(1, keepdim=True)
            # By the odds of self-play and not the policy's, so that a move which has died out still gets a push.
            push = odds * worth * ((log_policy > _RARE) | (worth > 0))
        value = weights @ ((predicted - values) / self.net.value_scale).square().mean(1)
        loss = _VALUE_SHARE * self._config.value_weight * value - weights @ (log_policy * push).sum(1)
        with torch.no_grad():
            entropy, divergence = (weights @ (policy * each).sum(1) for each in (-log_policy, distance))
            return loss, {"loss/value": value, "net/entropy": entropy, "net/divergence_from_magnet": divergence}

    def _update(self, loss: Tensor, rate: float) -> None:
        super()._update(loss, rate)
        torch._foreach_lerp_(self._follower, self._followed, self._pull.pace)
