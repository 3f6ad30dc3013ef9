import io
import os
import random
import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from playwright.sync_api import sync_playwright

from polyzero import Position, load_game
from polyzero.bots import locate
from polyzero.network.bot_file import BotInfo
from polyzero.play.web import deals
from polyzero.runtime import views
from polyzero.runtime.identity import GameId

HIDDEN = 8
OWN_GAME = '''
"""Take <b>cells</b>. Whoever takes the last one wins."""
from polyzero import kit

def setup(options):
    return kit.Spec(board=kit.hex_board(2), state={"board": kit.stones()}, features=())

def legal(rules, state, moves):
    for cell in range(len(state.board)):
        if state.board[cell] == kit.EMPTY:
            moves.append(cell)

def play(rules, state, move, rng):
    state.board[move] = state.player
    kit.end_turn(state)

def stuck(rules, state):
    kit.win(state, 1 - state.player)
'''


@pytest.fixture(autouse=True)
def own_deals(tmp_path, monkeypatch):
    monkeypatch.setattr(deals, "cache_folder", lambda: tmp_path)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH: apt-get install chromium")
    with sync_playwright() as playwright:
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=[*offline, "--disable-gpu"])


@pytest.fixture(scope="session")
def own_game(tmp_path_factory):
    """A user's game file with no drawing of its own."""
    path = tmp_path_factory.mktemp("own") / "last_cell.py"
    path.write_text(OWN_GAME)
    return path


@pytest.fixture
def first_move():
    """Finds the first move of seeded random games that has an event, and gives the positions before and after it."""

    def find(game, event, **options):
        for seed in range(20):
            position, pick = Position.start(load_game(game, **options), seed), random.Random(seed)
            while not position.finished:
                before, position = position, position.play(pick.choice(position.legal))
                if event in views.events(before, position):
                    return before, position
        pytest.fail(f"no random game of {game} has the event {event}")

    return find


@pytest.fixture
def write_bot():
    """Writes a bot whose network is two narrow random layers, which takes no torch."""

    def write(game, path, seed=0):
        rng, sizes = np.random.default_rng(seed), {"logits": game.actions, "values": game.players}
        size = game.observation_size
        shapes = {"hidden": (size, HIDDEN)} | {name: (HIDDEN, count) for name, count in sizes.items()}
        weights = {name: rng.normal(0, shape[0] ** -0.5, shape).astype(np.float32) for name, shape in shapes.items()}
        graph = helper.make_graph(
            [helper.make_node("MatMul", ["observation", "to_hidden"], ["hidden"])]
            + [helper.make_node("MatMul", ["hidden", f"to_{name}"], [f"raw_{name}"]) for name in sizes]
            + [helper.make_node("Tanh", [f"raw_{name}"], [name]) for name in sizes],
            "bot",
            [helper.make_tensor_value_info("observation", TensorProto.FLOAT, ["batch", size])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", n]) for name, n in sizes.items()],
            [numpy_helper.from_array(array, f"to_{name}") for name, array in weights.items()],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        helper.set_model_props(model, BotInfo(GameId.of(game), "dense", 0, 1, 50, 1.5, 1.0).metadata())
        path.parent.mkdir(parents=True, exist_ok=True)
        onnx.save(model, path)
        return path

    return write


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """An empty folder that stands in for the shipped bots."""
    (tmp_path / "shipped").mkdir()
    monkeypatch.setattr(locate, "bundled", lambda name: tmp_path / "shipped")
    return tmp_path / "shipped"


@pytest.fixture
def typing(cli, monkeypatch):
    """Runs `polyzero play` with bytes or text as its standard input."""

    def run(text, *arguments):
        content = text if isinstance(text, bytes) else text.encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content), "utf-8"))
        return cli("play", *arguments)

    return run
