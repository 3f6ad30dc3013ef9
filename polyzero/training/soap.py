"""SOAP (Vyas et al. 2024) with no momentum: Adam in the eigenbasis of each layer's gradients.

In self-play the target moves in answer to the weights, so any lag makes the policy circle. Momentum is a lag, and so is
a direction that learns slowly because a larger one hides it.
"""

from typing import Any

import torch
from torch import Tensor, nn

_MEMORY = 0.99  # of the second moments
_TURN_EVERY = 20  # steps, between the updates of a basis
_LARGEST_BASIS = 512  # a longer side of a matrix keeps its own axes


class Soap(torch.optim.Optimizer):
    """A layer's weights and its bias are one matrix, so that inputs need not be centred."""

    def __init__(self, net: nn.Module) -> None:
        left = dict.fromkeys(weight for weight in net.parameters() if weight.requires_grad)
        layers = [list(one.parameters()) for one in net.modules() if isinstance(one, nn.Linear | nn.Conv2d)]
        groups = [layer for layer in layers if all(left.pop(weight, 0) is None for weight in layer)]
        super().__init__([{"params": group} for group in groups + [[weight] for weight in left]], {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights = group["params"]
            if any(weight.grad is None for weight in weights):
                continue
            parts = [weight.grad.reshape(len(torch.atleast_1d(weight)), -1) for weight in weights]
            update = _direction(torch.cat(parts, dim=1), self.state[weights[0]])
            for weight, part in zip(weights, update.split([part.shape[1] for part in parts], dim=1), strict=True):
                weight.sub_(part.reshape(weight.shape), alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Any]) -> Tensor:
    state["steps"] = state.get("steps", 0) + 1
    rows, columns = _basis(gradient, state, "rows"), _basis(gradient.T, state, "columns")
    turned = gradient if rows is None else rows.T @ gradient
    turned = turned if columns is None else turned @ columns
    squares = state.setdefault("squares", torch.zeros_like(turned))
    squares.lerp_(turned * turned, max(1 - _MEMORY, 1 / state["steps"]))
    update = (turned / (squares.sqrt() + (1e-3 * squares.mean().sqrt() + 1e-12))).clamp_(-3, 3)
    update = update if rows is None else rows @ update
    return update if columns is None else update @ columns.T


def _basis(gradient: Tensor, state: dict[str, Any], side: str) -> Tensor | None:
    """The eigenvectors of the covariance between the gradient's rows."""
    if not 1 < len(gradient) <= _LARGEST_BASIS:
        return None
    if side not in state:
        state[side] = gradient.new_zeros(len(gradient), len(gradient))
    state[side].addmm_(gradient, gradient.T, beta=_MEMORY)
    if state["steps"] % _TURN_EVERY == 1:  # in float64 on the CPU, where it never fails to converge
        state[f"{side}_basis"] = torch.linalg.eigh(state[side].cpu().double())[1].to(gradient).contiguous()
    return state[f"{side}_basis"]
