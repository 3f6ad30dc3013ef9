"""What is measured: a game, with the network, the search and the jobs that training would give it."""

import math
from itertools import count

from polyzero.errors import UserError
from polyzero.network.bot_file import BotFile
from polyzero.network.kinds import OWN
from polyzero.network.shape import Shape
from polyzero.runtime.game import Game
from polyzero.selfplay.worker import Job, Weights
from polyzero.training.config import Settings
from polyzero.training.launch import require_playable, self_play
from polyzero.training.resolve import resolve


class Subject:
    """Settings not in `given` are those of a default run with one worker, so they are the same on any machine.

    The network is `bot`'s, or else an untrained one.
    """

    def __init__(self, game: Game, given: Settings, bot: BotFile | None = None) -> None:
        require_playable(game)
        given = given | {"workers": 1, "learner.threads": 1}
        if bot:
            bot.require_fit(game)
            if bot.info.kind == OWN:
                raise UserError(f"{bot.label}: bench times the built-in nets. A run's TensorBoard has its own speed.")
            given |= {"net.kind": bot.info.kind, "net.blocks": bot.info.blocks, "net.width": bot.info.width}
        self.game, self.config = game, resolve(given, {}, game, cores=1)
        # torch takes seconds to import, and a mistake in the command is reported without it.
        from polyzero.network.devices import torch_device
        from polyzero.network.export import Exporter
        from polyzero.training.pattern_learner import learner_for
        from polyzero.training.search_trainer import JOB_STEPS

        config, net = self.config, self.config.net
        self.plan = self_play(config)
        self.sims = round(math.sqrt(config.search.sims * config.search.final_sims))  # at mid-run
        self.batch, self.reuse = config.learner.batch, config.learner.reuse
        self.shape = Shape.of(game, net.kind, net.blocks, net.width, bot.info.design if bot else None)
        self.learner = learner_for(self.shape, config.learner, torch_device("cpu"), config.seed)
        self._export, self._tensors = Exporter(self.shape), self.learner.weights() | (bot.weights() if bot else {})
        self._job_decisions, self._numbers = int(JOB_STEPS * self.batch / self.reuse), count()

    def weights(self) -> Weights:
        """A new version each time, as nearly every job of a run gets. A worker must load it and empty its cache."""
        return Weights.of(next(self._numbers), self.shape, self._tensors, self._export, "cpu")

    def job(self) -> Job:
        return Job((self.config.seed, next(self._numbers)), self.sims, self._job_decisions, 1.0)

    def warm_up(self) -> Job:
        """A shallow job that takes a worker's games past their openings, and far enough for all to give samples."""
        return Job((self.config.seed, next(self._numbers)), 2, self.plan.games * self.plan.horizon, math.inf)
