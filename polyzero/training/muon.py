"""Muon (Jordan et al. 2024): momentum whose update to each weight matrix is made nearly orthogonal.

torch's own takes neither convolutions nor float32, and many CPUs are slow at bfloat16. This one also stacks matrices
of one shape, since with small networks the number of calls costs more than the arithmetic.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
# Odd quintics that together take any singular value from 0.008 to 1 to within 0.37 of 1. Each is the best one for the
# range that the one before leaves (the method of Amsel et al. 2025), with 3% to spare for bfloat16.
_QUINTICS = ((7.9455, -21.9427, 15.2941), (3.6605, -2.5838, 0.4742), (2.8203, -2.0013, 0.4155))


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: list[Tensor], weight_decay: float, precision: torch.dtype) -> None:
        by_shape = defaultdict(list)
        for weight in weights:
            by_shape[weight.shape].append(weight)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": 0.0, "weight_decay": weight_decay})
        self._precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights = group["params"]
            gradients = torch.stack([weight.grad.flatten(1) for weight in weights])
            momentum = self.state[weights[0]].setdefault("momentum", torch.zeros_like(gradients))
            momentum.lerp_(gradients, 1 - _MOMENTUM)
            updates = _orthogonalized(gradients.lerp_(momentum, _MOMENTUM).to(self._precision))
            # This scale makes an update as large as Adam's, so that both share a learning rate (Liu et al. 2025).
            size = 0.2 * max(updates.shape[1:]) ** 0.5 * group["lr"]
            for weight, update in zip(weights, updates, strict=True):
                weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update.reshape(weight.shape), alpha=size)


def _orthogonalized(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalized(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for a, b, c in _QUINTICS:
        gram = x @ x.mT
        factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal(dim1=1, dim2=2).add_(a)
        x = factor @ x
    return x
