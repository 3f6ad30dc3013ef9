"""The pattern net in compiled code. It scores only the legal moves, and adds only the rows that have changed.

For each seat it keeps the last position that it saw with that seat to move, and the first layer's sums there. Leaves
of one tree are much alike, so the next one differs in few cells, and the tree itself stores nothing.
"""

import math
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from polyzero.jit import compiled, inlined
from polyzero.jit.kernels import array_at, unbox
from polyzero.jit.lanes import LANES, aligned, differing, load, lowest_bit, relu, splat, store, total
from polyzero.jit.pointers import copy
from polyzero.network.patterns.layout import Layout
from polyzero.network.patterns.weights import NO_TERM, SUMMARY_SIZE, Packed, padded
from polyzero.network.shape import Shape
from polyzero.runtime import dynamics
from polyzero.runtime.encoding import Encoding, without
from polyzero.runtime.engine import Engine, wide
from polyzero.runtime.game import Game
from polyzero.runtime.observation import observe

_FRESH_AFTER = 4096  # updates, before rounding errors can add up


class Accumulators(NamedTuple):
    """Each has a row for every seat."""

    ages: np.ndarray  # [seats]: the updates left before the sums are started afresh
    observations: np.ndarray  # [seats, inputs]
    codes: np.ndarray  # [seats, cells]
    indices: np.ndarray  # [seats, patterns]
    whole: np.ndarray  # [seats, width]
    local: np.ndarray  # [seats, cells + 1, LANES]


class Work(NamedTuple):
    observation: np.ndarray  # [inputs]
    codes: np.ndarray  # [cells]
    shifts: np.ndarray  # [patterns]: by how much each index changes; all 0 between calls
    rows: np.ndarray  # [enough]: a list of rows to add,
    amounts: np.ndarray  # [enough]: and how much of each
    pool: np.ndarray  # [LANES]
    layers: np.ndarray  # [2, width]
    summary: np.ndarray  # [SUMMARY_SIZE]
    heads: np.ndarray


class Context(NamedTuple):
    engine: Engine
    encoding: Encoding
    layout: Layout
    net: Packed
    sums: Accumulators
    work: Work
    input_planes: np.ndarray  # [inputs]: the plane of each, or the number of planes
    input_cells: np.ndarray  # [inputs]: and its cell, or the number of cells
    squashed: bool  # whether values pass through tanh


def context_for(game: Game, shape: Shape, net: Packed) -> Context:
    layout, seats, cells = shape.layout, shape.players, shape.cells
    assert layout is not None and shape.design is not None
    layout = deepcopy(layout)  # Ray hands over arrays that are read-only, for which numba would compile anew
    inputs, patterns, width = padded(shape.inputs), len(layout.cells), net.stem.shape[1]
    enough, on_board = max(inputs, width) + 1, np.arange(inputs) < shape.planes * cells

    def integers(*sizes: int) -> np.ndarray:
        return np.zeros(sizes, np.int32)

    sums = Accumulators(
        integers(seats),
        aligned(seats, inputs),
        integers(seats, cells),
        integers(seats, patterns),
        aligned(seats, width),
        aligned(seats, cells + 1, LANES),
    )
    lists = (integers(cells), integers(patterns), integers(enough), aligned(enough))
    layers = (aligned(LANES), aligned(2, width), aligned(SUMMARY_SIZE), aligned(net.heads.shape[1]))
    planes, places = np.divmod(np.arange(inputs, dtype=np.int32), max(cells, 1))
    return Context(
        game.engine,
        without(game.encoding, shape.design.unread),
        layout,
        net,
        sums,
        Work(aligned(inputs), *lists, *layers),
        np.where(on_board, planes, shape.planes),
        np.where(on_board, places, cells),
        not shape.scored,
    )


@compiled
def evaluate(box: Any, state_at: int, moves_at: int, count: int, logits_at: int, values_at: int, luck: int) -> int:
    """An evaluator's kernel, to be bound to a `Context`."""
    context = unbox(box)
    engine, encoding, _, net, sums, work = context[:6]
    state = array_at(state_at, np.uint8, len(engine.blank))
    seat = wide(dynamics.header(state).player)
    observe(engine, encoding, state, work.observation)
    if sums.ages[seat] == 0:
        _start_afresh(net, sums, seat)
    sums.ages[seat] -= 1
    _follow_inputs(context, seat)
    _follow_patterns(context, seat)
    _run_layers(net, work, sums.whole[seat], sums.local[seat])
    values = array_at(values_at, np.float32, engine.players)
    for side in range(engine.players):
        values[side] = work.heads[side]
        if context.squashed:
            standing = work.observation[encoding.standing + side] if engine.standing.address else np.float32(0)
            values[side] = 1 - 2 / (1 + math.exp(2 * (values[side] + standing)))  # tanh, in half the time
    moves, logits = array_at(moves_at, np.int32, count), array_at(logits_at, np.float32, count)
    for offset in range(count):
        logits[offset] = _logit(net, work, sums.local[seat], net.moves[moves[offset]])
    return True


@inlined
def find_codes(layout: Layout, observation: np.ndarray, codes: np.ndarray) -> None:
    """Fill `codes` [cells]."""
    cells = len(codes)
    codes[:] = 0
    for test in range(len(layout.test_planes)):
        plane = observation[layout.test_planes[test] * cells :]
        sign, level = layout.test_signs[test], layout.test_levels[test]
        for cell in range(cells):
            codes[cell] |= (plane[cell] * sign > level) << test
    for cell in range(cells):
        codes[cell] = layout.codes[np.uint32(codes[cell])]


@inlined
def shift_indices(layout: Layout, cell: int, change: int, indices: np.ndarray) -> None:
    """Add what a change of one cell's code does to the `indices` [patterns]."""
    for holder in range(layout.held[cell]):
        indices[np.uint32(layout.holders[cell, holder])] += (
            change * layout.powers[np.uint32(layout.places[cell, holder])]
        )


@inlined
def _start_afresh(net: Packed, sums: Accumulators, seat: int) -> None:
    """With an observation of zeros, which leaves only the biases."""
    sums.ages[seat] = _FRESH_AFTER
    sums.observations[seat, :] = 0
    sums.codes[seat, :] = 0
    sums.indices[seat, :] = 0
    copy(sums.whole[seat], net.stem[-1])
    copy(sums.local[seat], net.places)


@inlined
def _follow_inputs(context: Context, seat: int) -> None:
    net, work, count = context.net, context.work, 0
    before, local = context.sums.observations[seat], context.sums.local[seat]
    for block in range(len(before) // LANES):
        changed = differing(load(work.observation, block), load(before, block))
        while changed:
            index = np.uint64(block * LANES + lowest_bit(changed))
            changed &= changed - 1
            amount, cell = work.observation[index] - before[index], context.input_cells[index]
            store(local, cell, load(local, cell) + splat(amount) * load(net.cell_stem, context.input_planes[index]))
            work.rows[count], work.amounts[count] = index, amount
            count += 1
        store(before, block, load(work.observation, block))
    _add_rows(context.sums.whole[seat], net.stem, work, count)


@inlined
def _follow_patterns(context: Context, seat: int) -> None:
    layout, net, sums, work = context.layout, context.net, context.sums, context.work
    codes, indices, local, span = sums.codes[seat], sums.indices[seat], sums.local[seat], len(layout.powers)
    find_codes(layout, work.observation, work.codes)
    for cell in range(len(codes)):
        if work.codes[cell] != codes[cell]:
            shift_indices(layout, cell, work.codes[cell] - codes[cell], work.shifts)
            codes[cell] = work.codes[cell]
    for pattern in range(len(indices)):
        if work.shifts[pattern]:
            old, new = indices[pattern], indices[pattern] + work.shifts[pattern]
            indices[pattern], work.shifts[pattern] = new, 0
            was, now = (layout.tables[pattern] + old) * span, (layout.tables[pattern] + new) * span
            for place in range(span):
                cell = layout.cells[pattern, place]
                store(local, cell, load(local, cell) + (load(net.table, now + place) - load(net.table, was + place)))


@inlined
def _run_layers(net: Packed, work: Work, whole: np.ndarray, local: np.ndarray) -> None:
    """From the first layer's sums to the hidden layer, in `work.layers[0]`, and to `work.heads`."""
    x, inner, pool = work.layers[0], work.layers[1], splat(0)
    for cell in range(len(local) - 1):
        pool += relu(load(local, cell))
    store(work.pool, 0, pool)
    copy(x, whole)
    _add_layer(x, net.pooled, work.pool, work)
    _rectify(x)
    for block in range(len(net.blocks)):
        inner[:] = 0
        _add_layer(inner, net.blocks[block, 0], x, work)
        _add_layer(x, net.blocks[block, 1], inner, work)
        _rectify(x)
    work.summary[:] = 0
    _add_layer(work.summary, net.summary, x, work)
    work.heads[:] = 0
    _add_layer(work.heads, net.heads, work.summary, work)


@inlined
def _logit(net: Packed, work: Work, local: np.ndarray, move: Any) -> float:
    x, lanes = work.layers[0], splat(0)
    blocks = len(x) // LANES
    for end in range(1 if move.terms[1] == NO_TERM else 2):
        lanes += relu(load(local, move.cells[end])) * load(work.heads, 1 + move.kinds[end])
        for block in range(blocks):
            lanes += load(x, block) * load(net.policy, move.terms[end] * blocks + block)
    if move.terms[1] != NO_TERM:
        lanes += relu(load(local, move.cells[0])) * relu(load(local, move.cells[1])) * load(net.pairs, move.pair)
    return total(lanes) + move.bias


@inlined
def _rectify(x: np.ndarray) -> None:
    for block in range(len(x) // LANES):
        store(x, block, relu(load(x, block)))


@inlined
def _add_layer(out: np.ndarray, layer: np.ndarray, inputs: np.ndarray, work: Work) -> None:
    """Add a dense layer's answer to the positive part of `inputs`."""
    count = np.uint64(0)
    for index in range(len(inputs)):
        work.rows[count], work.amounts[count] = index, inputs[index]
        count += np.uint64(inputs[index] > 0)
    work.rows[count], work.amounts[count] = len(inputs), 1
    _add_rows(out, layer, work, wide(count) + 1)


@inlined
def _add_rows(out: np.ndarray, table: np.ndarray, work: Work, count: int) -> None:
    """Add the rows that `work` lists. Two running sums keep the processor busy while each waits for itself."""
    blocks = len(out) // LANES
    for block in range(0, blocks, 2):
        low, high = load(out, block), load(out, block + 1)
        for entry in range(count):
            at, amount = work.rows[entry] * blocks + block, splat(work.amounts[entry])
            low += amount * load(table, at)
            high += amount * load(table, at + 1)
        store(out, block, low)
        store(out, block + 1, high)
