"""The workers of a run, behind one interface whether they are Ray actors or part of this process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol

from polyzero import cluster
from polyzero.games.game import Game
from polyzero.games.identity import GameParcel
from polyzero.selfplay.worker import Harvest, Job, Plan, Weights, Worker

#: A job takes about a second, so a worker that has been silent for this long has hung.
PATIENCE = 120.0


class Crew(Protocol):
    @property
    def room(self) -> int: ...
    def share(self, value: Any) -> Any: ...
    def submit(self, *arguments: Any) -> None: ...
    def collect(self, timeout: float) -> list[Harvest]: ...


class _Solo:
    """Does a job when it is waited for, so self-play and learning take strict turns."""

    def __init__(self, worker: Worker) -> None:
        self._worker, self._jobs = worker, list[tuple[Any, ...]]()

    @property
    def room(self) -> int:
        return 1 - len(self._jobs)

    def share(self, value: Any) -> Any:
        return value

    def submit(self, *arguments: Any) -> None:
        self._jobs.append(arguments)

    def collect(self, timeout: float) -> list[Harvest]:
        return [self._worker(*self._jobs.pop())] if self._jobs and timeout else []


@contextmanager
def hire(game: Game, plan: Plan, workers: int, address: str | None) -> Iterator[Crew]:
    if workers == 0:
        yield _Solo(Worker(game, plan))
    else:
        with cluster.connect(address, workers):
            yield cluster.Pool(partial(_remote_worker, GameParcel.of(game), plan), workers, PATIENCE)


def _remote_worker(parcel: GameParcel, plan: Plan) -> Callable[[Job, Weights], Harvest]:
    return Worker(parcel.open(), plan)
