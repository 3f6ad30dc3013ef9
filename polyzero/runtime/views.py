"""A position for people: the game's own drawing and words, or ones made from its fields.

These take true positions. In a game with secrets they show only what `viewer` sees: a seat, a SPECTATOR, or None for
one who sees everything. What concerns a move that is yet to be made is for its mover alone.
"""

from collections import Counter
from copy import deepcopy
from typing import Any

import numpy as np

from polyzero.errors import clip
from polyzero.kit.moves import Click, NamedMoves
from polyzero.kit.scene import Scene
from polyzero.runtime import panel, picture, plain_text, sightings
from polyzero.runtime.kind import return_bounds
from polyzero.runtime.position import Position
from polyzero.runtime.secrets import SPECTATOR


def seen_by(position: Position, viewer: int | None) -> Position:
    return position if viewer is None else position.view(viewer)


def scene(position: Position, viewer: int | None = SPECTATOR) -> Scene:
    position, secret = seen_by(position, viewer), position.game.has_secrets
    drawing = Scene(viewer=(position.to_move if viewer is None else viewer) if secret else max(viewer or 0, 0))
    if position.game.hook("draw"):
        _ask(position, "draw", drawing)
    else:
        picture.draw(position, drawing)
    drawing.notes += sightings.notes(position) if secret else []
    return drawing


def clicks(position: Position, move: int) -> tuple[str, ...]:
    """The scene's targets that a person clicks, in order, to make a move. With none, the move is a button."""
    game, position = position.game, position.for_mover
    if move == game.swap_move:
        return ()
    if game.hook("clicks"):
        return tuple(_ask(position, "clicks", int(move)))
    if not game.hook("draw") and (target := panel.clicked(position, move)):
        return (target,)
    board = game.spec.board
    return tuple(board.names[cell] for cell in game.spec.moves.cells_of(move, game.cells)) if board else ()


def has_button(position: Position, move: int) -> bool:
    """Whether a move is a button as well as a click, since a die does not say what clicking it does."""
    moves = position.game.spec.moves
    return isinstance(moves, NamedMoves) and any(isinstance(k.form, Click) and k.first == move for k in moves.kinds)


def move_note(position: Position, move: int) -> str:
    """A few words on what a move does, if the game has any."""
    game = position.game
    if move == game.swap_move:
        return "take over the other side"
    return str(_ask(position.for_mover, "move_note", int(move)) or "") if game.hook("move_note") else ""


def move_words(position: Position, move: int, hook: str) -> str:
    """A move's `move_badge` or its `move_warning`, if the game has any."""
    game = position.game
    return str(_ask(position.for_mover, hook, int(move)) or "") if game.hook(hook) and move != game.swap_move else ""


def move_picture(position: Position, move: int, viewer: int) -> Scene | None:
    """The game's own drawing of what a move will do, if it has one. The board faces `viewer`."""
    if not position.game.hook("move_picture") or move == position.game.swap_move:
        return None
    drawing = Scene(viewer=viewer)
    _ask(position.for_mover, "move_picture", int(move), drawing)
    return drawing


def diagram(position: Position, viewer: int | None = SPECTATOR) -> str:
    """The position as plain text."""
    game, position = position.game, seen_by(position, viewer)
    text = str(_ask(position, "diagram")) if game.hook("diagram") else plain_text.diagram(position)
    return "\n".join([text, *map(": ".join, sightings.notes(position))]).lstrip("\n") if game.has_secrets else text


def move_name(before: Position, after: Position, viewer: int | None = SPECTATOR) -> str | None:
    """The name of the move between two positions, or None if the viewer did not see which it was."""
    return seen_by(before, viewer).name(after.last_move) if saw_move(before.to_move, after, viewer) else None


def account(before: Position, after: Position, viewer: int | None = SPECTATOR) -> str:
    """What a move brought about that its name does not say.

    That is the choices made with it, dice, cards drawn, secrets shown, and its events.
    """
    game = before.game
    parts = _secret_news(before, after, viewer) if game.has_secrets else _luck(before, after)
    happened = _events(before, after, viewer)
    counts = Counter(name for name, sentence in happened if sentence is None)
    text = "; ".join([*parts, *(name if count == 1 else f"{name} ({count} times)" for name, count in counts.items())])
    sentences = [text and f"{text[0].upper()}{text[1:]}.", *(sentence for _, sentence in happened)]
    return " ".join(dict.fromkeys(sentence for sentence in sentences if sentence))


def _luck(before: Position, after: Position) -> list[str]:
    if (before.stream == after.stream).all():
        return []
    dice, drawn = _dice(before, after), _drawn(before, after)
    return [faces for faces, changed in dice if changed or not drawn] + drawn


def _dice(before: Position, after: Position) -> list[tuple[str, bool]]:
    """What the table's dice and the mover's show, and whether that has changed."""
    found = []
    for name, field in before.game.spec.state.items():
        if field.look == "dice":
            whose = before.fields.player if field.kind == "per_player" else ...
            old, new = getattr(before.fields, name)[whose], getattr(after.fields, name)[whose]
            if (new > 0).all() and (old >= 0).all():
                shown = "the die shows " if len(new) == 1 else "the dice show "
                found.append((shown + ", ".join(map(str, new)), (old != new).any()))
    return found


def _drawn(before: Position, after: Position, deed: str = "drew") -> list[str]:
    drawn = []
    for name, field in before.game.spec.state.items():
        if field.look in ("deck", "bag") and field.visible == "all":
            drawn += panel.cards_in(field, getattr(before.fields, name) - getattr(after.fields, name))
    return [f"{deed} {clip(', '.join(drawn))}"] if drawn else []


def _secret_news(before: Position, after: Position, viewer: int | None) -> list[str]:
    """Whether the move drew from the stream is a secret too, so this goes by the views alone."""
    game, old, new, parts = before.game, seen_by(before, viewer), seen_by(after, viewer), []
    choices = game.fields(before.state)["_chosen"].tolist()
    if not game.fields(after.state)["_chosen"].any():
        for player, choice in enumerate(choices):
            if choice and saw_move(player, after, viewer):
                parts.append(f"{game.seats[player]} chose {sightings.choice_name(old, player, choice - 1)}")
    parts += [faces for faces, changed in _dice(old, new) if changed] + _drawn(old, new, "turned up:")
    for name, field in game.spec.state.items():
        if field.look == "hand" and field.visible in ("owner", "team") and viewer is not None and viewer >= 0:
            if cards := panel.cards_in(field, getattr(new.fields, name)[viewer] - getattr(old.fields, name)[viewer]):
                parts.append(f"{game.seats[viewer]} gets {clip(', '.join(cards))}")
    return [*parts, f"on show: {shown}"] if (shown := sightings.shown_now(new)) else parts


def saw_move(player: int, after: Position, viewer: int | None) -> bool:
    """Whether the viewer knows which move a player made to reach a position."""
    if not after.game.has_secrets or viewer is None or viewer == player:
        return True
    return bool(after.game.fields(after.view(viewer).state)["_audience"])


def events(before: Position, after: Position, viewer: int | None = SPECTATOR) -> list[str]:
    """The names of what the game says happened in the move between two positions. Each counts for its mover."""
    return [name for name, _ in _events(before, after, viewer) if name]


def _events(before: Position, after: Position, viewer: int | None) -> list[tuple[str, str | None]]:
    game, move = before.game, after.last_move
    if move == game.swap_move:
        return [("swap", "The players exchange sides.")]
    if not (game.hook("events") and saw_move(before.to_move, after, viewer)):
        return []
    return list(map(_worded, _ask(seen_by(before, viewer), "events", move, seen_by(after, viewer).fields) or ()))


def _worded(said: Any) -> tuple[str, str | None]:
    """An event or an ending is a name, or a name and a sentence."""
    if isinstance(said, tuple) and len(said) == 2 and all(isinstance(part, str) for part in said):
        return said[0], said[1]
    return str(said), None


def reason(position: Position, viewer: int | None = SPECTATOR) -> str:
    """The game's own sentence on how it ended, if it has one. It knows nothing of the limit on moves."""
    game = position.game
    if position.timed_out and position.fields.ply >= game.spec.move_limit:
        return f"The game reached its limit of {game.spec.move_limit:,} moves."
    name, sentence = _worded(_ask(seen_by(position, viewer), "ending")) if game.hook("ending") else ("", "")
    return (sentence or "") if name == "timeout" or not position.timed_out else ""


def ending(position: Position, viewer: int | None = SPECTATOR) -> str:
    """How a finished game ended, in a word or two."""
    if position.timed_out:
        return "timeout"
    if position.game.hook("ending"):
        return _worded(_ask(seen_by(position, viewer), "ending"))[0]
    game, returns = position.game, position.returns
    if game.players == 1 or (game.spec.scored and game.kind.payoff == "cooperative"):
        return "finished"
    if len(set(returns)) > 1:
        return "win"
    return ("loss", "draw", "win")[shared_result(position) + 1]


def shared_result(position: Position) -> int:
    """Where all players end with the same return: 1 if they have all won, -1 if they have all lost, 0 for a draw."""
    game = position.game
    return 0 if game.spec.scored else int(np.sign(position.returns[0] - sum(return_bounds(game.spec)) / 2))


def _ask(position: Position, name: str, *arguments: Any) -> Any:
    """Call one of the game's plain functions on a copy of the state, which it may change to look ahead."""
    game = position.game
    with game.blamed(), np.errstate(over="ignore"):
        answer = getattr(game.module, name)(game.rules, deepcopy(position.fields), *arguments)
        return list(answer) if hasattr(answer, "__next__") else answer
