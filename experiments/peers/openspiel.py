"""OpenSpiel's search with random rollouts, which runs wholly in C++."""

from collections.abc import Iterator
from itertools import cycle

import pyspiel

from peers.exam import Exam
from polyzero.bench.timing import Work

GAME = pyspiel.load_game("connect_four")
_MEGABYTES = 1000


def rollout_work(exam: Exam, rollouts: int, exploration: float, solve: bool, seed: int) -> Work:
    bot, states = _bot(rollouts, exploration, solve, seed), cycle(list(_states(exam)))
    return lambda: {"rollouts": bot.mcts_search(next(states)).explore_count}


def optimal_share(exam: Exam, rollouts: int, exploration: float, seed: int) -> float:
    bot = _bot(rollouts, exploration, True, seed)
    return exam.score_columns(map(bot.step, _states(exam)))


def _bot(rollouts: int, exploration: float, solve: bool, seed: int) -> pyspiel.MCTSBot:
    judge = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=seed)
    return pyspiel.MCTSBot(GAME, judge, exploration, rollouts, _MEGABYTES, solve, seed, verbose=False)


def _states(exam: Exam) -> Iterator[pyspiel.State]:
    for history in exam.histories:
        state = GAME.new_initial_state()
        for move in history:
            state.apply_action(move)
        yield state
