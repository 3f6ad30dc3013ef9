"""What Bug, Carnivores and Papagra share in showing their shapes to people."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from polyzero import kit

ALARM, FRESH = "#d2402c", "#2c9457"

_CORNER = 0.5 / math.cos(math.pi / 6)


def groups_of(board: kit.Board, values: np.ndarray, among: np.ndarray) -> list[list[int]]:
    """The connected groups of equal `values` that have a cell where `among` holds."""
    groups: list[list[int]] = []
    found = np.zeros(board.cells, np.int64)
    for cell in np.flatnonzero(among):
        if not any(cell in group for group in groups):
            groups.append(found[: kit.find_group(board, values, int(cell), found)].tolist())
    return groups


def cell_list(board: kit.Board, cells: Iterable[int]) -> str:
    """As in `a1, a2 and b2`."""
    names = [board.names[cell] for cell in cells]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def draw_body(scene: kit.Scene, centres: np.ndarray, player: int) -> None:
    """Stones that touch, drawn as one creature. `centres` is [stones, 2]."""
    touch = np.linalg.norm(centres[:, None] - centres, axis=2) < 1.1
    links = "".join(
        "M{:.3f} {:.3f}L{:.3f} {:.3f}".format(*centres[a], *centres[b]) for a, b in np.argwhere(np.triu(touch, 1))
    )
    for color, rim in ("#4a4233", 0.025), (kit.PLAYER_COLORS[player], 0):
        if links:
            scene.path(links, stroke=color, stroke_width=0.6 + 2 * rim, decoration=True)
        for x, y in centres:
            scene.circle(x, y, 0.39 + rim, fill=color)


def draw_outline(scene: kit.Scene, board: kit.Board, cells: Iterable[int], **style: Any) -> None:
    """A line along the edges between these cells and all others."""
    inside, edges = set(cells), []
    for cell in sorted(inside):
        x, y = board.centres[cell]
        for direction, other in enumerate(board.neighbours[cell]):
            if other not in inside:
                for command, corner in ("M", direction - 0.5), ("L", direction + 0.5):
                    angle = corner * math.pi / 3
                    edges.append(f"{command}{x + _CORNER * math.cos(angle):.3f} {y + _CORNER * math.sin(angle):.3f}")
    if edges:
        scene.path("".join(edges), **{"stroke_width": 0.08, "stroke_linecap": "round", **style})
