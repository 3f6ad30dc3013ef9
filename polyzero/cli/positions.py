"""What `analyze` and `solve` share: the keys that name positions, and how a position is shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from polyzero.cli.keys import GameKeys
from polyzero.errors import UserError, clip
from polyzero.settings import setting

if TYPE_CHECKING:
    from polyzero.runtime.game import Game
    from polyzero.runtime.position import Position
    from polyzero.runtime.positions_file import Line


@dataclass
class PositionKeys(GameKeys):
    positions: str | None = setting(None, "a file with a line of moves for each position, or - for standard input")
    moves: str | None = setting(None, "one position, as its moves from the start: moves=4,4,5")


def read_lines(game: Game, keys: PositionKeys) -> list[Line]:
    """The positions that the keys name. With neither key, that is the start."""
    from polyzero.runtime.positions_file import read_moves, read_positions

    if keys.positions is None:
        return [read_moves(game, "moves", (keys.moves or "").strip("[]"), keys.seed)]
    if keys.moves is not None:
        raise UserError(f"moves={clip(keys.moves)}: give either this or positions=, not both.")
    return read_positions(game, "positions", keys.positions, keys.seed, set_up=True)


def print_position(line: Line, keys: PositionKeys) -> None:
    """The board as the mover sees it, and who moves or how the game ended."""
    from polyzero.runtime import views

    position = line.position
    if keys.positions is not None:
        print(f"Line {line.number}")
    print(f"{views.diagram(position, views.SPECTATOR if position.finished else position.to_move)}\n")
    if position.finished:
        returns = zip(position.game.seats, position.returns, strict=True)
        print(f"The game is over ({views.ending(position)}): {', '.join(f'{s} {r:g}' for s, r in returns)}.")
    else:
        print(f"{mover_name(position)} to move.")


def mover_name(position: Position) -> str:
    """A swap changes who holds a colour, and the board shows colours."""
    return str(position.game.seats[position.fields.player])
