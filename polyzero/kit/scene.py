"""A drawing of one position, as data: shapes, what can be clicked, and a few words. Pages render it as SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from polyzero.kit.boards import OFF_BOARD, Board
from polyzero.kit.outlines import free_side, outline

PLAYER_COLORS = ("#23272e", "#f7f3ea", "#c8452f", "#2f7fc1", "#3f9b58", "#e0a82e", "#8a5bb5", "#36a9a5")
_NAMES = ("black", "white", "red", "blue", "green", "yellow", "purple", "teal")
COLOR_NAMES = dict(zip(_NAMES, PLAYER_COLORS, strict=True))

_WOOD, _GRAIN, _DARK_WOOD, _IVORY = "#e6c88f", "#a88850", "#7a5c32", "#fffdf8"
_PIPS = ["", "4", "26", "246", "0268", "02468", "023568"]  # for each face, its places in a square of three by three
_MOST_SEEDS = 48  # that are drawn in a pit
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

Points = Iterable[Sequence[float]]


@dataclass
class Scene:
    """Neighbouring cells lie 1 apart and y grows downward. Later shapes cover earlier ones.

    Every shape takes SVG presentation attributes as keywords, with underscores for hyphens: `fill`, `stroke`,
    `stroke_width`, `stroke_dasharray`, `stroke_linecap`, `opacity`, `font_weight` and so on. The page marks the shapes
    that a turn changed, except those with `decoration=True`.
    """

    shapes: list[dict[str, Any]] = field(default_factory=list)
    #: The outline of each thing that can be clicked, by the name that the game's `clicks` gives.
    targets: dict[str, list[list[float]]] = field(default_factory=dict)
    #: Lines for beside the board, as label and value: scores, powers, what is left.
    notes: list[tuple[str, str]] = field(default_factory=list)
    #: The step of the turn, such as "Grow your bug".
    prompt: str = ""
    #: From a key (`ArrowUp`) to move names. The first that is legal is played.
    keys: dict[str, list[str]] = field(default_factory=dict)
    #: Left, top, right and bottom of all that is drawn.
    bounds: list[float] = field(default_factory=lambda: [math.inf, math.inf, -math.inf, -math.inf])
    #: The seat of the person who looks, for a game that turns its board toward them. In a game with secrets it is
    #: -1 for a spectator.
    viewer: int = 0
    #: What stands on a target, in words, for a person who points at it.
    tips: dict[str, str] = field(default_factory=dict)
    #: The picture's signs, each with its meaning.
    legend: list[tuple[str, str]] = field(default_factory=list)

    def circle(self, x: float, y: float, radius: float, **style: Any) -> None:
        self._add("circle", [(x - radius, y - radius), (x + radius, y + radius)], cx=x, cy=y, r=radius, **style)

    def rect(self, x: float, y: float, width: float, height: float, **style: Any) -> None:
        """`x` and `y` are the top left corner, and `rx` rounds the corners."""
        self._add("rect", [(x, y), (x + width, y + height)], x=x, y=y, width=width, height=height, **style)

    def polygon(self, points: Points, **style: Any) -> None:
        corners = _rounded(points)
        self._add("polygon", corners, points=" ".join(f"{x},{y}" for x, y in corners), **style)

    def path(self, d: str, **style: Any) -> None:
        """An SVG path, unfilled by default. It does not widen the scene, so draw it on a background."""
        self._add("path", [], d=d, **{"fill": "none", **style})

    def text(self, x: float, y: float, text: str, size: float = 0.3, **style: Any) -> None:
        """Text centred on a point, unless `text_anchor` is `start` or `end`."""
        style = {"text_anchor": "middle", "dominant_baseline": "central", "fill": "#5b5344", **style}
        self._add("text", [(x - size, y - size), (x + size, y + size)], x=x, y=y, font_size=size, **style)
        self.shapes[-1]["text"] = str(text)

    def target(self, name: str, outline: Points) -> None:
        """Make an area clickable. It draws nothing."""
        self.targets[name] = _rounded(outline)

    def note(self, label: str, value: object) -> None:
        self.notes.append((label, str(value)))

    def cell(self, board: Board, cell: int, **style: Any) -> None:
        """Draw one cell and make it a target under its name."""
        shape, (x, y) = outline(board, cell), board.centres[cell]
        self.target(board.names[cell], shape)
        if cell in board.corners:
            self.circle(x, y, 0.05, **{"fill": _DARK_WOOD, **style})
        elif cell in board.edges:
            self.polygon(shape, **{"fill": "none", **style})
        elif board.form == "graph":
            self.circle(x, y, 0.13, **{"fill": _DARK_WOOD, **style})
        else:
            fill = "#c9a464" if board.form == "pits" else _WOOD
            self.polygon(shape, **{"fill": fill, "stroke": _GRAIN, "stroke_width": 0.03, **style})

    def board(self, board: Board, *, labels: bool = True, **style: Any) -> None:
        """Draw every cell, with its name faintly on it or beside it, and the lines of a graph or a track."""
        self._ground(board)
        for cell in range(board.cells):
            self.cell(board, cell, **style)
            if labels and cell in board.spaces:
                x, y = board.centres[cell] + _label_offset(board, cell)
                self.text(x, y, board.names[cell], 0.22, opacity=0.55 if board.form in ("grid", "track") else 0.85)

    def stone(self, board: Board, cell: int, player: int, **style: Any) -> None:
        """Draw a player's stone on a cell. On an edge or a corner it is a wall."""
        style = {"fill": PLAYER_COLORS[player], "stroke": "#0006", "stroke_width": 0.02, **style}
        if cell not in board.spaces:
            self.polygon(outline(board, cell), **style)
            return
        (x, y), radius = board.centres[cell], 0.32 if len(board.edges) else 0.4 if board.form == "grid" else 0.35
        self.circle(x + 0.02, y + 0.04, radius, fill="#000", opacity=0.22)
        self.circle(x, y, radius, **style)

    def seeds(self, board: Board, cell: int, count: int) -> None:
        """Draw seeds in a pit or a store, and their number."""
        (x, y), shown = board.centres[cell], min(count, _MOST_SEEDS)
        stretch = 2.3 if cell in board.stores else 1
        spacing = min(0.115, 0.35 / math.sqrt(max(shown, 1)))
        for seed in range(shown):
            reach, angle = spacing * math.sqrt(seed + 0.5) * (shown > 1), seed * _GOLDEN_ANGLE
            across, down = reach * math.cos(angle), stretch * reach * math.sin(angle)
            self.circle(x + across, y + down, 0.08, fill="#3d7a5a", stroke="#1f4532", stroke_width=0.015)
        offset = _label_offset(board, cell)
        self.text(x, y + offset[1] - 0.3 * np.sign(offset[1]), str(count), 0.3, fill="#29251f", font_weight="bold")

    def die(self, x: float, y: float, face: int, size: float = 0.9, *, sides: int = 6) -> None:
        """Draw a die centred on a point, with pips if it has up to six sides. A face of 0 is not yet rolled."""
        rim = {"stroke": "#6f6758", "stroke_width": 0.03 * size}
        self.rect(x - size / 2, y - size / 2, size, size, rx=0.18 * size, fill=_IVORY, **rim)
        if not 1 <= face <= sides <= 6:
            self.text(x, y, str(face or "?"), 0.55 * size, fill="#29251f" if face else "#b5ac99", font_weight="bold")
            return
        for down, across in (divmod(int(place), 3) for place in _PIPS[face]):
            self.circle(x + 0.26 * size * (across - 1), y + 0.26 * size * (down - 1), 0.09 * size, fill="#29251f")

    def card(self, x: float, y: float, label: str, size: float = 1.0, *, face_down: bool = False) -> None:
        """Draw a card of height `size` centred on a point, or with no label the place for one.

        A colour's name in the label tints the card, and a heart or a diamond makes its ink red.
        """
        words = str(label).lower().split()
        fill = "#35568a" if face_down else next((COLOR_NAMES[word] for word in words if word in COLOR_NAMES), _IVORY)
        look = {"fill": fill} if words else {"fill": "none", "stroke_dasharray": 0.07 * size}
        rim = {"stroke": "#6f6758", "stroke_width": 0.025 * size}
        self.rect(x - 0.36 * size, y - size / 2, 0.72 * size, size, rx=0.08 * size, **look, **rim)
        lines = [word for word in str(label).split() if word.lower() not in COLOR_NAMES] or str(label).split()
        ink = "#c0271d" if set("♥♦") & set(str(label)) else ink_on(fill)
        height = size * min([0.4, 0.8 / max(len(lines), 1), *(1.0 / len(line) for line in lines)])
        for index, line in enumerate(lines):
            self.text(x, y + height * (index - (len(lines) - 1) / 2), line, height, fill=ink, font_weight="bold")

    def _ground(self, board: Board) -> None:
        """What lies under the cells."""
        if board.form in ("graph", "pits"):
            margin = np.array([0.7, 1.15 if board.form == "pits" else 0.75])
            corner, far = board.centres.min(axis=0) - margin, board.centres.max(axis=0) + margin
            self.rect(*corner, *(far - corner), rx=0.3, fill=_WOOD)
        if board.form in ("graph", "track"):
            links = [link for line in board.lines for link in pairwise(board.centres[line[line != OFF_BOARD]].round(3))]
            moves = "".join(f"M{x0} {y0}L{x1} {y1}" for (x0, y0), (x1, y1) in links)
            self.path(moves, stroke=_DARK_WOOD, stroke_width=0.05, stroke_linecap="round")

    def _add(self, tag: str, covers: Points, **attributes: Any) -> None:
        for x, y in _rounded(covers):
            left, top, right, bottom = self.bounds
            self.bounds = [min(left, x), min(top, y), max(right, x), max(bottom, y)]
        plain = {k.replace("_", "-"): v if isinstance(v, str) else round(float(v), 3) for k, v in attributes.items()}
        self.shapes.append({"tag": tag, "attributes": plain})


def ink_on(color: str) -> str:
    """Black or white, whichever can be read on a colour such as `#c8452f`."""
    red, green, blue = bytes.fromhex(color[1:])
    return "#29251f" if 0.3 * red + 0.59 * green + 0.11 * blue > 150 else "#fff"


def _label_offset(board: Board, cell: int) -> np.ndarray:
    if board.form == "pits":
        return np.array([0, (1.6 if cell in board.stores else 0.95) * (1 - 2 * board.owner[cell])])
    return 0.56 * free_side(board, cell) if board.form == "graph" else np.zeros(2)


def _rounded(points: Points) -> list[list[float]]:
    return [[round(float(x), 3), round(float(y), 3)] for x, y in points]
