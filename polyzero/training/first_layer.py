"""Runs a pattern net's first layer for the learner, forward and back, many times faster than torch's gathers."""

import operator
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from polyzero.jit import unlocked
from polyzero.jit.lanes import LANES, aligned, load, relu, splat, store, where_positive
from polyzero.network.patterns.kernel import find_codes, shift_indices
from polyzero.network.patterns.layout import Layout
from polyzero.network.patterns.model import FirstLayer, Sums
from polyzero.runtime.engine import wide


class _Weights(NamedTuple):
    """Or their gradients."""

    cell_stem: np.ndarray  # [planes, LANES]
    places: np.ndarray  # [cells, LANES]
    table: np.ndarray  # [rows * span, LANES]


class _Pass(NamedTuple):
    """What goes from the forward pass to the backward one."""

    observations: np.ndarray  # [batch, inputs]
    indices: np.ndarray  # [batch, patterns]
    features: np.ndarray  # [batch, cells, LANES]
    local: np.ndarray  # [batch, cells + 1, LANES]: the sums before the ReLU, and later their gradients

    def of(self, samples: slice) -> "_Pass":
        return _Pass(*(array[samples] for array in self))


class CompiledFirstLayer:
    """Stands in for a `FirstLayer`, on its own weights. No two `threads` write to one place, so results repeat."""

    def __init__(self, layer: FirstLayer, layout: Layout, threads: int = 1) -> None:
        self._layout, self._threads = layout, threads
        self._parameters = (layer.cell_stem, layer.places, layer.table.rows if layer.table else torch.zeros(0, LANES))
        self._weights = _Weights(*(weight.detach().numpy() for weight in self._parameters))
        # Threads share out whole tables.
        starts = [*np.unique(layout.tables, return_index=True)[1].tolist(), len(layout.tables)]
        self._patterns = [(starts[some.start], starts[some.stop]) for some in _shares(len(starts) - 1, threads)]

    def forward(self, observations: np.ndarray) -> Sums:
        """What `FirstLayer` gives, as leaves of torch's graph."""
        layout, batch, cells = self._layout, len(observations), len(self._layout.held)
        self._sums = Sums(torch.empty(batch, cells, LANES), torch.empty(batch, LANES))
        features, pooled = (tensor.numpy() for tensor in self._sums)
        indices = np.zeros((batch, len(layout.cells)), np.int32)
        kept = self._pass = _Pass(observations, indices, features, aligned(batch, cells + 1, LANES))
        self._run(
            [
                partial(_forward, layout, self._weights, kept.of(some), pooled[some], np.zeros(cells, np.int32))
                for some in _shares(batch, self._threads)
            ]
        )
        return Sums(*(tensor.requires_grad_() for tensor in self._sums))

    def backward(self) -> None:
        """Go on from the gradients that torch left on the last sums, and leave those of the weights."""
        kept = self._pass
        features, pooled = (
            (torch.zeros_like(t) if t.grad is None else t.grad.contiguous()).numpy() for t in self._sums
        )
        for weight in self._parameters:
            weight.grad = torch.zeros_like(weight)
        gradients = _Weights(*(np.asarray(weight.grad) for weight in self._parameters))
        shares = _shares(len(pooled), self._threads)
        self._run([partial(_back_to_sums, kept.of(some), features[some], pooled[some]) for some in shares])
        tables = [partial(_back_to_table, self._layout, kept, gradients.table, *some) for some in self._patterns]
        self._run([*tables, partial(_back_to_stem, kept, gradients)])

    def _run(self, jobs: list[Callable[[], None]]) -> None:
        with ThreadPoolExecutor(self._threads) as pool:  # it starts no thread until it is given a job
            list((pool.map if self._threads > 1 else map)(operator.call, jobs))


def _shares(count: int, parts: int) -> list[slice]:
    return [slice(*ends) for ends in pairwise(count * part // parts for part in range(parts + 1))]


@unlocked
def _forward(layout: Layout, weights: _Weights, kept: _Pass, pooled: np.ndarray, codes: np.ndarray) -> None:
    """Fill what is `kept`, and `pooled`. `codes` [cells] is room to work."""
    cells, span = len(codes), len(layout.powers)
    for sample in range(len(pooled)):
        observation, indices, local = kept.observations[sample], kept.indices[sample], kept.local[sample]
        find_codes(layout, observation, codes)
        for cell in range(cells):
            if codes[cell]:
                shift_indices(layout, cell, wide(codes[cell]), indices)
            lanes = load(weights.places, cell)
            for plane in range(len(weights.cell_stem)):
                lanes += splat(observation[np.uint64(plane * cells + cell)]) * load(weights.cell_stem, plane)
            store(local, cell, lanes)
        for pattern in range(len(indices)):
            if indices[pattern]:
                first = (layout.tables[pattern] + indices[pattern]) * span
                for place in range(span):
                    cell = layout.cells[pattern, place]
                    store(local, cell, load(local, cell) + load(weights.table, first + place))
        pool = splat(0)
        for cell in range(cells):
            pool += relu(load(local, cell))
            store(kept.features, sample * cells + cell, relu(load(local, cell)))
        store(pooled, sample, pool)


@unlocked
def _back_to_sums(kept: _Pass, features: np.ndarray, pooled: np.ndarray) -> None:
    """From the gradients of the `features` and of their `pooled` sum, through the ReLU."""
    cells = features.shape[1]
    for sample in range(len(pooled)):
        local = kept.local[sample]
        for cell in range(cells):
            gradient = load(features, sample * cells + cell) + load(pooled, sample)
            store(local, cell, where_positive(load(local, cell), gradient))
        store(local, cells, splat(0))


@unlocked
def _back_to_table(layout: Layout, kept: _Pass, gradients: np.ndarray, first: int, last: int) -> None:
    """For the patterns from `first` to below `last`. The row of an empty pattern gets none, and so stays 0."""
    span = len(layout.powers)
    for sample in range(len(kept.indices)):
        indices, local = kept.indices[sample], kept.local[sample]
        for pattern in range(first, last):
            if indices[pattern]:
                row = (layout.tables[pattern] + indices[pattern]) * span
                for place in range(span):
                    lanes = load(local, layout.cells[pattern, place])
                    store(gradients, row + place, load(gradients, row + place) + lanes)


@unlocked
def _back_to_stem(kept: _Pass, gradients: _Weights) -> None:
    cells = len(gradients.places)
    for sample in range(len(kept.observations)):
        observation, local = kept.observations[sample], kept.local[sample]
        for cell in range(cells):
            store(gradients.places, cell, load(gradients.places, cell) + load(local, cell))
            for plane in range(len(gradients.cell_stem)):
                amount = splat(observation[np.uint64(plane * cells + cell)])
                store(gradients.cell_stem, plane, load(gradients.cell_stem, plane) + amount * load(local, cell))
