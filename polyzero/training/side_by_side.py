"""Trains a sweep's runs to equal budgets, as many at once as the cores allow."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from polyzero import signals
from polyzero.children import Child, child
from polyzero.cluster import cores
from polyzero.errors import UserError, clip
from polyzero.progress import Progress
from polyzero.runtime import faults
from polyzero.training.budget import planned_seconds
from polyzero.training.checkpoints import latest_counters
from polyzero.training.launch import Launch
from polyzero.training.outcome import TrainedRun
from polyzero.training.precompile import precompiling

log = logging.getLogger(__name__)

#: Is given each run as it ends.
Report = Callable[[Launch, TrainedRun], None]
#: A job's number, and its run or the reason why it failed.
Ending = tuple[int, TrainedRun | str]

_WORTH_PROCESSES_SECONDS = 20  # each takes some seconds to import torch
_SECONDS_A_STEP = 0.03  # roughly


def levelled(launches: Sequence[Launch]) -> list[Launch]:
    """Runs that were cut short or are new catch up with the others. Once all are level, each gets its budget again."""
    used = [latest_counters(launch.heritage.run).budgets for launch in launches]
    level = math.ceil(max(used))
    if min(used) == level:
        level += 1
    elif level:
        log.info("%d of the %d runs have budget left, and only those train.", sum(u < level for u in used), len(used))
    return [replace(launch, goal=level) for launch in launches]


def train_all(launches: Sequence[Launch], report: Report) -> None:
    """Runs are reported in their order. One that fails holds up no other, and is raised at the end."""
    if len(launches) > 1 and any(launch.config.minutes < launch.config.cpu_seconds for launch in launches):
        log.info("What fits in minutes= depends on the machine's load. cpu_seconds= gives all runs the same.")
    lanes, jobs = _lanes(launches), list(enumerate(launches))
    endings = _in_turn(jobs) if lanes == 1 else _in_lanes([jobs[lane::lanes] for lane in range(lanes)])
    ended, reported = dict[int, TrainedRun | str](), 0
    for number, ending in endings:
        ended[number] = ending
        if isinstance(ending, str) and len(launches) > 1:
            log.warning("%s failed: %s", launches[number].config.run, ending)
        while reported in ended:
            if isinstance(run := ended[reported], TrainedRun):
                report(launches[reported], run)
            reported += 1
    if failures := [ending for ending in ended.values() if isinstance(ending, str)]:
        raise UserError(f"{len(failures)} of the {len(launches)} runs failed: {failures[0]}")


def _lanes(launches: Sequence[Launch]) -> int:
    """How many runs train at once. A GPU or a cluster is shared only at the user's word."""
    configs = [launch.config for launch in launches if launch.share]
    if launches[0].config.jobs:
        return min(launches[0].config.jobs, len(launches))
    seconds = sum(planned_seconds(config) or config.steps * _SECONDS_A_STEP for config in configs)
    local = all(
        config.learner_device == config.selfplay_device == "cpu" and not config.ray.address for config in configs
    )
    if seconds < _WORTH_PROCESSES_SECONDS or not local:
        return 1
    return max(1, min(cores() // max(config.workers + config.learner.threads for config in configs), len(configs)))


def _in_turn(jobs: Sequence[tuple[int, Launch]]) -> Iterator[Ending]:
    for number, launch in jobs:
        try:
            run = launch.start(signals.Stop())
        except UserError as error:
            yield number, str(error)
            continue
        yield number, run
        if run.interrupted:
            return


def _in_lanes(lanes: list[list[tuple[int, Launch]]]) -> Iterator[Ending]:
    """A process for each lane. On Ctrl-C all of them save, before this is interrupted in turn."""
    launches = [launch for lane in lanes for _, launch in lane]
    for game in {repr(launch.game): launch.game for launch in launches}.values():
        with faults.guarded(game), precompiling(game):  # once, and not in every lane
            pass
    log.info("Training %d runs, %d at a time.", len(launches), len(lanes))
    stop, told, shares = signals.Stop(), False, {number: launch.share for lane in lanes for number, launch in lane}
    total = sum(shares.values())
    with stop.deferred(), ExitStack() as stack, Progress("Training", total) as progress:
        waiting = {stack.enter_context(child(_serve, lane)): list(lane) for lane in lanes}
        while waiting:
            if stop.asked() and not told:
                told = True
                for process in waiting:
                    process.terminate()
            for process in list(waiting):
                ended = process.ended
                yield from _heard(process, waiting[process], quiet=told)
                if ended:
                    cause = f"its process died ({clip(process.last_words, 200) or 'with no word'})."
                    yield from ((number, cause) for number, _ in waiting.pop(process) if not told)
            shares |= {number: launch.share for lane in waiting.values() for number, launch in lane[:1]}
            left = sum(shares[number] for lane in waiting.values() for number, _ in lane)
            progress.update(total - left, f"{len(launches) - sum(map(len, waiting.values()))} of {len(launches)} runs")
            time.sleep(0.3)
    if told:
        log.info("Stopped and saved. The same command brings all runs to the end of their budget.")
        raise KeyboardInterrupt


def _heard(process: Child, lane: list[tuple[int, Launch]], quiet: bool) -> Iterator[Ending]:
    """The endings that have come in, which leave the `lane`."""
    for message in process.messages(give_up=lambda: True):
        if isinstance(message, str):
            log.warning("%s: %s", lane[0][1].config.run, message)
        elif lane.pop(0) and not quiet:
            yield message


def _serve(send: Callable[[Any], None], jobs: list[tuple[int, Launch]]) -> None:
    """Each run's log is written as ever, and warnings go to the parent."""

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            send(record.getMessage())

    logging.disable(logging.NOTSET)
    logging.getLogger("polyzero").setLevel(logging.INFO)
    logging.getLogger("polyzero").addHandler(Forward(logging.WARNING))
    for ending in _in_turn(jobs):
        send(ending)
