"""A small poker with one fault, picked by its number so that all share a compile."""

from typing import NamedTuple

from polyzero import kit

NONE, LEGAL, DECK, ORDER, FAILING, OBSERVE, STANDING, HEURISTIC, DRAW, RAW, NAME, EVENTS, ENDING, OPEN = range(14)
NAMES = ["", "jack", "queen", "king"]


class Options(NamedTuple):
    fault: int = NONE


def setup(options):
    state = {
        "deck": kit.deck(NAMES[1:], 2, visible="nobody"),
        "card": kit.cards(NAMES[1:], per_player=True, visible="owner"),
        "bet": kit.per_player(2, visible="owner"),
        "turns": kit.number(3),
    }
    return kit.Spec(moves=kit.Moves(other=3), state=state, numbers=1, chance=True, payoff="zero_sum")


def start(rules, state, rng):
    for player in range(2):
        state.card[player] = kit.draw_card(state.deck, rng)


def rival_card(state):
    return state.card[1 - state.player]  # at fault: legal observe


def legal(rules, state, moves):
    first = int(rules.fault == ORDER and state.card[1 - state.player] == 1)  # at fault: order
    moves.extend([first, 1 - first])
    if rules.fault == FAILING and state.deck.max() > 2:  # at fault: failing
        raise ValueError("there are only two of each card")
    if state.card[state.player] == 3 and state.deck.sum():
        if rules.fault == LEGAL and rival_card(state) == 1:
            return
        if rules.fault == DECK and state.deck[3]:  # at fault: deck
            return
        moves.append(2)


def play(rules, state, move, rng):  # at fault: open
    state.bet[state.player] = move
    if rules.fault != OPEN:
        kit.hide_move(state, but=(1 - state.player) if state.turns == 2 else state.player)  # the last is public
    state.turns += 1
    kit.end_turn(state)
    if state.turns == 3:
        kit.win_by_score(state, state.card + state.bet)


def observe(rules, state, planes, numbers):
    numbers[0] = rival_card(state) if rules.fault == OBSERVE else state.card[state.player]


def standing(rules, state, player):
    return (state.card[player] > 1) * 0.5 if rules.fault == STANDING else 0.0  # at fault: standing


def heuristic(rules, state, move, rng):
    return move * state.card.max() if rules.fault == HEURISTIC else move  # at fault: heuristic


def move_name(rules, state, move):
    if rules.fault == NAME:
        return f"{move}-{state.card[state.player]}"  # at fault: name
    return str(move)


def draw(rules, state, scene):
    for player in range(2):
        if player == scene.viewer or rules.fault == DRAW:
            scene.card(player, 0, NAMES[state.card[player]])  # at fault: draw


def diagram(rules, state):
    cards = ["?" if card == kit.HIDDEN else NAMES[card] for card in state.card]
    if rules.fault == RAW:
        cards.append(str(state.bet[0]))  # at fault: raw
    return " ".join(cards)


def events(rules, before, move, after):
    if rules.fault == EVENTS and before.card[before.player] < 2:  # at fault: events
        yield "bluff"


def ending(rules, state):
    return "high" if rules.fault == ENDING and state.card.max() == 3 else "low"  # at fault: ending
