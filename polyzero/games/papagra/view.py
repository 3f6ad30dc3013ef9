"""Papagra for people: its regions and the record, and the names of what happens."""

import numpy as np

from polyzero import kit
from polyzero.games.papagra.rules import STONE, empty_cells, moves_left
from polyzero.games.polyhexes import ALARM, draw_outline, groups_of

# Regions are tinted by size, so those that might be a pair look alike.
TINTS = ("#f0d77b", "#a9d3a0", "#9cc7e0", "#e8b0a6", "#c7b3e0", "#9fd6cc", "#f0bc84")
OPEN_LAND = "#e6c88f"


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    board = rules.board
    for cell, size in enumerate(state.sizes):
        x, y = board.centres[cell]
        if size == STONE:
            scene.cell(board, cell, fill="#cfc6b2")
            scene.stone(board, cell, 0, fill="#69707a")
        else:
            scene.cell(board, cell, fill=TINTS[size - 1] if size <= len(TINTS) else OPEN_LAND, decoration=True)
            scene.text(x, y + 0.24, board.names[cell], 0.2, opacity=0.6, decoration=True)
    for region in groups_of(board, state.sizes, state.sizes != STONE):
        draw_outline(scene, board, region, stroke="#6f5f3f", stroke_width=0.05, decoration=True)
        centres = board.centres[region]
        x, y = centres[np.linalg.norm(centres - centres.mean(axis=0), axis=1).argmin()]
        scene.text(x, y - 0.08, str(len(region)), 0.36, font_weight="bold", decoration=True)
    draw_outline(scene, board, np.flatnonzero(state.record_cells), stroke=ALARM, decoration=True)
    scene.notes += _standings(state)
    scene.prompt = f"Place a stone: leave two regions of one shape and size {state.record + 1} or more"


def diagram(rules: kit.Rules, state: kit.State) -> str:
    marks = ["#" if size == STONE else ".o"[pair] for size, pair in zip(state.sizes, state.record_cells, strict=True)]
    return "\n".join([kit.board_text(rules.board, marks), *(": ".join(note) for note in _standings(state))])


def _standings(state: kit.State) -> list[tuple[str, str]]:
    record = f"{state.record}, held by Player {state.holds.argmax() + 1}" if state.record else "none"
    return [("Record", record), ("Moves left if it stands", str(max(0, moves_left(empty_cells(state), state.record))))]


def events(rules: kit.Rules, before: kit.State, move: int, after: kit.State) -> list[tuple[str, str]]:
    if after.record == before.record:
        return []
    how = (
        "raises own record" if before.holds[before.player] else "takes the record" if before.record else "first record"
    )
    pair = f"Leaves two regions of {after.record} with one shape, and holds the record."
    return [(how, pair), (f"record of {after.record}" if after.record < 5 else "record of 5 or more", "")]


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    if not state.record:
        return "no pair", "The board is filled, and nobody has left two regions of one shape."
    return "record", f"Too few cells are empty to beat Player {state.holds.argmax() + 1}'s record of {state.record}."
