"""Holds a tournament: continues from its records, plays what is left, and stops when a sequential test decides."""

import logging
import math
import tempfile
import time
from collections.abc import Generator
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

from polyzero import cluster
from polyzero.errors import UserError
from polyzero.files import write_output
from polyzero.progress import Progress
from polyzero.runtime.game import Game
from polyzero.tournaments.config import Job, TournamentConfig
from polyzero.tournaments.journal import Journal, open_journal
from polyzero.tournaments.referee import Referee, Tick, Workers, play_on_ray
from polyzero.tournaments.tally import Results, Tally

log = logging.getLogger(__name__)

#: Ray and its workers take some seconds to start, which work that is shorter than this on one core does not repay.
WORTH_RAY_SECONDS = 30
MAX_WORKERS = 1024
#: A worker counts as hung after this many seconds, on top of `_SLOWNESS` times what its job should take.
PATIENCE = 120.0
_SLOWNESS = 10


def hold(
    game: Game,
    config: TournamentConfig,
    *,
    workers: int | None = 0,
    address: str | None = None,
    records: str | Path | None = None,
    pgn: str | Path | None = None,
) -> Tally:
    """With `workers=None` the size of the job decides between this process and a worker on each core.

    On a cluster it means a worker on each of its CPUs. Outside players may need the whole machine, and get none.
    """
    referee = Referee(game, config, recording=bool(records or pgn))
    tally = Tally(len(config.players), config.pairings, config.games, bounded=not game.spec.scored)
    with ExitStack() as stack:
        stack.callback(referee.close)
        for number in range(len(config.players)):
            referee.player(number)  # refuses one that does not fit the game
        journal = None
        if referee.recording:
            path = records or Path(stack.enter_context(tempfile.TemporaryDirectory())) / "records.jsonl"
            journal = stack.enter_context(open_journal("records", path, game, config))
            _resume(config, tally, journal)
        if tally.games < config.total and not _decided(config, tally):
            _play(referee, tally, journal, workers, address)
        if journal and pgn:
            _write_pgn(game, journal, tally.games, pgn)
    return tally


def _resume(config: TournamentConfig, tally: Tally, journal: Journal) -> None:
    with Progress("Reading records", config.total) as progress:
        for results in journal.stored():
            tally.add(results)
            progress.update(tally.games)
    if (most := max(tally.played)) > config.games:
        raise UserError(f"games={config.games}: the records already hold more. The nearest valid value is {most}.")
    if tally.games:
        log.info("Continuing after the %s games in the records.", f"{tally.games:,}")


def _play(referee: Referee, tally: Tally, journal: Journal | None, workers: int | None, address: str | None) -> None:
    config = referee.config
    with Progress("Playing", config.total) as progress:

        def tick() -> None:
            test = f", LLR {config.sprt.llr(tally.comparisons[0]):+.2f}" if config.sprt else ""
            progress.update(tally.games, f"{tally.games:,} of {config.total:,} games{test}")

        with closing(_results(referee, tally, workers, address, tick)) as jobs:
            for job, results in jobs:
                # A job that was interrupted is played whole again, so that its games come out as they would have.
                results = results[tally.played[job.pairing] - job.games.start :]
                step = 1 if config.sprt else len(results)
                for first in range(0, len(results), step):
                    if journal:
                        journal.append(results[first : first + step])
                    tally.add(results[first : first + step])
                    if _decided(config, tally):
                        return


def _results(
    referee: Referee, tally: Tally, workers: int | None, address: str | None, tick: Tick
) -> Generator[tuple[Job, Results], None, None]:
    config, played = referee.config, list(tally.played)
    unasked = workers is None and not address
    if workers != 0 and not (unasked and config.has_outsiders):
        began, per_game = time.monotonic(), referee.seconds_per_game()
        games = min(config.total - tally.games, config.sprt.longest_on_average if config.sprt else math.inf)
        first = list(islice(config.jobs(played), workers or (MAX_WORKERS if address else cluster.cores())))
        if workers or address or (per_game * games > WORTH_RAY_SECONDS and len(first) > 1):
            job_seconds = per_game * len(first[0].games) + time.monotonic() - began
            size = None if address and not workers else len(first)
            patience = math.inf if config.has_outsiders else PATIENCE + _SLOWNESS * job_seconds  # they have a clock
            on_ray = Workers(size, address, len(first), patience)
            referee.close()
            yield from play_on_ray(referee, config.jobs(played), on_ray, tick)
            return
    for job in config.jobs(played):
        yield job, referee.play(job, tick)


def _decided(config: TournamentConfig, tally: Tally) -> bool:
    return bool(config.sprt and config.sprt.verdict(tally.comparisons[0]))


def _write_pgn(game: Game, journal: Journal, games: int, path: str | Path) -> None:
    text = bytearray()
    with Progress("Writing PGN", games) as progress:
        for number, entry in enumerate(journal.entries(), 1):
            pgn = entry.record.to_pgn(game, {"Event": "polyzero arena", "Round": str(number)})
            text += f"{pgn}\n".encode(errors="replace")
            progress.update(number)
    write_output("pgn", path, bytes(text))
