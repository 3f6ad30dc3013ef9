"""The training loop: collect what the workers played, learn from it, hand out the new weights, and save."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from polyzero import __version__
from polyzero.cpu_time import cpu_time
from polyzero.network.bot_file import BotInfo
from polyzero.network.export import Exporter
from polyzero.progress import Progress
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.search.evaluators import Evaluator
from polyzero.search.searcher import Style
from polyzero.selfplay.actors import Actors
from polyzero.selfplay.worker import Experience, Job, Weights
from polyzero.settings import flattened
from polyzero.training import checkpoints
from polyzero.training.budget import Effort, planned_seconds, training_budget
from polyzero.training.checkpoints import Counters
from polyzero.training.config import UNLIMITED, TrainConfig
from polyzero.training.examiner import Examiner, MixedExaminer
from polyzero.training.learner import Learner
from polyzero.training.monitor import Monitor
from polyzero.training.outcome import ClosingMatch, TrainedRun

log = logging.getLogger(__name__)

_FEWEST_USEFUL_STEPS = 100
_SLICE_SECONDS = 0.25  # the learner looks in on the workers this often


@dataclass(frozen=True)
class Call:
    """What sets one call of `train` apart from the others on its run."""

    number: int
    command: str
    before: Counters
    share: float  # of the config's budget: less than 1 where a sweep makes up for a call that was cut short
    parent: Path | None  # the run whose samples a new fork takes
    code: dict[str, str]  # the names of the user's own parts


class Trainer(ABC):
    """One call of `train` on a run folder that it has to itself. A subclass says how samples are made and used."""

    _MOST_OWED = 1  # workers get jobs while the learner is fewer steps behind
    _PUBLISHED_EVERY = 1  # steps

    def __init__(self, config: TrainConfig, game: Game, learner: Learner, call: Call) -> None:
        """The `learner` is in the state that `call.before` describes. The call's clock starts when this is done."""
        self._config, self._game, self._learner, self._run = config, game, learner, Path(config.run)
        self._call, self._before = call, call.before
        self._rng = np.random.default_rng((config.seed, call.number))
        self._tickets = ((config.seed, call.number, number) for number in count(1))
        self._export = Exporter(learner.net.shape)
        self._prepare()
        self.counters = replace(self._before, commands=[*self._before.commands, call.command])
        self._owed, self._worker_cpu = 0.0, 0.0
        self._monitor = Monitor(self._run, learner.steps)
        self._monitor.describe(flattened(config.to_json()) | call.code, learner.steps)
        self._budget, self._seconds = training_budget(config, call.share), planned_seconds(config)
        style = Style(exploration=config.search.exploration, discount=config.search.discount)
        examiner = MixedExaminer if game.has_secrets else Examiner
        self._examiner = examiner(game, style, config.evaluation, self._seconds)
        self._examiner.start_from(self._evaluator())
        self._began, self._cpu_began = time.monotonic(), cpu_time()

    def train(self, actors: Actors, interrupted: Callable[[], bool]) -> None:
        """Go on until the budget is used."""
        published, shared, saved, stage = -self._PUBLISHED_EVERY, None, time.monotonic(), self._stage
        self._cpu_began = cpu_time()  # starting Ray is no part of the training
        self.save()
        with Progress("Training", total=1) as progress:
            while self._share_used < 1 and not interrupted():
                while actors.room and self._owed < (self._MOST_OWED if self._config.workers else 1):
                    if self._learner.steps - published >= self._PUBLISHED_EVERY:
                        weights = self._weights(self._learner.playing_weights(), self._config.selfplay_device)
                        published, shared = self._learner.steps, actors.share(weights)
                    actors.submit(self._job(), shared)
                for experience in actors.collect(timeout=0 if self._owed >= 1 else _SLICE_SECONDS):
                    self._take(experience)
                self._learn()
                self._use_spare_time(actors)
                if self._examiner.due:
                    self._examine(lambda: interrupted() or self._share_used >= 1)
                if self._monitor.due:
                    self._flush()
                if time.monotonic() - saved > self._config.save_seconds or self._stage > stage:
                    self.save()
                    saved, stage = time.monotonic(), self._stage
                progress.update(self._share_used, self._status())
        self.save()

    def finish(self, interrupted: Callable[[], bool]) -> TrainedRun:
        """Play the last matches, unless the run was interrupted."""
        sims, matches, stopped = 0, list[ClosingMatch](), interrupted()
        if not stopped and self._seconds and self._learner.steps < _FEWEST_USEFUL_STEPS:
            log.warning(
                "Only %d training steps fitted in the time. Run the command again to go on.", self._learner.steps
            )
        if not stopped:
            if (closing := self._config.closing).games:
                sims, results = closing.sims, self._examiner.fixed_final(self._evaluator(), closing, interrupted)
            else:
                seconds = self._examiner.allowance(self._seconds or self._spent.seconds)
                sims, results = self._examiner.final(self._evaluator(), seconds, interrupted)
            self._monitor.add({f"final/{name}": result.mean for name, result in results.items()})
            matches = [ClosingMatch(name, r.games, r.mean, r.low, r.high) for name, r in results.items()]
        self._flush()
        return TrainedRun(**asdict(self.counters), run=str(self._run), interrupted=stopped, sims=sims, results=matches)

    def save(self) -> None:
        counters, net, search = self.counters, self._learner.net.shape, self._config.search
        counters.steps = self._learner.steps
        total = self._spent.after(self._before)
        counters.seconds, counters.cpu_seconds = total.seconds, total.cpu_seconds
        counters.budgets = self._budgets_used
        origin = {
            "polyzero": __version__,
            "command": " && ".join(counters.commands),
            "steps": counters.steps,
            "games": counters.games,
        }
        origin |= {"seconds": round(counters.seconds, 1), "cpu_seconds": round(counters.cpu_seconds, 1)}
        origin |= {"init": counters.init} if counters.init else {}
        sizes = (net.kind, net.blocks, net.width)
        info = BotInfo(
            GameId.of(self._game), *sizes, self._play_sims, search.exploration, search.discount, origin, net.design
        )
        bot = self._export(self._learner.weights(), replace(info, keys=self._config.own_keys.get("net", {})).metadata())
        checkpoints.save(self._run, counters, self._learner.state(), bot, self._config.keep_states)
        log.debug("Saved %s", self._status())

    @abstractmethod
    def _prepare(self) -> None:
        """Get ready to keep samples, with any that earlier calls have left."""

    @abstractmethod
    def _job(self) -> Job: ...

    @abstractmethod
    def _keep(self, experience: Experience) -> None:
        """Add the steps that its samples pay for to `_owed`."""

    @abstractmethod
    def _next_batch(self) -> Any:
        """Take its step off `_owed`."""

    @abstractmethod
    def _figures(self) -> dict[str, float]:
        """For TensorBoard, by tag."""

    def _use_spare_time(self, actors: Actors) -> None:  # noqa: B027
        """Called once in each round of the loop."""

    @property
    def _play_sims(self) -> int:
        """The bot's default."""
        return 0

    @property
    def _spent(self) -> Effort:
        """By this call."""
        cpu_seconds = cpu_time() - self._cpu_began + self._worker_cpu
        return Effort(self._learner.steps - self._before.steps, time.monotonic() - self._began, cpu_seconds)

    @property
    def _share_used(self) -> float:
        return self._spent.share_of(self._budget) if self._call.share else 1

    @property
    def _budgets_used(self) -> float:
        return round(self._before.budgets + self._call.share * min(self._share_used, 1), 6)

    @property
    def _stage(self) -> int:
        """It goes up whenever one of the config's `saves` is due."""
        return self._config.saves and int(self._budgets_used * self._config.saves)

    @property
    def _age(self) -> float:
        """From 0 to 1 over the whole run, as far as it is planned. A further call stretches the schedule."""
        spent, planned = self._spent.after(self._before), self._budget.after(self._before)
        return spent.steps / planned.steps if self._config.steps != UNLIMITED else min(1, spent.share_of(planned))

    @property
    def _rate(self) -> float:
        """The share of the peak learning rate: level at first, then falling in a line."""
        return min(1, 0.03 + (1 - self._age) / 0.7)

    def _weights(self, tensors: dict[str, np.ndarray], device: str) -> Weights:
        learner, precision = self._learner, self._config.precision
        return Weights.of(learner.steps, learner.net.shape, tensors, self._export, device, precision)

    def _evaluator(self) -> Evaluator:
        """For this process, which may lack the workers' device."""
        return self._weights(self._learner.weights(), self._config.learner_device).evaluator(self._game)

    def _take(self, experience: Experience) -> None:
        self._keep(experience)
        self.counters.samples += len(experience.samples)
        self.counters.games += experience.games
        self.counters.simulations += experience.simulations
        self._worker_cpu += experience.cpu_seconds if self._config.workers else 0
        self._monitor.add_experience(experience)

    def _learn(self) -> None:
        """Take some of the steps that the samples so far have paid for."""
        deadline, stage = time.monotonic() + _SLICE_SECONDS, self._stage
        while self._owed >= 1 and self._share_used < 1 and time.monotonic() < deadline and self._stage == stage:
            self._monitor.add(self._learner.step(self._next_batch(), self._rate))

    def _examine(self, interrupted: Callable[[], bool]) -> None:
        """How much it costs depends on the machine's load, so it is kept off the CPU clock."""
        began = cpu_time()
        figures, gain = self._examiner.check(self._evaluator(), interrupted)
        self._cpu_began += cpu_time() - began
        if gain is not None:
            self.counters.elo += gain
            figures["strength/elo"] = self.counters.elo
        self._monitor.add(figures)

    def _flush(self) -> None:
        self._monitor.add({"schedule/learning_rate": self._rate * self._learner.peak_rate} | self._figures())
        self._monitor.flush(self._learner.steps)

    def _status(self) -> str:
        latest = self._monitor.latest
        parts = [f"step {self._learner.steps:,}", f"{self.counters.games:,} games"]
        if "loss/total" in latest:
            parts.append(f"{latest.get('speed/simulations_per_second', 0):,.0f} sims/s")
            terms = [f"{value:.2f}" for tag, value in latest.items() if tag.startswith("loss/")]
            parts.append(f"loss {' + '.join(terms[:-1] or terms)}")  # the last is their total
        parts += [
            f"{tag.partition('/')[2]} {value:{'.3f' if 'exploit' in tag else '+.2f'}}"
            for tag, value in latest.items()
            if tag.startswith("strength/") and tag != "strength/elo"
        ]
        return ", ".join(parts)
