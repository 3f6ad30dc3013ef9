"""Bots against themselves and each other from the true start, varied only by their choice among near-best moves."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from polyzero.bots.mixed import MixedPlayer
from polyzero.bots.players import Player, SearchPlayer
from polyzero.bots.specs import PlayerSpec
from polyzero.reports.intervals import Clusters, numbered
from polyzero.reports.population import player_at
from polyzero.reports.trajectories import Trajectory, state_key
from polyzero.runtime.game import Game
from polyzero.search.summary import Summary
from polyzero.tournaments.clock import Clock
from polyzero.tournaments.match import Fixture, timed_match
from polyzero.tournaments.openings import round_seeds

#: How much worse than the best a move may look, on the scale of -1 to 1. The wider is for a bot that repeats itself.
MARGIN, WIDE_MARGIN = 0.06, 0.12
_VISIT_SHARE = 0.05  # of the best move's visits; a move with fewer has no value to trust
_LEAST_VARIED, _MOST_VARIED = 6, 24  # decisions; within these, the first third of a game is varied
_FIRST_BATCH, _REPLAY_SHARE = 0.35, 0.1  # of the time
_MOST_REPLAYED = 2000
_LEAST_GAMES = 4  # to play at once, and to replay however late it is


@dataclass(frozen=True)
class SelfPlay:
    """The games to play."""

    bots: Sequence[PlayerSpec]
    sims: int
    games: int  # at most
    length: float  # about how many decisions a game has
    game_seconds: float | None = None  # about how long one takes
    margin: float = MARGIN
    first_moves: Sequence[int] = ()  # games open with each in turn, if there are any
    replayed: bool = False  # whether to keep as many trajectories as time allows, or only a few


@dataclass(frozen=True)
class Games:
    """Finished games at one strength."""

    sims: int
    margin: float
    rollouts: bool  # whether the players had no network
    seconds: float  # that it took one worker to play them
    moves: list[np.ndarray]
    bots: np.ndarray  # [games, seats]
    returns: np.ndarray  # [games, seats]
    timeouts: np.ndarray  # [games] bool
    trajectories: list[Trajectory]  # of some of them
    replayed: bool = False  # whether those are as many as time allowed

    def __len__(self) -> int:
        return len(self.moves)

    @classmethod
    def joined(cls, parts: Sequence["Games"]) -> "Games":
        return cls(
            parts[0].sims,
            parts[0].margin,
            parts[0].rollouts,
            sum(part.seconds for part in parts),
            list(chain.from_iterable(part.moves for part in parts)),
            np.concatenate([part.bots for part in parts]),
            np.concatenate([part.returns for part in parts]),
            np.concatenate([part.timeouts for part in parts]),
            list(chain.from_iterable(part.trajectories for part in parts)),
            any(part.replayed for part in parts),
        )

    @property
    def length(self) -> float:
        return max(float(np.mean([len(line) for line in self.moves])), 1.0)

    def edges(self, game: Game) -> np.ndarray:
        """[games, seats]: each return less the rivals' mean, which changes nothing where theirs sum to zero."""
        return self.returns - game.rivals.returns(self.returns).mean(axis=1, keepdims=True)

    def clusters(self, game: Game, *, replayed: bool = False) -> Clusters:
        """Of all the games, or of the trajectories.

        A repeat is fresh evidence if other bots played it, or if chance, rollouts or mixed play decided it anew.
        """
        moves = [one.moves for one in self.trajectories] if replayed else self.moves
        bots = np.array([one.bots for one in self.trajectories]) if replayed else self.bots
        if game.has_chance or game.has_secrets or self.rollouts:
            return Clusters(np.arange(len(moves)), bots)
        return Clusters(numbered((canonical(game, m), b.tobytes()) for m, b in zip(moves, bots, strict=True)), bots)


class NearBest(Player):
    """Picks at random among the near-best moves early in a game, and the best after that or where luck varies play.

    Sampling by visits would also play moves that the search knows to lose.
    """

    def __init__(self, player: SearchPlayer, asked: SelfPlay, values: dict[int, np.ndarray]) -> None:
        """It notes in `values` what it expects for each seat."""
        super().__init__(player.game, player.name)
        self._player, self._margin, self._values, self.rng = player, asked.margin, values, player.rng
        # Games may share a search only if it would come out the same for each, or its luck would count many times.
        self._repeatable = asked.bots[0].kind != "mcts" and not self.game.has_chance
        self._varied = np.clip(asked.length / 3, _LEAST_VARIED, _MOST_VARIED) if self._repeatable else 0

    def choose(self, states: np.ndarray) -> np.ndarray:
        copies = np.arange(len(states))
        if self._repeatable:
            states, copies = np.unique(states, axis=0, return_inverse=True)
        summary = self._player.search(states)
        self._values.update(zip(map(state_key, states), summary.values, strict=True))
        allowed = near_best(summary, self._margin, self.game.spec.scored)[copies]
        picked = summary.moves[copies, (allowed * (1 + self.rng.random(allowed.shape))).argmax(axis=1)]
        return np.where(self.game.fields(states)["ply"][copies] < self._varied, picked, summary.best[copies])


class Sampled(Player):
    """A player in a game with secrets. It mixes its moves by itself, and notes in `values` what it expects."""

    def __init__(self, player: Player, values: dict[int, np.ndarray]) -> None:
        super().__init__(player.game, player.name)
        self._player, self._values = player, values

    def choose(self, states: np.ndarray) -> np.ndarray:
        if isinstance(self._player, MixedPlayer) and not self.game.spec.scored:
            self._values.update(zip(map(state_key, states), self._player.values(states), strict=True))
        return self._player.choose(states)


def near_best(summary: Summary, margin: float, scored: bool) -> np.ndarray:
    """[roots, max legal] bool. Where the result is proven, only the moves that keep it."""
    legal = np.arange(summary.moves.shape[1]) < summary.counts[:, None]
    best = legal & (summary.moves == summary.best[:, None])
    value, visits = summary.q[best][:, None], summary.visits[best][:, None]
    # A score has no fixed scale, so there the margin is a share of it.
    good = summary.q >= value - (margin / 2 * np.abs(value) if scored else margin)
    close = good & (summary.visits >= np.maximum(_VISIT_SHARE * visits, 1))
    return best | (legal & np.where(summary.proven[:, None], summary.policy > 0, close))


def seating(bots: int, seats: int, games: np.ndarray, shift: int = 0) -> np.ndarray:
    """[games, seats]. In each round of `bots` games every bot has every seat once, and neighbours change each round."""
    rounds, first = np.divmod(games, bots)
    return (first[:, None] + np.arange(seats) * ((rounds[:, None] + shift) % bots)) % bots


def self_play(game: Game, asked: SelfPlay, *, seed: int, clock: Clock) -> Games | None:
    """A job for `Workers`. None if no game could be finished in time."""
    values, count = dict[int, np.ndarray](), len(asked.bots)
    built = [player_at(game, bot, asked.sims, [seed, number]) for number, bot in enumerate(asked.bots)]
    players = [NearBest(one, asked, values) if isinstance(one, SearchPlayer) else Sampled(one, values) for one in built]
    rng = np.random.default_rng(seed)
    shift = int(rng.integers(count))

    def fixtures(rounds: range) -> list[Fixture]:
        games = range(rounds.start * count, rounds.stop * count)
        seeds, lineups = round_seeds(seed, 0, games).tolist(), seating(count, game.players, np.array(games), shift)
        # Shuffled, so that no first move stays with one bot.
        firsts = rng.permutation(np.resize(rng.permutation(asked.first_moves or [0]), len(games))).tolist()
        return [
            Fixture(seed, [first] if asked.first_moves else [], [players[bot] for bot in lineup])
            for seed, first, lineup in zip(seeds, firsts, lineups, strict=True)
        ]

    began, playing = time.monotonic(), clock.part(1 - _REPLAY_SHARE * asked.replayed)
    affordable = _FIRST_BATCH * playing.left / asked.game_seconds if asked.game_seconds else 0
    first_batch = max(min(affordable, asked.games), _LEAST_GAMES)
    played = timed_match(game, fixtures, math.ceil(asked.games / count), playing, math.ceil(first_batch / count))
    if played is None:
        return None
    seconds, bots = time.monotonic() - began, seating(count, game.players, np.arange(len(played.moves)), shift)
    trajectories: list[Trajectory] = []
    for number, moves in enumerate(played.moves[:_MOST_REPLAYED]):  # in their order, whatever their length
        if number >= _LEAST_GAMES and not (asked.replayed and clock.left):
            break
        trajectories.append(Trajectory.of(game, int(played.seeds[number]), moves, bots[number], values))
    return Games(
        sims=asked.sims,
        margin=asked.margin,
        rollouts=asked.bots[0].kind == "mcts",
        seconds=seconds,
        moves=played.moves,
        bots=bots,
        returns=played.returns,
        timeouts=played.timeouts,
        trajectories=trajectories,
        replayed=asked.replayed,
    )


def canonical(game: Game, line: np.ndarray) -> bytes:
    """The same for lines of moves that mirror each other."""
    return min(image.tobytes() for image in game.engine.move_images[:, line])
