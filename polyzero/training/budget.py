"""How much of a call's budget is used, and how far the whole run has come."""

from dataclasses import dataclass

from polyzero.training.checkpoints import Counters
from polyzero.training.config import UNLIMITED, TrainConfig

_CLOSING_SECONDS = 1.5  # kept back for the last save and for stopping Ray


@dataclass(frozen=True)
class Effort:
    """An amount of training, in each unit that a budget can have."""

    steps: float
    seconds: float
    cpu_seconds: float

    def share_of(self, whole: "Effort") -> float:
        """In the unit that runs out first."""
        return max(self.steps / whole.steps, self.seconds / whole.seconds, self.cpu_seconds / whole.cpu_seconds)

    def after(self, before: Counters) -> "Effort":
        """Together with what the run's earlier calls did."""
        return Effort(before.steps + self.steps, before.seconds + self.seconds, before.cpu_seconds + self.cpu_seconds)


def training_budget(config: TrainConfig, share: float = 1.0) -> Effort:
    """That share of the config's. The closing matches come out of the wall time alone."""
    seconds = 60 * config.minutes * (1 - config.evaluation / 2) - _CLOSING_SECONDS
    return Effort(
        max(round(share * config.steps), 1), max(share * seconds, 1e-3), max(share * config.cpu_seconds, 1e-3)
    )


def planned_seconds(config: TrainConfig) -> float | None:
    """About how long the call will take, unless only its steps are given."""
    seconds = min(60 * config.minutes, config.cpu_seconds / (1 + config.workers))
    return None if config.minutes == config.cpu_seconds == UNLIMITED else seconds
