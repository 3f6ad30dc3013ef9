"""The games with secrets against OpenSpiel: the same movers, moves and returns, and the same information states."""

import random
from collections import Counter
from itertools import count, takewhile
from pathlib import Path

import numpy as np
import pyspiel
import pytest

from polyzero import Position, VectorEnv, load_game
from polyzero.runtime import secrets, views
from polyzero.search.equilibrium import gains, game_tree
from polyzero.search.policy import Policy

EXAMPLES = Path(__file__).parents[2] / "examples"


def leduc_chance(position):
    return [*position.fields.card, position.fields.board]


def kuhn_chance(position):
    return position.fields.card - 1


def dice_chance(position):
    return position.fields.dice.ravel() - 1


def follow(state, position, chance):
    """Give OpenSpiel the cards or dice that we drew."""
    while state.is_chance_node():
        drawn = sum(step.player == pyspiel.PlayerId.CHANCE for step in state.full_history())
        outcome = int(chance(position)[drawn])
        assert outcome in state.legal_actions()
        state.apply_action(outcome)
    return state


def require_same_turn(position, state):
    assert position.finished == state.is_terminal()
    if position.finished:
        assert position.returns == state.returns()
    else:
        assert (position.to_move, list(position.legal)) == (state.current_player(), state.legal_actions())


def decisions(game, theirs, chance, deals):
    """Every history of both games, side by side: our states, and OpenSpiel's name for what the mover knows."""
    found, outcomes = {}, set()

    def visit(position, state):
        require_same_turn(position, follow(state, position, chance))
        if not position.finished:
            found[state.history_str()] = position.state, state.information_state_string()
            for move in position.legal:
                visit(position.play(move), state.child(move))

    for seed in takewhile(lambda _: len(outcomes) < deals, count()):
        start = Position.start(game, seed)
        outcome = tuple(chance(start.after("call call") if game.name == "leduc" else start))
        if outcome not in outcomes:
            outcomes.add(outcome)
            visit(start, pyspiel.load_game(theirs).new_initial_state())
    states, known = zip(*found.values(), strict=True)
    return np.stack(states), known


def require_same_exploitability(game, theirs, states, known):
    """Of a policy that has other odds in each information state."""

    def policy(states):
        uniform, keys = Policy.uniform(game, states), secrets.information_keys(game, states)
        odds = (
            uniform.legal * (keys[:, None] >> np.arange(game.max_legal, dtype=np.uint64) * 4 & 15) ** 2 + uniform.odds
        )
        return uniform._replace(odds=odds / odds.sum(axis=1, keepdims=True))

    table = {
        name: list(zip(moves[:count].tolist(), odds[:count], strict=True))
        for name, moves, count, odds in zip(known, *policy(states), strict=True)
    }
    tree, expected = game_tree(game), pyspiel.exploitability(pyspiel.load_game(theirs), table)
    assert gains(tree, tree.odds(policy)).mean() == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("name", "options", "theirs", "chance", "deals", "information_states", "observations"),
    [
        (EXAMPLES / "kuhn_poker.py", {}, "kuhn_poker", kuhn_chance, 6, 12, 12),
        ("leduc", {}, "leduc_poker", leduc_chance, 120, 936, 288),
        ("liars_dice", {"sides": 3}, "liars_dice(dice_sides=3)", dice_chance, 9, 192, 192),
    ],
    ids=["kuhn", "leduc", "liars_dice"],
)
def test_the_whole_tree_and_its_information_states_are_openspiels(
    name, options, theirs, chance, deals, information_states, observations
):
    game = load_game(name, **options)
    states, known = decisions(game, theirs, chance, deals)
    keys, seen = secrets.information_keys(game, states).tolist(), list(map(bytes, secrets.observations(game, states)))
    require_same_exploitability(game, theirs, states, known)
    known = list(zip(game.movers(states), known, strict=True))
    assert len(set(known)) == len(set(keys)) == len(set(zip(known, keys, seen, strict=True))) == information_states
    assert len(set(seen)) == observations


@pytest.mark.parametrize("dice", [1, 2])
def test_random_games_of_liars_dice_go_as_in_openspiel(dice):
    game, pick = load_game("liars_dice", dice=dice), random.Random(0)
    for seed in range(100):
        position, state = (
            Position.start(game, seed),
            pyspiel.load_game(f"liars_dice(numdice={dice})").new_initial_state(),
        )
        require_same_turn(position, follow(state, position, dice_chance))
        while not position.finished:
            move = pick.choice([*position.legal[:4], position.legal[-1]])
            assert position.name(move) == state.action_to_string(move).lower()
            state.apply_action(move)
            require_same_turn(position := position.play(move), state)


def test_in_liars_dice_for_three_only_the_bidder_and_the_caller_win_or_lose():
    start = Position.start(load_game("liars_dice", players=3), 0)
    assert start.after(f"1-{start.fields.dice[0, 0]} liar").returns == [1, -1, 0]
    assert (start.fields.dice != 6).any() and start.after("1-1 3-6 liar").returns == [0, -1, 1]


def goofspiel_games(players, cards, games):
    """Our state at each decision, and the prizes and bids that came before its round."""
    game, pick, found = load_game("goofspiel", players=players, cards=cards), random.Random(0), []
    for seed in range(games):
        position = Position.start(game, seed)
        state = pyspiel.load_game(f"goofspiel(players={players},num_cards={cards})").new_initial_state()
        while not position.finished:
            state.apply_action(position.fields.prize - 1)
            bids = [pick.choice(state.legal_actions(player)) for player in range(players)]
            for player, bid in enumerate(bids):
                assert (position.to_move, list(position.legal)) == (player, state.legal_actions(player))
                found.append((position.state, (player, state.history_str())))
                position = position.play(str(bid + 1))
            state.apply_actions(bids)
        assert state.is_terminal() and position.returns == pytest.approx(state.returns())
    return game, found


@pytest.mark.parametrize(("players", "cards", "games"), [(2, 13, 20), (3, 4, 400)])
def test_goofspiel_goes_as_in_openspiel_and_a_seat_knows_just_the_finished_rounds(players, cards, games):
    game, found = goofspiel_games(players, cards, games)
    states, known = np.stack([state for state, _ in found]), [history for _, history in found]
    keys, seen = secrets.information_keys(game, states).tolist(), list(map(bytes, secrets.observations(game, states)))
    assert len(set(known)) == len(set(keys)) == len(set(seen)) == len(set(zip(known, keys, seen, strict=True)))


def test_leduc_deals_all_its_cards_equally_often():
    env = VectorEnv(load_game("leduc"), 12_000)
    for _ in range(2):
        env.step(np.ones(env.games, int))
    fields = env.game.fields(env.states)
    deals = Counter(zip(*fields["card"].T, fields["board"], strict=True))
    assert len(deals) == 120 and sum((n - 100) ** 2 / 100 for n in deals.values()) < 173  # chi-squared, at 0.1%


def test_leduc_shows_the_cards_at_a_showdown_and_not_after_a_fold():
    start = Position.start(load_game("leduc"), 3)
    assert (start.fields.card.tolist(), start.fields.board, start.legal_names) == ([4, 2], -1, ["call", "raise"])
    assert "Player 1: [?]" in views.diagram(start.after("raise fold"), 1)
    assert "Player 1: [K♠]" in views.diagram(start.after("raise call call call"), 1)


@pytest.mark.parametrize(("double", "rock"), [(False, 1), (True, 2)])
def test_rock_paper_scissors_pays_as_its_table_says(double, rock):
    start = Position.start(load_game(EXAMPLES / "rock_paper_scissors.py", double_rock=double))
    table = [[start.after([first, second]).returns[0] for second in start.legal_names] for first in start.legal_names]
    assert (start.legal_names, table) == (["rock", "paper", "scissors"], [[0, -1, rock], [1, 0, -1], [-rock, 1, 0]])
