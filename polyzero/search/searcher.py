"""Runs the rounds of a search, with at most one batch for the evaluator in each."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyzero.errors import UserError, require_range
from polyzero.runtime.game import Game
from polyzero.search import cache, rounds
from polyzero.search.evaluators import Evaluator
from polyzero.search.forest import EDGE, GUMBEL, NODE, NONE, PUCT, TREE, UCT, Settings, empty_forest, with_room
from polyzero.search.summary import Summary, empty_summary, summarize

MAX_SIMS = 10_000_000
#: A search stops early, with what it has, when its trees take this much memory.
MAX_BYTES = 2**30
RULES = {"gumbel": GUMBEL, "puct": PUCT, "uct": UCT}
_BATCH = 16  # few trees share out this many places in the evaluator's batch
_LONGEST_BURST = 4096
_BRIEF_ROUND = 2.5e-4  # seconds; a search that may be stopped makes its rounds about this long


@dataclass(frozen=True)
class Style:
    """How to search, apart from for how long."""

    rule: str = "puct"
    exploration: float = 1.5
    candidates: int = 16  # gumbel: how many moves the root considers
    value_weight: float = 0.1  # gumbel: the paper's c_scale
    noise: float = 0.0  # the scale of the root's Gumbel noise, or the share of Dirichlet noise in its priors
    discount: float = 1.0  # for each decision, in a game with a score


class Searcher:
    """Searches batches of one game's positions, and keeps its memory and its cache from one batch to the next."""

    def __init__(self, game: Game, evaluator: Evaluator, style: Style, seed: Any = 0) -> None:
        if game.has_secrets:
            raise UserError(f"{game.name} has secrets or simultaneous moves, and a tree search would look at them.")
        self.game, self.evaluator, self.style = game, evaluator, style
        self.rng = np.random.default_rng(seed)
        self.simulations = 0  # in all
        self._forest, self._cache = empty_forest(game), cache.empty_cache(game, used=evaluator.cached)
        self._every_move = np.ones(game.actions, bool)

    def __reduce__(self) -> tuple[Any, ...]:
        return Searcher, (self.game, self.evaluator, self.style, self.rng)

    @property
    def evaluations(self) -> int:
        """How many positions a network was asked about, in all."""
        return int(self._cache.stored[0])

    @property
    def estimates(self) -> np.ndarray:
        """[roots]: what the evaluator made of the last search's roots for their movers, or 0 where it was not asked."""
        return self._forest.trees["estimate"]

    def use(self, evaluator: Evaluator) -> None:
        """Switch to new weights, and forget what the old ones said."""
        self.evaluator = evaluator
        cache.clear(self._cache)

    def search(
        self,
        states: np.ndarray,
        sims: int,
        stop: Callable[[], bool] | None = None,
        *,
        moves: Collection[int] | None = None,
        skip_forced: bool = False,
    ) -> Summary:
        """Search each of `states` [roots, bytes], among the given `moves` or all.

        `stop` is asked every few simulations, and ends the search early. With `skip_forced`, a root that has one legal
        move gets no simulations, and its value is only the evaluator's.
        """
        require_range("sims", sims, 0, MAX_SIMS)
        settings = self._settings(len(states), sims, skip_forced, hurried=stop is not None)
        self.evaluator.reset()
        self._plant(states, self._every_move if moves is None else np.isin(np.arange(self.game.actions), list(moves)))
        waiting, done = np.zeros(len(states) * settings.leaves, np.int64), False
        while not done:
            began, full = time.perf_counter(), self._make_room()
            queued, done = rounds.descend(
                self.game.engine, settings, self.evaluator.kernel, self._forest, self._cache, waiting
            )
            if queued:
                self._evaluate(settings, waiting[:queued])
            if full or (stop and stop()):
                settings = settings._replace(sims=0)  # every root still gets its evaluation
            elif stop and self.evaluator.kernel.address and time.perf_counter() - began < _BRIEF_ROUND:
                settings = settings._replace(burst=min(2 * settings.burst, _LONGEST_BURST))
        if moves is not None:
            cache.clear(self._cache)  # the roots' entries lack moves
        summary = empty_summary(len(states), self.game.players, self.game.max_legal)
        summarize(self.game.engine, settings, self._forest, summary)
        self.simulations += int(summary.visits.sum())
        return summary

    def expected_line(self, root: int, first: int) -> list[int]:
        """The moves that the last search expects after `first` from a root, as far as the first chance move."""
        nodes, line = self._forest.nodes, list[int]()
        while root != NONE and nodes[root]["count"]:
            edges = self._forest.edges[nodes[root]["first"] :][: nodes[root]["count"]]
            rank = np.where(edges["proven"], edges["q"] * 1e9, 0) + edges["visits"] if line else edges["move"] == first
            edge = edges[rank.argmax()]
            if line and edge["child"] == NONE:
                break
            line.append(int(edge["move"]))
            root = NONE if edge["chance"] else edge["child"]
        return line

    def _settings(self, roots: int, sims: int, skip_forced: bool, *, hurried: bool) -> Settings:
        style = self.style
        return Settings(
            rule=RULES[style.rule],
            sims=int(sims),
            leaves=max(1, min(_BATCH // max(roots, 1), sims // 50)),
            burst=_BATCH if hurried else _LONGEST_BURST,
            candidates=int(style.candidates),
            exploration=float(style.exploration),
            value_weight=float(style.value_weight),
            noise=float(style.noise),
            discount=float(style.discount),
            probe=sims > 0 and style.rule != "uct" and not self.game.spec.scored,
            cached=self.evaluator.cached,
            skip_forced=skip_forced,
        )

    def _plant(self, states: np.ndarray, allowed: np.ndarray) -> None:
        shape = (len(states), self.game.max_legal)
        if not self.style.noise:
            noise = np.zeros(shape)
        elif self.style.rule == "gumbel":
            noise = self.rng.gumbel(scale=self.style.noise, size=shape)
        else:
            noise = self.rng.gamma(min(1.0, 10 / self.game.profile.branching), size=shape)
        self._forest.used[:], self._forest.stream[0] = 0, self.rng.integers(2**63)
        forest = self._forest._replace(
            trees=np.zeros(len(states), TREE), noise=noise.astype(np.float32), gains=np.zeros(shape, np.float32)
        )
        self._forest = with_room(forest, len(states), len(states) * self.game.max_legal)
        rounds.plant(self.game.engine, self._forest, np.ascontiguousarray(states), allowed)

    def _make_room(self) -> bool:
        """Grow the forest if the next simulation might not fit, and tell whether it is past the limit of memory."""
        (nodes, edges), widest = self._forest.used.tolist(), self.game.max_legal
        if nodes + widest >= len(self._forest.nodes) or edges + widest >= len(self._forest.edges):
            self._forest = with_room(self._forest, 2 * widest, 2 * widest)
        return nodes * (NODE.itemsize + self.game.dtype.itemsize) + edges * EDGE.itemsize > MAX_BYTES

    def _evaluate(self, settings: Settings, leaves: np.ndarray) -> None:
        states = np.empty((len(leaves), self.game.dtype.itemsize), np.uint8)
        rounds.waiting_states(self.game.engine, self._forest, leaves, states)
        rounds.absorb(self.game.engine, settings, self._forest, self._cache, leaves, *self.evaluator.evaluate(states))
