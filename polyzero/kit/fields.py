"""The fields of a game's state. A field's kind tells how symmetries move it and how the network sees it."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from polyzero.errors import UserError, clip, suggest

EMPTY = -1
#: Who sees a field: everybody, the owner of each part, the owner's team, all but the owner, or no player.
Visible: TypeAlias = Literal["all", "owner", "team", "others", "nobody"]
AUDIENCES = get_args(Visible)


@dataclass(frozen=True)
class Field:
    """One named part of the state.

    `high` is about the largest value that it takes, and scales it for the network. With `seen=False` the network does
    not get it, because the game's `observe` shows it better. `bookkeeping` marks counters and history that do not
    make it another position: keys and the network ignore them. `visible` says which players see it.
    """

    kind: Literal["stones", "per_cell", "per_player", "number"]
    high: float
    dtype: Any
    shape: tuple[int, ...] = ()
    seen: bool = True
    bookkeeping: bool = False
    one_hot: bool = False
    #: The component that it holds, which decides how it is drawn.
    look: Literal["numbers", "pieces", "tokens", "dice", "cards", "hand", "deck", "bag"] = "numbers"
    labels: tuple[str, ...] = ()  # of a component, by value. It is "" for a value that is not in the game
    start: tuple[int, ...] = ()  # its values at first, if not 0
    visible: Visible = "all"

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", tuple(np.ravel(self.shape).tolist()))  # it may be a list, or one number
        if self.visible not in AUDIENCES:
            raise UserError(f"a field has visible={clip(repr(self.visible))}. {suggest(clip(self.visible), AUDIENCES)}")


def stones(*, seen: bool = True, visible: Visible = "all") -> Field:
    """For each cell, the player who owns it, or EMPTY, as all are at first."""
    return Field("stones", 1, np.int8, seen=seen, visible=visible)


def per_cell(
    high: int = 1,
    *,
    shape: tuple[int, ...] = (),
    dtype: Any = None,
    one_hot: bool = False,
    seen: bool = True,
    bookkeeping: bool = False,
    visible: Visible = "all",
) -> Field:
    """A whole number, or an array of that `shape`, for each cell. `one_hot` makes 1 to `high` kinds, not amounts."""
    dtype = dtype or (np.int8 if high < 64 else np.int32)
    return Field("per_cell", high, dtype, shape, seen, bookkeeping, one_hot, visible=visible)


def per_player(
    high: float = 1,
    *,
    shape: tuple[int, ...] = (),
    dtype: Any = np.int32,
    seen: bool = True,
    bookkeeping: bool = False,
    one_hot: bool = False,
    visible: Visible = "all",
) -> Field:
    """A number, or an array of that `shape`, for each player."""
    return Field("per_player", high, dtype, shape, seen, bookkeeping, one_hot, visible=visible)


def number(
    high: float = 1,
    *,
    shape: tuple[int, ...] = (),
    dtype: Any = np.int32,
    one_hot: bool = False,
    seen: bool = True,
    bookkeeping: bool = False,
    visible: Visible = "all",
) -> Field:
    """One number, or an array of that `shape`. Symmetries leave it as it is."""
    return Field("number", high, dtype, shape, seen, bookkeeping, one_hot, visible=visible)
