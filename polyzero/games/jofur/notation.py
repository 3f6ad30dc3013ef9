"""The game in words: the names of actions, positions as text, and what the balance report counts."""

from collections.abc import Iterator

import numpy as np

from polyzero import kit
from polyzero.games.jofur.actions import END, MOVE, SHIFT, decode, is_jump
from polyzero.games.jofur.disks import FACE_DOWN, LEVELS, TEAM
from polyzero.games.jofur.opening import SEATS
from polyzero.games.jofur.powers import POWERS, letters
from polyzero.games.jofur.stacks import holds, is_team, points_of, powers_of, top_face, total_height


def move_name(rules: kit.Rules, state: kit.State, move: int) -> str:
    return ("-" if decode(state, move)[0] == MOVE else ">").join(clicks(rules, state, move)) or "end"


def clicks(rules: kit.Rules, state: kit.State, move: int) -> tuple[str, ...]:
    kind, source, target = decode(state, move)
    return () if kind == END else (rules.board.names[source], rules.board.names[target])


def move_note(rules: kit.Rules, state: kit.State, move: int) -> str:
    kind, source, target = decode(state, move)
    if kind == MOVE:
        return "jump, which ends the turn" if is_jump(rules, state, source, target) else "move the jofur"
    if kind == SHIFT:
        return "shift the team disk" if is_team(top_face(state, source)) else "shift the top disk"
    return "end the turn"


def move_warning(rules: kit.Rules, state: kit.State, move: int) -> str:
    kind, source, target = decode(state, move)
    if kind == MOVE and state.actions > 1 and is_jump(rules, state, source, target):
        return f"A jump takes your whole turn, with all of its {state.actions} actions."
    return ""


def events(rules: kit.Rules, before: kit.State, move: int, after: kit.State) -> Iterator[tuple[str, str]]:
    """`takes G` when the mover's jofurs gain a power that none of them had."""
    for face in np.flatnonzero(before.unseen != after.unseen).tolist():
        yield "", f"Turns up a disk of level {rules.level[face]}, worth {rules.points[face]:+}."
    gained = _team_powers(rules, after, before.player) & ~_team_powers(rules, before, before.player)
    for letter in letters(gained):
        yield f"takes {letter}", f"Gains {letter}, which {POWERS[letter].effect}."


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    if state.timeout:
        heights = ", ".join(f"{SEATS[player]} {total_height(state, player)}" for player in range(rules.players))
        return "timeout", f"The rounds have run out, so the total height decides: {heights}."
    return "three towers", f"All three of {SEATS[state.returns.argmax()]}'s jofurs are five disks high."


def rule_book(rules: kit.Rules) -> tuple[str, str]:
    return "War of Jofur", ""


def stack_words(rules: kit.Rules, state: kit.State, cell: int) -> str:
    """A stack from the bottom up, as in `1 (+1, R), 2 (Red's), 4 (face down)`."""
    disks = []
    for level in range(1, LEVELS + 1):
        face = state.faces[cell, level - 1]
        if face == FACE_DOWN:
            disks.append(f"{level} (face down)")
        elif is_team(face):
            disks.append(f"{level} ({SEATS[face - TEAM]}'s, +1)")
        elif holds(state, cell, level):
            power = letters(rules.power[face])
            disks.append(f"{level} ({rules.points[face]:+}{power and ', ' + power})")
    return f"{rules.board.names[cell]}, from the bottom: level {', '.join(disks)}"


def diagram(rules: kit.Rules, state: kit.State) -> str:
    """Each stack as its levels from the bottom up. After a level comes its disk's team, power or points."""
    board = kit.board_text(rules.board, [_stack_text(rules, state, cell) or "." for cell in range(len(state.top))])
    teams = [f"{SEATS[player]}: {team_summary(rules, state, player)}" for player in range(rules.players)]
    return "\n".join([board, *teams, f"Round {round_text(rules, state)}, {actions_text(state)}"])


def team_summary(rules: kit.Rules, state: kit.State, player: int) -> str:
    jofurs = np.flatnonzero(state.owner == player).tolist()
    points = ", ".join(f"{rules.board.names[cell]} {points_of(rules, state, cell)}" for cell in jofurs)
    return f"height {total_height(state, player)} of {len(jofurs) * LEVELS}; points {points}"


def round_text(rules: kit.Rules, state: kit.State) -> str:
    return f"{min(state.round + 1, rules.rounds)} of {rules.rounds}"


def actions_text(state: kit.State) -> str:
    return f"{state.actions or 'no'} action{'' if state.actions == 1 else 's'} left"


def _team_powers(rules: kit.Rules, state: kit.State, player: int) -> int:
    powers = 0
    for cell in np.flatnonzero(state.owner == player).tolist():
        powers |= powers_of(rules, state, cell)
    return powers


def _stack_text(rules: kit.Rules, state: kit.State, cell: int) -> str:
    levels = [level for level in range(1, LEVELS + 1) if holds(state, cell, level)]
    return "".join(f"{level}{_face_text(rules, state.faces[cell, level - 1])}" for level in levels)


def _face_text(rules: kit.Rules, face: int) -> str:
    """Nothing for a face-down disk. A plain one that is face up has a mark for each point."""
    if face == FACE_DOWN:
        return ""
    if is_team(face):
        return SEATS[face - TEAM][0].lower()
    points = rules.points[face]
    return letters(rules.power[face]) or "+" * points + "-" * -points or "o"
