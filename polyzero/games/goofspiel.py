"""Bid for prizes with one card each, all at the same time, and win the most points.

Each player holds the cards from 1 to 13. Another such set is the prizes, which are turned up one at a time in random
order. For each prize, all players choose a card in secret, and then show it. The highest card wins as many points as
the prize shows. If the highest cards are equal, nobody does. Either way the cards are spent.

The last prize is played by itself, since nobody has a choice. The player with the most points wins.

These are the rules of OpenSpiel's goofspiel, with prizes in random order and returns for a win or a loss.
"""

from typing import NamedTuple

import numpy as np

from polyzero import kit
from polyzero.games import card_table


class Options(NamedTuple):
    players: int = 2
    cards: int = 13


def setup(options: Options) -> kit.Spec:
    kit.require_range("game.players", options.players, 2, 8)
    kit.require_range("game.cards", options.cards, 2, 20)
    cards = range(1, options.cards + 1)
    hand = kit.hands(cards)
    return kit.Spec(
        players=options.players,
        moves=kit.named_moves(bid=hand),
        state={
            "prizes": kit.deck(cards),
            "prize": kit.cards(cards),
            "hand": hand,
            "points": kit.per_player(sum(cards) / 2),
            "last_bid": kit.per_player(options.cards, dtype=np.int8, bookkeeping=True),
        },
        move_limit=options.players * (options.cards - 1),
        recall=0,  # no card is bid twice, so when each was bid tells the whole game
        chance=True,
        payoff="zero_sum",
    )


def start(rules: kit.Rules, state: kit.State, rng: kit.Rng) -> None:
    state.hand[:, 1:] = 1
    state.prize = kit.draw_card(state.prizes, rng)


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    for card in range(1, rules.cards + 1):
        if state.hand[state.player, card]:
            moves.append(rules.moves.bid[card])


def play_together(rules: kit.Rules, state: kit.State, moves: np.ndarray, rng: kit.Rng) -> None:
    for player in range(rules.players):
        state.last_bid[player] = rules.moves.index[moves[player]]
    award_prize(rules, state)
    state.prize = kit.draw_card(state.prizes, rng)
    if not state.prizes.any():
        for player in range(rules.players):
            state.last_bid[player] = state.hand[player].argmax()
        award_prize(rules, state)
        kit.win_by_score(state, state.points)


def award_prize(rules: kit.Rules, state: kit.State) -> None:
    for player in range(rules.players):
        state.hand[player, state.last_bid[player]] = 0
    winner = state.last_bid.argmax()
    if kit.count(state.last_bid, state.last_bid[winner]) == 1:
        state.points[winner] += state.prize


def heuristic(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> float:
    """Bid the prize's own number, which is the best answer to random bids."""
    return -abs(rules.moves.index[move] - state.prize)


def clicks(rules: kit.Rules, state: kit.State, move: int) -> tuple[str, ...]:
    return (f"{state.player}:{rules.moves.index[move]}",)


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    """The prize and those to come, and each player's cards. Long rows wrap, so that a card is large on a phone."""
    across = rules.cards if rules.cards <= 7 else -(-rules.cards // 2)
    width, height = max(0.88 * across + 0.8, 6.6), 1.2 * -(-rules.cards // across) + 0.95
    card_table.cloth(scene, width, 2.3 + height * rules.players)
    card_table.label(scene, 1.1, 0.42, "Last prize" if state.over else "Prize", 0.28)
    scene.card(1.1, 1.35, str(state.prize), 1.35)
    if not state.over:
        scene.text(2.1, 0.42, "Still to come", 0.28, fill=card_table.CHALK, text_anchor="start")
    for place, card in enumerate(np.flatnonzero(state.prizes).tolist()):
        scene.card(2.35 + 0.56 * (place % across), 1 + 0.74 * (place // across), str(card), 0.68)
    for place, player in enumerate(card_table.from_far_side(scene, rules.players)):
        top = 2.6 + height * place
        card_table.name_plate(scene, 1.3, top, state, player)
        last = f", last bid {state.last_bid[player]}" if state.last_bid[player] else ""
        scene.text(2.4, top, f"{state.points[player]} points{last}", 0.3, fill=card_table.CHALK, text_anchor="start")
        for card in range(1, rules.cards + 1):
            x, y = 0.84 + 0.88 * ((card - 1) % across), top + 1 + 1.2 * ((card - 1) // across)
            scene.card(x, y, str(card) if state.hand[player, card] else "", 1.1)
            corners = [(x - 0.4, y - 0.55), (x + 0.4, y - 0.55), (x + 0.4, y + 0.55), (x - 0.4, y + 0.55)]
            scene.target(f"{player}:{card}", corners)
    if not state.over:
        scene.prompt = f"Bid a card for the {state.prize}"


def diagram(rules: kit.Rules, state: kit.State) -> str:
    lines = [f"Prize [{state.prize}], still to come: {_listed(state.prizes)}"]
    for player in range(rules.players):
        lines.append(f"Player {player + 1}: {state.points[player]} points, cards {_listed(state.hand[player])}")
    return "\n".join(lines)


def _listed(pile: np.ndarray) -> str:
    return " ".join(map(str, np.flatnonzero(pile))) or "none"


def events(rules: kit.Rules, before: kit.State, move: int, after: kit.State) -> list[tuple[str, str]]:
    card = rules.moves.index[move]
    found = [(f"bids {'above' if card > before.prize else 'below'} the prize", "")] if card != before.prize else []
    gains = after.points - before.points
    found += [("", f"Player {player + 1} gains {gain}.") for player, gain in enumerate(gains) if gain]
    if after.prize != before.prize and not gains.any():
        found.append(("", f"The highest bids are equal, so nobody gets the {before.prize}."))
    return found


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    points = " to ".join(map(str, sorted(state.points.tolist(), reverse=True)))
    return "win" if state.returns.any() else "draw", f"The last prize is gone, and the points stand at {points}."
