"""What the network sees of a state: its fields, features that follow from the rules, and the game's own planes."""

from typing import Any

import numpy as np

from polyzero.jit import inlined
from polyzero.jit.pointers import address, copy, pointer_to, scratch
from polyzero.kit.groups import count, find_group, group_size
from polyzero.runtime import dynamics
from polyzero.runtime.dynamics import header
from polyzero.runtime.encoding import ABSENT, AMOUNT, KIND, OWNED_AMOUNT, OWNER, PREVIEW_PLANES, Encoding
from polyzero.runtime.engine import Engine


@inlined
def observe(engine: Engine, encoding: Encoding, state: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` as `encoding` plans it. A finished game shows only its fields."""
    out[:] = 0
    show_fields(engine, encoding.elements, state, out)
    if header(state).over:
        return
    if engine.observe.address:
        first = address(out) + 4 * (encoding.planes - encoding.own_planes) * encoding.cells
        dynamics.run(engine.observe, state, first, encoding.own_planes, encoding.cells, encoding.own_numbers)
    if encoding.standing != ABSENT:
        for side in range(engine.players):
            out[encoding.standing + side] = dynamics.standing(
                engine, state, (dynamics.mover(state) + side) % engine.players
            )
    if encoding.groups != ABSENT:
        _show_groups(engine, encoding, state, out)
    if encoding.legal != ABSENT or encoding.preview != ABSENT:
        for side in range(encoding.sides):
            _show_moves(engine, encoding, state, side, out)


@inlined
def show_fields(engine: Any, elements: np.ndarray, state: np.ndarray, out: np.ndarray) -> None:
    """Of `engine`, this and `side_of` need only the number of `players`."""
    player = header(state).player
    for index in range(len(elements)):
        element = elements[index]
        value = read(address(state) + element.offset, element.type)
        if element.shown_as == AMOUNT:
            out[element.target] = value * element.scale
        elif element.shown_as == KIND:
            if 1 <= value <= element.extra:
                out[element.target + (int(value) - 1) * element.stride] = 1
        elif element.shown_as == OWNER:
            if 0 <= value < engine.players:
                out[element.target + side_of(engine, int(value), player) * element.stride] = 1
        elif element.shown_as == OWNED_AMOUNT:
            out[element.target + side_of(engine, element.extra, player)] = value * element.scale
        elif 1 <= value <= element.stride:
            out[element.target + side_of(engine, element.extra, player) * element.stride + int(value) - 1] = 1


@inlined
def side_of(engine: Any, owner: int, player: int) -> int:
    return owner - player if owner >= player else owner - player + engine.players


@inlined
def read(where: int, code: int) -> float:
    """The number at an address, whose type is `ELEMENT_TYPES[code]`."""
    if code == 0:
        return float(pointer_to(where, np.int8)[0])
    if code == 1:
        return float(pointer_to(where, np.uint8)[0])
    if code == 2:
        return float(pointer_to(where, np.int16)[0])
    if code == 3:
        return float(pointer_to(where, np.uint16)[0])
    if code == 4:
        return float(pointer_to(where, np.int32)[0])
    if code == 5:
        return float(pointer_to(where, np.uint32)[0])
    if code == 6:
        return float(pointer_to(where, np.int64)[0])
    return float(pointer_to(where, np.float32)[0]) if code == 7 else pointer_to(where, np.float64)[0]


@inlined
def squash(amount: int) -> float:
    """Keeps small counts well apart and large ones in range, on a board of any size."""
    return 2 * amount / (4 + abs(amount))


@inlined
def _show_groups(engine: Engine, encoding: Encoding, state: np.ndarray, out: np.ndarray) -> None:
    stones = state[encoding.stones : encoding.stones + encoding.cells]  # as bytes, so EMPTY is 255
    group, player = scratch(encoding.cells, np.int16), header(state).player
    for cell in range(encoding.cells):
        if stones[cell] < engine.players:
            plane = encoding.groups + (stones[cell] != player) * encoding.cells
            if out[plane + cell] == 0:
                size = find_group(encoding, stones, cell, group)
                for member in range(size):
                    out[plane + group[member]] = squash(size)
    others = count(stones, (player + 1) % engine.players) if engine.players > 1 else 0
    out[encoding.material] = squash(count(stones, player) - others)


@inlined
def _show_moves(engine: Engine, encoding: Encoding, state: np.ndarray, side: int, out: np.ndarray) -> None:
    """What a side could do if it were its turn."""
    turn, moves = encoding.spare_states[0], encoding.spare_moves[0]
    copy(turn, state)
    header(turn).player = (header(state).player + side) % engine.players
    total = dynamics.legal(engine, turn, moves)
    if encoding.legal != ABSENT:
        out[encoding.mobility + side] = 2 * total / (encoding.cells + total)
    for index in range(total):
        if moves[index] < encoding.cell_moves:
            cell = moves[index] if moves[index] < encoding.cells else moves[index] % encoding.cells
            if encoding.legal != ABSENT:
                out[encoding.legal + side * encoding.cells + cell] = 1
            if encoding.preview != ABSENT:
                _preview(engine, encoding, turn, moves[index], side, cell, out)


@inlined
def _preview(
    engine: Engine, encoding: Encoding, state: np.ndarray, move: int, side: int, cell: int, out: np.ndarray
) -> None:
    """Try a move on a copy. Its chance comes from a fixed stream, which says nothing of the real game's."""
    after, stream, cells = encoding.spare_states[1], scratch(1, np.uint64), encoding.cells
    player = header(state).player
    copy(after, state)
    if encoding.replies != ABSENT:
        header(after).ply = 0
        replies = dynamics.step(engine, after, move, stream, encoding.spare_moves[1])
        _raise_to(out, encoding.replies + side * cells + cell, squash(replies))
    else:
        dynamics.run(engine.play, after, move, address(stream), 0, 0)
    first = encoding.preview + side * PREVIEW_PLANES * cells + cell
    gain = header(after).returns[player] - header(state).returns[player]
    _raise_to(out, first, 1.0 * (gain > 0))
    _raise_to(out, first + cells, 1.0 * (gain < 0))
    _raise_to(out, first + 2 * cells, 1.0 * (header(after).player == player and not header(after).over))
    if encoding.stones != ABSENT:
        now, changed = after[encoding.stones : encoding.stones + cells], 0
        for other in range(cells):
            changed += state[encoding.stones + other] != now[other]
        _raise_to(out, first + 3 * cells, squash(changed - 1))
        if encoding.growth != ABSENT and now[cell] == player:
            _raise_to(out, encoding.growth + side * cells + cell, squash(group_size(encoding, now, cell)))


@inlined
def _raise_to(out: np.ndarray, index: int, value: float) -> None:
    """Several kinds of move may share a cell, and the result must not depend on their order."""
    out[index] = max(out[index], value)
