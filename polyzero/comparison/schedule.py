"""Which checkpoints play, and who meets whom, so that all lie on one scale."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from polyzero.bots.locate import read_bot
from polyzero.bots.specs import PlayerSpec
from polyzero.comparison.runs import Run, Setting
from polyzero.errors import UserError
from polyzero.runtime.game import Game
from polyzero.tournaments.schedule import MAX_PLAYERS, Pairing, filled

_REACH = 4  # a final bot meets this many others on each side: all of them, in a sweep of up to 9 runs


@dataclass(frozen=True)
class Field:
    """The players of a comparison."""

    settings: list[Setting]
    players: list[PlayerSpec]
    #: For each run's folder, its player at each point of the curve, the last at its end. Points may share one.
    stages: dict[Path, list[int]]

    @classmethod
    def of(cls, settings: list[Setting], points: int) -> "Field":
        """Settings take turns in the order of runs, so that neighbours are of different ones."""
        runs = [run for turn in zip_longest(*(setting.runs for setting in settings)) for run in turn if run]
        if len(runs) > MAX_PLAYERS:
            raise UserError(f"runs=: there are {len(runs)}, and the limit is {MAX_PLAYERS}.")
        chosen = {run.folder: _stages(run, min(points, MAX_PLAYERS // len(runs))) for run in runs}
        folders = list(dict.fromkeys(folder for stages in chosen.values() for folder in stages))
        players = [PlayerSpec("runs", str(folder), "bot", bot=read_bot("runs", folder)) for folder in folders]
        return cls(settings, players, {run: list(map(folders.index, stages)) for run, stages in chosen.items()})

    def pairings(self, game: Game) -> list[Pairing]:
        """Runs stand in a ring. Each checkpoint meets the next run's of the same age, and of the next age.

        Players of about equal strength measure each other best. The final bots, which the verdict is on, play most.
        """
        seats = len(game.rivals)
        if seats == 1 or game.kind.payoff == "cooperative":
            return [Pairing((player,) * seats) for player in range(len(self.players))]
        ring, pairs = list(self.stages.values()), list[tuple[int, int]]()
        for place, mine in enumerate(ring):
            others = [ring[(place + step) % len(ring)] for step in range(1, _REACH + 1)]
            pairs += [*zip(mine, others[0], strict=True), *zip(mine, others[0][1:], strict=False)]
            pairs += [(mine[-1], theirs[-1]) for theirs in others]
        if not (pairs := [pair for pair in pairs if pair[0] != pair[1]]):
            raise UserError("runs=: one checkpoint has nobody to meet. Name a sweep's folder, or several runs.")
        return [filled(pair, seats) for pair in pairs]


def _stages(run: Run, points: int) -> list[Path]:
    """The checkpoints nearest to the end, to half of the run's CPU time, to a quarter and so on."""
    times = {folder: counters.cpu_seconds for folder, counters in run.checkpoints.items()}
    start = next(iter(times.values())) if run.end.fork else 0
    wanted = [start + (run.end.cpu_seconds - start) / 2**halvings for halvings in range(points - 1, 0, -1)]
    return [*(min(times, key=lambda folder: abs(times[folder] - time)) for time in wanted), list(times)[-1]]
