"""What a game's `setup` declares about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NewType, TypeAlias

import numpy as np

from polyzero.kit.boards import Board
from polyzero.kit.fields import Field

#: The options, the tables, `players` and `board`, by name. Compiled functions see only numbers and arrays.
Rules: TypeAlias = Any
#: One position: the game's own fields, and `player`, `returns`, `over`, `timeout` and `ply`.
State: TypeAlias = Any
#: What `legal` appends to. It has `append` and `len`.
MoveList: TypeAlias = Any
#: The type of an option that names a text file. The game gets the text, which so travels with runs and bots.
FileText = NewType("FileText", str)
#: How the players' returns relate: they sum to 0, they are all equal, or neither.
Payoff: TypeAlias = Literal["zero_sum", "cooperative", "general"]


@dataclass(frozen=True)
class Moves:
    """How moves are numbered, which also picks the network's policy head. The three parts follow each other:

    - `per_cell` kinds of move for each cell: `kind * cells + cell`
    - `per_pair` kinds from one cell to another: `(kind * cells + source) * cells + target`
    - `other` moves, such as passing or rolling
    """

    per_cell: int = 0
    per_pair: int = 0
    other: int = 0

    def count(self, cells: int) -> int:
        return self.per_cell * cells + self.per_pair * cells * cells + self.other

    def cells_of(self, move: int, cells: int) -> tuple[int, ...]:
        """The cell of a move, its source and target, or nothing."""
        pair = move - self.per_cell * cells
        if pair < 0:
            return (move % cells,)
        return divmod(pair % cells**2, cells) if pair < self.per_pair * cells**2 else ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Spec:
    """A game's shape under one choice of options."""

    state: dict[str, Field]
    players: int = 2
    board: Board | None = None
    moves: Moves = field(default_factory=lambda: Moves(per_cell=1))
    #: After this many decisions the game ends in a timeout.
    move_limit: int = 1000
    #: The most legal moves that a position can have, if that is far fewer than all moves.
    max_legal: int | None = None
    #: Whether returns are points earned along the way, with no bound. Otherwise they are -1 to 1, at the end.
    scored: bool = False
    #: The board's symmetries that the rules keep, [symmetries, cells]: `board.symmetries`, `mirror` or `half_turn`.
    symmetries: np.ndarray | None = None
    #: Where they take each move, [symmetries, moves]. Needed only if they change a move's kind, or `other` moves.
    move_symmetries: np.ndarray | None = None
    #: Numbers and arrays worked out from the options, which the rules read as `rules.NAME`.
    tables: dict[str, Any] = field(default_factory=dict)
    #: The input features that the kit works out for a game whose moves are cells: legal, groups, preview, replies.
    features: tuple[str, ...] = ("legal", "groups", "preview")
    #: How many planes and numbers the game's own `observe` fills.
    planes: int = 0
    numbers: int = 0
    #: What the players are called, such as Black and White.
    seats: tuple[str, ...] = ()
    #: Raise it when the rules or the observation change, so that older bots and records are told apart.
    version: int = 1
    #: Whether the rules ever draw from `rng`. If it is left out, the games that are played decide.
    chance: bool | None = None
    #: The least and the most that a player ends a game with. If left out: -1 and 1, or no bounds for a score.
    returns: tuple[float, float] | None = None
    #: "zero_sum", "cooperative" or "general". If it is left out, the games that are played decide.
    payoff: Payoff | None = None
    #: The players who win and lose together, as in [(0, 2), (1, 3)], or by name. One team of all is co-operation.
    teams: Sequence[Sequence[int]] | Mapping[str, Sequence[int]] = ()
    #: In a game with secrets, how many of the last moves the network gets one by one.
    recall: int = 8
