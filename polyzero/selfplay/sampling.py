"""Self-play with no search, for games with secrets: moves are drawn from the policy, and judged by what followed.

All games begin together and are played to the end. At each ply, those that their mover cannot tell apart share one
evaluation and one sample. So a small game sends the learner a few hundred good estimates in place of many poor ones.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from polyzero.bots.players import Player
from polyzero.cpu_time import cpu_time
from polyzero.envs import VectorEnv
from polyzero.runtime import batch, secrets
from polyzero.runtime.game import Game
from polyzero.search.evaluators import Evaluator
from polyzero.search.policy import information_states, network_policy, sampled
from polyzero.selfplay.worker import Experience, Job, Weights

_MOST_WEIGHT = 10.0  # importance weights are products over a game, and a long one's could be huge


@dataclass(frozen=True)
class Sampling:
    """What stays the same through a run."""

    games: int  # in a job
    wander: float  # the chance that a move is random
    trace: float
    peeks: bool = False  # whether the net is shown every secret, to measure what they are worth

    def worker(self, game: Game) -> "Sampler":
        return Sampler(game, self)


def sample_dtype(game: Game, inputs: int) -> np.dtype:
    """An information state. Its moves were drawn by `odds`, which are padded with 0. `values` are from the mover."""
    per_move = [(name, kind, (game.max_legal,)) for name, kind in [("moves", "i4"), ("odds", "f4"), ("gains", "f4")]]
    return np.dtype([("observation", "f4", (inputs,)), *per_move, ("values", "f4", (game.players,)), ("weight", "f4")])


class _Ply(NamedTuple):
    """The net's decisions at one ply. An importance weight undoes the random moves that it is for."""

    samples: np.ndarray  # [information states], still without gains, and with the net's own values
    movers: np.ndarray  # [information states]
    earned: np.ndarray  # [information states, seats]: the returns so far
    games: np.ndarray  # [decisions]
    rows: np.ndarray  # [decisions]: of `samples`
    columns: np.ndarray  # [decisions]: of the move that was played
    ratios: np.ndarray  # [decisions]: the weight for that move
    reaches: np.ndarray  # [decisions]: and for all of the other seats' moves before it


class Sampler:
    """Plays a job's games. It is the same code in a Ray actor and in the trainer's own process."""

    def __init__(self, game: Game, plan: Sampling) -> None:
        self._game, self._plan = game, plan
        self._dtype = sample_dtype(game, secrets.full_size(game) if plan.peeks else game.observation_size)

    def __call__(self, job: Job, weights: Weights) -> Experience:
        began = cpu_time()
        experience = self.play(weights.evaluator(self._game), np.random.default_rng(job.ticket))
        return replace(experience, cpu_seconds=cpu_time() - began)

    def play(self, evaluator: Evaluator, rng: np.random.Generator, others: Player | None = None) -> Experience:
        """The net has every seat. Or it has one in each game, each seat in turn, and `others` has the rest."""
        game, env = self._game, VectorEnv(self._game, self._plan.games, int(rng.integers(2**63)), auto_reset=False)
        plies, reach = list[_Ply](), np.ones((env.games, game.players))
        while len(games := np.flatnonzero(env.legal_counts)):
            moves = np.full(env.games, batch.SKIP)
            if others:
                theirs = game.movers(env.states)[games] != games % game.players
                if theirs.any():
                    moves[games[theirs]] = others.choose(env.states[games[theirs]])
                games = games[~theirs]
            if len(games):
                plies.append(ply := self._decide(evaluator, env.states.take(games, axis=0), games, reach, rng))
                moves[games] = ply.samples["moves"][ply.rows, ply.columns]
            env.play(moves)
        _judge(plies, env.returns, self._plan.trace)
        samples = np.concatenate([np.zeros(0, self._dtype), *(ply.samples for ply in plies)])
        lengths, timeouts = (game.fields(env.states)[name].copy() for name in ("ply", "timeout"))
        counts = int(timeouts.sum()), env.games, int(lengths.sum()), 0, len(samples)
        return Experience(samples, env.returns, lengths, *counts, cpu_seconds=0.0)

    def _decide(
        self, evaluator: Evaluator, states: np.ndarray, games: np.ndarray, reach: np.ndarray, rng: np.random.Generator
    ) -> _Ply:
        """Draw a move in each of `games`, and bring `reach` [all games, seats] up to date."""
        game, plan = self._game, self._plan
        states, rows = (states, np.arange(len(states))) if plan.peeks else information_states(game, states)
        policy, values = network_policy(game, evaluator, states)
        odds = (1 - plan.wander) * policy.odds + plan.wander * policy.legal / policy.counts[:, None]
        samples, movers, columns = np.zeros(len(states), self._dtype), game.movers(states), sampled(odds, rows, rng)
        samples["observation"] = (secrets.full_observations if plan.peeks else secrets.observations)(game, states)
        samples["moves"], samples["odds"], samples["values"] = policy.moves, odds, values
        ratios, own = policy.odds[rows, columns] / odds[rows, columns], (games, movers[rows])
        reaches = reach[own]
        reach[games] = np.minimum(reach[games] * ratios[:, None], _MOST_WEIGHT)
        reach[own] = reaches
        return _Ply(samples, movers, game.returns(states), games, rows, columns, ratios, reaches)


def _judge(plies: list[_Ply], returns: np.ndarray, trace: float) -> None:
    """Fill in each sample's gains, value targets and weight, from the games' `returns` [games, seats].

    A move's gain is by how much it did better than the net expected. What followed it is a blend, by `trace`, of the
    result and the values at the same seat's later turns (TD(lambda)). Another seat's value would not do, as it knows
    nothing of this seat's secrets.
    """
    games, players = returns.shape
    # For each game and seat: the final returns as seen from its next turn, and the weight for the moves before that.
    ahead, between = np.repeat(returns, players, axis=0), np.ones((games, players))
    for ply in reversed(plies):
        samples, seats, (states, most) = ply.samples, ply.movers[ply.rows], ply.samples["odds"].shape
        order = np.arange(states)[:, None], (ply.movers[:, None] + np.arange(players)) % players
        totals, own = ply.earned.astype(float), ply.games * players + seats
        totals[order] += samples["values"]
        expected = totals[ply.rows]
        surprise = between.ravel()[own, None] * (ahead[own] - expected)
        ahead[own] = expected + trace * ply.ratios[:, None] * surprise
        between[ply.games] = np.minimum(between[ply.games] * ply.ratios[:, None], _MOST_WEIGHT)
        between.ravel()[own] = 1

        weights = np.bincount(ply.rows, ply.reaches, states) + 1e-30
        shares = ply.reaches / weights[ply.rows]
        gains = np.bincount(
            ply.rows * most + ply.columns, shares * surprise[np.arange(len(seats)), seats], states * most
        )
        errors = np.column_stack([np.bincount(ply.rows, shares * ply.ratios * one, states) for one in surprise.T])
        samples["gains"] = gains.reshape(states, most) / np.maximum(samples["odds"], 1e-30)
        samples["values"] += errors[order]
        samples["weight"] = np.sqrt(weights)  # between all games alike and all states alike, so that rare ones learn
