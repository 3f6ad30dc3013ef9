"""Plays many games at once against itself. It is the same code in a Ray actor and in the trainer's own process."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from polyzero.cpu_time import cpu_time
from polyzero.envs import VectorEnv
from polyzero.network.onnx_network import OnnxNetwork
from polyzero.network.patterns.weights import pack
from polyzero.network.shape import Shape
from polyzero.runtime.game import Game
from polyzero.search.evaluators import Batched, Evaluator, Patterns
from polyzero.search.searcher import Searcher, Style
from polyzero.search.summary import Summary
from polyzero.selfplay import samples
from polyzero.selfplay.restarts import Restarts

#: From tensors and metadata to an ONNX model.
Export = Callable[[dict[str, np.ndarray], dict[str, str]], bytes]


@dataclass(frozen=True)
class SelfPlay:
    """What stays the same through a run."""

    style: Style
    games: int  # played at once
    horizon: int  # a longer game is sent in parts of this many decisions
    wander: float  # the chance that a move is random
    trace: float
    hint: float
    restart: float = 0.0  # the share of games that begin elsewhere than at the start

    def worker(self, game: Game) -> "Worker":
        return Worker(game, self)


@dataclass(frozen=True)
class Weights:
    """A network as it travels: an ONNX `model` for a batched net on the CPU, and otherwise its tensors."""

    version: int
    shape: Shape
    model: bytes = b""
    tensors: dict[str, np.ndarray] = field(default_factory=dict)
    device: str = "cpu"
    precision: str = "auto"

    @classmethod
    def of(
        cls,
        version: int,
        shape: Shape,
        tensors: dict[str, np.ndarray],
        export: Export,
        device: str,
        precision: str = "auto",
    ) -> "Weights":
        """In the form that workers need on `device`, as a config names it."""
        if device == "cpu" and shape.kind != "patterns":
            return cls(version, replace(shape, own=None), export(tensors, {}))
        return cls(version, shape, tensors=tensors, device=device, precision=precision)

    @property
    def size(self) -> int:
        """In bytes."""
        return len(self.model) + sum(tensor.nbytes for tensor in self.tensors.values())

    def evaluator(self, game: Game) -> Evaluator:
        if self.model:
            return Batched(game, OnnxNetwork(self.model))
        if self.shape.kind == "patterns":
            return Patterns(game, self.shape, pack(self.shape, self.tensors))
        from polyzero.network.model import TorchNetwork

        return Batched(game, TorchNetwork(self.shape, self.tensors, self.device, self.precision))


@dataclass(frozen=True)
class Job:
    ticket: tuple[int, ...]  # no two jobs of a run have the same, and a worker's first seeds it
    sims: int
    decisions: int  # the job ends after about this many,
    seconds: float  # or after this long


@dataclass(frozen=True)
class Experience:
    """What one job gave."""

    samples: np.ndarray
    returns: np.ndarray  # [whole games, players], of those that were played from the start to the end
    lengths: np.ndarray  # [whole games]
    timeouts: int  # among them
    games: int  # that ended, restarted ones too
    decisions: int
    simulations: int
    evaluations: int
    cpu_seconds: float


class Worker:
    """Its games go on from one job to the next, under whichever weights the job brings."""

    def __init__(self, game: Game, plan: SelfPlay) -> None:
        self._game, self._plan, self._version = game, plan, -1
        self._whole = np.ones(plan.games, bool)  # whether each game began at the start
        self._dtype, self._trajectories = (
            samples.sample_dtype(game),
            samples.empty_trajectories(game, plan.games, plan.horizon),
        )

    def __call__(self, job: Job, weights: Weights) -> Experience:
        began, deadline = cpu_time(), time.monotonic() + job.seconds
        if self._version < 0:
            self._rng = np.random.default_rng(job.ticket)
            self._env = VectorEnv(self._game, self._plan.games, int(self._rng.integers(2**63)))
            self._searcher = Searcher(self._game, weights.evaluator(self._game), self._plan.style, self._rng)
            self._restarts = Restarts(self._game, self._plan.restart, self._rng)
        elif weights.version != self._version:
            self._searcher.use(weights.evaluator(self._game))
        self._version, self._searcher.simulations, evaluated = weights.version, 0, self._searcher.evaluations
        steps = [self._step(job.sims)]
        while len(steps) * self._plan.games < job.decisions and time.monotonic() < deadline:
            steps.append(self._step(job.sims))
        made, returns, lengths, timeouts, whole = map(np.concatenate, zip(*steps, strict=True))
        games = (returns[whole], lengths[whole], int(timeouts[whole].sum()), len(whole))
        counts = (len(steps) * self._plan.games, self._searcher.simulations, self._searcher.evaluations - evaluated)
        return Experience(made, *games, *counts, cpu_time() - began)

    def _step(self, sims: int) -> tuple[np.ndarray, ...]:
        """One decision in every game. Gives the samples that are ready, and the finished games' figures."""
        env, trajectories, plan = self._env, self._trajectories, self._plan
        found = self._searcher.search(env.states, sims, skip_forced=True)
        if plan.restart:
            self._restarts.note(env.states, found, self._searcher.estimates)
        wandered = self._rng.random(env.games) < plan.wander
        samples.extend(trajectories, env.states, found, wandered)
        lengths = self._game.fields(env.states)["ply"] + 1
        step = env.step(
            np.where(wandered, env.random_moves(self._rng), sampled_moves(found, plan.style.rule, self._rng))
        )
        last = (np.arange(env.games), trajectories.lengths - 1)
        trajectories.rewards[last] = step.rewards
        paused = (trajectories.lengths == plan.horizon) & ~step.finished
        trajectories.cut[last] |= paused
        ready = np.flatnonzero(step.finished | paused)
        samples.set_targets(self._game.engine, trajectories, ready, plan.trace, plan.style.discount, plan.hint)
        made = samples.take(trajectories, ready, self._dtype)
        ended = np.flatnonzero(step.finished)
        figures = step.returns[ended], lengths[ended], step.timed_out[ended], self._whole[ended]
        self._whole[ended] = True
        self._whole[self._restarts.redirect(env, ended)] = False
        return made, *figures


def sampled_moves(found: Summary, rule: str, rng: np.random.Generator) -> np.ndarray:
    """Gumbel search has sampled its move already. After PUCT, moves are drawn by the square of their visits."""
    if rule == "gumbel":
        return found.best
    picks = (found.policy**2 / rng.exponential(size=found.policy.shape)).argmax(axis=1)
    return np.where(found.proven, found.best, found.moves[np.arange(len(picks)), picks])
