"""Exact results for a small game with secrets: the value of its equilibrium, and what a best response gains.

`chance` lists the outcomes of a move with their probabilities. `tree` walks the whole game into its sequence form, and
`solver` computes on that.
"""

from polyzero.search.equilibrium.chance import TooLargeError
from polyzero.search.equilibrium.solver import Equilibrium, equilibrium, gains, has_value
from polyzero.search.equilibrium.tree import MAX_POSITIONS, Tree, game_tree

__all__ = ["MAX_POSITIONS", "Equilibrium", "TooLargeError", "Tree", "equilibrium", "gains", "game_tree", "has_value"]
