"""What the solver proves of the start."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from polyzero.games.game import Game
from polyzero.games.position import Position
from polyzero.reports.clock import Clock
from polyzero.search.solver import Solver, solvable

#: A game whose tree has more than about 10 to this power lines is only searched for short wins, and not for long.
_HOPELESS, _SHORT_SEARCH = 30, 0.3
_GIGABYTES = 1.0
_LEAST_SECONDS = 0.5  # enough for a toy game, even if compiling the solver took all its time


@dataclass(frozen=True)
class Exact:
    value: float | None  # the first player's return with perfect play, if the solver got there
    moves: dict[str, float]  # the first moves that it settled
    no_win_within: int = 0  # decisions in which the first player has been shown to force no win


def exact_results(game: Game, seconds: float, tick: Callable[[], None]) -> Exact | None:
    """None for a game that is not of the solver's kind. `tick` is called often."""
    if not solvable(game) or game.has_chance:
        return None
    end, solver, start = Clock.of(seconds), Solver(game, _GIGABYTES), Position.start(game)
    clock = Clock.of(max(end.left, _LEAST_SECONDS))
    if game.profile.length * math.log10(max(game.profile.branching, 1)) > _HOPELESS:
        return _short_wins(solver, start, clock.part(_SHORT_SEARCH), tick)
    solution = solver.solve(start, seconds=clock.left, on_progress=lambda _: tick())
    return Exact(solution.value, _settled(solution.moves))


def _short_wins(solver: Solver, start: Position, clock: Clock, tick: Callable[[], None]) -> Exact:
    for depth in count(1):
        solution = solver.solve(start, seconds=clock.left, depth=depth, on_progress=lambda _: tick())
        if solution.value is not None or solution.limit != "depth" or depth >= start.game.spec.move_limit:
            break
    ruled_out = 0 if solution.value is not None or start.game.spec.scored else depth - 1
    return Exact(solution.value, _settled(solution.moves), ruled_out)


def _settled(moves: dict[str, float | None]) -> dict[str, float]:
    return {name: value for name, value in moves.items() if value is not None}
