"""A researcher's own net, loss and optimizer, and the layout and the search that they build on."""

import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams import metadata
from torch import nn

import polyzero
from polyzero import Position, UserError, VectorEnv, load_game
from polyzero.bots.locate import checkpoints, read_bot
from polyzero.envs import scattered
from polyzero.network.export import Exporter
from polyzero.network.model import TorchNetwork
from polyzero.selfplay.worker import Weights
from polyzero.training.checkpoints import load_latest
from polyzero.training.own_code import OwnPart
from polyzero.training.own_net import own_shape

LAYERS = """
import torch
from torch import nn

class Mixer(nn.Module):
    def __init__(self, layout, heads):
        super().__init__()
        self.layout, self.stem, self.norm = layout, nn.Conv1d(layout.plane_count, 8, 1), nn.BatchNorm1d(8)
        self.attention, self.head = nn.TransformerEncoderLayer(8, heads, 8, batch_first=True), nn.Linear(72, 12)
        self.twin, self.rms = nn.Linear(72, 12), nn.RMSNorm(8)
        self.twin.weight = self.head.weight
        self.register_buffer("mask", torch.full((9, 9), -torch.inf).triu(1))

    def forward(self, observations):
        x = self.norm(self.stem(self.layout.split(observations)[0])).transpose(1, 2)
        x = self.rms(self.attention(x, self.mask)).flatten(1)
        out = self.head(x) + self.twin(x)
        return out[:, :9], out[:, 9:11], out[:, 11]
"""
NET = """
import os, layers
os.makedirs("ran", exist_ok=True)
def build(layout, heads=1): return layers.Mixer(layout, heads)
"""
LOSS = """
def loss(batch, weight=1.0):
    free = batch.legal.sum(1)
    policy = -(batch.policy_target * batch.log_policy).sum(1).mean()
    assert (policy - batch.terms["policy"]).abs() < 1e-4 and (free == 9 - batch.observations[:, :18].sum(1)).all()
    return {**batch.terms, "free_cells": weight * (batch.extra[0] - free / 9).square().mean()}
"""


class Linear(nn.Linear):
    def __init__(self, layout, answer=lambda out: (out[:, :9], out[:, 9:])):
        super().__init__(layout.observation_size, 11)
        self.answer = answer

    def forward(self, observations):
        return self.answer(super().forward(observations))


class Counting(torch.optim.SGD):
    """Its state is Python numbers, for each weight and for the group."""

    def step(self):
        group = self.param_groups[0]
        group["steps"] = group.get("steps", 0) + 1
        state = self.state[group["params"][0]]
        state["count"] = state.get("count", 0.5) + 1
        super().step()


@pytest.fixture
def files(tiny):
    for name, text in {"layers": LAYERS, "my_net": NET, "my_loss": LOSS}.items():
        Path(f"{name}.py").write_text(text)
    return {"net": "my_net.py", "loss": "my_loss.py"}


def state(run):
    return load_latest(Path(run))[1]


def test_files_train_log_continue_and_export_and_are_run_only_when_named(tiny, files, cli):
    tiny(**files, **{"net.heads": 2, "loss.weight": 3})
    events = EventAccumulator("r/tensorboard").Reload()
    last = {tag[5:]: events.Scalars(tag)[-1].value for tag in events.Tags()["scalars"] if tag.startswith("loss/")}
    assert last.keys() == {"policy", "value", "free_cells", "total"}
    assert 2 * last["total"] == pytest.approx(sum(last.values()))
    content = events.PluginTagToContent("hparams")[metadata.SESSION_START_INFO_TAG]
    hparams = metadata.parse_session_start_info_plugin_data(content).hparams
    assert (hparams["net"].string_value, hparams["net.heads"].number_value) == ("my_net.py", 2)

    Path("ran").rmdir()
    for command in ("run=r loss=my_loss.py", "fork=r run=f loss=default", "init=r run=f", "-cd r -cn config run=f"):
        outcome = cli("train", *command.split())
        assert (outcome.code, "=FILE.py" in outcome.err) == (2, True), outcome.err
    polyzero.export("r", to="bot.onnx")
    assert polyzero.arena(players=["bot.onnx@2", "random"], games=2, workers=0).games == 2
    assert not Path("ran").exists()

    assert "loss=default" in cli("train", "run=r", "net=my_net.py").err
    assert "net.heads=2, not 4" in cli("train", "run=r", "net=my_net.py", "loss=default", "net.heads=4").err
    Path("mine.yaml").write_text("net: my_net.py\nloss: {file: my_loss.py}\n")
    assert tiny(config="mine.yaml").steps == 8
    tensors, game = state("r"), load_game("tic_tac_toe")
    assert tensors["average/body.norm.num_batches_tracked"] == tensors["adam/body.head.weight/step"] == 8

    part = OwnPart.read("net", "my_net.py").with_keys({"net.heads": 2}, {})
    shape, observations = own_shape(part, game, 0), scattered(game, 5, 1).observe()
    average = {name[8:]: array for name, array in tensors.items() if name.startswith("average/")}
    for found, wanted in zip(
        read_bot("bot", "r").network(observations), TorchNetwork(shape, average, "cpu")(observations), strict=True
    ):
        assert found == pytest.approx(wanted, abs=1e-4)
    assert b"Mixer" not in pickle.dumps(Weights.of(0, shape, average, Exporter(shape), "cpu").shape)

    tiny("next", net="my_net.py", init="r", steps=1)
    first = read_bot("bot", checkpoints(Path("next"))[0])
    assert np.array_equal(first.network(observations)[0], read_bot("bot", "r").network(observations)[0])

    Path("layers.py").write_text(LAYERS.replace("72, 12", "72, 13"))
    assert "differ in head.bias" in cli("train", "run=r", "net=my_net.py", "loss=default").err


def test_objects_train_as_copies_and_an_optimizer_gets_its_state_and_its_schedule_back(tiny):
    module = Linear(load_game("tic_tac_toe").layout)
    optimizer, before = Counting(module.parameters(), lr=0.5, momentum=0.9), module.weight.clone()
    for _ in range(2):
        tiny(net=module, optimizer=optimizer, loss=lambda batch: batch.terms["policy"])
    tensors = state("r")
    assert (tensors["own-Counting/#0/steps/number"], tensors["own-Counting/body.weight/count/number"]) == (8, 8.5)
    assert torch.equal(module.weight, before) and not optimizer.state
    moved = np.abs(tensors["net/body.weight"] - before.detach().numpy()).max(1)
    assert moved[:9].min() > 1e-3 and not moved[9:].any()  # the values had no loss, and 0.002 would move far less


def test_a_built_in_net_takes_an_optimizers_class_and_keys(tiny):
    tiny(optimizer=torch.optim.SGD, **{"optimizer.lr": 0, "optimizer.momentum": 0.5})
    first, last = (read_bot("bot", path).weights() for path in checkpoints(Path("r")))
    assert np.array_equal(first["value.weight"], last["value.weight"])
    assert state("r")["own-SGD/value.weight/momentum_buffer"].any()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"net": lambda layout: None}, "must return an nn.Module"),
        ({"net": partial(Linear, answer=lambda out: (out, out[:, 0]))}, r"It gave \[7, 11\] and \[7\]"),
        ({"net": partial(Linear, answer=lambda out: out.nothing)}, r"test_own_code.py, line \d+: AttributeError"),
        ({"net": partial(Linear, answer=lambda o: (o[:, :9] * o.max().item(), o[:, 9:]))}, "answers differently"),
        ({"net": partial(Linear, answer=lambda o: (o[:, :9].lgamma(), o[:, 9:]))}, "ONNX cannot hold"),
        ({"net": Linear, "net.anser": 1}, "Did you mean answer?"),
        ({"net": Linear, "net.answer": nn.ReLU}, "functools.partial"),
        ({"net": Linear, "net.kind": "conv"}, "Give one"),
        ({"net": "absent.py"}, "net=absent.py: cannot read it"),
        ({"loss": __file__}, r"lacks the function `def loss\(batch\)"),
        ({"loss": lambda prediction, target: 0}, r"called as loss\(batch"),
        ({"optimizer": torch.optim.SGD(nn.Linear(1, 1).parameters())}, "weights that net= lacks"),
    ],
)
def test_a_mistake_in_own_code_is_explained_before_there_is_a_run(tiny, keys, words):
    with pytest.raises(UserError, match=words):
        tiny(**keys)
    assert not Path("r").exists()


@pytest.mark.parametrize(
    ("loss", "words"),
    [(lambda batch: {"each": batch.values}, r"each has the shape \[16, 2\]"), (lambda b: b.legal.sum(), "no term")],
)
def test_a_loss_that_cannot_be_descended_is_explained(tiny, loss, words):
    with pytest.raises(UserError, match=words):
        tiny(loss=loss)


@pytest.mark.parametrize("name", ["tic_tac_toe", "bug", "reflexive_chess", "flounder", "smash_pacman", "leduc"])
def test_the_layouts_parts_cover_the_observation_once(name):
    layout = load_game(name).layout
    for parts, count in ((layout.planes, layout.plane_count), (layout.numbers, layout.number_count)):
        assert [index for part in parts.values() for index in range(part.start, part.stop)] == list(range(count))
    moves = layout.moves_per_cell * layout.cells + layout.moves_per_pair * layout.cells**2 + layout.other_moves
    assert moves == layout.actions


def test_the_layout_finds_what_it_names():
    env = VectorEnv(load_game("tic_tac_toe"), 1)
    env.step([5])
    layout = env.game.layout
    planes, numbers = layout.split(env.observe())
    mine, theirs = planes[0, layout.planes["board"]]
    assert (mine.sum(), theirs.argmax(), (layout.rows[5], layout.columns[5])) == (0, 5, (1, 2))
    assert np.array_equal(planes[:, layout.planes["legal moves"]][:, 0], env.legal_mask())
    assert numbers[0, layout.numbers["seat to move"]].tolist() == [1]


def test_the_layout_finds_a_view_and_its_memory_in_a_game_with_secrets():
    env = VectorEnv(load_game("leduc"), 1)
    start, layout = Position.start(env.game), env.game.layout
    env.step([start.parse("raise")])
    seen = {name: layout.split(env.observe())[1][0, part] for name, part in layout.numbers.items()}
    assert seen["moves last made"].nonzero()[0].tolist() == [layout.actions + start.parse("raise")]
    assert seen["recent moves"].nonzero()[0].tolist() == [1, layout.players + start.parse("raise")]


def test_a_batched_search_follows_the_users_evaluator_and_the_rules():
    start, batches = Position.start(load_game("tic_tac_toe")), []

    def evaluate(observations):
        batches.append(len(observations))
        return torch.eye(9)[[4] * len(observations)] * 9, np.tile([0.25, -0.25], (len(observations), 1))

    winning, over = start.after("c3 a1 b1 a2 c1"), start.after("a1 b1 a2 b2 a3")
    found = polyzero.search_batch([start, start.play(0), winning, over], evaluate, sims=16)
    assert found.moves.tolist() == [4, 4, winning.parse("a3"), -1]
    assert found.values[2].tolist() == [1, -1] and found.proven[2] and max(batches) > 1
    assert found.policy[:3].sum(1) == pytest.approx(1) and found.visits[1].sum() == 16
    assert found.policy[1, 0] == 0 and np.isnan(found.q[1, 0])
    with pytest.raises(UserError, match="not finite"):
        polyzero.search_batch([start], lambda seen: (seen[:, :9] - np.inf, seen[:, :2]))
