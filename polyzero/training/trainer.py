"""The training loop: collect what the workers played, learn from it, hand out the new weights, and save."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from polyzero import __version__
from polyzero.cpu_time import cpu_time
from polyzero.network.bot_file import BotInfo
from polyzero.network.export import Exporter
from polyzero.network.kinds import OWN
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
from polyzero.training.examiner import Examiner
from polyzero.training.learner import Learner
from polyzero.training.monitor import Monitor
from polyzero.training.outcome import ClosingMatch, TrainedRun
from polyzero.training.replay import Replay
from polyzero.training.run_folder import ReplayStore

log = logging.getLogger(__name__)

PLAY_SIMS = {"patterns": 1000, "conv": 200, "dense": 200, OWN: 200}  # a bot's default
JOB_STEPS = 40  # a job makes the samples for at most this many steps, and weights are handed out twice as often
_FEWEST_USEFUL_STEPS = 100
_MOST_DEEPENING = 16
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


class Trainer:
    """One call of `train` on a run folder that it has to itself."""

    def __init__(self, config: TrainConfig, game: Game, learner: Learner, call: Call) -> None:
        """The `learner` is in the state that `call.before` describes. The call's clock starts when this is done."""
        self._config, self._game, self._learner, self._run = config, game, learner, Path(config.run)
        self._call, self._before, self._batch = call, call.before, config.learner.batch
        self._steps_a_sample = config.learner.reuse / self._batch
        self._rng = np.random.default_rng((config.seed, call.number))
        self._tickets = ((config.seed, call.number, number) for number in count(1))
        design = learner.net.shape.design
        self._replay = Replay(game, config.learner.capacity, config.learner.window, design.unread if design else ())
        self._store, self._export = ReplayStore(self._run, self._replay), Exporter(learner.net.shape)
        self._load_samples()
        self.counters = replace(self._before, commands=[*self._before.commands, call.command])
        self._owed, self._worker_cpu = 0.0, 0.0
        self._deepening = 1.0  # the factor on the scheduled simulations
        self._monitor = Monitor(self._run, learner.steps)
        self._monitor.describe(flattened(config.to_json()) | call.code, learner.steps)
        self._budget, self._seconds = training_budget(config, call.share), planned_seconds(config)
        style = Style(exploration=config.search.exploration, discount=config.search.discount)
        self._examiner = Examiner(game, style, config.evaluation, self._seconds)
        self._examiner.start_from(self._evaluator())
        self._began, self._cpu_began = time.monotonic(), cpu_time()

    def train(self, actors: Actors, interrupted: Callable[[], bool]) -> None:
        """Go on until the budget is used. Workers rest only when the learner is more than two jobs behind."""
        published, shared, saved, stage = -JOB_STEPS, None, time.monotonic(), self._stage
        self._cpu_began = cpu_time()  # starting Ray is no part of the training
        self.save()
        with Progress("Training", total=1) as progress:
            while self._share_used < 1 and not interrupted():
                while actors.room and self._owed < (2 * JOB_STEPS if self._config.workers else 1):
                    if self._learner.steps - published >= JOB_STEPS / 2:
                        published, shared = (
                            self._learner.steps,
                            actors.share(self._weights(self._config.selfplay_device)),
                        )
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
        """The samples go first, so that a checkpoint never counts on some that are missing."""
        counters, net, search = self.counters, self._learner.net.shape, self._config.search
        counters.steps, counters.samples = self._learner.steps, self._replay.total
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
            GameId.of(self._game), *sizes, PLAY_SIMS[net.kind], search.exploration, search.discount, origin, net.design
        )
        bot = self._export(self._learner.weights(), replace(info, keys=self._config.own_keys.get("net", {})).metadata())
        self._store.save()
        checkpoints.save(self._run, counters, self._learner.state(), bot, self._config.keep_states)
        log.debug("Saved %s", self._status())

    def _load_samples(self) -> None:
        parent, before = self._call.parent, self._before
        self._store.load(before.samples, parent)
        if before.steps:
            verb = "Forking" if parent else "Continuing"
            log.info("%s %s from step %d, with %d samples.", verb, parent or self._run, before.steps, len(self._replay))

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

    @property
    def _sims(self) -> int:
        first, last = self._config.search.sims, self._config.search.final_sims
        return round(self._deepening * first * (last / first) ** self._age)

    def _weights(self, device: str) -> Weights:
        learner, precision = self._learner, self._config.precision
        return Weights.of(learner.steps, learner.net.shape, learner.weights(), self._export, device, precision)

    def _evaluator(self) -> Evaluator:
        """For this process, which may lack the workers' device."""
        return self._weights(self._config.learner_device).evaluator(self._game)

    def _job(self) -> Job:
        exact = self._config.steps != UNLIMITED and not self._config.workers
        decisions = int(JOB_STEPS / self._steps_a_sample)
        return Job(next(self._tickets), self._sims, decisions, math.inf if exact else 1.0)

    def _take(self, experience: Experience) -> None:
        self._replay.add(experience.samples)
        self._owed += len(experience.samples) * self._steps_a_sample
        self.counters.games += len(experience.lengths)
        self.counters.simulations += experience.simulations
        self._worker_cpu += experience.cpu_seconds if self._config.workers else 0
        self._monitor.add_experience(experience)

    def _learn(self) -> None:
        """Take some of the steps that the samples so far have paid for."""
        deadline, stage = time.monotonic() + _SLICE_SECONDS, self._stage
        while self._owed >= 1 and self._share_used < 1 and time.monotonic() < deadline and self._stage == stage:
            self._monitor.add(self._learner.step(self._replay.draw(self._batch, self._rng), self._rate))
            self._monitor.count("trained_samples", self._batch)
            self._owed -= 1

    def _use_spare_time(self, actors: Actors) -> None:
        """Workers that outrun the learner search deeper. One may rest, since it shares a core with the learner."""
        if self._config.search.deepen:
            factor = 1.02 if actors.resting > 1 else 0.999
            self._deepening = min(max(self._deepening * factor, 1), _MOST_DEEPENING)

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
        uses = self._learner.steps * self._batch / max(self._replay.total, 1)
        schedule = {"learning_rate": self._rate * self._learner.peak_rate, "simulations": self._sims}
        self._monitor.add({f"schedule/{name}": value for name, value in schedule.items()})
        self._monitor.add({"replay/samples": len(self._replay), "replay/uses_of_a_sample": uses})
        self._monitor.flush(self._learner.steps)

    def _status(self) -> str:
        latest = self._monitor.latest
        parts = [f"step {self._learner.steps:,}", f"{self.counters.games:,} games"]
        if "loss/total" in latest:
            parts.append(f"{latest.get('speed/simulations_per_second', 0):,.0f} sims/s")
            terms = [f"{value:.2f}" for tag, value in latest.items() if tag.startswith("loss/")]
            parts.append(f"loss {' + '.join(terms[:-1] or terms)}")  # the last is their total
        parts += [
            f"{tag.partition('/')[2]} {value:+.2f}"
            for tag, value in latest.items()
            if tag.startswith("strength/") and tag != "strength/elo"
        ]
        return ", ".join(parts)
