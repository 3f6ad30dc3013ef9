"""Starts or continues a run. All that a user can get wrong is checked before the run's folder is touched."""

import logging
import math
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polyzero import signals
from polyzero.bots.locate import checkpoints, read_bot
from polyzero.bots.specs import PlayerSpec
from polyzero.checker import quick_check
from polyzero.cluster import cores
from polyzero.errors import UserError
from polyzero.network.patterns.layout import Design
from polyzero.network.shape import Shape
from polyzero.runtime import faults
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.search.searcher import Style
from polyzero.selfplay.actors import start_actors
from polyzero.selfplay.inference import Servers
from polyzero.selfplay.sampling import Sampling
from polyzero.selfplay.worker import SelfPlay
from polyzero.settings import flattened
from polyzero.training import run_folder
from polyzero.training.checkpoints import Counters, latest_counters, load_fork, load_latest
from polyzero.training.config import Settings, TrainConfig
from polyzero.training.config_files import ConfigFiles
from polyzero.training.heritage import Heritage
from polyzero.training.outcome import TrainedRun
from polyzero.training.own_code import PARTS, OwnCode, from_objects
from polyzero.training.precompile import precompiling
from polyzero.training.request import Overrides, compose_request
from polyzero.training.resolve import resolve
from polyzero.training.run_folder import Manifest

if TYPE_CHECKING:  # they import torch, which takes seconds, and a mistake in the request is reported without it
    from polyzero.training.learner import Learner
    from polyzero.training.trainer import Call

log = logging.getLogger(__name__)

_FOR_SEARCH = (
    *("search.", "closing.sims", "selfplay.hint", "selfplay.horizon", "selfplay.restart"),
    *("learner.reuse", "learner.window", "learner.capacity", "learner.weight_decay"),
)


@dataclass(frozen=True)
class Launch:
    """A run that is ready to start: its game is loaded, and its config is checked and complete."""

    config: TrainConfig
    heritage: Heritage
    code: OwnCode
    command: str
    goal: int | None = None  # the budgets that a sweep's run is to have had in all. Otherwise it gets one more

    @classmethod
    def of(
        cls,
        overrides: Overrides,
        files: ConfigFiles | None = None,
        game: Game | None = None,
        label: str | None = None,
        objects: Mapping[str, Any] | None = None,
    ) -> "Launch":
        """A `game` and the `objects` stand in for what the request names. A sweep's job has its folder's `label`."""
        parts = from_objects(objects or {})
        request = compose_request(overrides, files or ConfigFiles(), parts)
        heritage, given = Heritage.of(request, game, label or ""), request.settings
        heritage.require_same(given | request.own_keys)
        require_playable(heritage.game)
        code = heritage.own_code(request, parts)
        given = given | {"run": str(heritage.run)}
        config = resolve(given, heritage.settings, heritage.game, cores(), code, swept=label is not None)
        _check(config, given, heritage.game)
        return cls(config, heritage, code, _command(overrides, parts))

    @property
    def game(self) -> Game:
        return self.heritage.game

    @property
    def share(self) -> float:
        """Of the config's budget, as the run now stands: a scheduler may stop a job, and start it again."""
        return 1.0 if self.goal is None else max(0.0, self.goal - latest_counters(self.heritage.run).budgets)

    def start(self, stop: signals.Stop) -> TrainedRun:
        """Train until the budget is used or a signal asks to `stop`."""
        config, game, run = self.config, self.game, self.heritage.run
        workers = 0 if not self.share else None if config.elastic else config.workers
        with ExitStack() as stack:
            with faults.guarded(game), precompiling(game):
                from polyzero.training.learner import torch_restored
                from polyzero.training.policy_trainer import PolicyTrainer
                from polyzero.training.search_trainer import SearchTrainer

                stack.enter_context(torch_restored())
                learner = self._learner()
                learner.precompile(game)
                servers = self._servers(learner.net.shape)
            with run_folder.claimed(run), faults.guarded(game):
                call = self._begin(learner)
                with run_folder.logged(run):
                    net = f"a {config.net.kind} net of {config.net.blocks} x {config.net.width}"
                    staff = "the cluster's" if config.elastic else workers
                    log.info("Training %s in %s: %s, %s workers.", game.name, run, self.code.get("net", net), staff)
                    trainer = (PolicyTrainer if game.has_secrets else SearchTrainer)(config, game, learner, call)
                    plan = sampling(config) if game.has_secrets else self_play(config)
                    actors = start_actors(game, plan, workers, config.ray.address, servers)
                    with stop.deferred(), actors as started:
                        trainer.train(started, stop.asked)
                        outcome = trainer.finish(stop.asked)
        return replace(outcome, interrupted=stop.asked())

    def _begin(self, learner: "Learner") -> "Call":
        """Restore the learner, and record the call. A fork counts on from its parent, and so has new seeds."""
        from polyzero.training.trainer import Call

        run, init = self.heritage.run, self.heritage.init
        latest = load_latest(run)
        fork = None if latest else self.heritage.fork
        before, tensors = load_fork(fork) if fork else latest or (Counters(init=init.info.origin if init else {}), {})
        learner.restore(tensors, before.steps)
        number = 1 + max(
            (one.calls for one in (run_folder.read_manifest(run), self.heritage.manifest) if one), default=0
        )
        code = {key: part.to_json() for key, part in self.code.items()}
        run_folder.write_manifest(run, Manifest(GameId.of(self.game), self.config.to_json(), number, code))
        share = 1.0 if self.goal is None else max(0.0, self.goal - before.budgets)
        names = {key: part.name for key, part in self.code.items()}
        return Call(number, self.command, before, share, fork and fork.parents[1], names)

    def _learner(self) -> "Learner":
        from polyzero.network.devices import torch_device
        from polyzero.training.own_net import own_shape
        from polyzero.training.pattern_learner import learner_for
        from polyzero.training.policy_learner import PolicyLearner
        from polyzero.training.transfer import transferred

        config, init = self.config, self.heritage.init
        device = torch_device(config.learner_device, "learner.device" if config.learner.device else "device")
        if "net" in self.code:
            shape = own_shape(self.code["net"], self.game, config.seed)
        else:
            shape = Shape.of(self.game, config.net.kind, config.net.blocks, config.net.width, self._design())
        if self.game.has_secrets:
            learner: Learner = PolicyLearner(shape, config.learner, config.magnet, device, config.seed, self.code)
        else:
            learner = learner_for(shape, config.learner, device, config.seed, self.code, config.precision)
        if init:
            learner.start_from(transferred(init, self.game, shape, learner.weights()))
        return learner

    def _design(self) -> Design | None:
        """That of the pattern net which the run continues or starts from."""
        run, fork, init = self.heritage.run, self.heritage.fork, self.heritage.init
        if init:
            return init.info.design
        continued = self.config.net.kind == "patterns" and (fork or checkpoints(run))
        return read_bot("fork" if fork else "run", fork or run).info.design if continued else None

    def _servers(self, shape: Shape) -> Servers | None:
        """Only a cluster may have a device that this machine lacks."""
        from polyzero.network.devices import torch_device

        config, device = self.config, self.config.selfplay_device
        servers = Servers(config.selfplay.servers, config.selfplay.gpus, shape, device, config.precision)
        if not config.ray.address:
            key = "selfplay.device" if config.selfplay.device else "device"
            torch_device(device, key)
            if device == "cuda" and config.workers and servers.gpus:
                torch_device(f"cuda:{math.ceil(servers.count * servers.gpus) - 1}", f"the last server's {key}")
        return None if device == "cpu" or shape.kind == "patterns" else servers


def self_play(config: TrainConfig) -> SelfPlay:
    """The part of a config that workers get."""
    search, games = config.search, config.selfplay
    style = Style(
        search.rule, search.exploration, search.candidates, search.value_weight, search.noise, search.discount
    )
    return SelfPlay(style, games.games, games.horizon, games.wander, games.trace, games.hint, games.restart)


def sampling(config: TrainConfig) -> Sampling:
    """The same in a game with secrets."""
    return Sampling(config.selfplay.games, config.selfplay.wander, config.selfplay.trace)


def require_playable(game: Game) -> None:
    with faults.guarded(game):
        if game.path:
            quick_check(game)
        if not game.profile.length:
            raise UserError(
                f"game={faults.label(game)}: with these options it is over before the first move, "
                "so there is nothing to learn. Start from an unfinished position."
            )


def _check(config: TrainConfig, given: Settings, game: Game) -> None:
    """Refuse settings that do not go together, and warn of those that nothing would read."""
    if config.net.kind == "patterns":
        for key in ("device", "learner.device", "selfplay.device", "precision"):
            if (value := given.get(key) or "cpu") not in ("cpu", "torch", "auto", "float32"):
                raise UserError(
                    f"{key}={value}: a pattern net runs inside the search, on the CPU. Did you mean net=conv?"
                )
    if config.selfplay_device.startswith("cuda:") and config.selfplay.gpus:
        raise UserError(
            f"selfplay.gpus={config.selfplay.gpus:g}: Ray then picks the GPU, so write cuda with no number."
        )
    if game.has_secrets and config.loss.kind != "default":
        raise UserError(
            f"loss=: {game.name} has secrets, so it is learned with no search, and has no targets for a loss."
        )
    if idle := [key for key in given if key.startswith(_FOR_SEARCH if game.has_secrets else "magnet.")]:
        way = "has secrets, so it is learned with no search" if game.has_secrets else "has no secrets"
        usual = flattened(resolve({}, {}, game, cores()).to_json())  # a printed config has every key
        if idle := [key for key in idle if given[key] != usual[key]]:
            log.warning("%s %s, and nothing reads %s.", game.name, way, ", ".join(idle))
    if config.closing.games:
        PlayerSpec.parse("closing.opponent", config.closing.opponent).build(game)
    if "optimizer" in config.own_keys and given.keys() & {"learner.rate", "learner.weight_decay"}:
        log.warning("learner.rate and learner.weight_decay do not reach your optimizer. Write optimizer.KEY=VALUE.")


def _command(overrides: Overrides, objects: OwnCode) -> str:
    """The command as a bot file keeps it. Bots are shared, so paths are cut to their last part."""
    paths = ("game", "init", "fork", "closing.opponent", *PARTS, *(f"{part}.file" for part in PARTS))
    kept = [
        (key, Path(text).name if key in paths else text)
        for key, text in overrides
        if key not in ("run", "format", "ray.address")
    ]
    return " ".join(["polyzero train", *(f"{key}={text}" for key, text in kept), *map(str, objects.values())])
