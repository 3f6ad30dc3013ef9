"""The position for people: a drawing with the viewer's side at the bottom, and the same as text."""

from dataclasses import replace
from functools import cache
from importlib.resources import files
from xml.etree import ElementTree

from polyzero import kit
from polyzero.games.reflexive_chess.bitboards import BIT, DARK, GRID
from polyzero.games.reflexive_chess.board import UNLIMITED, Board, in_check, is_plain_chess, kind_on, king_of
from polyzero.games.reflexive_chess.fen_format import mark_on
from polyzero.games.reflexive_chess.numbering import decode
from polyzero.games.reflexive_chess.pieces import (
    BISHOP,
    BLACK,
    COLOURS,
    KING,
    KNIGHT,
    LETTERS,
    NAMES,
    NONE,
    PAWN,
    QUEEN,
    ROOK,
    USUAL,
    WHITE,
    members,
)

LIGHT_SQUARE, DARK_SQUARE, FRAME, CHECK, GAINED = "#efdfbf", "#b58d66", "#4a3728", "#d8321f", "#1f6f78"
OUTLINE = "#1b1815"
BODY, TRIM = ("#fdfaf2", "#35322f"), (OUTLINE, "#d9d2c3")  # by player
MARGIN = 0.36
SEEN_BY = (GRID, replace(GRID, centres=7 - GRID.centres))  # by player


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    grid = SEEN_BY[scene.viewer]
    _draw_board(scene, grid)
    if in_check(state, state.player):
        x, y = grid.centres[king_of(state, state.player)]
        for radius in (0.49, 0.43, 0.36):
            scene.circle(x, y, radius, fill=CHECK, opacity=0.45, decoration=True)
        scene.prompt = "Get out of check"
    else:
        scene.prompt = "Move a piece, or break a rule" if state.breaks_left[state.player] else "Move a piece"
    for square, (x, y) in enumerate(grid.centres):
        if (kind := kind_on(state, BIT[square])) != NONE:
            _draw_piece(scene, kind, WHITE if state.colours[WHITE] & BIT[square] else BLACK, x, y)
            _draw_gains(scene, state.movements[kind] & ~USUAL[kind], x, y)
            if state.movements[kind] != USUAL[kind]:
                scene.tips[grid.names[square]] = f"This {NAMES[kind]} moves as {_movements(state, kind)}."
    scene.notes += _notes(state)


def _draw_board(scene: kit.Scene, grid: kit.Board) -> None:
    scene.rect(-0.5 - MARGIN, -0.5 - MARGIN, 8 + 2 * MARGIN, 8 + 2 * MARGIN, rx=0.12, fill=FRAME)
    for square in range(64):
        shade = DARK_SQUARE if DARK & BIT[square] else LIGHT_SQUARE
        scene.cell(grid, square, fill=shade, stroke=shade, stroke_width=0.01)
    for name, (x, y) in zip(grid.names[::9], grid.centres[::9], strict=True):  # the long diagonal, from a1
        scene.text(x, 7.5 + MARGIN / 2, name[0], 0.22, fill=LIGHT_SQUARE)
        scene.text(-0.5 - MARGIN / 2, y, name[1], 0.22, fill=LIGHT_SQUARE)


def _draw_piece(scene: kit.Scene, kind: int, player: int, x: float, y: float) -> None:
    place = f"translate({x - 0.5} {y - 0.48}) scale(0.01)"
    for part, path in _figures()[NAMES[kind]]:
        paint = {"fill": BODY[player], "stroke": OUTLINE} if part == "body" else {"stroke": TRIM[player]}
        scene.path(path, transform=place, stroke_width=2.8, stroke_linejoin="round", stroke_linecap="round", **paint)


def _draw_gains(scene: kit.Scene, gained: int, x: float, y: float) -> None:
    """A badge for each movement that the piece's type has gained, down the edges of its square."""
    for index, movement in enumerate(members(gained)):
        centre = x + 0.34 - 0.68 * (index // 3), y - 0.34 + 0.32 * (index % 3)
        scene.circle(*centre, 0.16, fill=GAINED, stroke=BODY[WHITE], stroke_width=0.02, decoration=True)
        scene.text(*centre, LETTERS[movement].upper(), 0.24, fill=BODY[WHITE], font_weight="bold", decoration=True)


@cache
def _figures() -> dict[str, list[tuple[str, str]]]:
    """By the name of a type: the class and the outline of each path that draws it."""
    sheet = ElementTree.fromstring(files(__package__).joinpath("pieces.svg").read_bytes())
    return {group.attrib["id"]: [(path.attrib["class"], path.attrib["d"]) for path in group] for group in sheet}


def _notes(board: Board) -> list[tuple[str, str]]:
    if is_plain_chess(board):
        return []
    left = ["unlimited" if count == UNLIMITED else str(count) for count in board.breaks_left]
    notes = [(f"{colour}'s breaks", count) for colour, count in zip(COLOURS, left, strict=True)]
    for kind in (PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING):
        notes.append((f"{NAMES[kind].capitalize()}s move as", _movements(board, kind)))
    return notes


def _movements(board: Board, kind: int) -> str:
    movements = members(USUAL[kind]) + members(board.movements[kind] & ~USUAL[kind])
    return " + ".join(NAMES[movement] for movement in movements)


def clicks(rules: kit.Rules, state: kit.State, move: int) -> tuple[str, str]:
    source, target, _ = decode(state.player, move)
    return GRID.names[source], GRID.names[target]


def diagram(rules: kit.Rules, state: kit.State) -> str:
    lines = [kit.board_text(GRID, [mark_on(state, square) for square in range(64)])]
    lines += [f"{label}: {value}" for label, value in _notes(state)]
    if in_check(state, state.player):
        lines.append(f"{COLOURS[state.player]} is in check.")
    return "\n".join(lines)
