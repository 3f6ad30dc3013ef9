"""Where games start: a seed and a few random decisions, so that deterministic players still play many games."""

import math
from typing import NamedTuple

import numpy as np

from polyzero.envs import VectorEnv
from polyzero.jit.random import scramble, streams
from polyzero.runtime.game import Game
from polyzero.search.evaluators import RulesOnly
from polyzero.search.searcher import Searcher, Style

VARIETY = 10_000  # the default depth is the least that gives about this many openings
_SAMPLE = 64  # random games that show how soon a game branches
_ATTEMPTS = 6  # at each depth, before a shorter opening will do
_PROOF_SIMS = 96


class Opening(NamedTuple):
    seed: int
    moves: tuple[int, ...] = ()


def default_depth(game: Game) -> int:
    """Enough random decisions for variety, but no more than a quarter of a game. None if chance gives the variety.

    Nor any in a game with secrets, where a random move would mislead the players who try to read it.
    """
    if game.has_secrets:
        return 0
    env, rng = VectorEnv(game, _SAMPLE, seed=0, auto_reset=False), np.random.default_rng(0)
    if game.profile.random_play or len(np.unique(env.states, axis=0)) == _SAMPLE:
        return 0
    depth, variety = 0, 0.0
    while variety < math.log(VARIETY) and depth < math.ceil(game.profile.length / 4) and env.legal_counts.any():
        depth, variety = depth + 1, variety + np.log(env.legal_counts[env.legal_counts > 0]).mean()
        env.step(env.random_moves(rng))
    return depth


def round_seeds(seed: int, series: int, rounds: range) -> np.ndarray:
    """[rounds] uint64 below 2^53, which any reader of JSON keeps whole. Each depends on its round's number alone."""
    base = np.random.SeedSequence([seed, series]).generate_state(1, np.uint64)
    return streams(base + np.array(rounds, np.uint64)) >> np.uint64(11)


def random_openings(game: Game, seeds: np.ndarray, depth: int) -> list[Opening]:
    """An opening for each seed, drawn again if it ends the game or a short search proves who wins."""
    found = [Opening(seed) for seed in seeds.tolist()]
    wanted, attempt = np.arange(len(seeds)), 0
    while len(wanted) and depth:
        attempt += 1
        env = VectorEnv(game, len(wanted), seeds[wanted], auto_reset=False)
        moves = _play_at_random(env, scramble(streams(seeds[wanted]) ^ np.uint64(attempt)), depth)
        usable = _undecided(env)
        for row in np.flatnonzero(usable):
            found[wanted[row]] = Opening(int(seeds[wanted[row]]), tuple(moves[row].tolist()))
        wanted = wanted[~usable]
        if attempt % _ATTEMPTS == 0:
            depth = depth * 3 // 4
    return found


def _play_at_random(env: VectorEnv, dice: np.ndarray, depth: int) -> np.ndarray:
    """[games, depth]. Each game has its own `dice`, so its moves do not depend on the rest of the batch."""
    moves = np.zeros((env.games, depth), np.int64)
    for ply in range(depth):
        picks = streams(dice + np.uint64(ply)) % np.maximum(env.legal_counts, 1).astype(np.uint64)
        moves[:, ply] = np.where(env.legal_counts > 0, env.legal_moves[np.arange(env.games), picks], -1)
        env.step(moves[:, ply])
    return moves


def _undecided(env: VectorEnv) -> np.ndarray:
    """[games] bool."""
    usable = env.legal_counts > 0
    if usable.any() and not (env.game.spec.scored or env.game.has_secrets):
        summary = Searcher(env.game, RulesOnly(env.game), Style()).search(env.states[usable], _PROOF_SIMS)
        usable[np.flatnonzero(usable)] = ~(summary.proven & summary.values.any(axis=1))
    return usable
