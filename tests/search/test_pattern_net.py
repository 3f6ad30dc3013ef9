"""torch defines the pattern net. The bot file, the compiled kernel and the learner's first layer must all agree."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
from toy_games import tree

from polyzero import load_game
from polyzero.envs import scattered
from polyzero.network.export import Exporter
from polyzero.network.model import Net
from polyzero.network.onnx_network import OnnxNetwork
from polyzero.network.patterns.weights import pack
from polyzero.network.shape import Shape
from polyzero.search.evaluators import Patterns
from polyzero.search.searcher import Searcher, Style
from polyzero.training.first_layer import CompiledFirstLayer

GAMES = {
    "square": lambda: load_game("connect_four", swap=True),
    "hexagonal": lambda: load_game("bug"),
    "long patterns": lambda: load_game("gomoku"),
    "pairs of cells, three players and a standing": lambda: load_game("jofur", players=3),
    "a score and chance": lambda: load_game("flounder"),
    "a graph": lambda: load_game(Path(__file__).parents[2] / "polyzero/starters/graph.py"),
    "no board": lambda: tree("three"),
}


def empty_rows(net):
    layout = net.shape.layout
    return (np.append(layout.tables, 0)[:, None] * len(layout.powers) + np.arange(len(layout.powers))).ravel()


@cache
def randomized(kind):
    """A game, and a net for it in which every weight matters."""
    game = GAMES[kind]()
    torch.manual_seed(0)
    net = Net(Shape.of(game, "patterns", 1, 40)).eval().requires_grad_(False)
    for weight in net.state_dict().values():
        weight.normal_(std=weight[:1].numel() ** -0.5 if weight.dim() > 1 else 0.1)
    if net.shape.planes and (table := net.body.first.table):
        table.rows.copy_((0.2 * table.rows).half())  # as a bot file holds it
        table.rows[empty_rows(net)] = 0
    return game, net, {name: tensor.numpy() for name, tensor in net.state_dict().items()}


@pytest.mark.parametrize("kind", GAMES)
def test_the_kernel_and_the_bot_file_give_torchs_answers(kind):
    game, net, weights = randomized(kind)
    env = scattered(game, 40, seed=1)
    logits, values = (tensor.numpy() for tensor in net(torch.from_numpy(env.observe())))
    assert min(logits.std(), values.std()) > 0.001

    exported = OnnxNetwork(Exporter(net.shape)(weights, {}))(env.observe())
    assert exported[0] == pytest.approx(logits, abs=1e-4)
    assert exported[1] == pytest.approx(values, abs=1e-4)

    found = Searcher(game, Patterns(game, net.shape, pack(net.shape, weights)), Style()).search(env.states, 0)
    for row, count in enumerate(found.counts):
        priors = torch.tensor(logits[row, found.moves[row, :count]]).softmax(0).numpy()
        assert found.priors[row, :count] == pytest.approx(priors, rel=1e-3)
        assert np.roll(found.values[row], -env.movers[row]) == pytest.approx(values[row], abs=1e-4)


def test_an_answer_does_not_depend_on_earlier_searches():
    game, net, weights = randomized("square")
    evaluator, states = Patterns(game, net.shape, pack(net.shape, weights)), scattered(game, 8, seed=2).states
    first, again = (Searcher(game, evaluator, Style()).search(states, 300) for _ in range(2))
    assert first.values.tobytes() == again.values.tobytes()


@pytest.mark.parametrize(("kind", "threads"), [("square", 1), ("square", 3), ("long patterns", 2)])
def test_the_learners_first_layer_gives_torchs_gradients(kind, threads):
    game, source, _ = randomized(kind)
    net, exact, seen = Net(source.shape), Net(source.shape), scattered(game, 16, seed=3).observe()
    compiled = CompiledFirstLayer(net.body.first, net.shape.layout, threads)
    for one in (net, exact):
        one.load_state_dict(source.state_dict())

    losses = [
        sum(output.square().sum() for output in outputs)
        for outputs in (net(torch.from_numpy(seen), compiled.forward(seen)), exact(torch.from_numpy(seen)))
    ]
    assert losses[0].item() == pytest.approx(losses[1].item(), rel=1e-5)
    sum(losses).backward()
    compiled.backward()
    assert not exact.body.first.table.rows.grad[empty_rows(net)].any()
    for ours, theirs in zip(net.parameters(), exact.parameters(), strict=True):
        assert (ours.grad - theirs.grad).norm() < 1e-4 * theirs.grad.norm()
