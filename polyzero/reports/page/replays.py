"""Sample games, drawn so that the reader can step through every move."""

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from polyzero.reports.measures.samples import Sample
from polyzero.reports.page.boards import Shape, picture
from polyzero.reports.page.colors import player_colors
from polyzero.reports.trajectories import replay
from polyzero.runtime import views
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position

MOST_POSITIONS = 1000
_SECONDS = 2.0  # after which no further game is drawn


class Side(NamedTuple):
    """A seat, by the colour that it holds at the end."""

    name: str
    color: str
    result: float
    trace: str  # the points of its outlook in a box of 100 by 100


@dataclass(frozen=True)
class Replay:
    """The frames name their shapes by number, so the board is stored once."""

    sample: Sample
    sides: list[Side]
    shapes: list[Shape]
    frames: list[dict[str, Any]]
    views: list[list[dict[str, Any]]]  # with secrets: the same frames as each seat saw them
    left_out: int  # positions from the middle of a very long game


def replays(game: Game, samples: list[Sample]) -> list[Replay]:
    """A game that is slow to draw gets fewer samples, and never fewer moves."""
    began, drawn = time.monotonic(), list[Replay]()
    for sample in samples:
        if not drawn or time.monotonic() - began < _SECONDS:
            drawn.append(_replay(game, sample))
    return drawn


def _replay(game: Game, sample: Sample) -> Replay:
    positions, numbers = replay(game, sample.seed, sample.moves), dict[Shape, int]()
    plies = [ply for ply in range(len(positions)) if min(ply, len(sample.moves) - ply) < MOST_POSITIONS // 2]
    viewers = [None, *range(game.players * game.has_secrets)]
    frames, *seen = ([_frame(positions, ply, viewer, numbers) for ply in plies] for viewer in viewers)
    return Replay(sample, _sides(positions[-1], sample), list(numbers), frames, seen, len(positions) - len(plies))


def _frame(positions: list[Position], ply: int, viewer: int | None, numbers: dict[Shape, int]) -> dict[str, Any]:
    """A new shape gets the next of `numbers`."""
    scene = views.scene(positions[ply], viewer)
    view_box, shapes = picture(scene)
    return {
        "at": ply / max(len(positions) - 1, 1),
        "viewBox": view_box,
        "shapes": [numbers.setdefault(shape, len(numbers)) for shape in shapes],
        "diagram": "" if shapes else views.diagram(positions[ply], viewer),
        "caption": _caption(positions, ply, viewer),
        "notes": "\n".join(f"{label}: {value}" for label, value in scene.notes) if shapes else "",
    }


def _sides(end: Position, sample: Sample) -> list[Side]:
    game, swapped, sides = end.game, int(end.game.fields(end.state)["swapped"]), []
    for seat, trace in enumerate(_traces(np.array(sample.outlook), game.spec.scored)):
        place = f" ({('first', 'second')[seat]} player)" if game.swap else ""
        colour = seat ^ swapped
        sides.append(Side(game.seats[colour] + place, player_colors(game)[colour], sample.returns[seat], trace))
    return sides


def _caption(positions: list[Position], ply: int, viewer: int | None) -> str:
    """With chance, a position shows the next roll, so it names the move that answers that roll."""
    game, count = positions[0].game, f"{ply} of {len(positions) - 1}"
    if game.has_chance:
        return f"{count} · {_move(positions, ply + 1, 'will play', viewer) if ply + 1 < len(positions) else 'The end'}"
    return f"{count} · {_move(positions, ply, 'played', viewer) if ply else 'The start'}"


def _move(positions: list[Position], ply: int, verb: str, viewer: int | None) -> str:
    before, game, move = positions[ply - 1], positions[0].game, positions[ply].last_move
    if move == game.swap_move:
        return f"The second player swaps, and takes over {game.seats[0]}"
    name = before.name(move) if viewer is None else views.move_name(before, positions[ply], viewer)
    return f"{game.seats[before.fields.player]} {verb} {'in secret' if name is None else name}"


def _traces(outlook: np.ndarray, scored: bool) -> list[str]:
    low, high = (outlook.min(), outlook.max()) if scored else (min(outlook.min(), 0), 1.0)
    across, heights = np.linspace(0, 100, len(outlook)), 96 - 92 * (outlook - low) / (high - low or 1)
    return [" ".join(f"{x:.1f},{y:.1f}" for x, y in zip(across, seat, strict=True)) for seat in heights.T]
