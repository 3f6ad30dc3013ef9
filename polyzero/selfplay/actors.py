"""The workers of a run, behind one interface whether they are Ray actors or part of this process."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any, Protocol

from polyzero import cluster
from polyzero.errors import UserError
from polyzero.runtime.game import Game
from polyzero.selfplay.inference import ServedWeights, Servers
from polyzero.selfplay.sampling import Sampler, Sampling
from polyzero.selfplay.worker import Experience, SelfPlay, Weights, Worker

#: A job takes about a second, so a worker that has been silent for this long has hung.
PATIENCE = 120.0
_DEPTH = 2  # a worker has its next job in hand, and so never waits for the learner
_LATE_FACTOR, _LATE_SECONDS = 3.0, 0.5  # a round lasts at most so many times as long as its first job, and this more


class Actors(Protocol):
    @property
    def room(self) -> int: ...
    @property
    def resting(self) -> int: ...
    def share(self, value: Any) -> Any: ...
    def submit(self, *arguments: Any) -> None: ...
    def collect(self, timeout: float) -> list[Experience]: ...


class _InProcess:
    """Does a job when it is waited for, so self-play and learning take strict turns."""

    resting = 0

    def __init__(self, worker: Worker | Sampler) -> None:
        self._worker, self._jobs = worker, list[tuple[Any, ...]]()

    @property
    def room(self) -> int:
        return 1 - len(self._jobs)

    def share(self, value: Any) -> Any:
        return value

    def submit(self, *arguments: Any) -> None:
        self._jobs.append(arguments)

    def collect(self, timeout: float) -> list[Experience]:
        return [self._worker(*self._jobs.pop())] if self._jobs and timeout else []


class _Served:
    """A pool whose workers hold no net, and send their leaves to inference servers."""

    def __init__(self, pool: cluster.Pool, services: list[cluster.Service]) -> None:
        self._pool, self._services = pool, services

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pool, name)

    def share(self, value: Weights) -> ServedWeights:
        return ServedWeights(value.version, self._pool.share(value.tensors), self._services)


class InRounds:
    """A pool whose workers all play with the same weights, while the learner waits.

    A policy gradient circles if its games lag even a few steps behind. So a round's answers are handed over together,
    and no job is taken meanwhile. Only a worker that is far slower than the first is left behind.
    """

    def __init__(self, pool: cluster.Pool | _Served) -> None:
        self._pool, self._answers = pool, list[Experience]()
        self._began: float | None = None
        self._deadline = math.inf

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pool, name)

    @property
    def room(self) -> int:
        return self._pool.room if self._began is None else 0

    def collect(self, timeout: float) -> list[Experience]:
        """With no `timeout` the learner is still busy, and no round has begun."""
        if not timeout:
            return []
        began = self._began = time.monotonic() if self._began is None else self._began
        self._answers += self._pool.collect(timeout)
        if not self._answers:
            return []
        now = time.monotonic()
        self._deadline = min(self._deadline, began + _LATE_FACTOR * (now - began) + _LATE_SECONDS)
        if self._pool.resting < self._pool.workers and now < self._deadline:
            return []
        answers, self._answers, self._began, self._deadline = self._answers, [], None, math.inf
        return answers


@contextmanager
def start_actors(
    game: Game, plan: SelfPlay | Sampling, workers: int | None, address: str | None, servers: Servers | None = None
) -> Iterator[Actors]:
    """With `workers=None` there is one for each CPU of the cluster."""
    if workers == 0:
        yield _InProcess(plan.worker(game))
        return
    build, gpus = plan.worker, servers.count * servers.gpus if servers else 0
    depth = 1 if game.has_secrets else _DEPTH
    with cluster.game_pool(game, build, workers, address, PATIENCE, depth, gpus=gpus) as pool, ExitStack() as stack:
        served = _Served(pool, _start_servers(servers, stack)) if servers else pool
        yield InRounds(served) if game.has_secrets else served


def _start_servers(servers: Servers, stack: ExitStack) -> list[cluster.Service]:
    """A worker would wait for a server that has no place until it counted as hung, so all must have one first."""
    asked = f"selfplay.servers={servers.count} selfplay.gpus={servers.gpus:g}"
    if servers.count * servers.gpus > (there := cluster.gpus()):
        raise UserError(f"{asked}: that takes more GPUs than the {there:g} that Ray has.")
    services = [
        stack.enter_context(closing(cluster.Service(servers.build, servers.gpus))) for _ in range(servers.count)
    ]
    if not all(service.started(PATIENCE) for service in services):
        raise UserError(f"{asked}: Ray found no place for a server in {PATIENCE:.0f} s. Are its GPUs in use?")
    return services
