"""A whole game in sequence form (von Stengel 1996).

An information state is a set of positions that their mover cannot tell apart, and a sequence is one of its moves. As
seats recall all that they did, a sequence stands for its seat's whole play so far. Sequence s below `players` is the
empty one of seat s.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polyzero.envs import VectorEnv
from polyzero.runtime import batch
from polyzero.runtime.game import Game
from polyzero.search.equilibrium.chance import Chance, TooLargeError
from polyzero.search.policy import Policy, information_states

MAX_POSITIONS = 1_000_000
_PROBES = 64  # random games, from which the size is guessed


class Level(NamedTuple):
    """The information states at one ply. Their sequences are numbered in a row."""

    states: np.ndarray  # [information states, bytes]: one position of each
    counts: np.ndarray  # [information states]: of legal moves
    firsts: np.ndarray  # [information states]: where each one's moves begin within `span`
    parents: np.ndarray  # [information states]: the mover's sequence that leads there
    span: slice  # of the sequences


class Nodes(NamedTuple):
    chance: np.ndarray  # [nodes]: the probability that chance plays its part in getting there
    sequences: np.ndarray  # [nodes, seats]


@dataclass(frozen=True)
class Tree:
    game: Game
    levels: list[Level]
    leaves: Nodes
    returns: np.ndarray  # [leaves, seats]
    positions: int

    @property
    def sequences(self) -> int:
        return self.levels[-1].span.stop if self.levels else self.game.players

    @property
    def information_states(self) -> int:
        return sum(len(level.states) for level in self.levels)

    def odds(self, policy_of: Callable[[np.ndarray], Policy]) -> np.ndarray:
        """[sequences]: the probability of each one's last move."""
        policies = [policy_of(level.states) for level in self.levels]
        return np.concatenate([np.ones(self.game.players), *(policy.odds[policy.legal] for policy in policies)])


def game_tree(
    game: Game, gigabytes: float = 2.0, most: int = MAX_POSITIONS, stop: Callable[[int], object] = lambda _: False
) -> Tree:
    """Walk a game with secrets, a ply at a time. `stop` is told the positions so far.

    Raises TooLargeError past `most` positions, if those of one ply would not fit in the memory, or if stopped.
    """
    too_many = TooLargeError(f"it has more than the limit of {most:,} positions")
    if _guessed_size(game) > 4 * most:
        raise too_many
    chance, levels, leaves, returns = Chance(game), list[Level](), list[Nodes](), list[np.ndarray]()
    states, odds = chance.outcomes(None)
    nodes, positions = Nodes(odds, np.tile(np.arange(game.players), (len(odds), 1))), len(odds)
    while True:
        over = game.fields(states)["over"]
        leaves.append(Nodes(nodes.chance[over], nodes.sequences[over]))
        returns.append(game.returns(states)[over])
        if over.all():
            return Tree(
                game, levels, Nodes(*map(np.concatenate, zip(*leaves, strict=True))), np.vstack(returns), positions
            )
        states, nodes = states[~over], Nodes(nodes.chance[~over], nodes.sequences[~over])
        level, members = _level(game, states, nodes, levels[-1].span.stop if levels else game.players)
        children = int(level.counts[members].sum())
        if positions + children > most:
            raise too_many
        if 3 * children * (game.dtype.itemsize + 4 * game.max_legal) > 1e9 * gigabytes:
            raise TooLargeError(f"its positions take more than the limit of memory={gigabytes:g} gigabytes")
        levels.append(level)
        states, nodes = _children(game, chance, states, nodes, level, members)
        if stop(positions := positions + len(states)):
            raise TooLargeError("the time ran out")


def _guessed_size(game: Game) -> float:
    """Knuth's estimate of the number of leaves, if chance had only one outcome."""
    env, rng, sizes = VectorEnv(game, _PROBES, auto_reset=False), np.random.default_rng(0), np.ones(_PROBES)
    while env.legal_counts.any() and sizes.max() < 1e30:
        sizes *= np.maximum(env.legal_counts, 1)
        env.step(env.random_moves(rng))
    return float(sizes.mean())


def _level(game: Game, states: np.ndarray, nodes: Nodes, first: int) -> tuple[Level, np.ndarray]:
    """With the information state of each position."""
    chosen, members = information_states(game, states)
    counts, parents = Policy.uniform(game, chosen).counts, np.empty(len(chosen), np.int64)
    parents[members] = nodes.sequences[np.arange(len(states)), game.movers(states)]
    return Level(chosen, counts, counts.cumsum() - counts, parents, slice(first, first + counts.sum())), members


def _children(
    game: Game, chance: Chance, states: np.ndarray, nodes: Nodes, level: Level, members: np.ndarray
) -> tuple[np.ndarray, Nodes]:
    """Every move is played in compiled code. Those that drew from the stream are played again, for all outcomes."""
    policy = Policy.uniform(game, states)
    if (policy.counts != level.counts[members]).any():
        raise TooLargeError("its legal moves depend on what the mover cannot see, as `polyzero check` will show")
    rows, offsets = np.nonzero(policy.legal)
    moves, sequences = policy.moves[rows, offsets].astype(np.int64), nodes.sequences[rows]
    sequences[np.arange(len(rows)), game.movers(states)[rows]] = (
        level.span.start + level.firsts[members[rows]] + offsets
    )
    after, streams = states[rows], np.zeros(len(rows), np.uint64)
    batch.step(game.engine, after, streams, policy.moves[rows], policy.counts[rows], moves)
    sure, drew = np.flatnonzero(streams == 0), np.flatnonzero(streams)
    listed = [chance.outcomes(states[rows[child]], moves[child], len(drew) - done) for done, child in enumerate(drew)]
    origins = np.concatenate([sure, np.repeat(drew, [len(odds) for _, odds in listed] or 0)])
    shares = np.concatenate([np.ones(len(sure)), *(odds for _, odds in listed)])
    children = np.vstack([after[sure], *(outcomes for outcomes, _ in listed)])
    return children, Nodes(nodes.chance[rows[origins]] * shares, sequences[origins])
