"""Files that release 0.1 wrote, which every later release must open. Never edit them: a new format gets a new folder.

`answers.json` holds what 0.1 made of them. `forfeits.jsonl` and `samples.npz` are kinds of file that came later.
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from polyzero import Position, VectorEnv, arena, export, load_bot, load_game
from polyzero.bots.locate import checkpoints, read_bot, shipped_bot
from polyzero.files import bundled
from polyzero.runtime.records import read_records
from polyzero.training.checkpoints import load_latest
from polyzero.training.replay import Replay
from polyzero.training.run_folder import ReplayStore

STORED = Path(__file__).parent / "v1"
ANSWERS = json.loads((STORED / "answers.json").read_text())
SHIPPED = sorted(bundled("checkpoints").glob("*.onnx"))
PATTERN_BOTS = [path for path in SHIPPED if b'"kind": "patterns"' in path.read_bytes()]


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


@pytest.mark.parametrize(
    ("file", "name", "game"),
    [
        ("run", "tic_tac_toe", None),
        ("run/checkpoints/00000040", "tic_tac_toe", None),
        ("tic_tac_toe.onnx", "tic_tac_toe", None),
        ("race.onnx", "race", "race.py"),
    ],
)
def test_a_stored_bot_gives_its_stored_answers_and_plays_to_the_end(file, name, game):
    alone, searching = load_bot(file, game, sims=0), load_bot(file, game)
    for moves, stored in ANSWERS["bots"][name].items():
        analysis = alone.analyze(position := Position.start(alone.game).after(moves))
        assert analysis.value == pytest.approx(stored["value"], abs=1e-4)
        assert {move.name: move.prior for move in analysis.moves} == pytest.approx(stored["priors"], abs=1e-4)
        while not position.finished:
            position = position.play(searching.move(position))
        assert sum(position.returns) == 0


def test_a_stored_run_continues_with_its_weights_and_samples(cli):
    replay, (counters, weights) = Replay(load_game("tic_tac_toe"), 200, 1.0), load_latest(Path("run"))
    ReplayStore(Path("run"), replay).load(counters.samples)
    samples = replay.since(0)
    assert len(samples) == 200
    assert float(np.abs(samples["values"]).sum()) == pytest.approx(ANSWERS["sum_of_sample_values"])
    result = cli("train", "run=run", "steps=1", "workers=0", "evaluation=0", "format=json")
    assert result.code == 0 and "warning" not in result.err, result.err
    assert result.json["steps"] == 41 and result.json["games"] >= counters.games
    assert [folder.name for folder in checkpoints(Path("run"))] == ["00000040", "00000041"]
    after = load_latest(Path("run"))[1]
    moved = max(np.abs(after[name] - array).max() for name, array in weights.items() if name.startswith("net/"))
    assert 0 < moved < 0.05


@pytest.mark.parametrize("file", ANSWERS["records"])
def test_stored_records_replay_to_their_stored_ends(file):
    records = read_records("record", file)
    game = records[0].game.load("race.py" if records[0].game.digest else None)
    ends = [record.replay(game)[-1] for record in records]
    assert [{"returns": end.returns, "legal": end.legal_names} for end in ends] == ANSWERS["records"][file]


def test_a_stored_tournament_continues(cli):
    before = Path("arena.jsonl").read_text()
    keys = ["game=tic_tac_toe", "players=[tic_tac_toe.onnx,random]", "workers=0", "records=arena.jsonl", "format=json"]
    assert cli("arena", *keys, "games=6").json["games"] == 6
    after = Path("arena.jsonl").read_text()
    assert after.startswith(before) and (before.count("\n"), after.count("\n")) == (4, 6)


def test_stored_forfeits_in_another_librarys_game_replay_and_are_rated():
    records = read_records("record", "forfeits.jsonl")
    game = records[0].game.load()
    assert [record.replay(game)[-1].finished for record in records] == [not record.forfeit for record in records]
    erratic = arena(rate="forfeits.jsonl").players[0]
    assert erratic.forfeits_by_cause == {"hung": 0, "died": 0, "error": 1, "illegal": 1} and erratic.games == 4


def test_a_dataset_has_the_stored_arrays_and_another_librarys_game_the_stored_observations():
    stored = dict(np.load("samples.npz"))
    info = json.loads(str(stored.pop("info")))
    game = load_game(info["game"]["name"], **info["game"]["options"])
    written = np.load(export("mcts:2", "new.npz", game=game, games=1).to)
    assert {*json.loads(str(written["info"]))} >= {*info}
    for name, array in stored.items():
        assert (written[name].dtype, written[name].shape[1:]) == (array.dtype, array.shape[1:])
    env = VectorEnv(game, 1, stored["seeds"], auto_reset=False)
    for observation, move in zip(stored["observations"], stored["moves"], strict=True):
        assert env.observe()[0] == pytest.approx(observation)
        env.step([move])
    assert env.returns[0].tolist() == stored["outcomes"][0].tolist()


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_a_shipped_bot_fits_its_game_and_is_found_for_it(path):
    bot = read_bot("bot", path)
    bot.require_fit(game := bot.info.game.load())
    assert shipped_bot(game).model == bot.model


def test_no_stored_file_names_a_folder_of_the_machine_that_wrote_it():
    files = [path for path in (*STORED.rglob("*"), *SHIPPED) if path.is_file()]
    absolute = re.compile(rb"(?<!\w)/(home|Users|root|tmp|work|var|opt|usr)/")
    assert len(files) > 10 and [path.name for path in files if absolute.search(path.read_bytes())] == []


@pytest.mark.parametrize("path", PATTERN_BOTS, ids=lambda path: path.name)
def test_a_shipped_bot_answers_in_the_search_as_it_does_in_onnx_runtime(path):
    """A file's graph holds its patterns, and the search lays them out anew. So this pins how that is done."""
    bot, stored = load_bot(path, sims=0), read_bot("bot", path)
    position = Position.start(bot.game)
    env = VectorEnv(bot.game, 1, seed=[0])
    for _ in range(3):
        env.step([move := position.legal[len(position.legal) // 3]])
        position = position.play(move)
    logits, values = stored.network(env.observe())
    analysis, priors = bot.analyze(position), softmax(logits[0, list(position.legal)])
    assert analysis.value == pytest.approx(values[0, 0], rel=1e-3, abs=1e-3)
    found = {move.name: move.prior for move in analysis.moves}
    assert found == pytest.approx(dict(zip(position.legal_names, priors, strict=True)), abs=1e-3)
