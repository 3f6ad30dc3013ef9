"""Positions and advice as the JSON that the page draws."""

import math
from typing import Any

from polyzero.bots.players import Analysis
from polyzero.kit.scene import Scene
from polyzero.play.session import Session, ending, outcome, sides, told
from polyzero.runtime import views
from polyzero.runtime.panel import PANEL_MARK
from polyzero.runtime.position import Position

_MOST_MARKED = 8  # moves of the last turn
_MOST_TOLD = 5


def picture(scene: Scene) -> dict[str, Any]:
    """What `scene.js` renders. A scene with nothing in it has no bounds."""
    return {"shapes": scene.shapes, "bounds": scene.bounds if all(map(math.isfinite, scene.bounds)) else None}


def frame(session: Session, viewer: int) -> dict[str, Any]:
    position, scene, kind = session.position, views.scene(session.position, viewer), session.game.kind
    rivals = session.game.rivals
    return {
        "picture": picture(scene),
        "diagram": "" if scene.shapes else views.diagram(position),
        "targets": scene.targets,
        "notes": [[str(label), str(value)] for label, value in scene.notes],
        "keys": scene.keys,
        "prompt": "" if position.finished else scene.prompt,
        "legal": [_move(position, move, scene) for move in position.legal],
        "last": _last_turn(session, scene),
        "told": _told(session),
        "movers": [earlier.to_move for earlier in session.positions[:-1]],
        "mover": None if position.finished else position.to_move,
        "sides": sides(position),
        "teams": [team._asdict() for team in rivals.teams] if rivals.are_teams else None,
        "scored": position.game.spec.scored,
        "payoff": kind.payoff,
        "bounds": [bound if math.isfinite(bound) else None for bound in (kind.least_return, kind.most_return)],
        "returns": position.returns,
        "outcome": outcome(position) if position.finished else None,
        "ending": ending(position) if position.finished else None,
    }


def advice(analysis: Analysis) -> dict[str, Any]:
    """Each move's `share` is its part of the search's visits, or its prior if the search had no need of any."""
    visits = sum(move.visits for move in analysis.moves)
    moves = [
        {"name": move.name, "share": move.visits / visits if visits else move.prior, "value": move.value}
        for move in analysis.moves
    ]
    if analysis.proven:  # the search stops at a proof, so its visits say little
        proofs = [move for move in moves if move["value"] == moves[0]["value"] and moves[0]["value"] is not None]
        moves = [{**move, "share": 1 / len(proofs)} for move in proofs] or moves
    values = [value if value == value else 0.0 for value in analysis.values]  # a player that only picks moves has NaN
    return {"best": analysis.best, "values": values, "proven": analysis.proven, "moves": moves}


def _move(position: Position, move: int, scene: Scene) -> dict[str, Any]:
    """A move whose targets the scene lacks becomes a button, so that every legal move can be made."""
    clicks = views.clicks(position, move)
    reachable = all(target in scene.targets for target in clicks)
    return {
        "name": position.name(move),
        "clicks": clicks if reachable else (),
        "button": not (clicks and reachable) or views.has_button(position, move),
        "note": views.move_note(position, move),
    }


def _told(session: Session) -> list[str]:
    """The last few moves in words, if any of them did more than its name says. Bots move too fast to show just one."""
    moves = session.latest(_MOST_TOLD)
    return [told(*move) for move in moves] if any(views.account(*move) for move in moves) else []


def _last_turn(session: Session, scene: Scene) -> list[list[list[float]]]:
    """The outlines that were clicked. A target that has since gone is looked up in the scene that had it.

    A card that was played is not, since another may lie in its place.
    """
    outlines: dict[str, list[list[float]]] = {}
    for before, after in session.last_turn(_MOST_MARKED):
        clicks = views.clicks(before, after.last_move)
        gone = any(name not in scene.targets and not name.startswith(PANEL_MARK) for name in clicks)
        targets = views.scene(before, scene.viewer).targets if gone else scene.targets
        outlines |= {name: targets[name] for name in clicks if name in targets}
    return list(outlines.values())
