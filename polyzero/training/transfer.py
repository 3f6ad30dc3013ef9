"""Starts a network from another's weights, also when the board has grown."""

import logging

import numpy as np

from polyzero.errors import UserError, clip
from polyzero.network.bot_file import BotFile
from polyzero.network.kinds import OWN
from polyzero.network.shape import Shape
from polyzero.runtime.game import Game

log = logging.getLogger(__name__)

#: The weights that have an entry for each cell, by kind of net.
_BY_CELL = {
    "patterns": ("body.first.places", "body.mean_input", "body.stem.weight", "body.policy."),
    "conv": ("body.places",),
    "dense": ("body.stem.weight", "body.policy."),
}


def transferred(bot: BotFile, game: Game, shape: Shape, fresh: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """`fresh` weights for `shape`, overwritten with the bot's. Its board is laid on the middle of the new one."""
    info = bot.info
    if (info.kind == OWN) != (shape.kind == OWN):
        raise UserError(f"{bot.label}: its net is of the kind {info.kind}, so its weights fit no {shape.kind} net.")
    if shape.kind == OWN:
        return _by_name(bot, fresh)
    if (info.kind, info.blocks, info.width) != (shape.kind, shape.blocks, shape.width):
        sizes = f"{info.kind} {info.blocks} x {info.width}, not {shape.kind} {shape.blocks} x {shape.width}"
        raise UserError(f"{bot.label}: its network is {sizes}. Leave net out to take the same.")
    old = bot.shape_to_start(game)
    stored, (kept, placed) = bot.weights(), _matching_cells(old, shape)
    same_board = (old.rows, old.columns) == (shape.rows, shape.columns)
    terms = shape.cell_terms if shape.kind == "patterns" else shape.per_cell
    for name, array in fresh.items():
        if name not in stored or (name == "body.pair_bias" and not same_board):
            continue
        given = stored[name]
        if same_board or not name.startswith(_BY_CELL[shape.kind]):
            if given.shape != array.shape:
                raise UserError(f"{bot.label}: its weights do not fit its own description.")
            array[...] = given
        elif name == "body.places":
            new_places = (..., np.take(shape.rows, placed), np.take(shape.columns, placed))
            array[new_places] = given[..., np.take(old.rows, kept), np.take(old.columns, kept)]
        elif name == "body.first.places":
            array[placed] = given[kept]
        elif name in ("body.stem.weight", "body.mean_input"):
            new_inputs = _entries(shape, placed, shape.planes, shape.numbers, shape.inputs)
            array[..., new_inputs] = given[..., _entries(old, kept, old.planes, old.numbers, old.inputs)]
        else:
            new_outputs = _entries(shape, placed, terms, shape.other, len(array))
            array[new_outputs] = given[_entries(old, kept, terms, old.other, len(given))]
    return fresh


def _by_name(bot: BotFile, fresh: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """For a user's own net, of whose layers nothing is known: the weights that kept their name and their shape."""
    kept = {name: array for name, array in bot.weights().items() if name in fresh and array.shape == fresh[name].shape}
    if not any(name.startswith("body.") for name in kept):
        raise UserError(f"{bot.label}: none of its weights has the name and the shape of one of this net's.")
    new = [name[5:] for name in fresh if name not in kept and name.startswith("body.") and fresh[name].ndim]
    if new:
        log.warning("%s has no weights that fit %s, so those start afresh.", bot.label, clip(", ".join(new), 200))
    return fresh | kept


def _matching_cells(old: Shape, new: Shape) -> tuple[np.ndarray, np.ndarray]:
    """The old cells that have a place on the new board, and those places."""
    if not old.cells:
        return np.zeros(0, int), np.zeros(0, int)
    down, right = ((mine - theirs) // 2 for mine, theirs in zip(new.grid, old.grid, strict=True))
    places = {point: cell for cell, point in enumerate(zip(new.rows, new.columns, strict=True))}
    found = np.array(
        [places.get((row + down, column + right), -1) for row, column in zip(old.rows, old.columns, strict=True)]
    )
    return np.flatnonzero(found >= 0), found[found >= 0]


def _entries(shape: Shape, cells: np.ndarray, layers: int, tail: int, size: int) -> np.ndarray:
    """Where `cells` lie in a vector of `size` that starts with `layers` of all cells, and then its last `tail`."""
    return np.concatenate([np.add.outer(np.arange(layers) * shape.cells, cells).ravel(), np.arange(size - tail, size)])
