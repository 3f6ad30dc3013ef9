"""Tug and twist the threads of a loom to weave patches of one colour.

Each thread leaves the open end of the loom, weaves over and under the others, and comes back. A crossing shows the
colour that lies on top. Tug a loose end, for one move, and every colour on its thread slides one step toward that end.
The nearest falls out, and the colour that waits at the thread's other end comes in. Twist or untwist a crossing, for
two moves, and its two threads swap their lower parts. A twisted crossing has no colour.

Four crossings of one colour around a hole in the weave are a block, and blocks clear. Clearing k crossings at once
scores k x k. Colours then slide up to close the gaps and new ones come in, which may set off a chain. Each further step
of a chain counts half as much as the one before.

Black and gold match any colour. Black clears only as part of two blocks, and doubles the score. Gold clears only in the
middle of four blocks of one colour, and multiplies the score by four. Tugging black out of the loom costs 60 points,
and gold 100. The game ends when your moves are spent.

Flounder was proposed by cedricshock.
"""

from polyzero.games.flounder.drawing import clicks, draw
from polyzero.games.flounder.features import observe
from polyzero.games.flounder.options import Options, setup
from polyzero.games.flounder.previews import move_picture
from polyzero.games.flounder.rules import heuristic, legal, move_name, play, start, stuck
from polyzero.games.flounder.words import diagram, ending, events, move_note

__all__ = [
    "Options",
    "clicks",
    "diagram",
    "draw",
    "ending",
    "events",
    "heuristic",
    "legal",
    "move_name",
    "move_note",
    "move_picture",
    "observe",
    "play",
    "setup",
    "start",
    "stuck",
]
