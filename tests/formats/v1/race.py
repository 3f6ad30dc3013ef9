"""Take cells of a small board for their points, or roll a die for more. The higher total wins."""

from typing import NamedTuple

from polyzero import kit


class Options(NamedTuple):
    side: int = 2
    die: int = 4


def setup(options):
    kit.require_range("game.side", options.side, 2, 4)
    board = kit.hex_board(options.side)
    return kit.Spec(
        board=board,
        moves=kit.Moves(per_cell=1, other=1),
        state={"board": kit.stones(), "points": kit.per_player(20), "rolled": kit.per_player(1)},
        symmetries=board.symmetries,
        numbers=1,
    )


def legal(rules, state, moves):
    for cell in range(len(state.board)):
        if state.board[cell] == kit.EMPTY:
            moves.append(cell)
    if len(moves) and not state.rolled[state.player]:
        moves.append(len(state.board))


def play(rules, state, move, rng):
    if move == len(state.board):
        state.rolled[state.player] = 1
        state.points[state.player] += rng.integers(rules.die)
    else:
        state.board[move] = state.player
        state.points[state.player] += kit.group_size(rules.board, state.board, move)
    kit.end_turn(state)


def stuck(rules, state):
    kit.win_by_score(state, state.points)


def observe(rules, state, planes, numbers):
    numbers[0] = kit.count(state.board, kit.EMPTY) / len(state.board)


def move_name(rules, state, move):
    return "roll" if move == len(state.board) else rules.board.names[move]
