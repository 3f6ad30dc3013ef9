"""All that polyzero knows of Ray: starting or joining it, and a pool of workers that heals itself."""

import logging
import os
import site
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from polyzero.errors import UserError, clip
from polyzero.files import cache_folder

log = logging.getLogger(__name__)

_OBJECT_STORE_BYTES = 2**28
_WORKER_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def cores() -> int:
    """The cores that this process may use."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1


@contextmanager
def connect(address: str | None, workers: int) -> Iterator[None]:
    """Join the cluster at `address`, or start a private Ray that touches nothing but loopback."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address is None:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    with ExitStack() as stack:
        if address is None:
            # Ray asks cloud metadata addresses which cloud it is on, unless this file is in the home folder.
            home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="polyzero-")))
            (home / "ray_bootstrap_config.yaml").write_text("{}")
            private = {"HOME": str(home), "PYTHONUSERBASE": site.getuserbase(), "POLYZERO_CACHE": str(cache_folder())}
            stack.callback(ray.shutdown)
            with _environment(private | _WORKER_ENVIRONMENT):
                ray.init(
                    "local", num_cpus=workers, object_store_memory=_OBJECT_STORE_BYTES, include_dashboard=False, **quiet
                )
        else:
            stack.callback(ray.shutdown)
            try:
                ray.init(address, **quiet)
            except (ConnectionError, ValueError, RuntimeError) as error:
                raise UserError(
                    f"ray.address={clip(address)}: cannot join that cluster ({clip(error, 200)})."
                ) from None
        yield


@contextmanager
def _environment(changes: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


class _Host:
    """The actor. It builds its worker on the first call, so that a failure to build is reported as any other."""

    def __init__(self, build: Callable[[], Callable[..., Any]]) -> None:
        self._build = build
        self._worker: Callable[..., Any] | None = None

    def work(self, *arguments: Any) -> Any:
        self._worker = self._worker or self._build()
        return self._worker(*arguments)


@dataclass
class _Seat:
    actor: Any
    jobs: deque[tuple[Any, tuple[Any, ...]]] = field(default_factory=deque)  # each job's future and arguments
    heard: float = field(default_factory=time.monotonic)
    answered: bool = False


class Pool:
    """Workers that each run jobs in order. One that dies, fails or hangs is replaced, and its jobs are sent again.

    `build` is called once in each worker, and returns the function that runs a job. Use it inside `connect`.
    """

    DEPTH = 2  # a worker has its next job in hand, and so never waits for the driver
    FAILURES = 3  # in a row for each worker, with no job done by any, and then the pool gives up

    def __init__(self, build: Callable[[], Callable[..., Any]], size: int, patience: float | None = None) -> None:
        """A worker that has answered before, and then stays silent for `patience` seconds, counts as hung."""
        import ray

        self._ray, self._build, self._patience, self._failures = ray, build, patience, 0
        self._seats = [self._new_seat() for _ in range(size)]

    @property
    def pending(self) -> int:
        """Jobs sent and not yet collected."""
        return sum(len(seat.jobs) for seat in self._seats)

    @property
    def room(self) -> int:
        """How many more jobs it takes to keep every worker busy."""
        return self.DEPTH * len(self._seats) - self.pending

    def share(self, value: Any) -> Any:
        """Store a large argument once for all the jobs that take it."""
        return self._ray.put(value)

    def submit(self, *arguments: Any) -> None:
        self._send(min(self._seats, key=lambda seat: len(seat.jobs)), arguments)

    def collect(self, timeout: float) -> list[Any]:
        """The results of the jobs that have finished, after waiting up to `timeout` seconds for the first."""
        futures = [seat.jobs[0][0] for seat in self._seats if seat.jobs]
        if futures and timeout:
            self._ray.wait(futures, timeout=timeout)
        ready = set(self._ray.wait(futures, num_returns=len(futures), timeout=0)[0]) if futures else set()
        results = []
        for index, seat in enumerate(self._seats):
            if seat.jobs and seat.jobs[0][0] in ready:
                try:
                    results.append(self._ray.get(seat.jobs[0][0]))
                except self._ray.exceptions.RayError as error:
                    self._replace(index, getattr(error, "cause", None) or error)
                else:
                    seat.jobs.popleft()
                    seat.heard, seat.answered, self._failures = time.monotonic(), True, 0
            elif seat.jobs and seat.answered and self._patience and time.monotonic() - seat.heard > self._patience:
                self._replace(index, TimeoutError(f"no answer for {self._patience:.0f} s"))
        return results

    def _new_seat(self) -> _Seat:
        return _Seat(self._ray.remote(_Host).options(num_cpus=1).remote(self._build))

    def _send(self, seat: _Seat, arguments: tuple[Any, ...]) -> None:
        if not seat.jobs:
            seat.heard = time.monotonic()
        seat.jobs.append((seat.actor.work.remote(*arguments), arguments))

    def _replace(self, index: int, error: BaseException) -> None:
        reason = f"{type(error).__name__}: {clip(error, 300)}"
        self._failures += 1
        if self._failures >= self.FAILURES * len(self._seats):
            raise UserError(f"every worker keeps failing. {reason}")
        log.warning("Replacing a worker. %s", reason)
        lost, self._seats[index] = self._seats[index], self._new_seat()
        self._ray.kill(lost.actor)
        for _, arguments in lost.jobs:
            self._send(self._seats[index], arguments)
