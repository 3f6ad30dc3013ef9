"""Residual policy and value networks.

The built-in ones have no normalization layers: each block starts near the identity instead. So a network is the same
function in training and in play, and its weights can be averaged.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d, linear, pad, relu

from polyzero.network.blocks import DenseBlock, quiet
from polyzero.network.devices import arithmetic, autocast, torch_device
from polyzero.network.patterns.model import PatternBody
from polyzero.network.shape import Shape

PAIR_FEATURES = 16


class Net(nn.Module):
    """From observations [batch, inputs] to logits [batch, actions] and values [batch, players], from the mover."""

    value_mean: Tensor
    value_scale: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        if shape.own:
            self.body = shape.own()
        else:
            self.body = _BODIES[shape.kind](shape)
            self.value = quiet(nn.Linear(self.body.summary_size, shape.players))
        # A score is learned in standard units and given in the game's own.
        self.register_buffer("value_mean", torch.zeros(1))
        self.register_buffer("value_scale", torch.ones(1))

    def forward(self, observations: Tensor, *more: Any) -> tuple[Tensor, ...]:
        if self.shape.own:
            return self._from_own(*self.body(observations))
        logits, summary = self.body(observations, *more)
        values = self.value(summary).float()
        if self.shape.scored:
            return logits, values * self.value_scale + self.value_mean
        if self.shape.standing:  # the net learns only what the game's own count gets wrong
            values = values + observations[:, -self.shape.players :]
        return logits, values.tanh()

    def _from_own(self, logits: Tensor, values: Tensor, *extra: Tensor) -> tuple[Tensor, ...]:
        """A user's net gives values itself. What else it gives is for their loss, and is no part of the bot."""
        values = values.float()
        if self.shape.scored:
            values = values * self.value_scale + self.value_mean
        if self.training:
            return logits, values, *extra
        return logits.float(), values if self.shape.scored else values.clamp(-1, 1)


def learned_tensors(net: Net) -> dict[str, Tensor]:
    """All that training can change. Tied weights have their first name, and a mask of infinities is a constant."""
    first_names = {tensor: name for name, tensor in reversed(net.state_dict(keep_vars=True).items())}
    kept = {name for tensor, name in first_names.items() if tensor.isfinite().all()}
    return {name: tensor for name, tensor in net.state_dict().items() if name in kept}


class DenseBody(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.summary_size = shape.width
        self.stem = nn.Linear(shape.inputs, shape.width)
        self.blocks = nn.ModuleList(DenseBlock(shape.width) for _ in range(shape.blocks))
        self.policy = quiet(nn.Linear(shape.width, shape.actions))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        x = relu(self.stem(observations))
        for block in self.blocks:
            x = block(x)
        return self.policy(x), x


class ConvBody(nn.Module):
    """Only `places` depends on the board's size, so a net for a small board can start one for a larger."""

    slots: Tensor
    sources: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, (rows, columns), width = shape, shape.grid, shape.width
        self.summary_size = 2 * width
        # A hexagon leaves two corners of its grid empty. They read the zero that is padded on after the last cell.
        slots = torch.tensor(shape.rows) * columns + torch.tensor(shape.columns)
        sources = torch.full((rows * columns,), shape.cells).index_put((slots,), torch.arange(shape.cells))
        self.register_buffer("slots", slots, persistent=False)
        self.register_buffer("sources", sources, persistent=False)
        self.fills_grid = shape.cells == rows * columns

        reach = 3 if shape.planes <= 16 else 1
        self.stem = nn.Conv2d(shape.planes, width, reach, padding=reach // 2, bias=False)
        self.numbers = nn.Linear(shape.numbers, width)
        self.places = nn.Parameter(torch.zeros(1, width, rows, columns))
        self.blocks = nn.ModuleList(ConvBlock(width, pooled=index % 2 == 1) for index in range(shape.blocks))
        self.summary = nn.Linear(width + shape.numbers, self.summary_size)
        per_cell = shape.per_cell + 2 * shape.per_pair * PAIR_FEATURES
        self.cell_policy = quiet(nn.Conv2d(width, per_cell, 1)) if per_cell else None
        self.other_policy = quiet(nn.Linear(self.summary_size, shape.other)) if shape.other else None

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        shape = self.shape
        planes, numbers = observations.split([shape.planes * shape.cells, shape.numbers], dim=1)
        if self.fills_grid:
            planes = planes.reshape(-1, shape.planes, *shape.grid)
        else:  # whole cells are copied many times faster than single numbers
            cells = pad(planes.reshape(-1, shape.planes, shape.cells).transpose(1, 2), (0, 0, 0, 1))
            planes = cells.index_select(1, self.sources).reshape(-1, *shape.grid, shape.planes).permute(0, 3, 1, 2)
        if planes.is_mps:
            planes = planes.contiguous()
        elif self.training:
            planes = planes.contiguous(memory_format=torch.channels_last)
        x = self.stem(planes).add_(self.numbers(numbers)[:, :, None, None]).add_(self.places).relu_()
        for block in self.blocks:
            x = block(x)
        summary = relu(self.summary(torch.cat([_pool(x), numbers.to(x.dtype)], dim=1)))
        logits = self._board_logits(_by_cell(self.cell_policy, x).flatten(2)) if self.cell_policy else []
        if self.other_policy:
            logits.append(self.other_policy(summary))
        return torch.cat(logits, dim=1), summary

    def _board_logits(self, features: Tensor) -> list[Tensor]:
        """A move on a cell is one of its features. One between cells is a dot product of the two cells' features."""
        shape = self.shape
        if not self.fills_grid:
            features = features.index_select(2, self.slots)
        if not shape.per_pair:
            return [features.flatten(1)]
        pair_features = shape.per_pair * PAIR_FEATURES
        sources, targets = (
            features[:, first : first + pair_features].reshape(-1, PAIR_FEATURES, shape.cells)
            for first in (shape.per_cell, shape.per_cell + pair_features)
        )
        # The offset keeps the product's gradient alive at the start, when both factors are near zero.
        pairs = ((sources + 0.25).transpose(1, 2) @ (targets + 0.25)).reshape(-1, shape.per_pair * shape.cells**2)
        return [features[:, : shape.per_cell].flatten(1), pairs] if shape.per_cell else [pairs]


class ConvBlock(nn.Module):
    """A pooled block lets every cell hear of the whole board (Wu 2019)."""

    def __init__(self, width: int, pooled: bool) -> None:
        super().__init__()
        self.first, self.second = nn.Conv2d(width, width, 3, padding=1), quiet(nn.Conv2d(width, width, 3, padding=1))
        self.broadcast = nn.Linear(width, width) if pooled else None

    def forward(self, x: Tensor) -> Tensor:
        inner = self.first(x)
        if self.broadcast:
            inner += self.broadcast(_pool(x))[:, :, None, None]
        return self.second(inner.relu_()).add_(x).relu_()


_BODIES: dict[str, Any] = {"patterns": PatternBody, "conv": ConvBody, "dense": DenseBody}

# Training keeps channels last. The plain forms of these two would hand back gradients with channels first, and mixed
# layouts are slow. ONNX Runtime is faster with the plain forms.


def _pool(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1).mean((1, 2)) if x.requires_grad else adaptive_avg_pool2d(x, 1).flatten(1)


def _by_cell(layer: nn.Module, x: Tensor) -> Tensor:
    """A 1 x 1 convolution."""
    if not x.requires_grad:
        return layer(x)
    weight, bias = layer.parameters()
    return linear(x.permute(0, 2, 3, 1), weight.flatten(1), bias).permute(0, 3, 1, 2)


class TorchNetwork:
    """The same interface as `OnnxNetwork`, on any of torch's devices."""

    def __init__(self, shape: Shape, weights: dict[str, np.ndarray], device: str, precision: str = "auto") -> None:
        self._device = torch_device(device)
        self._net, self._dtype = Net(shape).to(self._device).eval(), arithmetic(precision, self._device)
        self.load(weights)

    def load(self, weights: dict[str, np.ndarray]) -> None:
        tensors = self._net.state_dict()
        for name, array in weights.items():
            tensors[name].copy_(torch.tensor(array))

    @torch.inference_mode()
    def __call__(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with autocast(self._device, self._dtype):
            logits, values = self._net(torch.from_numpy(observations).to(self._device))
        return logits.cpu().float().contiguous().numpy(), values.cpu().contiguous().numpy()
