"""Every setting of a run, as the trainer gets it: frozen, and with nothing left empty.

What a user asks for is a `Settings`, which holds only the keys that were given. `resolve` makes a config of it.
"""

import sys
from dataclasses import MISSING, asdict, dataclass
from functools import partial
from typing import Any

from polyzero.network.kinds import KINDS, OWN
from polyzero.settings import setting

#: Checked values by their dotted keys, such as `{"search.sims": 64}`.
Settings = dict[str, Any]

UNLIMITED = sys.maxsize
BUDGETS = ("minutes", "steps", "cpu_seconds")
#: The budget, the output and the machine. A continued run keeps every other setting.
KEYS_OF_THE_CALL = (
    *BUDGETS,
    *("run", "init", "fork", "swap", "evaluation", "save_seconds", "saves", "format"),
    *("closing.games", "closing.sims", "closing.opponent"),
    *("workers", "jobs", "learner.threads", "ray.address"),
    *("device", "precision", "learner.device", "selfplay.device", "selfplay.servers", "selfplay.gpus"),
)

#: A setting whose default is chosen in `defaults`.
_chosen = partial(setting, MISSING)


@dataclass(frozen=True, kw_only=True)
class NetConfig:
    kind: str = _chosen("tables inside the search, convolutional, dense, or net=FILE.py", choices=(*KINDS, OWN))
    blocks: int = _chosen("residual blocks", within=(0, 64))
    width: int = _chosen("channels, or units of a dense layer", within=(1, 4096))


@dataclass(frozen=True, kw_only=True)
class PartConfig:
    kind: str = setting("default", "polyzero's, or the one from a FILE.py", choices=("default", OWN))


@dataclass(frozen=True, kw_only=True)
class SearchConfig:
    rule: str = _chosen("how self-play picks moves at the root", choices=("gumbel", "puct"))
    sims: int = _chosen("simulations a move when the run begins", within=(1, 100_000))
    final_sims: int = _chosen("and when it ends; they grow by an even factor", within=(1, 100_000))
    deepen: bool = _chosen("add simulations while workers would rest; off if sims is given")
    candidates: int = setting(16, "gumbel: moves that the root considers", within=(2, 1024))
    value_weight: float = _chosen("gumbel: how far values move the policy (c_scale)", within=(0, 100))
    noise: float = _chosen("the scale of Gumbel noise, or the share of Dirichlet noise", within=(0, 1))
    exploration: float = _chosen("PUCT's constant", within=(0, 100))
    discount: float = _chosen("for each decision, in a game with a score", within=(0.01, 1))


@dataclass(frozen=True, kw_only=True)
class SelfPlayConfig:
    games: int = _chosen("games that a worker plays at once", within=(1, 8192))
    restart: float = _chosen("the share of games that begin at a stored position or a random opening", within=(0, 1))
    wander: float = _chosen("the chance of a random move, whose result no target uses", within=(0, 1))
    trace: float = _chosen("the share of a value target that comes from later play (lambda)", within=(0, 1))
    hint: float = _chosen("the share of it that comes from the game's `standing`, if it has one", within=(0, 1))
    horizon: int = setting(32, "a longer game is sent in parts of this many decisions", within=(2, 1024))
    int8: bool = setting(True, "has no effect, and is accepted for older configs")
    device: str = setting("", "where leaves are evaluated, if not on `device`")
    servers: int = setting(1, "inference servers, which batch all workers' leaves off the CPU", within=(1, 256))
    gpus: float = _chosen("that Ray gives to each server: 1 for cuda, and otherwise 0", within=(0, 1))


@dataclass(frozen=True, kw_only=True)
class LearnerConfig:
    batch: int = _chosen("samples in a step", within=(1, 65_536))
    reuse: float = _chosen("how often a sample is trained on, on average", within=(0.01, 1000))
    rate: float = _chosen("the peak learning rate", within=(0, 10))
    weight_decay: float = setting(0.03, "as in AdamW", within=(0, 10))
    value_weight: float = setting(1.5, "of the value loss against the policy loss", within=(0, 100))
    window: float = setting(0.4, "samples are drawn from this latest share of all", within=(0.001, 1))
    capacity: int = _chosen("and from at most this many", within=(1, 100_000_000))
    threads: int = _chosen("the learner's threads", within=(1, 1024))
    device: str = setting("", "where the net learns, if not on `device`")


@dataclass(frozen=True, kw_only=True)
class MagnetConfig:
    weight: float = setting(0.07, "with secrets: the pull toward a slow copy of the policy", within=(0, 100))
    pace: float = setting(0.02, "how far that copy follows at each step", within=(0, 1))
    entropy: float = setting(0.05, "the bonus for mixing moves, at first; it falls with the steps", within=(0, 100))


@dataclass(frozen=True, kw_only=True)
class ClosingConfig:
    games: int = _chosen("in each closing match; with 0 the time left decides all of it", within=(0, 100_000))
    sims: int = setting(32, "the bot's simulations in those games", within=(0, 100_000))
    opponent: str = _chosen("whom it meets after random; a sweeper maximizes its return in this match")


@dataclass(frozen=True, kw_only=True)
class RayConfig:
    address: str = setting("", "a cluster to join; otherwise Ray starts with the run")


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    game: dict[str, Any]  # its `name`, and its options
    swap: bool = _chosen("add the swap rule to a two-player game")
    run: str = _chosen("the run's folder, runs/GAME by default; one that exists is continued")
    minutes: float = _chosen("wall time of this call; 5 unless another budget is given", within=(0.001, 1_000_000))
    steps: int = _chosen("training steps of this call; repeats exactly with workers=0", within=(1, 10**9))
    cpu_seconds: float = _chosen("CPU time of this call's self-play and learning", within=(0.01, 10**9))
    seed: int = setting(0, "fixes all that is random", within=(0, 2**53))
    workers: int = _chosen("self-play actors; 0 plays in this process", within=(0, 4096))
    elastic: bool  # whether there is instead a worker for each of a cluster's CPUs, as they come and go
    device: str = setting("cpu", "where the network runs: cpu, cuda, cuda:N, mps, or torch (the CPU through torch)")
    precision: str = setting(
        "auto", "of torch's arithmetic; 16 bits on cuda", choices=("auto", "float32", "bfloat16", "float16")
    )
    jobs: int = setting(0, "a sweep's runs at once; with 0, as many as the cores allow", within=(0, 1000))
    init: str = setting("", "a bot whose weights start a new run; its board may be smaller")
    fork: str = setting("", "a run or checkpoint from which a new run goes on, with all its state and settings")
    evaluation: float = setting(0.08, "the share of the time spent on measuring strength", within=(0, 0.5))
    save_seconds: float = setting(20.0, "time between checkpoints", within=(0.01, 86_400))
    saves: int = setting(0, "further checkpoints, at even shares of the budget; 8 in a sweep", within=(0, 20))
    keep_states: int = setting(3, "so many of the latest checkpoints can be forked or continued", within=(3, 20))
    format: str = setting("table", "how results are printed", choices=("table", "json"))
    net: NetConfig
    loss: PartConfig
    optimizer: PartConfig
    own_keys: dict[str, dict[str, Any]]  # for each of those three that is the user's own, what its function is given
    search: SearchConfig
    selfplay: SelfPlayConfig
    learner: LearnerConfig
    magnet: MagnetConfig
    closing: ClosingConfig
    ray: RayConfig

    @property
    def learner_device(self) -> str:
        return self.learner.device or self.device

    @property
    def selfplay_device(self) -> str:
        return self.selfplay.device or self.device

    def to_json(self) -> dict[str, Any]:
        """As a run stores it and `--cfg job` prints it. It can be given again as a config."""
        data: dict[str, Any] = asdict(self) | {key: None for key in BUDGETS if getattr(self, key) == UNLIMITED}
        data["workers"] = None if data.pop("elastic") else self.workers
        data |= {part: {"kind": OWN, **keys} for part, keys in data.pop("own_keys").items()}
        for group in ("learner", "selfplay"):
            data[group]["device"] = data[group]["device"] or None
        paths = {"init": self.init or None, "fork": self.fork or None}
        return data | paths | {"ray": {"address": self.ray.address or None}}
