"""Compiles what a run will call before its clock starts, on several cores if much is missing.

Each part calls its functions on an empty batch. A child process leaves their code in the cache on disk.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from numba.core import event

from polyzero.children import child
from polyzero.cluster import cores
from polyzero.progress import Progress
from polyzero.runtime import batch
from polyzero.runtime.game import Game
from polyzero.search.evaluators import Rollouts, RulesOnly
from polyzero.search.policy import network_policy
from polyzero.search.searcher import Searcher, Style
from polyzero.search.summary import empty_summary
from polyzero.selfplay import samples
from polyzero.training.replay import Replay

log = logging.getLogger(__name__)

Part = Callable[[Game], None]


def _search(game: Game) -> None:
    Searcher(game, Rollouts(game), Style()).search(_no_states(game), 0)


def _samples(game: Game) -> None:
    trajectories, nothing = samples.empty_trajectories(game, 0, 2), empty_summary(0, game.players, game.max_legal)
    samples.extend(trajectories, _no_states(game), nothing, np.zeros(0, bool))
    samples.set_targets(game.engine, trajectories, np.zeros(0, np.int64), 1.0, 1.0, 0.0)
    replay = Replay(game, 1, 1.0)
    replay.add(np.zeros(1, replay.dtype))
    replay.draw(0, np.random.default_rng(0))


def _observations(game: Game) -> None:
    batch.observe(game.engine, game.encoding, _no_states(game), np.zeros((0, game.observation_size), np.float32))


def _policy(game: Game) -> None:
    network_policy(game, RulesOnly(game), _no_states(game))


_OPEN_PARTS: tuple[Part, ...] = (_search, _observations, _samples)
_SECRET_PARTS: tuple[Part, ...] = (_observations, _policy)


@contextmanager
def precompiling(game: Game) -> Iterator[None]:
    """Compile what any run needs, on the other cores, while the block prepares the net."""
    parts = _SECRET_PARTS if game.has_secrets else _OPEN_PARTS
    missing = [part for part in parts if not _is_cached(part, game)]
    if missing:
        log.info("Compiling. It can take a minute the first time, and does not count toward the budget.")
    with ExitStack() as stack, Progress("Compiling", len(parts) + 1) as progress:
        helpers = {part: stack.enter_context(child(_compile, part, game)) for part in missing[: cores() - 1]}
        yield
        for done, part in enumerate(sorted(missing, key=helpers.__contains__), 1 + len(parts) - len(missing)):
            progress.update(done)
            if part in helpers:
                next(helpers[part].messages(), None)
            part(game)


def _compile(send: Callable[[Any], None], part: Part, game: Game) -> None:
    part(game)
    send("done")


def _no_states(game: Game) -> np.ndarray:
    return np.zeros((0, game.dtype.itemsize), np.uint8)


class _NotCached(BaseException):
    pass


class _RefuseToCompile(event.Listener):
    def on_start(self, _: event.Event) -> None:
        raise _NotCached

    def on_end(self, _: event.Event) -> None:
        pass


def _is_cached(part: Part, game: Game) -> bool:
    try:
        with event.install_listener("numba:compile", _RefuseToCompile()):
            part(game)
    except _NotCached:
        return False
    return True
