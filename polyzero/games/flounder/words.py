"""A loom in words: its text diagram, its notes, and what a move does or did."""

import numpy as np

from polyzero import kit
from polyzero.games.flounder.loom import (
    BLACK,
    GOLD,
    IS_BLACK,
    IS_GOLD,
    KNOTTED,
    NOTHING,
    PENALTY,
    PLAIN,
    segment_under,
    trace_thread,
)
from polyzero.games.flounder.rules import preview, tug

LETTERS = "abcdefghijkl#$."  # by colour
DYES = ("red", "blue", "green", "white", "purple", "orange", "teal", "pink", "brown", "lime", "grey", "sky")
NAMES = (*DYES, "black", "gold")


def far_ends(rules: kit.Rules, state: kit.State) -> list[int]:
    """For each loose end, the other end of its thread."""
    path = np.zeros(2 * rules.ends, int)
    return [int(trace_thread(rules, state, end, path)[1]) for end in range(rules.ends)]


def notes(rules: kit.Rules, state: kit.State) -> list[tuple[str, str]]:
    score = f"{state.returns[0]:,.2f}".rstrip("0").rstrip(".")
    lines = [
        ("Score", f"{score} of {rules.points:,}" if rules.points else score),
        ("Moves left", str(state.moves_left)),
    ]
    if rules.patches:
        lines.append(("Patches", f"{state.patches} of {rules.patches}"))
    if state.banned != NOTHING:
        lines.append(("Streak", f"{NAMES[state.banned]} ({LETTERS[state.banned]}), next x{2**state.streak}"))
    if state.chain:
        steps = f" in a chain of {state.chain}" if state.chain > 1 else ""
        lines.append(("Just cleared", f"{np.count_nonzero(state.cleared)} crossings{steps}"))
    return lines


def diagram(rules: kit.Rules, state: kit.State) -> str:
    """`A/b` is colour a on top, running up to the right, over b. `a|b` is a twist and `a@b` a knot."""
    lines = [("join", "/---\\   " * rules.size)]
    for row in reversed(range(len(rules.crossing_at))):
        crossings = "     ".join(_crossing_text(rules, state, int(c)) for c in np.flatnonzero(rules.row == row))
        lines.append((f"r{row + 1}", f" {crossings}" if row % 2 else f"|    {crossings}    |"))
    for label, items in [
        ("end", range(1, rules.ends + 1)),
        ("waits", [LETTERS[color] for color in state.waiting]),
        ("to", [end + 1 for end in far_ends(rules, state)]),
    ]:
        lines.append((label, "".join(f"{item:<4}" for item in items)))
    loom = [f"{label:<6}{text}".rstrip() for label, text in lines]
    return "\n".join([*loom, *(f"{label}: {value}" for label, value in notes(rules, state))])


def _crossing_text(rules: kit.Rules, state: kit.State, crossing: int) -> str:
    if state.forms[crossing] == PLAIN:
        top, back = (LETTERS[color] for color in state.segments[2 * crossing : 2 * crossing + 2])
        return top.upper() + "\\/"[rules.row[crossing] % 2] + back
    left = segment_under(rules, crossing, rules.left_lane[crossing])
    middle = "@" if state.forms[crossing] == KNOTTED else "|"
    return LETTERS[state.segments[left]] + middle + LETTERS[state.segments[left ^ 1]]


def move_note(rules: kit.Rules, state: kit.State, move: int) -> str:
    """What a move is known to do before any colour is drawn."""
    verb = "tug" if move < rules.ends else "twist" if state.forms[move - rules.ends] == PLAIN else "untwist"
    score, penalty = preview(rules, state, move)
    return verb + (f", scores {score:g}" if score else "") + (f", loses {penalty}" if penalty else "")


def events(rules: kit.Rules, before: kit.State, move: int, after: kit.State) -> list[tuple[str, str]]:
    crossing = move - rules.ends
    lost = tug(rules, before, move)[0] if crossing < 0 else NOTHING
    twisted = crossing >= 0 and before.forms[crossing] == PLAIN
    knotted = twisted and (after.forms[crossing] == KNOTTED or after.cleared[crossing])  # a bare twist cannot clear
    happened = [
        (twisted, "twist", ""),
        (crossing >= 0 and not twisted, "untwist", ""),
        (knotted, "knot", "The twist becomes a knot."),
        (after.chain > 0, "clear", f"A match clears {np.count_nonzero(after.cleared)} crossings."),
        (after.chain > 1, "chain", f"It was a chain of {after.chain}."),
        ((after.cleared & IS_BLACK).any(), "black cleared", "Black doubles the score."),
        ((after.cleared & IS_GOLD).any(), "gold cleared", "Gold multiplies the score by four."),
        (lost == BLACK, "black lost", f"Black falls out, which costs {PENALTY[BLACK]}."),
        (lost == GOLD, "gold lost", f"Gold falls out, which costs {PENALTY[GOLD]}."),
    ]
    return [(name, sentence) for did, name, sentence in happened if did]


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    if 0 < rules.points <= state.points:
        return "points reached", f"You have reached the goal of {rules.points:,} points."
    if 0 < rules.patches <= state.patches:
        return "patches reached", "You have woven all the patches that were asked for."
    if state.moves_left:
        return "all knotted", "Knots hold every thread, so that no move is left to make."
    return "moves spent", "Your moves are spent."
