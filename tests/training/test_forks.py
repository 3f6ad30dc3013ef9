"""New runs that start from old ones."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import polyzero
from polyzero.bots.locate import checkpoints, read_bot
from polyzero.training import replay
from polyzero.training.checkpoints import load_latest
from polyzero.training.run_folder import read_manifest

CALL = {"steps": 8, "workers": 0, "evaluation": 0}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_fork_of_an_older_checkpoint_goes_on_exactly_as_its_parent_would_have(tiny, monkeypatch):
    monkeypatch.setattr(replay, "LEAST_WINDOW", 50)
    tiny(seed=3, options={"k": 2}, **{"learner.rate": 0.01, "net.width": 16})
    middle = shutil.copytree("r", "middle")
    for _ in range(2):
        tiny(steps=60)
    shutil.copy("r/run.json", middle)  # calls seed the games
    before, older = contents("r"), checkpoints(Path("r"))[1]
    fork, continued = polyzero.train(fork=older, run="f", **CALL), polyzero.train(run=middle, **CALL)
    assert (fork.steps, fork.samples, fork.fork) == (12, continued.samples, {"run": "r", "steps": 4})
    mine, theirs = (load_latest(Path(run))[1] for run in (fork, continued))
    assert mine.keys() == theirs.keys() and all(np.array_equal(mine[name], theirs[name]) for name in mine)
    assert contents("r") == before

    with pytest.raises(polyzero.UserError, match=f"only its bot.*{older.name}"):
        polyzero.train(fork=checkpoints(Path("r"))[0], run="g")
    shutil.rmtree("r")
    assert polyzero.train(fork=older, run="f", learner={"reuse": 2}, **CALL).steps == 20
    learner = read_manifest(Path("f")).config["learner"]
    assert (learner["rate"], learner["reuse"]) == (0.01, 2)


def test_a_fork_that_cannot_work_is_refused_and_init_knows_its_game(tiny, cli):
    tiny(options={"k": 2}, saves=4, keep_states=5, net={"width": 16})
    assert len(list(Path("r").rglob("*.safetensors"))) == 5
    for mistake, words in [
        ("fork=r", "a new folder as run="),
        ("fork=r run=r", "has begun already"),
        ("fork=nowhere run=f", "neither a checkpoint nor a run"),
        ("fork=r run=f game.k=3", "game.k=2, not 3"),
        ("fork=r run=f net=dense", "Use init=r instead"),
    ]:
        outcome = cli("train", *mistake.split())
        assert (outcome.code, words in outcome.err, Path("f").exists()) == (2, True, False), outcome.err
    run = tiny(None, None, init="r", options={"width": 3})
    assert (run.run, read_bot("bot", run).info.game) == ("runs/tic_tac_toe", read_bot("bot", "r").info.game)
