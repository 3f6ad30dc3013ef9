"""Bid on everybody's dice, of which you see only your own, until someone calls the last bid a lie.

Each player rolls their dice in secret. A bid such as 2-5 claims that at least two of all the dice show a five. The
highest face, usually the six, is wild and counts as any face.

On your turn, make a higher bid: more dice, or as many of a higher face. Or answer the last bid with liar, and all dice
are shown. If the bid was true, the bidder wins and the caller loses, and if not, the reverse. Other players get 0.

These are the rules of OpenSpiel's liars_dice.
"""

from typing import NamedTuple

import numpy as np

from polyzero import kit
from polyzero.games import card_table


class Options(NamedTuple):
    players: int = 2
    dice: int = 1
    sides: int = 6


def setup(options: Options) -> kit.Spec:
    kit.require_range("game.players", options.players, 2, 8)
    kit.require_range("game.dice", options.dice, 1, 6)
    kit.require_range("game.sides", options.sides, 2, 12)
    bids = options.players * options.dice * options.sides
    return kit.Spec(
        players=options.players,
        moves=kit.Moves(other=bids + 1),  # the bids from the lowest up, and then liar
        state={
            "dice": kit.dice(options.dice, options.sides, per_player=True, visible="owner"),
            "bid": kit.number(bids, dtype=np.int16, one_hot=True),  # the last one's move plus 1, or 0
        },
        tables={"liar": bids},
        numbers=2,
        move_limit=bids + 1,
        recall=0 if bids < 256 else 8,  # no bid is made twice, so the times of all bids tell the whole game
        chance=True,
        payoff="zero_sum",
    )


def start(rules: kit.Rules, state: kit.State, rng: kit.Rng) -> None:
    for player in range(rules.players):
        kit.roll(state.dice[player], rules.sides, rng)


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    for move in range(state.bid, rules.liar + (state.bid > 0)):
        moves.append(move)


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    if move != rules.liar:
        state.bid = move + 1
        kit.end_turn(state)
        return
    kit.show(state, state.dice)
    quantity, face = claim(rules, state.bid - 1)
    for player in range(rules.players):
        quantity -= matches(rules, state.dice[player], face)
    state.returns[state.player] = 1 if quantity > 0 else -1
    state.returns[bidder(rules, state)] = -state.returns[state.player]
    state.over = True


def claim(rules: kit.Rules, move: int) -> tuple[int, int]:
    """A bid's quantity and face."""
    return move // rules.sides + 1, move % rules.sides + 1


def bidder(rules: kit.Rules, state: kit.State) -> int:
    return (state.player + rules.players - 1) % rules.players


def matches(rules: kit.Rules, dice: np.ndarray, face: int) -> int:
    return kit.count(dice, face) + (kit.count(dice, rules.sides) if face != rules.sides else 0)


def surplus(rules: kit.Rules, state: kit.State, move: int) -> float:
    """By how many dice the mover may expect a bid to hold."""
    quantity, face = claim(rules, move)
    odds = (1 if face == rules.sides else 2) / rules.sides
    return matches(rules, state.dice[state.player], face) + odds * (rules.players - 1) * rules.dice - quantity


def observe(rules: kit.Rules, state: kit.State, planes: np.ndarray, numbers: np.ndarray) -> None:
    """What a player would count: their own dice that fit the last bid, and how safe that makes it."""
    if state.bid:
        numbers[0] = matches(rules, state.dice[state.player], claim(rules, state.bid - 1)[1]) / rules.dice
        numbers[1] = surplus(rules, state, state.bid - 1) / (rules.players * rules.dice)


def heuristic(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> float:
    """Never bluff: make the safest bid, unless the last one is likelier to be a lie."""
    return -surplus(rules, state, state.bid - 1) - 1 if move == rules.liar else surplus(rules, state, move)


def move_name(rules: kit.Rules, state: kit.State, move: int) -> str:
    return "liar" if move == rules.liar else "{}-{}".format(*claim(rules, move))


def clicks(rules: kit.Rules, state: kit.State, move: int) -> tuple[str, ...]:
    return () if move == rules.liar else (move_name(rules, state, move),)


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    """Each player's dice, and below them the bids, with a row for each quantity."""
    width, top = max(1.15 * rules.sides + 0.75, rules.dice + 4.9), 1.1 * rules.players + 1
    quantities = rules.players * rules.dice
    card_table.cloth(scene, width, top + 0.75 * quantities + 0.25)
    for place, player in enumerate(card_table.from_far_side(scene, rules.players)):
        y = 0.85 + 1.1 * place
        card_table.name_plate(scene, 1.3, y, state, player)
        for index, face in enumerate(state.dice[player]):
            scene.die(3 + index, y, 0 if face == kit.HIDDEN else face, 0.85, sides=rules.sides)
        if state.bid and player == bidder(rules, state):
            card_table.label(scene, rules.dice + 3.6, y, f"bids {move_name(rules, state, state.bid - 1)}", 0.36)
    card_table.label(scene, width / 2, top - 0.35, f"At least so many of all dice. A {rules.sides} is wild.", 0.26)
    for move in range(rules.liar):
        quantity, face = claim(rules, move)
        left, y = (width - 1.15 * rules.sides) / 2 + 1.15 * (face - 1) + 0.04, top + 0.75 * (quantity - 1)
        fill = card_table.GOLD if move == state.bid - 1 else "#e9e2d2" if move >= state.bid else card_table.DIM
        card_table.button(scene, move_name(rules, state, move), left, y, 1.07, 0.67, fill)
        scene.text(left + 0.25, y + 0.34, str(quantity), 0.34, fill="#29251f", font_weight="bold")
        scene.die(left + 0.75, y + 0.335, face, 0.48, sides=rules.sides)
    if not state.over:
        scene.prompt = "Bid higher, or call liar" if state.bid else "Make the first bid"


def diagram(rules: kit.Rules, state: kit.State) -> str:
    lines = [f"Last bid: {move_name(rules, state, state.bid - 1) if state.bid else 'none'}"]
    for player, dice in enumerate(state.dice):
        lines.append(f"Player {player + 1}: " + " ".join("[?]" if die == kit.HIDDEN else f"[{die}]" for die in dice))
    return "\n".join(lines)


def events(rules: kit.Rules, before: kit.State, move: int, after: kit.State) -> list[tuple[str, str]]:
    if move == rules.liar:
        return [("calls a lie" if after.returns[before.player] > 0 else "calls a true bid", "")]
    own = before.dice[before.player]
    bluffs = kit.HIDDEN not in own and not matches(rules, own, claim(rules, move)[1])
    return [("bids a face not held", "")] if bluffs else []


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    quantity, face = claim(rules, state.bid - 1)
    found = sum(matches(rules, dice, face) for dice in state.dice)
    verdict = "a lie" if found < quantity else "a true bid"
    count = f"{found or 'no'} {'die counts' if found <= 1 else 'dice count'} as a {face}"
    return verdict, f"Player {bidder(rules, state) + 1}'s {quantity}-{face} was {verdict}: {count}."


def rule_book(rules: kit.Rules) -> tuple[str, str]:
    return "Liar's Dice", ""
