import time
from types import SimpleNamespace

import pytest

from polyzero import load_game
from polyzero.bench import timing, workloads
from polyzero.bench.breakdown import shares
from polyzero.bench.subject import Subject
from polyzero.cli.bench import PARTS, RATES
from polyzero.network.onnx_network import OnnxNetwork
from polyzero.runtime import batch

SMALL = ["game=tic_tac_toe", "net.blocks=1", "net.width=16", "sims=8", "seconds=0.2"]


def burn(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass


@pytest.fixture(scope="module")
def self_play():
    config = {"net.kind": "dense", "net.blocks": 1, "net.width": 16, "search.sims": 8, "learner.batch": 8}
    return workloads.self_play(Subject(load_game("tic_tac_toe"), config))


def test_a_rate_leaves_out_the_first_call_and_gives_the_spread_of_the_rest(monkeypatch):
    clock, costs = [0.0], iter([100, 2, 4, 5, 10, 20])
    monkeypatch.setattr(timing, "time", SimpleNamespace(process_time=lambda: clock[0]))

    def work():
        clock[0] += next(costs)
        return {"things": 100}

    assert timing.measure(work, seconds=5) == {"things": timing.Rate(median=20, low=5, high=50)}


@pytest.mark.parametrize(
    ("part", "owner", "name"), [("network", OnnxNetwork, "__call__"), ("observation", batch, "observe")]
)
def test_time_is_charged_to_the_part_that_was_slowed(self_play, monkeypatch, part, owner, name):
    quick = getattr(owner, name)

    def slow(*arguments):
        burn(0.005)
        return quick(*arguments)

    monkeypatch.setattr(owner, name, slow)
    assert shares(self_play, 0.05)[part] > 0.6
    assert getattr(owner, name) is slow  # and no longer its stopwatch


def test_time_outside_the_compiled_code_and_the_network_is_pythons(self_play):
    assert shares(lambda: (burn(0.2), self_play()), 0.05)["python"] > 0.6


def test_json_has_every_figure_and_a_worker_on_ray_streams_games(cli):
    figures = cli("bench", *SMALL, "workers=1", "format=json").json
    assert (figures["net"], figures["sims"]) == ({"kind": "patterns", "blocks": 1, "width": 16}, 8)
    assert figures["rates"].keys() == RATES.keys()
    assert all(0 < rate["low"] <= rate["median"] <= rate["high"] for rate in figures["rates"].values())
    assert figures["rates"]["simulations"]["high"] <= 8 * figures["rates"]["decisions"]["high"]
    assert figures["self_play_shares"].keys() == PARTS.keys()
    assert all(0 < share < 1 for share in figures["self_play_shares"].values())
    (fleet,) = figures["ray"]
    assert fleet["workers"] == 1
    assert 2 <= fleet["samples"] / fleet["games"] <= 9  # the length of a game, which may begin at a later move
    assert min(fleet.values()) > 0


def test_the_net_is_the_one_that_train_would_choose(cli, monkeypatch):
    monkeypatch.setattr("polyzero.bench.survey.survey", lambda subject, *_: vars(subject.config.net))
    assert cli("bench", "game=flounder", "net.width=8", "format=json").json == {
        "kind": "patterns",
        "blocks": 0,
        "width": 8,
    }


def test_the_table_names_the_hardware_and_every_figure(cli):
    table = cli("bench", *SMALL).out
    assert all(words in table for words in ["cores", "patterns net of 1 x 16", *RATES.values(), *PARTS.values()])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["game=tic_tac_toe", "workers=[1,-2]"], "workers=-2: must be from 0"),
        (["game=tic_tac_toe", "seconds=0"], "seconds=0: must be from"),
        (["game=tic_tac_toe", "bot=shipped", "net.width=8"], "brings its own network"),
        (["game=tic_tac_toe", "bot=missing.onnx"], "bot=missing.onnx: cannot read it"),
        ([], "game= is missing"),
    ],
)
def test_a_mistake_is_refused_in_a_line(cli, arguments, words):
    outcome = cli("bench", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert words in outcome.err
