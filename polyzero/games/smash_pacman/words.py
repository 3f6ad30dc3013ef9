"""A chase in words: its text diagram, its notes, and what a move did."""

from polyzero import kit
from polyzero.games.smash_pacman.maze import POWER
from polyzero.games.smash_pacman.rules import SMASH

MARKS = " .o##G"  # by tile


def notes(rules: kit.Rules, state: kit.State) -> list[tuple[str, str]]:
    lines = {
        "Score": f"{state.returns[0]:,.0f}",
        "Lives": state.lives,
        "Pellets left": state.pellets,
        "Steps left": state.steps_left,
    }
    if state.fright:
        lines["Fright left"] = state.fright
    return [(label, str(value)) for label, value in lines.items()]


def diagram(rules: kit.Rules, state: kit.State) -> str:
    """The maze as in its file, spaced out. A ghost is an arrow along its heading, or `f` if frightened."""
    marks = [MARKS[tile] for tile in state.tiles]
    for ghost in sorted(range(rules.ghosts), key=lambda ghost: -state.frightened[ghost]):
        marks[state.ghost_cell[ghost]] = "f" if state.frightened[ghost] else "^<v>G"[state.heading[ghost]]
    marks[state.cell] = "P" if state.lives else "X"
    rows = [" ".join(marks[first : first + rules.width]) for first in range(0, len(marks), rules.width)]
    return "\n".join([*rows, *(f"{label}: {value}" for label, value in notes(rules, state))])


def events(rules: kit.Rules, before: kit.State, move: int, after: kit.State) -> list[tuple[str, str]]:
    eaten, powered = after.ghosts_eaten - before.ghosts_eaten, before.cell + rules.offsets[move % 4]
    lives = f"{after.lives or 'No'} {'life is' if after.lives == 1 else 'lives are'} left."
    happened = [
        (move >= SMASH, "wall smashed", "You smash a wall."),
        (before.tiles[powered] == POWER, "power pellet", "A power pellet frightens the ghosts."),
        (eaten, "ghost eaten", "You eat a ghost." if eaten == 1 else f"You eat {eaten} ghosts."),
        (before.lives - after.lives, "life lost", f"A ghost catches you! {lives}"),
    ]
    return [(name, sentence) for count, name, sentence in happened for _ in range(int(count))]


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    if not state.lives:
        return "caught", "A ghost has taken your last life."
    if state.pellets:
        return "steps spent", "Your steps have run out."
    return "maze cleared", "You have eaten every pellet."


def rule_book(rules: kit.Rules) -> tuple[str, str]:
    return "Wall-Smashing Pac-Man", ""
