"""How hard a bot tries."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Level:
    """A search ends at `sims` or at `seconds`, whichever comes first."""

    name: str
    sims: int  # with a network
    rollouts: int  # without one
    seconds: float
    slips: float = 0.0  # the share of moves on which it passes over its best

    @classmethod
    def exactly(cls, sims: int) -> "Level":
        return cls(f"{sims:,} simulations", sims, max(sims, 1), math.inf)


LEVELS = {
    level.name: level
    for level in (
        Level("beginner", 1, 20, 0.2, slips=0.4),
        Level("casual", 16, 200, 0.3, slips=0.12),
        Level("club", 400, 10_000, 0.5),
        Level("expert", 5_000, 100_000, 2.0),
        Level("full", 1_000_000, 1_000_000, 6.0),
    )
}
DEFAULT = LEVELS["club"]
ADVICE = Level("advice", 800, 20_000, 0.6)  # for hints and evaluations, whatever the opponent's level
