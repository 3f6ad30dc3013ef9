"""What rules do with a grid in NumPy, and numba lacks."""

from typing import Any

import numpy as np

from polyzero.lowering.kinds import flavor_of, known
from polyzero.lowering.operations import selector


def _on_grids(function: Any) -> selector:
    return selector(lambda grid, *rest, **keywords: function if getattr(grid, "ndim", 0) == 2 else None)


def _is_first(axis: int) -> bool:
    if not -2 <= axis < 2:
        raise IndexError("the axis is out of bounds")
    return axis % 2 == 0


def _reduction(reduce: Any) -> selector:
    def reduced(grid: Any, axis: int) -> Any:
        return np.array([reduce(line) for line in (grid.T if _is_first(axis) else grid)])

    return _on_grids(reduced)


def _taken(grid: Any, places: Any, axis: int) -> Any:
    return grid[places] if _is_first(axis) else grid[:, places]


def _roll(grid: Any, shift: int, axis: int) -> Any:
    return _taken(grid, np.roll(np.arange(grid.shape[axis]), shift), axis)


def _repeat(grid: Any, repeats: int, axis: int) -> Any:
    return _taken(grid, np.repeat(np.arange(grid.shape[axis]), repeats), axis)


def _pad(grid: Any, pad_width: int, *, constant_values: Any = 0) -> Any:
    rows, columns = grid.shape
    padded = np.full((rows + 2 * pad_width, columns + 2 * pad_width), constant_values, grid.dtype)
    padded[pad_width : pad_width + rows, pad_width : pad_width + columns] = grid
    return padded


@selector
def _tolist(array: Any) -> Any:
    return (lambda array: list(array)) if array.ndim == 1 else lambda array: [row.tolist() for row in array]


@selector
def _concatenate(parts: Any, axis: Any = None) -> Any:
    """numba's own takes only a tuple."""
    if flavor_of(parts) != "list":
        return np.concatenate
    return None if getattr(known(parts.item), "ndim", 1) > 1 else lambda parts: np.array([x for p in parts for x in p])


#: NumPy's functions and an array's methods, by name, for a call that has `axis=`.
ALONG_AN_AXIS = {name: _reduction(getattr(np, name)) for name in ("all", "any", "max", "mean", "min", "prod")} | {
    "flip": _on_grids(lambda grid, axis: grid[::-1] if _is_first(axis) else grid[:, ::-1]),
    "repeat": _on_grids(_repeat),
    "roll": _on_grids(_roll),
}
METHODS = {
    "diagonal": _on_grids(lambda grid, offset=0: np.diag(grid, offset)),
    "tolist": _tolist,
    "trace": _on_grids(lambda grid, offset=0: np.diag(grid, offset).sum()),
}
REPLACEMENTS = {
    np.concatenate: _concatenate,
    np.diagonal: METHODS["diagonal"],
    np.pad: _on_grids(_pad),
    np.trace: METHODS["trace"],
}
