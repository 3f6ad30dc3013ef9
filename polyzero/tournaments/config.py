"""All that decides which games a tournament plays, and how they are cut into jobs."""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError
from polyzero.runtime.game import Game
from polyzero.tournaments.openings import Opening, random_openings, round_seeds
from polyzero.tournaments.schedule import Pairing
from polyzero.tournaments.sprt import Sprt

MAX_GAMES = 10_000_000
PATIENCE = 10.0
_JOBS, _FEWEST_GAMES, _MOST_GAMES = 4, 32, 128  # enough jobs to share out, each large enough to fill a network's batch


class Job(NamedTuple):
    """Whole rounds of one pairing, which are played as one batch."""

    pairing: int
    games: range


@dataclass(frozen=True)
class TournamentConfig:
    """Nothing here depends on the workers, so neither do the results. It can be sent to one."""

    players: Sequence[PlayerSpec]
    pairings: Sequence[Pairing]
    games: int  # in each pairing
    seed: int = 0
    sims: int | None = None
    seconds: float | None = None
    depth: int = 0  # of random openings
    book: Sequence[Opening] = ()  # takes the place of random openings
    sprt: Sprt | None = None
    patience: float = PATIENCE  # with an outside player, for a move

    def __post_init__(self) -> None:
        if self.total > MAX_GAMES:
            raise UserError(
                f"games={self.games}: that makes {self.total:,} games in all, and the limit is {MAX_GAMES:,}. "
                f"The nearest valid value is {MAX_GAMES // len(self.pairings)}."
            )

    @property
    def total(self) -> int:
        return self.games * len(self.pairings)

    @property
    def has_outsiders(self) -> bool:
        return any(player.entrant for player in self.players)

    def jobs(self, played: Sequence[int]) -> Iterator[Job]:
        """Those with games beyond the number `played` of each pairing. All pairings advance together."""
        round_size = self.pairings[0].round_size
        # On the clock, positions are searched one by one, and large jobs gain nothing.
        wanted = 1 if self.seconds else min(max(self.total / _JOBS, _FEWEST_GAMES), _MOST_GAMES)
        size = math.ceil(self.games / math.ceil(self.games / wanted) / round_size) * round_size
        for first in range(0, self.games, size):
            games = range(first, min(first + size, self.games))
            yield from (Job(pairing, games) for pairing, done in enumerate(played) if done < games.stop)

    def openings(self, game: Game, job: Job) -> list[Opening]:
        """One for each of a job's games."""
        size = self.pairings[job.pairing].round_size
        rounds = range(job.games.start // size, math.ceil(job.games.stop / size))
        if self.book:
            found = [self.book[number % len(self.book)] for number in rounds]
        else:
            series = job.pairing if game.players > 1 else 0  # lone players are compared on the same seeds
            found = random_openings(game, round_seeds(self.seed, series, rounds), self.depth)
        return [found[number // size - rounds.start] for number in job.games]

    def settings(self) -> dict[str, Any]:
        """What two parts of one tournament must share, by the key that sets it, as JSON reads back."""
        return {
            "players": [player.name for player in self.players],
            "bots": [player.bot and _digest(player.bot.model) for player in self.players],
            "files": [_digest(one.entrant.source) for one in self.players if one.entrant] or None,
            "budgets": [[one.sims, one.seconds] for one in self.players if one.loaded] or None,
            "schedule": _digest(json.dumps([pairing.table for pairing in self.pairings]).encode()),
            "seed": self.seed,
            "sims": self.sims,
            "seconds": self.seconds,
            "openings": self.depth,
            "positions": _digest(json.dumps(self.book).encode()) if self.book else None,
            "sprt": list(astuple(self.sprt)) if self.sprt else None,
        }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
