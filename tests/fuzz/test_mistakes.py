"""What a newcomer gets wrong, and input past the limits of docs/limits.md."""

import subprocess
import sys
import tracemalloc

import pytest

from polyzero import UserError, VectorEnv, kit, load_bot, load_game
from polyzero.cli.main import COMMANDS

TIC_TAC_TOE = "game=tic_tac_toe"


@pytest.fixture(autouse=True)
def among_odd_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.py").mkdir()
    with (tmp_path / "huge.onnx").open("wb") as file:
        file.truncate(2**29 + 1)
    yield
    (tmp_path / "huge.onnx").unlink()


def test_help_shows_an_example_and_imports_nothing_slow():
    script = (
        "import sys; from polyzero.cli.main import COMMANDS, main\n"
        "for command in COMMANDS: main([command, '--help'])\n"
        "assert not {'numpy', 'numba', 'torch', 'ray', 'hydra', 'flask'} & set(sys.modules)"
    )
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert [command for command in COMMANDS if f"Example: polyzero {command}" not in shown] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["perft", "bug", "side=3"], "written game.side=3"),
        (["perft", "game=folder.py"], "game=folder.py: cannot read it"),
        (["solve", TIC_TAC_TOE, "memory=1000"], "memory=1000: must be from"),
        (["analyze", TIC_TAC_TOE, "bot=mcts:10", "sims=-1"], "sims=-1: must be from"),
        (["analyze", TIC_TAC_TOE, "positions=~nobody-here/a"], "positions=~nobody-here/a: cannot use it"),
        (["analyze", TIC_TAC_TOE, "positions=\udcff"], "cannot read it"),
        (["perft", "smash_pacman", "game.maze=~nobody-here/a"], "game.maze=~nobody-here/a: cannot use it"),
        (["export", TIC_TAC_TOE, "bot=shipped", "to=" + "9" * 5000], "too long"),
        (["play", TIC_TAC_TOE, "ui=terminal", "format=json"], "format=json: ui=terminal"),
    ],
)
def test_a_mistake_is_quoted_in_a_line_or_two(cli, arguments, message):
    result = cli(*arguments)
    assert (result.code, result.out) == (2, "") and message in result.err
    assert len(result.err) < 500 and result.err.count("\n") <= 2


@pytest.mark.parametrize(
    "too_much",
    [
        lambda game: kit.square_board(10**6),
        lambda game: kit.hex_board(10**6),
        lambda game: kit.rhombus_board(10**6),
        lambda game: load_game("gomoku", width=10**9),
        lambda game: load_game("smash_pacman", maze="huge.onnx"),
        lambda game: load_bot("huge.onnx"),
        lambda game: load_bot("mcts:10000001", game),
        lambda game: VectorEnv(game, 2**20 + 1),
    ],
    ids=["square", "hexagon", "rhombus", "option", "maze", "bot", "sims", "batch"],
)
def test_what_is_past_a_limit_is_refused_before_memory_is_taken(too_much):
    game = load_game("tic_tac_toe")
    load_game("smash_pacman"), load_bot("random", game)  # imports are not counted
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=r"limit of|from \d+ to"):
            too_much(game)
        assert tracemalloc.get_traced_memory()[1] < 2**21
    finally:
        tracemalloc.stop()
