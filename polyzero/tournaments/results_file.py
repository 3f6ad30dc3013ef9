"""Reads who played whom, and with what result, from games that were played elsewhere. Their moves are not replayed."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from polyzero.errors import UserError, clip
from polyzero.runtime.identity import GameId
from polyzero.runtime.layout import MAX_PLAYERS
from polyzero.runtime.positions_file import is_json
from polyzero.runtime.records import Forfeit, parse_records

Returns = tuple[float, ...] | None

_WIN, _DRAW, _LOSS = (1.0, -1.0), (0.0, 0.0), (-1.0, 1.0)
_RESULTS: dict[str, Returns] = {
    **dict.fromkeys(["1-0", "1", "win", "white"], _WIN),
    **dict.fromkeys(["1/2-1/2", "0.5-0.5", "1/2", "0.5", ".5", "draw", "tie"], _DRAW),
    **dict.fromkeys(["0-1", "0", "loss", "black"], _LOSS),
    **dict.fromkeys(["*", ""]),
}
_SPELLINGS = str.maketrans({**dict.fromkeys("\u2010\u2011\u2013\u2014\u2212:", "-"), "\u2044": "/", ",": ".", " ": ""})
_TAG = r'\[\s*(?P<tag>\w+)\s+["“](?P<value>[^\n]{0,4096}?)["”]\s*\]'
_PGN_TOKEN = re.compile(rf"{_TAG}|(?P<comment>\{{[^}}]*\}}?|;.*|^%.*)|[^\s{{;]+", re.MULTILINE)
_PGN_ENDS = ("1-0", "0-1", "1/2-1/2", "*")
_SEAT_COLUMNS = {"white": "player1", "black": "player2", "first": "player1", "second": "player2"}
_HEADER_WITHIN = 20  # rows, since a title may come first
_NO_HEADER = (
    "it holds neither game records, nor PGN with tags, nor a table whose header is player1,player2,result "
    "or player1,player2,...,score1,score2,..."
)


@dataclass(frozen=True, slots=True)
class Outcome:
    """One game."""

    players: tuple[str, ...]  # by seat
    returns: Returns  # None if it was not finished
    course: int | None = None  # a hash that is equal for games that went the same way, where moves are known
    seed: int | None = None  # equal for the games of a round
    timeout: bool = False
    forfeit: Forfeit | None = None
    game: GameId | None = None
    scored: bool = False  # whether its returns are known to be points, however small


def parse_outcomes(where: str, text: str) -> Iterator[Outcome]:
    """The games in the text of a file, which errors call `where`."""
    if is_json(text):
        for r in parse_records(where, text):
            names, course = tuple(map(_name, r.players)), hash((r.moves, r.returns))
            yield Outcome(names, r.returns, course, r.seed, r.timeout, r.forfeit, r.game)
        return
    text = text.replace("\ufeff", "").replace("\x1a", "")  # files that were joined have such marks inside
    yield from (_pgn_games if re.search(rf"^[^\S\n]*{_TAG}", text, re.MULTILINE) else _table_rows)(where, text)


def _pgn_games(where: str, text: str) -> Iterator[Outcome]:
    """A tag begins a new game if moves have come since the last, or if this game has it already."""
    tags, words, line, first, counted = dict[str, str](), list[str](), 1, 1, 0
    for token in _PGN_TOKEN.finditer(text):
        line, counted = line + text.count("\n", counted, token.start()), token.start()
        if token[0].startswith("{") and not token[0].endswith("}"):
            raise UserError(f"{where}, line {line}: this comment of the PGN has no closing }}.")
        if token["tag"]:
            if tags and (words or token["tag"].lower() in tags):
                yield _pgn_game(f"{where}, line {first}", tags, words)
                tags = {}
            first, words = first if tags else line, []
            tags[token["tag"].lower()] = re.sub(r"\\([\\\"])", r"\1", token["value"])
        elif not token["comment"]:
            words.append(token[0])
    yield _pgn_game(f"{where}, line {first}", tags, words)


def _pgn_game(where: str, tags: dict[str, str], words: list[str]) -> Outcome:
    players = _names(where, [tags.get("white", ""), tags.get("black", "")])
    ends = [word for word in words if _spelled(word) in _PGN_ENDS]
    if not ends and "result" not in tags:
        raise UserError(f"{where}: this game has no result. One that was not finished has *.")
    stated = {_result(where, text, ()) for text in [tags.get("result", "*"), *ends]} - {None}
    if len(stated) > 1 or len(ends) > 1:
        raise UserError(f"{where}: this game has more than one result, or the game after it has no tags.")
    return Outcome(
        players, min(filter(None, stated), default=None), hash((tags.get("fen"), *words)) if words[1:] else None
    )


def _table_rows(where: str, text: str) -> Iterator[Outcome]:
    try:
        rows, header = _header(where, text)
        seats = sum(f"player{number}" in header for number in range(1, len(header) + 1))
        results = ["result"] if seats == 2 and "result" in header else [f"score{n + 1}" for n in range(seats)]
        wanted = [*(f"player{n + 1}" for n in range(seats)), *results]
        if seats > MAX_PLAYERS or any(header.count(column) != 1 for column in wanted):
            raise UserError(f"{where}: its header needs each of these once: {clip(', '.join(wanted), 200)}.")
        columns, width = [header.index(column) for column in wanted], max(n for n, c in enumerate(header, 1) if c)
        for row in rows:
            if any(map(str.strip, row)) and not row[0].startswith("# ") and _columns(row) != header:
                here = f"{where}, line {rows.line_num}"
                if len(row) <= max(columns) or any(map(str.strip, row[width:])):
                    raise UserError(f"{here}: it has {len(row)} fields, and the header {width}.")
                yield _row(here, [row[column] for column in columns], seats)
    except csv.Error as error:
        raise UserError(f"{where}: this is no table that can be read ({error}).") from None


def _header(where: str, text: str) -> tuple["csv.Reader", list[str]]:  # type: ignore[name-defined]
    """The rows after the header, and the header. It tells the delimiter."""
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for header in map(_columns, islice(rows, _HEADER_WITHIN)):
            if {"player1", "player2"} <= set(header):
                return rows, header
    raise UserError(f"{where}: {_NO_HEADER}")


def _columns(row: list[str]) -> list[str]:
    names = (re.sub(r"[\W_]", "", cell).lower() for cell in row)
    return [_SEAT_COLUMNS.get(name, name) for name in names]


def _row(where: str, cells: list[str], seats: int) -> Outcome:
    players, results = _names(where, cells[:seats]), cells[seats:]
    if len(results) == 1:
        return Outcome(players, _result(where, results[0], players))
    if not any(map(str.strip, results)):
        return Outcome(players, None)
    return Outcome(players, tuple(_score(where, text) for text in results), scored=True)


def _names(where: str, written: list[str]) -> tuple[str, ...]:
    names = tuple(map(_name, written))
    if {"", "?"} & set(names):
        raise UserError(f"{where}: a player of this game has no name.")
    return names


def _name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())


def _spelled(text: str) -> str:
    """With 1.0, 0,5, a half as one sign, and any dash or a colon, all as in `_RESULTS`."""
    plain = unicodedata.normalize("NFKC", text).strip().lower().translate(_SPELLINGS)
    return re.sub(r"\.0+\b|(?<=\.5)0+\b", "", plain)


def _result(where: str, text: str, players: tuple[str, ...]) -> Returns:
    """The first player's, or the winner's name."""
    by_name = {returns for name, returns in zip(players, (_WIN, _LOSS), strict=False) if name == _name(text)}
    meant = by_name | ({_RESULTS[spelled]} if (spelled := _spelled(text)) in _RESULTS else set())
    if len(meant) != 1 and len(set(players)) != 1:
        problem = "could be a result or a player's name" if meant else "is not a result"
        raise UserError(f"{where}: {clip(text.strip())!r} {problem}. Write 1-0, 0-1 or 1/2-1/2, or * for none.")
    return meant.pop() if len(meant) == 1 else None


def _score(where: str, text: str) -> float:
    """A comma is a decimal one, unless it could as well set off thousands."""
    try:
        score = math.nan if re.search(r",\d{3}\b|_", text) else float(_spelled(text).replace("1/2", "0.5"))
    except ValueError:
        score = math.nan
    if not abs(score) <= 1e18:
        raise UserError(f"{where}: {clip(text.strip())!r} is not a score. Write a number such as 1234.5.")
    return score
