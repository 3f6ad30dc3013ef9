"""A pattern net's weights, from torch's names to the arrays that the kernel reads."""

from typing import NamedTuple

import numpy as np

from polyzero.jit.lanes import LANES, aligned
from polyzero.network.shape import Shape

SUMMARY_SIZE = 32
#: The kernel adds rows this many numbers at a time, and so every width is padded to a multiple of it.
STRIDE = 2 * LANES
NO_TERM = -1

#: A move's logit has one term or two, and each term is of one kind and on one cell, or on none past the last.
MOVE = np.dtype([(name, "i4", (2,)) for name in ("terms", "kinds", "cells")] + [("pair", "i4"), ("bias", "f4")])


class Packed(NamedTuple):
    """A dense layer is [inputs + 1, outputs], with its bias last."""

    table: np.ndarray  # [rows * span, LANES]
    stem: np.ndarray  # [inputs + 1, width]
    cell_stem: np.ndarray  # [planes + 1, LANES], the last row 0 for the numbers
    places: np.ndarray  # [cells + 1, LANES], the last row unused
    pooled: np.ndarray  # [LANES + 1, width]
    blocks: np.ndarray  # [blocks, 2, width + 1, width]
    summary: np.ndarray  # [width + 1, SUMMARY_SIZE]
    heads: np.ndarray  # [SUMMARY_SIZE + 1, ...]: LANES outputs for the values, and then LANES for each kind of term
    policy: np.ndarray  # [terms, width]
    pairs: np.ndarray  # [kinds of pair, LANES]
    moves: np.ndarray  # [actions] of MOVE


def pack(shape: Shape, weights: dict[str, np.ndarray]) -> Packed:
    """Raises KeyError or ValueError if the weights do not fit. The kernel trusts sizes, so all come from `shape`."""
    assert shape.layout is not None
    layout, width, terms = shape.layout, padded(shape.width), shape.cell_terms * shape.cells + shape.other
    cell_stem, places, pooled = (
        aligned(size + 1, lanes) for size, lanes in [(shape.planes, LANES), (shape.cells, LANES), (LANES, width)]
    )
    if shape.planes:
        _fill(cell_stem, weights["body.first.cell_stem"], shape.planes, LANES)
        _fill(places, weights["body.first.places"], shape.cells, LANES)
        _fill(pooled.T, weights["body.pooled.weight"] / shape.cells**0.5, shape.width, LANES)
        pooled[-1] -= weights["body.mean_pool"] @ pooled[:-1]
    stem = _dense(aligned(shape.inputs + 1, width), weights, "body.stem", shape.inputs, shape.width)
    stem[:-1] *= input_gains(shape)[:, None]
    stem[-1] -= weights["body.mean_input"] @ stem[:-1]
    blocks, pairs = aligned(shape.blocks, 2, width + 1, width), aligned(shape.per_pair, LANES)
    for block in range(shape.blocks):
        for layer, name in zip(blocks[block], ("first", "second"), strict=True):
            _dense(layer, weights, f"body.blocks.{block}.{name}", shape.width, shape.width)
    if shape.planes and shape.per_pair:
        _fill(pairs, weights["body.pair_policy"], shape.per_pair, LANES)
    table = aligned(layout.rows * len(layout.powers), LANES)
    return Packed(
        table=_fill(table, weights["body.first.table.rows"], *table.shape) if layout.rows else table,
        stem=stem,
        cell_stem=cell_stem,
        places=places,
        pooled=pooled,
        blocks=blocks,
        summary=_dense(aligned(width + 1, SUMMARY_SIZE), weights, "body.summary", shape.width, SUMMARY_SIZE),
        heads=_heads(shape, weights),
        policy=_fill(aligned(terms, width), weights["body.policy.weight"], terms, shape.width),
        pairs=pairs,
        moves=_moves(shape, weights["body.policy.bias"].reshape(terms), weights.get("body.pair_bias", np.zeros(0))),
    )


def input_gains(shape: Shape) -> np.ndarray:
    """[inputs]: the more cells there are, the less each counts in the sum for the whole board."""
    on_board = np.arange(shape.inputs) < shape.planes * shape.cells
    return shape.read * np.where(on_board, 2 / max(shape.cells, 4) ** 0.5, 1).astype(np.float32)


def padded(size: int) -> int:
    return -(-size // STRIDE) * STRIDE


def _fill(out: np.ndarray, weights: np.ndarray, *sizes: int) -> np.ndarray:
    """Write weights of these sizes into the corner of a padded array."""
    out[tuple(map(slice, sizes))] = weights.reshape(sizes)
    return out


def _dense(out: np.ndarray, weights: dict[str, np.ndarray], name: str, inputs: int, outputs: int) -> np.ndarray:
    _fill(out.T, weights[f"{name}.weight"], outputs, inputs)
    _fill(out[-1], weights[f"{name}.bias"], outputs)
    return out


def _heads(shape: Shape, weights: dict[str, np.ndarray]) -> np.ndarray:
    heads = aligned(SUMMARY_SIZE + 1, padded((shape.cell_terms + 2) * LANES))
    _dense(heads, weights, "value", SUMMARY_SIZE, shape.players)
    if shape.scored:
        heads[:, :LANES] *= weights["value_scale"]
        heads[-1, :LANES] += weights["value_mean"]
    if shape.planes and shape.cell_terms:
        _dense(heads[:, LANES:], weights, "body.cell_policy", SUMMARY_SIZE, shape.cell_terms * LANES)
    return heads


def _moves(shape: Shape, term_bias: np.ndarray, pair_bias: np.ndarray) -> np.ndarray:
    moves, cells = np.zeros(shape.actions, MOVE), shape.cells
    singles, board_terms = shape.per_cell * cells, shape.cell_terms * cells
    kind, source, target = np.indices((shape.per_pair, cells, cells)).reshape(3, -1)
    is_pair = slice(singles, singles + len(kind))
    sources, targets = singles + kind * cells + source, singles + (shape.per_pair + kind) * cells + target
    moves["terms"][:, 0] = np.concatenate([np.arange(singles), sources, board_terms + np.arange(shape.other)])
    moves["terms"][:, 1] = NO_TERM
    moves["terms"][is_pair, 1], moves["pair"][is_pair] = targets, kind
    on_board = moves["terms"] < board_terms
    # A term that is on no cell gets the kind after the last, whose weights in `Packed.heads` are 0.
    moves["kinds"] = np.where(on_board, moves["terms"] // max(cells, 1), shape.cell_terms)
    moves["cells"] = np.where(on_board, moves["terms"] % max(cells, 1), cells)
    moves["bias"] = np.append(term_bias, 0)[moves["terms"]].sum(axis=1)
    moves["bias"][is_pair] += pair_bias.reshape(len(kind))
    return moves
