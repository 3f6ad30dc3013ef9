"""The examples beyond grids, against published figures and against OpenSpiel's rules for the same games."""

import random
from functools import cache
from pathlib import Path

import numpy as np
import pyspiel
import pytest

import polyzero
from polyzero import Position, load_game
from polyzero.checker import CheckBudget, examine
from polyzero.runtime import views

EXAMPLES = Path(__file__).parents[1] / "examples"
NAMES = ["morris", "kalah", "dots_and_boxes", "quoridor", "no_thanks", "einstein", "partners", "expedition"]


@cache
def start(name, seed=0, **options):
    return Position.start(load_game(EXAMPLES / f"{name}.py", **options), seed)


@pytest.mark.parametrize("name", NAMES)
def test_each_is_short_compiles_keeps_the_contract_and_is_played_by_clicks(name):
    position = start(name)
    verdict = examine(position.game, CheckBudget(games=16, seconds=2))
    assert (verdict.breach, verdict.warnings, position.game.uncompiled) == (None, [], {})
    assert len((EXAMPLES / f"{name}.py").read_text().splitlines()) <= 100 and not position.game.hook("draw")
    assert all(views.clicks(position, move) for move in position.legal)


def morris_move(state, action):
    """OpenSpiel numbers the points from the top left, row by row."""
    points = sorted(start("morris").game.spec.board.names, key=lambda name: (-int(name[1]), name))
    cells = [action] if action < 24 else divmod(action - 24, 24)
    return "remove-" * ("Capture time" in str(state)) + "-".join(points[cell] for cell in cells)


def kalah_move(state, action):
    return f"a{action}" if action < 7 else f"b{action - 7}"


@pytest.mark.parametrize(
    ("name", "theirs", "name_of"), [("morris", "nine_mens_morris", morris_move), ("kalah", "mancala", kalah_move)]
)
def test_random_games_go_as_in_openspiel(name, theirs, name_of):
    pick, decided = random.Random(0), 0
    for _ in range(12):
        position, state = start(name), pyspiel.load_game(theirs).new_initial_state()
        while not state.is_terminal() and not position.timed_out:
            actions = {name_of(state, action): action for action in state.legal_actions()}
            assert (sorted(position.legal_names), position.to_move) == (sorted(actions), state.current_player())
            position = position.play(move := pick.choice(sorted(actions)))
            state.apply_action(actions[move])
        if not position.timed_out:
            assert position.finished and position.returns == state.returns()
            decided += 1
    assert decided >= 6


def test_morris_has_sixteen_symmetries():
    assert len(start("morris").game.spec.symmetries) == 16


def test_the_first_player_wins_four_boxes_by_an_outer_line_and_only_draws_by_an_inner_one():
    values = polyzero.solve(start("dots_and_boxes", size=2)).moves
    assert {name for name, value in values.items() if value != 1} == {"a1/b1", "a1/a2", "b1/b2", "a2/b2"}
    assert min(values.values()) == 0


def test_quoridor_has_its_published_move_counts():
    position = start("quoridor", size=9, walls=10)
    assert [position.perft(1), position.perft(2)] == [131, 16_677]


def test_in_quoridor_a_pawn_jumps_aside_at_a_wall_and_is_never_shut_in():
    steps = [name for name in start("quoridor").after("c2 c4 c3 c4h").legal_names if name[-1].isdigit()]
    assert sorted(steps) == ["b3", "b4", "c2", "d3", "d4"]
    boxed = start("quoridor").after("b1v d1v")
    assert "c2h" not in boxed.legal_names and "c3h" in boxed.legal_names


def test_in_no_thanks_a_run_counts_its_lowest_card_and_24_cards_are_taken():
    position = start("no_thanks").after(["take"] * 24)
    cards = set(np.flatnonzero(position.fields.taken[0]))
    assert (position.finished, len(cards), position.returns) == (True, 24, [-1, 0.5, 0.5])
    assert position.game.module.score(position.fields, 0) == sum(cards - {card + 1 for card in cards}) - 11


def test_in_einstein_the_nearest_pieces_stand_in_for_one_that_is_gone():
    pick, position, stood_in = random.Random(1), start("einstein"), 0
    while not position.finished:
        fields = position.fields
        own, die = fields.piece[fields.owner == fields.player], fields.die[0]
        moving = {fields.piece[position.game.spec.board.cell(name[:2])] for name in position.legal_names}
        assert moving == {*sorted(own[own <= die])[-1:], *sorted(own[own >= die])[:1]}
        position, stood_in = position.play(pick.choice(position.legal)), stood_in + (die not in own)
    assert stood_in


def test_partners_win_together_by_a_line_of_both():
    assert start("partners").after("a1 a2 b1 b2 c1 c2 d1").returns == [1, -1, 1, -1]


def test_the_expedition_can_be_won_and_lost_together():
    game = start("expedition").game
    assert game.kind.payoff == "cooperative"
    bot, ends = polyzero.load_bot("mcts:200", game), set()
    for seed in range(12):
        position = Position.start(game, seed)
        while not position.finished:
            position = position.play(bot.move(position))
        ends.add(tuple(position.returns))
    assert ends == {(1, 1, 1), (-1, -1, -1)}


def test_what_has_no_drawing_is_labelled_in_text():
    small = start("kalah").game.variant({"pits": 2, "seeds": 3}).uncompiled_twin()
    assert views.diagram(Position.start(small).play("a2")).split("\n") == [
        "         b2   b1",
        "        (4)  (4)",
        "B (0)             A (1)",
        "        (3)  (0)",
        "         a1   a2",
    ]
    position = start("no_thanks").play("refuse")
    card = position.fields.card
    assert views.diagram(position).split("\n")[:2] == [
        f"Deck 32, card [{card}], pot 1",
        "Player 1: chips 10, taken none",
    ]
    assert views.account(position, after := position.play("take")) == f"Drew {after.fields.card}."


def test_a_board_that_is_no_grid_has_no_convolutional_net(tmp_path):
    with pytest.raises(polyzero.UserError, match="no grid to convolve over"):
        polyzero.train(start("morris").game, net="conv", steps=1, workers=0, run=tmp_path / "run")
