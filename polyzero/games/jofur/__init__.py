"""Be first to build three towers of five disks.

Disks have levels from 1, the largest, to 5, and lie only on the board or on a larger disk. You have three team disks,
of levels 2, 3 and 4. A stack that holds one is your jofur: it has the points and the powers of all its disks, and it
influences the 3 x 3 cells around it. A face-down disk shows only its level until it joins a jofur.

Each turn you get as many actions as your tallest jofur has points, and at least one. An action moves a jofur one step
to an empty cell, once a turn for each, or shifts the top disk of a stack. Both cells of a shift must be in your
influence, and neither may hold an enemy. To get disks under a team disk, shift it onto them, which uses that jofur's
move. You may end your turn early.

You win when all three of your jofurs are 5 high. If the rounds run out first, the greatest total height wins.

Powers of movement: R slides as a rook and B as a bishop. J jumps to any empty cell, as the whole turn. F flies over a
neighbouring stack. M lets B bounce off stacks and edges. A wraps moves and influence around the edges. N adds a
knight's move. I moves any number of times.

Powers of influence: E widens it to 5 x 5, and G to the whole board. S makes it private: enemies cannot enter it or
shift there, and those inside are blocked. H shifts disks off and onto enemy jofurs that have no more points than it
has. V drains points, and so actions, from enemies.
"""

from polyzero.games.jofur.actions import legal, play
from polyzero.games.jofur.builder import heuristic
from polyzero.games.jofur.material import standing
from polyzero.games.jofur.notation import clicks, diagram, ending, events, move_name, move_note, move_warning, rule_book
from polyzero.games.jofur.observation import observe
from polyzero.games.jofur.opening import Options, setup, start
from polyzero.games.jofur.view import draw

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
    "move_warning",
    "observe",
    "play",
    "rule_book",
    "setup",
    "standing",
    "start",
]
