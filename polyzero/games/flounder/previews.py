"""What a move will do to the loom before any new colour is drawn: the thread that slides, and the match."""

import numpy as np

from polyzero import kit
from polyzero.games.flounder.clearing import colors_cleared, find_blocks, step_score
from polyzero.games.flounder.drawing import CHALK, INK, draw, draw_match
from polyzero.games.flounder.loom import EDGE, NOTHING, PENALTY, PLAIN, other_lane, read_faces
from polyzero.games.flounder.rules import tug, twist
from polyzero.games.flounder.words import NAMES

_BEND = 0.2  # how far a thread swings out of its lane where it turns


def move_picture(rules: kit.Rules, state: kit.State, move: int, scene: kit.Scene) -> None:
    state.cleared[:] = 0
    if move < rules.ends:
        lost, far_end = tug(rules, state, move)
        comes, state.waiting[far_end] = state.waiting[far_end], NOTHING
        draw(rules, state, scene)
        _draw_pull(scene, _leg(rules, state, far_end), _leg(rules, state, move))
        words = f"Tug {move + 1}: {NAMES[comes]} comes in at {far_end + 1}, and {NAMES[lost]} falls out"
        words += f", which costs {PENALTY[lost]}." if PENALTY[lost] else "."
    else:
        verb = "Twist" if state.forms[move - rules.ends] == PLAIN else "Untwist"
        twist(state, move - rules.ends)
        draw(rules, state, scene)
        words = f"{verb} this crossing, for {rules.twist_cost} of your moves."
    faces, blocks = np.zeros(len(state.forms), np.int16), np.zeros(len(rules.blocks) + 1, np.int16)
    read_faces(state, faces)
    if find_blocks(rules, faces, blocks):
        match = [crossing for crossing in range(len(faces)) if colors_cleared(rules, blocks, crossing)]
        draw_match(rules, scene, match)
        words += f" A match of {len(match)} scores {step_score(rules, state, faces, blocks)[0]:g}."
    scene.prompt = words


def _leg(rules: kit.Rules, state: kit.State, end: int) -> list[tuple[float, float]]:
    """The points that a thread passes from a loose end up to its join: two for each row."""
    lane, points = end, [(end + 0.0, 1.2), (end + 0.0, 0.5)]
    for row in range(len(rules.crossing_at)):
        crossing = rules.crossing_at[row, lane]
        if crossing == EDGE:
            middle = lane + (_BEND if lane else -_BEND)
        elif state.forms[crossing] == PLAIN:
            middle, lane = rules.left_lane[crossing] + 0.5, other_lane(rules, crossing, lane)
        else:
            middle = lane + (_BEND if lane == rules.left_lane[crossing] else -_BEND)
        points += [(middle, -row), (lane, -row - 0.5)]
    return points


def _draw_pull(scene: kit.Scene, rising: list[tuple[float, float]], falling: list[tuple[float, float]]) -> None:
    """A line along the thread, with arrowheads that point the way that its colours slide."""
    join = ((rising[-1][0] + falling[-1][0]) / 2, rising[-1][1] - _BEND)
    points = [*rising, join, *falling[::-1]]
    path = "M" + "L".join(f"{x:.2f} {y:.2f}" for x, y in points)
    for index in [*range(1, len(points) - 2, 4), len(points) - 1]:
        (x0, y0), (x, y) = points[index - 1], points[index]
        scale = 0.2 / ((x - x0) ** 2 + (y - y0) ** 2) ** 0.5
        dx, dy = (x - x0) * scale, (y - y0) * scale
        path += f"M{x - dx - dy:.2f} {y - dy + dx:.2f}L{x:.2f} {y:.2f}L{x - dx + dy:.2f} {y - dy - dx:.2f}"
    for color, width in ((INK, 0.19), (CHALK, 0.09)):
        scene.path(path, stroke=color, stroke_width=width, stroke_linecap="round", stroke_linejoin="round")
