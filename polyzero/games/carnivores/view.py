"""Carnivores for people: the board inside the circle of life, and the names of what happens."""

import math

import numpy as np

from polyzero import kit
from polyzero.games.carnivores.rules import SPECIES
from polyzero.games.polyhexes import cell_list, draw_body, groups_of

NAMES, SEATS = list(SPECIES), ("Black", "White")
INK, BAND = "#6f5f3f", "#e9dfc6"


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    board = rules.board
    middle, scale = board.centres.mean(axis=0), rules.side / 5
    radius = rules.side - 0.3 + 0.85 * scale
    draw_circle_of_life(scene, middle, radius, scale)
    scene.board(board)
    for group in groups_of(board, state.board, state.board != kit.EMPTY):
        owner, species = state.board[group[0]], state.species[group[0]]
        draw_body(scene, board.centres[group], owner)
        prey, name, hunter = (NAMES[(species + step) % len(NAMES)] for step in (-2, -1, 0))
        for cell in group:
            x, y = board.centres[cell]
            scene.text(x, y, species, 0.4, fill=kit.PLAYER_COLORS[1 - owner], opacity=0.75)
            scene.tips[board.names[cell]] = f"{SEATS[owner]}'s {name} eats the {prey}, and is eaten by the {hunter}."
    for player, eaten in enumerate(state.eaten):
        x, y = middle + (radius + 0.1 * scale) * np.array([2 * player - 1, 1])
        draw_eaten(scene, x, y, 0.6 * scale, player, int(eaten), rules.goal)
        scene.note(f"{SEATS[player]} has eaten", f"{eaten} of {rules.goal}")
    scene.prompt = "Place a stone: each species eats the one that its arrow points to"


def draw_circle_of_life(scene: kit.Scene, middle: np.ndarray, radius: float, scale: float) -> None:
    """The species run clockwise from the top, with an arrow from each to its prey."""
    scene.circle(middle[0], middle[1], radius + 0.85 * scale, fill=BAND)
    scene.circle(middle[0], middle[1], radius - 0.85 * scale, fill="#f4f1ea")
    for index, (name, cells) in enumerate(SPECIES.items()):
        x, y = middle + radius * _outward(index)
        centres = np.array([(row + column / 2, column * math.sqrt(3) / 2) for column, row in cells]) * 0.3 * scale
        centres += (x, y - 0.14 * scale) - (centres.min(axis=0) + centres.max(axis=0)) / 2
        for centre in centres:
            scene.circle(centre[0], centre[1], 0.145 * scale, fill="#a8402c")
        below = centres[:, 1].max() + 0.35 * scale
        scene.text(x, below, f"{index + 1} {name.removesuffix(' three')}", 0.33 * scale, fill=INK)
        tail, wing = radius * _outward(index - 0.45), 0.13 * scale * _outward(index - 0.45)
        scene.polygon(middle + np.array([radius * _outward(index - 0.56), tail + wing, tail - wing]), fill=INK)


def _outward(hour: float) -> np.ndarray:
    angle = 2 * math.pi * hour / len(SPECIES)
    return np.array([math.sin(angle), -math.cos(angle)])


def draw_eaten(scene: kit.Scene, x: float, y: float, radius: float, player: int, eaten: int, goal: int) -> None:
    scene.circle(x, y, radius, fill=kit.PLAYER_COLORS[player], stroke=INK, stroke_width=0.05 * radius)
    color = kit.PLAYER_COLORS[1 - player]
    scene.text(x, y - 0.2 * radius, str(eaten), 0.85 * radius, fill=color, font_weight="bold")
    scene.text(x, y + 0.47 * radius, f"of {goal}", 0.4 * radius, fill=color)


def diagram(rules: kit.Rules, state: kit.State) -> str:
    board = kit.board_text(rules.board, ["XO."[owner] for owner in state.board])
    eaten = f"Eaten: {state.eaten[0]} by X, {state.eaten[1]} by O. Goal: {rules.goal}"
    return f"{board}\n{eaten}\nEach eats the next: {', '.join(NAMES[:5:-1])},\n  {', '.join(NAMES[5::-1])}, {NAMES[-1]}"


def events(rules: kit.Rules, before: kit.State, move: int, after: kit.State) -> list[tuple[str, str]]:
    name = NAMES[after.species[move] - 1]
    made = f"Makes {'an' if name == 'arch' else 'a'} {name}"
    eaten = np.flatnonzero((before.board != kit.EMPTY) & (after.board == kit.EMPTY))
    if not len(eaten):
        return [(f"makes {name}", f"{made}.")]
    prey = NAMES[before.species[eaten[0]] - 1]
    plural = "es" if prey == "arch" else "s"
    meal = f"the {prey}{plural if len(eaten) > len(SPECIES[prey]) else ''} on {cell_list(rules.board, eaten)}"
    return [(f"makes {name}", ""), (f"eats with {name}", f"{made}, which eats {meal}.")]


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    side, eaten = SEATS[state.player], state.eaten[state.player]
    if eaten >= rules.goal:
        return "goal", f"{side} has eaten {eaten} of the other side's stones, and the goal was {rules.goal}."
    return "no room", f"{side} has no room to place a stone, and that wins."
