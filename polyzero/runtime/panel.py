"""What lies beside the board: dice, cards and numbers, in rows for the table and for each player."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from polyzero.kit.fields import Field
from polyzero.kit.moves import NamedMoves
from polyzero.kit.secrets import FACE_DOWN, HIDDEN
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position

PANEL_MARK = "@"  # begins the name of each target here, and that of no cell
UNKNOWN = "?"  # the text of what the viewer cannot see
_MOST_NUMBERS = 128  # in a field, for each player
_LONGEST_ROW_OF_FLAGS = 12  # a longer one is shown as the indices that are set


class Item(NamedTuple):
    text: str
    key: int  # the face, the card or the index that a move clicks
    copies: int = 1
    hidden: bool = False


class Group(NamedTuple):
    """One field, or one player's part of it."""

    target: str
    label: str
    look: str  # a field's, or "flags"
    items: list[Item]
    sides: int = 0  # of dice


class Row(NamedTuple):
    player: int | None  # None for what belongs to nobody
    groups: list[Group]


def rows(position: Position) -> list[Row]:
    """Those that hold anything, the table's first."""
    game, found = position.game, []
    for player in (None, *range(game.players)):
        groups: list[Group] = []
        for name, field in _fields(game, "number" if player is None else "per_player"):
            values = getattr(position.fields, name)
            groups += _groups(name, field, np.asarray(values if player is None else values[player]), player)
        if game.spec.scored and player is not None:
            groups.append(Group("", "score", "numbers", [Item(f"{position.fields.returns[player]:g}", 0)]))
        found += [Row(player, groups)] if groups else []
    return found


def clicked(position: Position, move: int) -> str | None:
    """The target in the rows that makes a move, if one does."""
    game, moves = position.game, position.game.spec.moves
    if isinstance(moves, NamedMoves):
        component, key = moves.all[move].component, moves.all[move].key
        names = [name for name, field in game.spec.state.items() if field is component]
    elif not game.cells:  # numbered moves pick from an array, if only one is as long as they are many
        names = [name for name, field in _fields(game, "number", "per_player") if field.shape == (moves.other,)]
        names, key = [name for name in names if game.spec.state[name].look == "numbers" and moves.other > 3], (move,)
    else:
        return None
    if len(names) != 1:
        return None
    player = position.fields.player if game.spec.state[names[0]].kind == "per_player" else None
    target = _target(names[0], player)
    found = [group for row in rows(position) for group in row.groups if group.target == target]
    if not key:
        return target if found else None
    return item_target(found[0], key[0]) if found and any(item.key == key[0] for item in found[0].items) else None


def item_target(group: Group, key: int) -> str:
    return f"{group.target}:{key}"


def _target(name: str, player: int | None) -> str:
    return PANEL_MARK + (name if player is None else f"{name}.{player}")


def _fields(game: Game, *kinds: str) -> list[tuple[str, Field]]:
    fields = game.spec.state.items()
    return [(name, field) for name, field in fields if field.kind in kinds and (field.labels or not field.bookkeeping)]


def _groups(name: str, field: Field, values: np.ndarray, player: int | None) -> Iterator[Group]:
    target, label = _target(name, player), name.replace("_", " ")
    if field.labels:
        yield Group(target, label, field.look, _components(field, values.ravel().tolist()), int(field.high))
    elif values.ndim > 1 and values.size <= _MOST_NUMBERS:
        for index, part in enumerate(values):
            yield from _groups(f"{name} {index}", field, part, player)
    elif values.ndim == 1 and len(values) > _LONGEST_ROW_OF_FLAGS and field.high == 1 and np.isin(values, (0, 1)).all():
        yield Group(target, label, "flags", [Item(str(index), index) for index in np.flatnonzero(values).tolist()])
    elif values.size <= _MOST_NUMBERS:
        texts = [UNKNOWN if is_hidden(field, value) else f"{value:g}" for value in values.ravel().tolist()]
        yield Group(target, label, "numbers", [Item(text, index) for index, text in enumerate(texts)])


def _components(field: Field, values: list[Any]) -> list[Item]:
    if field.look in ("dice", "cards"):
        return [Item(label_of(field, value), max(value, 0), 1, is_hidden(field, value)) for value in values]
    if field.look == "deck":
        return [Item(str(sum(values)), 0)]
    held = [Item(label_of(field, card), card, copies) for card, copies in enumerate(values) if copies]
    if field.visible != "all" and values[FACE_DOWN]:
        held[0] = held[0]._replace(text=UNKNOWN, hidden=True)
    return held


def cards_in(field: Field, counts: np.ndarray) -> list[str]:
    """A label for each card that a pile's counts show face up."""
    return [label_of(field, card) for card in np.repeat(range(len(counts)), np.maximum(counts, 0)) if card]


def is_hidden(field: Field, value: Any) -> bool:
    return field.visible != "all" and value == HIDDEN


def label_of(field: Field, value: int) -> str:
    """What a face, a card or a piece is called. It is empty for 0, which is none."""
    if is_hidden(field, value):
        return UNKNOWN
    return (field.labels[value] if 0 <= value < len(field.labels) else "") or (str(value) if value else "")
