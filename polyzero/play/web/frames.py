"""Positions, previews and advice as the JSON that the page draws. Each holds only what its viewer may see."""

import math
from itertools import pairwise
from typing import Any

from polyzero.bots.players import Analysis
from polyzero.kit.scene import Scene
from polyzero.play.session import Session, ending, outcome, sides, told
from polyzero.runtime import views
from polyzero.runtime.panel import PANEL_MARK
from polyzero.runtime.position import Position

_MOST_MARKED = 16  # moves of the last turn
_MOST_RECENT, _MOST_TOLD = 12, 5


def picture(scene: Scene) -> dict[str, Any]:
    """What `scene.js` renders. A scene with nothing in it has no bounds."""
    return {"shapes": scene.shapes, "bounds": scene.bounds if all(map(math.isfinite, scene.bounds)) else None}


def frame(session: Session, viewer: int) -> dict[str, Any]:
    position, game, scene = session.position, session.game, views.scene(session.position, viewer)
    kind, rivals, finished = game.kind, game.rivals, position.finished
    return {
        "picture": picture(scene),
        "diagram": "" if scene.shapes else views.diagram(position, viewer),
        "targets": scene.targets,
        "tips": {target: str(tip) for target, tip in scene.tips.items()},
        "notes": [[str(label), str(value)] for label, value in scene.notes],
        "legend": [[str(sign), str(meaning)] for sign, meaning in scene.legend],
        "keys": scene.keys,
        "prompt": "" if finished else scene.prompt,
        "legal": _legal(position, scene) if position.view(viewer).legal else [],
        "pictured": bool(game.hook("move_picture")),
        **_history(session, scene, viewer),
        "mover": None if finished else position.to_move,
        "sides": sides(position),
        "teams": [team._asdict() for team in rivals.teams] if rivals.are_teams else None,
        "scored": game.spec.scored,
        "payoff": kind.payoff,
        "bounds": [bound if math.isfinite(bound) else None for bound in (kind.least_return, kind.most_return)],
        "returns": position.returns,
        "outcome": outcome(position) if finished else None,
        "ending": ending(position, viewer) if finished else None,
        "reason": views.reason(position, viewer) if finished else None,
    }


def preview(position: Position, move: int, viewer: int) -> dict[str, Any]:
    """The game's own `picture` of a move with its `words`, and what comes `after` it if no chance or secret decides."""
    drawn, after = views.move_picture(position, move, viewer), None
    if not position.game.has_secrets and _is_certain(position, following := position.play(move)):
        after = {**_step(position, following, viewer), "picture": picture(views.scene(following, viewer))}
        after["outcome"] = outcome(following) if following.finished else None
    return {"picture": drawn and picture(drawn), "words": drawn and drawn.prompt, "after": after}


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


def _is_certain(before: Position, after: Position) -> bool:
    return bool((before.stream == after.stream).all())


def _legal(position: Position, scene: Scene) -> list[dict[str, Any]]:
    """A `twin` has the clicks and the result of an earlier move, so that nobody need be asked to choose."""
    moves, by_clicks = [_move(position, move, scene) for move in position.legal], dict[Any, list[int]]()
    for index, move in enumerate(moves):
        if not (move["button"] or position.game.has_secrets):
            by_clicks.setdefault(move["clicks"], []).append(index)
    for alike in (indices for indices in by_clicks.values() if len(indices) > 1):
        results = list[Any]()
        for index in alike:
            if _is_certain(position, after := position.play(position.legal[index])):
                moves[index]["twin"] = any((after.state == other).all() for other in results)
                results.append(after.state)
    return moves


def _move(position: Position, move: int, scene: Scene) -> dict[str, Any]:
    """A move whose targets the scene lacks becomes a button, so that every legal move can be made."""
    clicks = views.clicks(position, move)
    reachable = all(target in scene.targets for target in clicks)
    return {
        "name": position.name(move),
        "clicks": clicks if reachable else (),
        "button": not (clicks and reachable) or views.has_button(position, move),
        "note": views.move_note(position, move),
        "badge": views.move_words(position, move, "move_badge"),
        "warning": views.move_words(position, move, "move_warning"),
    }


def _history(session: Session, scene: Scene, viewer: int) -> dict[str, Any]:
    """What has happened. The page marks what differs from the `earlier` picture, which is from before the last turn."""
    positions, latest, turn = session.positions, session.latest(_MOST_RECENT), session.last_turn(_MOST_MARKED)
    secret, recent = session.game.has_secrets, [_step(before, after, viewer) for before, after in latest[::-1]]
    own = [(before, after) for before, after in turn if not secret or before.to_move == viewer]
    played = views.move_picture(own[-1][0], own[-1][1].last_move, viewer) if own else None
    eventful = any(step["account"] for step in recent[-_MOST_TOLD:])
    return {
        "movers": [position.to_move for position in positions[:-1]],
        "names": [views.move_name(before, after, viewer) for before, after in pairwise(positions)] if secret else None,
        "recent": recent,
        "told": [told(before, after, viewer) for before, after in latest[:_MOST_TOLD]] if eventful else [],
        "last": _clicked(own, scene),
        "earlier": picture(views.scene(turn[0][0], viewer)) if turn and not scene.keys else None,
        "played": played and picture(played),
    }


def _step(before: Position, after: Position, viewer: int) -> dict[str, Any]:
    seat = before.to_move
    return {
        "seat": seat,
        "side": sides(before)[seat],
        "name": views.move_name(before, after, viewer),
        "account": views.account(before, after, viewer),
        "gain": after.returns[seat] - before.returns[seat],
    }


def _clicked(moves: list[tuple[Position, Position]], scene: Scene) -> list[list[list[float]]]:
    """The outlines that were clicked. A target that has since gone is looked up in the scene that had it.

    A card that was played is not, since another may lie in its place.
    """
    outlines: dict[str, list[list[float]]] = {}
    for before, after in moves:
        clicks = views.clicks(before, after.last_move)
        gone = any(name not in scene.targets and not name.startswith(PANEL_MARK) for name in clicks)
        targets = views.scene(before, scene.viewer).targets if gone else scene.targets
        outlines |= {name: targets[name] for name in clicks if name in targets}
    return list(outlines.values())
