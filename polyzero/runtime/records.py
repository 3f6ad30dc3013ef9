"""Played games as lines of JSON that replay exactly, chance included."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from polyzero.errors import UserError, clip
from polyzero.files import read_text
from polyzero.paths import user_path
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.runtime.layout import MAX_MOVE_LIMIT, MAX_PLAYERS
from polyzero.runtime.position import Position
from polyzero.runtime.positions_file import Line, is_json, parse_positions

FORMAT = 1
FORFEIT_CAUSES = ("hung", "died", "error", "illegal")
_NOT_WHOLE = "this is not a game record: it is not whole JSON, and may be cut off."
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff\x1a]*")  # they may also be the items of a list


class Forfeit(NamedTuple):
    """Who lost a game by failing to move, and how."""

    seat: int
    cause: str  # one of FORFEIT_CAUSES
    detail: str  # ends a sentence that begins with "It"


@dataclass(frozen=True)
class Record:
    """One game, finished or not."""

    game: GameId
    seed: int
    moves: tuple[str, ...]  # by name
    players: tuple[str, ...]  # by seat
    returns: tuple[float, ...] | None  # by seat, once the game has finished
    timeout: bool = False
    forfeit: Forfeit | None = None  # then the moves stop short, and the returns are awarded

    @classmethod
    def of(cls, position: Position, players: Sequence[str]) -> "Record":
        """The game that led to `position`."""
        return cls.of_moves(position.game, GameId.of(position.game), position.seed, position.moves, players)

    @classmethod
    def of_moves(
        cls, game: Game, identity: GameId, seed: int, moves: Sequence[int], players: Sequence[str]
    ) -> "Record":
        """The same from move numbers. Many records can share one `identity`, which is slow to make."""
        position, names = Position.start(game, seed), []
        for move in moves:
            names.append(position.name(move))
            position = position.play(move)
        returns = tuple(position.returns) if position.finished else None
        return cls(identity, int(seed), tuple(names), tuple(players), returns, position.timed_out)

    @classmethod
    def parse(cls, text: str) -> "Record":
        """The record in a JSON text. Fields that it does not know are ignored."""
        try:
            data = json.loads(text.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            raise UserError(_NOT_WHOLE) from None
        if not isinstance(data, dict) or "format" not in data or "moves" not in data:
            raise UserError("this is JSON, but not a polyzero game record.")
        if type(data["format"]) is not int:
            raise UserError(f"this record is damaged: its format is {clip(repr(data['format']))}, not {FORMAT}.")
        if data["format"] > FORMAT:
            raise UserError(f"this record has format {clip(data['format'])}, newer than this polyzero. Upgrade it.")
        try:
            return _from_json(data)
        except (ValueError, OverflowError, RecursionError) as error:
            raise UserError(f"this record is damaged: {error}.") from None

    def to_json(self, **notes: Any) -> str:
        """One line, with no line end. `notes` are further fields, which come first."""
        fields = {"format": FORMAT, **vars(self), "game": self.game.to_json()}
        if fields.pop("forfeit") and self.forfeit:
            fields["forfeit"] = self.forfeit._asdict()
        return json.dumps({**notes, **fields}, allow_nan=False)

    def replay(self, game: Game) -> list[Position]:
        """The start, then the position after each move. Refuses a record that `game` does not bear out."""
        if differences := self.game.differences(game):
            raise UserError(f"this record is of {'; '.join(differences)}.")
        if len(self.players) != game.players:
            raise UserError(f"this record names {len(self.players)} players, and {game.name} has {game.players}.")
        positions = [Position.start(game, self.seed)]
        for number, move in enumerate(self.moves, 1):
            try:
                positions.append(positions[-1].play(move))
            except UserError as error:
                raise UserError(f"move {number} of the record: {error}") from None
        last = positions[-1]
        stored, found = (
            _result(None if self.forfeit else self.returns, self.timeout),
            _result(last.returns if last.finished else None, last.timed_out),
        )
        if stored != found:
            raise UserError(f"this record says {stored}, but its moves lead to {found}.")
        return positions

    def to_pgn(self, game: Game, headers: Mapping[str, str] | None = None) -> str:
        """The game as PGN, for a game whose rules have the function `pgn`."""
        write = game.hook("pgn")
        if write is None:
            raise UserError(f"{game.name} has no PGN notation.")
        positions = self.replay(game)
        names = self.players[::-1] if positions[-1].fields.swapped else self.players
        tags = {**dict(zip(game.seats, names, strict=True)), **(headers or {})}
        if self.forfeit:
            tags["Result"] = "1-0" if positions[-1].fields.player else "0-1"
            tags["Termination"] = "time forfeit" if self.forfeit.cause == "hung" else "rules infraction"
        with game.blamed():
            return str(write(game.rules, [position.fields for position in positions], positions[-1].moves, tags))


def read_records(key: str, path: str | Path) -> list[Record]:
    """All the records in the file that the user named with `key=path`."""
    return list(parse_records(f"{key}={path}", read_text(key, user_path(key, path))))


def parse_records(where: str, text: str, game: Game | None = None) -> Iterator[Record]:
    """The games in a file's text: JSON records, on one line each or indented, or lines of moves if `game` is known."""
    if not text.strip():
        raise UserError(f"{where}: the file holds no game records.")
    if game and not is_json(text):
        return (_of_line(line) for line in parse_positions(game, where, text))
    return _json_records(where, text)


def _json_records(where: str, text: str) -> Iterator[Record]:
    decoder, start = json.JSONDecoder(), _past_gap(text, 0)
    if start == len(text):
        raise UserError(f"{where}: the file holds no game records.")
    while start < len(text):
        try:
            end = decoder.raw_decode(text, start)[1]
            yield Record.parse(text[start:end])
        except (ValueError, RecursionError) as error:
            number = text.count("\n", 0, start) + 1
            raise UserError(f"{where}, line {number}: {_fault(text, start, error)}") from None
        start = _past_gap(text, end)


def _past_gap(text: str, start: int) -> int:
    gap = _BETWEEN_RECORDS.match(text, start)
    return gap.end() if gap else start


def _fault(text: str, start: int, error: Exception) -> str:
    if text[start] != "{":
        return "this is not a polyzero game record. Lines of moves or PGN are read too, once their game is chosen."
    if isinstance(error, json.JSONDecodeError):
        return f"{_NOT_WHOLE} {error.msg}: line {error.lineno}, column {error.colno}."
    return str(error) if isinstance(error, UserError) else _NOT_WHOLE


def _of_line(line: Line) -> Record:
    position = line.position
    game = position.game.variant(line.start) if line.start else position.game
    return Record.of_moves(game, GameId.of(game), position.seed, position.moves, game.seats)


def _from_json(data: dict[str, Any]) -> Record:
    seed, timeout = data.get("seed"), data.get("timeout", False)
    if type(seed) is not int or not 0 <= seed < 2**64:
        raise ValueError("its seed is not a whole number from 0 to 2^64 - 1")
    if not isinstance(timeout, bool):
        raise ValueError("its timeout is neither true nor false")
    moves, players = _listed(data, "moves", (str,), MAX_MOVE_LIMIT), _listed(data, "players", (str,), MAX_PLAYERS)
    returns = None
    if data.get("returns") is not None:
        returns = tuple(map(float, _listed(data, "returns", (int, float), MAX_PLAYERS)))
        if len(returns) != len(players) or not all(map(math.isfinite, returns)):
            raise ValueError("its returns are not one number for each player")
    forfeit = None if data.get("forfeit") is None else _forfeit(data["forfeit"], len(returns or ()))
    return Record(GameId.from_json(data.get("game")), seed, moves, players, returns, timeout, forfeit)


def _forfeit(data: Any, seats: int) -> Forfeit:
    match data:
        case {"seat": int(seat), "cause": cause, "detail": str(detail)} if seat in range(seats):
            if cause in FORFEIT_CAUSES:
                return Forfeit(seat, cause, detail)
    raise ValueError("its forfeit does not say who forfeited, and how")


def _listed(data: dict[str, Any], name: str, kinds: tuple[type, ...], most: int) -> tuple[Any, ...]:
    items = data.get(name)
    if not isinstance(items, list) or len(items) > most or any(type(item) not in kinds for item in items):
        raise ValueError(f"its {name} are not a list of at most {most:,} {'names' if str in kinds else 'numbers'}")
    return tuple(items)


def _result(returns: Sequence[float] | None, timeout: bool) -> str:
    if returns is None:
        return "an unfinished game"
    return f"returns of {', '.join(f'{value + 0.0:.9g}' for value in returns)}{' by timeout' if timeout else ''}"
