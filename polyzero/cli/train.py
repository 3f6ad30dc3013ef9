"""Learn a game from self-play. The same command again continues the run.

Example: polyzero train game=bug game.side=3 minutes=5 run=runs/bug

game= is a game's name or Python file, and game.OPTION=VALUE sets its options. net= (auto, conv, dense) and search=
(gumbel, puct) pick configs. A key with no default below is chosen from the game's size and the time given.
net=FILE.py, loss=FILE.py and optimizer=FILE.py are your own, and net.KEY=VALUE and so on go to them.

Hydra's flags: --cfg job prints the config, --config-dir DIR and --config-name NAME use configs of your own, and
--multirun trains every combination of values such as seed=1,2,3. It takes hydra/sweeper= and hydra/launcher=.
"""

import argparse
import os
import shlex
import sys
from typing import TYPE_CHECKING, Any, NoReturn

from polyzero import signals
from polyzero.cli.keys import pairs
from polyzero.cli.output import print_json, print_table
from polyzero.errors import UserError
from polyzero.training.config import TrainConfig

if TYPE_CHECKING:
    from polyzero.runtime.game import Game
    from polyzero.training.launch import Launch
    from polyzero.training.outcome import TrainedRun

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
    flags, rest = _Flags().parse_known_args(arguments)
    with signals.abrupt():  # until the trainer has something to save
        _train(flags, pairs(rest, positional="game"))


def _train(flags: argparse.Namespace, typed: list[tuple[str, str]]) -> None:
    import yaml

    from polyzero.training.config_files import ConfigFiles
    from polyzero.training.launch import Launch
    from polyzero.training.plugins import Plugins
    from polyzero.training.side_by_side import levelled, train_all
    from polyzero.training.sweep import sweep

    files = ConfigFiles(flags.config_dir, flags.config_name)
    plugins = Plugins.of(typed, files) if flags.multirun else None
    if plugins and plugins.searches and not flags.cfg:
        _print_search(*plugins.search())
        return
    jobs = sweep(plugins.overrides, files.groups) if plugins else {None: typed}
    launches = [Launch.of(job, files, label=label) for label, job in jobs.items()]
    if flags.cfg:
        print(yaml.safe_dump_all([launch.config.to_json() for launch in launches], sort_keys=False), end="")
        return
    if not plugins:
        _report(launches[0], launches[0].start(signals.Stop()))
        return
    (plugins.launch if plugins.launches else train_all)(levelled(launches), _report)
    if launches[0].config.format != "json":
        _suggest_comparing(launches)


def _suggest_comparing(launches: list["Launch"]) -> None:
    """Only the bots of one game can meet."""
    games = [launch.config.game | {"swap": launch.config.swap} for launch in launches]
    if len(games) > 1 and games.count(games[0]) == len(games):
        file = launches[0].game.path
        words = [str(launches[0].heritage.run.parent), *([f"game={os.path.relpath(file)}"] if file else [])]
        print(f"To see what helped: polyzero compare {shlex.join(words)} plot=sweep.png")


def _report(launch: "Launch", run: "TrainedRun") -> None:
    if launch.config.format == "json":
        print_json(run.to_json())
    else:
        _print(run, launch.game)
    if run.interrupted:
        sys.exit(130)


def _print_search(found: dict[str, Any], as_json: bool) -> None:
    import yaml

    if as_json:
        print_json(found)
    else:
        print(yaml.safe_dump(found, sort_keys=False), end="")


def _print(run: "TrainedRun", game: "Game") -> None:
    print(f"{run.run}: {run.steps:,} steps on {run.games:,} games, in {run.seconds / 60:.1f} minutes.")
    if run.interrupted:
        print("Stopped and saved. The same command continues the run.")
    elif run.results:
        thought = f" at {run.sims} simulations" if run.sims else ", with no search"
        print(f"\nThe bot{'' if game.has_secrets else thought}:")
        _print_matches(run, game)
        if game.has_secrets:
            name = shlex.quote(str(game.path or game.name))
            print(f"\nTo see how far it can be exploited: polyzero solve game={name} bot={shlex.quote(run.run)}")
    else:
        others = "random" if game.has_secrets else "mcts:1000,random"
        print(f"No time was left for matches. Try: polyzero arena players=[{run.run},{others}]")


def _print_matches(run: "TrainedRun", game: "Game") -> None:
    """Points are a share only where two players win, draw or lose against each other."""
    kind = game.kind
    duel = game.players == 2 and kind.payoff == "zero_sum" and not game.spec.scored
    points = duel and (kind.least_return, kind.most_return) == (-1, 1)
    show = (lambda value: f"{(value + 1) / 2:.0%}") if points else (lambda value: f"{value:.2f}")
    others = "playing" if game.players == 1 else "partner" if kind.payoff == "cooperative" else "opponent"
    rows = [[m.opponent, m.games, show(m.mean_return), f"{show(m.low)} to {show(m.high)}"] for m in run.results]
    print_table([others, "games", "points" if points else "mean return", "95% interval"], rows)
