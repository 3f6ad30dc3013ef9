"""Sweeps, Hydra's plugins, and `compare`."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy import stats

import polyzero
from polyzero.bots.locate import checkpoints
from polyzero.comparison.curves import Mean
from polyzero.tournaments.statistics import Estimate
from polyzero.training.trainer import Trainer

ROOT = Path(__file__).parents[2]
SMALL = [
    *("game=tic_tac_toe", "net.width=16", "search.sims=4", "selfplay.games=16", "learner.batch=16", "saves=2"),
    *("format=json", "run=s"),
]
CLOSING = ["closing.games=4", "closing.sims=2", "closing.opponent=mcts:4"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_worked_example_runs_in_small_and_side_by_side(cli):
    shutil.copytree(ROOT / "examples/research", "examples/research")
    example = re.search(r"```sh\n(.*?)```", (ROOT / "docs/research.md").read_text(), re.DOTALL)[1]
    train, compare = (shlex.split(line)[1:] for line in example.replace("\\\n", "").splitlines())
    smaller = [*SMALL[:-1], *CLOSING, "steps=4", "net.layers=1", "jobs=2"]
    trained = cli(*train, *smaller)
    assert [run["steps"] for run in trained.lines] == [4] * 6, trained.err
    assert all("Training" in Path(run["run"], "train.log").read_text() for run in trained.lines)
    found = cli(*compare, "games=2", "sims=1", "points=2", "workers=0", "format=json").json
    assert [(one["name"], one["seeds"]) for one in found["settings"]] == [
        ("net=dense", 3),
        ("net=transformer.py net.layers=1", 3),
    ]
    assert Path("study.png").read_bytes().startswith(b"\x89PNG")


def test_compare_finds_the_setting_that_learns_and_puts_all_checkpoints_on_one_scale(cli):
    sweep = ["-m", *SMALL, "learner.rate=0,0.01", "seed=1,2,3", "search.sims=8", "steps=120", "evaluation=0", "jobs=1"]
    assert (
        cli(
            "train", *sweep, "net=dense", "net.width=64", "learner.batch=64", "learner.reuse=4", "selfplay.games=64"
        ).code
        == 0
    )
    found = polyzero.compare("s", sims=0, games=60, points=2, csv="s.csv", workers=0)
    frozen, learning = found.settings
    assert (frozen.name, frozen.elo, frozen.verdict) == ("learner.rate=0", pytest.approx(0, abs=1e-6), "baseline")
    assert (learning.name, learning.seeds) == ("learner.rate=0.01", 3)
    assert learning.elo == pytest.approx(np.mean([run.elo for run in learning.runs])) and learning.elo > 60
    assert learning.elo_low < learning.elo < learning.elo_high
    assert learning.curve[0].cpu_seconds < learning.cpu_seconds and abs(frozen.curve[0].elo) < 60
    rows = list(csv.DictReader(Path("s.csv").read_text().splitlines()))
    assert [(row["setting"], row["seed"]) for row in rows[-2:]] == [("learner.rate=0.01", "3")] * 2 and len(rows) == 12

    one, other = learning.runs[0].run, frozen.runs[0].run
    alone = cli("compare", one, other, "games=2", "sims=0", "points=1", "workers=0")
    assert re.search(r"rate=0.01 .* baseline.*\n.*rate=0 .* needs seeds", alone.out), alone.err
    manifest = json.loads(Path(other, "run.json").read_text())
    manifest["game"]["options"]["k"] = 2
    Path(other, "run.json").write_text(json.dumps(manifest))
    for mistake, words in [("s", "differ in game.k"), (".", "neither a run nor"), (f"{one} points=1", "nobody")]:
        outcome = cli("compare", *mistake.split())
        assert (outcome.code, words in outcome.err) == (2, True), outcome.err


def test_intervals_over_seeds_are_students_and_welchs_and_never_narrower_than_the_games_allow():
    def mean(values, reach=0.0):
        return Mean.of([Estimate(value, value - reach, value + reach, 100) for value in values])

    one, other = [10, 50, 35, 80], [-5, 0, 8]
    assert mean(one).interval == pytest.approx(stats.ttest_1samp(one, 0).confidence_interval())
    welch = stats.ttest_ind(one, other, equal_var=False).confidence_interval()
    assert mean(one).interval_over(mean(other)) == pytest.approx(welch)
    assert mean([7], 20).interval == pytest.approx((-13, 27)) and mean([7, 7, 7], 20).interval[1] > 20


def test_a_sweep_that_was_stopped_or_extended_ends_level_with_equal_closing_matches(cli, monkeypatch):
    def sweep(seeds):
        return cli("train", "-m", *SMALL, *CLOSING, "steps=8", f"seed={seeds}")

    with monkeypatch.context() as patch:
        train = Trainer.train
        stopped = lambda self: self._config.seed == 2 and self._learner.steps >= 4  # noqa: E731
        patch.setattr(Trainer, "train", lambda self, actors, _: train(self, actors, lambda: stopped(self)))
        first = sweep("1,2").lines
    assert first[0]["steps"] == 8 and (first[1]["steps"], first[1]["budgets"]) == (4, 0.5)
    level = sweep("1,2,3").lines
    assert [run["steps"] for run in level] == [8] * 3 and level[0]["results"] == first[0]["results"]
    assert {(run["sims"], *((m["opponent"], m["games"]) for m in run["results"])) for run in level} == {
        (2, ("random", 4), ("mcts:4", 4))
    }
    assert [run["steps"] for run in sweep("1,2").lines] == [16] * 2


def test_a_sweeps_jobs_get_a_core_each_and_the_same_closing_matches_by_default(cli):
    jobs = yaml.safe_load_all(cli("train", "-m", *SMALL, "cpu_seconds=1,900", "--cfg", "job").out)
    closing = {"games": 100, "sims": 32, "opponent": "mcts:1000"}
    assert [(job["workers"], job["learner"]["threads"], job["closing"]) for job in jobs] == [(0, 1, closing)] * 2


def test_a_run_that_fails_holds_up_no_other(cli):
    Path("bad.py").write_text("def loss(batch):\n    return 1 / 0\n")
    outcome = cli("train", "-m", *SMALL, "loss=bad.py,default", "steps=1", "evaluation=0")
    assert (outcome.code, [run["run"] for run in outcome.lines]) == (2, ["s/loss-default"])
    assert "1 of the 2 runs failed" in outcome.err and "bad.py, line 2: ZeroDivisionError" in outcome.err


def test_optuna_maximizes_the_closing_match_through_a_launcher(cli):
    pytest.importorskip("hydra_plugins.hydra_optuna_sweeper")
    pytest.importorskip("hydra_plugins.hydra_joblib_launcher")
    Path("search.yaml").write_text(
        "defaults: [train, {override hydra/sweeper: optuna}, _self_]\n"
        "hydra: {sweeper: {n_trials: 3, sampler: {seed: 1, n_startup_trials: 2}, params: {seed: '1,2,3'}}}\n"
    )
    launcher = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=1"]
    space = ["learner.rate=tag(log,interval(0.001,0.1))", "steps=2", "closing.games=20"]
    outcome = cli("train", "-m", "-cd", ".", "-cn", "search", *SMALL, *CLOSING, *launcher, *space)
    scores = dict(re.findall(r"(s/\d.*): a mean return of (\S+) ", outcome.err))
    assert len(scores) == 3 and len(set(scores.values())) > 1 and "no effect" not in outcome.err, outcome.err
    best = json.loads(Path(max(scores, key=lambda run: float(scores[run])), "run.json").read_text())["config"]
    assert outcome.json["best_params"] == {"seed": best["seed"], "learner.rate": best["learner"]["rate"]}

    grid = cli("train", "-m", *SMALL, *launcher, "seed=1,2", "steps=1", "evaluation=0")
    assert [run["run"] for run in grid.lines] == ["s/seed-1", "s/seed-2"] and checkpoints(Path("s/seed-2"))


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("hydra/sweeper=optuna", "Add -m"),
        ("-m hydra/sweeper=nothing", "Could not find 'hydra/sweeper/nothing'"),
        ("-m hydra.run.dir=x", "only Hydra's sweeper and launcher"),
        ("-m learner.rate=interval(0,1)", "takes a sweeper"),
        ("closing.opponent=nobody", "closing.opponent=nobody"),
    ],
)
def test_a_mistake_in_a_sweep_leaves_no_folder(cli, mistake, words):
    outcome = cli("train", *SMALL, *mistake.split())
    assert (outcome.code, words in outcome.err, Path("s").exists()) == (2, True, False), outcome.err
