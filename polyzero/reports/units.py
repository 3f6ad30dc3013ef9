"""Figures as people read them: a return of 0.28 between two players is 64% of the points."""

from dataclasses import dataclass, replace

from polyzero.reports.population import has_opponents, won_or_lost
from polyzero.runtime.game import Game
from polyzero.tournaments.statistics import Estimate


@dataclass(frozen=True)
class Unit:
    """A figure is shown as `offset + factor * value`."""

    name: str
    factor: float = 1.0
    offset: float = 0.0
    suffix: str = ""
    digits: int | None = None  # after the point; by default, as the figure's size calls for
    signed: bool = False

    def scale(self, value: float) -> float:
        """Among three or more players an interval can reach below the worst result, where a share cannot."""
        scaled = self.offset + self.factor * value
        return max(scaled, 0.0) if self.suffix == "%" else scaled

    def one(self, value: float) -> str:
        return self._number(value, abs(value), whole=True) + self.suffix

    def span(self, figure: Estimate) -> str:
        """Empty for a figure that never varied."""
        if figure.low == figure.high:
            return ""
        size = max(abs(figure.low), abs(figure.high))
        low, high = (self._number(end, size) for end in (figure.low, figure.high))
        return self.finer.span(figure) if low == high and self.digits == 0 else f"{low} to {high}"

    def __call__(self, figure: Estimate) -> str:
        return self.one(figure.mean) + f" ({self.span(figure)})" * (figure.low != figure.high)

    def counted(self, figure: Estimate, of_what: str = "") -> str:
        games = counted(figure.games, "game")
        return f"{self.one(figure.mean)}{of_what} ({'; '.join(filter(None, [self.span(figure), games]))})"

    @property
    def change(self) -> "Unit":
        """The unit of a difference between two such figures."""
        return Unit(self.name, self.factor, 0, " pts" if self.suffix == "%" else self.suffix, self.digits, signed=True)

    @property
    def finer(self) -> "Unit":
        """With one more digit, for small figures."""
        return self if self.digits is None else replace(self, digits=self.digits + 1)

    def _number(self, value: float, size: float, whole: bool = False) -> str:
        digits = (
            self.digits
            if self.digits is not None
            else 0
            if size >= 100 or (whole and value % 1 == 0)
            else 1
            if size >= 3
            else 2
        )
        number = round(self.scale(value), digits) + 0.0
        return f"{number:{'+' if self.signed and number else ''},.{digits}f}".replace("-", "\N{MINUS SIGN}")


SHARE = Unit("share of games", 100, suffix="%", digits=0)
ELO = Unit("Elo", suffix=" Elo", digits=0, signed=True)
NUMBER = Unit("number")


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def result_unit(game: Game) -> Unit:
    """For a seat's return. In a game that is won or lost, it becomes a share of the points."""
    if not won_or_lost(game):
        return Unit("score" if game.spec.scored else "return")
    even = 100 / len(game.rivals)
    return Unit("share of the points", 100 - even, even, "%", digits=0)


def edge_unit(game: Game) -> Unit:
    """For the edge in a duel."""
    return result_unit(game) if won_or_lost(game) else result_unit(game).change


def gain_unit(game: Game) -> Unit:
    """For what more thought or more training gains."""
    return ELO if len(game.rivals) == 2 and won_or_lost(game) else result_unit(game).change


def response_unit(game: Game) -> Unit:
    """For what a response to a bot gains, which is often small."""
    return replace(result_unit(game).change.finer, signed=False)


def imbalance_unit(game: Game) -> Unit:
    if won_or_lost(game):
        return replace(result_unit(game).change, signed=False)
    return replace(SHARE, name="share of the usual margin") if game.spec.scored else Unit("return")


def figure_units(game: Game) -> dict[str, tuple[str, Unit]]:
    """The title and the unit of each figure by which variants are compared."""
    rival = "team" if game.rivals.are_teams else "seat"
    return {
        "first_seat": (f"First {rival}'s result" if has_opponents(game) else "Result", result_unit(game)),
        "imbalance": (f"Furthest {rival} from even", imbalance_unit(game)),
        "draws": ("Draws", SHARE),
        "timeouts": ("Timeouts", SHARE),
        "per_doubling": ("Gain for each doubling of thought", gain_unit(game)),
        "over_random": ("Lead over random play", edge_unit(game)),
        "deal": ("Decided by the deal", SHARE),
        "secrets_worth": ("Gain from seeing every secret", response_unit(game)),
        "length": ("Decisions in a game", NUMBER),
        "branching": ("Legal moves at a decision", NUMBER),
        "lead_changes": ("Lead changes", NUMBER),
        "comebacks": ("Wins that were comebacks", SHARE),
    }
