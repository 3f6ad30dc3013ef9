from pathlib import Path

import numpy as np
import pyspiel
import pytest

import polyzero
from polyzero import Position, load_bot, load_game
from polyzero.errors import UserError
from polyzero.search.equilibrium import TooLargeError, gains, game_tree
from polyzero.search.equilibrium.chance import _Script
from polyzero.search.policy import sampled

EXAMPLES = Path(__file__).parents[2] / "examples"
KUHN, ROCK = EXAMPLES / "kuhn_poker.py", EXAMPLES / "rock_paper_scissors.py"


@pytest.mark.parametrize(
    ("game", "value", "exploitability", "information_states"),
    [(KUHN, -1 / 18, 11 / 24, 12), ("leduc", -0.085606, 2.373611, 936)],
    ids=["kuhn", "leduc"],
)
def test_poker_has_its_known_value_and_exploitability(cli, game, value, exploitability, information_states):
    found = cli("solve", f"game={game}", "bot=random", "format=json").json
    assert abs(found["value"] - value) <= found["error"] + 1e-6 < 2e-4
    assert found["exploitability"] == pytest.approx(exploitability, abs=1e-6) == np.mean(found["gains"])
    assert (found["exact"], found["limit"], found["information_states"]) == (True, None, information_states)


@pytest.mark.parametrize(("name", "uniform"), [("leduc", 2.373611), ("liars_dice", 0.780744)])
def test_a_shipped_bot_can_hardly_be_exploited(name, uniform):
    tree = game_tree(game := load_game(name))
    random, shipped = (gains(tree, tree.odds(load_bot(bot, game).odds)).mean() for bot in ("random", "shipped"))
    assert random == pytest.approx(uniform, abs=1e-6) and shipped < 0.05


def test_three_players_have_openspiels_exploitability_and_no_value():
    found = polyzero.solve("goofspiel", options={"players": 3, "cards": 3}, bot="random")
    theirs = pyspiel.convert_to_turn_based(pyspiel.load_game("goofspiel(players=3,num_cards=3)"))
    assert sum(found.gains) == pytest.approx(pyspiel.nash_conv(theirs, pyspiel.UniformRandomPolicy(theirs)))
    assert found.value is None and "not a game for two" in found.limit
    with pytest.raises(UserError, match="Add bot="):
        polyzero.solve("goofspiel", options={"players": 3, "cards": 3})


def test_a_best_response_cannot_see_a_simultaneous_choice(cli):
    out = cli("solve", f"game={ROCK}", "game.double_rock=true", "bot=random").out
    assert "Value: 0 for the first seat" in out and "Exploitability: 0.3333, exactly" in out


def test_the_outcomes_of_chance_are_listed_with_their_probabilities():
    def roll(rng):
        return "again" if rng.random() < 0.25 else rng.integers(2) + rng.integers(2)

    script, found, more = _Script(), {}, True
    while more:
        outcome = roll(script)
        found[outcome], more = found.get(outcome, 0) + script.probability, script.advance()
    assert found == pytest.approx({"again": 0.25, 0: 0.1875, 1: 0.375, 2: 0.1875})


def test_a_game_past_the_limits_has_no_value():
    found = polyzero.solve("goofspiel")
    assert found.value is None and "limit of 1,000,000 positions" in found.limit
    for limit, words in [({"most": 5000}, "5,000"), ({"gigabytes": 1e-4}, "memory="), ({"stop": bool}, "time")]:
        with pytest.raises(TooLargeError, match=words):
            game_tree(load_game("leduc"), **limit)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (["game=leduc", "moves=raise"], "Only the whole game"),
        (["game=leduc", "moves=raise", "bot=random"], "Only the whole game"),
        (["game=leduc", "depth=2"], "Only the whole game"),
        (["game=leduc", "bot=mcts:10"], "a search would look"),
        (["game=tic_tac_toe", "bot=random"], "for a game with secrets"),
    ],
)
def test_solve_refuses_what_has_no_meaning(cli, keys, words):
    outcome = cli("solve", *keys)
    assert outcome.code == 2 and words in outcome.err


def test_every_player_gives_its_odds():
    king = Position.start(load_game("leduc"), 3).after("call raise")
    assert load_bot("random", king.game).policy(king) == pytest.approx(dict.fromkeys(king.legal_names, 1 / 3))
    assert load_bot("greedy", king.game).policy(king) == {"fold": 0, "call": 0, "raise": 1}
    won = Position.start(load_game("tic_tac_toe")).after("a1 b1 a2 b2")
    assert load_bot("mcts:50", won.game).policy(won) == {name: name == "a3" for name in won.legal_names}


def test_moves_are_drawn_by_their_odds():
    odds, rows = np.array([[0.0, 0.3, 0.7, 0.0], [1.0, 0.0, 0.0, 0.0], [0.5, 0.0, 0.25, 0.25]]), np.arange(30_000) % 3
    counts = np.bincount(4 * rows + sampled(odds, rows, np.random.default_rng(0)), minlength=12).reshape(3, 4)
    assert counts / 10_000 == pytest.approx(odds, abs=0.02) and not counts[odds == 0].any()
