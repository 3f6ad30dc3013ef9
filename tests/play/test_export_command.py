import re
import subprocess
import sys
from pathlib import Path

import onnx
import pytest

import polyzero

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def game():
    return polyzero.load_game("connect_four")


def test_an_export_is_the_latest_checkpoint_and_gives_its_answers(cli, game, write_bot, tmp_path):
    write_bot(game, tmp_path / "run/checkpoints/00000009/bot.onnx", seed=1)
    latest = write_bot(game, tmp_path / "run/checkpoints/00000010/bot.onnx", seed=2)
    to = tmp_path / "new folder/é, b.onnx"
    assert cli("export", f"bot={tmp_path / 'run'}", f"to={to}", "format=json").json["game"]["name"] == "connect_four"
    assert to.read_bytes() == latest.read_bytes()
    position = polyzero.Position.start(game).after("4 4 3")
    assert polyzero.load_bot(to).analyze(position) == polyzero.load_bot(latest.parent).analyze(position)


def test_a_shipped_bot_is_exported_under_its_games_name(cli, game, write_bot, shipped, tmp_path, monkeypatch):
    source = write_bot(game, shipped / "connect_four.onnx")
    monkeypatch.chdir(tmp_path)
    assert cli("export", "bot=shipped", "game=connect_four").code == 0
    assert Path("connect_four.onnx").read_bytes() == source.read_bytes()


def test_a_bot_for_a_users_game_exports_without_the_file_but_needs_it_to_play(cli, own_game, write_bot, tmp_path):
    source = write_bot(polyzero.load_game(own_game), tmp_path / "a.onnx")
    assert cli("export", source, f"to={tmp_path / 'b.onnx'}").code == 0
    refusal = cli("play", f"bot={tmp_path / 'b.onnx'}", "ui=terminal")
    assert refusal.code == 2 and "game=FILE.py" in refusal.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "bot= is missing"),
        ("bot=mcts:10 game=bug", "no network"),
        ("bot=shipped game=bug", "no bot ships"),
        ("bot=good.onnx@5", "Leave out @5"),
        ("bot=good.onnx game.k=3", "trained for game.k=4, not 3"),
        ("bot=good.onnx to=rules.py", "ends in .onnx"),
        ("bot=cut.onnx", "cut off"),
        ("bot=foreign.onnx", "not a polyzero bot"),
        ("bot=newer.onnx", "newer"),
    ],
)
def test_a_refused_export_says_why_and_writes_nothing(
    cli, game, write_bot, shipped, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    model = onnx.load(write_bot(game, Path("good.onnx")))
    Path("cut.onnx").write_bytes(Path("good.onnx").read_bytes()[:500])
    for name, metadata in {"newer.onnx": {"polyzero": '{"format": 99}'}, "foreign.onnx": {}}.items():
        onnx.helper.set_model_props(model, metadata)
        onnx.save(model, name)
    before = set(tmp_path.iterdir())
    result = cli("export", *arguments.split())
    assert result.code == 2 and message in result.err
    assert set(tmp_path.iterdir()) == before


def test_the_examples_in_the_docs_run_and_agree(game, write_bot, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    path = write_bot(game, tmp_path / "connect_four.onnx")
    three_lines, saving, alone = re.findall(r"```python\n(.*?)```", (DOCS / "bots.md").read_text(), re.DOTALL)
    exec(three_lines, {})
    assert capsys.readouterr().out.strip() in list("1234567")
    exec(saving, {})
    script = f"{alone}\nimport sys\nassert 'polyzero' not in sys.modules"
    words = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    start = polyzero.Position.start(game)
    expected = polyzero.load_bot(path, sims=0).analyze(start)
    assert (words[0], start.name(int(words[3]))) == ("connect_four", expected.best)
    assert float(words[5]) == pytest.approx(expected.value, abs=1e-5)
