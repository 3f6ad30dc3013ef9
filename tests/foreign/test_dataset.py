import json
from pathlib import Path

import numpy as np
import pytest

import polyzero
from polyzero import VectorEnv, load_game
from polyzero.selfplay import dataset

OLD = Path(__file__).parents[1] / "formats" / "v1"


@pytest.mark.parametrize(
    ("bot", "game"), [(OLD / "run", None), ("mcts:4", "openspiel:pig(players=3,winscore=8)")], ids=["0.1", "dice"]
)
def test_every_sample_is_what_replaying_its_game_shows(bot, game, tmp_path, monkeypatch):
    monkeypatch.setattr(dataset, "_GAMES_AT_ONCE", 4)
    monkeypatch.setattr(dataset, "_BYTES_AT_ONCE", 2000)
    written = polyzero.export(bot, tmp_path / "samples.npz", game=game, games=6, sims=8)
    data = dict(np.load(written.to, allow_pickle=False))
    named = json.loads(str(data["info"]))["game"]
    game = load_game(named["name"], **named["options"])
    assert written.samples == len(data["moves"]) and np.unique(data["games"]).tolist() == list(range(6))
    assert np.allclose(data["policies"].sum(axis=1), 1) and not data["policies"][~data["legal"]].any()
    assert len({data["moves"][data["games"] == number].tobytes() for number in range(6)}) > 3
    for number, seed in enumerate(data["seeds"]):
        env, rows = VectorEnv(game, 1, [seed], auto_reset=False), np.flatnonzero(data["games"] == number)
        for ply, row in enumerate(rows):
            assert (data["observations"][row] == env.observe()).all() and (data["legal"][row] == env.legal_mask()).all()
            assert (data["plies"][row], data["movers"][row]) == (ply, env.movers[0])
            step = env.step(data["moves"][row : row + 1])
        assert step.finished[0]
        for row in rows:
            assert data["outcomes"][row].tolist() == np.roll(step.returns[0], -data["movers"][row]).tolist()


def test_the_command_searches_as_the_run_did_and_repeats_with_its_seed(cli, tmp_path):
    files = [tmp_path / f"{name}.npz" for name in "abc"]
    for file, seed in zip(files, (1, 1, 2), strict=True):
        assert "samples" in cli("export", f"run={OLD / 'run'}", f"to={file}", "games=3", f"seed={seed}").out
    assert files[0].read_bytes() == files[1].read_bytes() != files[2].read_bytes()
    stored = json.loads((OLD / "run" / "run.json").read_text())["config"]["search"]
    used = json.loads(str(np.load(files[0])["info"]))["search"]
    assert (used["sims"], used["rule"], used["noise"]) == (stored["final_sims"], stored["rule"], stored["noise"])
