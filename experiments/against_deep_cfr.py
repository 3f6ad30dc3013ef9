"""Exploitability against CPU time, for polyzero's defaults and for OpenSpiel's Deep CFR with its example's settings.

Example: taskset -c 0 python experiments/against_deep_cfr.py game=leduc seconds=[2,5,15] peer_seconds=[20,50,150]

It needs `pip install dm-tree`, which OpenSpiel's learners import.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyspiel
import torch
from open_spiel.python import policy
from open_spiel.python.pytorch.deep_cfr import DeepCFRSolver
from peers.script import run_script

import polyzero
from polyzero.cli.output import print_table
from polyzero.settings import setting

GAMES = {  # our name, and OpenSpiel's
    "kuhn_poker": (str(Path(__file__).parents[1] / "examples" / "kuhn_poker.py"), "kuhn_poker"),
    "leduc": ("leduc", "leduc_poker"),
    "liars_dice": ("liars_dice", "liars_dice"),
}
EXAMPLE = {  # open_spiel/python/examples/deep_cfr_pytorch.py
    "policy_network_layers": (64,),
    "advantage_network_layers": (64,),
    "num_traversals": 375,
    "learning_rate": 1e-3,
    "batch_size_advantage": 256,
    "batch_size_strategy": 256,
    "memory_capacity": 100_000,
    "policy_network_train_steps": 2500,
    "advantage_network_train_steps": 375,
}

Reading = tuple[float, float]  # CPU seconds, and the exploitability after them


@dataclass
class Keys:
    game: str = setting("leduc", "the game", choices=tuple(GAMES))
    seconds: tuple[float, ...] = setting((2.0, 5.0, 15.0), "the CPU time of each of our runs")
    peer_seconds: tuple[float, ...] = setting((20.0, 50.0, 150.0), "when Deep CFR's one run is measured")
    seed: int = setting(0, "of all runs", within=(0, 2**31))


class SteppedDeepCFR(DeepCFRSolver):
    """`solve` is one iteration. It leaves the average policy to `fit`, so that a reading pays for only one fit."""

    def _learn_strategy_network(self) -> None:
        pass

    def fit(self) -> None:
        self._reinitialize_policy_network()
        super()._learn_strategy_network()

    def legal_odds(self, state: pyspiel.State) -> dict[int, float]:
        """Its net leaves a little probability on illegal moves."""
        odds = {move: float(share) for move, share in self.action_probabilities(state).items()}
        return {move: share / sum(odds.values()) for move, share in odds.items()}


def deep_cfr(name: str, times: tuple[float, ...], seed: int) -> Iterator[Reading]:
    torch.set_num_threads(1)
    game, spent = pyspiel.load_game(name), 0.0
    solver = SteppedDeepCFR(game, num_iterations=1, seed=seed, **EXAMPLE)
    for seconds in sorted(times):
        began = time.process_time() - spent
        while (spent := time.process_time() - began) < seconds:
            solver.solve()
        solver.fit()
        total = time.process_time() - began
        table = policy.tabular_policy_from_callable(game, solver.legal_odds)
        yield total, pyspiel.exploitability(game, policy.python_policy_to_pyspiel_policy(table))


def ours(name: str, times: tuple[float, ...], seed: int) -> Iterator[Reading]:
    """A run for each reading, since the learning rate follows the budget."""
    for seconds in sorted(times):
        with tempfile.TemporaryDirectory() as folder:
            run = polyzero.train(name, run=f"{folder}/run", cpu_seconds=seconds, seed=seed, workers=0, evaluation=0)
            yield run.cpu_seconds, polyzero.solve(name, bot=run).exploitability


def main(keys: Keys) -> None:
    rows, (our_name, their_name) = [], GAMES[keys.game]
    learners = {
        "polyzero": ours(our_name, keys.seconds, keys.seed),
        "Deep CFR": deep_cfr(their_name, keys.peer_seconds, keys.seed),
    }
    for learner, readings in learners.items():
        for seconds, exploitability in readings:
            rows.append([learner, f"{seconds:.1f}", f"{exploitability:.4f}"])
            print(*rows[-1], file=sys.stderr)
    print_table(["learner", "CPU seconds", "exploitability"], rows)


if __name__ == "__main__":
    run_script(__doc__, Keys, main)
