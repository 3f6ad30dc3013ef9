"""Dice, cards and pieces: fields that are drawn as what they are, and the draws of chance that go with them.

Faces, cards and kinds of piece are numbered from 1, and 0 is none. A deck, a bag or a hand holds a count for each card,
in no order, so a card is chosen only as it is drawn and no search can foresee it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from polyzero.errors import UserError, clip, require_range
from polyzero.jit import inlined
from polyzero.kit.fields import Field, Visible, number, per_cell, per_player

MAX_FACES = 1024

#: Names, numbered from 1 in their order, or whole numbers from 1 up. A repeat is a copy, as a dict's value says.
Faces = Iterable[str | int] | Mapping[Any, int]


def dice(
    count: int = 1, sides: int = 6, *, bookkeeping: bool = False, per_player: bool = False, visible: Visible = "all"
) -> Field:
    """The faces of some dice, as an array. They are 0 until `kit.roll`.

    Args:
        count: how many dice.
        sides: of each.
        bookkeeping: for dice that have had their effect, and are kept only to be shown.
        per_player: whether each player has so many, as `state.dice[player]`.
        visible: who sees them, such as "owner" for dice under a cup.

    Example:
        `state={"dice": kit.dice(2)}`
    """
    require_range("the number of dice", count, 1, 64)
    require_range("a die's sides", sides, 2, 100)
    faces = number(sides, shape=(count,), one_hot=True, bookkeeping=bookkeeping, visible=visible)
    return replace(
        faces, kind="per_player" if per_player else "number", look="dice", labels=_stock(range(1, sides + 1), 1)[0]
    )


def deck(faces: Faces, copies: int = 1, *, full: bool = True, visible: Visible = "all") -> Field:
    """Cards to draw from: `state.deck[card]` is how many of that card are left.

    Args:
        faces: names, which are numbered from 1 in their order, or numbers from 1 up. A dict gives each one's count.
        copies: how many times the deck holds all those.
        full: whether it starts with all its cards, or with none, as a discard pile does.
        visible: "nobody" if players see only how many cards it has, as they must if any are dealt face down.

    Example:
        `kit.deck(range(1, 11), copies=4)`, or `kit.deck({"guard": 5, "king": 1})`
    """
    labels, counts = _stock(faces, copies)
    held = number(max(counts), shape=(len(labels),), dtype=np.int16, visible=visible)
    return replace(held, look="deck" if full else "hand", labels=labels, start=counts if full else ())


def bag(faces: Faces, copies: int = 1, *, visible: Visible = "all") -> Field:
    """A deck that is drawn as tokens, with how many are left of each.

    Example:
        `kit.bag({"red": 8, "blue": 4})`
    """
    return replace(deck(faces, copies, visible=visible), look="bag")


def hands(faces: Faces, copies: int = 1, *, visible: Visible = "all") -> Field:
    """Each player's cards: `state.hand[player, card]` is a count. The arguments are those of the deck.

    They lie face up, unless `visible` is "owner", "team" or "others". Everybody sees how many cards each player has.

    Example:
        `kit.hands(range(1, 11), copies=4, visible="owner")`
    """
    labels, counts = _stock(faces, copies)
    held = per_player(min(max(counts), 4), shape=(len(labels),), dtype=np.int16, visible=visible)
    return replace(held, look="hand", labels=labels)


def cards(faces: Faces, places: int | None = None, *, per_player: bool = False, visible: Visible = "all") -> Field:
    """A card on the table, or 0. With `places`, an array of so many, and with `per_player`, so many for each player.

    It lies face up, unless `visible` says otherwise. Everybody sees whether a place is empty.

    Example:
        `state={"trump": kit.cards(FACES), "market": kit.cards(FACES, 4)}`
    """
    labels = _stock(faces, 1)[0]
    shown = number(len(labels) - 1, shape=() if places is None else (places,), one_hot=True, visible=visible)
    return replace(shown, kind="per_player" if per_player else "number", look="cards", labels=labels)


def pieces(kinds: Faces, *, visible: Visible = "all") -> Field:
    """For each cell, the kind of piece there, or 0. Keep their owners in a `kit.stones()` field, if they have any.

    Example:
        `state={"owner": kit.stones(), "piece": kit.pieces(["pawn", "king"])}`, in which a king is 2
    """
    labels = _stock(kinds, 1)[0]
    return replace(per_cell(len(labels) - 1, one_hot=True, visible=visible), look="pieces", labels=labels)


def tokens(players: int, most: int = 1, *, visible: Visible = "all") -> Field:
    """For cells that players share, as on a track: `state.pawns[cell, player]` is a count of about `most` at most.

    Example:
        `state={"pawns": kit.tokens(4)}`
    """
    return replace(per_cell(most, shape=(players,), visible=visible), look="tokens")


def _stock(faces: Faces, copies: int) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The label and the count of each card, by its number."""
    if isinstance(faces, str) or not isinstance(faces, Iterable):
        raise UserError(f"{clip(repr(faces))} is no list of faces. Write one as range(1, 11) or ['red', 'blue'].")
    counts: Counter[Any] = Counter(faces)
    numbered = all(isinstance(face, int | np.integer) for face in counts)
    by_number = {face if numbered else index: face for index, face in enumerate(counts, 1)}
    if not counts or min(by_number) < 1 or max(by_number) > MAX_FACES:
        raise UserError(f"faces are names, or numbers from 1 to {MAX_FACES:,}, since 0 stands for none.")
    require_range("the copies of a card", copies * max(counts.values()), 1, np.iinfo(np.int16).max)
    every = [by_number.get(card, "") for card in range(max(by_number) + 1)]
    return tuple(map(str, every)), tuple(copies * max(counts[face], 0) for face in every)


@inlined
def roll(dice: Any, sides: int, rng: Any) -> int:
    """Roll every die of a field, and return their sum. They are sorted, so that 2 and 5 is the same as 5 and 2.

    Example:
        `steps = kit.roll(state.dice, 6, rng)`
    """
    total = 0
    for index in range(len(dice)):
        face, place = rng.integers(1, sides + 1), index
        while place and dice[place - 1] > face:
            dice[place], place = dice[place - 1], place - 1
        dice[place], total = face, total + face
    return total


@inlined
def draw_card(pile: Any, rng: Any) -> int:
    """Take a random card out of a deck, a bag or a hand, and return it: 0 if there is none left.

    Example:
        `state.trump = kit.draw_card(state.deck, rng)`
    """
    left = 0
    for card in range(len(pile)):
        left += pile[card]
    if left == 0:
        return 0
    card, place = 0, rng.integers(left)
    while place >= pile[card]:
        card, place = card + 1, place - pile[card]
    pile[card] -= 1
    return card


@inlined
def deal(pile: Any, hand: Any, count: int, rng: Any) -> int:
    """Move `count` random cards from one pile to another, or all that are left, and return how many that was.

    Example:
        `kit.deal(state.deck, state.hand[player], 5, rng)`
    """
    for dealt in range(count):
        card = draw_card(pile, rng)
        if card == 0:
            return dealt
        hand[card] += 1
    return count
