"""Words for what a seat knows beyond the fields of its view: what it was shown, and the choices made in a round."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from polyzero.errors import clip
from polyzero.kit.fields import Field
from polyzero.runtime import panel
from polyzero.runtime.encoding import ABSENT
from polyzero.runtime.game import Game
from polyzero.runtime.layout import offset_of
from polyzero.runtime.position import Position
from polyzero.runtime.secrets import SPECTATOR
from polyzero.runtime.secrets.tables import PILES, secret_fields

_LOOKS_NOTED = 8  # the latest
_LONGEST_TEXT = 200


def shown_now(view: Position) -> str:
    """The secrets that the last move showed to the viewer, as in `Player 2's hand: king 3`."""
    game, found = view.game, []
    for index, secret in enumerate(game.secrets.secrets):
        if view.state[secret["marks"] : secret["marks"] + secret["length"]].any():
            name, element = _place(game, index)
            found.append((index, np.ravel(getattr(view.fields, name))[element:]))
    return _listed(view, found)


def notes(view: Position) -> list[tuple[str, str]]:
    """Lines for beside the board: who has chosen, and the latest looks that the viewer was given."""
    game, fields, found = view.game, view.game.fields(view.state), []
    for player, choice in enumerate(fields["_chosen"].tolist()):
        if choice:
            found.append((game.seats[player], f"has chosen {choice_name(view, player, choice - 1) or 'in secret'}"))
    if view.viewer is None or view.viewer == SPECTATOR:
        return found
    times, values = fields["_last_shown"][view.viewer], fields["_last_values"][view.viewer]
    for time in sorted(set(times.tolist()) - {0, int(fields["ply"]) + 1})[-_LOOKS_NOTED:]:
        look = [(index, values[game.secrets.secrets[index]["first"] :]) for index in np.flatnonzero(times == time)]
        if text := _listed(view, look):
            age = int(fields["ply"]) + 1 - time
            found.append((f"Shown {age} move{'s' * (age > 1)} ago", text))
    return found


def choice_name(view: Position, player: int, move: int) -> str | None:
    """What a move is called as `player`'s choice in the round that `view` is in, or None if the move is hidden."""
    if move < 0:
        return None
    state = view.state.copy()
    view.game.fields(state[None])["player"] = player
    return replace(view, state=state).name(move)


def _place(game: Game, index: int) -> tuple[str, int]:
    """A secret's field, and its first element in that."""
    offset = int(game.secrets.secrets[index]["offset"])
    name = [name for name in secret_fields(game.spec) if offset_of(game.dtype, name) <= offset][-1]
    return name, (offset - offset_of(game.dtype, name)) // game.dtype[name].base.itemsize


def _listed(view: Position, look: Iterable[tuple[Any, np.ndarray]]) -> str:
    """`look` has the numbers of secrets, each with an array that begins with its values."""
    game, parts = view.game, dict[str, list[str]]()
    for index, values in look:
        secret, (name, element) = game.secrets.secrets[index], _place(game, index)
        field = game.spec.state[name]
        own = (
            view.viewer not in (None, SPECTATOR) and secret["stone"] == ABSENT and secret["audience"] >> view.viewer & 1
        )
        if not own and (field.labels or not game.hook("draw")):  # a game that draws a number may mean a card by it
            parts.setdefault(_label(game, name, element), []).append(_value(game, field, values[: secret["length"]]))
    return clip(", ".join(f"{label}: {' '.join(values)}" for label, values in parts.items()), _LONGEST_TEXT)


def _label(game: Game, name: str, element: int) -> str:
    field, label = game.spec.state[name], name.replace("_", " ")
    row, column = divmod(element, math.prod(field.shape))
    if math.prod(field.shape) > 1 and field.look not in (*PILES, "dice"):
        label += f" {column + 1}"
    if field.kind == "per_player":
        return f"{game.seats[row]}'s {label}"
    return f"{label} on {game.spec.board.names[row]}" if game.spec.board and field.kind != "number" else label


def _value(game: Game, field: Field, values: np.ndarray) -> str:
    if field.look in PILES:
        return " ".join(panel.cards_in(field, values.astype(int))) or "none"
    if field.kind == "stones":
        return game.seats[int(values[0])] if values[0] >= 0 else "empty"
    return (panel.label_of(field, int(values[0])) or "none") if field.labels else f"{values[0]:g}"
