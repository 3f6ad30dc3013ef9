"""How games go: their length, their openings, their turns of fortune and their ends."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from polyzero.reports.intervals import Clusters, numbered
from polyzero.reports.population import has_opponents
from polyzero.reports.self_play import Games, canonical
from polyzero.reports.trajectories import Trajectory, move_names
from polyzero.runtime.game import Game
from polyzero.tournaments.statistics import Estimate

OPENING = 4  # decisions
#: On the scale of -1 to 1: the lead that counts as one, and the deficit from which a win is a comeback.
LEAD, DEFICIT = 0.2, 0.4
_COMMON_OPENINGS, _MOST_ENDINGS = 5, 10


@dataclass(frozen=True)
class Shape:
    sims: int  # of the games that it describes
    length: Estimate  # decisions
    lengths: dict[int, int]  # the number of games of each length
    branching: Estimate
    openings: int | None  # different ones, mirror images aside; None where chance sets them apart
    common_openings: dict[str, Estimate]  # shares of the games
    lead_changes: Estimate | None
    comebacks: Estimate | None  # the share of the games with a winner
    endings: dict[str, Estimate]


def shape(game: Game, games: Games) -> Shape:
    lengths, replayed = [len(line) for line in games.moves], games.trajectories
    clusters, endings = games.clusters(game, replayed=True), np.array([one.ending for one in replayed], object)
    openings = None if game.has_chance else numbered(canonical(game, line[:OPENING]) for line in games.moves)
    lead_changes = comebacks = None
    if has_opponents(game):
        unit = (np.abs(games.edges(game)).mean() or 1.0) if game.spec.scored else 1.0
        lead_changes = clusters.amount([_lead_changes(leads(one)[:, one.captains] / unit) for one in replayed])
        if won := [number for number, one in enumerate(replayed) if one.winner is not None]:
            comebacks = clusters[np.array(won)].share([low_point(replayed[n]) / unit < -DEFICIT for n in won])
    return Shape(
        sims=games.sims,
        length=games.clusters(game).amount(lengths),
        lengths=dict(sorted(Counter(lengths).items())),
        branching=clusters.amount([one.branching for one in replayed]),
        openings=None if openings is None else len(set(openings)),
        common_openings={} if openings is None else _common_openings(game, games, openings),
        lead_changes=lead_changes,
        comebacks=comebacks,
        endings={name: clusters.share(endings == name) for name, _ in Counter(endings).most_common(_MOST_ENDINGS)},
    )


def leads(one: Trajectory) -> np.ndarray:
    """[positions, seats]: half of the gap to the best of its rivals. Of two seats, that is the seat's own outlook."""
    ranked = np.sort(one.outlook[:, one.captains], axis=1)
    best, second = ranked[:, -1:], ranked[:, -2:-1]
    return (one.outlook - np.where(one.outlook >= best, second, best)) / 2


def low_point(one: Trajectory) -> float:
    """How far behind the winner once stood."""
    return float(leads(one)[:, one.winner].min())


def _lead_changes(leads: np.ndarray) -> int:
    leaders = leads.argmax(axis=1)[leads.max(axis=1) > LEAD]
    return int(np.count_nonzero(np.diff(leaders)))


def _common_openings(game: Game, games: Games, openings: np.ndarray) -> dict[str, Estimate]:
    common = {}
    for opening, _ in Counter(openings.tolist()).most_common(_COMMON_OPENINGS):
        line = games.moves[int(np.argmax(openings == opening))][:OPENING]
        # How often the bot picks a line is sampled anew in every game, so here repeats are evidence.
        common[" ".join(move_names(game, 0, line))] = Clusters(np.arange(len(games)), games.bots).share(
            openings == opening
        )
    return common
