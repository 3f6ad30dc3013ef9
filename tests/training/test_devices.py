"""The GPU path, as far as a CPU can show it."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from polyzero import UserError, load_game
from polyzero.selfplay.inference import Server
from polyzero.training.checkpoints import load_latest
from polyzero.training.resolve import resolve

#: It notes the GPUs that Ray gave its process.
SPY = """
import os, sys, torch

class Spy(torch.nn.Linear):
    def forward(self, observations):
        if os.getpid() != self.trainer:
            with open(self.notes, "a") as notes:
                gpus = sys.modules["ray"].get_gpu_ids()
                print(gpus, torch.is_autocast_enabled("cpu"), self.bias.sum().item(), file=notes)
        return super().forward(observations).split(9, dim=1)

def build(layout):
    net = Spy(layout.observation_size, 11)
    net.trainer, net.notes = os.getpid(), os.path.abspath("notes")
    return net
"""


def test_a_server_batches_the_requests_that_come_while_it_is_busy():
    sizes, weights, busy = [], [], threading.Event()

    def network(observations):
        sizes.append(len(observations))
        busy.wait()
        return observations + weights[-1], -observations

    server = Server(network, weights.append)
    assert server.evaluate(0, np.zeros(1)) is None
    for version in (5, 3):
        server.load(version, 10 * version)
    with ThreadPoolExecutor(4) as callers:
        answers = [callers.submit(server.evaluate, 3, np.full(1, 1))]
        while not sizes:
            time.sleep(0.001)
        answers += [callers.submit(server.evaluate, 5, np.full(size, size)) for size in (2, 3, 4)]
        while len(server._waiting) < 3:
            time.sleep(0.001)
        busy.set()
    assert sizes == [1, 9]
    for size, answer in enumerate(answers, 1):
        assert [part.tolist() for part in answer.result()] == [[size + 50] * size, [-size] * size]


def test_an_own_net_is_served_on_a_gpu_of_rays_in_mixed_precision_with_ever_newer_weights(tiny, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    Path("spy.py").write_text(SPY)
    keys = {"selfplay.device": "torch", "selfplay.gpus": 1, "precision": "bfloat16"}
    assert tiny(net="spy.py", workers=1, steps=120, **keys).games > 0
    settings, _, biases = zip(*(line.rpartition(" ") for line in Path("notes").read_text().splitlines()), strict=True)
    assert {setting.replace("'", "") for setting in settings} == {"[0] True"} and len(set(biases)) > 1


def test_sixteen_bits_learn_nearly_what_thirty_two_do(tiny):
    def biases(precision):
        tiny(precision, net="dense", precision=precision, steps=2, **{"net.width": 8, "learner.device": "torch"})
        return load_latest(Path(precision))[1]["adam/value.bias/exp_avg"]

    exact = biases("float32")
    for precision in ("bfloat16", "float16"):
        assert 0 < np.abs(biases(precision) - exact).max() < 0.05 * np.abs(exact).max()


@pytest.mark.parametrize(
    ("given", "devices", "gpus"),
    [
        ({"device": "cuda"}, ("cuda", "cuda"), 1),
        ({"learner.device": "cuda"}, ("cuda", "cpu"), 0),
        ({"device": "cuda:1"}, ("cuda:1", "cuda:1"), 0),
        ({"device": "cuda:1", "selfplay.device": "cuda"}, ("cuda:1", "cuda"), 1),
    ],
)
def test_the_learners_device_is_apart_from_the_workers(given, devices, gpus):
    config = resolve(given, {}, load_game("tic_tac_toe"), cores=4)
    assert ((config.learner_device, config.selfplay_device), config.selfplay.gpus) == (devices, gpus)
    assert config.net.kind == "dense"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"selfplay.device": f"cuda:{torch.cuda.device_count()}"}, "selfplay.device=cuda:.*no such device"),
        ({"net": "patterns", "learner.device": "cuda"}, "a pattern net runs inside the search"),
        ({"precision": "float16"}, "a pattern net runs inside the search"),
    ],
)
def test_a_device_that_cannot_serve_is_refused_before_there_is_a_run(tiny, keys, words):
    with pytest.raises(UserError, match=words):
        tiny(**keys)
    assert not Path("r").exists()
