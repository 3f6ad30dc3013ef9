"""A Ray actor that many workers call at once, and that may hold a GPU."""

import threading
from collections.abc import Callable
from typing import Any

from polyzero.errors import UserError

_MOST_CALLERS = 512  # at once; further ones wait their turn
_TRIES = 3  # of a call, and each may find the actor restarted


class _Host:
    """It builds its object in the first call, so that a failure to build is reported as any other."""

    def __init__(self, build: Callable[[], Any]) -> None:
        self._build, self._lock = build, threading.Lock()
        self._served: Any = None

    def call(self, method: str | None, *arguments: Any) -> Any:
        try:
            with self._lock:
                self._served = self._served or self._build()
            return getattr(self._served, method)(*arguments) if method else None
        except UserError as error:
            return error


class Service:
    """Calls the methods of the object that `build` makes, each in a thread of its own. Use it inside `connect`.

    It can be sent to workers. If its process dies, Ray starts another, in which `build` is called again.
    """

    def __init__(self, build: Callable[[], Any], gpus: float) -> None:
        """It takes none of the workers' CPUs. Ray shows it only the GPUs that it was given."""
        import ray

        healing = {"max_restarts": -1, "max_task_retries": _TRIES}
        self._actor = ray.remote(num_cpus=0, num_gpus=gpus, max_concurrency=_MOST_CALLERS, **healing)(_Host).remote(
            build
        )

    def call(self, method: str | None, *arguments: Any) -> Any:
        """An argument from `Pool.share` arrives as its value."""
        import ray

        answer = ray.get(self._actor.call.remote(method, *arguments))
        if isinstance(answer, UserError):
            raise answer
        return answer

    def started(self, timeout: float) -> bool:
        """Whether Ray has found it a place, within that many seconds. A mistake in `build` is raised here."""
        import ray

        if not ray.wait([self._actor.call.remote(None)], timeout=timeout)[0]:
            return False
        self.call(None)
        return True

    def close(self) -> None:
        import ray

        ray.kill(self._actor)


def gpus() -> float:
    """How many the cluster has, free or not."""
    import ray

    return ray.cluster_resources().get("GPU", 0)
