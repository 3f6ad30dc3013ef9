"""Bug for people: its drawing, and the names of what happens."""

from collections.abc import Iterator

import numpy as np

from polyzero import kit
from polyzero.games.bug.rules import GROWTH, HUNGRY, PREY, size_limit
from polyzero.games.polyhexes import ALARM, FRESH, cell_list, draw_body, draw_outline, groups_of

SEATS = ("Black", "White")


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    board = rules.board
    scene.board(board)
    for cell in np.flatnonzero(state.meals & GROWTH):
        scene.cell(board, int(cell), fill=FRESH, fill_opacity=0.35, decoration=True)
    for bug in groups_of(board, state.board, state.board != kit.EMPTY):
        draw_body(scene, board.centres[bug], state.board[bug[0]])
    draw_outline(scene, board, np.flatnonzero(state.meals & HUNGRY), stroke=FRESH, decoration=True)
    for x, y in board.centres[state.meals & PREY > 0]:
        cross = f"M{x - 0.17:.3f} {y - 0.17:.3f}l.34 .34m0 -.34l-.34 .34"
        scene.path(cross, stroke=ALARM, stroke_width=0.09, stroke_linecap="round", decoration=True)
    scene.note("Size limit", size_limit(state))
    if state.growing.any():
        scene.prompt = "Eat and grow: choose a green cell. The bug beside it eats its crossed-out prey"
    else:
        scene.prompt = f"Place a stone: its bug may have up to {size_limit(state)}"


def diagram(rules: kit.Rules, state: kit.State) -> str:
    marks = [
        "xo"[owner] if meal & PREY else "+" if meal & GROWTH else "XO."[owner]
        for owner, meal in zip(state.board, state.meals, strict=True)
    ]
    step = "Eat and grow: prey is in lower case, and + is an empty cell to grow on"
    return (
        f"{kit.board_text(rules.board, marks)}\n{step if state.growing.any() else f'Size limit: {size_limit(state)}'}"
    )


def events(rules: kit.Rules, before: kit.State, move: int, after: kit.State) -> Iterator[tuple[str, str]]:
    if not before.growing.any():
        _, joined = kit.joined_size(rules.board, before.board, before.sizes, move, before.player)
        if joined > 1:
            yield "merges bugs", f"{joined} bugs merge into one."
        if after.growing.any():
            yield "", "A bug is hungry, and must eat."
        return
    enemy, size = 1 - before.player, after.sizes[move] - 1
    eaten = np.flatnonzero((before.board == enemy) & (after.board != enemy))
    meal = f"A bug of {size} eats {cell_list(rules.board, eaten)}, and grows to {size + 1}."
    yield f"eats with a bug of {size}" if size < 5 else "eats with a bug of 5 or more", meal
    if len(eaten) > size:
        yield "eats several bugs at once", ""
    if after.growing.any():
        yield "chains meals", "Another meal follows."
    if size_limit(after) > size_limit(before):
        yield "raises the size limit", f"The size limit rises to {size_limit(after)}."


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    return "no room", f"{SEATS[state.player]} has no room to place a stone, and that wins."
