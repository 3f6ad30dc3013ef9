"""The `train` command, from its config to a bot."""

import json
import shutil
from dataclasses import replace

import numpy as np
import psutil
import pytest
import safetensors.numpy
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from toy_games import TOYS

from polyzero import Position, VectorEnv, load_bot, load_game
from polyzero.bots.locate import checkpoints, read_bot
from polyzero.cli.train import _print_matches
from polyzero.network.bot_file import BotFile
from polyzero.network.export import Exporter
from polyzero.network.model import Net, TorchNetwork
from polyzero.network.onnx_network import OnnxNetwork
from polyzero.network.shape import Shape
from polyzero.training import trainer
from polyzero.training.monitor import Monitor
from polyzero.training.outcome import ClosingMatch, TrainedRun

SMALL = ["workers=0", "evaluation=0", "net.width=16", "search.sims=8", "selfplay.games=32", "learner.batch=32"]


@pytest.fixture
def train(cli, tmp_path):
    def run(*arguments, name="run"):
        outcome = cli("train", *SMALL, "format=json", f"run={tmp_path / name}", *arguments)
        assert outcome.code == 0, outcome.err
        return tmp_path / name

    return run


def tensors(run):
    return safetensors.numpy.load_file(checkpoints(run)[-1] / "training.safetensors")


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[name], other[name]) for name in one)


def test_it_learns_tic_tac_toe_until_no_line_of_play_beats_it(cli, tmp_path):
    assert (
        cli(
            "train",
            "game=tic_tac_toe",
            "steps=700",
            "workers=0",
            "search.sims=32",
            "learner.reuse=4",
            "evaluation=0",
            f"run={tmp_path}",
        ).code
        == 0
    )

    def worst(position, bot, seat):
        if position.finished:
            return position.returns[seat]
        moves = [bot.move(position)] if position.to_move == seat else position.legal
        return min(worst(position.play(move), bot, seat) for move in moves)

    trained, untrained = (load_bot(path, sims=0) for path in (tmp_path, checkpoints(tmp_path)[0]))
    start = Position.start(trained.game)
    assert [worst(start, trained, seat) for seat in (0, 1)] == [0, 0]
    assert worst(start, untrained, 1) == -1


@pytest.mark.parametrize(("tree", "best", "value"), [("three", "1", 0.5), ("patience", "1", 9.9)])
def test_it_learns_a_users_game_for_three_players_or_one(train, tree, best, value):
    run = train(f"game={TOYS / 'tree.py'}", f"game.tree={tree}", "steps=300", "search.sims=64")
    bot = load_bot(run, TOYS / "tree.py", sims=0)
    analysis = bot.analyze(Position.start(bot.game))
    assert (analysis.best, analysis.value) == (best, pytest.approx(value, rel=0.15))


def test_steps_repeat_exactly_for_a_seed(train):
    first, again, other = (
        train("game=tic_tac_toe", "steps=60", f"seed={s}", name=n) for s, n in zip("112", "abc", strict=True)
    )
    assert same(tensors(first), tensors(again))
    assert not same(tensors(first), tensors(other))


@pytest.mark.parametrize(("net", "optimizer"), [("patterns", "adam"), ("dense", "muon")])
def test_a_run_continues_with_its_weights_optimizers_samples_and_counters(train, monkeypatch, net, optimizer):
    seen, original = [], trainer.Trainer.train

    def spy(self, *arguments):
        def snapshot():
            counts = (self.counters.games, self._learner.steps, self._replay.total)
            seen.append((self._learner.state(), self._replay.since(0).tobytes(), counts, self._job().ticket, self._age))

        snapshot()
        original(self, *arguments)
        snapshot()

    monkeypatch.setattr(trainer.Trainer, "train", spy)
    train("game=tic_tac_toe", f"net={net}", "steps=40")
    train("steps=40")
    begun, stopped, resumed, ended = seen
    assert {name.partition("/")[0] for name in stopped[0]} == {"net", "average", optimizer, "adam"}
    assert same(stopped[0], resumed[0])
    assert stopped[1:3] == resumed[1:3]
    assert resumed[3] != begun[3]
    assert (resumed[4], ended[2][1]) == (0.5, 80)


def test_a_continued_run_keeps_its_options_and_net_and_refuses_others(train, cli):
    run = train("game=tic_tac_toe", "game.k=2", "net.blocks=1", "steps=5")
    train("game=tic_tac_toe", "steps=5")
    info = read_bot("bot", run).info
    assert (info.game.options["k"], info.blocks, info.origin["steps"]) == (2, 1, 10)
    before = {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}
    for change, difference in [
        ("game.k=3", "game.k=2, not 3"),
        ("net.blocks=3", "net.blocks=1, not 3"),
        ("game=bug", "tic_tac_toe, not bug"),
    ]:
        outcome = cli("train", f"run={run}", "steps=5", change)
        assert (outcome.code, difference in outcome.err) == (2, True), outcome.err
    assert {path: path.read_bytes() for path in run.rglob("*") if path.is_file()} == before


def test_a_run_on_ray_ends_with_matches_and_fills_tensorboard(cli, tmp_path):
    outcome = cli(
        "train",
        "game=tic_tac_toe",
        "steps=600",
        "workers=2",
        "evaluation=0.5",
        "search.sims=16",
        "format=json",
        f"run={tmp_path}",
    )
    assert outcome.json["results"][0]["opponent"] == "random"
    assert outcome.json["results"][0]["low"] > 0
    tags = set(EventAccumulator(str(tmp_path / "tensorboard")).Reload().Tags()["scalars"])
    assert tags >= {"loss/policy", "loss/value", "net/entropy", "net/value_error", "final/random"}
    assert tags >= {"speed/games_per_second", "speed/simulations_per_second"}
    assert tags >= {"selfplay/game_length", "selfplay/timeouts", "selfplay/return_seat_0", "selfplay/return_seat_1"}


def test_tensorboard_drops_the_figures_that_a_kill_left_past_the_last_checkpoint(tmp_path):
    for first, steps in [(0, (10, 20, 30)), (20, (25, 40))]:
        monitor = Monitor(tmp_path, first)
        for step in steps:
            monitor.add({"loss/policy": 1.0})
            monitor.flush(step)
    curve = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("loss/policy")
    assert [point.step for point in curve] == [10, 20, 25, 40]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({}, "opponent games points 95% interval random 12 75% 50% to 100%"),
        ({"scored": True}, "opponent games mean return 95% interval random 12 0.50 0.00 to 1.00"),
        ({"returns": (-9, 9)}, "opponent games mean return 95% interval random 12 0.50 0.00 to 1.00"),
        ({"payoff": "cooperative"}, "partner games mean return 95% interval random 12 0.50 0.00 to 1.00"),
    ],
)
def test_the_closing_table_gives_points_only_for_wins_draws_and_losses(capsys, spec, words):
    game = load_game("tic_tac_toe")
    game.spec = replace(game.spec, **{"returns": None, "payoff": "zero_sum", "chance": False, **spec})
    matches = [ClosingMatch("random", 12, 0.5, 0, 1)]
    _print_matches(TrainedRun(run="r", interrupted=False, sims=1, results=matches), game)
    assert " ".join(capsys.readouterr().out.replace("─", "").split()) == words


def test_torch_can_do_the_evaluating_as_it_would_on_a_gpu(train):
    assert (
        read_bot("bot", train("game=tic_tac_toe", "steps=20", "device=torch", "search=puct")).info.origin["games"] > 0
    )


@pytest.mark.parametrize(
    ("game", "kind"), [("bug", "conv"), ("bug", "dense"), ("reflexive_chess", "conv"), ("flounder", "conv")]
)
def test_onnx_and_torch_give_the_same_answers(game, kind):
    game, rng = load_game(game), np.random.default_rng(0)
    shape = Shape.of(game, kind, 2, 8)
    weights = {name: rng.normal(0, 0.1, t.shape).astype("f") for name, t in Net(shape).state_dict().items()}
    if not shape.scored:
        weights |= {"value_mean": np.zeros(1, "f"), "value_scale": np.ones(1, "f")}
    model, observations = Exporter(shape)(weights, {}), rng.random((5, game.observation_size), np.float32)
    answers = OnnxNetwork(model)(observations), TorchNetwork(shape, weights, "cpu")(observations)
    assert answers[0][0].shape == (5, game.actions)
    for onnx, torch in zip(*answers, strict=True):
        assert onnx.std() > 1e-4
        assert onnx == pytest.approx(torch, abs=1e-5)
    stored = BotFile("bot", model, None, None).weights()
    assert stored.keys() >= {name for name, _ in Net(shape).named_parameters()}
    assert all(np.array_equal(weights[name], array) for name, array in stored.items() if name in weights)


def test_exports_leave_no_memory_behind():
    shape = Shape.of(load_game("bug"), "dense", 4, 256)
    export, weights = Exporter(shape), {name: t.numpy() for name, t in Net(shape).state_dict().items()}
    before = psutil.Process().memory_info().rss
    exported = sum(len(export(weights, {})) for _ in range(300))
    assert psutil.Process().memory_info().rss - before < exported / 10


@pytest.mark.parametrize("kind", ["patterns", "conv", "dense"])
def test_init_starts_from_another_run_also_on_a_larger_board(train, kind):
    small = train("game=bug", f"net={kind}", "steps=20", name="small")
    alike = train("game=bug", f"init={small}", "steps=1", name="alike")
    large = train("game=bug", "game.side=4", f"init={small}", "steps=1", name="large")
    trained, copied, grown = (read_bot("bot", path) for path in (small, checkpoints(alike)[0], checkpoints(large)[0]))
    assert read_bot("bot", alike).info.origin["init"] == trained.info.origin
    observations = VectorEnv(load_game("bug"), 1).observe()
    assert np.array_equal(trained.network(observations)[0], copied.network(observations)[0])
    before, after = (bot.weights() for bot in (trained, grown))
    whole = "body.first.table.rows" if kind == "patterns" else "body.blocks.1.first.weight"
    assert before[whole].any() and np.array_equal(before[whole], after[whole])
    if kind == "conv":
        assert np.array_equal(before["body.places"][..., 2, 2], after["body.places"][..., 3, 3])
    else:
        assert np.array_equal(before["body.policy.weight"][9], after["body.policy.weight"][18])


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("game=bugg", "Did you mean bug?"),
        ("game=missing.py", "missing.py"),
        ("minuts=3", "Did you mean minutes?"),
        ("minutes=soon", "minutes=soon: must be a number"),
        ("minutes=-1", "minutes=-1"),
        ("game.sid=4", "Did you mean side?"),
        ("game.side=99", "nearest valid value is 7"),
        ("game.merging=maybe", "true or false"),
        ("search=gumble", "Did you mean gumbel?"),
        ("net.kind=convolutional", "Did you mean conv?"),
        ("net.width=4096 net.blocks=64", "past the limit"),
        ("device=gpu", "device=gpu"),
        ("init=nowhere.onnx", "init=nowhere.onnx"),
        ("--multirun seed=1,x", "seed=x"),
        ("--fast", "--fast"),
    ],
)
def test_a_mistake_exits_with_2_and_leaves_no_run(cli, tmp_path, monkeypatch, mistake, words):
    monkeypatch.chdir(tmp_path)
    outcome = cli("train", *mistake.split())
    assert (outcome.code, outcome.out, list(tmp_path.iterdir())) == (2, "", [])
    assert words in outcome.err
    assert len(outcome.err.splitlines()) <= 2


def test_cfg_job_prints_the_resolved_config_with_a_users_own_files(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my conf/net").mkdir(parents=True)
    (tmp_path / "my conf/net/wide.yaml").write_text("width: 77\n")
    (tmp_path / "my conf/mine.yaml").write_text(
        "defaults: [train, {override game: gomoku}, _self_]\nseed: 9\ngame: {k: 4}\n"
    )
    outcome = cli(
        "train", "--config-dir", "my conf", "--config-name", "mine", "net=wide", "game.width=9", "--cfg", "job"
    )
    config = yaml.safe_load(outcome.out)
    assert (config["net"]["width"], config["seed"], config["minutes"]) == (77, 9, 5)
    assert config["game"] == {"name": "gomoku", "width": 9, "height": 15, "k": 4, "gravity": False, "stones": 1}
    assert not (tmp_path / "runs").exists()


def test_multirun_trains_each_combination_in_its_own_folder(train):
    run = train("--multirun", "game=tic_tac_toe", "steps=2", "seed=range(2)", "game.k=2,3", name="é x")
    found = {path.name: json.loads((path / "run.json").read_text())["config"] for path in run.iterdir()}
    assert sorted((config["seed"], config["game"]["k"]) for config in found.values()) == [
        (0, 2),
        (0, 3),
        (1, 2),
        (1, 3),
    ]


def test_a_run_can_be_moved_to_any_path(train):
    run = train("game=tic_tac_toe", "steps=3")
    shutil.move(run, run.with_name("é, [x]=${y}"))
    assert read_bot("bot", train("steps=3", name="é, [x]=${y}")).info.origin["steps"] == 6


@pytest.mark.parametrize(("given", "deepened"), [([], True), (["search.sims=8"], False)])
def test_workers_that_would_rest_search_deeper_unless_sims_is_given(cli, tmp_path, monkeypatch, given, deepened):
    monkeypatch.setattr("polyzero.selfplay.actors._InProcess.resting", 2)
    small = [setting for setting in SMALL if not setting.startswith("search.")]
    assert (
        cli("train", "game=tic_tac_toe", "steps=200", "search.final_sims=8", *small, *given, f"run={tmp_path}").code
        == 0
    )
    last = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("schedule/simulations")[-1].value
    assert (last > 8) == deepened
