"""Signals to a real trainer, and rules that take their workers down."""

import json
import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from drills.processes import CHECKOUT, TINY, Command, saved_step

from polyzero.tournaments import tournament
from polyzero.training import launch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="follows processes by their session")

TREACHEROUS = CHECKOUT / "tests/files/treacherous.py"
#: polyzero without the check before training, as if the fault were too rare for it.
UNCHECKED = (
    sys.executable,
    "-c",
    "import polyzero.checker as check; check.quick_check = id; from polyzero.cli.main import main; main()",
)


def test_a_run_outlives_a_kill_and_saves_on_signals_to_its_group_leaving_nothing_behind(tmp_path, cli):
    command = ("train", "game=tic_tac_toe", f"run={tmp_path}", "workers=1", "minutes=60", "format=json", *TINY)
    with tempfile.TemporaryDirectory(prefix="", dir="/tmp") as temp:
        environment = os.environ | {"TMPDIR": temp}
        with Command(*command, env=environment) as trainer:
            trainer.until(lambda: saved_step(tmp_path) > 0)
            second = cli(*command)
            assert (second.code, "another trainer" in second.err) == (2, True)
            trainer.process.kill()
            trainer.seconds_to_vanish()
        killed_at = saved_step(tmp_path)
        assert not list(Path(temp).glob("*ray*"))
        Path(temp, "pz-ray-powercut").mkdir()
        Path(temp, "pz-ray-powercut/ray_bootstrap_config.yaml").touch()

        with Command(*command, env=environment) as trainer:
            trainer.until(lambda: trainer.named("gcs_server"))  # Ray is starting
            trainer.signal_group(signal.SIGINT)
            assert stopped(trainer)["steps"] == killed_at

        with Command(*command, "save_seconds=999", env=environment) as trainer:
            trainer.until(lambda: any(f"step {killed_at:,}," not in line for line in progress(trainer)))
            assert saved_step(tmp_path) == killed_at
            trainer.signal_group(signal.SIGTERM)
            assert stopped(trainer)["steps"] == saved_step(tmp_path) > killed_at
        assert not list(Path(temp).glob("*ray*"))


def progress(trainer):
    return [line for line in trainer.err.splitlines() if "% step" in line]


def stopped(trainer):
    assert trainer.wait() == 130, trainer.err
    assert all(line.startswith(("Training", "Continuing")) for line in trainer.err.splitlines()), trainer.err
    trainer.seconds_to_vanish()
    return json.loads(trainer.out)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_the_imports_ends_it_without_a_word(tmp_path, number):
    with Command("train", "game=tic_tac_toe", f"run={tmp_path}") as trainer:
        trainer.until(lambda: "numpy" in Path(f"/proc/{trainer.process.pid}/maps").read_text(), pause=0.01)
        trainer.signal_group(number)
        assert (trainer.wait(), trainer.err) == (-number, "")


@pytest.mark.parametrize(("fault", "words"), [("raises", "ValueError: the row is cursed"), ("crashes", "crashed")])
def test_a_game_that_takes_down_every_worker_stops_the_run(cli, tmp_path, fault, words):
    outcome = cli("train", f"game={TREACHEROUS}", f"game.fault={fault}", "workers=1", f"run={tmp_path}", *TINY)
    error = outcome.err.partition("polyzero: ")[2]
    assert outcome.code == 2
    assert error.startswith(str(TREACHEROUS)) and words in error and len(error.splitlines()) <= 2


def test_a_game_that_raises_in_the_trainers_own_process_gives_a_short_message(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "quick_check", lambda game: None)  # as if the fault were too rare for it
    outcome = cli(
        "train", f"game={TREACHEROUS}", "game.fault=raises", "game.everywhere=true", "workers=0", f"run={tmp_path}"
    )
    assert outcome.code == 2 and len(outcome.err.splitlines()) <= 2
    assert "ValueError: the row is cursed" in outcome.err


@pytest.mark.parametrize("command", [["train"], ["arena", "players=[random,mcts:2]"]])
def test_a_game_that_crashes_the_commands_own_process_gives_a_short_message(tmp_path, command):
    options = (f"game={TREACHEROUS}", "game.fault=crashes", "game.everywhere=true", "workers=0")
    with Command(*command, *options, program=UNCHECKED, cwd=tmp_path) as crashing:
        assert (crashing.wait(), len(crashing.err.splitlines())) == (2, 2), crashing.err
        assert f"{TREACHEROUS}: compiled code crashed" in crashing.err


def test_sigterm_ends_a_trainer_whose_compiled_rules_loop_forever(tmp_path):
    # Random games would meet the loop before there is a run, so it comes with the first job.
    lurking = (
        "from polyzero.training.search_trainer import SearchTrainer; from polyzero import *; "
        f"start = Position.start(load_game({str(TREACHEROUS)!r}, fault='hangs', everywhere=True)); "
        "SearchTrainer._job = lambda self: print('looping', flush=True) or start.play(1); "
        "import polyzero.signals; polyzero.signals.GRACE = 0.5; "
    )
    program = (*UNCHECKED[:2], lurking + UNCHECKED[2])
    with Command("train", f"game={TREACHEROUS}", "workers=0", f"run={tmp_path}", *TINY, program=program) as trainer:
        trainer.until(lambda: "looping" in trainer.out)
        trainer.process.terminate()
        assert (trainer.process.wait(20), saved_step(tmp_path)) == (-signal.SIGKILL, 0)
        assert "after SIGTERM" in trainer.err
        trainer.seconds_to_vanish()


def test_the_arena_replaces_a_worker_that_hangs_before_its_first_answer(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(tournament, "PATIENCE", 3.0)
    monkeypatch.setattr(tournament, "_SLOWNESS", 0)
    match = (
        "arena",
        f"game={TREACHEROUS}",
        "game.fault=hangs",
        f"game.once={tmp_path / 'hung'}",
        "players=[random,mcts:2]",
        "format=json",
    )
    outcome = cli(*match, "workers=1")
    assert (tmp_path / "hung").exists() and "gave no answer" in outcome.err
    assert outcome.json == cli(*match, "workers=0").json
