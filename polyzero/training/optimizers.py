"""Makes a user's own optimizer, and turns any optimizer's state into flat named tensors and back."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from polyzero.errors import UserError, clip
from polyzero.training.own_code import OwnPart

#: In a group of weights: its learning rate over the run's, and its settings as they were at first.
RATE_FACTOR, _AT_FIRST = "polyzero_rate_factor", "polyzero_at_first"
_NUMBER = "number"  # ends the name of a tensor that stands for a Python number


def own_optimizer(part: OwnPart, weights: list[tuple[str, nn.Parameter]], rate: float) -> Optimizer:
    """Each group's `lr` is its peak, which it reaches when the run's schedule gives `rate`."""
    optimizer = part(weights)
    if not isinstance(optimizer, Optimizer):
        raise UserError(f"{part}: it must return a torch optimizer, and it gave {clip(type(optimizer).__name__)}.")
    for group in optimizer.param_groups:
        group[RATE_FACTOR] = group["lr"] / rate if rate else 0.0
        group[_AT_FIRST] = {key: value for key, value in group.items() if key != "params"}
    return optimizer


def state_of(optimizer: Optimizer, weights: dict[str, nn.Parameter]) -> dict[str, Tensor]:
    """As `WEIGHT/PART`, and as `#GROUP/PART` for what an optimizer has changed in a group's settings."""
    holders = {name: optimizer.state.get(weight, {}) for name, weight in weights.items()}
    for number, group in enumerate(optimizer.param_groups):
        first = group.get(_AT_FIRST, group) | {key: group.get(key) for key in ("params", "lr", _AT_FIRST)}
        holders[f"#{number}"] = {key: value for key, value in group.items() if value is not first.get(key)}
    tensors = {}
    for holder, state in holders.items():
        for part, value in state.items():
            if isinstance(value, Tensor):
                tensors[f"{holder}/{part}"] = value
            elif isinstance(value, int | float):
                dtype = torch.float64 if isinstance(value, float) else None
                tensors[f"{holder}/{part}/{_NUMBER}"] = torch.tensor(value, dtype=dtype)
            elif value is not None:
                raise UserError(
                    f"optimizer={type(optimizer).__name__}: its {clip(part)} is a {type(value).__name__}. "
                    "A checkpoint holds only tensors and numbers."
                )
    return tensors


def restore(optimizer: Optimizer, weights: dict[str, nn.Parameter], key: str, tensor: Tensor) -> None:
    """Put back one tensor of `state_of`."""
    holder, part, *number = key.split("/")
    group = optimizer.param_groups[int(holder[1:]) if holder.startswith("#") else 0]
    state: dict[str, Any] = group if holder.startswith("#") else optimizer.state[weights[holder]]
    on_cpu = part == "step" and not (group.get("fused") or group.get("capturable"))  # as torch's optimizers have it
    state[part] = tensor.item() if number else tensor.to("cpu" if on_cpu else group["params"][0].device)
