"""What a game file is written with. Every name here is public; docs/writing-games.md is the guide."""

from polyzero.errors import UserError, require_range
from polyzero.jit import inlined
from polyzero.jit.pointers import scratch
from polyzero.jit.random import Rng
from polyzero.kit.boards import OFF_BOARD, Board, hex_board, rhombus_board, square_board
from polyzero.kit.components import bag, cards, deal, deck, dice, draw_card, hands, pieces, roll, tokens
from polyzero.kit.diagram import board_text
from polyzero.kit.edges import with_edges
from polyzero.kit.fields import EMPTY, number, per_cell, per_player, stones
from polyzero.kit.graphs import graph_board, pit_board, track
from polyzero.kit.groups import count, find_group, group_size, line_length
from polyzero.kit.moves import CELL, DIRECTION, PAIR, SINGLE, Click, named_moves
from polyzero.kit.notation import WrittenLine
from polyzero.kit.paths import NO_PATH, distance, find_path
from polyzero.kit.results import end_turn, lose, tie, win, win_by_score
from polyzero.kit.scene import PLAYER_COLORS, Scene
from polyzero.kit.secrets import FACE_DOWN, HIDDEN, hide_move, show, together
from polyzero.kit.shapes import find_joined, joined_size, same_shape, spread
from polyzero.kit.spec import FileText, MoveList, Moves, Rules, Spec, State

__all__ = [
    "CELL",
    "DIRECTION",
    "EMPTY",
    "FACE_DOWN",
    "HIDDEN",
    "NO_PATH",
    "OFF_BOARD",
    "PAIR",
    "PLAYER_COLORS",
    "SINGLE",
    "Board",
    "Click",
    "FileText",
    "MoveList",
    "Moves",
    "Rng",
    "Rules",
    "Scene",
    "Spec",
    "State",
    "UserError",
    "WrittenLine",
    "bag",
    "board_text",
    "cards",
    "count",
    "deal",
    "deck",
    "dice",
    "distance",
    "draw_card",
    "end_turn",
    "find_group",
    "find_joined",
    "find_path",
    "graph_board",
    "group_size",
    "hands",
    "hex_board",
    "hide_move",
    "inlined",
    "joined_size",
    "line_length",
    "lose",
    "named_moves",
    "number",
    "per_cell",
    "per_player",
    "pieces",
    "pit_board",
    "require_range",
    "rhombus_board",
    "roll",
    "same_shape",
    "scratch",
    "show",
    "spread",
    "square_board",
    "stones",
    "tie",
    "together",
    "tokens",
    "track",
    "win",
    "win_by_score",
    "with_edges",
]
