"""A drawing of one position, as data: shapes, what can be clicked, and a few words. Pages render it as SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from polyzero.kit.boards import Board

PLAYER_COLORS = ("#23272e", "#f7f3ea", "#c8452f", "#2f7fc1", "#3f9b58", "#e0a82e", "#8a5bb5", "#36a9a5")

Points = Iterable[Sequence[float]]


@dataclass
class Scene:
    """Neighbouring cells lie 1 apart and y grows downward. Later shapes cover earlier ones.

    Every shape takes SVG presentation attributes as keywords, with underscores for hyphens: `fill`, `stroke`,
    `stroke_width`, `stroke_dasharray`, `stroke_linecap`, `opacity`, `font_weight` and so on.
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
    #: The seat of the person who looks, for a game that turns its board toward them.
    viewer: int = 0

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
        x, y = board.centres[cell]
        sides = 6 if board.hexagonal else 4
        radius = 0.5 / math.cos(math.pi / sides)
        angles = [(2 * corner + 1) * math.pi / sides for corner in range(sides)]
        outline = [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]
        self.polygon(outline, **{"fill": "#e6c88f", "stroke": "#a88850", "stroke_width": 0.03, **style})
        self.target(board.names[cell], outline)

    def board(self, board: Board, *, labels: bool = True, **style: Any) -> None:
        """Draw every cell, with its name faintly on it."""
        for cell, (x, y) in enumerate(board.centres):
            self.cell(board, cell, **style)
            if labels:
                self.text(x, y, board.names[cell], 0.22, opacity=0.55)

    def stone(self, board: Board, cell: int, player: int, **style: Any) -> None:
        """Draw a player's stone on a cell."""
        x, y = board.centres[cell]
        self.circle(x + 0.02, y + 0.04, 0.4, fill="#000", opacity=0.22)
        self.circle(x, y, 0.4, **{"fill": PLAYER_COLORS[player], "stroke": "#0006", "stroke_width": 0.02, **style})

    def _add(self, tag: str, covers: Points, **attributes: Any) -> None:
        for x, y in _rounded(covers):
            left, top, right, bottom = self.bounds
            self.bounds = [min(left, x), min(top, y), max(right, x), max(bottom, y)]
        plain = {k.replace("_", "-"): v if isinstance(v, str) else round(float(v), 3) for k, v in attributes.items()}
        self.shapes.append({"tag": tag, "attributes": plain})


def _rounded(points: Points) -> list[list[float]]:
    return [[round(float(x), 3), round(float(y), 3)] for x, y in points]
