"""What people see of a position and type to play it: move names, the drawing, clicks and words."""

import json
import re

from polyzero.checker.findings import Breach
from polyzero.checker.source import definition
from polyzero.errors import clip, suggest
from polyzero.runtime import views
from polyzero.runtime.position import Position

# In a line of moves, spaces separate, `#` begins a comment, `-` is the start, and outer commas and quotes are dropped.
_UNTYPABLE = re.compile(r'^$|\s|^[#,"]|[,"]$|^-$')


def check_names(position: Position) -> None:
    line, named = definition(position.game, "move_name"), dict[str, int]()
    for move, name in zip(position.legal, position.legal_names, strict=True):
        if _UNTYPABLE.search(name) or not name.isprintable():
            message = (
                f"move {move} is called {clip(name)!r}, which cannot be typed in a line of moves. "
                "A name has no spaces, no `#` first and no comma or quote at either end, and is not empty or `-`."
            )
            raise Breach("move names", message, line)
        if (first := named.setdefault(name.lower(), move)) != move:
            message = f"moves {first} and {move} are both called {clip(name)!r}. Letter case does not tell names apart."
            raise Breach("move names", message, line)


def check_move(before: Position, after: Position) -> None:
    for viewer in _viewers(before):
        views.move_name(before, after, viewer)
        views.events(before, after, viewer)


def check_views(position: Position) -> None:
    for viewer in _viewers(position):
        _check_view(position, viewer)


def _viewers(position: Position) -> list[int | None]:
    mover = position.to_move
    return [mover, (mover + 1) % position.game.players, views.SPECTATOR, None] if position.game.has_secrets else [0]


def _check_view(position: Position, viewer: int | None) -> None:
    game, scene = position.game, views.scene(position, viewer)
    try:
        json.dumps({**vars(scene), "bounds": None}, allow_nan=False)
    except (TypeError, ValueError) as error:
        message = f"the scene must hold only text and finite numbers ({error})."
        raise Breach("drawing", message, definition(game, "draw")) from None
    for move in views.seen_by(position, viewer).legal:
        views.move_note(position, move)
        views.move_words(position, move, "move_badge")
        views.move_words(position, move, "move_warning")
        for target in views.clicks(position, move):
            if not isinstance(target, str) or target not in scene.targets:
                message = (
                    f"the move {position.name(move)} needs a click on {clip(target)!r}, but the drawing has no such "
                    f"target. scene.board and scene.target add them. {suggest(str(target), scene.targets)}"
                )
                raise Breach("clicks", message, definition(game, "clicks") or definition(game, "draw"))
    if position.legal:  # one move stands for all, as a drawing is slow
        views.move_picture(position, position.legal[position.fields.ply % len(position.legal)], position.to_move)
    views.diagram(position, viewer)
    if position.finished:
        views.ending(position, viewer)
