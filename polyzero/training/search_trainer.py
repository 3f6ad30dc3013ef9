"""AlphaZero's way to train: the net learns to predict a search, from a replay buffer."""

import logging
import math

from polyzero.network.kinds import OWN
from polyzero.selfplay.actors import Actors
from polyzero.selfplay.worker import Experience, Job
from polyzero.training.config import UNLIMITED
from polyzero.training.replay import Batch, Replay
from polyzero.training.run_folder import ReplayStore
from polyzero.training.trainer import Trainer

log = logging.getLogger(__name__)

PLAY_SIMS = {"patterns": 1000, "conv": 200, "dense": 200, OWN: 200}  # a bot's default
JOB_STEPS = 40  # a job makes the samples for at most this many steps, and weights are handed out twice as often
_MOST_DEEPENING = 16


class SearchTrainer(Trainer):
    """Workers rest only when the learner is more than two jobs behind."""

    _MOST_OWED, _PUBLISHED_EVERY = 2 * JOB_STEPS, JOB_STEPS // 2

    def _prepare(self) -> None:
        config, parent, before = self._config.learner, self._call.parent, self._before
        self._steps_a_sample = config.reuse / config.batch
        self._deepening = 1.0  # the factor on the scheduled simulations
        self._replay = Replay(self._game, config.capacity, config.window, self._learner.net.shape.unread)
        self._store = ReplayStore(self._run, self._replay)
        self._store.load(before.samples, parent)
        if before.steps:
            verb = "Forking" if parent else "Continuing"
            log.info("%s %s from step %d, with %d samples.", verb, parent or self._run, before.steps, len(self._replay))

    def save(self) -> None:
        """The samples go first, so that a checkpoint never counts on some that are missing."""
        self._store.save()
        super().save()

    @property
    def _play_sims(self) -> int:
        return PLAY_SIMS[self._learner.net.shape.kind]

    @property
    def _sims(self) -> int:
        first, last = self._config.search.sims, self._config.search.final_sims
        return round(self._deepening * first * (last / first) ** self._age)

    def _job(self) -> Job:
        exact = self._config.steps != UNLIMITED and not self._config.workers
        decisions = int(JOB_STEPS / self._steps_a_sample)
        return Job(next(self._tickets), self._sims, decisions, math.inf if exact else 1.0)

    def _keep(self, experience: Experience) -> None:
        self._replay.add(experience.samples)
        self._owed += len(experience.samples) * self._steps_a_sample

    def _next_batch(self) -> Batch:
        self._owed -= 1
        self._monitor.count("trained_samples", self._config.learner.batch)
        return self._replay.draw(self._config.learner.batch, self._rng)

    def _use_spare_time(self, actors: Actors) -> None:
        """Workers that outrun the learner search deeper. One may rest, since it shares a core with the learner."""
        if self._config.search.deepen:
            factor = 1.02 if actors.resting > 1 else 0.999
            self._deepening = min(max(self._deepening * factor, 1), _MOST_DEEPENING)

    def _figures(self) -> dict[str, float]:
        uses = self._learner.steps * self._config.learner.batch / max(self._replay.total, 1)
        return {
            "schedule/simulations": self._sims,
            "replay/samples": len(self._replay),
            "replay/uses_of_a_sample": uses,
        }
