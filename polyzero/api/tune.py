"""`polyzero.tune`"""

from __future__ import annotations

import hashlib
import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polyzero.api.config_file import with_config
from polyzero.api.keys import GameKeys, read_keywords
from polyzero.api.outputs import page_path
from polyzero.api.result import Result
from polyzero.files import write_output
from polyzero.paths import as_file_name, user_path
from polyzero.progress import Progress
from polyzero.settings import setting

if TYPE_CHECKING:
    from polyzero.bots.specs import GameLike
    from polyzero.tuning.space import Space

log = logging.getLogger(__name__)

DEFAULT_FOLDER = Path("runs", "tunes")


@dataclass
class Keys(GameKeys):
    minutes: float = setting(20.0, "wall time of the whole search, over all its calls", within=(0.1, 100_000))
    to: str = setting("tune.html", "the page to write")
    length: float | None = setting(None, "the decisions that a game should last", within=(1, 10**6))
    draws: float | None = setting(None, "the share of games that should be drawn; by default few", within=(0, 1))
    win_rate: float | None = setting(None, "without opponents, the share to be won; by default 0.5", within=(0, 1))
    solver: bool = setting(True, "whether to try to prove the result of perfect play")
    run: str | None = setting(None, "where to keep the search; by default a folder in runs/tunes for these variants")
    init: str | None = setting(None, "a bot, or shipped, whose weights start any training that has no neighbour's")
    workers: int | None = setting(None, "processes, one a core by default; 0 for this one", within=(0, 4096))
    question: str | None = setting(None, "a line to put under the page's title")
    config: str | None = setting(None, "a YAML file of keys")


def tune(game: GameLike | None = None, *, options: Mapping[str, Any] | None = None, **keys: Any) -> Result:
    """Find the options that make the best game: even between the seats, seldom drawn, and rewarding thought.

    Args:
        game: a name, a Python file or a `Game`.
        options: the game's options, with a list or a range for each that is to be chosen.
        **keys: the other keys of `polyzero tune --help`, such as `minutes`, `to`, `length` and `win_rate`.

    Returns:
        `best`, with a value for each option that was varied, and the `variants` that were tried, as in docs/tune.md.

    Example:
        >>> polyzero.tune("my_game.py", options={"komi": range(9)}, minutes=20).best
        {'komi': 4}
    """
    began = time.monotonic()
    keys = with_config({**keys, "game": game})
    game = keys.pop("game", None)
    asked = read_keywords(Keys, keys, options)
    path = page_path(asked.to)

    from polyzero.reports.page import seconds_to_keep
    from polyzero.reports.report import prepare
    from polyzero.reports.workers import open_workers
    from polyzero.tournaments.clock import Clock
    from polyzero.tuning import findings, page
    from polyzero.tuning.goal import Goal
    from polyzero.tuning.journal import open_journal
    from polyzero.tuning.space import Space
    from polyzero.tuning.tuner import SEARCH_SHARE, Tuner

    space, goal = Space.of(game, asked.options), Goal(asked.length, asked.draws, asked.win_rate)
    prepare(space.candidates[0].game, [], asked.init)
    goal.require_fit(space.candidates[0].game)
    with open_journal(_folder(asked, space)) as journal:
        if journal.trials:
            log.info("Continuing the search in %s, after %.1f minutes.", journal.folder, journal.seconds / 60)
        seconds = 60 * asked.minutes - (time.monotonic() - began) - seconds_to_keep(60 * asked.minutes, 1)
        left = max(seconds - journal.seconds, (1 - SEARCH_SHARE) * seconds, 1)
        tuner = Tuner(space, goal, journal, asked.seed, asked.init, asked.solver)
        with Progress("Tuning", left) as progress:
            end = time.monotonic() + left
            clock = Clock.of(
                left, lambda: progress.update(left - end + time.monotonic(), f"{len(journal.trials)} trials")
            )
            with open_workers(asked.workers, left, asked.seed + len(journal.trials)) as workers:
                tuner.search(workers, SEARCH_SHARE * seconds, clock)
                # A search that ends early leaves more time than its confirmation needs.
                tuning = tuner.confirm(workers, clock.part(min((1 - SEARCH_SHARE) * seconds / max(clock.left, 1), 1)))
    write_output("to", path, page.render(tuning, asked.question).encode(errors="replace"))
    return Result.of({**findings.as_json(tuning), "run": str(journal.folder), "page": asked.to})


def _folder(keys: Keys, space: Space) -> Path:
    """By default it changes with the rules, the variants, the goal and the seed."""
    from polyzero.reports.training import run_name

    if keys.run:
        return user_path("run", keys.run)
    search = [run_name(one.game) for one in space.candidates], keys.length, keys.draws, keys.win_rate, keys.solver
    digest = hashlib.sha256(repr((search, keys.init, keys.seed)).encode()).hexdigest()[:8]
    return DEFAULT_FOLDER / f"{as_file_name(space.candidates[0].game.name)}-{digest}"
