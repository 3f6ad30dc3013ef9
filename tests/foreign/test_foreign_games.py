import io
import json
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pyspiel
import pytest

import polyzero
from polyzero import Position, UserError, VectorEnv, load_game
from polyzero.adapters import to_openspiel_state
from polyzero.bots.specs import PlayerSpec
from polyzero.checker import CheckBudget, examine
from polyzero.play.levels import LEVELS
from polyzero.play.web.lobby import Lobby
from polyzero.runtime import views
from polyzero.runtime.foreign import rules
from polyzero.runtime.identity import GameId

NIM = Path(__file__).parent / "nim_env.py"
PIG = "openspiel:pig(players=3,winscore=12)"


def random_game(game, seed):
    positions, rng = [Position.start(game, seed)], np.random.default_rng(seed)
    while positions[-1].legal:
        positions.append(positions[-1].play(int(rng.choice(positions[-1].legal))))
    return positions


@pytest.mark.parametrize("name", ["breakthrough(rows=6,columns=5)", "othello", "mancala"])
def test_an_openspiel_game_goes_as_it_does_in_openspiel(name):
    game, state = load_game(f"openspiel:{name}"), pyspiel.load_game(name).new_initial_state()
    *played, last = random_game(game, 1)
    for position, move in zip(played, last.moves, strict=True):
        assert (list(position.legal), position.to_move) == (state.legal_actions(), state.current_player())
        assert position.name(move) == state.action_to_string(move)
        state.apply_action(move)
    assert state.is_terminal() and last.returns == state.returns() and not last.timed_out
    tensor = pyspiel.load_game(name).new_initial_state().observation_tensor()
    wanted = [1 + np.log(entry) if entry > 1 else entry for entry in tensor]
    assert VectorEnv(game, 1).observe()[0, : len(wanted)] == pytest.approx(wanted)


def test_chance_has_openspiels_odds_and_replays_from_the_seed():
    game = load_game(PIG)
    env = VectorEnv(game, 600)
    env.step(np.full(600, Position.start(game).parse("roll")))
    assert game.players == 3 and game.has_chance and 70 < (env.movers == 1).sum() < 130  # a one loses the turn
    last = random_game(game, 5)[-1]
    again = Position.start(game, 5).after(last.moves)
    assert again.returns == last.returns == to_openspiel_state(last).returns() and max(last.returns) == 1


@pytest.mark.parametrize("name", [PIG, "pettingzoo:tictactoe_v3"])
def test_few_states_are_kept_and_a_position_means_the_same_without_them(name, monkeypatch):
    monkeypatch.setattr(rules, "KEPT", 3)
    rules._kept.clear()
    positions = random_game(load_game(name), 2)
    pictures = list(map(views.diagram, positions))
    assert len(rules._kept) == 3 and len(set(pictures)) > 3
    for position, picture, following in zip(positions[:-1], pictures, positions[1:], strict=False):
        rules._kept.clear()
        sent = pickle.loads(pickle.dumps(position))
        assert views.diagram(sent) == picture and (sent.play(following.last_move).state == following.state).all()


def test_names_can_be_typed_even_if_the_library_s_cannot():
    names = rules._typable({0: "Bxc3", 1: "bxc3", 2: "7/1  8/2", 3: "", 4: "swap"})
    assert list(names.values()) == ["Bxc3~0", "bxc3~1", "7/1_8/2", "~3", "swap~4"]


def test_a_long_game_times_out_at_the_move_limit():
    last = random_game(load_game("openspiel:chess", move_limit=6), 0)[-1]
    assert last.timed_out and len(last.moves) == 6 and last.returns == [0, 0]


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("openspiel:kuhn_poker", {}, "hidden information"),
        ("openspiel:matrix_rps", {}, "do not take turns"),
        ("openspiel:stones_and_gems", {}, "chance in private"),
        ("openspiel:morpion_solitaire", {}, "no observation tensor"),
        ("openspiel:efg_game", {"filename": "x"}, "from a file"),
        ("openspiel:brekthrough", {}, "Did you mean breakthrough"),
        ("openspiel:hex", {"board_size": 9000}, "81,000,000 actions"),
        ("openspiel:breakthrough", {"rows": 1}, "OpenSpiel refuses it"),
        ("openspiel:breakthrough(row=5)", {}, "Did you mean rows"),
        ("pettingzoo:pong_v3", {}, "games of turns"),
        (NIM, {"quirk": "dice"}, "its own chance"),
        (NIM, {"quirk": "hidden"}, "each other's moves"),
    ],
)
def test_a_game_that_cannot_work_is_refused_with_the_reason(name, options, reason):
    with pytest.raises(UserError, match=reason):
        load_game(name, **options)


@pytest.mark.parametrize("quirk", ["", "forgetful"])
def test_an_environment_is_solved_rightly_whether_or_not_it_can_be_copied(quirk):
    game = load_game(NIM, stones=5, quirk=quirk)
    assert rules.source_of(game.rules).copies == (not quirk) and game.seats == ["ann", "bob"]
    assert polyzero.solve(Position.start(game)).moves == {"0": -1, "1": 1}  # leave a multiple of three


def test_an_environment_that_pickles_only_its_arguments_is_still_copied_and_not_replayed():
    assert rules.source_of(load_game("pettingzoo:tictactoe_v3").rules).copies


@pytest.mark.parametrize("name", [PIG, "openspiel:checkers", NIM])
def test_the_games_keep_the_contract(name):
    verdict = examine(load_game(name), CheckBudget(games=16, seconds=0.3))
    assert verdict.breach is None and verdict.positions and "play" in verdict.uncompiled


def test_an_edit_of_an_environment_makes_it_another_game(tmp_path):
    file = Path(shutil.copy(NIM, tmp_path))
    before = GameId.of(load_game(file))
    file.write_text(file.read_text().replace("else -1 for", "else 0 for"))
    assert "has changed since" in before.differences(load_game(file))[0]


@pytest.mark.parametrize("name", ["pettingzoo:trap.py", "pettingzoo:trap", "pettingzoo:trap:env", "openspiel:trap"])
def test_a_stored_name_runs_no_file_and_no_module(name, tmp_path, monkeypatch):
    (tmp_path / "trap.py").write_text("open('sprung', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError):
        GameId(name, {}, 1).load()
    assert not (tmp_path / "sprung").exists() and "trap" not in sys.modules


def test_a_run_continues_and_its_bot_plays_without_being_told_the_game(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = Path("runs/openspiel-connect_four-rows-4-columns-4")
    quick = {"steps": 2, "workers": 0, "evaluation": 0, "search": {"sims": 2}}
    polyzero.train("openspiel:connect_four(rows=4,columns=4)", learner={"batch": 8}, net={"width": 16}, **quick)
    assert polyzero.train(run=run, **quick).steps == 4
    assert json.loads((run / "run.json").read_text())["game"]["options"]["rows"] == 4
    assert polyzero.arena(players=[run, "random"], games=2, sims=2, openings=0, workers=0).games == 2
    assert polyzero.export(run).to == "openspiel-connect_four.onnx"
    monkeypatch.setattr("sys.stdin", io.StringIO("x1\nquit\n"))
    assert "Player 1 plays x1.\nPlayer 2 plays o" in cli("play", f"bot={run}", "ui=terminal", "sims=2").out


def test_the_page_offers_the_game_that_was_named_and_no_other_of_its_library():
    game = load_game("openspiel:hex", board_size=3)
    lobby = Lobby(game, PlayerSpec.parse("bot", "random"), next(iter(LEVELS.values())), [None, None], 0)
    assert lobby.game(game.name, {"board_size": "4", "num_rows": "null"}).actions == 16
    with pytest.raises(UserError, match="not offered"):
        lobby.game("openspiel:go", {})
