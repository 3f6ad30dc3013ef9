"""What the rules do with secrets: show one, hide a move, and let players choose at the same time.

These write to fields that the runtime adds to the state of a game with secrets, whose names begin with an underscore.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from polyzero.errors import RulesError
from polyzero.jit import inlined
from polyzero.jit.members import includes, several
from polyzero.jit.pointers import address, pointer_to
from polyzero.kit.spec import State

#: What a seat's view holds in place of a value that it cannot see.
HIDDEN = -128
#: Where a view of a hand or a deck counts the cards that it cannot see.
FACE_DOWN = 0
#: Before a secret field's name, it names the field that holds a bit for each player who is shown each element.
SHOWN = "_shown_"

NOT_A_FIELD = (
    "kit.show takes a field that is an array, or a row of one. Name an item as in kit.show(state, state.card, player), "
    "and declare a lone secret with shape=(1,)"
)
NO_ROUNDS = "kit.together needs one or more players, and the function `def play_together(rules, state, moves, rng):`"


def show(state: State, values: Any, index: Any = None, to: Any = None) -> None:
    """Give players a look at a secret. They see it in the position after this move, and remember it from then on.

    A card that stays face up belongs in a public field instead.

    Args:
        state: the position.
        values: a field that is an array, or a part of one. Declare a lone secret number with `shape=(1,)`.
        index: which item of `values`, or by default all. Of a hand or a deck, this is one copy of that card.
        to: a player or several, or by default everybody.

    Example:
        `kit.show(state, state.hand[rival], to=state.player)`, or `kit.show(state, state.card, winner)`
    """
    if not several(values):
        raise RulesError(NOT_A_FIELD)
    first, count = 0, values.size
    if index is not None:
        if not 0 <= index < len(values):
            raise IndexError("kit.show was given an index that is out of range")
        count = values.size // len(values)
        first = index * count
    audience = 2 ** len(state.returns) - 1
    if to is not None:
        audience = _bits(state, to)
    for element in range(first, first + count):
        if not _mark(state, values, _distance(values, element), audience):
            raise RulesError(NOT_A_FIELD)


def hide_move(state: State, but: Any = None) -> None:
    """The other players do not learn which move is being played, as when a card is laid face down.

    In `play_together`, it keeps each choice from all but its chooser.

    Args:
        state: the position.
        but: a player or several who see it all the same.

    Example:
        `kit.hide_move(state)`
    """
    audience = 0
    if but is not None:
        audience = _bits(state, but)
    _set_audience(state, audience)


def together(state: State, players: Any = None) -> None:
    """Next, players choose at the same time, each from their `legal` moves. Then `play_together` gets all choices.

    Args:
        state: the position.
        players: those who choose, or by default everybody.

    Example:
        `kit.together(state, [player for player in range(rules.players) if state.coins[player]])`
    """
    choosing = 2 ** len(state.returns) - 1
    if players is not None:
        choosing = _bits(state, players)
    if not (choosing and _set_choosing(state, choosing)):
        raise RulesError(NO_ROUNDS)


def _bits(state: State, players: Any) -> int:
    bits = 0
    for player in range(len(state.returns)):
        if includes(players, player):
            bits |= 1 << player
    return bits


@inlined
def _distance(values: Any, element: int) -> int:
    """In bytes, from an array's first element to the one at this place in `values.flat`."""
    distance = 0
    for axis in range(values.ndim - 1, -1, -1):
        distance += element % values.shape[axis] * values.strides[axis]
        element //= values.shape[axis]
    return distance


def _mark(state: State, values: Any, distance: int, audience: int) -> bool:
    """Add to an element's audience, unless its field is public. Returns whether the element is in the state at all."""
    where = values.ctypes.data + distance
    for name, field in vars(state).items():
        if isinstance(field, np.ndarray) and 0 <= where - field.ctypes.data < field.nbytes:
            if hasattr(state, SHOWN + name):
                getattr(state, SHOWN + name)[(where - field.ctypes.data) // field.itemsize] |= audience
            return True
    return False


vars(_mark)["known_to_numba"] = True


@overload(_mark)
def _compiled_mark(state, values, distance, audience):  # type: ignore[no-untyped-def]
    if not isinstance(state, types.Record):
        return None
    size, returns, spans = state.size, state.offset("returns"), [(0, 0, 1, 0)]  # numba cannot loop over no items
    for name in (name for name in state.fields if SHOWN + name in state.fields):
        length, marks = state.typeof(SHOWN + name).nitems, state.offset(SHOWN + name)
        spans.append((state.offset(name), length, state.dtype[name].base.itemsize, marks))
    secret_fields = tuple(spans)

    def mark(state, values, distance, audience):  # type: ignore[no-untyped-def]
        origin = address(state.returns) - returns
        offset = address(values) + distance - origin
        for first, length, itemsize, marks in secret_fields:
            if first <= offset < first + length * itemsize:
                pointer_to(origin + marks, np.uint8)[(offset - first) // itemsize] |= audience
        return 0 <= offset < size

    return mark


def _setter(name: str) -> Callable[[State, int], bool]:
    """A function that sets one of the runtime's bytes if the state has it, and returns whether it has."""

    def set_byte(state: State, value: int) -> bool:
        if hasattr(state, name):
            setattr(state, name, value)
        return hasattr(state, name)

    @overload(set_byte)
    def compiled(state, value):  # type: ignore[no-untyped-def]
        if name not in state.fields:
            return lambda state, value: False
        distance = state.offset(name) - state.offset("returns")

        def store(state, value):  # type: ignore[no-untyped-def]
            pointer_to(address(state.returns) + distance, np.uint8)[0] = value
            return True

        return store

    vars(set_byte)["known_to_numba"] = True
    return set_byte


_set_audience, _set_choosing = _setter("_audience"), _setter("_choosing")
