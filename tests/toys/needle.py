"""Thousands of moves, of which one wins: from the marked cell to the opposite one."""

from polyzero import kit


def setup(options):
    board = kit.square_board(8, 6)
    return kit.Spec(
        board=board, state={"mark": kit.per_cell()}, moves=kit.Moves(per_pair=2), symmetries=board.symmetries
    )


def start(rules, state, rng):
    state.mark[rng.integers(rules.board.cells)] = 1


def legal(rules, state, moves):
    for move in range(2 * rules.board.cells**2):
        moves.append(move)


def play(rules, state, move, rng):
    source, target = divmod(move, rules.board.cells)
    found = source < rules.board.cells and state.mark[source] == 1 and source + target == rules.board.cells - 1
    kit.win(state, 0 if found else 1)
