"""Whole games of self-play as a NumPy archive, for other people's learners.

A run's replay buffer cannot serve: it holds parts of games, and blended value targets in place of their outcomes.
"""

import json
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from polyzero.envs import VectorEnv
from polyzero.progress import Progress
from polyzero.runtime import batch
from polyzero.runtime.game import Game

FORMAT = 1
_GAMES_AT_ONCE = 128
_BYTES_AT_ONCE = 2**24

#: From states to a move for each, and the probabilities [states, max legal] of the legal moves in their order.
Decide = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Games:
    """Samples are ordered by game and then by ply. They hold states, and legal moves only, to stay small."""

    game: Game
    numbers: np.ndarray  # [samples]: of the game
    states: np.ndarray  # [samples, bytes]
    moves: np.ndarray  # [samples]
    policies: list[np.ndarray]  # each as long as the legal moves are many
    seeds: np.ndarray  # [games]
    returns: np.ndarray  # [games, players], by seat
    timeouts: np.ndarray  # [games]


def play(game: Game, decide: Decide, games: int, seed: int) -> Games:
    """Play each game from the start to the end."""
    seeds = np.random.default_rng(seed).integers(2**53, size=games)
    steps, policies, ends = [], list[np.ndarray](), []
    with Progress("Playing", games) as progress:
        for first in range(0, games, _GAMES_AT_ONCE):
            some = seeds[first : first + _GAMES_AT_ONCE]
            env = VectorEnv(game, len(some), some, auto_reset=False)
            while len(rows := np.flatnonzero(env.legal_counts)):
                progress.update(first + env.games - len(rows), f"{len(policies):,} samples")
                moves, states = np.full(env.games, batch.SKIP), env.states[rows]
                moves[rows], odds = decide(states)
                steps.append((first + rows, states, moves[rows]))
                policies += [row[:count].copy() for row, count in zip(odds, env.legal_counts[rows], strict=True)]
                env.step(moves)
            ends.append(env.states)
    numbers, states, moves = map(np.concatenate, zip(*steps, strict=True))
    order, last = np.argsort(numbers, kind="stable"), np.concatenate(ends)
    samples = numbers[order], states[order], moves[order], [policies[index] for index in order]
    return Games(game, *samples, seeds, game.returns(last), game.fields(last)["timeout"])


def write(file: IO[bytes], played: Games, info: dict[str, Any]) -> None:
    """As docs/datasets.md has it. The wide arrays are made and compressed a part at a time."""
    game, count = played.game, len(played.states)
    movers = game.movers(played.states)
    from_the_mover = (movers[:, None] + np.arange(game.players)) % game.players
    narrow = {
        "moves": played.moves.astype(np.int32),
        "outcomes": played.returns[played.numbers[:, None], from_the_mover].astype(np.float32),
        "games": played.numbers.astype(np.int32),
        "plies": game.fields(played.states)["ply"],
        "movers": movers.astype(np.int8),
        "seeds": played.seeds.astype(np.uint64),
        "timeouts": played.timeouts,
        "info": np.array(json.dumps({"format": FORMAT, **info})),
    }
    wide = {
        "observations": (_observations, game.observation_size, np.float32),
        "policies": (_policies, game.actions, np.float32),
        "legal": (_legal, game.actions, np.bool_),
    }
    size = max(_BYTES_AT_ONCE // (4 * max(game.observation_size, game.actions)), 1)
    with zipfile.ZipFile(file, "w") as archive, Progress("Writing", len(wide) * count) as progress:

        def parts(make: Callable[[Games, slice], np.ndarray], done: int) -> Iterable[np.ndarray]:
            for first in range(0, count, size):
                progress.update(done * count + first)
                yield make(played, slice(first, first + size))

        for done, (name, (make, width, dtype)) in enumerate(wide.items()):
            _add(archive, name, (count, width), np.dtype(dtype), parts(make, done))
        for name, array in narrow.items():
            _add(archive, name, array.shape, array.dtype, [array])


def _add(archive: zipfile.ZipFile, name: str, shape: tuple[int, ...], dtype: np.dtype, parts: Iterable[Any]) -> None:
    entry = zipfile.ZipInfo(f"{name}.npy")  # with no date of its own, so that one seed gives one file
    entry.compress_type = zipfile.ZIP_DEFLATED
    with archive.open(entry, "w", force_zip64=True) as file:
        np.lib.format.write_array_header_1_0(file, {"descr": dtype.str, "fortran_order": False, "shape": shape})
        for part in parts:
            file.write(part.tobytes())


def _observations(played: Games, rows: slice) -> np.ndarray:
    game, states = played.game, played.states[rows]
    out = np.empty((len(states), game.observation_size), np.float32)
    batch.observe(game.engine, game.encoding, states, out)
    return out


def _policies(played: Games, rows: slice) -> np.ndarray:
    return _on_legal_moves(played, rows, np.concatenate(played.policies[rows]), np.float32)


def _legal(played: Games, rows: slice) -> np.ndarray:
    return _on_legal_moves(played, rows, True, np.bool_)


def _on_legal_moves(played: Games, rows: slice, values: Any, dtype: type) -> np.ndarray:
    """[samples, actions], with 0 for the others."""
    game, states = played.game, played.states[rows]
    moves, counts = np.zeros((len(states), game.max_legal), np.int32), np.zeros(len(states), np.int64)
    batch.legal(game.engine, states, moves, counts)
    samples, places = np.nonzero(np.arange(game.max_legal) < counts[:, None])
    out: np.ndarray = np.zeros((len(states), game.actions), dtype)
    out[samples, moves[samples, places]] = values
    return out
