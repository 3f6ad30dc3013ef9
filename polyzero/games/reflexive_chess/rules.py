"""The game as polyzero plays it: options, the state, turns and endings."""

from typing import NamedTuple

import numpy as np

from polyzero import kit
from polyzero.errors import clip
from polyzero.games.reflexive_chess import features
from polyzero.games.reflexive_chess.bitboards import BIT, GRID, NOWHERE, lowest, rest
from polyzero.games.reflexive_chess.board import BOARD, UNLIMITED, copy_board, in_check, lacks_material
from polyzero.games.reflexive_chess.fen_format import START, read_fen
from polyzero.games.reflexive_chess.moves import LAST_RANK, can_move, find_targets, make
from polyzero.games.reflexive_chess.numbering import MAX_LEGAL, MOVES, encode
from polyzero.games.reflexive_chess.pieces import BLACK, COLOURS, KINDS, KNIGHT, PAWN, QUEEN, WHITE

QUIET_PLIES = 100
REPETITIONS = 3
REMEMBERED_TURNS = 50

_MULTIPLIER, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
_COUNT_BITS = 0b11


class Options(NamedTuple):
    breaks: int | str = 1  # for each player: a number, or "unlimited"
    draws: bool = True  # by repetition, by fifty moves and by insufficient material
    fen: str = START


def setup(options: Options) -> kit.Spec:
    board, quiet_plies, turn = read_fen(options.fen, _allowance(options.breaks))
    return kit.Spec(
        board=GRID,
        moves=MOVES,
        max_legal=MAX_LEGAL,
        move_limit=1000 if options.draws else 2000,
        state={
            "pieces": kit.number(shape=(KINDS,), dtype=np.uint64, seen=False),
            "colours": kit.per_player(dtype=np.uint64, seen=False),
            "castling": kit.number(dtype=np.uint64, seen=False),
            "en_passant": kit.number(dtype=np.uint64, seen=False),
            "breaks_left": kit.per_player(dtype=np.int64, seen=False),
            "movements": kit.number(shape=(KINDS,), dtype=np.int8, seen=False),
            "repeats": kit.number(dtype=np.int8),  # how often this position stood before
            "quiet_plies": kit.number(bookkeeping=True),
            "turn": kit.number(bookkeeping=True),
            "history": kit.per_player(shape=(REMEMBERED_TURNS,), dtype=np.uint32, bookkeeping=True),
        },
        tables={**{name: board[name] for name in BOARD.names or ()}, "quiet_plies": quiet_plies, "turn": turn},
        features=(),
        planes=features.PLANES,
        numbers=features.NUMBERS,
        seats=COLOURS,
        chance=False,
        payoff="zero_sum",
    )


def _allowance(breaks: int | str) -> int:
    if str(breaks).strip().lower() == "unlimited":
        return UNLIMITED
    if isinstance(breaks, str) or breaks < 0:
        raise kit.UserError(f"game.breaks={clip(breaks)}: must be 0, a larger whole number, or unlimited.")
    return breaks


def start(rules: kit.Rules, state: kit.State, rng: kit.Rng) -> None:
    copy_board(rules, state)
    state.quiet_plies, state.turn = rules.quiet_plies, rules.turn
    if rules.draws:
        _judge_draws(state)


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    player, targets_from = state.player, kit.scratch(64, np.uint64)
    find_targets(state, targets_from)
    pieces = state.colours[player]
    while pieces:
        source, pieces = lowest(pieces), rest(pieces)
        targets = targets_from[source]
        promotions = targets & LAST_RANK[player] if state.pieces[PAWN] & BIT[source] else NOWHERE
        while targets:
            moves.append(encode(player, source, lowest(targets), QUEEN))
            targets = rest(targets)
        while promotions:
            for piece in range(KNIGHT, QUEEN):
                moves.append(encode(player, source, lowest(promotions), piece))
            promotions = rest(promotions)


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    if state.player == BLACK:
        state.turn += 1
    state.quiet_plies = 0 if make(state, move) else state.quiet_plies + 1
    if rules.draws:
        _judge_draws(state)


def stuck(rules: kit.Rules, state: kit.State) -> None:
    if in_check(state, state.player):
        kit.win(state, 1 - state.player)
    else:
        kit.tie(state)


def _judge_draws(state: kit.State) -> None:
    """A player who cannot move is left to `stuck`, since mate on the hundredth quiet ply is still mate."""
    _count_repeats(state)
    if state.repeats + 1 >= REPETITIONS or state.quiet_plies >= QUIET_PLIES or lacks_material(state):
        if can_move(state):
            kit.tie(state)


@kit.inlined
def _count_repeats(state: kit.State) -> None:
    """Each entry of the history is a hash whose lowest bits say how often its position had stood by then.

    The count so outlives the entries: pawns that can retreat let a position return after any number of plies.
    """
    key, repeats = _hash(state) & ~_COUNT_BITS, 0
    for slot in range(REMEMBERED_TURNS):
        entry = np.int64(state.history[state.player, slot])
        repeats = max(repeats, int(entry & _COUNT_BITS) if entry & ~_COUNT_BITS == key else 0)
    state.repeats = repeats
    state.history[state.player, state.turn % REMEMBERED_TURNS] = key | (repeats + 1)


@kit.inlined
def _hash(state: kit.State) -> int:
    """32 bits. The breaks left need no part in it: within one game they change only when the movements do."""
    total = _mixed(_mixed(state.colours[WHITE]) ^ state.castling ^ state.en_passant)
    for kind in range(KINDS):
        total = _mixed(_mixed(total ^ state.pieces[kind]) ^ np.uint64(state.movements[kind]))
    return int(np.int64(total >> _HALF))


@kit.inlined
def _mixed(word: np.uint64) -> np.uint64:
    return (word ^ (word >> _HALF)) * _MULTIPLIER
