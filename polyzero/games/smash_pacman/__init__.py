"""Eat the pellets, dodge the ghosts, and smash through any wall in your way.

Each turn you take one step, and then the ghosts do. You may step into an inner wall, which smashes it. The hole stays,
and the ghosts use it too. They mostly take the shortest way to you, and turn back only in a dead end. Meeting one costs
a life.

A pellet scores 10. A power pellet scores 50 and frightens the ghosts for 20 steps: they flee at half speed, and eating
them scores 200, 400, 800 and 1600. An eaten ghost starts again from its home, and is dangerous again.

The game ends with your last life, with the last pellet, which scores 1000 more, or when your steps run out.

The idea is from the essay "Reflexive game rules".
"""

from polyzero.games.smash_pacman.drawing import clicks, draw
from polyzero.games.smash_pacman.features import observe
from polyzero.games.smash_pacman.options import Options, setup
from polyzero.games.smash_pacman.rules import heuristic, legal, move_name, play, start
from polyzero.games.smash_pacman.words import diagram, ending, events, rule_book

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
    "observe",
    "play",
    "rule_book",
    "setup",
    "start",
]
