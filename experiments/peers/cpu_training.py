"""Trains in this process with `minutes` counted in CPU time, so that a busy machine changes no result."""

import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from polyzero.cli.keys import pairs
from polyzero.training.launch import Launch

_CPU_CLOCK = SimpleNamespace(monotonic=time.process_time, process_time=time.process_time)


def train(run: Path, overrides: list[str], seconds: float, saves: int = 1) -> None:
    """`overrides` are those of `polyzero train`. Imports and compiling are done first, in a run of one step."""
    alone = [*overrides, "workers=0", "evaluation=0", "learner.threads=1"]
    with tempfile.TemporaryDirectory() as scratch:
        Launch.of(pairs([*alone, f"run={scratch}/warm_up", "steps=1", "search.sims=2", "learner.batch=8"])).start()
    launch = Launch.of(pairs([*alone, f"run={run}", f"minutes={seconds / 60}", f"save_seconds={seconds / saves}"]))
    with patch.multiple("polyzero.training.trainer", time=_CPU_CLOCK, _CLOSING_SECONDS=0.0):  # no Ray to stop
        launch.start(began=time.process_time())
