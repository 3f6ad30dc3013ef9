"""The drawing of a game that has none of its own: the board with what stands on it, and the other fields below."""

import math
from typing import Any, NamedTuple

import numpy as np

from polyzero.kit.boards import Board
from polyzero.kit.fields import EMPTY
from polyzero.kit.scene import COLOR_NAMES, PLAYER_COLORS, Scene, ink_on
from polyzero.runtime import panel
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position

_WIDTH = 9.0  # of the rows, in their own unit
_LONGEST_NAME = 14
_LETTER = 0.56  # its width, as a share of the font's size
_CAPTION, _GAP, _MARGIN = 0.23, 0.08, 0.16
_SIZES = {"dice": (0.9, 0.9), "cards": (0.72, 1.0), "hand": (0.72, 1.0), "deck": (0.72, 1.0), "bag": (0.72, 0.72)}


class Content(NamedTuple):
    """What is on one cell."""

    owner: int  # or EMPTY
    piece: str
    amounts: list[float]  # of each other field, and NaN where that is hidden
    tokens: list[int]  # by player


def contents(position: Position) -> list[Content]:
    """A second field of stones shows where the first has none."""
    game = position.game
    cells = [Content(EMPTY, "", [], []) for _ in range(game.cells)]
    for name, field in game.spec.state.items():
        if field.kind not in ("stones", "per_cell") or field.bookkeeping:
            continue
        for cell, value in enumerate(getattr(position.fields, name).tolist()):
            if field.kind == "stones":
                cells[cell] = cells[cell] if cells[cell].owner != EMPTY else cells[cell]._replace(owner=value)
            elif field.look == "pieces":
                cells[cell] = cells[cell]._replace(piece=cells[cell].piece or panel.label_of(field, value))
            elif field.look == "tokens":
                cells[cell] = cells[cell]._replace(tokens=[held * (not panel.is_hidden(field, held)) for held in value])
            elif field.shape in ((), (game.players,)):
                parts = value if field.shape else [value]
                cells[cell].amounts.extend(math.nan if panel.is_hidden(field, part) else part for part in parts)
    return cells


def amounts_text(content: Content) -> str:
    texts = [panel.UNKNOWN if math.isnan(amount) else f"{amount:g}" for amount in content.amounts]
    return "/".join(texts) if any(content.amounts) else ""


def short_labels(position: Position) -> dict[str, str]:
    """For each kind of piece, as few of its first letters as tell it from the others."""
    labels = {label for field in position.game.spec.state.values() if field.look == "pieces" for label in field.labels}

    def shortened(label: str) -> str:
        starts = (label[:length] for length in range(1, len(label)) if not label.isdigit())
        return next((s for s in starts if sum(other.startswith(s) for other in labels) == 1), label).capitalize()

    return {label: shortened(label) for label in labels}


def side_colors(seats: list[str]) -> list[str]:
    """A side that is named for a colour gets it, as it does beside the board."""
    return [COLOR_NAMES.get(seat.lower(), PLAYER_COLORS[player]) for player, seat in enumerate(seats)]


def draw(position: Position, scene: Scene) -> None:
    board, colors = position.game.spec.board, side_colors(position.game.seats)
    if board:
        scene.board(board)
        labels = short_labels(position)
        for cell, content in enumerate(contents(position)):
            _draw_content(scene, board, cell, content._replace(piece=labels.get(content.piece, content.piece)), colors)
            if content.owner != EMPTY and cell in board.spaces:
                _mark_team(scene, position.game, board.centres[cell], content.owner, colors)
    left, _, right, bottom = scene.bounds if board else (0, 0, _WIDTH, 0)
    unit = max(right - left, _WIDTH / 2) / _WIDTH
    below = _Rows(scene, (left + right - _WIDTH * unit) / 2, bottom + _MARGIN * unit, unit)
    below.draw(panel.rows(position), position, colors)


def _mark_team(scene: Scene, game: Game, centre: np.ndarray, owner: int, colors: list[str]) -> None:
    """A partner's stone is ringed in the colour of the team's first player."""
    captain = game.rivals.captains[game.rivals.of_seat[owner]]
    if captain != owner:
        scene.circle(centre[0], centre[1], 0.31, fill="none", stroke=colors[captain], stroke_width=0.13)


def _draw_content(scene: Scene, board: Board, cell: int, content: Content, colors: list[str]) -> None:
    (x, y), text = board.centres[cell], amounts_text(content)
    color = colors[content.owner] if content.owner != EMPTY else "#8a6a45"
    is_wall = cell in board.edges or cell in board.corners
    if content.owner != EMPTY or content.piece or (is_wall and text):
        scene.stone(
            board, cell, max(content.owner, 0), fill=color if content.owner != EMPTY or not is_wall else "#4a3220"
        )
    if content.piece and not is_wall:
        scene.text(x, y, content.piece, min(0.42, 1.1 / len(content.piece)), fill=ink_on(color), font_weight="bold")
    holders = [(player, held) for player, held in enumerate(content.tokens) if held]
    for place, (player, held) in enumerate(holders):
        angle, radius = 2 * math.pi * place / len(holders), 0.34 / math.sqrt(len(holders))
        at = np.array([x, y]) + (0.42 - radius) * (len(holders) > 1) * np.array([-math.cos(angle), -math.sin(angle)])
        scene.circle(at[0], at[1], radius, fill=colors[player % len(colors)], stroke="#0008", stroke_width=0.02)
        scene.text(at[0], at[1], str(held) if held > 1 else "", 1.2 * radius, fill=ink_on(colors[player % len(colors)]))
    if board.form == "pits" and content.amounts and not math.isnan(content.amounts[0]):
        scene.seeds(board, cell, int(content.amounts[0]))
    elif text and not (is_wall and text == "1"):
        aside, size = (0.3, 0.26) if content.piece or holders or is_wall else (0, min(0.42, 1.3 / len(text)))
        aside *= not is_wall
        scene.text(
            x + aside, y + aside, text, size, fill="#fff", stroke="#000", stroke_width=0.06, paint_order="stroke"
        )


class _Place(NamedTuple):
    """Where the things of a row lie."""

    spots: list[list[tuple[float, float]]]  # the top left corner of each item of each group
    width: float
    height: float


def _arrange(groups: list[panel.Group], indent: float, room: float) -> _Place:
    places: list[list[tuple[float, float]]] = []
    x, y, tallest = indent, _CAPTION + _MARGIN, 0.0
    for group in groups:
        (width, height), count = _size(group), max(len(group.items), 1)
        caption, spots = _LETTER * _CAPTION * len(group.label), list[tuple[float, float]]()
        wrapped = bool(places) and places[-1][0][1] != y  # then there is no room above for a caption
        if wrapped or (x > indent and x + max(min(count, 4) * (width + _GAP), caption) > room):
            x, y, tallest = indent, y + tallest + _CAPTION + _MARGIN, 0
        start = x
        for _ in range(count):
            if x + width > room - _GAP and spots:
                x, y, tallest = start, y + tallest + _GAP, 0
            spots.append((x, y))
            x, tallest = x + width + _GAP, max(tallest, height)
        places.append(spots)
        x = max(x, start + caption) + 0.25
    return _Place(places, x, y + tallest + _MARGIN)


class _Rows:
    """Lays rows out from the top down, and their items from left to right, in a unit that suits the board's size."""

    def __init__(self, scene: Scene, left: float, top: float, unit: float) -> None:
        self._scene, self._left, self._top, self._unit = scene, left, top, unit

    def draw(self, rows: list[panel.Row], position: Position, colors: list[str]) -> None:
        """They stand side by side if they fit, and if none can grow, so that the board does not jump about."""
        name = 0.6 + _LETTER * 0.27 * min(max(map(len, position.game.seats)), _LONGEST_NAME)
        indents = [_MARGIN + name * (row.player is not None) for row in rows]
        widths = [_arrange(row.groups, indent, math.inf).width for row, indent in zip(rows, indents, strict=True)]
        spare = _WIDTH + _GAP - sum(widths) - _GAP * len(rows)
        abreast = spare >= 0 and not any(group.look in ("hand", "bag", "flags") for row in rows for group in row.groups)
        places = [_arrange(row.groups, indent, _WIDTH) for row, indent in zip(rows, indents, strict=True)]
        for row, place in zip(rows, places, strict=True):
            if abreast:
                place = place._replace(width=place.width + spare / len(rows), height=max(p.height for p in places))
                self._draw_row(row, place, position, colors)
                self._left += (place.width + _GAP) * self._unit
            else:
                self._draw_row(row, place._replace(width=_WIDTH), position, colors)
                self._top += (place.height + _GAP) * self._unit

    def _draw_row(self, row: panel.Row, place: _Place, position: Position, colors: list[str]) -> None:
        scene, unit, (places, width, height) = self._scene, self._unit, place
        moving = row.player == position.fields.player and not position.finished
        rim: dict[str, Any] = {"stroke": "#17695f", "stroke_width": 0.04 * unit} if moving else {}
        scene.rect(*self._at(0, 0), width * unit, height * unit, rx=0.14 * unit, fill="#e9e2d2", **rim)
        if row.player is not None:
            scene.circle(
                *self._at(0.32, height / 2),
                0.15 * unit,
                fill=colors[row.player],
                stroke="#0008",
                stroke_width=0.02 * unit,
            )
            name = position.game.seats[row.player][:_LONGEST_NAME]
            scene.text(*self._at(0.56, height / 2), name, 0.27 * unit, text_anchor="start", fill="#29251f")
        for group, spots in zip(row.groups, places, strict=True):
            self._draw_group(group, spots)

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return self._left + x * self._unit, self._top + y * self._unit

    def _draw_group(self, group: panel.Group, spots: list[tuple[float, float]]) -> None:
        scene, unit, (width, height) = self._scene, self._unit, _size(group)
        scene.text(*self._at(spots[0][0], spots[0][1] - 0.18), group.label, _CAPTION * unit, text_anchor="start")
        for item, (x, y) in zip(group.items, spots, strict=False):
            self._draw_item(group, item, *self._at(x + width / 2, y + height / 2))
            scene.target(panel.item_target(group, item.key), self._box([(x, y)], width, height))
            if item.copies != 1:
                badge = self._at(x + width - 0.1, y + 0.1)
                scene.circle(*badge, 0.17 * unit, fill="#29251f")
                scene.text(*badge, str(item.copies), 0.22 * unit, fill="#fff", font_weight="bold")
        if not group.items:
            scene.text(
                *self._at(spots[0][0], spots[0][1] + height / 2), "none", 0.25 * unit, text_anchor="start", opacity=0.5
            )
        scene.target(group.target, self._box(spots, width, height))

    def _draw_item(self, group: panel.Group, item: panel.Item, x: float, y: float) -> None:
        scene, (width, height) = self._scene, np.multiply(_size(group), self._unit)
        if group.look == "dice":
            scene.die(x, y, item.key, height, sides=group.sides)
        elif group.look in ("cards", "hand", "deck"):
            scene.card(x, y, item.text, height, face_down=group.look == "deck" or item.hidden)
        elif group.look == "bag":
            color = COLOR_NAMES.get(item.text.lower(), "#fffdf8")
            scene.circle(x, y, width / 2, fill=color, stroke="#0008", stroke_width=0.03 * width)
            scene.text(x, y, item.text, width * min(0.5, 1.5 / len(item.text)), fill=ink_on(color))
        else:
            scene.rect(x - width / 2, y - height / 2, width, height, rx=0.15 * height, fill="#fffdf8")
            scene.text(x, y, item.text, 0.56 * height, fill="#29251f", font_weight="bold")

    def _box(self, spots: list[tuple[float, float]], width: float, height: float) -> list[tuple[float, float]]:
        (left, top), (right, bottom) = np.min(spots, axis=0), np.max(spots, axis=0) + np.array([width, height])
        return [self._at(left, top), self._at(right, top), self._at(right, bottom), self._at(left, bottom)]


def _size(group: panel.Group) -> tuple[float, float]:
    """Of each of its items."""
    letters = max([2, *(len(item.text) for item in group.items)])
    return _SIZES.get(group.look, (0.2 + 0.2 * letters, 0.56))
