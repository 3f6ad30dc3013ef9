"""Plays games in this process: a batch of them, or as many as fit in the time."""

import math
import time
from collections.abc import Callable, Sequence
from itertools import chain, cycle, zip_longest
from typing import NamedTuple

import numpy as np

from polyzero.bots.outside import Forfeited, OutsidePlayer
from polyzero.bots.players import Player
from polyzero.envs import VectorEnv
from polyzero.jit.random import streams
from polyzero.runtime.batch import SKIP
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.runtime.records import Forfeit
from polyzero.tournaments.clock import Clock, Stop
from polyzero.tournaments.forfeits import forfeited_returns
from polyzero.tournaments.openings import default_depth, random_openings, round_seeds
from polyzero.tournaments.statistics import Estimate, estimate

_GAMES_AT_ONCE = 512
_BATCH_SHARE = 0.8  # of the time left, for which a batch is sized
_NO_LIMIT = Clock()


class Fixture(NamedTuple):
    """A game to be played."""

    seed: int
    opening: Sequence[int]  # the first moves, by number
    players: Sequence[Player | OutsidePlayer]  # by seat


class Played(NamedTuple):
    """Finished games, in the order of their fixtures."""

    seeds: np.ndarray  # [games]
    moves: list[np.ndarray]  # each game's, from the start
    returns: np.ndarray  # [games, seats]
    timeouts: np.ndarray  # [games] bool
    states: np.ndarray  # [games, bytes]: where each ended
    forfeits: Sequence[Forfeit | None] = ()

    @classmethod
    def joined(cls, parts: Sequence["Played"]) -> "Played":
        seeds, moves, *arrays, forfeits = zip(*parts, strict=True)
        returns, timeouts, states = map(np.concatenate, arrays)
        return cls(np.concatenate(seeds), list(chain(*moves)), returns, timeouts, states, list(chain(*forfeits)))


def play_games(game: Game, fixtures: Sequence[Fixture], stop: Stop | None = None) -> Played | None:
    """Play one or more fixtures to the end. `stop` is asked between moves, and if it says so there is no result."""
    parts = []
    for first in range(0, len(fixtures), _GAMES_AT_ONCE):
        with game.blamed():
            part = _play_together(game, fixtures[first : first + _GAMES_AT_ONCE], stop)
        if part is None:
            return None
        parts.append(part)
    return Played.joined(parts)


def timed_match(
    game: Game, fixtures: Callable[[range], Sequence[Fixture]], rounds: int, clock: Clock, first_batch: int = 4
) -> Played | None:
    """Up to `rounds` rounds, whose games `fixtures` lists. None if not even the `first_batch` of them ended in time.

    Each batch of rounds is sized by the speed of the one before. It counts whole or not at all, since the games that
    finish first are no fair sample.
    """
    batches, done, count = list[Played](), 0, first_batch if clock.end < math.inf else rounds
    while done < rounds and not clock.overdue():
        began, count = time.monotonic(), min(count, rounds - done)
        if (batch := play_games(game, fixtures(range(done, done + count)), clock.overdue)) is None:
            break
        batches.append(batch)
        done += count
        affordable = _BATCH_SHARE * clock.left * count / max(time.monotonic() - began, 1e-9)
        if affordable < min(max(done / 8, 1), rounds - done):  # a small batch is slow, and would add little
            break
        count = int(min(affordable, math.ceil(_GAMES_AT_ONCE * count / len(batch.moves))))
    return Played.joined(batches) if batches else None


def rotations(player: Player, opponent: Player) -> list[list[Player]]:
    """The lineups in which `player` takes each seat or team in turn, with `opponent` in all the others."""
    rivals = player.game.rivals
    return [[player if rival == own else opponent for rival in rivals.of_seat] for own in range(len(rivals))]


def varied_rounds(
    game: Game, seed: int, lineups: Callable[[int], Sequence[Sequence[Player]]]
) -> Callable[[range], list[Fixture]]:
    """Fixtures for `timed_match`: each round's `lineups` all play one of the arena's random openings."""
    depth = default_depth(game)

    def fixtures(rounds: range) -> list[Fixture]:
        openings = zip(rounds, random_openings(game, round_seeds(seed, 0, rounds), depth), strict=True)
        return [Fixture(*opening, lineup) for number, opening in openings for lineup in lineups(number)]

    return fixtures


def duel(
    game: Game, player: Player, opponent: Player | None, games: int, seed: int, clock: Clock = _NO_LIMIT
) -> Estimate | None:
    """The mean return of `player` in up to `games` games, with `opponent`, or else itself, in all the other seats."""
    lineups = rotations(player, opponent) if opponent else [[player] * game.players]
    played = timed_match(game, varied_rounds(game, seed, lambda _: lineups), math.ceil(games / len(lineups)), clock)
    if played is None:
        return None
    numbers = np.arange(min(len(played.moves), games))
    rounds, own = np.divmod(numbers, len(lineups))
    returns = game.rivals.returns(played.returns)[numbers, own] if opponent else played.returns.mean(axis=1)
    figure = estimate(returns, rounds, bounded=not game.spec.scored)
    return figure.within(game.kind.least_return, game.kind.most_return)


def _play_together(game: Game, fixtures: Sequence[Fixture], stop: Stop | None) -> Played | None:
    """Players take turns to move in all the games that wait for them, which gathers the games into one batch."""
    env = VectorEnv(game, len(fixtures), np.array([fixture.seed for fixture in fixtures], np.uint64), auto_reset=False)
    players = list(dict.fromkeys(player for fixture in fixtures for player in fixture.players))
    seated = np.array([[players.index(player) for player in fixture.players] for fixture in fixtures])
    history = [np.array(ply, np.int32) for ply in zip_longest(*(f.opening for f in fixtures), fillvalue=SKIP)]
    for moves in history:
        env.step(moves)
    rows, turns = np.arange(env.games), cycle(enumerate(players))
    forfeits: dict[int, Forfeit] = {}
    while env.legal_counts.any():
        index, player = next(turns)
        waiting = (env.legal_counts > 0) & (seated[rows, env.movers] == index)
        if not waiting.any():
            continue
        if stop and stop():
            return None
        moves = np.where(waiting, env.legal_moves[:, 0], SKIP).astype(np.int32)
        choosing = waiting & (env.legal_counts > 1)
        if isinstance(player, OutsidePlayer):
            for row in np.flatnonzero(choosing).tolist():
                if stop and stop():
                    return None
                try:
                    moves[row] = player.answer(_as_shown(env, row, history, player.rng))
                except Forfeited as failure:
                    forfeits[row] = Forfeit(int(env.movers[row]), failure.cause, failure.detail)
                    moves[row], env.legal_counts[row] = SKIP, 0
        elif choosing.any():
            moves[choosing] = player.choose(env.states[choosing])
        env.step(moves)
        history.append(moves)
    lines = np.array(history, np.int32).reshape(-1, env.games).T
    played = [line[line != SKIP] for line in lines]
    timeouts, returns = game.fields(env.states)["timeout"], env.returns
    for row, forfeit in forfeits.items():
        returns[row] = forfeited_returns(game, returns[row], forfeit.seat)
    return Played(env.seeds, played, returns, timeouts, env.states, [forfeits.get(row) for row in range(env.games)])


def _as_shown(env: VectorEnv, row: int, history: list[np.ndarray], rng: np.random.Generator) -> Position:
    """The mover's view, with chance that says nothing of the real game's."""
    moves = tuple(move for ply in history if (move := int(ply[row])) != SKIP)
    legal = tuple(env.legal_moves[row, : env.legal_counts[row]].tolist())
    return Position(env.game, 0, moves, legal, env.states[row].copy(), streams(rng.integers(2**63))).for_mover
