"""`polyzero.compare`"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any

from polyzero.api.arena import RayKeys, image_format
from polyzero.api.keys import CommonKeys, listed, read_keywords
from polyzero.api.outputs import require_writable
from polyzero.api.result import Result
from polyzero.errors import UserError, clip
from polyzero.files import write_output
from polyzero.paths import user_path
from polyzero.settings import setting

if TYPE_CHECKING:
    from polyzero.bots.specs import GameLike

SIMS = 32


@dataclass
class Keys(CommonKeys):
    runs: tuple[str, ...] = setting((), "runs, and folders of runs such as a sweep's")
    game: str | None = setting(None, "the game's Python file, if it is your own")
    baseline: str | None = setting(None, "the setting that the others are held against; the first if left out")
    games: int = setting(40, "for each pairing of checkpoints", within=(2, 100_000))
    points: int = setting(4, "checkpoints of a run: at its end, at a half, at a quarter and so on", within=(1, 8))
    sims: int | None = setting(None, f"simulations a move, the same for all: {SIMS}", within=(0, 10_000_000))
    seconds: float | None = setting(None, "time for a move, in place of sims", within=(0.001, 3600))
    plot: str | None = setting(None, "draw strength against CPU time in this .png, .svg or .pdf")
    csv: str | None = setting(None, "write a row for each rated checkpoint to this file")
    workers: int | None = setting(None, "as in arena", within=(0, 1024))
    ray: RayKeys = field(default_factory=RayKeys)


def compare(
    runs: str | PathLike[str] | Iterable[str | PathLike[str]] = (), *, game: GameLike | None = None, **keys: Any
) -> Result:
    """Tell whether a change helped: strength against CPU time on one Elo scale, with intervals over the seeds.

    Runs that differ only in their seed are one setting.

    Args:
        runs: a sweep's folder, or several runs and folders of runs.
        game: the Python file or the `Game`, if it is your own.
        **keys: the other keys of `polyzero compare --help`, such as `plot`, `csv`, `games` and `sims`.

    Returns:
        The fields of the command's JSON, which docs/research.md lists.

    Example:
        >>> for setting in polyzero.compare("runs/sweep", plot="sweep.png").settings:
        ...     print(setting.name, setting.elo, setting.elo_low, setting.elo_high)
    """
    asked = read_keywords(Keys, {**keys, "runs": listed(runs)})
    if not asked.runs:
        raise UserError("runs= is missing. Name a sweep's folder, as in `polyzero compare runs/sweep`.")
    if asked.sims is not None and asked.seconds:
        raise UserError(f"sims={asked.sims} and seconds={asked.seconds:g} are both budgets for a move. Give one.")
    if asked.workers == 0 and asked.ray.address:
        raise UserError(f"workers=0 uses no Ray, so ray.address={clip(asked.ray.address)} has no effect. Give one.")
    if asked.plot:
        image_format(asked.plot)
    require_writable({"plot": asked.plot, "csv": asked.csv})
    return Result.of(_compare(game, asked))


def _compare(named: GameLike | None, keys: Keys) -> dict[str, Any]:
    from polyzero.bots.specs import game_for
    from polyzero.comparison.curves import Comparison
    from polyzero.comparison.plot import plot
    from polyzero.comparison.runs import find_settings
    from polyzero.comparison.schedule import Field
    from polyzero.runtime import faults
    from polyzero.tournaments.config import TournamentConfig
    from polyzero.tournaments.openings import default_depth
    from polyzero.tournaments.standings import Standings
    from polyzero.tournaments.tournament import hold

    entrants = Field.of(find_settings(keys.runs, keys.baseline), keys.points)
    game = game_for(named, {}, entrants.players)
    sims = 0 if game.has_secrets else SIMS if keys.sims is None and not keys.seconds else keys.sims
    with faults.guarded(game):
        config = TournamentConfig(
            entrants.players, entrants.pairings(game), keys.games, keys.seed, sims, keys.seconds, default_depth(game)
        )
        tally = hold(game, config, workers=keys.workers, address=keys.ray.address)
    comparison = Comparison(entrants, Standings(game, config, tally))
    if keys.csv:
        write_output("csv", user_path("csv", keys.csv), comparison.to_csv())
    if keys.plot:
        write_output("plot", user_path("plot", keys.plot), plot(comparison, image_format(keys.plot)))
    return comparison.to_json()
