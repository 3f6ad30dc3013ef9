"""A pool whose workers each hold a game, on machines that need not have its file."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from typing import Any

from polyzero.cluster.connection import connect
from polyzero.cluster.pool import Pool, WorkersFailed
from polyzero.errors import RulesError
from polyzero.runtime import faults
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameParcel

Build = Callable[[Game], Callable[..., Any]]


@contextmanager
def game_pool(
    game: Game,
    build: Build,
    workers: int | None,
    address: str | None,
    patience: float,
    depth: int = 1,
    most: float = math.inf,
    gpus: float = 0,
) -> Iterator[Pool]:
    """`build` makes a worker's function from the game. The rest is as in `connect` and `Pool`."""
    name = faults.label(game)
    with connect(address, workers, gpus) as borrowed:
        try:
            pool = Pool(partial(_worker, GameParcel.of(game), build), workers, patience, depth, most)
            with closing(pool) if borrowed else nullcontext():
                yield pool
        except WorkersFailed as error:
            raise RulesError(f"{name}: {error}\n{faults.advice(name)}") from None


def _worker(parcel: GameParcel, build: Build) -> Callable[..., Any]:
    game = parcel.open()
    with faults.explained(game):
        return faults.explained(game)(build(game))
