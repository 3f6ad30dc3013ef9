"""Draws the loom. Lane l lies at x = l and row r at y = -r, so threads run at 45 degrees."""

import math

import numpy as np

from polyzero import kit
from polyzero.games.flounder.loom import BLACK, GOLD, KNOTTED, NOTHING, PLAIN, segment_under, trace_leg
from polyzero.games.flounder.rules import move_name
from polyzero.games.flounder.words import far_ends, notes

WIDTH, TURN = 0.74, math.sqrt(0.5)  # of a thread, and the radius of its turns
WOOD, CLOTH, LINEN, INK, CHALK = "#8a5f3a", "#3b2f28", "#b3a58b", "#1f1915", "#fffaf0"
GLOW = "#ffe45c"

# By colour: its dye, and its mark's ink, points (0 for a disk), inner radius and turn in degrees.
LOOKS = [
    ("#d6453a", CHALK, 0, 0.8, 0),
    ("#3478c9", CHALK, 3, 0.5, 0),
    ("#3f9e5a", CHALK, 4, 0.7, 45),
    ("#f1ebdc", INK, 4, 0.25, 45),
    ("#9560c4", CHALK, 5, 0.42, 0),
    ("#ee8434", INK, 4, 0.55, 0),
    ("#27aaa6", INK, 3, 0.5, 180),
    ("#f09bbd", INK, 0, 0.8, 0),
    ("#8b5a36", CHALK, 3, 0.18, 180),
    ("#acd052", INK, 6, 0.5, 0),
    ("#858b94", CHALK, 4, 0.25, 0),
    ("#a3d3f2", INK, 4, 0.7, 45),
    ("#0c0c0f", CHALK, 8, 0.35, 0),
    ("#f5c21b", "#7a4d00", 12, 0.55, 0),
]


def clicks(rules: kit.Rules, state: kit.State, move: int) -> tuple[str]:
    return (move_name(rules, state, move),)


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    _draw_frame(rules, state, scene)
    _draw_bare_thread(rules, state, scene)
    for crossing, form in enumerate(state.forms):
        x, y = rules.left_lane[crossing] + 0.5, -rules.row[crossing]
        if rules.can_twist:
            scene.target(move_name(rules, state, rules.ends + crossing), _diamond(x, y, 0.72))
        if form == PLAIN:
            rising = 1 if rules.row[crossing] % 2 else -1
            _draw_crossing(scene, x, y, rising, state.segments[2 * crossing], state.segments[2 * crossing + 1])
        else:
            left = segment_under(rules, crossing, rules.left_lane[crossing])
            _draw_twist(scene, x, y, state.segments[left], state.segments[left ^ 1], form == KNOTTED)
    for end in range(rules.ends):
        _draw_end(scene, end, state.waiting[end])
    draw_match(rules, scene, np.flatnonzero(state.cleared).tolist(), stroke_dasharray="0.02 0.2")
    scene.notes += notes(rules, state)
    scene.prompt = "Tug a loose end" + (", or twist a crossing" if rules.can_twist else "")


def draw_match(rules: kit.Rules, scene: kit.Scene, crossings: list[int], **style: str) -> None:
    """A bright line around these crossings."""
    places = [(rules.left_lane[crossing] + 0.5, -rules.row[crossing]) for crossing in crossings]
    sides = ""
    for x, y in places:
        for across, down in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            if (x + across, y + down) not in places:
                sides += f"M{x + across} {y}L{x} {y + down}"
    for color, width in ((INK, 0.22), (GLOW, 0.13)) if sides else ():
        scene.path(sides, stroke=color, stroke_width=width, stroke_linecap="round", decoration=True, **style)


def _diamond(x: float, y: float, radius: float) -> list[tuple[float, float]]:
    return [(x - radius, y), (x, y - radius), (x + radius, y), (x, y + radius)]


def _draw_frame(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    """The thread wound on the top beam shows how many moves are left."""
    top, span = 0.4 - rules.ends, rules.ends + 0.8
    scene.rect(-1.15, top - 0.3, span + 0.5, rules.ends + 2.85, rx=0.35, fill=WOOD)
    scene.rect(-0.9, top + 0.2, span, rules.ends + 2.1, rx=0.2, fill=CLOTH)
    scene.rect(-0.9, top - 0.15, span, 0.2, rx=0.1, fill="#5e3f25")
    scene.rect(-0.9, top - 0.15, span * state.moves_left / rules.moves, 0.2, rx=0.1, fill="#f1e2bd")


def _draw_bare_thread(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    """The turns at the sides and the top hold no colour. Each join is labelled with the ends of its thread."""
    last, top = rules.ends - 1, 1.5 - rules.ends
    for row in range(0, last, 2):
        _strand(scene, f"M0 {0.5 - row}a{TURN} {TURN} 0 0 1 0 -1", LINEN)
        _strand(scene, f"M{last} {0.5 - row}a{TURN} {TURN} 0 0 0 0 -1", LINEN)
    for lane in range(0, rules.ends, 2):
        _strand(scene, f"M{lane} {top}a{TURN} {TURN} 0 0 1 1 0", LINEN)
    for end, far_end in enumerate(far_ends(rules, state)):
        if end < far_end:
            x = trace_leg(rules, state, end, np.zeros(rules.ends, int))[1] // 2 * 2 + 0.5
            scene.text(x, top - 0.22, f"{end + 1}\u2013{far_end + 1}", 0.3, fill=INK, font_weight="bold")


def _strand(scene: kit.Scene, path: str, dye: str) -> None:
    scene.path(path, stroke=INK, stroke_width=WIDTH + 0.07)
    scene.path(path, stroke=dye, stroke_width=WIDTH)


def _draw_crossing(scene: kit.Scene, x: float, y: float, rising: int, top: int, back: int) -> None:
    """`rising` is 1 if the top segment runs to the upper right, and -1 if to the upper left."""
    under, over = f"M{x + rising / 2} {y + 0.5}l{-rising} -1", f"M{x - rising / 2} {y + 0.5}l{rising} -1"
    _strand(scene, under, LINEN if back == NOTHING else LOOKS[back][0])
    if back != NOTHING:
        for side in (-0.39, 0.39):
            _draw_mark(scene, x + rising * side, y + side, back, 0.12)
    scene.path(under, stroke="#000", stroke_width=WIDTH, opacity=0.33)
    _strand(scene, over, LOOKS[top][0])
    scene.path(over, stroke="#fff", stroke_width=WIDTH * 0.6, opacity=0.09)
    _draw_mark(scene, x, y, top, 0.26)


def _draw_twist(scene: kit.Scene, x: float, y: float, left: int, right: int, knotted: bool) -> None:
    for side, color in ((-1, left), (1, right)):
        _strand(scene, f"M{x + side / 2} {y + 0.5}a{TURN} {TURN} 0 0 {int(side > 0)} 0 -1", LOOKS[color][0])
    for side, color in ((-1, left), (1, right)):
        _draw_mark(scene, x + side * 0.39, y + 0.27 * knotted, color, 0.17)
    if knotted:
        for drop in (-0.26, -0.1):
            scene.rect(x - 0.72, y + drop, 1.44, 0.16, rx=0.08, fill="#e4d5b2", stroke=INK, stroke_width=0.035)


def _draw_end(scene: kit.Scene, end: int, waiting: int) -> None:
    """A tail, its number, and the colour that waits there."""
    lean = -0.25 if end % 2 else 0.25
    tail = f"M{end} 0.5c{lean} 0.25 0 0.4 0 0.9"
    scene.path(tail, stroke=INK, stroke_width=0.33)
    scene.path(tail, stroke=LINEN, stroke_width=0.26)
    rim = "#d8ccb2" if waiting in (BLACK, GOLD) else INK
    if waiting == NOTHING:  # in the picture of a tug, whose new colour is not yet drawn
        scene.text(end, 1.65, "?", 0.6, fill=CHALK, font_weight="bold")
    else:
        scene.circle(end, 1.65, 0.38, fill=LOOKS[waiting][0], stroke=rim, stroke_width=0.04)
        _draw_mark(scene, end, 1.65, waiting, 0.22)
    scene.text(end, 2.36, str(end + 1), 0.4, fill=CHALK, font_weight="bold")
    scene.target(str(end + 1), [(end - 0.46, 1.1), (end + 0.46, 1.1), (end + 0.46, 2.64), (end - 0.46, 2.64)])


def _draw_mark(scene: kit.Scene, x: float, y: float, color: int, radius: float) -> None:
    _, ink, corners, inner, degrees = LOOKS[color]
    if not corners:
        scene.circle(x, y, radius * inner, fill=ink)
        return
    angles = [math.radians(degrees + 180 * point / corners) for point in range(2 * corners)]
    reaches = [radius, radius * inner] * corners
    points = [(x + r * math.sin(angle), y - r * math.cos(angle)) for r, angle in zip(reaches, angles, strict=True)]
    scene.polygon(points, fill=ink)
