"""The questions that the page asks. Each takes a JSON object and answers with one, and can safely be asked twice.

A game is sent as `game` (its name), `options`, `seed` (as text, since JavaScript rounds large numbers) and `moves`.
In a game with secrets `seed` is a handle from `deal`, and the lobby holds the real seed and moves. A move there is made
for good: a person's by the first request that has it as its last, and a bot's by `move`.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from polyzero.errors import UserError, clip, suggest
from polyzero.play.session import Session, UnplayableError
from polyzero.play.web import frames
from polyzero.play.web.lobby import Lobby, rule_book, stated_options
from polyzero.runtime import views
from polyzero.runtime.game import Game
from polyzero.runtime.layout import MAX_MOVE_LIMIT
from polyzero.runtime.position import Position
from polyzero.runtime.records import Record, parse_records

Json = dict[str, Any]
_KINDS: dict[type, str] = {str: "text", dict: "an object", list: "a list"}


class StaleError(UserError):
    """The request's `edition` of the game's file is no longer the one in force."""


class _Table(NamedTuple):
    """The game that a request is about."""

    session: Session
    viewers: Sequence[int]  # the seats whose view the page may have
    ahead: int = 0  # moves of a game with secrets that the request does not yet know of


class Api:
    """Compiled code shares its scratch space, so questions are answered one at a time."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby, self._lock = lobby, threading.Lock()
        self._askers: list[None] = []  # one entry for each question that is waiting or being answered
        self._questions: dict[str, Callable[[Json], Json]] = {
            "catalog": lambda _: lobby.catalog(),
            "picture": self._picture,
            "setup": self._setup,
            "deal": self._deal,
            "frame": self._frame,
            "preview": self._preview,
            "move": self._move,
            "hint": self._hint,
            "evaluation": self._evaluation,
            "save": self._save,
            "load": self._load,
        }

    @property
    def busy(self) -> bool:
        """If not, a page that still waits for an answer knows that its request was lost."""
        return bool(self._askers)

    def answer(self, question: str, body: Any) -> Json:
        if question not in self._questions:
            raise UserError(f"{clip(question)}: there is no such request. {suggest(clip(question), self._questions)}")
        if not isinstance(body, dict):
            raise UserError("a request is one JSON object.")
        self._askers.append(None)
        try:
            with self._lock:
                return self._questions[question](body)
        finally:
            self._askers.pop()

    def warm_up(self) -> None:
        """Load the first game's compiled code while the browser starts."""
        if self._lobby.first:
            with self._lock:
                game = self._lobby.offered(self._lobby.first.name)
                self._lobby.opponent(game).warm_up(Position.start(game))

    def _picture(self, body: Json) -> Json:
        return frames.picture(views.scene(self._lobby.sample(_field(body, "game", str))))

    def _setup(self, body: Json) -> Json:
        """Checks options, and says who would play under them. It compiles nothing."""
        game = self._game(body)
        return {"options": stated_options(game), "sides": game.seats, **self._about(game)}

    def _deal(self, body: Json) -> Json:
        """Begins a game with secrets. The page will get the views of the seats in `people`, and no others."""
        game, people = self._game(body), _field(body, "people", list)
        if not game.has_secrets:
            raise UserError(f"{game.name} has no secrets, so the page holds its seed.")
        if not all(type(seat) is int and 0 <= seat < game.players for seat in people):
            raise UserError("the request's people must be numbers of seats.")
        return {"seed": self._lobby.deal(game, sorted(set(people)))}

    def _frame(self, body: Json) -> Json:
        table = self._table(body)
        frame = frames.frame(table.session, _viewer(body, table))
        return {**frame, "ahead": table.ahead, **self._about(table.session.game)}

    def _preview(self, body: Json) -> Json:
        table = self._table(body)
        position = _to_advise(table)
        return frames.preview(position, position.parse(_field(body, "move", str)), _viewer(body, table))

    def _move(self, body: Json) -> Json:
        level, table = self._lobby.level(_field(body, "level", str)), self._table(body)
        if table.ahead:
            return {"move": "?", "advice": None}
        position = table.session.position
        move, analysis = self._lobby.opponent(position.game).move(position, level)
        if position.game.has_secrets:
            return {"move": self._lobby.extend(body["seed"], move), "advice": None}
        return {"move": move, "advice": analysis and frames.advice(analysis)}

    def _hint(self, body: Json) -> Json:
        position = _to_advise(self._table(body))
        return frames.advice(self._lobby.opponent(position.game).advise(position))

    def _evaluation(self, body: Json) -> Json:
        """A hint that nobody waits for, which gives way as soon as another question comes."""
        position = _to_advise(self._table(body))
        analysis = self._lobby.opponent(position.game).advise(position, stop=lambda: len(self._askers) > 1)
        return {**frames.advice(analysis), "cut_short": len(self._askers) > 1}

    def _save(self, body: Json) -> Json:
        position, players = self._table(body).session.position, _names(body, "players")
        if len(players) != position.game.players:
            raise UserError(f"players: {position.game.name} needs {position.game.players} names.")
        if position.game.has_secrets and not position.finished:
            raise UserError("a record gives every secret away, so this game can be saved once it is over.")
        return {"record": Record.of(position, players).to_json()}

    def _load(self, body: Json) -> Json:
        """The first game in a file. Lines of moves, such as PGN, are taken to be of the game at the table."""
        at_table = self._game(body) if "game" in body else None
        record = next(parse_records("the file", _field(body, "record", str), at_table))
        game = self._game({"game": record.game.name, "options": {**record.game.options, "swap": record.game.swap}})
        positions = record.replay(game)
        moves = [position.name(move) for position, move in zip(positions, positions[-1].moves, strict=False)]
        seats, seed = [self._lobby.level_in(name) for name in record.players], str(record.seed)
        if game.has_secrets:
            people = [seat for seat, level in enumerate(seats) if level is None]
            seed = self._lobby.deal(game, people, record.seed, moves)
        found = {"game": game.name, "options": stated_options(game), "seed": seed, "moves": moves}
        return {**found, "players": [clip(name) for name in record.players], "seats": seats}

    def _about(self, game: Game) -> Json:
        opponent = self._lobby.opponent(game)
        return {**rule_book(game), "bot": opponent.name, "notice": opponent.notice, "trouble": self._lobby.trouble}

    def _game(self, body: Json) -> Game:
        name = _field(body, "game", str)
        edition = self._lobby.edition(name)
        if body.get("edition", edition) != edition:
            raise StaleError("the game's file has changed.")
        return self._lobby.game(name, _field(body, "options", dict))

    def _table(self, body: Json) -> _Table:
        seed, moves, game = _field(body, "seed", str), _names(body, "moves"), self._game(body)
        if game.has_secrets:
            return self._secret_table(game, seed, moves)
        if not (seed.isascii() and seed.isdigit() and len(seed) <= 20):
            raise UserError(f"seed={clip(seed)}: must be a whole number.")
        return _Table(self._lobby.session(game, int(seed), moves), range(game.players))

    def _secret_table(self, game: Game, handle: str, moves: list[str]) -> _Table:
        """A move for a bot's seat is refused before it is read, as the legal moves in an error would show its hand."""
        deal = self._lobby.dealt(game, handle, moves)
        try:
            session = self._lobby.session(game, deal.seed, deal.moves)
        except UnplayableError as error:
            cause = f"the rules fail at move {error.playable + 1}. `polyzero check` says why."
            raise UnplayableError(cause, 0) from None
        if len(moves) > len(deal.moves):
            if len(moves) > len(deal.moves) + 1 or session.position.to_move not in deal.people:
                raise UserError("in a game with secrets a request adds one move, and only for a person.")
            session = session.play(moves[-1])
            self._lobby.extend(handle, session.name)
        return _Table(session, [views.SPECTATOR, *deal.people], deal.ahead)


def refusal(error: UserError) -> Json:
    """The answer that an error becomes."""
    if isinstance(error, UnplayableError):
        return {"error": str(error), "playable": error.playable}
    return {"error": str(error), "stale": True} if isinstance(error, StaleError) else {"error": str(error)}


def _viewer(body: Json, table: _Table) -> int:
    viewer = body.get("viewer", table.viewers[0])
    if type(viewer) is not int or viewer not in table.viewers:
        whose = "a person's seat" if table.session.game.has_secrets else "a seat's number"
        raise UserError(f"the request's viewer must be {whose}.")
    return viewer


def _to_advise(table: _Table) -> Position:
    position = table.session.position
    if not position.finished and position.to_move not in table.viewers:
        raise UserError("it is a bot's turn, and what it could do is its secret.")
    return position


def _field(body: Json, key: str, kind: type) -> Any:
    if not isinstance(body.get(key), kind):
        raise UserError(f"the request's {key} must be {_KINDS[kind]}.")
    return body[key]


def _names(body: Json, key: str) -> list[str]:
    names = _field(body, key, list)
    if len(names) > MAX_MOVE_LIMIT or not all(isinstance(name, str) for name in names):
        raise UserError(f"the request's {key} must be at most {MAX_MOVE_LIMIT:,} names.")
    return names
