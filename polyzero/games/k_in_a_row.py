"""Be first to make a line of k stones.

Players take turns to place a stone on an empty cell. With gravity, it falls to the bottom of its column.
A line of k or more of your stones, in a row, a column or a diagonal, wins. A full board is a draw.
In Connect6, every turn after the first places two stones.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from polyzero import kit

THREAT_PLANES = 3
SEATS = {True: ("Red", "Yellow"), False: ("Black", "White")}  # by gravity
TITLES = {  # by options
    (3, 3, 3, False, 1): "Tic-tac-toe",
    (7, 6, 4, True, 1): "Connect Four",
    (15, 15, 5, False, 1): "Gomoku",
    (19, 19, 6, False, 2): "Connect6",
}
RUN = re.compile(r"(?<![^\s,;\".])[1-9]{2,}+(?![^\s,;\"])")
RUN_AND_SCORE = re.compile(r"^ *([1-9]+) +([-+]?[0-9]{1,2})\s*$")


class Options(NamedTuple):
    width: int = 7
    height: int = 6
    k: int = 4
    gravity: bool = True
    stones: int = 1  # placed in each turn after the first


def setup(options: Options) -> kit.Spec:
    kit.require_range("game.width", options.width, 1, 26)
    kit.require_range("game.height", options.height, 1, 26)
    kit.require_range("game.k", options.k, 1, max(options.width, options.height))
    kit.require_range("game.stones", options.stones, 1, 8)
    board = kit.square_board(options.width, options.height)
    return kit.Spec(
        board=board,
        state={"board": kit.stones(), "extra_stones": kit.number(options.stones)},
        move_limit=board.cells + 1,
        max_legal=options.width if options.gravity else None,
        symmetries=board.mirror if options.gravity else board.symmetries,
        tables={"lines": all_lines(board, options.k)},
        features=("legal",),
        planes=2 * THREAT_PLANES,
        seats=SEATS[options.gravity],
        chance=False,
        payoff="zero_sum",
    )


def all_lines(board: kit.Board, k: int) -> np.ndarray:
    """[lines, k]: the cells of every line that would win."""
    lines = []
    for cell in range(board.cells):
        for direction in range(4):
            line = [cell]
            while len(line) < k and board.steps[line[-1], direction] != kit.OFF_BOARD:
                line.append(board.steps[line[-1], direction])
            if len(line) == k:
                lines.append(line)
    return np.array(lines, np.uint16)


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    """A move is the cell where the stone comes to rest."""
    if rules.gravity:
        for column in range(rules.width):
            for cell in range(column, len(state.board), rules.width):
                if state.board[cell] == kit.EMPTY:
                    moves.append(cell)
                    break
    else:
        for cell in range(len(state.board)):
            if state.board[cell] == kit.EMPTY:
                moves.append(cell)


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    state.board[move] = state.player
    if kit.line_length(rules.board, state.board, move) >= rules.k:
        kit.win(state, state.player)
    elif state.extra_stones > 0:
        state.extra_stones -= 1
    else:
        state.extra_stones = rules.stones - 1
        kit.end_turn(state)


def stuck(rules: kit.Rules, state: kit.State) -> None:
    kit.tie(state)


def observe(rules: kit.Rules, state: kit.State, planes: np.ndarray, numbers: np.ndarray) -> None:
    """For each side and empty cell: how many lines through it lack just one, two or three of that side's stones."""
    lines, k = rules.lines.shape
    tallies = kit.scratch(len(state.board), np.uint16)  # so that one sum along a line counts both sides' stones
    for cell in range(len(state.board)):
        tallies[cell] = (state.board[cell] == state.player) + 256 * (state.board[cell] == 1 - state.player)
    for line in range(lines):
        both = 0
        for index in range(k):
            both += tallies[rules.lines[line, index]]
        mine, theirs = both & 255, both >> 8
        missing = k - mine - theirs
        if (0 < missing <= THREAT_PLANES) & ((mine == 0) != (theirs == 0)):
            plane = (THREAT_PLANES if theirs else 0) + missing - 1
            for index in range(k):
                if state.board[rules.lines[line, index]] == kit.EMPTY:
                    planes[plane, rules.lines[line, index]] += 1 / missing


def move_name(rules: kit.Rules, state: kit.State, move: int) -> str:
    return str(move % rules.width + 1) if rules.gravity else rules.board.names[move]


def written_lines(rules: kit.Rules, text: str) -> Iterator[kit.WrittenLine]:
    """Columns may be run together, as in `445566`. In the test sets of solvers, a score follows on every line."""
    lines = text.split("\n")
    if rules.gravity and rules.width < 10:
        games = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
        if all(map(RUN_AND_SCORE.fullmatch, games)) and any(len(line.split()[0]) > 2 for line in games):
            lines = [RUN_AND_SCORE.sub(r"\1\t\2", line) for line in lines]
        columns = (line.partition("\t") for line in lines)
        lines = [RUN.sub(lambda run: " ".join(run[0]), moves) + tab + comment for moves, tab, comment in columns]
    return (kit.WrittenLine(*numbered) for numbered in enumerate(lines, 1))


def clicks(rules: kit.Rules, state: kit.State, move: int) -> tuple[str]:
    return (move_name(rules, state, move),)


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    if state.returns.any():
        return "line", f"{SEATS[rules.gravity][state.player]} has made a line of {rules.k} stones."
    return "full board", "The board is full, and nobody has made a line."


def rule_book(rules: kit.Rules) -> tuple[str, str]:
    """The rules under these options, and the name that they are known by."""
    title = TITLES.get((rules.width, rules.height, rules.k, rules.gravity, rules.stones), f"{rules.k} in a Row")
    aim = f"Be first to make a line of {rules.k} stones, on a board of {rules.width} by {rules.height}."
    if rules.gravity:
        turn = "Players take turns to drop a stone into a column, where it falls to the lowest empty cell."
    else:
        turn = "Players take turns to place a stone on an empty cell."
    if rules.stones > 1:
        aim = f"{aim} A turn places {rules.stones}."
        turn += f" The first turn places one stone, and every later turn {rules.stones}."
    end = f"A line of {rules.k} or more of your stones, in a row, a column or a diagonal, wins. A full board is a draw."
    return title, f"{aim}\n\n{turn}\n\n{end}"


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    board = rules.board
    if rules.gravity:
        scene.rect(-0.65, -0.65, board.width + 0.3, board.height + 0.3, rx=0.3, fill="#24579c")
        for column in range(board.width):
            left, right, bottom = column - 0.5, column + 0.5, board.height - 0.5
            scene.target(str(column + 1), [(left, -0.5), (right, -0.5), (right, bottom), (left, bottom)])
            scene.text(column, board.height - 0.05, str(column + 1))
        for (x, y), owner in zip(board.centres, state.board, strict=True):
            scene.circle(x, y, 0.41, fill=("#d9432f", "#f2c230", "#f4f1ea")[owner], stroke="#173a69", stroke_width=0.04)
    else:
        scene.board(board)
        for cell in np.flatnonzero(state.board != kit.EMPTY):
            scene.stone(board, int(cell), state.board[cell])
    for line in rules.lines[(state.board[rules.lines] == state.player).all(axis=1)]:
        (x0, y0), (x1, y1) = board.centres[line[[0, -1]]]
        scene.path(
            f"M{x0} {y0}L{x1} {y1}", stroke="#2fae66", stroke_width=0.14, stroke_linecap="round", decoration=True
        )
    scene.prompt = f"Place {state.extra_stones + 1} stones" if state.extra_stones else "Place a stone"


def diagram(rules: kit.Rules, state: kit.State) -> str:
    text = kit.board_text(rules.board, ["XO."[owner] for owner in state.board])
    if rules.gravity:
        return text.rpartition("\n")[0] + "\n   " + " ".join(str((n + 1) % 10) for n in range(rules.width))
    return text
