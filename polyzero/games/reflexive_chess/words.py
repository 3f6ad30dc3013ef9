"""Moves in words: their names, what happens in them, and how a game ends."""

from typing import NamedTuple

from polyzero import kit
from polyzero.games.reflexive_chess.bitboards import BIT, GRID
from polyzero.games.reflexive_chess.board import UNLIMITED, Board, in_check, kind_on, lacks_material
from polyzero.games.reflexive_chess.moves import can_move, captured_by, gained_by, is_castling, is_promotion
from polyzero.games.reflexive_chess.numbering import decode, is_on_board
from polyzero.games.reflexive_chess.pieces import COLOURS, KING, LETTERS, NAMES, NONE, QUEEN
from polyzero.games.reflexive_chess.rules import QUIET_PLIES

CASTLING_MOVES = ("e1g1", "e1c1", "e8g8", "e8c8")


class Move(NamedTuple):
    """What a legal move does. `captured`, `promotion` and `gained` may be NONE."""

    source: int
    target: int
    kind: int
    captured: int
    promotion: int
    gained: int
    castling: bool
    en_passant: bool


def describe(board: Board, move: int) -> Move:
    source, target, promotion = decode(board.player, move)
    kind = kind_on(board, BIT[source])
    captured = captured_by(board, kind, source, target)
    return Move(
        source,
        target,
        kind,
        captured=kind_on(board, captured),
        promotion=promotion if is_promotion(board, kind, target) else NONE,
        gained=gained_by(board, kind, source, target),
        castling=bool(is_castling(board, kind, source, target)),
        en_passant=bool(captured & ~BIT[target]),
    )


def move_name(rules: kit.Rules, state: kit.State, move: int) -> str:
    """As in UCI: `e2e4`, `e7e8q`, `e1g1`."""
    source, target, promotion = decode(state.player, move)
    promotes = is_promotion(state, kind_on(state, BIT[source]), target)
    return GRID.names[source] + GRID.names[target] + (LETTERS[promotion] if promotes else "")


def move_note(rules: kit.Rules, state: kit.State, move: int) -> str:
    """What a break changes. An ordinary move has no note."""
    if is_on_board(move) and (done := describe(state, move)).gained != NONE:
        return f"break: {NAMES[done.kind]}s gain the {NAMES[done.gained]}'s move"
    return ""


def move_badge(rules: kit.Rules, state: kit.State, move: int) -> str:
    """The piece that a pawn becomes, and the movement that a break lends."""
    done = describe(state, move)
    becomes = NAMES[done.promotion] if done.promotion != NONE else ""
    return f"{becomes} +{NAMES[done.gained]}".strip() if done.gained != NONE else becomes


def move_warning(rules: kit.Rules, state: kit.State, move: int) -> str:
    """A break is not spent unasked. Nor is it made by one who meant to castle."""
    done, left = describe(state, move), state.breaks_left[state.player]
    if done.gained == NONE:
        return ""
    change = f"the {NAMES[done.kind]}s of both sides gain the {NAMES[done.gained]}'s move."
    if done.kind == KING and move_name(rules, state, move) in CASTLING_MOVES:
        return f"You cannot castle now. This is a break: {change}"
    return "" if left == UNLIMITED else f"This spends {'your last' if left == 1 else 'a'} break: {change}"


def events(rules: kit.Rules, before: kit.State, move: int, after: kit.State) -> list[tuple[str, str]]:
    done = describe(before, move)
    kind, captured, gained = NAMES[done.kind], NAMES[done.captured], NAMES[done.gained]
    happened = [
        (done.captured != NONE, "capture", ""),
        (done.captured != NONE, f"{captured} captured", f"The {kind} takes a {captured}."),
        (done.gained != NONE, "break", f"That breaks a rule: from now on all {kind}s also move like a {gained}."),
        (done.gained != NONE, move_note(rules, before, move), ""),
        (done.promotion != NONE, "promotion", f"The pawn becomes a {NAMES[done.promotion]}."),
        (done.promotion not in (NONE, QUEEN), "underpromotion", ""),
        (done.castling, "castling", "The king castles."),
        (done.en_passant, "en passant", "It is en passant."),
        (in_check(after, after.player), "check", "Check."),
    ]
    return [(name, sentence) for did, name, sentence in happened if did]


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    if not can_move(state):
        if in_check(state, state.player):
            return "checkmate", f"{COLOURS[state.player]} is checkmated."
        return "stalemate", f"{COLOURS[state.player]} has no move and is not in check, which is stalemate."
    if lacks_material(state):
        return "insufficient material", "Too little is left to give mate."
    if state.quiet_plies >= QUIET_PLIES:
        return "fifty moves", "Each side has made fifty moves without a capture, a pawn move or a break."
    return "repetition", "The same position has stood three times."
