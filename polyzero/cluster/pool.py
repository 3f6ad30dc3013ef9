"""Ray actors that run jobs. One that dies or hangs is replaced, and its jobs go to the others."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from polyzero.errors import UserError, clip

log = logging.getLogger(__name__)

Build = Callable[[], Callable[..., Any]]

_FAILURES = 3  # of one job, or of each worker while young, and then the pool gives up
_YOUTH_SECONDS = 60.0
_FIRST_JOB_FACTOR = 2.5  # a worker's first job loads the game, and may have to compile it
_CENSUS_SECONDS = 2.0
_STARVING_SECONDS = 30.0


class WorkersFailed(UserError):
    """New workers fail as the old ones did, so the fault lies in the work."""


class _Host:
    """The actor. It builds its worker in the first job, so that a failure to build is reported as any other."""

    def __init__(self, build: Build) -> None:
        self._build = build
        self._worker: Callable[..., Any] | None = None

    def machine(self) -> str:
        import ray

        return ray.get_runtime_context().get_node_id()

    def work(self, *arguments: Any) -> Any:
        try:
            self._worker = self._worker or self._build()
            return self._worker(*arguments)
        except UserError as error:  # another worker would only meet it again
            return error


@dataclass
class _Job:
    arguments: tuple[Any, ...]
    future: Any = None
    failures: int = 0


@dataclass(eq=False)
class _Seat:
    actor: Any
    greeting: Any  # the future of `machine`
    machine: str | None = None  # known once Ray has found the actor a CPU. Until then it gets no job
    jobs: deque[_Job] = field(default_factory=deque)
    born: float = field(default_factory=time.monotonic)
    heard: float = field(default_factory=time.monotonic)
    answered: bool = False

    @property
    def awaited(self) -> Any:
        return self.greeting if self.machine is None else self.jobs[0].future if self.jobs else None


class Pool:
    """`build` is called once in each worker, and returns the function that runs a job. Use it inside `connect`."""

    def __init__(self, build: Build, size: int | None, patience: float, depth: int = 1, most: float = math.inf) -> None:
        """With no `size` there is a worker for each of the cluster's CPUs, as they come and go, but never over `most`.

        A worker holds `depth` jobs at once. It counts as hung after `patience` seconds of silence, or longer if jobs
        have proved to be slow.
        """
        import ray

        self._ray, self._actor_class, self._build = ray, ray.remote(num_cpus=1)(_Host), build
        self._size, self._most, self._patience, self._depth = size, most, patience, depth
        self._seats, self._backlog = list[_Seat](), deque[_Job]()
        self._early_deaths = self._most_placed = 0
        self._counted, self._staffed, self._news = -math.inf, time.monotonic(), ""
        self._take_census()

    @property
    def workers(self) -> int:
        """Those that have a CPU."""
        return len(self._placed)

    @property
    def resting(self) -> int:
        """Workers that have no job."""
        return sum(not seat.jobs for seat in self._placed)

    @property
    def room(self) -> int:
        """How many more jobs it takes to keep every worker busy."""
        pending = len(self._backlog) + sum(len(seat.jobs) for seat in self._seats)
        return max(0, self._depth * max(self.workers, 1) - pending)

    @property
    def starved(self) -> bool:
        """Whether no worker has had a CPU for a while."""
        return not self.workers and time.monotonic() - self._staffed > _STARVING_SECONDS

    def share(self, value: Any) -> Any:
        """Store a large argument once for all the jobs that take it."""
        return self._ray.put(value)

    def submit(self, *arguments: Any) -> None:
        self._backlog.append(_Job(arguments))
        self._dispatch()

    def withdraw(self) -> tuple[Any, ...] | None:
        """Take back the arguments of the oldest job that no worker has."""
        return self._backlog.popleft().arguments if self._backlog else None

    def collect(self, timeout: float) -> list[Any]:
        """The results of the jobs that have finished, after waiting up to `timeout` seconds for the first."""
        ready, results = self._ready(timeout), []
        for seat in list(self._seats):
            if seat.awaited in ready:
                results += self._hear(seat)
            elif seat.awaited is not None and (silence := time.monotonic() - seat.heard) > self._allowance(seat):
                self._dismiss(seat, f"It gave no answer for {silence:.0f} s.")
        if time.monotonic() - self._counted > _CENSUS_SECONDS:
            self._take_census()
        self._dispatch()
        return results

    def close(self) -> None:
        """Free the CPUs. Leaving `connect` does so too."""
        while self._seats:
            self._ray.kill(self._seats.pop().actor)

    @property
    def _placed(self) -> list[_Seat]:
        return [seat for seat in self._seats if seat.machine]

    def _ready(self, timeout: float) -> set[Any]:
        futures = [seat.awaited for seat in self._seats if seat.awaited is not None]
        if not futures:
            time.sleep(timeout)
            return set()
        if timeout:
            self._ray.wait(futures, timeout=timeout)
        return set(self._ray.wait(futures, num_returns=len(futures), timeout=0)[0])

    def _hear(self, seat: _Seat) -> list[Any]:
        try:
            answer = self._ray.get(seat.awaited)
        except self._ray.exceptions.RayTaskError as error:
            self._dismiss(seat, f"{type(error.cause).__name__}: {clip(error.cause, 300)}")
            return []
        except self._ray.exceptions.RayError:
            self._dismiss(seat, "Its process crashed, was killed, or was lost with its machine.")
            return []
        if isinstance(answer, UserError):
            raise answer
        now = time.monotonic()
        took, seat.heard = now - seat.heard, now
        if seat.machine is None:
            seat.machine, seat.born = answer, now
            self._most_placed = max(self._most_placed, self.workers)
            return []
        if seat.answered:
            self._patience = max(self._patience, 4 * took)
        if now - seat.born > _YOUTH_SECONDS:
            self._early_deaths = 0
        seat.jobs.popleft()
        seat.answered = True
        return [answer]

    def _allowance(self, seat: _Seat) -> float:
        """It doubles with each try, so that a job which is only slow gets through."""
        if not seat.jobs:
            return max(self._patience, _YOUTH_SECONDS)
        return self._patience * 2 ** seat.jobs[0].failures * (1 if seat.answered else _FIRST_JOB_FACTOR)

    def _dismiss(self, seat: _Seat, reason: str) -> None:
        """The next census hires another. One that never greeted us may only have been waiting for a CPU."""
        waiting = seat.machine is None and time.monotonic() - seat.heard > self._allowance(seat)
        self._seats.remove(seat)
        self._ray.kill(seat.actor)
        self._counted = -math.inf
        if waiting:
            return
        self._early_deaths += time.monotonic() - seat.born < _YOUTH_SECONDS
        if seat.jobs:
            seat.jobs[0].failures += 1
        tries = seat.jobs[0].failures if seat.jobs else 0
        if tries >= _FAILURES or self._early_deaths >= _FAILURES * max(self._most_placed, len(self._seats) + 1):
            raise WorkersFailed(f"one worker after another fails. {reason}")
        log.warning("Replacing a worker. %s", reason)
        self._backlog.extendleft(reversed(seat.jobs))

    def _dispatch(self) -> None:
        while self._backlog:
            seats = self._placed
            if self._backlog[0].failures:  # if a proven worker fails at it too, the job is to blame
                seats = [seat for seat in seats if seat.answered] or seats
            seat = min(seats, key=lambda seat: len(seat.jobs), default=None)
            if seat is None or len(seat.jobs) >= self._depth:
                return
            if not seat.jobs:
                seat.heard = time.monotonic()
            job = self._backlog.popleft()
            job.future = seat.actor.work.remote(*job.arguments)
            seat.jobs.append(job)

    def _take_census(self) -> None:
        """Ask Ray for the workers that are missing, and stop asking for those that it no longer has CPUs for."""
        self._counted = time.monotonic()
        wanted = int(min(self._size or max(self._ray.cluster_resources().get("CPU", 0), 1), self._most))
        for seat in [seat for seat in self._seats if seat.machine is None][max(0, wanted - self.workers) :]:
            self._seats.remove(seat)
            self._ray.kill(seat.actor)
        while len(self._seats) < wanted:
            actor = self._actor_class.remote(self._build)
            self._seats.append(_Seat(actor, actor.machine.remote()))
        if self.workers:
            self._staffed = self._counted
        self._announce()

    def _announce(self) -> None:
        machines = [seat.machine for seat in self._seats if seat.answered]
        if self.starved:
            news = "Ray has no free CPU for a worker. Add a node, or end another job."
        elif machines and (self._size is None or len(set(machines)) > 1):
            news = f"Workers: {len(machines)}. Machines: {len(set(machines))}."
        else:
            return
        if news != self._news:
            self._news = news
            log.log(logging.WARNING if self.starved else logging.INFO, news)
