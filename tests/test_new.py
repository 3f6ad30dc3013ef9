import io
import json
import re
from pathlib import Path

import pytest

from polyzero import Position, load_game
from polyzero.checker import CheckBudget, examine

EXAMPLES = Path(__file__).parents[1] / "examples"


def require_sound(game):
    verdict = examine(game, CheckBudget(games=48, seconds=10))
    assert (verdict.breach, verdict.warnings, verdict.timeouts) == (None, [], 0)


@pytest.mark.parametrize(
    ("kind", "players"), [("square", 2), ("hexagonal", 2), ("graph", 2), ("dice", 3), ("cards", 2), ("secrets", 2)]
)
def test_each_starter_compiles_and_keeps_the_contract(cli, tmp_path, kind, players):
    path = tmp_path / "new folder" / "mein Spiel é.py"
    outcome = cli("new", path, f"kind={kind}")
    assert outcome.code == 0 and f"polyzero check 'game={path}'" in outcome.out
    game = load_game(path)
    assert (game.players, game.has_chance) == (players, kind in ("dice", "cards", "secrets"))
    require_sound(game)


def test_an_existing_file_is_never_overwritten(cli, tmp_path):
    path = tmp_path / "mine.py"
    assert json.loads(cli("new", path, "format=json").out) == {"file": str(path), "kind": "square"}
    path.write_text("my work")
    outcome = cli("new", path)
    assert (outcome.code, path.read_text()) == (2, "my work") and "exists already" in outcome.err


@pytest.mark.parametrize(("arguments", "hint"), [(["mine"], "mine.py?"), (["a.py", "kind=hex"], "hexagonal?")])
def test_a_mistake_names_the_nearest_choice_and_writes_nothing(cli, tmp_path, monkeypatch, arguments, hint):
    monkeypatch.chdir(tmp_path)
    outcome = cli("new", *arguments)
    assert outcome.code == 2 and hint in outcome.err and not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "most"), [("connect_four", 60), ("hex", 79), ("dice_game", 79)])
def test_each_example_is_short_compiles_and_keeps_the_contract(name, most):
    assert len((EXAMPLES / f"{name}.py").read_text().splitlines()) <= most
    require_sound(load_game(EXAMPLES / f"{name}.py"))


def test_the_connect_four_example_is_the_built_in_game():
    example, built_in = (Position.start(load_game(game)) for game in (EXAMPLES / "connect_four.py", "connect_four"))
    assert example.perft(8) == built_in.perft(8)
    assert example.after("4 4 5 5 6 6 7").returns == [1, -1]


def test_in_hex_each_player_wins_only_across_their_own_sides():
    start = Position.start(load_game(EXAMPLES / "hex.py"))
    assert start.after("a1 a5 b1 b5 c1 c5 d1 d5 e1").returns == [1, -1]
    assert start.after("a1 c1 a2 c2 a3 c3 a4 c4 a5 c5").returns == [-1, 1]


def test_the_dice_starter_shows_its_die_and_says_what_happened(cli, tmp_path, monkeypatch):
    cli("new", tmp_path / "pig.py", "kind=dice")
    monkeypatch.setattr("sys.stdin", io.StringIO("roll\n" * 30))
    out = cli("play", f"game={tmp_path / 'pig.py'}", "ui=terminal", "seats=[human,human,human]", "seed=0").out
    assert re.search(r"plays roll\. The die shows 1; loses the pot\.\s+Die \[1\], pot 0\nPlayer 1: bank 0", out)
