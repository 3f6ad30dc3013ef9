"""What `train` refuses before it touches a run: configs that would run code, and runs that cannot work."""

import socket

import pytest

from polyzero import cluster
from polyzero.errors import UserError

CALL = "!!python/object/apply:os.mkdir [ran]"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """It holds a module and a package, and importing either leaves a mark."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("conf/game", "parcel"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("marker.py", "parcel/__init__.py"):
        (tmp_path / name).write_text("import os\nos.mkdir('ran')\n")
    (tmp_path / "conf/game/marker.py.yaml").write_text("# @package _global_\ngame: {}\n")
    (tmp_path / "conf/game/own.yaml").write_text("# @package _global_\ngame: {rules: marker.py}\n")
    return tmp_path


@pytest.mark.parametrize(
    ("game", "text", "code"),
    [
        ("tic_tac_toe", "seed: 1", 0),
        ("tic_tac_toe", "_target_: marker.f", 2),
        ("tic_tac_toe", "game: {_target_: marker.f}", 2),
        ("tic_tac_toe", "hydra: {searchpath: ['pkg://parcel']}", 0),
        ("tic_tac_toe", "hydra: {callbacks: {c: {_target_: marker.f}}, launcher: {_target_: marker.f}}", 0),
        ("tic_tac_toe", "hydra: {job: {env_copy: [NO_SUCH_NAME]}}", 2),
        ("tic_tac_toe", f"seed: {CALL}", 2),
        ("tic_tac_toe", "seed: !!python/name:marker.f", 2),
        ("tic_tac_toe", f"seed: ${{oc.create:'{CALL}'}}", 2),
        ("tic_tac_toe", "seed: ${eval:'__import__(\"marker\")'}", 2),
        ("tic_tac_toe", "game: {name: marker.py}", 2),
        ("tic_tac_toe", "game: {name: other, rules: marker.py}", 2),
        ("tic_tac_toe", "ray: {address: auto}", 2),
        ("marker.py", "", 2),
        ("own", "", 2),
    ],
)
def test_a_strangers_config_runs_no_code(cli, folder, game, text, code):
    (folder / "conf/theirs.yaml").write_text(f"defaults: [train, {{override game: {game}}}, _self_]\n{text}\n")
    outcome = cli("train", "--config-dir", "conf", "--config-name", "theirs", "--cfg", "job")
    assert outcome.code == code, outcome.err
    assert not (folder / "ran").exists()


def test_a_file_named_in_the_command_does_run(cli, folder):
    cli("train", "game=marker.py")
    assert (folder / "ran").exists()


def test_a_game_that_is_over_at_its_start_is_refused(cli, folder):
    outcome = cli("train", "game=reflexive_chess", "game.fen=7k/8/8/8/8/8/8/K7 w - - 100 80", "steps=1", "workers=0")
    assert (outcome.code, "over before the first move" in outcome.err) == (2, True), outcome.err
    assert not (folder / "runs").exists()


@pytest.mark.parametrize("address", ["local", "127.0.0.1", "127.0.0.1:99999", "ray://127.0.0.1:1"])
def test_an_address_that_is_no_host_and_port_is_refused(address):
    with pytest.raises(UserError, match="HOST:PORT"), cluster.connect(address, 1):
        pass


def test_an_address_where_nothing_listens_is_refused():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with (
            pytest.raises(UserError, match="nothing answers"),
            cluster.connect(f"127.0.0.1:{silent.getsockname()[1]}", 1),
        ):
            pass


@pytest.mark.parametrize(
    ("text", "words"), [("game: marker.py", "cannot name a file to run"), ("to: .bashrc", ".html")]
)
def test_a_reports_config_cannot_run_code_or_overwrite_other_files(cli, folder, text, words):
    (folder / "question.yaml").write_text(text)
    outcome = cli("report", "config=question.yaml")
    assert (outcome.code, words in outcome.err, (folder / "ran").exists()) == (2, True, False)


@pytest.mark.parametrize("command", ["perft depth=4", "solve", "analyze bot=mcts:50"])
def test_an_exception_in_a_users_rules_is_a_short_message(cli, folder, command):
    (folder / "raises.py").write_text(
        "from polyzero import kit\n"
        "def setup(options): return kit.Spec(state={'n': kit.number(9)}, moves=kit.Moves(other=2))\n"
        "def legal(rules, state, moves): moves.append(0); moves.append(1)\n"
        "def play(rules, state, move, rng): state.n += 1 + 0 // (2 - state.n)\n"
    )
    outcome = cli(*command.split(), "game=raises.py")
    assert (outcome.code, "raises.py" in outcome.err, "ZeroDivisionError" in outcome.err) == (2, True, True)
