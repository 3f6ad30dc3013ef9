"""Chess in which breaking a rule makes a new rule.

The game is chess, and checkmate wins. But each player also has a break, or as many as the options give: a move that the
piece's type could not make, though another type could. The first of pawn, king, knight, bishop and rook that could have
made it lends its movement. From then on every piece of the moved type has that movement too, in both armies.

Sliding pieces never jump. A borrowed pawn movement is one step ahead to an empty square, or one diagonally ahead to
capture. Only real pawns have the double step and en passant, and they promote however they reach the last rank.

Check counts the movements in force, including one that your own break has just handed to your opponent. It does not
count breaks that are still to be made, and no king is ever captured. A break that escapes mate or stalemate is a legal
move like any other.

The game is drawn by stalemate, by the third repetition, after fifty moves each without a capture, a pawn move or a
break, and when too little is left to give mate.
"""

from polyzero.games.reflexive_chess.features import heuristic, observe, standing
from polyzero.games.reflexive_chess.fen_format import fen
from polyzero.games.reflexive_chess.pgn_format import pgn
from polyzero.games.reflexive_chess.reading import moves_meant, written_lines
from polyzero.games.reflexive_chess.rules import Options, legal, play, setup, start, stuck
from polyzero.games.reflexive_chess.view import clicks, diagram, draw
from polyzero.games.reflexive_chess.words import ending, events, move_badge, move_name, move_note, move_warning

__all__ = [
    "Options",
    "clicks",
    "diagram",
    "draw",
    "ending",
    "events",
    "fen",
    "heuristic",
    "legal",
    "move_badge",
    "move_name",
    "move_note",
    "move_warning",
    "moves_meant",
    "observe",
    "pgn",
    "play",
    "setup",
    "standing",
    "start",
    "stuck",
    "written_lines",
]
