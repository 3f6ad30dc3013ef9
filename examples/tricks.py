"""Pass a card, follow suit, and take the most tricks. Four play as two pairs, and three each for themselves.

The 24 cards, from the nine to the ace, are all dealt. First everybody passes one card face down to the next player, all
at the same time. Then each trick is a card from each player, who must follow the first card's suit if they can. The
highest heart takes it, or else the highest card of that suit, and its player leads to the next.
"""

from typing import NamedTuple

import numpy as np

from polyzero import kit

RANKS, SUITS, HEARTS = ["9", "10", "J", "Q", "K", "A"], "♣♦♠♥", 3
CARDS = [rank + suit for suit in SUITS for rank in RANKS]


class Options(NamedTuple):
    players: int = 4


def setup(options: Options) -> kit.Spec:
    kit.require_range("game.players", options.players, 3, 4)
    hand = kit.hands(CARDS, visible="owner")
    return kit.Spec(
        players=options.players,
        teams=[(0, 2), (1, 3)] if options.players == 4 else (),
        moves=kit.named_moves(card=hand),
        state={
            "deck": kit.deck(CARDS, visible="nobody"),
            "led": kit.cards(CARDS),
            "tricks": kit.per_player(len(CARDS) // options.players),
            "played": kit.cards(CARDS, per_player=True),
            "hand": hand,
        },
        recall=options.players,
        chance=True,
        payoff="zero_sum",
    )


def start(rules: kit.Rules, state: kit.State, rng: kit.Rng) -> None:
    for hand in state.hand:
        kit.deal(state.deck, hand, len(CARDS) // rules.players, rng)
    kit.together(state)


def suit(card: int) -> int:
    return (card - 1) // len(RANKS)


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    held = [card for card, count in enumerate(state.hand[state.player]) if count]
    following = [card for card in held if state.led and suit(card) == suit(state.led)]
    moves.extend(rules.moves.card[card] for card in following or held)


def play_together(rules: kit.Rules, state: kit.State, moves: np.ndarray, rng: kit.Rng) -> None:
    kit.hide_move(state)
    for player, move in enumerate(moves):
        state.hand[player, rules.moves.index[move]] -= 1
        state.hand[(player + 1) % rules.players, rules.moves.index[move]] += 1


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    card = rules.moves.index[move]
    if not state.led:
        state.led, state.played = card, 0  # the last trick stays on the table until now
    state.hand[state.player, card] = 0
    state.played[state.player] = card
    if not state.played.all():
        kit.end_turn(state)
        return
    state.player = max(range(rules.players), key=lambda player: strength(state.played[player], state.led))
    state.tricks[state.player] += 1
    state.led = 0
    if not state.hand.any():
        kit.win_by_score(state, state.tricks)


def strength(card: int, led: int) -> int:
    return card if suit(card) in (HEARTS, suit(led)) else 0


def heuristic(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> float:
    """Play the highest card that beats those on the table, or else the lowest."""
    card = rules.moves.index[move]
    wins = not state.led or all(strength(card, state.led) > strength(other, state.led) for other in state.played)
    return (card - 1) % len(RANKS) * (1 if wins else -1) + 10 * wins
