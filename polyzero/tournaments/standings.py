"""What a tournament showed, as the data that is printed as JSON, and as CSV."""

from collections.abc import Sequence
from typing import Any

from polyzero.files import csv_bytes
from polyzero.runtime.game import Game
from polyzero.runtime.kind import Kind
from polyzero.runtime.records import FORFEIT_CAUSES
from polyzero.runtime.teams import Rivals
from polyzero.tournaments.config import TournamentConfig
from polyzero.tournaments.ratings import fit
from polyzero.tournaments.statistics import Estimate
from polyzero.tournaments.tally import OUTCOMES, Tally

Json = dict[str, Any]


class Table:
    """The standings of named players, in a game of which only its seats and its kind are known."""

    def __init__(
        self, names: Sequence[str], tally: Tally, seats: Sequence[str], rivals: Rivals, kind: Kind, scored: bool
    ) -> None:
        self.tally, self._names = tally, names
        self._seat_names, self._rivals, self._kind, self._scored = seats, rivals, kind, scored
        self._ratings = fit(len(names), tally.comparisons)
        #: Whether different players met.
        self.contested = len(seats) > 1 and len(names) > 1
        #: Whether they met as opponents, without which ratings say nothing.
        self.rated = self.contested and kind.payoff != "cooperative"

    def mean_return(self, player: int | None, seat: int | None = None) -> Estimate:
        kind = self._kind
        return self.tally.mean_return(player, seat).within(kind.least_return, kind.most_return)

    def elo(self, player: int, over: int | None = None) -> Estimate:
        """A player's lead over another, or else over the average of all."""
        return self._ratings.of(player, self.mean_return(player).games, over)

    def to_json(self) -> Json:
        tally = self.tally
        data: Json = {
            "players": [self._player(number) for number in range(len(self._names))],
            "games": tally.games,
            "distinct_games": tally.distinct_games(),
            "timeouts": tally.timeouts,
            "forfeits": sum(causes.total() for causes in tally.forfeits),
            "payoff": self._kind.payoff,
            "scored": self._scored,
        }
        if len(self._seat_names) > 1:
            data |= self._seats(None)
        if self.contested and len(self._names) == 2:
            data["lead"] = _elo_fields(self.elo(0, over=1))
        return data

    def to_csv(self) -> bytes:
        """A row for each player, with its results by seat and against each player's number in further columns."""
        return csv_bytes([_flattened(number, self._player(number)) for number in range(len(self._names))])

    def _player(self, number: int) -> Json:
        tally = self.tally
        data = {"name": self._names[number], **_return_fields(self.mean_return(number))}
        outcomes = dict(zip(OUTCOMES, tally.outcomes[number].tolist(), strict=True))
        if len(self._seat_names) > 1:
            data |= _elo_fields(self.elo(number))
        causes = tally.forfeits[number]
        forfeits = {"forfeits": causes.total(), "forfeits_by_cause": {cause: causes[cause] for cause in FORFEIT_CAUSES}}
        if not self.contested:
            return data | {"timeouts": outcomes["timeouts"]} | forfeits
        against = [dict(zip(OUTCOMES, counts, strict=True)) for counts in tally.cross[number].tolist()]
        return data | outcomes | forfeits | self._seats(number) | {"against": against}

    def _seats(self, player: int | None) -> Json:
        """Results by seat, and by team if the game has teams."""
        rivals = self._rivals
        results = [_return_fields(self.mean_return(player, rival)) for rival in range(len(rivals))]
        seats = [{"name": name, **results[rival]} for name, rival in zip(self._seat_names, rivals.of_seat, strict=True)]
        teams = [{"name": name, "seats": list(own), **results[n]} for n, (name, own) in enumerate(rivals.teams)]
        return {"seats": seats, **({"teams": teams} if rivals.are_teams else {})}


class Standings(Table):
    """Those of a tournament."""

    def __init__(self, game: Game, config: TournamentConfig, tally: Tally) -> None:
        names = [player.name for player in config.players]
        super().__init__(names, tally, game.seats, game.rivals, game.kind, game.spec.scored)
        self.game, self.config = game, config

    def to_json(self) -> Json:
        if not (sprt := self.config.sprt):
            return super().to_json()
        results, (lower, upper) = self.tally.comparisons[0], sprt.bounds
        test = {"llr": sprt.llr(results), "lower": lower, "upper": upper, "verdict": sprt.verdict(results)}
        return super().to_json() | {"sprt": vars(sprt) | test}


def _elo_fields(elo: Estimate) -> Json:
    return {"elo": elo.mean, "elo_low": elo.low, "elo_high": elo.high}


def _return_fields(estimate: Estimate) -> Json:
    return {"games": estimate.games, "mean_return": estimate.mean, "low": estimate.low, "high": estimate.high}


def _flattened(number: int, player: Json) -> Json:
    row = {"player": number + 1, **player}
    row.pop("teams", None)  # its seats say the same
    del row["forfeits_by_cause"]
    forfeits = row.pop("forfeits")  # it goes last, so that the columns before it keep their places
    for group, prefix in (("seats", "seat"), ("against", "against")):
        for index, fields in enumerate(row.pop(group, ()), 1):
            row |= {f"{prefix}_{index}_{key}": value for key, value in fields.items() if key != "name"}
    return row | {"forfeits": forfeits}
