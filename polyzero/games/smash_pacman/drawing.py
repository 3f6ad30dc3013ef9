"""Draws the maze as brickwork by night, in which every smashed wall leaves rubble."""

import math

from polyzero import kit
from polyzero.games.smash_pacman.maze import DIRECTIONS, HOME, OUTER_WALL, PELLET, POWER, STEPS, WALL
from polyzero.games.smash_pacman.rules import NO_HEADING, SMASH, move_name
from polyzero.games.smash_pacman.words import notes

NIGHT, BRICK, STONE, CREAM = "#1d2233", "#a8553c", "#565d72", "#fbeec8"
GHOST_COLORS = ("#7fe0b8", "#c9a2f5", "#ff9c8a", "#8fd0ff", "#d8e878", "#f7a8d8", "#e8c79a", "#b8c4d6")
FADING_STEPS = 5  # frightened ghosts grow pale for so long before they recover


def clicks(rules: kit.Rules, state: kit.State, move: int) -> tuple[str]:
    return (_cell_name(rules, state.cell + rules.offsets[move % 4]),)


def _cell_name(rules: kit.Rules, cell: int) -> str:
    return f"r{rules.row[cell] + 1}c{rules.column[cell] + 1}"


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    scene.rect(-0.6, -0.6, rules.width + 0.2, rules.height + 0.2, rx=0.2, fill=NIGHT)
    for x, y, tile, first in zip(rules.column, rules.row, state.tiles, rules.tiles, strict=True):
        _draw_tile(scene, x, y, tile, smashed=first == WALL != tile)
    _draw_player(scene, rules.column[state.cell], rules.row[state.cell], state.facing, alive=state.lives > 0)
    for ghost in reversed(range(rules.ghosts)):
        _draw_ghost(rules, state, scene, ghost)
    for direction, (name, letter) in enumerate(zip(DIRECTIONS, "wasd", strict=True)):
        scene.keys[f"Arrow{name.title()}"] = scene.keys[letter] = [name, move_name(rules, state, SMASH + direction)]
        cell = state.cell + rules.offsets[direction]
        x, y = rules.column[cell], rules.row[cell]
        corners = [(x - 0.5, y - 0.5), (x + 0.5, y - 0.5), (x + 0.5, y + 0.5), (x - 0.5, y + 0.5)]
        scene.target(_cell_name(rules, cell), corners)
    scene.notes += notes(rules, state)
    scene.prompt = "Take a step" + (". Walk into a brick wall to smash it" if rules.smash else "")


def _draw_tile(scene: kit.Scene, x: float, y: float, tile: int, smashed: bool) -> None:
    if tile == WALL:
        scene.rect(x - 0.5, y - 0.5, 1, 1, fill=BRICK)
        mortar = f"M{x - 0.5} {y - 0.5}h1m-1 .5h1m-1 .5h1M{x - 0.25} {y - 0.5}v.5m.5 0v.5"
        scene.path(mortar, stroke="#63301f", stroke_width=0.05)
    elif tile == OUTER_WALL:
        scene.rect(x - 0.47, y - 0.47, 0.94, 0.94, rx=0.1, fill=STONE)
    elif tile == HOME:
        scene.rect(x - 0.46, y - 0.46, 0.92, 0.92, rx=0.2, fill="#3a2f5c", stroke="#8f7cc9", stroke_width=0.06)
    elif tile == PELLET:
        scene.circle(x, y, 0.1, fill=CREAM)
    elif tile == POWER:
        scene.circle(x, y, 0.38, fill="#ffd75e", opacity=0.2)
        scene.polygon([(x, y - 0.3), (x + 0.23, y), (x, y + 0.3), (x - 0.23, y)], fill="#ffd75e")
    elif smashed:
        for chip in range(5):
            angle = 1.3 * chip + x + 2 * y
            left, top = x + 0.33 * math.cos(angle) - 0.09, y + 0.33 * math.sin(angle) - 0.05
            scene.rect(left, top, 0.12 + 0.04 * (chip % 3), 0.1, rx=0.02, fill=BRICK, opacity=0.7)


def _draw_player(scene: kit.Scene, x: float, y: float, facing: int, alive: bool) -> None:
    """A round builder in a hard hat, who looks the way of the last step."""
    dx, dy = STEPS[facing]
    scene.circle(x, y + 0.04, 0.4, fill="#ffcf4a" if alive else "#8a8577")
    scene.path(f"M{x - 0.38} {y - 0.13}a.38 .36 0 0 1 .76 0h.08v.09h-.92v-.09z", fill="#f26a21")
    for side in (-0.13, 0.13):
        scene.circle(x + side + 0.1 * dx, y + 0.08 + 0.03 * dy, 0.055, fill=NIGHT)
    scene.path(f"M{x - 0.13 + 0.1 * dx} {y + 0.22}a.13 .13 0 0 0 .26 0z", fill=NIGHT)


def _draw_ghost(rules: kit.Rules, state: kit.State, scene: kit.Scene, ghost: int) -> None:
    """A wisp that looks where it is heading. Ghosts that share a cell stand a little apart."""
    cell, heading = state.ghost_cell[ghost], state.heading[ghost]
    sharing = [other for other in range(rules.ghosts) if state.ghost_cell[other] == cell]
    x, y = rules.column[cell] + 0.3 * ((sharing.index(ghost) + 0.5) / len(sharing) - 0.5), rules.row[cell]
    color = GHOST_COLORS[ghost]
    if state.frightened[ghost]:
        color = "#3f5bd9" if state.fright > FADING_STEPS else "#aeb9ee"
    body = f"M{x - 0.35} {y + 0.08}a.35 .35 0 0 0 .7 0q0 -.3 -.2 -.42q.02 .1 -.05 .14q-.05 -.2 -.25 -.28"
    body += "q.06 .16 -.06 .27q-.14 .13 -.14 .29z"
    scene.path(body, fill=color, stroke=NIGHT, stroke_width=0.03, opacity=0.6 if state.wait[ghost] else 1)
    dx, dy = (0, 0) if heading == NO_HEADING else STEPS[heading]
    for side in (-0.14, 0.14):
        scene.circle(x + side, y + 0.08, 0.115, fill="#fff")
        scene.circle(x + side + 0.055 * dx, y + 0.08 + 0.055 * dy, 0.06, fill=NIGHT)
    if state.frightened[ghost]:
        scene.circle(x, y + 0.29, 0.06, fill="#fff")
