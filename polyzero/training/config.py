"""Every setting of a run. One that is left empty is chosen from the game's size and the time given, in `defaults`."""

from dataclasses import dataclass, field
from typing import Any

from polyzero.settings import setting


@dataclass
class NetConfig:
    kind: str | None = setting(None, "convolutional, or dense", choices=("conv", "dense"))
    blocks: int | None = setting(None, "residual blocks", within=(0, 64))
    width: int | None = setting(None, "channels, or units of a dense layer", within=(1, 4096))


@dataclass
class SearchConfig:
    rule: str = setting("gumbel", "how self-play picks moves at the root", choices=("gumbel", "puct"))
    sims: int | None = setting(None, "simulations a move when the run begins", within=(1, 100_000))
    final_sims: int | None = setting(None, "and when it ends; they grow by an even factor", within=(1, 100_000))
    deepen: bool | None = setting(None, "add simulations while workers would rest; off if sims is given")
    candidates: int = setting(16, "gumbel: moves that the root considers", within=(2, 1024))
    value_weight: float | None = setting(None, "gumbel: how far values move the policy (c_scale)", within=(0, 100))
    noise: float = setting(1.0, "the scale of Gumbel noise, or the share of Dirichlet noise", within=(0, 1))
    exploration: float = setting(1.5, "PUCT's constant", within=(0, 100))
    discount: float | None = setting(None, "for each decision, in a game with a score", within=(0.01, 1))


@dataclass
class SelfPlayConfig:
    games: int | None = setting(None, "games that a worker plays at once", within=(1, 8192))
    wander: float | None = setting(None, "the chance of a random move, whose result no target uses", within=(0, 1))
    trace: float = setting(0.8, "the share of a value target that comes from later play (lambda)", within=(0, 1))
    hint: float | None = setting(
        None, "the share of it that comes from the game's `standing`, if it has one", within=(0, 1)
    )
    horizon: int = setting(32, "a longer game is sent in parts of this many decisions", within=(2, 1024))
    int8: bool = setting(True, "on a CPU, round convolutions to 8 bits, which about doubles their speed")


@dataclass
class LearnerConfig:
    batch: int | None = setting(None, "samples in a step", within=(1, 65_536))
    reuse: float | None = setting(None, "how often a sample is trained on, on average", within=(0.01, 1000))
    rate: float = setting(0.004, "the peak learning rate", within=(0, 10))
    weight_decay: float = setting(0.03, "as in AdamW", within=(0, 10))
    value_weight: float = setting(1.5, "of the value loss against the policy loss", within=(0, 100))
    window: float = setting(0.4, "samples are drawn from this latest share of all", within=(0.001, 1))
    capacity: int | None = setting(None, "and from at most this many", within=(1, 100_000_000))
    threads: int | None = setting(None, "torch's threads", within=(1, 1024))


@dataclass
class RayConfig:
    address: str | None = setting(None, "a cluster to join; otherwise Ray starts with the run")


@dataclass
class TrainConfig:
    game: dict[str, Any] = field(default_factory=dict)  # its `name`, and its options
    swap: bool | None = setting(None, "add the swap rule to a two-player game")
    run: str | None = setting(None, "the run's folder, runs/GAME by default; one that exists is continued")
    minutes: float | None = setting(None, "wall time of this call; 5 unless steps is given", within=(0.001, 1_000_000))
    steps: int | None = setting(None, "training steps of this call; repeats exactly with workers=0", within=(1, 10**9))
    seed: int = setting(0, "fixes all that is random", within=(0, 2**53))
    workers: int | None = setting(None, "self-play actors; 0 plays in this process", within=(0, 4096))
    device: str = setting("cpu", "where the network runs: cpu, cuda, cuda:N, mps, or torch (the CPU through torch)")
    init: str | None = setting(None, "a bot whose weights start a new run; its board may be smaller")
    evaluation: float = setting(0.08, "the share of the time spent on measuring strength", within=(0, 0.5))
    save_seconds: float = setting(20.0, "time between checkpoints", within=(0.01, 86_400))
    format: str = setting("table", "how results are printed", choices=("table", "json"))
    net: NetConfig = field(default_factory=NetConfig)
    search: SearchConfig = field(default_factory=SearchConfig)
    selfplay: SelfPlayConfig = field(default_factory=SelfPlayConfig)
    learner: LearnerConfig = field(default_factory=LearnerConfig)
    ray: RayConfig = field(default_factory=RayConfig)
