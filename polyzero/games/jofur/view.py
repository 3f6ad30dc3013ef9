"""The drawing: every stack seen from the side, on a board tinted with each player's influence."""

import numpy as np

from polyzero import kit
from polyzero.games.jofur.disks import FACE_DOWN, JOFURS, LEVELS, TEAM
from polyzero.games.jofur.influence import is_blocked, mark_covered, mark_influence
from polyzero.games.jofur.movement import can_move
from polyzero.games.jofur.notation import actions_text, round_text, stack_words, team_summary
from polyzero.games.jofur.opening import SEATS
from polyzero.games.jofur.powers import POWERS, SMELL, letters
from polyzero.games.jofur.stacks import find_jofurs, holds, is_team, points_of, powers_of

COLORS = ("#c8452f", "#2f7fc1", "#3f9b58", "#8a5bb5")
SQUARES = ("#e7dcc3", "#f1e9d6")
BACKS = ("#4a443c", "#5c554a", "#6e6659", "#7f7667", "#8f8574")  # of face-down disks, by level
FRAME, INK, IVORY, GOLD = "#3d362e", "#2b2620", "#fffdf6", "#f3c444"
MARGIN = 0.42
MOST_PIPS = 12
MOST_LABELLED = 3  # disks in a stack. More are too thin to be read on a phone
LEGEND = [
    ("3", "A grey disk is face down and shows only its level. A coloured one is a team disk, worth +1."),
    ("3+2", "A disk of level 3 that is worth 2 points."),
    ("1R", "A gold disk of level 1 with the power R."),
    ("Corner", "A jofur's points. Those of your tallest are your actions. A cross means that it cannot move."),
    ("Tint", "A player's influence. It is hatched where it is private."),
]


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    jofurs = np.zeros(JOFURS * rules.players, np.int64)
    find_jofurs(state, jofurs)
    _draw_board(rules.board, scene)
    for player in range(rules.players):
        _draw_influence(rules, state, jofurs, player, scene)
    for cell in np.flatnonzero(state.top).tolist():
        _draw_stack(rules, state, cell, scene)
    for jofur in jofurs:
        _draw_badges(rules, state, jofurs, jofur, scene)
    if not state.over:
        _draw_actions(state, scene)
        scene.prompt = f"Move a jofur or shift a disk: {actions_text(state)}" if state.actions else "Drained of actions"
    _write_notes(rules, state, jofurs, scene)
    scene.legend += LEGEND
    for face in np.flatnonzero(rules.power).tolist():
        letter = letters(rules.power[face])
        meaning = f"Level {rules.level[face]}, worth {rules.points[face]:+}. It {POWERS[letter].effect}."
        scene.legend.append((letter, meaning))


def _draw_board(board: kit.Board, scene: kit.Scene) -> None:
    corner, side = -0.5 - MARGIN, board.width + 2 * MARGIN
    scene.rect(corner, corner, side, side, rx=0.2, fill=FRAME)
    for cell in range(board.cells):
        scene.cell(board, cell, fill=SQUARES[(board.row[cell] + board.column[cell]) % 2], stroke="none")
    for index in range(board.width):
        scene.text(index, board.height - 0.5 + MARGIN / 2, board.names[index][0], 0.3, fill=SQUARES[0])
        scene.text(-0.5 - MARGIN / 2, index, str(board.height - index), 0.3, fill=SQUARES[0])


def _draw_influence(rules: kit.Rules, state: kit.State, jofurs: np.ndarray, player: int, scene: kit.Scene) -> None:
    """A tint inside a border, hatched where it is private."""
    board, color = rules.board, COLORS[player]
    inside, private = np.zeros((2, board.cells), bool)
    mark_influence(rules, state, jofurs, player, inside)
    for jofur in jofurs[state.owner[jofurs] == player]:
        if powers_of(rules, state, jofur) & SMELL:
            mark_covered(rules, jofur, powers_of(rules, state, jofur), private)
    moving = player == state.player
    squares = "".join(f"M{x - 0.5} {y - 0.5}h1v1h-1z" for x, y in board.centres[inside])
    scene.path(squares, fill=color, opacity=0.17 if moving else 0.07)
    scene.path(_border(board, inside), stroke=color, stroke_width=0.045 if moving else 0.02, stroke_linecap="round")
    if private.any():
        hatching = "".join(f"M{x - 0.5} {y}l.5 -.5m.5 0l-1 1m.5 0l.5 -.5" for x, y in board.centres[private])
        scene.path(hatching, stroke=color, stroke_width=0.04, opacity=0.4)


def _border(board: kit.Board, inside: np.ndarray) -> str:
    sides = ("m.5 -.5v1", "m-.5 -.5h1", "m-.5 -.5v1", "m-.5 .5h1")  # in the order of `board.neighbours`
    return "".join(
        f"M{x} {y}{side}"
        for (x, y), neighbours in zip(board.centres[inside], board.neighbours[inside], strict=True)
        for side, neighbour in zip(sides, neighbours, strict=True)
        if neighbour == kit.OFF_BOARD or not inside[neighbour]
    )


def _draw_stack(rules: kit.Rules, state: kit.State, cell: int, scene: kit.Scene) -> None:
    x, y = rules.board.centres[cell]
    levels = [level for level in range(1, LEVELS + 1) if holds(state, cell, level)]
    thickness = min(0.4, 0.88 / len(levels))
    if state.owner[cell] != kit.EMPTY:
        color = COLORS[state.owner[cell]]
        scene.rect(x - 0.47, y - 0.47, 0.94, 0.94, rx=0.12, fill=IVORY, stroke=color, stroke_width=0.05)
    for place, level in enumerate(levels):
        width, middle = 1.0 - 0.09 * level, y + 0.43 - thickness * (place + 0.5)
        fill, ink, label = _look(rules, level, state.faces[cell, level - 1])
        outline = {"rx": thickness * 0.4, "stroke": INK, "stroke_width": 0.015}
        scene.rect(x - width / 2, middle - thickness / 2, width, thickness, fill=fill, **outline)
        if len(levels) <= MOST_LABELLED:
            scene.text(x, middle, label, min(thickness, 0.32, 1.55 * width / len(label)), fill=ink, font_weight="bold")
    if len(levels) > MOST_LABELLED:
        for drop, label in ((0.26, "".join(map(str, levels))), (-0.04, letters(powers_of(rules, state, cell)))):
            halo = {"stroke": INK, "stroke_width": 0.09, "stroke_linejoin": "round", "paint_order": "stroke"}
            scene.text(x, y + drop, label, 0.28, fill=IVORY, font_weight="bold", **halo)
    scene.tips[rules.board.names[cell]] = stack_words(rules, state, cell)


def _look(rules: kit.Rules, level: int, face: int) -> tuple[str, str, str]:
    """A disk's colour, the colour of its label, and the label: its level, then its power or else its points."""
    if face == FACE_DOWN:
        return BACKS[level - 1], IVORY, str(level)
    if is_team(face):
        return COLORS[face - TEAM], IVORY, str(level)
    if rules.power[face]:
        return GOLD, INK, f"{level}{letters(rules.power[face])}"
    return SQUARES[0], INK, f"{level}{rules.points[face]:+}"


def _draw_badges(rules: kit.Rules, state: kit.State, jofurs: np.ndarray, jofur: int, scene: kit.Scene) -> None:
    """A jofur's points on its right, and a cross on its left if it cannot move."""
    (x, y), owner = rules.board.centres[jofur], state.owner[jofur]
    scene.circle(x + 0.38, y - 0.38, 0.19, fill=COLORS[owner], stroke=IVORY, stroke_width=0.02)
    scene.text(x + 0.38, y - 0.38, str(points_of(rules, state, jofur)), 0.28, fill=IVORY, font_weight="bold")
    if not state.over and not can_move(rules, state, jofurs, jofur):
        scene.circle(x - 0.36, y - 0.36, 0.12, fill=FRAME, decoration=True)
        scene.path(f"M{x - 0.41} {y - 0.41}l.1 .1m0 -.1l-.1 .1", stroke=IVORY, stroke_width=0.03, decoration=True)


def _draw_actions(state: kit.State, scene: kit.Scene) -> None:
    """A pip on the frame for each action left."""
    y, pips = -0.5 - MARGIN / 2, min(state.actions, MOST_PIPS)
    for pip in range(pips):
        scene.circle(0.27 * pip - 0.35, y, 0.1, fill=COLORS[state.player], stroke=IVORY, stroke_width=0.025)
    scene.text(0.27 * pips - 0.4, y, actions_text(state), 0.3, fill=SQUARES[0], text_anchor="start")


def _write_notes(rules: kit.Rules, state: kit.State, jofurs: np.ndarray, scene: kit.Scene) -> None:
    scene.note("Round", round_text(rules, state))
    for player in range(rules.players):
        scene.note(SEATS[player], team_summary(rules, state, player))
    for jofur in jofurs:
        effects = [f"{letter} {POWERS[letter].effect}" for letter in letters(powers_of(rules, state, jofur))]
        if is_blocked(rules, state, jofurs, jofur):
            effects.insert(0, "blocked")
        if effects:
            scene.note(f"{SEATS[state.owner[jofur]]} {rules.board.names[jofur]}", "; ".join(effects))
    if unseen := np.flatnonzero((state.unseen > 0) & (rules.power > 0)).tolist():
        scene.note(
            "Powers face down", " ".join(f"{letters(rules.power[face])}{rules.points[face]:+}" for face in unseen)
        )
