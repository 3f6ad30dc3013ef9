"""What polyzero needs of another library's game. A `native` is one of that library's own states."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np


class Source(ABC):
    """One game under one choice of options. Only `apply` changes a native."""

    players: int
    actions: int
    shape: tuple[int, ...]  # of an observation. With three axes they are planes, rows and columns
    longest: int  # the most decisions in a game
    scored: bool
    chance: bool = False
    copies: bool = True  # whether `copy` works. If not, a position that is wanted twice is played out twice
    seats: tuple[str, ...] = ()

    @abstractmethod
    def start(self) -> Any: ...

    @abstractmethod
    def copy(self, native: Any) -> Any: ...

    @abstractmethod
    def apply(self, native: Any, action: int) -> None:
        """Play a player's action, or an outcome of chance."""

    def odds(self, native: Any) -> Sequence[tuple[int, float]]:
        """Where chance moves next, each outcome with its probability. Otherwise empty."""
        return ()

    @abstractmethod
    def mover(self, native: Any) -> int | None:
        """None once the game is over."""

    def timed_out(self, native: Any) -> bool:
        return False

    @abstractmethod
    def returns(self, native: Any) -> Sequence[float]: ...

    @abstractmethod
    def legal(self, native: Any) -> list[int]: ...

    @abstractmethod
    def observe(self, native: Any) -> np.ndarray:
        """What the mover sees, in any shape that has the order of `shape`."""

    def name(self, native: Any, action: int) -> str:
        return str(action)

    @abstractmethod
    def text(self, native: Any) -> str:
        """The position for people."""
