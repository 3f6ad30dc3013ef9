"""Gathers a run's figures, and writes their means to TensorBoard every few seconds."""

import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams import metadata, plugin_data_pb2
from tensorboard.summary.writer.record_writer import RecordWriter

from polyzero.selfplay.worker import Experience

_SECONDS = 5.0


class Monitor:
    """It writes in the trainer's own thread. TensorBoard's threaded writer hangs its caller once the disk is full."""

    def __init__(self, run: Path, first_step: int) -> None:
        (run / "tensorboard").mkdir(exist_ok=True)
        self._path = run / "tensorboard" / f"events.out.tfevents.{time.time_ns()}.polyzero"
        self._write(Event(file_version="brain.Event:2", step=first_step))
        # A killed call wrote figures past its last checkpoint. This tells TensorBoard to drop them.
        self._write(Event(step=first_step + 1, session_log=SessionLog(status=SessionLog.START)))
        self._means: dict[str, list[float]] = defaultdict(list)
        self._counts: dict[str, int] = defaultdict(int)
        self._since = time.monotonic()
        #: The figures written last, by tag.
        self.latest: dict[str, float] = {}

    def describe(self, settings: dict[str, Any], step: int) -> None:
        """Write the run's hyperparameters, for the HParams tab."""
        start = plugin_data_pb2.SessionStartInfo(start_time_secs=time.time())
        for key, value in settings.items():
            if isinstance(value, bool):
                start.hparams[key].bool_value = value
            elif isinstance(value, int | float):
                start.hparams[key].number_value = value
            elif value is not None:
                start.hparams[key].string_value = str(value).encode(errors="replace")
        about = metadata.create_summary_metadata(plugin_data_pb2.HParamsPluginData(session_start_info=start))
        entry = Summary.Value(tag=metadata.SESSION_START_INFO_TAG, metadata=about, tensor=metadata.NULL_TENSOR)
        self._write(Event(step=step, summary=Summary(value=[entry])))

    def add(self, figures: dict[str, float]) -> None:
        for tag, value in figures.items():
            self._means[tag].append(value)

    def count(self, what: str, amount: int) -> None:
        self._counts[what] += amount

    def add_experience(self, experience: Experience) -> None:
        whole = len(experience.lengths)
        for what, amount in [
            ("games", experience.games),
            ("simulations", experience.simulations),
            ("evaluations", experience.evaluations),
            ("samples", len(experience.samples)),
        ]:
            self.count(what, amount)
        self._means["selfplay/game_length"] += experience.lengths.tolist()
        self._means["selfplay/timeouts"] += [1.0] * experience.timeouts + [0.0] * (whole - experience.timeouts)
        for seat, returns in enumerate(experience.returns.T):
            self._means[f"selfplay/return_seat_{seat}"] += returns.tolist()

    @property
    def due(self) -> bool:
        return time.monotonic() - self._since > _SECONDS

    def flush(self, step: int) -> None:
        seconds = max(time.monotonic() - self._since, 1e-3)
        figures = {tag: float(np.mean(values)) for tag, values in self._means.items() if values}
        figures |= {f"speed/{what}_per_second": amount / seconds for what, amount in self._counts.items()}
        self._write(
            Event(step=step, summary=Summary(value=[Summary.Value(tag=t, simple_value=v) for t, v in figures.items()]))
        )
        self.latest |= figures
        self._means.clear()
        self._counts.clear()
        self._since = time.monotonic()

    def _write(self, event: Event) -> None:
        event.wall_time = time.time()
        with suppress(OSError), self._path.open("ab") as file:  # the next save reports a full disk
            RecordWriter(file).write(event.SerializeToString())
