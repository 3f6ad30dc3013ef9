"""Plays a tournament's jobs, in this process or on Ray."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from polyzero import cluster
from polyzero.bots.outside import Budget, OutsidePlayer
from polyzero.bots.players import Player, SearchPlayer
from polyzero.errors import clip
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.runtime.kind import Kind
from polyzero.runtime.position import Position
from polyzero.runtime.records import Record
from polyzero.tournaments.clock import seconds_a_move
from polyzero.tournaments.config import Job, TournamentConfig
from polyzero.tournaments.forfeits import by_rival
from polyzero.tournaments.journal import line_of
from polyzero.tournaments.match import Fixture, Played, play_games
from polyzero.tournaments.tally import Results

Tick = Callable[[], None]

_TRIAL_MOVES = 4
_JOBS_AHEAD = 4  # for each worker: results wait in memory until all earlier ones are in


class Workers(NamedTuple):
    """The workers of a tournament."""

    size: int | None  # None for one on each CPU of the cluster
    address: str | None
    most: int  # that there are jobs for
    patience: float  # seconds without an answer, after which one counts as hung


class Referee:
    """A job's results depend on the config and the job alone, and not on what was played before it."""

    def __init__(self, game: Game, config: TournamentConfig, recording: bool) -> None:
        self.game, self.config, self.recording = game, config, recording
        self._identity = GameId.of(game)
        self._kept: dict[int, Player | OutsidePlayer] = {}

    def player(self, number: int) -> Player | OutsidePlayer:
        """A searcher's cache can tip a close choice, so it is built afresh. Others are kept, with what they proved."""
        player = self._kept.get(number) or self._built(number)
        if not isinstance(player, SearchPlayer):
            self._kept[number] = player
        return player

    def close(self) -> None:
        """End the programs of outside players."""
        for player in self._kept.values():
            if isinstance(player, OutsidePlayer):
                player.close()

    def play(self, job: Job, tick: Tick = lambda: None) -> Results:
        """`tick` is called between moves."""
        pairing = self.config.pairings[job.pairing]
        players = {number: self.player(number) for number in pairing.members}
        for number, player in players.items():
            player.reseed([self.config.seed, job.pairing, job.games.start, number])
        seating = pairing.seating(job.games)[:, self.game.rivals.of_seat]
        tables = zip(self.config.openings(self.game, job), seating.tolist(), strict=True)
        fixtures = [Fixture(*opening, [players[number] for number in table]) for opening, table in tables]
        played = play_games(self.game, fixtures, stop=tick)
        assert played is not None
        keys = list(map(_key, played.moves, played.states))
        lines = map(partial(self._line, job, played), range(len(keys)), fixtures, keys) if self.recording else ()
        return Results(
            job.pairing,
            self.game.rivals.returns(played.returns),
            played.timeouts,
            np.array(keys, np.uint64),
            list(lines),
            by_rival(self.game, played.forfeits),
        )

    def seconds_per_game(self) -> float:
        """A rough guess, from timing a few moves of each player. It also compiles all that workers will need."""
        seed, moves = self.config.openings(self.game, Job(0, range(1)))[0]
        position, states, rng = (
            Position.start(self.game, seed).after(moves),
            list[np.ndarray](),
            np.random.default_rng(0),
        )
        while position.legal and len(states) <= _TRIAL_MOVES:
            states.append(position.state)
            position = position.play(int(rng.choice(position.legal)))
        if not states:
            return 0.0
        with self.game.blamed():
            players = (one for one in map(self.player, range(len(self.config.players))) if isinstance(one, Player))
            times = [getattr(one, "seconds", None) or seconds_a_move(one, np.stack(states)) for one in players]
        return float(np.mean(times or [0])) * self.game.profile.length

    def _built(self, number: int) -> Player | OutsidePlayer:
        config, spec = self.config, self.config.players[number]
        if not spec.entrant:
            return spec.build(self.game, sims=config.sims, seconds=config.seconds)
        limits = (config.sims, config.seconds) if spec.sims is None else (spec.sims, None)
        label = f"{spec.key}={clip(spec.name, 300)}"
        return spec.entrant.start(self.game, label, spec.name, Budget(*limits, config.patience))

    def _line(self, job: Job, played: Played, row: int, fixture: Fixture, key: int) -> str:
        names = [player.name for player in fixture.players]
        record = Record.of_moves(self.game, self._identity, fixture.seed, played.moves[row].tolist(), names)
        if forfeit := played.forfeits[row]:
            record = replace(record, returns=tuple(played.returns[row].tolist()), forfeit=forfeit)
        return line_of(record, job.pairing, key)


def play_on_ray(referee: Referee, jobs: Iterable[Job], workers: Workers, tick: Tick) -> Iterator[tuple[Job, Results]]:
    """Each job with its results, in the order given. While no worker can be had, this process plays."""
    build = partial(_worker, config=referee.config, recording=referee.recording)
    waiting, sent, finished = iter(jobs), deque[Job](), dict[Job, Results]()
    with cluster.game_pool(
        referee.game, build, workers.size, workers.address, workers.patience, most=workers.most
    ) as pool:
        while True:
            for job in islice(waiting, max(0, min(pool.room, _JOBS_AHEAD * max(pool.workers, 1) - len(sent)))):
                pool.submit(job)
                sent.append(job)
            if not sent:
                return
            for job, results, kind in pool.collect(timeout=0 if pool.starved else 0.5):
                finished[job] = results
                referee.game.correct_kind(kind)
            if pool.starved and (left := pool.withdraw()):
                finished[left[0]] = referee.play(left[0], tick)
            tick()
            while sent and sent[0] in finished:
                job = sent.popleft()
                yield job, finished.pop(job)


def _worker(game: Game, config: TournamentConfig, recording: bool) -> Callable[[Job], tuple[Job, Results, Kind]]:
    referee = Referee(game, config, recording)
    return lambda job: (job, referee.play(job), game.kind)


def _key(moves: np.ndarray, last_state: np.ndarray) -> int:
    """The last state tells apart games in which the same moves met other luck."""
    return int.from_bytes(hashlib.blake2b(moves.tobytes() + last_state.tobytes(), digest_size=8).digest())
