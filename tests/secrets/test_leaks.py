import re
from pathlib import Path

import pytest

from polyzero import Position, load_game
from polyzero.checker import CheckBudget, examine, leaks
from polyzero.checker.source import definition, may_draw
from polyzero.runtime import views

LEAKY, ROOT = Path(__file__).parent / "leaky.py", Path(__file__).parents[2]
PLAN = CheckBudget(games=64, seconds=10)


def verdict_on(fault):
    game = load_game(LEAKY)
    return examine(game.variant({"fault": getattr(game.module, fault.upper())}), PLAN)


def blames_its_line(finding, fault):
    number = int(finding.line.split(", line ")[1].partition(":")[0])
    return fault in LEAKY.read_text().splitlines()[number - 1].partition("at fault:")[2].split()


def test_rules_that_keep_their_secrets_pass():
    verdict = verdict_on("none")
    assert (verdict.breach, verdict.warnings, verdict.uncompiled) == (None, [], [])


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ("legal", "leak", "change with state.card"),
        ("deck", "leak", "change with state.deck"),
        ("order", "leak", "their order change with state.card"),
        ("failing", "leak", "change with state.deck"),
        ("observe", "hidden value", "observe() uses state.card"),
        ("standing", "hidden value", "standing() uses state.card"),
        ("heuristic", "hidden value", "heuristic() uses state.card"),
        ("draw", "hidden value", "draw() uses state.card"),
        ("raw", "hidden value", "diagram() uses state.bet"),
        ("name", "hidden value", "move_name() uses state.card"),
        ("events", "hidden value", "events() uses state.card"),
        ("ending", "hidden value", "ending() uses state.card"),
    ],
)
def test_the_line_that_reads_a_secret_is_named(fault, kind, words):
    found = verdict_on(fault).breach
    assert found.kind == kind and words in found.message and blames_its_line(found, fault)


def test_a_move_whose_name_gives_a_secret_away_gets_a_warning():
    verdict = verdict_on("open")
    assert not verdict.breach and [warning.kind for warning in verdict.warnings] == ["open move"]
    assert "kit.hide_move" in verdict.warnings[0].message and blames_its_line(verdict.warnings[0], "open")


def test_a_public_deck_beside_secret_cards_gets_a_warning(tmp_path):
    (tmp_path / "game.py").write_text(LEAKY.read_text().replace(', visible="nobody"', ""))
    (warning,) = leaks.undeclared(load_game(tmp_path / "game.py"))
    assert "state.deck" in warning.message and "state.card" in warning.message


def test_a_hidden_move_in_a_game_with_no_secret_gets_a_warning(tmp_path):
    (tmp_path / "game.py").write_text(re.sub(r', visible="\w+"', "", LEAKY.read_text()))
    (warning,) = leaks.undeclared(load_game(tmp_path / "game.py"))
    assert warning.kind == "no secrets" and "kit.hide_move" in warning.line


def test_a_function_may_read_a_board_whose_hidden_stones_are_simply_not_there():
    start = Position.start(load_game(LEAKY.with_name("spies.py")))
    assert start.fields.ghosts[0] == 1 and views.move_note(start, 0) == "1 in sight"
    leaks.check_hidden_values(None, start, with_views=True)


def test_chance_and_faults_are_looked_for_in_play_together_too(tmp_path):
    idle = (ROOT / "examples" / "rock_paper_scissors.py").read_text() + "def start(rules, state, rng): pass\n"
    (tmp_path / "idle.py").write_text(idle)
    (tmp_path / "lucky.py").write_text(f"{idle}def play_together(rules, state, moves, rng): rng.random()\n")
    assert may_draw(load_game(tmp_path / "lucky.py")) and not may_draw(load_game(tmp_path / "idle.py"))
    assert "play_together" in definition(load_game(tmp_path / "idle.py"), "play").code


@pytest.mark.parametrize("path", ["examples/kuhn_poker.py", "examples/rock_paper_scissors.py", "examples/tricks.py"])
def test_each_example_compiles_and_keeps_the_contract(path):
    verdict = examine(load_game(ROOT / path), CheckBudget(games=16, seconds=2))
    assert (verdict.breach, verdict.warnings, verdict.uncompiled, verdict.timeouts) == (None, [], [], 0)


def test_in_tricks_a_passed_card_is_known_to_its_giver_and_its_taker_alone():
    start = Position.start(load_game(ROOT / "examples" / "tricks.py"))
    ends = []
    for card in start.legal[:2]:
        position = start.play(card)
        for _ in range(3):
            position = position.play(position.legal[0])
        assert position.fields.hand[1, card + 1] and position.fields.hand.sum(axis=1).tolist() == [6] * 4
        ends.append([bytes(position.view(seat).state) for seat in range(4)])
    assert [first == second for first, second in zip(*ends, strict=True)] == [False, False, True, True]
