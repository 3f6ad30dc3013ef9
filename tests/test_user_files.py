import logging
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from polyzero import Position, UserError, VectorEnv, load_game
from polyzero.runtime.identity import GameId, GameParcel

ROOT = Path(__file__).parents[1]
SQUARE = (ROOT / "polyzero/starters/square.py").read_text()
# No Options, and only `legal` changes from test to test, so that little is compiled.
TINY = """{top}
from polyzero import kit

def setup(options):
    return kit.Spec(board=kit.square_board(3), state={{"board": kit.stones()}})

def play(rules, state, move, rng):
    state.over = True

def legal(rules, state, moves):
    {legal}
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="game.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def warnings(caplog, monkeypatch):
    log = logging.getLogger("polyzero")
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    monkeypatch.setattr(log, "propagate", False)
    return caplog


def legal_moves(path):
    return Position.start(load_game(path)).legal


def line_of(path, code):
    return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if code in line)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("rules.board.cells):", "rules.board.cells)", "line {line} of"),
        ("from polyzero import kit", "from polyzero import kitt", "line {line}: ImportError"),
        ("def play(", "def make(", "lacks the function `def play(rules, state, move, rng):`"),
        (", rng: kit.Rng)", ")", "write it as `def play(rules, state, move, rng):`"),
        ("kit.square_board(", "kit.squareboard(", "line {line}: AttributeError"),
        ("size: int = 5", "size = 5", "Options.size needs a type, as in `size: int = ...`"),
        ("line: int = 4", "line: int = 4\n    k: int", "default"),
    ],
)
def test_a_broken_file_exits_with_2_and_says_where(cli, write, old, new, words):
    line = line_of(write(SQUARE), old)
    outcome = cli("check", write(SQUARE.replace(old, new)))
    assert outcome.code == 2 and words.format(line=line) in outcome.err and outcome.err.count("\n") == 1


def test_a_missing_file_or_extension_exits_with_2(cli, write, tmp_path):
    outcome = cli("check", f"game={tmp_path}/absent.py")
    assert outcome.code == 2 and "absent.py: cannot read it" in outcome.err
    assert "game.py?" in cli("check", write(SQUARE).with_suffix("")).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_is_the_same_game(write, encoding):
    path = write(SQUARE)
    clean = GameId.of(load_game(path))
    path.write_bytes(("# é\n" + SQUARE).replace("\n", "\r\n").encode(encoding))
    assert GameId.of(load_game(path)) == clean


@pytest.mark.parametrize(
    ("top", "legal", "edited", "text"),
    [
        ("FIRST = {}", "moves.append(FIRST)", "game.py", None),
        ("import beside", "moves.append(beside.FIRST)", "beside.py", "FIRST = {}"),
        ("from parts.cells import first", "moves.append(first())", "parts/cells.py", "def first():\n    return {}"),
    ],
)
def test_an_edit_is_never_hidden_by_a_cache(write, top, legal, edited, text):
    digests = set()
    for value in (1, 2):
        path = write(TINY.format(top=top.format(value), legal=legal))
        if text:
            write(text.format(value), edited)
        game = load_game(path)
        assert Position.start(game).legal == (value,) and not game.uncompiled
        assert Position.start(GameParcel.of(game).open()).legal == (value,)
        digests.add(GameId.of(game).digest)
    assert len(digests) == 2


def test_the_digest_follows_the_rules_and_not_the_words(write):
    def digest(old, new):
        assert old in SQUARE
        return GameId.of(load_game(write(SQUARE.replace(old, new)))).digest

    original = digest("", "")
    assert digest("# leave this out", "# drop this") == digest("Change the state", "Alter it") == original
    assert digest("def stuck", "def diagram(rules, state):\n    return ''\n\n\ndef stuck") == original
    assert len({original, digest(">= rules.line", "> rules.line"), digest("kit.tie(state)", "kit.win(state, 0)")}) == 3


def test_board_sizes_that_two_processes_compiled_stay_apart(write):
    path = write(TINY.format(top="", legal="moves.append(kit.count(state.board, kit.EMPTY) - 1)"))
    paths = [path, write(path.read_text().replace("square_board(3)", "square_board(4)"), "larger.py")]
    for file in paths:
        subprocess.run(
            [sys.executable, "-c", "import polyzero, sys; polyzero.load_game(sys.argv[1]).engine", file], check=True
        )
    assert [legal_moves(file) for file in paths] == [(8,), (15,)]


def test_everyday_python_compiles(write):
    top = """from __future__ import annotations
import math
import numpy as np
DIRECTIONS = ((0, 1), (1, 0))
WEIGHTS = np.array([3, 4])

def cell_at(row: int, column: int = 0, width: int = 3) -> int:
    return row * width + column
"""
    legal = """row, column = divmod(4, rules.board.width)
    found = [cell_at(row + dr, column=column + dc) for dr, dc in DIRECTIONS]
    marks = np.zeros(rules.board.cells)
    for n in rules.board.neighbours[0]:
        if n != kit.OFF_BOARD and n in (rules.board.column[1], row + 2):
            found.append(n)
    found.extend([int(math.sqrt(WEIGHTS[1])), int(marks.sum())])
    for move in sorted(found):
        if move not in moves:
            moves.append(move)"""
    game = load_game(write(TINY.format(top=top, legal=legal)))
    assert Position.start(game).legal == (0, 1, 2, 3, 5, 7) and game.uncompiled == {}


@pytest.mark.parametrize(
    ("top", "legal", "blamed"),
    [
        ("CELLS = [4, 'c']", "moves.append(CELLS[state.ply])", "CELLS[state.ply]"),
        ("SEEN = {}", "moves.append(SEEN.setdefault(0, 4))", "SEEN.setdefault"),
        ("import statistics", "moves.append(statistics.mode([4]))", "statistics.mode"),
        ("def four(n):\n    return [4, (n, n)][n]", "moves.append(four(0))", "(n, n)"),
    ],
)
def test_what_does_not_compile_still_runs_with_one_warning_at_its_line(write, warnings, top, legal, blamed):
    path = write(TINY.format(top=top, legal=legal))
    assert legal_moves(path) == (4,)
    (warning,) = warnings.messages
    assert f"game.py, line {line_of(path, blamed)}: cannot compile" in warning and len(warning) < 400


def test_plain_python_plays_the_same_games_as_compiled_code():
    compiled = load_game(ROOT / "examples/dice_game.py")
    plain = compiled.uncompiled_twin()
    envs, rng = [VectorEnv(game, 4, seed=1) for game in (compiled, plain)], np.random.default_rng(0)
    finished = 0
    for _ in range(120):
        moves = envs[0].random_moves(rng)
        finished += sum(env.step(moves).finished.sum() for env in envs)
        assert np.array_equal(envs[0].states, envs[1].states)
    assert finished > 0


def test_a_package_adds_a_game_by_entry_point(cli, write, tmp_path, monkeypatch):
    write(SQUARE, "lines_package.py")
    write("Name: lines\nVersion: 1\n", "lines-1.dist-info/METADATA")
    write("[polyzero.games]\nlines = lines_package\nlost = lost_package\n", "lines-1.dist-info/entry_points.txt")
    monkeypatch.syspath_prepend(tmp_path)
    assert cli("perft", "game=lines", "game.line=3", "depth=2", "format=json").json["nodes"] == 25 * 24
    assert GameId.of(load_game("lines", line=3)).load().options == {"size": 5, "line": 3}
    with pytest.raises(UserError, match="game=lost: cannot import lost_package"):
        load_game("lost")
