"""Bet on one hidden card and one that is turned up later: a small poker in which it pays to bluff.

The deck has two jacks, two queens and two kings. Both players put 1 chip in the pot, and get a card that only they see.
There is a round of betting, then a card is turned up on the board, and there is a second round.

Player 1 begins each round. On your turn, call to match the other's stake, which is a check if nothing is to be matched,
raise, or fold if you face a raise. A raise adds 2 chips in the first round and 4 in the second, and a round has at most
two. The round ends when a raise is called or both players check.

Whoever folds loses their stake. Otherwise the cards are shown: a pair with the board wins the pot, or else the higher
card, and equal cards split it. The result is in chips.

This is Leduc hold'em, by Southey and others (2005), with the rules of OpenSpiel's leduc_poker.
"""

import numpy as np

from polyzero import kit
from polyzero.games import card_table

CARDS, RANKS, NO_CARD = 6, 3, -1  # a card's rank is card // 2
FOLD, CALL, RAISE = range(3)
NAMES = ("fold", "call", "raise")
MOST_RAISES, MOST_CHIPS = 2, 13


def setup(options: None) -> kit.Spec:
    return kit.Spec(
        moves=kit.named_moves(fold=kit.SINGLE, call=kit.SINGLE, raise_=kit.SINGLE),
        state={
            "card": kit.per_player(CARDS - 1, dtype=np.int8, one_hot=True, seen=False, visible="owner"),
            "board": kit.number(CARDS - 1, dtype=np.int8, seen=False),
            "stake": kit.per_player(MOST_CHIPS, dtype=np.int8),
            "raises": kit.number(MOST_RAISES, dtype=np.int8),  # in this round
            "opened": kit.number(dtype=np.int8),  # whether anybody has moved in this round
        },
        numbers=2 * RANKS + 1,
        move_limit=8,
        recall=7,
        scored=True,
        returns=(-MOST_CHIPS, MOST_CHIPS),
        chance=True,
        payoff="zero_sum",
    )


def start(rules: kit.Rules, state: kit.State, rng: kit.Rng) -> None:
    state.card[0] = rng.integers(CARDS)
    second = rng.integers(CARDS - 1)
    state.card[1] = second + (second >= state.card[0])
    state.board = NO_CARD
    state.stake[:] = 1


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    if to_call(state):
        moves.append(FOLD)
    moves.append(CALL)
    if state.raises < MOST_RAISES:
        moves.append(RAISE)


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    if move == FOLD:
        pay(state, 1 - state.player)
        return
    state.stake[state.player] += to_call(state) + (raise_size(state) if move == RAISE else 0)
    if move == RAISE or not state.opened:
        state.raises += move == RAISE
        state.opened = 1
        kit.end_turn(state)
    elif state.board == NO_CARD:
        turn_board(state, rng)
    else:
        show_down(state)


def to_call(state: kit.State) -> int:
    return state.stake[1 - state.player] - state.stake[state.player]


def raise_size(state: kit.State) -> int:
    return 2 if state.board == NO_CARD else 4


def turn_board(state: kit.State, rng: kit.Rng) -> None:
    card = rng.integers(CARDS - 2)
    card += card >= min(state.card[0], state.card[1])
    state.board = card + (card >= max(state.card[0], state.card[1]))
    state.player = state.raises = state.opened = 0


def show_down(state: kit.State) -> None:
    kit.show(state, state.card)
    lead = strength(state, 0) - strength(state, 1)
    if lead:
        pay(state, 0 if lead > 0 else 1)
    else:
        kit.tie(state)


def has_pair(state: kit.State, player: int) -> bool:
    return state.card[player] // 2 == state.board // 2


def strength(state: kit.State, player: int) -> int:
    return RANKS if has_pair(state, player) else state.card[player] // 2


def pay(state: kit.State, winner: int) -> None:
    state.returns[winner], state.returns[1 - winner] = state.stake[1 - winner], -state.stake[1 - winner]
    state.over = True


def observe(rules: kit.Rules, state: kit.State, planes: np.ndarray, numbers: np.ndarray) -> None:
    """Suits never matter, so the network gets only ranks."""
    numbers[state.card[state.player] // 2] = 1
    if state.board != NO_CARD:
        numbers[RANKS + state.board // 2] = 1
        numbers[2 * RANKS] = has_pair(state, state.player)


def heuristic(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> float:
    """Never bluff: raise a king or a pair, call a queen, and give up a jack."""
    return -abs(move - min(strength(state, state.player), RAISE))


def face(card: int) -> str:
    return "?" if card == kit.HIDDEN else "" if card == NO_CARD else "JQK"[card // 2] + "♠♥"[card % 2]


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    card_table.cloth(scene, 7, 7.1)
    for player, y in zip(card_table.from_far_side(scene, 2), (1.1, 4.9), strict=True):
        card_table.name_plate(scene, 1.3, y, state, player)
        scene.card(3.5, y, face(state.card[player]), 1.5, face_down=state.card[player] == kit.HIDDEN)
        card_table.chips(scene, 5.3, y, state.stake[player])
    scene.card(3.5, 3, face(state.board), 1.5)
    card_table.label(scene, 1.3, 3, "First round" if state.board == NO_CARD else "Second round")
    card_table.label(scene, 5.6, 3, f"Pot {state.stake.sum()}")
    if not state.over:
        draw_choices(rules, state, scene)
        scene.prompt = f"{to_call(state)} to call" if to_call(state) else "Check or raise"


def draw_choices(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    """Each move keeps its place, so that a second click cannot land on another."""
    moves: list[int] = []
    legal(rules, state, moves)
    for move, name in enumerate(NAMES):
        card_table.button(
            scene, name, 0.45 + 2.07 * move, 6, 1.96, 0.75, "#e9e2d2" if move in moves else card_table.DIM
        )
        text = f"{name.capitalize()}: {price(state, move)}" if move in moves else name.capitalize()
        scene.text(1.43 + 2.07 * move, 6.38, text, 0.25, fill="#29251f", font_weight="bold", decoration=True)


def clicks(rules: kit.Rules, state: kit.State, move: int) -> tuple[str, ...]:
    return (NAMES[move],)


def price(state: kit.State, move: int) -> str:
    if move == FOLD:
        return f"lose {state.stake[state.player]}"
    cost = to_call(state) + (raise_size(state) if move == RAISE else 0)
    return f"pay {cost}" if cost else "check"


def diagram(rules: kit.Rules, state: kit.State) -> str:
    seats = [f"Player {player + 1}: [{face(state.card[player])}], stake {state.stake[player]}" for player in range(2)]
    return "\n".join([f"Board [{face(state.board) or ' '}], pot {state.stake.sum()}", *seats])


def events(rules: kit.Rules, before: kit.State, move: int, after: kit.State) -> list[tuple[str, str]]:
    name = ("folds", "calls" if to_call(before) else "checks", "raises again" if before.raises else "raises")[move]
    paid = after.stake.sum() - before.stake.sum()
    found = [(name, "" if move == FOLD else f"That puts {paid} more in the pot." if paid else "That is a check.")]
    if move == RAISE and before.card[before.player] != kit.HIDDEN and not strength(before, before.player):
        found.append(("bluffs with a jack", ""))
    return [*found, ("", f"The board shows {face(after.board)}.")] if after.board != before.board else found


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    if to_call(state):
        return "fold", f"Player {state.player + 1} has folded, and loses their stake."
    if not state.returns.any():
        return "showdown", "The cards are of one rank, so the pot is split."
    winner = int(state.returns.argmax())
    best, other = face(state.card[winner]), face(state.card[1 - winner])
    how = "pairs the board, and beats" if has_pair(state, winner) else "is higher than"
    return "showdown", f"Player {winner + 1}'s {best} {how} the {other}."


def rule_book(rules: kit.Rules) -> tuple[str, str]:
    return "Leduc Poker", ""
