"""All the figures of `polyzero bench`, as its JSON has them."""

from dataclasses import asdict
from typing import Any

from polyzero.bench import workloads
from polyzero.bench.breakdown import shares
from polyzero.bench.fleet import measure_fleet
from polyzero.bench.hardware import hardware
from polyzero.bench.subject import Subject
from polyzero.bench.timing import Rate, measure
from polyzero.envs import scattered
from polyzero.progress import Progress
from polyzero.runtime.game import Game

_GAMES = 1024  # in the environment's batch
_BREAKDOWN_SHARE = 0.2  # of the time


def survey(subject: Subject, seconds: float, workers: list[int], address: str | None) -> dict[str, Any]:
    """This process is measured for `seconds`, and then each number of `workers` for as long again."""
    rates, parts = _one_process(subject, seconds)
    fleets = [{"workers": size, **asdict(measure_fleet(subject, size, address, seconds))} for size in workers]
    return {
        "game": subject.game.name,
        "options": subject.game.options,
        "net": asdict(subject.config.net),
        "sims": subject.sims,
        "games_at_once": subject.plan.games,
        "batch": subject.batch,
        "reuse": subject.reuse,
        "rates": {name: asdict(rate) for name, rate in rates.items()},
        "self_play_shares": parts,
        "workers_per_learner": rates["training_samples"].median / (subject.reuse * rates["decisions"].median),
        "ray": fleets,
        "hardware": hardware(),
    }


def survey_rules(game: Game, seconds: float, seed: int) -> dict[str, Any]:
    """The figures that need no search, which are all that a game with secrets has."""
    with Progress("Measuring", 2) as progress:
        env = scattered(game, _GAMES, seed)
        rates = measure(workloads.steps(env, seed), seconds / 2)
        progress.update(1)
        rates |= measure(workloads.observations(env), seconds / 2)
    return {
        "game": game.name,
        "options": game.options,
        "games_at_once": _GAMES,
        "rates": {name: asdict(rate) for name, rate in rates.items()},
        "hardware": hardware(),
    }


def _one_process(subject: Subject, seconds: float) -> tuple[dict[str, Rate], dict[str, float]]:
    rates, done, seed = dict[str, Rate](), 0.0, subject.config.seed
    with Progress("Measuring", 1) as progress:
        env, self_play = scattered(subject.game, _GAMES, seed), workloads.self_play(subject)
        for share, work in (
            (0.05, workloads.steps(env, seed)),
            (0.05, workloads.observations(env)),
            (0.1, workloads.rollouts(subject.game, env.states.copy(), seed)),
            (0.1, workloads.bare_search(subject)),
            (0.3, self_play),
            (0.05, workloads.evaluations(subject, env)),
            (0.15, workloads.training(subject)),
        ):
            rates |= measure(work, share * seconds)
            progress.update(done := done + share)
        parts = shares(self_play, _BREAKDOWN_SHARE * seconds)
    return rates, _apportioned(parts, rates) if subject.shape.kind == "patterns" else parts


def _apportioned(parts: dict[str, float], rates: dict[str, Rate]) -> dict[str, float]:
    """A net inside the search cannot be timed from outside. The time there is split by what each part takes alone."""
    rate = {name: found.median for name, found in rates.items()}
    alone = {
        "tree_and_rules": rate["simulations"] / rate["bare_simulations"],
        "observation": rate["leaves"] / rate["observations"],
        "network": rate["leaves"] * max(1 / rate["evaluations"] - 1 / rate["observations"], 0),
    }
    return parts | {part: parts["tree_and_rules"] * share / sum(alone.values()) for part, share in alone.items()}
