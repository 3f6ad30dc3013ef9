"""A convolutional or a dense net in compiled code, since ONNX Runtime does not travel.

It follows `network/model.py`. A dense net is the same on a grid of one place, with every input among its numbers.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from polyzero.jit import compiled, inlined
from polyzero.jit.lanes import LANES, aligned, load, relu, splat, store, total
from polyzero.jit.pointers import copy
from polyzero.network.patterns.weights import padded
from polyzero.network.shape import Shape
from polyzero.runtime.engine import wide

_PAIR_FEATURES = 16
_NOWHERE = -1


class Weights(NamedTuple):
    """A dense layer is [inputs + 1, outputs], with its bias last. A convolution is [taps, inputs + 1, outputs]."""

    cells: np.ndarray  # [places]: the cell at each place of the grid, or _NOWHERE
    reach: np.ndarray  # [places, taps]: the place that each tap carries this one's features to, or _NOWHERE
    stem: np.ndarray
    numbers: np.ndarray
    places: np.ndarray  # [places, width]
    blocks: np.ndarray  # [blocks, 2] of convolutions
    broadcasts: np.ndarray  # [blocks] of dense layers
    pooled: np.ndarray  # [blocks]: whether it has one
    summary: np.ndarray  # from the padded width and the numbers
    cell_policy: np.ndarray
    heads: np.ndarray  # to the logits of the moves that are on no cell, and then the values
    cell_count: int
    per_cell: int
    per_pair: int
    squashed: bool  # whether values pass through tanh
    standing: bool


class _Work(NamedTuple):
    x: np.ndarray  # [places, width]
    inner: np.ndarray  # [places, width]
    planes: np.ndarray  # [places, planes]
    pool: np.ndarray  # [width + numbers]
    shared: np.ndarray  # [width]: what a layer adds to every place
    summary: np.ndarray
    features: np.ndarray  # [cells, features]
    heads: np.ndarray
    rows: np.ndarray  # [enough]: a list of a layer's rows to add,
    amounts: np.ndarray  # [enough]: and how much of each


class Layers:
    """A `Network`. Raises KeyError or ValueError if the weights are not those of the shape."""

    def __init__(self, shape: Shape, weights: dict[str, np.ndarray]) -> None:
        self._actions, self._players = shape.actions, shape.players
        self._net = net = (_convolutional if shape.kind == "conv" else _dense)(shape, weights)
        grid, enough = net.places.shape, shape.inputs + 3 * net.places.shape[1] + 1
        sizes = [grid, grid, (grid[0], net.stem.shape[1] - 1), (len(net.summary) - 1,), grid[1:], net.summary.shape[1:]]
        sizes += [(net.cell_count, net.cell_policy.shape[1]), net.heads.shape[1:]]
        self._work = _Work._make([*(aligned(*size) for size in sizes), np.zeros(enough, np.int32), aligned(enough)])

    def __call__(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logits = np.zeros((len(observations), self._actions), np.float32)
        values = np.zeros((len(observations), self._players), np.float32)
        _forward(self._net, self._work, observations, logits, values)
        return logits, values


def _convolutional(shape: Shape, weights: dict[str, np.ndarray]) -> Weights:
    (rows, columns), width = shape.grid, padded(shape.width)
    cells = np.full(rows * columns, _NOWHERE, np.int32)
    cells[np.ravel_multi_index((shape.rows, shape.columns), shape.grid)] = range(shape.cells)
    row, column, down, across = np.indices((rows, columns, 3, 3)).reshape(4, -1, 9)
    row, column = row + 1 - down, column + 1 - across
    on_grid = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
    summary = _layer(weights, "body.summary", shape.width + shape.numbers, 2 * shape.width)
    features = shape.per_cell + 2 * shape.per_pair * _PAIR_FEATURES
    return _assemble(
        shape,
        weights,
        cells=cells,
        reach=np.where(on_grid, row * columns + column, _NOWHERE).astype(np.int32),
        stem=_layer(weights, "body.stem", shape.planes, shape.width, taps=9 if shape.planes <= 16 else 1),
        numbers=_layer(weights, "body.numbers", shape.numbers, shape.width)[0],
        places=np.pad(weights["body.places"].reshape(shape.width, len(cells)).T, ((0, 0), (0, width - shape.width))),
        summary=np.insert(summary[0], [shape.width] * (width - shape.width), 0, axis=0),
        cell_policy=_layer(weights, "body.cell_policy", shape.width, features)[0],
        heads=_heads(shape, weights, "body.other_policy", 2 * shape.width, shape.other),
        cell_count=shape.cells,
        per_cell=shape.per_cell,
        per_pair=shape.per_pair,
    )


def _dense(shape: Shape, weights: dict[str, np.ndarray]) -> Weights:
    width = padded(shape.width)
    return _assemble(
        shape,
        weights,
        cells=np.full(1, _NOWHERE, np.int32),
        reach=np.zeros((1, 1), np.int32),
        stem=np.zeros((1, 1, width), np.float32),
        numbers=_layer(weights, "body.stem", shape.inputs, shape.width)[0],
        places=np.zeros((1, width), np.float32),
        summary=np.pad(np.eye(width, dtype=np.float32), ((0, 1), (0, 0))),
        cell_policy=np.zeros((1, 0), np.float32),
        heads=_heads(shape, weights, "body.policy", shape.width, shape.actions),
        cell_count=0,
        per_cell=0,
        per_pair=0,
    )


def _assemble(shape: Shape, weights: dict[str, np.ndarray], **parts: Any) -> Weights:
    width, taps = shape.width, parts["reach"].shape[1]
    blocks = np.zeros((shape.blocks, 2, taps, width + 1, padded(width)), np.float32)
    broadcasts = np.zeros((shape.blocks, width + 1, padded(width)), np.float32)
    pooled = (np.arange(shape.blocks) % 2 == 1) & (shape.kind == "conv")
    for block in range(shape.blocks):
        blocks[block] = [_layer(weights, f"body.blocks.{block}.{n}", width, width, taps) for n in ("first", "second")]
        if pooled[block]:
            broadcasts[block] = _layer(weights, f"body.blocks.{block}.broadcast", width, width)
    parts = {name: np.ascontiguousarray(part) if np.ndim(part) else part for name, part in parts.items()}
    parts |= {"squashed": not shape.scored, "standing": shape.standing}
    return Weights(**parts, blocks=blocks, broadcasts=broadcasts, pooled=pooled)


def _layer(weights: dict[str, np.ndarray], name: str, inputs: int, outputs: int, taps: int = 1) -> np.ndarray:
    """[taps, inputs + 1, padded outputs]. The middle tap, which every place has, holds the bias."""
    layer = np.zeros((taps, inputs + 1, padded(outputs)), np.float32)
    if inputs and outputs:
        layer[:, :-1, :outputs] = weights[f"{name}.weight"].reshape(outputs, inputs, taps).T
    layer[taps // 2, -1, :outputs] = weights.get(f"{name}.bias", 0)
    return layer


def _heads(shape: Shape, weights: dict[str, np.ndarray], policy: str, inputs: int, moves: int) -> np.ndarray:
    values = _layer(weights, "value", inputs, shape.players)[0, :, : shape.players]
    if shape.scored:
        values *= weights["value_scale"]
        values[-1] += weights["value_mean"]
    heads = np.hstack([_layer(weights, policy, inputs, moves)[0, :, :moves], values])
    return np.pad(heads, ((0, 0), (0, padded(heads.shape[1]) - heads.shape[1])))


@compiled
def _forward(net: Weights, work: _Work, observations: np.ndarray, logits: np.ndarray, values: np.ndarray) -> None:
    for row in range(len(observations)):
        _run_body(net, work, observations[row])
        on_board = _board_logits(net, work, logits[row])
        work.heads[:] = 0
        _add_layer(work.heads, net.heads, work.summary, work)
        others, players = logits.shape[1] - on_board, values.shape[1]
        copy(logits[row, on_board:], work.heads[:others])
        for side in range(players):
            value = work.heads[others + side]
            if net.squashed:
                value = math.tanh(value + (observations[row, side - players] if net.standing else np.float32(0)))
            values[row, side] = value


@inlined
def _run_body(net: Weights, work: _Work, observation: np.ndarray) -> None:
    """As far as `work.x` and `work.summary`."""
    x, inner, planes = work.x, work.inner, work.planes
    numbers = observation[planes.shape[1] * net.cell_count :]
    for place in range(len(x)):
        for plane in range(planes.shape[1]):
            on_board = net.cells[place] != _NOWHERE
            planes[place, plane] = observation[plane * net.cell_count + net.cells[place]] if on_board else 0
    copy(x, net.places)
    _add_everywhere(x, net.numbers, numbers, work)
    _convolve(x, net.stem, planes, net.reach, work)
    for block in range(len(net.blocks)):
        inner[:] = 0
        if net.pooled[block]:
            _pool(x, work.pool)
            _add_everywhere(inner, net.broadcasts[block], work.pool, work)
        _convolve(inner, net.blocks[block, 0], x, net.reach, work)
        _convolve(x, net.blocks[block, 1], inner, net.reach, work)
    _pool(x, work.pool)
    copy(work.pool[x.shape[1] :], numbers[: len(work.pool) - x.shape[1]])
    work.summary[:] = 0
    _add_layer(work.summary, net.summary, work.pool, work)
    _rectify(work.summary)


@inlined
def _board_logits(net: Weights, work: _Work, logits: np.ndarray) -> int:
    """Fill those of the moves on a cell and between cells, and count them."""
    features, cells, at = work.features, net.cell_count, 0
    features[:] = 0
    for place in range(len(net.cells)):
        if net.cells[place] != _NOWHERE:
            _add_layer(features[net.cells[place]], net.cell_policy, work.x[place], work)
    for kind in range(net.per_cell):
        for cell in range(cells):
            logits[at], at = features[cell, kind], at + 1
    for kind in range(net.per_pair):
        leaving = net.per_cell + kind * _PAIR_FEATURES
        arriving, offset = leaving + net.per_pair * _PAIR_FEATURES, splat(0.25)
        for source in range(cells):
            left = load(features[source, leaving:], 0) + offset
            for target in range(cells):
                logits[at], at = total(left * (load(features[target, arriving:], 0) + offset)), at + 1
    return at


@inlined
def _convolve(out: np.ndarray, layer: np.ndarray, x: np.ndarray, reach: np.ndarray, work: _Work) -> None:
    """Add a convolution, and then a ReLU. Most features are 0, so each place lists the others once for all its taps."""
    for place in range(len(x)):
        count = _list_rows(x[place], layer.shape[1] - 1, work)
        for tap in range(len(layer)):
            target = reach[place, tap] if len(layer) > 1 else place
            if target != _NOWHERE:
                _accumulate(out[target], layer[tap], work.rows[:count], work.amounts)
    _rectify(out)


@inlined
def _add_everywhere(out: np.ndarray, layer: np.ndarray, inputs: np.ndarray, work: _Work) -> None:
    work.shared[:] = 0
    _add_layer(work.shared, layer, inputs, work)
    for place in range(len(out)):
        for block in range(out.shape[1] // LANES):
            store(out[place], block, load(out[place], block) + load(work.shared, block))


@inlined
def _pool(x: np.ndarray, out: np.ndarray) -> None:
    for block in range(x.shape[1] // LANES):
        mean = splat(0)
        for place in range(len(x)):
            mean += load(x[place], block) * splat(1 / len(x))
        store(out, block, mean)


@inlined
def _rectify(x: np.ndarray) -> None:
    for block in range(x.size // LANES):
        store(x, block, relu(load(x, block)))


@inlined
def _add_layer(out: np.ndarray, layer: np.ndarray, inputs: np.ndarray, work: _Work) -> None:
    _accumulate(out, layer, work.rows[: _list_rows(inputs, len(layer) - 1, work)], work.amounts)


@inlined
def _list_rows(inputs: np.ndarray, size: int, work: _Work) -> int:
    """Those whose input is not 0, and the bias."""
    count = np.uint64(0)
    for index in range(size):
        work.rows[count], work.amounts[count] = index, inputs[index]
        count += np.uint64(inputs[index] != 0)
    work.rows[count], work.amounts[count] = size, 1
    return wide(count) + 1


@inlined
def _accumulate(out: np.ndarray, layer: np.ndarray, rows: np.ndarray, amounts: np.ndarray) -> None:
    """Two blocks at a time, which fill WebAssembly's registers without spilling."""
    blocks = len(out) // LANES
    for first in range(0, blocks, 2):
        left, right = load(out, first), load(out, first + 1)
        for entry, row in enumerate(rows):
            left += splat(amounts[entry]) * load(layer, row * blocks + first)
            right += splat(amounts[entry]) * load(layer, row * blocks + first + 1)
        store(out, first, left)
        store(out, first + 1, right)
