"""The backend with a few more questions, which show what the rules, the drawing and the net give, wherever it runs."""

from copy import deepcopy
from typing import Any

from polyzero.kit.scene import Scene
from polyzero.play.levels import Level
from polyzero.runtime.position import Position
from polyzero.standalone.backend import Backend
from polyzero.standalone.hooks import SHOWING

METHODS = ("answer", "follow", "shown", "opinion")
_MOST_MOVES = 24  # of a position, that are asked about


class Probe(Backend):
    def follow(self, seed: int, moves: list[int]) -> list[Any]:
        """Play the game that the other questions are about. Gives the moves, chance and returns all along it."""
        self._positions = [Position.start(self._game, seed)]
        for move in moves:
            self._positions.append(self._positions[-1].play(move))
        course = [[position.legal, int(position.stream[0]), position.returns] for position in self._positions]
        return [course, self._positions[-1].state.tolist()]

    def shown(self, hook: str, plies: list[int]) -> list[Any]:
        """What one of SHOWING gives after each of these numbers of moves."""
        cases = [case for ply in plies for case in self._cases(hook, ply)]
        return [self._ask(hook, case) for case in cases if case.get("move") != self._game.swap_move]

    def opinion(self, ply: int, sims: int) -> list[Any]:
        """The bot's values, and each move's name, visits and prior."""
        analysis = self._lobby.opponent(self._game).advise(self._positions[ply], Level.exactly(sims))
        return [analysis.values, sorted([move.name, move.visits, move.prior] for move in analysis.moves)]

    def _cases(self, hook: str, ply: int) -> list[dict[str, Any]]:
        position, before = self._positions[ply], self._positions[ply - 1]
        if "after" in SHOWING[hook]:
            views = {"before": before.for_mover, "after": position.view(before.to_move)}
            return [{**views, "move": position.last_move}] if ply else []
        if "move" in SHOWING[hook]:
            some = position.legal[:: len(position.legal) // _MOST_MOVES + 1]
            return [{"state": position.for_mover, "move": move} for move in some]
        case = {"state": position.for_mover, "viewer": position.to_move}
        return [case] if position.finished or hook != "ending" else []

    def _ask(self, hook: str, case: dict[str, Any]) -> Any:
        given = {name: deepcopy(part.fields) if isinstance(part, Position) else part for name, part in case.items()}
        given |= {"rules": self._game.rules, "scene": Scene(viewer=case.get("viewer", 0))}
        with self._game.blamed():
            answer = getattr(self._game.module, hook)(*[given[name] for name in SHOWING[hook]])
            return _as_text(vars(given["scene"]) if "scene" in SHOWING[hook] else answer)


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_text(part) for key, part in value.items()}
    if isinstance(value, list | tuple | set) or hasattr(value, "__next__"):
        return [_as_text(part) for part in value]
    return str(value)
