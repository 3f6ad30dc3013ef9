"""The pattern net in torch. This is its definition: the bot file is traced from it, and the kernel is tested on it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad, relu

from polyzero.jit.lanes import LANES
from polyzero.network.blocks import DenseBlock, quiet
from polyzero.network.patterns.layout import Layout
from polyzero.network.patterns.weights import SUMMARY_SIZE, input_gains
from polyzero.network.shape import Shape


class Sums(NamedTuple):
    """What the first layer makes of a batch."""

    features: Tensor  # [batch, cells, LANES]
    pooled: Tensor  # [batch, LANES]: the features of all cells, added up


class PatternBody(nn.Module):
    """A move's logit is made of terms: one for a move on a cell or off the board, and one for each end of a pair."""

    read: Tensor
    gains: Tensor
    mean_input: Tensor
    mean_pool: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, self.summary_size, width = shape, SUMMARY_SIZE, shape.width
        _constants(self, read=shape.read, gains=input_gains(shape))
        # Inputs that are alike in all positions would move a sum by hundreds of steps at once, and kill its unit.
        self.register_buffer("mean_input", torch.zeros(shape.inputs))
        self.register_buffer("mean_pool", torch.zeros(LANES))
        self.stem = nn.Linear(shape.inputs, width)
        self.blocks = nn.ModuleList(DenseBlock(width) for _ in range(shape.blocks))
        self.summary = nn.Linear(width, SUMMARY_SIZE)
        self.policy = quiet(nn.Linear(width, shape.cell_terms * shape.cells + shape.other))
        if shape.planes:
            self.first = FirstLayer(shape)
            self.pooled = nn.Linear(LANES, width, bias=False)
        if shape.planes and shape.cell_terms:
            self.cell_policy = nn.Linear(SUMMARY_SIZE, shape.cell_terms * LANES)
        if shape.planes and shape.per_pair:
            self.pair_policy = nn.Parameter(torch.zeros(shape.per_pair, 1, LANES))
        if shape.per_pair:
            self.pair_bias = nn.Parameter(torch.zeros(shape.per_pair, shape.cells, shape.cells))

    def forward(self, observations: Tensor, sums: Sums | None = None) -> tuple[Tensor, Tensor]:
        """The learner brings the first layer's `sums`, since it has a faster way to them."""
        shape = self.shape
        if not shape.read.all():
            observations = observations * self.read
        x = self.stem((observations - self.mean_input).mul_(self.gains))
        if shape.planes:
            sums = sums or self.first(
                observations[:, : shape.planes * shape.cells].reshape(-1, shape.planes, shape.cells)
            )
            x = x + self.pooled((sums.pooled - self.mean_pool) / shape.cells**0.5)
        x = relu(x)
        for block in self.blocks:
            x = block(x)
        summary = relu(self.summary(x))
        return self._logits(self.policy(x), summary, sums.features if sums else None), summary

    def _logits(self, terms: Tensor, summary: Tensor, features: Tensor | None) -> Tensor:
        shape = self.shape
        if not shape.cell_terms:
            return terms
        on_cells = terms[:, : shape.cell_terms * shape.cells].reshape(-1, shape.cell_terms, shape.cells)
        if features is not None:  # the whole position decides how much each of a cell's features counts
            weights = self.cell_policy(summary).reshape(-1, shape.cell_terms, LANES)
            on_cells = on_cells + (features @ weights.transpose(1, 2)).transpose(1, 2)
        logits = [on_cells[:, : shape.per_cell].flatten(1)] if shape.per_cell else []
        if shape.per_pair:
            sources, targets = on_cells[:, shape.per_cell :].split(shape.per_pair, dim=1)
            pairs = sources[..., None] + targets[:, :, None] + self.pair_bias
            if features is not None:
                pairs = pairs + (features[:, None] * self.pair_policy) @ features[:, None].transpose(2, 3)
            logits.append(pairs.flatten(1))
        if shape.other:
            logits.append(terms[:, -shape.other :])
        return torch.cat(logits, dim=1)


class FirstLayer(nn.Module):
    """From planes [batch, planes, cells] to their sums."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        assert shape.layout is not None
        self.indexer = Indexer(shape.layout)
        self.table = Table(shape.layout) if shape.layout.rows else None
        self.cell_stem = nn.Parameter(torch.randn(shape.planes, LANES) / (3 * shape.planes) ** 0.5)
        self.places = nn.Parameter(torch.full((shape.cells, LANES), 0.1))

    def forward(self, planes: Tensor) -> Sums:
        local = planes.transpose(1, 2) @ self.cell_stem + self.places
        features = relu(local + self.table(self.indexer(planes)) if self.table else local)
        return Sums(features, features.sum(1))


class Indexer(nn.Module):
    """From planes [batch, planes, cells] to each pattern's index [batch, patterns], and a 0 after the last."""

    planes: Tensor
    signs: Tensor
    levels: Tensor
    bits: Tensor
    codes: Tensor
    cells: Tensor
    powers: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        bits = 2 ** np.arange(len(layout.test_planes), dtype=np.int32)[:, None]
        _constants(
            self, planes=layout.test_planes, signs=layout.test_signs[:, None], levels=layout.test_levels[:, None]
        )
        _constants(self, bits=bits, codes=layout.codes, cells=layout.cells, powers=layout.powers)

    def forward(self, planes: Tensor) -> Tensor:
        passed = planes[:, self.planes] * self.signs > self.levels
        codes = pad(self.codes[(passed.int() * self.bits).sum(1)], (0, 1))
        return pad((codes[:, self.cells] * self.powers).sum(2), (0, 1))


class Table(nn.Module):
    """From indices [batch, patterns] to each cell's sum [batch, cells, LANES] over the patterns that hold it."""

    holders: Tensor
    first: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.span = len(layout.powers)
        self.rows = nn.Parameter(torch.zeros(layout.rows * self.span, LANES))  # one for each cell of a layout's row
        first = np.append(layout.tables, 0)[layout.holders] * self.span + layout.places
        _constants(self, holders=layout.holders, first=first.astype(np.int32))

    def forward(self, indices: Tensor) -> Tensor:
        """Every empty pattern reads row 0, which gets no gradient. The kernel counts on their rows staying 0."""
        held = indices[:, self.holders]
        return embedding((self.first + self.span * held) * (held > 0), self.rows, padding_idx=0).float().sum(2)


def _constants(module: nn.Module, **arrays: np.ndarray) -> None:
    for name, array in arrays.items():
        module.register_buffer(name, torch.tensor(array), persistent=False)
