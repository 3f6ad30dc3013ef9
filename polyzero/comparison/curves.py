"""What the games say of each setting. A run is one observation, so intervals are over the seeds."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polyzero.comparison.runs import Run, Setting
from polyzero.comparison.schedule import Field
from polyzero.files import csv_bytes
from polyzero.tournaments.standings import Json, Standings
from polyzero.tournaments.statistics import Estimate, critical_value

_NORMAL_REACH = 1.96  # standard errors, in a 95% interval


class Mean(NamedTuple):
    """Over the seeds of a setting."""

    value: float
    variance: float  # of that mean
    seeds: int

    @classmethod
    def of(cls, runs: Sequence[Estimate]) -> "Mean":
        """The scatter of the runs holds the luck of their games too. Where they agree by chance, that luck is left."""
        values = [run.mean for run in runs]
        of_games = np.mean([((run.high - run.low) / 2 / _NORMAL_REACH) ** 2 for run in runs])
        scatter = np.var(values, ddof=1) if len(runs) > 1 else 0.0
        return cls(float(np.mean(values)), float(max(scatter, of_games)) / len(runs), len(runs))

    @property
    def interval(self) -> tuple[float, float]:
        reach = (critical_value(self.seeds - 1) if self.seeds > 1 else _NORMAL_REACH) * math.sqrt(self.variance)
        return self.value - reach, self.value + reach

    def interval_over(self, other: "Mean") -> tuple[float, float]:
        """Welch's, for the difference. Both need two seeds or more."""
        variance = max(self.variance + other.variance, 1e-12)
        freedom = 1 / max(sum((one.variance / variance) ** 2 / (one.seeds - 1) for one in (self, other)), 1e-12)
        reach = critical_value(freedom) * math.sqrt(variance)
        return self.value - other.value - reach, self.value - other.value + reach


class Point(NamedTuple):
    """A rated checkpoint."""

    steps: int
    cpu_seconds: float
    strength: Estimate


class Comparison:
    """Strength is Elo, with the baseline's final bots at 0 on average. Without opponents it is the mean return."""

    def __init__(self, field: Field, standings: Standings) -> None:
        self.settings, self.standings, self._field = field.settings, standings, field
        finals = [field.stages[run.folder][-1] for run in self.settings[0].runs]
        self._zero = float(np.mean([standings.elo(player).mean for player in finals])) if standings.rated else 0.0

    def points(self, run: Run) -> list[Point]:
        """One for each stage, so some may be the same."""
        found = []
        for player in self._field.stages[run.folder]:
            counters = run.checkpoints[Path(self._field.players[player].name)]
            raw = self.standings.elo(player) if self.standings.rated else self.standings.mean_return(player)
            strength = Estimate(raw.mean - self._zero, raw.low - self._zero, raw.high - self._zero, raw.games)
            found.append(Point(counters.steps, counters.cpu_seconds, strength))
        return found

    def curve(self, setting: Setting) -> list[tuple[float, Mean]]:
        """The mean CPU time and strength at each stage."""
        return [
            (float(np.mean([point.cpu_seconds for point in stage])), Mean.of([point.strength for point in stage]))
            for stage in dict.fromkeys(zip(*map(self.points, setting.runs), strict=True))
        ]

    def to_json(self) -> Json:
        config = self.standings.config
        return {
            "game": self.standings.game.name,
            "measure": "elo" if self.standings.rated else "mean_return",
            "scored": bool(self.standings.game.spec.scored),
            "games": self.standings.tally.games,
            "sims": config.sims,
            "seconds": config.seconds,
            "settings": list(map(self._setting, self.settings)),
        }

    def to_csv(self) -> bytes:
        """A row for each rated checkpoint."""
        return csv_bytes(
            [
                {"setting": setting.name, "seed": run.seed, "run": str(run.folder), **self._point(point)}
                for setting in self.settings
                for run in setting.runs
                for point in dict.fromkeys(self.points(run))
            ]
        )

    def _setting(self, setting: Setting) -> Json:
        curve = [
            {"cpu_seconds": time, **self._fields(mean.value, *mean.interval)} for time, mean in self.curve(setting)
        ]
        runs = [{"run": str(run.folder), "seed": run.seed, **self._point(self.points(run)[-1])} for run in setting.runs]
        head = {"name": setting.name, "seeds": len(runs), "elo": None, "elo_low": None, "elo_high": None}
        return head | curve[-1] | self._verdict(setting) | {"curve": curve, "runs": runs}

    def _verdict(self, setting: Setting) -> Json:
        mine, baseline = (self.curve(one)[-1][1] for one in (setting, self.settings[0]))
        low = high = None
        if setting is self.settings[0]:
            verdict = "baseline"
        elif min(mine.seeds, baseline.seeds) < 2:
            verdict = "needs seeds"
        else:
            low, high = mine.interval_over(baseline)
            verdict = "stronger" if low > 0 else "weaker" if high < 0 else "unclear"
        return {"gain": mine.value - baseline.value, "gain_low": low, "gain_high": high, "verdict": verdict}

    def _point(self, point: Point) -> Json:
        strength = point.strength
        effort = {"steps": point.steps, "cpu_seconds": point.cpu_seconds, "games": strength.games}
        return effort | self._fields(strength.mean, strength.low, strength.high)

    def _fields(self, *figures: float) -> Json:
        names = ("elo", "elo_low", "elo_high") if self.standings.rated else ("mean_return", "low", "high")
        return dict(zip(names, figures, strict=True))
