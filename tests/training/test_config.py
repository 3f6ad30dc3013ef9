"""From a request to a config: files, overrides, sweeps, and what a continued run keeps."""

import dataclasses
from pathlib import Path

import pytest
import yaml

from polyzero import load_game, train
from polyzero.settings import declared, flattened
from polyzero.training.config import KEYS_OF_THE_CALL, TrainConfig
from polyzero.training.resolve import resolve

OURS = "defaults: [train, {override game: tic_tac_toe}, _self_]\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, text, encoding="utf-8"):
    Path("conf", name).parent.mkdir(parents=True, exist_ok=True)
    Path("conf", name).write_bytes(text.encode(encoding))


@pytest.fixture
def configs(cli):
    """What `--cfg job` prints for each job, by dotted key."""

    def run(*arguments, name=None):
        outcome = cli("train", "--cfg", "job", *(["-cd", "conf", "-cn", name] if name else []), *arguments)
        assert outcome.code == 0, outcome.err
        return [flattened(config) for config in yaml.safe_load_all(outcome.out)]

    return run


def test_a_config_is_frozen_and_whole_and_ranks_its_sources():
    stored = {"seed": 3, "search.sims": 5, "learner.rate": 0.5, "minutes": 9, "ray.address": "far:1"}
    config = resolve({"search.sims": 7}, stored, load_game("tic_tac_toe"), cores=6)
    assert (config.seed, config.search.sims, config.learner.rate) == (3, 7, 0.5)
    assert (config.minutes, config.ray.address, config.workers, config.learner.threads) == (5, "", 5, 2)
    assert None not in flattened(dataclasses.asdict(config)).values()
    with pytest.raises(dataclasses.FrozenInstanceError):
        config.search.sims = 1


@pytest.mark.parametrize(
    ("text", "typed", "key", "value"),
    [
        ("run: runs/s${seed}", "seed=2", "run", "runs/s2"),
        ("run: runs/s${seed}", "steps=2", "run", "runs/s0"),
        ("run: ${game.name}-${game.k}-${game.width}", "game.k=2", "run", "tic_tac_toe-2-3"),
        ("search: {final_sims: '${search.sims}'}", "search.sims=9", "search.final_sims", 9),
        ("seed: 4", "run=s${seed}", "run", "s4"),
        ("seed: 4", r"run=it's\${x}, [y]=", "run", r"it's\${x}, [y]="),
        ("learner.rate: 0.5", "steps=1", "learner.rate", 0.5),
        ("learner.rate: 0.5", "learner.rate=0.25", "learner.rate", 0.25),
    ],
)
def test_an_override_reaches_the_keys_that_interpolate_it(configs, text, typed, key, value):
    save("mine.yaml", OURS + text)
    assert configs(typed, name="mine")[0][key] == value


@pytest.mark.parametrize("defaults", ["", "defaults: [train, _self_]", "defaults: [schema, {game: bug}, _self_]"])
def test_a_users_files_go_before_the_bundled_ones(configs, defaults):
    save("train.yaml", f"{defaults}\nminutes: 42")
    save("game/tic_tac_toe.yaml", "# @package _global_\ngame: {rules: k_in_a_row, k: 2}")
    save("search/puct.yml", "rule: puct\nnoise: 0.5")
    (config,) = configs("game=tic_tac_toe", "search=puct", name="train")
    assert (config["minutes"], config["game.k"], config["search.noise"]) == (42, 2, 0.5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("file", "name"), [("a.yml", "a"), ("a.yml", "a.yml"), ("a.YAML", "a.YAML")])
def test_a_config_is_read_however_it_was_saved(configs, encoding, file, name):
    save(file, "game: tic_tac_toe\r\nrun: café\r\nnet:\r\n", encoding)
    (config,) = configs(name=name)
    assert (config["game.name"], config["run"]) == ("tic_tac_toe", "café")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seed: 1\n\tsteps: 2", "line 2"),
        ("seed: 1\nseed: 2", "duplicate key"),
        ("- seed", "lines such as"),
        ("net: {heads: 2}", "net=FILE.py"),
        ("minuts: null", "Did you mean minutes?"),
        ("run: ${nothing}", "nothing"),
        ("seed: ???", "Missing mandatory value"),
        ("search: puct", "override search: puct"),
        ("game: [bug]", "game: bug"),
    ],
)
def test_a_faulty_config_gets_its_cause(cli, text, words):
    save("mine.yaml", text)
    outcome = cli("train", "-cd", "conf", "-cn", "mine")
    assert (outcome.code, words in outcome.err) == (2, True), outcome.err


def test_a_hydra_block_is_not_ignored_in_silence(cli):
    save("mine.yaml", OURS + "hydra: {run: {dir: elsewhere}}")
    outcome = cli("train", "-cd", "conf", "-cn", "mine", "--cfg", "job", "-m", "seed=1,2")
    assert (outcome.code, outcome.err.count("no effect")) == (0, 1)


def test_a_continued_run_keeps_all_of_its_learning_and_nothing_of_its_call(configs):
    search, call = {"rule": "puct", "sims": 4, "noise": 0.5}, {"steps": 1, "workers": 0, "evaluation": 0}
    train("tic_tac_toe", options={"k": 2}, run="r", seed=7, search=search, learner={"rate": 0.1, "batch": 8}, **call)
    stored, (fresh,) = flattened(yaml.safe_load(Path("r/config.yaml").read_text())), configs("game=tic_tac_toe")
    save("mine.yaml", OURS + "learner: {reuse: 9}")
    for continued, changes in [(configs("run=r"), {}), (configs("run=r", name="mine"), {"learner.reuse": 9})]:
        call_keys = {key: fresh[key] for key, _, _ in declared(TrainConfig) if key in KEYS_OF_THE_CALL}
        assert continued == [stored | call_keys | {"run": "r"} | changes]
    assert configs("run=r", "search=gumbel")[0].items() >= {"search.noise": 1, "search.sims": 4, "seed": 7}.items()
    assert configs("-cd", "r", "-cn", "config", "run=other") == [stored | {"run": "other"}]


def test_a_config_that_changes_a_runs_game_is_refused_even_with_a_default_value(cli):
    train("tic_tac_toe", options={"k": 2}, run="r", steps=1, workers=0, evaluation=0, search={"sims": 2})
    save("mine.yaml", OURS + "game: {k: 3}")
    assert "game.k=2, not 3" in cli("train", "run=r", "-cd", "conf", "-cn", "mine").err


def test_each_job_of_a_sweep_has_its_own_folder(configs):
    for home in "ab":
        Path(home).mkdir()
        Path(home, "bot.onnx").write_bytes((Path(__file__).parents[2] / "checkpoints/tic_tac_toe.onnx").read_bytes())
    jobs = configs("-m", "game=tic_tac_toe", "run=s", "init=a/bot.onnx,'b/bot.onnx'", "search=glob(*)")
    assert [Path(job["run"]).name for job in jobs] == [
        f"init-{home}-bot.onnx_search-{rule}" for home in "ab" for rule in ("gumbel", "puct")
    ]


@pytest.mark.parametrize(
    ("values", "words"),
    [("seed=1,1", "share a folder"), ("seed=glob(*)", "glob picks"), ("net=glob(x*)", "no value")],
)
def test_a_sweep_that_cannot_work_is_refused(cli, values, words):
    outcome = cli("train", "-m", values)
    assert (outcome.code, words in outcome.err) == (2, True), outcome.err
