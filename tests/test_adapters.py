import sys
from pathlib import Path

import gymnasium.utils.env_checker
import numpy as np
import pettingzoo.test
import pyspiel
import pytest
from open_spiel.python.algorithms import mcts

from polyzero import Position, UserError, load_game
from polyzero.adapters import to_gymnasium, to_openspiel, to_pettingzoo

DICE = Path(__file__).parents[1] / "examples" / "dice_game.py"


@pytest.mark.filterwarnings("ignore::UserWarning")  # its advice, such as not to end with an empty mask
@pytest.mark.parametrize(
    ("name", "swap"), [("tic_tac_toe", True), ("bug", False), (DICE, False), ("smash_pacman", False)]
)
def test_pettingzoo_accepts_the_environment(name, swap):
    game = load_game(name, swap=swap)
    pettingzoo.test.api_test(to_pettingzoo(game, "ansi"), num_cycles=100)
    pettingzoo.test.seed_test(lambda: to_pettingzoo(game), num_cycles=20)


def test_pettingzoo_pays_the_seat_that_swapped():
    env, paid = to_pettingzoo(load_game("tic_tac_toe", swap=True)), {}
    env.reset()
    for name in ["a1", "swap", "a2", "b1", "b2", "c1"]:
        env.step(env.position.parse(name))
    for agent in env.agent_iter():
        paid[agent] = env.last()[1]
        env.step(None)
    assert paid == {"player_0": -1, "player_1": 1}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_gymnasium_accepts_the_environment():
    gymnasium.utils.env_checker.check_env(to_gymnasium(load_game("smash_pacman"), "ansi"))


def test_gymnasium_rewards_add_up_to_the_score_of_the_same_game():
    game = load_game("smash_pacman")
    env, total, done = to_gymnasium(game), 0.0, False
    _, info = env.reset(seed=5)
    env.action_space.seed(0)
    while not done:
        _, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
        total, done = total + reward, terminated or truncated
    replayed = Position.start(game, 5).after(env.position.moves)
    assert replayed.finished and total == pytest.approx(replayed.returns[0]) and total != 0


def test_an_illegal_action_in_gymnasium_changes_nothing_and_cannot_stall_for_ever():
    game = load_game("smash_pacman")
    env = to_gymnasium(game)
    first, _ = env.reset(seed=0)
    steps = [env.step(game.actions) for _ in range(game.spec.move_limit)]
    assert np.array_equal(steps[-1][0], first) and steps[0][4]["illegal"]
    assert [step[3] for step in steps[-2:]] == [False, True]


@pytest.mark.parametrize(("name", "swap"), [("tic_tac_toe", True), ("bug", False)])
def test_openspiel_accepts_the_game(name, swap):
    pyspiel.random_sim_test(to_openspiel(load_game(name, swap=swap)), num_sims=3, serialize=True, verbose=False)


def test_the_search_of_openspiel_finds_a_win():
    game = load_game("tic_tac_toe")
    spiel, rng = to_openspiel(game), np.random.RandomState(0)
    theirs = mcts.MCTSBot(spiel, 2.0, 100, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    state = spiel.new_initial_state()
    for name in ("a1", "a2", "b1", "b2"):
        state.apply_action(state.string_to_action(name))
    state.apply_action(theirs.step(state))
    assert state.returns() == [1, -1]


@pytest.mark.parametrize(("adapt", "name"), [(to_gymnasium, "tic_tac_toe"), (to_openspiel, DICE)])
def test_a_game_that_does_not_fit_is_sent_to_pettingzoo(adapt, name):
    with pytest.raises(UserError, match="to_pettingzoo"):
        adapt(load_game(name))


def test_a_missing_library_names_its_extra(monkeypatch):
    for module in ("adapters.openspiel", "adapters.spiel_states", "runtime.foreign.openspiel"):
        monkeypatch.delitem(sys.modules, f"polyzero.{module}", raising=False)
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(UserError, match=r"polyzero\[openspiel\]"):
        load_game("openspiel:hex")
    with pytest.raises(UserError, match=r"polyzero\[openspiel\]"):
        to_openspiel(load_game("tic_tac_toe"))
