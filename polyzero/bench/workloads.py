"""A piece of work for each stage, to be timed in this process."""

from dataclasses import replace
from itertools import cycle

import numpy as np

from polyzero.bench.subject import Subject
from polyzero.bench.timing import Work
from polyzero.bots.specs import ROLLOUT_STYLE
from polyzero.envs import VectorEnv, scattered
from polyzero.runtime.game import Game
from polyzero.search.evaluators import Rollouts, RulesOnly
from polyzero.search.searcher import Searcher, Style
from polyzero.selfplay.worker import Worker
from polyzero.training.replay import Replay

ROLLOUTS = 1000


def steps(env: VectorEnv, seed: int) -> Work:
    rng = np.random.default_rng(seed)
    return lambda: {"steps": len(env.step(env.random_moves(rng)).finished)}


def observations(env: VectorEnv) -> Work:
    return lambda: {"observations": len(env.observe())}


def rollouts(game: Game, states: np.ndarray, seed: int) -> Work:
    """The player `mcts:1000`, on one of `states` after another."""
    searcher, roots = Searcher(game, Rollouts(game), ROLLOUT_STYLE, seed), cycle(states)
    return lambda: {"rollouts": int(searcher.search(next(roots)[None], ROLLOUTS).visits.sum())}


def bare_search(subject: Subject) -> Work:
    """Self-play's search with no network: equal priors, and a value of 0 for every unfinished position."""
    env = scattered(subject.game, subject.plan.games, subject.config.seed)
    searcher = Searcher(subject.game, RulesOnly(subject.game), subject.plan.style, subject.config.seed)

    def decide() -> dict[str, int]:
        found = searcher.search(env.states, subject.sims, skip_forced=True)
        env.step(found.best)
        return {"bare_simulations": int(found.visits.sum())}

    return decide


def self_play(subject: Subject) -> Work:
    """A worker's jobs. Only simulations that were run count: a proven position or a forced move needs few or none."""
    worker, model = Worker(subject.game, subject.plan), subject.weights()
    worker(subject.warm_up(), model)

    def play() -> dict[str, int]:
        nonlocal model
        model = replace(model, version=model.version + 1)
        experience = worker(subject.job(), model)
        return {
            "simulations": experience.simulations,
            "leaves": experience.evaluations,
            "decisions": experience.decisions,
        }

    return play


def evaluations(subject: Subject, env: VectorEnv) -> Work:
    """The network with its observations, on as many unrelated positions at once as self-play has games."""
    states, evaluator = env.states[: subject.plan.games], subject.weights().evaluator(subject.game)
    searcher = Searcher(subject.game, evaluator, Style())

    def evaluate() -> dict[str, int]:
        before = searcher.evaluations
        searcher.use(evaluator)  # which empties the cache
        searcher.search(states, 0)
        return {"evaluations": searcher.evaluations - before}

    return evaluate


def training(subject: Subject) -> Work:
    """Drawing a batch from the replay buffer, and a step of the learner on one thread."""
    samples = Worker(subject.game, subject.plan)(subject.warm_up(), subject.weights()).samples
    replay = Replay(subject.game, len(samples), 1.0, subject.shape.unread)
    rng = np.random.default_rng(subject.config.seed)
    replay.add(samples)

    def learn() -> dict[str, int]:
        subject.learner.step(replay.draw(subject.batch, rng), 1.0)
        return {"training_samples": subject.batch}

    return learn
