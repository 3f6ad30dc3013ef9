"""A game as people play it: every position so far, and the words for how it stands."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from polyzero.errors import UserError
from polyzero.runtime import views
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position


class UnplayableError(UserError):
    """A game cannot be replayed beyond its first `playable` moves."""

    def __init__(self, message: str, playable: int) -> None:
        super().__init__(message)
        self.playable = playable


@dataclass(frozen=True, eq=False, repr=False)
class Session:
    """Sessions never change, so a move that is refused leaves nothing half done."""

    position: Position
    previous: "Session | None" = None
    name: str = ""  # of the move that led here from `previous`

    @classmethod
    def start(cls, game: Game, seed: int = 0) -> "Session":
        return cls(Position.start(game, seed))

    @property
    def game(self) -> Game:
        return self.position.game

    @property
    def positions(self) -> list[Position]:
        """The start first."""
        return [session.position for session in self._backward()][::-1]

    @property
    def names(self) -> tuple[str, ...]:
        """Of the moves between the positions."""
        return tuple(session.name for session in self._backward())[-2::-1]

    def play(self, name: str) -> "Session":
        move = self.position.parse(name)
        return Session(self.position.play(move), self, self.position.name(move))

    def following(self, names: Sequence[str], *, until_over: bool = False) -> "Session":
        """The session with these moves from the start. Those that it shares with this one are not played again."""
        ahead = list(self._backward())
        session = ahead.pop()
        for number, name in enumerate(names, 1):
            if until_over and session.position.finished:
                break
            if ahead and ahead[-1].previous is session and ahead[-1].name == name:
                session = ahead.pop()
                continue
            try:
                session = session.play(name)
            except UserError as error:
                raise UnplayableError(f"move {number}: {error}", number - 1) from None
        return session

    def undone(self, people: Collection[int]) -> "Session":
        """The session before the last move by one of the seats in `people`."""
        for session in self._backward():
            if session is not self and session.position.to_move in people:
                return session
        raise UserError("there is no move of yours to take back.")

    def last_turn(self, most: int) -> list[tuple[Position, Position]]:
        """Before and after each of the latest moves by one seat, up to `most`. Alone at the table, a turn is a move."""
        moves: list[tuple[Position, Position]] = []
        for before, after in self.latest(most):
            if moves and (self.game.players == 1 or before.to_move != after.to_move):
                break
            moves.insert(0, (before, after))
        return moves

    def latest(self, most: int) -> list[tuple[Position, Position]]:
        """Before and after each of the last moves, the very last first."""
        return [(before.position, after.position) for after, before in pairwise(islice(self._backward(), most + 1))]

    def _backward(self) -> Iterator["Session"]:
        session: Session | None = self
        while session:
            yield session
            session = session.previous


def sides(position: Position) -> list[str]:
    """What each seat plays, such as Black. A swap exchanges them."""
    return position.game.seats[:: -1 if position.game.fields(position.state)["swapped"] else 1]


def told(before: Position, after: Position, viewer: int | None = views.SPECTATOR) -> str:
    """A move in words, as in `Red plays roll. The die shows 1.`"""
    name = views.move_name(before, after, viewer)
    deed = "moves in secret" if name is None else f"plays {name}"
    return f"{sides(before)[before.to_move]} {deed}. {views.account(before, after, viewer)}".strip()


def outcome(position: Position) -> str:
    """How a finished game came out, as in `White wins`, `Everyone loses` or `Red wins, 12 to 9`."""
    game, returns, named = position.game, position.returns, sides(position)
    if game.spec.scored and (game.players == 1 or game.kind.payoff == "cooperative"):
        return f"Final score {returns[0]:g}"
    if len(set(returns)) == 1:
        words = ("You lose", "Draw", "You win") if game.players == 1 else ("Everyone loses", "Draw", "Everyone wins")
        return words[views.shared_result(position) + 1] + (f", {returns[0]:g} each" if game.spec.scored else "")
    by_team = [returns[seat] for seat in game.rivals.captains]
    if game.rivals.are_teams and returns == [by_team[rival] for rival in game.rivals.of_seat]:  # a guess may be wrong
        named, returns = [team.name for team in game.rivals.teams], by_team
    score = f", {' to '.join(f'{value:g}' for value in sorted(returns, reverse=True))}" if game.spec.scored else ""
    if not game.spec.scored and not min(returns) <= 0 < max(returns):  # nobody has won at another's cost
        return ", ".join(f"{side} {value + 0:+g}" for side, value in zip(named, returns, strict=True))
    winners = [side for side, value in zip(named, returns, strict=True) if value == max(returns)]
    return f"{' and '.join(winners)} {'wins' if position.returns.count(max(returns)) == 1 else 'win'}{score}"


def ending(position: Position, viewer: int | None = views.SPECTATOR) -> str:
    """Why a finished game ended, such as `checkmate`, if that says more than its outcome."""
    reason = views.ending(position, viewer)
    return "" if reason in ("win", "loss", "draw", "finished") else reason
