"""A turn: the legal actions, what they do, and how the game ends."""

import numpy as np

from polyzero import kit
from polyzero.games.jofur.disks import JOFURS, LEVELS
from polyzero.games.jofur.influence import allowance, mark_private, mark_usable
from polyzero.games.jofur.movement import can_move, is_free, mark_destinations
from polyzero.games.jofur.powers import JUMP
from polyzero.games.jofur.stacks import (
    find_jofurs,
    is_team,
    move_stack,
    powers_of,
    shift_top,
    top_face,
    total_height,
    turn_up,
)

MOVE, SHIFT, END = range(3)


@kit.inlined
def encode(state: kit.State, kind: int, source: int, target: int) -> int:
    return (kind * len(state.top) + source) * len(state.top) + target


@kit.inlined
def decode(state: kit.State, move: int) -> tuple[int, int, int]:
    """An action's kind, source and target."""
    cells = len(state.top)
    return move // (cells * cells), move // cells % cells, move % cells


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    if state.actions:
        jofurs = kit.scratch(JOFURS * rules.players, np.int16)
        find_jofurs(state, jofurs)
        _list_moves(rules, state, jofurs, moves)
        _list_shifts(rules, state, jofurs, moves)
    moves.append(encode(state, END, 0, 0))


def _list_moves(rules: kit.Rules, state: kit.State, jofurs: np.ndarray, moves: kit.MoveList) -> None:
    private = kit.scratch(len(state.top), np.bool_)
    mark_private(rules, state, jofurs, state.player, private)
    for index in range(JOFURS * state.player, JOFURS * (state.player + 1)):
        jofur = jofurs[index]
        if can_move(rules, state, jofurs, jofur):
            reached = kit.scratch(len(state.top), np.bool_)
            mark_destinations(rules, state, jofur, private, reached)
            jumps = powers_of(rules, state, jofur) & JUMP != 0 and not state.acted
            for cell in range(len(reached)):
                if reached[cell] or (jumps and is_free(state, private, cell)):
                    moves.append(encode(state, MOVE, jofur, cell))


def _list_shifts(rules: kit.Rules, state: kit.State, jofurs: np.ndarray, moves: kit.MoveList) -> None:
    usable, cells, count = kit.scratch(len(state.top), np.bool_), kit.scratch(len(state.top), np.int32), 0
    mark_usable(rules, state, jofurs, state.player, usable)
    for cell in range(len(usable)):
        cells[count] = cell
        count += usable[cell]
    for source in cells[:count]:
        level, team = state.top[source], is_team(top_face(state, source))
        if level == 0 or (
            team and not (state.owner[source] == state.player and can_move(rules, state, jofurs, source))
        ):
            continue
        for target in cells[:count]:
            if state.top[target] < level and not (team and state.owner[target] != kit.EMPTY):
                moves.append(encode(state, SHIFT, source, target))


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    kind, source, target = decode(state, move)
    if kind == END or (kind == MOVE and is_jump(rules, state, source, target)):
        state.actions = 0
    else:
        state.actions -= 1
        state.acted = True
    if kind == MOVE:
        move_stack(state, source, target)
        state.moved[source], state.moved[target] = False, True
    elif kind == SHIFT:
        _shift(rules, state, source, target, rng)
    if state.actions == 0 and not state.over:
        _pass_turn(rules, state)


def is_jump(rules: kit.Rules, state: kit.State, jofur: int, target: int) -> bool:
    """Whether a legal move takes J, because no other way leads there."""
    if not powers_of(rules, state, jofur) & JUMP:
        return False
    jofurs = kit.scratch(JOFURS * rules.players, np.int16)
    private, reached = kit.scratch(len(state.top), np.bool_), kit.scratch(len(state.top), np.bool_)
    find_jofurs(state, jofurs)
    mark_private(rules, state, jofurs, state.player, private)
    mark_destinations(rules, state, jofur, private, reached)
    return not reached[target]


def _shift(rules: kit.Rules, state: kit.State, source: int, target: int, rng: kit.Rng) -> None:
    if is_team(top_face(state, source)):
        state.moved[source], state.moved[target] = False, True
    shift_top(state, source, target)
    for cell in (source, target):
        if state.owner[cell] != kit.EMPTY and state.owner[cell] != state.player:
            state.touched[cell] = True
    owner = state.owner[target]
    if owner != kit.EMPTY:
        turn_up(rules, state, target, rng)
        if total_height(state, owner) == JOFURS * LEVELS:
            kit.win(state, owner)


def _pass_turn(rules: kit.Rules, state: kit.State) -> None:
    for cell in range(len(state.top)):
        state.moved[cell] = state.touched[cell] = False
    state.acted = False
    kit.end_turn(state)
    if state.player == 0:
        state.round += 1
    if state.round < rules.rounds:
        begin_turn(rules, state)
    else:
        _time_out(rules, state)


def begin_turn(rules: kit.Rules, state: kit.State) -> None:
    jofurs = kit.scratch(JOFURS * rules.players, np.int16)
    find_jofurs(state, jofurs)
    state.actions = allowance(rules, state, jofurs, state.player)
    if state.player == 0 and state.round < rules.short_turns:
        state.actions = 1
    elif state.player > 0 and state.round == 0:
        state.actions += rules.head_start


def _time_out(rules: kit.Rules, state: kit.State) -> None:
    heights = kit.scratch(rules.players, np.int16)
    for player in range(rules.players):
        heights[player] = total_height(state, player)
    kit.win_by_score(state, heights)
    state.timeout = True
