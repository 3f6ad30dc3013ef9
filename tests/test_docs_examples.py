import ast
import io
import re
import shlex
from pathlib import Path

from polyzero import Position, kit, load_game, solve
from polyzero.checker import CheckBudget, examine
from polyzero.runtime import views
from polyzero.runtime.game import SIGNATURES

DOCS = Path(__file__).parents[1] / "docs"
# Later keys win, so these shrink the tutorial's commands.
SHORTER = {
    "check": ["games=100"],
    "train": ["steps=2", "workers=0", "evaluation=0"],
    "report": ["minutes=0.1", "bot=runs/my_game"],
    "play": ["ui=terminal", "sims=4"],
}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


def paste(code, path):
    """Put functions and classes into a file, in place of those with their names."""
    new = {node.name: node for node in ast.parse(code).body}
    kept = [new.pop(getattr(node, "name", None), node) for node in ast.parse(path.read_text()).body]
    path.write_text("\n".join(map(ast.unparse, [*kept, *new.values()])))


def test_the_tutorial_works_from_top_to_bottom(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("c3\nquit\n"))
    outcomes = {}
    for language, code in blocks("tutorial.md"):
        if language == "python":
            paste(code, tmp_path / "my_game.py")
        elif language == "text":
            assert all(part in outcomes["check"].err for part in " ".join(code.split()).split(" ... "))
        else:
            _, command, *arguments = shlex.split(code, comments=True)
            outcomes[command] = outcome = cli(command, *arguments, *SHORTER.get(command, []))
            assert outcome.code == (2 if "exits with 2" in code else 0), outcome.err
    assert list(outcomes) == ["new", "check", "analyze", "train", "report", "play", "export", "solve"]
    assert "Value: draw" in outcomes["solve"].out and solve("my_game.py", options={"size": 4, "truce": 9}).value == 1
    assert "<h2>Events</h2>" in (tmp_path / "report.html").read_text()
    before = Position.start(load_game("my_game.py")).after("a1 b1")
    assert views.events(before, before.play("c1")) == ["conversion"]


def test_the_game_in_the_reference_compiles_and_keeps_the_contract(tmp_path):
    (tmp_path / "pawns.py").write_text(blocks("writing-games.md")[0][1])
    game = load_game(tmp_path / "pawns.py")
    verdict = examine(game, CheckBudget(games=48))
    assert (verdict.breach, verdict.warnings) == (None, [])
    assert Position.start(game).after("a1-a2 b5-b4 a2-a3 e5-e4 a3-b4 e4-e3 b4-a5").returns == [1, -1]


def test_the_reference_names_every_function_of_the_contract_and_all_of_the_kit():
    page = (DOCS / "writing-games.md").read_text()
    assert [name for name, parameters in SIGNATURES.items() if f"`{name}({parameters})`" not in page] == []
    page += (DOCS / "beyond-grids.md").read_text() + (DOCS / "secrets.md").read_text()
    assert set(re.findall(r"kit\.(\w+)", page)) == set(kit.__all__)


def test_the_examples_of_the_python_api_run_in_order():
    names = {}
    for _, code in blocks("python.md"):
        exec(code, names)
    assert names["state"].is_terminal()


def test_the_examples_for_researchers_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in blocks("research.md"):
        exec(code if language == "python" else "", names)
    assert names["run"].steps == 2 and names["found"].visits.sum() == 64 * 16
