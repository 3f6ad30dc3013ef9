"""Workers on Ray with the learner paused: what they make, and what it costs to keep them busy. This is wall time."""

import time
from dataclasses import dataclass

from polyzero.bench.subject import Subject
from polyzero.cluster import Pool
from polyzero.errors import UserError
from polyzero.progress import Progress
from polyzero.selfplay.actors import PATIENCE, Actors, start_actors
from polyzero.training.replay import LEAST_WINDOW, Replay

_WAIT_SECONDS = 0.25


@dataclass
class Output:
    """Each figure is for all the workers together: a total at first, and in the end for a second of wall time."""

    games: float = 0
    samples: float = 0
    simulations: float = 0
    worker_cpu: float = 0  # seconds; well below the number of workers, they are waiting for cores
    learner_cpu: float = 0  # seconds spent on sending weights and jobs, and on storing samples
    sample_bytes: float = 0
    weight_bytes: float = 0  # at most, since in a run several jobs may share one version


def measure_fleet(subject: Subject, workers: int, address: str | None, seconds: float) -> Output:
    progress = Progress(f"Timing workers={workers}", seconds)
    with progress, start_actors(subject.game, subject.plan, workers, address) as actors:
        assert isinstance(actors, Pool)
        _warm_up(subject, actors, workers, progress)
        return _stream(subject, actors, seconds, progress)


def _warm_up(subject: Subject, pool: Pool, workers: int, progress: Progress) -> None:
    """Wait until every worker has started, compiled and done a job."""
    deadline = time.monotonic() + PATIENCE
    while pool.workers < workers:
        if time.monotonic() > deadline:
            raise UserError(f"workers={workers}: only {pool.workers} found a CPU in {PATIENCE:.0f} s. Ask for fewer.")
        pool.collect(_WAIT_SECONDS)
        progress.update(0, "starting")
    for _ in range(workers):
        pool.submit(subject.warm_up(), pool.share(subject.weights()))
    answers = 0
    while answers < workers:
        answers += len(pool.collect(_WAIT_SECONDS))
        progress.update(0, "warming up")


def _stream(subject: Subject, actors: Actors, seconds: float, progress: Progress) -> Output:
    """The clock stops as a job comes in, so that little work is left uncounted."""
    total, replay, model_bytes = Output(), Replay(subject.game, LEAST_WINDOW, 1.0), subject.weights().size
    elapsed, began, cpu_began = 0.0, time.monotonic(), time.process_time()
    while elapsed < seconds:
        while actors.room:
            actors.submit(subject.job(), actors.share(subject.weights()))
        for experience in actors.collect(_WAIT_SECONDS):
            replay.add(experience.samples)
            total.games += experience.games
            total.samples += len(experience.samples)
            total.simulations += experience.simulations
            total.worker_cpu += experience.cpu_seconds
            total.sample_bytes += experience.samples.nbytes + experience.returns.nbytes + experience.lengths.nbytes
            total.weight_bytes += model_bytes
            elapsed = time.monotonic() - began
        progress.update(elapsed)
    total.learner_cpu = time.process_time() - cpu_began
    return Output(**{name: amount / elapsed for name, amount in vars(total).items()})
