"""The rules against move lists and counts made by programs that share no code with polyzero."""

import gzip
import json
from pathlib import Path

import pytest

from polyzero import Position, load_game

TRUTH = Path(__file__).parents[1] / "truth"
PLAYOUTS = [json.loads(line) for line in gzip.decompress((TRUTH / "playouts.jsonl.gz").read_bytes()).splitlines()]
PERFTS = [line.split("\t") for line in (TRUTH / "perft.tsv").read_text().splitlines()]


@pytest.mark.parametrize(("name", "options"), sorted({(p["game"], json.dumps(p["options"])) for p in PLAYOUTS}))
def test_recorded_games_replay_with_the_same_movers_legal_moves_and_returns(name, options):
    game = load_game(name, **json.loads(options))
    for playout in (p for p in PLAYOUTS if (p["game"], json.dumps(p["options"])) == (name, options)):
        position = Position.start(game)
        for move, mover, legal in zip(playout["moves"], playout["to_move"], playout["legal"], strict=True):
            assert (position.to_move, sorted(position.legal_names)) == (mover, sorted(legal.split()))
            position = position.play(move)
        assert (position.returns if position.finished else None) == playout["returns"]


@pytest.mark.parametrize(("name", "options", "depth", "nodes"), PERFTS)
def test_perft(name, options, depth, nodes):
    assert Position.start(load_game(name, **json.loads(options))).perft(int(depth)) == int(nodes)
