"""Learn a game from self-play. The same command again continues the run.

Example: polyzero train game=bug game.side=3 minutes=5 run=runs/bug

game= is a game's name or Python file, and game.OPTION=VALUE sets its options. net= (auto, conv, dense) and search=
(gumbel, puct) pick configs. A key with no default below is chosen from the game's size and the time given.

Hydra's flags: --cfg job prints the config, --config-dir DIR and --config-name NAME use configs of your own, and
--multirun trains every combination of values such as seed=1,2,3.
"""

import argparse
import sys
import time
from dataclasses import asdict
from typing import Any, NoReturn

from polyzero import signals
from polyzero.cli.keys import pairs
from polyzero.cli.output import print_json, print_table
from polyzero.errors import UserError
from polyzero.training.config import TrainConfig

Keys = TrainConfig


class _Flags(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False, allow_abbrev=False)
        self.add_argument("--cfg", "-c", choices=["job"])
        self.add_argument("--resolve", action="store_true")
        self.add_argument("--config-dir", "-cd")
        self.add_argument("--config-name", "-cn", default="train")
        self.add_argument("--multirun", "-m", action="store_true")

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. --help lists the keys and flags.")


def main(arguments: list[str]) -> None:
    began = time.monotonic()
    flags, rest = _Flags().parse_known_args(arguments)
    with signals.abrupt():  # until the trainer has something to save
        _train(flags, pairs(rest, positional="game"), began)


def _train(flags: argparse.Namespace, overrides: list[tuple[str, str]], began: float) -> None:
    import yaml

    from polyzero.training.compose import sweep
    from polyzero.training.launch import Launch

    jobs = sweep(overrides) if flags.multirun else [(overrides, "")]
    launches = [Launch.of(job, flags.config_dir, flags.config_name, label) for job, label in jobs]
    if flags.cfg:
        print(yaml.safe_dump_all([asdict(launch.config) for launch in launches], sort_keys=False), end="")
        return
    for launch in launches:
        outcome = launch.start(began)
        _print(outcome, launch.config.format, launch.game.players)
        if outcome.interrupted:
            sys.exit(130)
        began = time.monotonic()


def _print(outcome: Any, format: str, players: int) -> None:
    counters, results = outcome.counters, outcome.results
    if format == "json":
        rows = [
            {"opponent": name, "games": r.games, "mean_return": r.mean, "low": r.low, "high": r.high}
            for name, r in results.items()
        ]
        print_json(
            {
                "run": str(outcome.run),
                **asdict(counters),
                "interrupted": outcome.interrupted,
                "sims": outcome.sims,
                "results": rows,
            }
        )
        return
    print(
        f"{outcome.run}: {counters.steps:,} steps on {counters.games:,} games, in {counters.seconds / 60:.1f} minutes."
    )
    if outcome.interrupted:
        print("Stopped and saved. The same command continues the run.")
    elif results:
        print(f"\nThe bot at {outcome.sims} simulations:")
        show = (lambda value: f"{(value + 1) / 2:.0%}") if players == 2 else (lambda value: f"{value:.2f}")
        table = [[name, r.games, show(r.mean), f"{show(r.low)} to {show(r.high)}"] for name, r in results.items()]
        print_table(["opponent", "games", "points" if players == 2 else "mean return", "95% interval"], table)
    else:
        print(f"No time was left for matches. Try: polyzero arena players=[{outcome.run},mcts:1000,random]")
