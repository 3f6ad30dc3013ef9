"""Measure each stage's speed on one core, where self-play's time goes, and what workers on Ray make and cost.

Example: polyzero bench game=connect_four
         polyzero bench game=connect_four net.blocks=2 net.width=16 sims=32 workers=[1,2]

What is left out is as in a default run of `polyzero train` with one worker. Compile time is never counted.
"""

from dataclasses import dataclass, field
from typing import Any

from polyzero.cli.keys import GameKeys
from polyzero.cli.output import print_json, print_table
from polyzero.errors import UserError, clip, require_range
from polyzero.network.kinds import KINDS
from polyzero.settings import flattened, setting

MAX_WORKERS = 4096
RATES = {
    "steps": "environment steps",
    "observations": "observations",
    "rollouts": "rollouts of mcts:1000",
    "bare_simulations": "simulations with no network",
    "simulations": "simulations in self-play",
    "leaves": "  of which reach the network",
    "decisions": "decisions in self-play",
    "evaluations": "evaluations, the network alone",
    "training_samples": "training samples",
}
PARTS = {
    "network": "network",
    "tree_and_rules": "tree and rules",
    "observation": "observation",
    "new_weights": "loading new weights",
    "calls": "calling compiled code",
    "python": "Python and NumPy",
}


@dataclass
class NetKeys:
    kind: str | None = setting(None, "as in train", choices=KINDS)
    blocks: int | None = setting(None, "residual blocks", within=(0, 64))
    width: int | None = setting(None, "channels, or units of a dense layer", within=(1, 4096))


@dataclass
class RayKeys:
    address: str | None = setting(None, "a cluster for the workers to join")


@dataclass
class Keys(GameKeys):
    seconds: float = setting(10.0, "time to measure for, and as long again for each of workers=", within=(0.01, 3600))
    bot: str | None = setting(None, "play with this bot's network, or `shipped`, and not an untrained one")
    net: NetKeys = field(default_factory=NetKeys)
    sims: int | None = setting(None, "simulations a move", within=(1, 10_000))
    workers: tuple[int, ...] = setting((), "N or [N,M,...]: also run that many workers on Ray, with no learning")
    ray: RayKeys = field(default_factory=RayKeys)


def run(keys: Keys) -> None:
    _refuse_conflicts(keys)

    from polyzero.bench.subject import Subject
    from polyzero.bench.survey import survey, survey_rules
    from polyzero.bots.locate import read_bot, shipped_bot
    from polyzero.bots.specs import PlayerSpec, game_for
    from polyzero.runtime import faults

    bot = read_bot("bot", keys.bot) if keys.bot and keys.bot != "shipped" else None
    game = game_for(keys.game, keys.options, [PlayerSpec("bot", str(keys.bot), "bot", bot=bot)])
    if game.has_secrets and (keys.bot or keys.sims or any(keys.workers) or keys.net != NetKeys()):
        raise UserError(
            f"{game.name} has secrets and so no tree search, and bench measures only its rules. "
            "Leave out bot=, net.*, sims= and workers=."
        )
    if keys.bot == "shipped" and (bot := shipped_bot(game)) is None:
        raise UserError(f"bot=shipped: no bot ships for {game.name} with these options. Leave bot= out.")
    asked = {"seed": keys.seed, "search.sims": keys.sims, **flattened({"net": vars(keys.net)})}
    given = {key: value for key, value in asked.items() if value is not None}
    workers = [size for size in dict.fromkeys(keys.workers) if size]
    with faults.guarded(game):
        if game.has_secrets:
            figures = survey_rules(game, keys.seconds, keys.seed)
        else:
            figures = survey(Subject(game, given, bot), keys.seconds, workers, keys.ray.address)
    if keys.format == "json":
        print_json(figures)
    else:
        _print(figures)


def _refuse_conflicts(keys: Keys) -> None:
    for size in keys.workers:
        require_range("workers", size, 0, MAX_WORKERS)
    if keys.ray.address and not any(keys.workers):
        raise UserError(f"ray.address={clip(keys.ray.address)}: only workers use a cluster. Add workers=N.")
    for name, value in vars(keys.net).items():
        if keys.bot and value is not None:
            raise UserError(f"net.{name}={value}: bot={clip(keys.bot)} brings its own network. Leave one of them out.")


def _print(figures: dict[str, Any]) -> None:
    from polyzero.bench.hardware import in_words

    searched, found = "sims" in figures, figures["rates"]
    subject = (
        "a {net[kind]} net of {net[blocks]} x {net[width]}, {sims} simulations a move" if searched else "the rules"
    )
    print(f"{{game}}: {subject}, {{games_at_once}} games at once.".format(**figures))
    print(in_words(figures["hardware"]), end="\n\n")
    rates = [[label, *map(_rounded, found[name].values())] for name, label in RATES.items() if name in found]
    print_table(["in a CPU second", "median", "slowest repeat", "fastest repeat"], rates)
    if not searched:
        return
    print()
    shares = figures["self_play_shares"]
    print_table(["self-play's time", "share"], [[label, f"{shares[name]:.1%}"] for name, label in PARTS.items()])
    print(
        f"\nUsing each sample {figures['reuse']:g} times, "
        f"a learner on one core keeps up with {figures['workers_per_learner']:.1f} workers."
    )
    if figures["ray"]:
        _print_fleets(figures["ray"])


def _print_fleets(fleets: list[dict[str, float]]) -> None:
    print("\nOn Ray, in a second of wall time:")
    header = ["workers", "games", "samples", "simulations", "workers' CPU", "learner's CPU", "bytes in", "bytes out"]
    print_table(
        header,
        [
            [
                fleet["workers"],
                *(_rounded(fleet[name]) for name in ("games", "samples", "simulations")),
                f"{fleet['worker_cpu']:.2f} s",
                f"{1000 * fleet['learner_cpu']:.0f} ms",
                *(_rounded(fleet[name]) for name in ("sample_bytes", "weight_bytes")),
            ]
            for fleet in fleets
        ],
    )
    if any(fleet["worker_cpu"] < 0.85 * fleet["workers"] for fleet in fleets):
        print("Workers did not each have a free core, so these figures understate what they can do.")


def _rounded(number: float) -> str:
    """To three significant digits."""
    return f"{float(f'{number:.3g}'):,.10g}"
