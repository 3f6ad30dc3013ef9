"""Claim room for your stones, and leave your opponent none.

Players take turns to place a stone on an empty cell that touches no enemy stone. Whoever cannot place a stone loses.
This is Simon Norton's game Snort, on a hexagonal board.
"""

from typing import NamedTuple

from polyzero import kit


class Options(NamedTuple):
    """Set these on the command line, as game.side=3. The rules read them as rules.side."""

    side: int = 4


def setup(options: Options) -> kit.Spec:
    """The board, and what a position has to remember."""
    kit.require_range("game.side", options.side, 2, 10)
    board = kit.hex_board(options.side)
    return kit.Spec(
        board=board,
        state={"board": kit.stones()},  # state.board[cell] is a player, 0 or 1, or kit.EMPTY
        symmetries=board.symmetries,  # leave this out if turning or mirroring the board changes the game
        chance=False,  # True if the rules use rng
        payoff="zero_sum",  # what one player wins the other loses. Or "cooperative", or "general"
    )


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    """List what state.player may do. Here a move is the number of a cell."""
    for cell in range(rules.board.cells):
        if state.board[cell] == kit.EMPTY and not touches(rules, state, cell, 1 - state.player):
            moves.append(cell)


def touches(rules: kit.Rules, state: kit.State, cell: int, player: int) -> bool:
    """A helper is an ordinary function. At the edge of the board, some neighbours are kit.OFF_BOARD."""
    for neighbour in rules.board.neighbours[cell]:
        if neighbour != kit.OFF_BOARD and state.board[neighbour] == player:
            return True
    return False


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    """Change the state by one legal move."""
    state.board[move] = state.player
    kit.end_turn(state)


def stuck(rules: kit.Rules, state: kit.State) -> None:
    """End the game when state.player has no legal move."""
    kit.win(state, 1 - state.player)


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    """How a game ended: a name, which the report counts, and a sentence for the players."""
    return "no room", f"Player {state.player + 1} has no room to place a stone."
