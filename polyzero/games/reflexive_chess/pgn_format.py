"""Games as PGN: standard algebraic notation for plain chess, and long algebraic once breaks are in play."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from polyzero import kit
from polyzero.games.reflexive_chess.bitboards import BIT, GRID
from polyzero.games.reflexive_chess.board import UNLIMITED, Board, in_check, is_plain_chess
from polyzero.games.reflexive_chess.fen_format import START, fen
from polyzero.games.reflexive_chess.moves import find_targets
from polyzero.games.reflexive_chess.numbering import is_on_board
from polyzero.games.reflexive_chess.pieces import BLACK, LETTERS, NONE, PAWN, WHITE
from polyzero.games.reflexive_chess.words import Move, describe, move_note

LINE_LENGTH = 79

# The tags that every PGN game has, in their order.
_ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?", "Black": "?", "Result": "*"}


def pgn(rules: kit.Rules, states: Sequence[kit.State], moves: Sequence[int], headers: Mapping[str, str]) -> str:
    """One game. `states` are those before each move, then the last. What they show overrides `headers`."""
    given = {_tag_name(name): value for name, value in headers.items()}
    tags = {**_ROSTER, **given, **_facts(rules, states[0], states[-1])}
    movetext = " ".join([*_tokens(rules, states, moves), tags["Result"]])
    lines = [f'[{name} "{_escaped(value)}"]' for name, value in tags.items()]
    return "\n".join([*lines, "", *textwrap.wrap(movetext, LINE_LENGTH, break_on_hyphens=False), ""])


def _facts(rules: kit.Rules, first: kit.State, last: kit.State) -> dict[str, str]:
    tags = {"Result": {1: "1-0", -1: "0-1", 0: "1/2-1/2"}[int(last.returns[WHITE])]} if last.over else {}
    if not is_plain_chess(first):
        breaks = first.breaks_left[WHITE]
        tags |= {"Variant": "Reflexive Chess", "Breaks": "unlimited" if breaks == UNLIMITED else str(breaks)}
    if fen(rules, first) != START:
        tags |= {"SetUp": "1", "FEN": fen(rules, first)}
    if last.timeout:
        tags["Termination"] = "adjudication"
    return tags


def _tag_name(name: str) -> str:
    return re.sub("[^A-Za-z0-9_]", "_", name).lstrip("_") or "Tag"


def _escaped(value: str) -> str:
    line = "".join(letter if letter.isprintable() else " " for letter in str(value))
    return line.replace("\\", "\\\\").replace('"', '\\"')


def _tokens(rules: kit.Rules, states: Sequence[kit.State], moves: Sequence[int]) -> Iterator[str]:
    long, interrupted = not is_plain_chess(states[0]), True
    for before, move, after in zip(states[:-1], moves, states[1:], strict=True):
        comment = move_note(rules, before, move) if is_on_board(move) else "swap"
        if is_on_board(move):
            if before.player == WHITE or interrupted:
                yield f"{before.turn}{'...' if before.player == BLACK else '.'}"
            yield _algebraic(before, describe(before, move), long) + _check_mark(after)
        if interrupted := bool(comment):
            yield f"{{{comment}}}"


def _algebraic(board: Board, move: Move, long: bool) -> str:
    if move.castling:
        return "O-O" if move.target > move.source else "O-O-O"
    capture = "x" if move.captured != NONE else ""
    if long:
        origin = GRID.names[move.source] + (capture or "-")
    elif move.kind == PAWN:
        origin = capture and GRID.names[move.source][0] + capture
    else:
        origin = _disambiguation(board, move) + capture
    piece = "" if move.kind == PAWN else LETTERS[move.kind].upper()
    promotion = "" if move.promotion == NONE else "=" + LETTERS[move.promotion].upper()
    return piece + origin + GRID.names[move.target] + promotion


def _disambiguation(board: Board, move: Move) -> str:
    """As little of the source as tells it from others of its type that could go there: none, file, rank or both."""
    targets = np.zeros(64, np.uint64)
    find_targets(board, targets)
    sources = np.flatnonzero(((targets & BIT[move.target]) != 0) & ((BIT & board.pieces[move.kind]) != 0))
    name, others = GRID.names[move.source], [GRID.names[source] for source in sources if source != move.source]
    return next(part for part in ("", *name, name) if not any(part in other for other in others))


def _check_mark(after: kit.State) -> str:
    return "#" if after.returns.any() else "+" if in_check(after, after.player) else ""
