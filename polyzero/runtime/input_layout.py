"""What a network's author must know of a game: where each plane and number lies, and how moves are numbered."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from polyzero.runtime.encoding import ABSENT
from polyzero.runtime.layout import offset_of
from polyzero.runtime.secrets.tables import Secrets

if TYPE_CHECKING:
    from polyzero.runtime.game import Game

_HEADER_FIELDS = {"player": "seat to move", "swap_offer": "swap offer"}


@dataclass(frozen=True, eq=False)
class InputLayout:
    """An observation is `plane_count` planes with a value for each of the `cells`, and then `number_count` numbers.

    Example:
        >>> layout = polyzero.load_game("connect_four").layout
        >>> planes, numbers = layout.split(polyzero.VectorEnv(polyzero.load_game("connect_four"), 8).observe())
        >>> mine, theirs = planes[:, layout.planes["board"]].swapaxes(0, 1)
    """

    observation_size: int
    actions: int
    players: int
    scored: bool  # whether values are a score, and not within -1 to 1
    cells: int
    plane_count: int
    number_count: int
    planes: dict[str, slice]  # by the name of a field or a feature. No field's name has a space
    numbers: dict[str, slice]
    rows: np.ndarray  # [cells]: where each cell lies in a grid
    columns: np.ndarray  # [cells]
    neighbours: np.ndarray  # [cells, directions]: -1 off the board
    moves_per_cell: int  # these come first, numbered `kind * cells + cell`,
    moves_per_pair: int  # then these, numbered `(kind * cells + source) * cells + target`,
    other_moves: int  # and then these

    def split(self, observations: Any) -> tuple[Any, Any]:
        """Planes [batch, plane_count, cells] and numbers [batch, number_count], from a NumPy array or a tensor."""
        end = self.plane_count * self.cells
        planes = observations[:, :end].reshape(observations.shape[0], self.plane_count, self.cells)
        return planes, observations[:, end:]


def input_layout(game: "Game") -> InputLayout:
    """Each part reaches from its first entry to the next part's."""
    encoding, board, moves = game.encoding, game.spec.board, game.spec.moves
    cells, end = encoding.cells, encoding.planes * encoding.cells
    starts = sorted((first, name) for name, first in _starts(game).items() if first != ABSENT)
    spans = {name: (first, last) for (first, name), (last, _) in pairwise([*starts, (game.observation_size, "")])}
    return InputLayout(
        observation_size=game.observation_size,
        actions=game.actions,
        players=game.players,
        scored=bool(game.spec.scored),
        cells=cells,
        plane_count=encoding.planes,
        number_count=encoding.numbers,
        planes={name: slice(first // cells, last // cells) for name, (first, last) in spans.items() if first < end},
        numbers={name: slice(first - end, last - end) for name, (first, last) in spans.items() if first >= end},
        rows=np.array(board.row if board else [], np.int64),
        columns=np.array(board.column if board else [], np.int64),
        neighbours=encoding.neighbours.astype(np.int64),
        moves_per_cell=moves.per_cell,
        moves_per_pair=moves.per_pair,
        other_moves=moves.other + game.swap,
    )


def _starts(game: "Game") -> dict[str, int]:
    """The first entry of each part of an observation, or ABSENT."""
    encoding = game.secrets.fields if game.has_secrets else game.encoding
    end = encoding.planes * encoding.cells
    starts = {
        "legal moves": encoding.legal,
        "group sizes": encoding.groups,
        "move previews": encoding.preview,
        "group growth": encoding.growth,
        "reply counts": encoding.replies,
        "own planes": end - encoding.own_planes * encoding.cells if encoding.own_planes else ABSENT,
        "own numbers": end if encoding.own_numbers else ABSENT,
        "move counts": encoding.mobility,
        "stone lead": encoding.material,
        "player standings": game.encoding.standing,
    }
    for name in (*game.spec.state, *(_HEADER_FIELDS if game.players > 1 else ())):
        within = encoding.elements["offset"] - offset_of(game.dtype, name)
        targets = encoding.elements["target"][(within >= 0) & (within < game.dtype[name].itemsize)]
        starts[_HEADER_FIELDS.get(name, name)] = int(targets.min()) if len(targets) else ABSENT
    if not any(end <= first < end + encoding.numbers for first in starts.values()):
        starts["always zero"] = end
    return starts | _memory_starts(game.secrets, end + encoding.numbers) if game.has_secrets else starts


def _memory_starts(secrets: Secrets, first: int) -> dict[str, int]:
    """What the mover remembers follows the fields of their view."""
    lengths = {
        "secrets last seen": secrets.freshness,
        "moves last made": secrets.timed_moves,
        "kinds last seen": secrets.times.length - secrets.timed_moves,
        "recent moves": secrets.recent.length * secrets.slot,
    }
    firsts = accumulate(lengths.values(), initial=first)
    return {name: start for (name, length), start in zip(lengths.items(), firsts, strict=False) if length}
