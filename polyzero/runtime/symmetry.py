"""The tables by which symmetries move a state's bytes and its moves, and by which states are hashed."""

import numpy as np

from polyzero.errors import RulesError
from polyzero.jit.random import streams
from polyzero.kit.moves import NamedMoves
from polyzero.kit.spec import Spec
from polyzero.runtime.layout import bytes_of


def _cell_maps(spec: Spec) -> np.ndarray:
    cells = spec.board.cells if spec.board else 0
    return _checked("symmetries", spec.symmetries, cells) if spec.symmetries is not None else np.arange(cells)[None]


def _checked(name: str, maps: np.ndarray, length: int) -> np.ndarray:
    maps, identity = np.asarray(maps), np.arange(length)
    if maps.shape[1:] != (length,) or not len(maps) or (np.sort(maps) != identity).any() or (maps[0] != identity).any():
        raise RulesError(f"each row of Spec.{name} must be a permutation of 0 to {length - 1}, the identity first.")
    return maps


def byte_sources(spec: Spec, dtype: np.dtype) -> np.ndarray:
    """[symmetries, bytes]: which byte of a state each byte of its image comes from."""
    maps = _cell_maps(spec)
    sources = np.tile(np.arange(dtype.itemsize, dtype=np.int32), (len(maps), 1))
    for name, field in spec.state.items():
        if field.kind in ("stones", "per_cell"):
            by_cell = bytes_of(dtype, name).reshape(maps.shape[1], -1)
            for source, cell_map in zip(sources, maps, strict=True):
                source[by_cell[cell_map]] = by_cell
    return sources


def move_images(spec: Spec, actions: int) -> np.ndarray:
    """[symmetries, actions]: the move that each move becomes."""
    maps, moves = _cell_maps(spec), spec.moves
    cells = maps.shape[1]
    images = np.tile(np.arange(actions, dtype=np.int32), (len(maps), 1))
    if spec.move_symmetries is not None:
        given = _checked("move_symmetries", spec.move_symmetries, moves.count(cells))
        if len(given) != len(maps):
            raise RulesError("Spec.move_symmetries needs one row for each row of Spec.symmetries.")
        images[:, : given.shape[1]] = given
        return images
    for image, cell_map in zip(images, maps, strict=True):
        singles = np.add.outer(np.arange(moves.per_cell) * cells, cell_map).ravel()
        image[: len(singles)] = singles
        if moves.per_pair:
            pairs = np.add.outer(np.arange(moves.per_pair) * cells**2, np.add.outer(cell_map * cells, cell_map)).ravel()
            image[len(singles) : len(singles) + len(pairs)] = len(singles) + pairs
        if isinstance(moves, NamedMoves):
            moves.map_others(cell_map, image)
    return images


def key_bytes(spec: Spec, dtype: np.dtype) -> np.ndarray:
    """The bytes that make a position what it is: not its ply, the returns so far or the game's bookkeeping.

    In a game with secrets, what the players know is part of it.
    """
    names = ["player", "over", "swap_offer", *(name for name, field in spec.state.items() if not field.bookkeeping)]
    names += [name for name in ("_chosen", "_keys") if name in (dtype.names or ()) and name not in spec.state]
    return np.concatenate([bytes_of(dtype, name) for name in names]).astype(np.int32)


def key_weights(sources: np.ndarray, keyed: np.ndarray) -> np.ndarray:
    """[symmetries, key bytes]: random weights whose dot product with a state's key bytes hashes each of its images."""
    weights = streams(np.arange(sources.shape[1]))
    return np.ascontiguousarray(weights[np.argsort(sources, axis=1)][:, keyed])
