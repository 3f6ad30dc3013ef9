"""A game's functions for people, such as `draw`, and what takes the place of one that cannot travel."""

from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

from polyzero.runtime import driver
from polyzero.runtime.game import SIGNATURES, Game

_READING = [name for name, parameters in SIGNATURES.items() if "text" in parameters]  # nobody types on the page
#: Each with its parameters. The rule book is not among them, since its text travels in its place.
SHOWING = {
    name: parameters.split(", ")
    for name, parameters in SIGNATURES.items()
    if name not in ("setup", "rule_book", *driver.HOOKS, *_READING)
}
#: These stand or fall together, since clicks name a drawing's targets.
PICTURE = ("draw", "clicks")


def for_the_page(game: Game) -> Game:
    return _with(game, dict.fromkeys(_READING))


def without(game: Game, hook: str) -> Game | None:
    """The game as it travels if that function does not, or None if it cannot do without."""
    if hook == "move_name":  # a saved game must name its moves as Python does
        namer = _from_a_table(game)
        return _with(game, {hook: namer}) if namer else None
    return _with(game, dict.fromkeys([*PICTURE, "move_picture"] if hook in PICTURE else [hook]))


def _from_a_table(game: Game) -> Callable[..., str] | None:
    """Names can be listed ahead if they never depend on the state."""
    names = {}
    for move in range(game.actions - game.swap):
        try:
            with suppress(LookupError):  # a number that is no move
                names[move] = str(game.module.move_name(game.rules, None, move))
        except Exception:
            return None
    return lambda rules, state, move: names[move]


def _with(game: Game, hooks: dict[str, Any]) -> Game:
    assert game.engine  # compiled now, so that both share it
    module, other = ModuleType(game.module.__name__), object.__new__(Game)
    vars(module).update(vars(game.module) | hooks)
    vars(other).update(vars(game), module=module)
    return other
