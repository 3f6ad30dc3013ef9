"""The way to train a game with secrets: a policy gradient, which uses each sample once, while it is fresh."""

import logging
import math

import numpy as np

from polyzero.selfplay.worker import Experience, Job
from polyzero.training.policy_learner import PolicyLearner
from polyzero.training.trainer import Trainer

log = logging.getLogger(__name__)

_MOST_STEPS = 8  # on the samples that came in together. With many workers the batches grow instead


class PolicyTrainer(Trainer):
    """Workers get new jobs only when the learner has caught up, and always with its latest weights."""

    _learner: PolicyLearner

    def _prepare(self) -> None:
        self._fresh, self._batches = list[np.ndarray](), list[np.ndarray]()
        if steps := self._before.steps:
            parent = self._call.parent
            log.info("%s %s from step %d.", "Forking" if parent else "Continuing", parent or self._run, steps)

    def _job(self) -> Job:
        return Job(next(self._tickets), 0, 0, math.inf)

    def _keep(self, experience: Experience) -> None:
        self._learner.note_returns(experience.returns)
        self._fresh.append(experience.samples)
        self._owed = len(self._batches) + 1

    def _next_batch(self) -> np.ndarray:
        if not self._batches:
            self._batches, self._fresh = batches(np.concatenate(self._fresh), self._config.learner.batch, self._rng), []
        self._owed = len(self._batches) - 1 + bool(self._fresh)
        self._monitor.count("trained_samples", len(self._batches[-1]))
        return self._batches.pop()

    def _figures(self) -> dict[str, float]:
        return {"schedule/entropy_bonus": self._learner.entropy}


def batches(samples: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The samples, dealt at random into batches of about that size."""
    count = min(max(round(len(samples) / size), 1), _MOST_STEPS)
    return np.array_split(samples.take(rng.permutation(len(samples))), count) if count > 1 else [samples]
