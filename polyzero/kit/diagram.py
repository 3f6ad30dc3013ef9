"""Boards as plain text."""

from collections.abc import Iterable

from polyzero.kit.boards import Board


def board_text(board: Board, marks: Iterable[str]) -> str:
    """Each cell's mark in the shape of the board, with the names of rows and columns."""
    marks = list(marks)
    width = 2 * (max(map(len, [*marks, "."])) // 2 + 1)
    rows = [[cell for cell in row if cell >= 0] for row in board.at]
    if board.hexagonal:
        indents = [round((board.centres[row[0], 0] - board.centres[:, 0].min()) * width) for row in rows]
        labels = [board.names[row[0]].rstrip("0123456789") for row in rows]
    else:
        rows, indents, labels = rows[::-1], [0] * len(rows), [str(n) for n in range(len(rows), 0, -1)]
    lines = [
        f"{label:>2} {' ' * indent}" + "".join(marks[cell].ljust(width) for cell in row)
        for label, indent, row in zip(labels, indents, rows, strict=True)
    ]
    if not board.hexagonal:
        lines.append("   " + "".join(board.names[cell][:-1].ljust(width) for cell in rows[-1]))
    return "\n".join(line.rstrip() for line in lines)
