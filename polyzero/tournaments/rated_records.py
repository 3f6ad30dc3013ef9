"""Standings from games that were played elsewhere, by the same statistics as a tournament's."""

import logging
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import networkx as nx
import numpy as np

from polyzero.errors import UserError, clip
from polyzero.files import read_text
from polyzero.kit.spec import Payoff
from polyzero.paths import user_path
from polyzero.progress import Progress
from polyzero.runtime.dynamics import ROUNDING
from polyzero.runtime.kind import Kind
from polyzero.runtime.teams import Rivals, Team
from polyzero.tournaments.results_file import Outcome, parse_outcomes
from polyzero.tournaments.schedule import MAX_PAIRINGS, MAX_PLAYERS, Pairing
from polyzero.tournaments.standings import Table
from polyzero.tournaments.tally import Results, Tally

log = logging.getLogger(__name__)


def rate(key: str, paths: Sequence[str]) -> Table:
    """The players in the files that the user named with `key=paths`, in the order in which they first appear."""
    outcomes = _finished(key, paths)
    numbers = {name: n for n, name in enumerate(dict.fromkeys(name for one in outcomes for name in one.players))}
    tables: dict[tuple[int, ...], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        tables[tuple(sorted(numbers[name] for name in outcome.players))].append(outcome)
    for count, most, what in ((len(numbers), MAX_PLAYERS, "players"), (len(tables), MAX_PAIRINGS, "pairings")):
        if count > most:
            raise UserError(f"{key}=: the games have {count:,} {what}, and the limit is {most:,}.")
    returns = np.array([outcome.returns for outcome in outcomes])
    scored = any(outcome.scored for outcome in outcomes) or bool(np.abs(returns).max() > 1 + ROUNDING)
    tally = Tally(len(numbers), list(map(Pairing, tables)), 0, bounded=not scored)
    with Progress("Rating", len(outcomes)) as progress:
        for index, games in enumerate(tables.values()):
            seating = np.array([[numbers[name] for name in game.players] for game in games])
            tally.add_rounds(_results(index, games, tally.games), seating, _round_starts(games))
            progress.update(tally.games)
    _warn_of_doubtful_names(list(numbers), list(tables))
    reach = math.inf if scored else 1.0
    rivals = Rivals([Team(f"Player {seat + 1}", (seat,)) for seat in range(returns.shape[1])])
    kind = Kind(False, -reach, reach, _payoff(returns), False)
    return Table(list(numbers), tally, [team.name for team in rivals.teams], rivals, kind, scored)


def _finished(key: str, paths: Sequence[str]) -> list[Outcome]:
    found, unfinished, known = list[Outcome](), 0, None
    with Progress("Reading games") as progress:
        for path in paths:
            where = f"{key}={clip(path, 300)}"
            for number, outcome in enumerate(parse_outcomes(where, read_text(key, user_path(key, path))), 1):
                known = known or outcome.game
                if outcome.returns is None:
                    unfinished += 1
                elif outcome.game not in (None, known) or (found and len(outcome.players) != len(found[0].players)):
                    raise UserError(f"{where}, game {number}: it has other rules or seats than those before it.")
                elif outcome.players:
                    found.append(outcome)
                if number % 1000 == 0:
                    progress.update(note=f"{len(found):,}")
    if not found:
        raise UserError(f"{key}={clip(','.join(paths), 300)}: there is no finished game to rate.")
    if unfinished:
        log.warning("Games that have no result are left out: %s.", f"{unfinished:,}")
    return found


def _results(pairing: int, games: list[Outcome], before: int) -> Results:
    """A game whose moves are not known counts as distinct."""
    keys = [before + number if game.course is None else game.course % 2**64 for number, game in enumerate(games)]
    returns, timeouts = np.array([game.returns for game in games]), np.array([game.timeout for game in games])
    return Results(pairing, returns, timeouts, np.array(keys, np.uint64), forfeits=[game.forfeit for game in games])


def _round_starts(games: list[Outcome]) -> np.ndarray:
    """Games in a row with one seed are a round, for as long as the players sit differently in each."""
    starts, seen = list[int](), set[tuple[str, ...]]()
    for number, game in enumerate(games):
        if not starts or game.seed is None or game.seed != games[starts[-1]].seed or game.players in seen:
            starts.append(number)
            seen.clear()
        seen.add(game.players)
    return np.array(starts)


def _payoff(returns: np.ndarray) -> Payoff:
    slack = ROUNDING * max(1, np.abs(returns).max())
    zero_sum = returns.shape[1] > 1 and np.abs(returns.sum(axis=1)).max() <= slack
    return "zero_sum" if zero_sum else "general"


def _warn_of_doubtful_names(names: list[str], tables: list[tuple[int, ...]]) -> None:
    spellings: dict[str, str] = {}
    for name in names:
        words = re.findall(r"\w+", unicodedata.normalize("NFKC", name).casefold())
        if (other := spellings.setdefault(" ".join(words) or name, name)) != name:
            log.warning("%s and %s are rated as two players.", clip(other), clip(name))
    met = nx.Graph([(table[0], other) for table in tables for other in table])
    if len(tables[0]) > 1 and len(groups := list(nx.connected_components(met))) > 1:
        first, second = (clip(names[min(group)]) for group in groups[:2])
        log.warning("No chain of games links %s with %s, so their ratings cannot be compared.", first, second)
