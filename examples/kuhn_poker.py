"""Bet on one hidden card: the smallest poker, by Harold Kuhn.

Both players put 1 chip in the pot and get one of a jack, a queen and a king. Each in turn may pass or bet 1 more. If
both pass, or a bet is matched, the higher card wins the pot. A player who passes after a bet gives it up.
"""

from polyzero import kit

CARDS = ["jack", "queen", "king"]


def setup(options: None) -> kit.Spec:
    return kit.Spec(
        moves=kit.named_moves(pass_=kit.SINGLE, bet=kit.SINGLE),
        state={
            "deck": kit.deck(CARDS, visible="nobody"),
            "card": kit.cards(CARDS, per_player=True, visible="owner"),
            "stake": kit.per_player(2),
        },
        move_limit=3,
        scored=True,
        returns=(-2, 2),
        chance=True,
        payoff="zero_sum",
    )


def start(rules: kit.Rules, state: kit.State, rng: kit.Rng) -> None:
    for player in range(2):
        state.card[player] = kit.draw_card(state.deck, rng)
        state.stake[player] = 1


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    moves.append(rules.moves.pass_)
    moves.append(rules.moves.bet)


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    me, rival = state.player, 1 - state.player
    state.stake[me] += move == rules.moves.bet
    if state.stake[me] < state.stake[rival]:
        pay(state, rival)
    elif state.stake[me] == state.stake[rival] and (me == 1 or state.stake[me] == 2):
        kit.show(state, state.card)
        pay(state, me if state.card[me] > state.card[rival] else rival)
    else:
        kit.end_turn(state)


def pay(state: kit.State, winner: int) -> None:
    state.returns[winner], state.returns[1 - winner] = state.stake[1 - winner], -state.stake[1 - winner]
    state.over = True
