"""Tell whether a change helped: strength against CPU time on one Elo scale, with intervals over the seeds.

Example: polyzero compare runs/sweep plot=sweep.png csv=sweep.csv

Make the runs with `polyzero train -m game=bug learner.reuse=1,4 seed=1,2,3 cpu_seconds=60 run=runs/sweep`.
Runs that differ only in their seed are one setting. Several runs or folders can be named, one after another.
"""

import dataclasses
import os

from polyzero.api.compare import Keys, compare
from polyzero.api.result import Result
from polyzero.cli.keys import parse
from polyzero.cli.output import print_json, print_table


def main(arguments: list[str]) -> None:
    folders = [word for word in arguments if os.path.isdir(word) or not ("=" in word or word.startswith("-"))]  # noqa: PTH112
    keys = parse(Keys, [word for word in arguments if word not in folders])
    found = compare(**dataclasses.asdict(dataclasses.replace(keys, runs=(*folders, *keys.runs))))
    (print_json if keys.format == "json" else _print)(found)


def _print(found: Result) -> None:
    rated, rows = found.measure == "elo", []
    show = ("{:+.0f}" if rated else "{:.3g}").format
    for one in found.settings:
        mean, low, high = (one.elo, one.elo_low, one.elo_high) if rated else (one.mean_return, one.low, one.high)
        gain = "" if one.gain_low is None else f"{show(one.gain_low)} to {show(one.gain_high)}"
        interval = f"{show(low)} to {show(high)}"
        rows.append([one.name, one.seeds, f"{one.cpu_seconds:.0f}", show(mean), interval, gain, one.verdict])
    measure = "Elo" if rated else "mean return"
    print_table(["setting", "seeds", "CPU seconds", measure, "95% interval", "over the baseline", "verdict"], rows)
    thought = f"{found.seconds:g} s" if found.seconds else f"{found.sims} simulations"
    print(f"\n{found.games:,} games at {thought} a move. Intervals are over the seeds.")
    if rated and found.scored:
        print("Elo counts who finishes ahead, and not by how much. `polyzero arena` gives the mean returns.")
    if any(one.seeds == 1 for one in found.settings):
        print("With one seed, an interval shows only the luck of the games, and not that of training.")
