"""What self-play hands to the learner."""

import math

import numpy as np
import pytest
from toy_games import TOYS, FlatNet, random_net, tree

from polyzero import Position, load_game
from polyzero.envs import VectorEnv
from polyzero.runtime import batch
from polyzero.search.evaluators import Batched
from polyzero.search.searcher import Style
from polyzero.search.summary import empty_summary
from polyzero.selfplay.restarts import Restarts
from polyzero.selfplay.samples import LISTED_MOVES, sample_dtype
from polyzero.selfplay.worker import Job, SelfPlay, Worker
from polyzero.training.replay import Replay


class Fixed:
    """Weights that stand for any network."""

    version = 0

    def __init__(self, network):
        self.evaluator = lambda game: Batched(game, network)


def play(game, ticket=(0,), sims=16, decisions=400, network=None, rule="gumbel", discount=1.0, **changes):
    plan = {"games": 8, "horizon": 32, "wander": 0.0, "trace": 0.8, "hint": 0.0} | changes
    worker = Worker(game, SelfPlay(Style(rule, noise=1.0 if rule == "gumbel" else 0.25, discount=discount), **plan))
    return worker(Job(ticket, sims, decisions, math.inf), Fixed(network or FlatNet(game)))


def targets(game, samples):
    """The distinct value targets at each of a tree game's positions."""
    at = game.fields(samples["state"].copy())["at"]
    return {int(p): np.unique(samples["values"][at == p].round(4), axis=0).tolist() for p in np.unique(at)}


@pytest.mark.parametrize("rule", ["gumbel", "puct"])
def test_targets_credit_a_player_who_moves_again(rule):
    game = tree("extra_turn")
    assert targets(game, play(game, rule=rule, sims=200).samples) == {0: [[1, -1]], 1: [[1, -1]], 2: [[1, -1]]}


def test_targets_are_ordered_from_the_mover():
    game = tree("three")
    assert targets(game, play(game).samples) == {0: [[0.5, 0.5, -1]], 1: [[0.5, -1, 0.5]]}


def test_a_score_target_is_what_is_still_to_come_discounted():
    game = tree("patience")
    found = targets(game, play(game, sims=64, trace=1.0, discount=0.5).samples)
    assert found[2] == [[10], [10.5]]
    assert found[0] == [[5], [5.25]]


def test_a_random_move_does_not_spoil_the_target_before_it():
    game = tree("coin")
    experience = play(game, sims=64, wander=1.0, trace=1.0)
    assert set(experience.returns[:, 0]) == {0, 0.6, 1}
    assert 0.5 < experience.samples["values"][:, 0].min() < experience.samples["values"][:, 0].max() < 0.8


def test_restarted_games_give_samples_but_stay_out_of_the_figures():
    game = load_game("tic_tac_toe")
    whole, restarted = (play(game, decisions=800, restart=share) for share in (0.0, 1.0))
    assert len(whole.lengths) == whole.games > 50
    assert len(restarted.lengths) == 8 < whole.games < restarted.games
    starts = [(game.fields(one.samples["state"].copy())["ply"] == 0).mean() for one in (whole, restarted)]
    assert starts[1] < starts[0] / 2


def test_a_fork_is_an_open_move_where_the_net_was_wrong():
    game, rng = load_game("tic_tac_toe"), np.random.default_rng(0)
    judged, misjudged = (Position.start(game).after(moves) for moves in ("a1 b1 c1 a2 b3", "b2 a1 c3 c1 b1"))
    states, found = np.stack([judged.state, misjudged.state]), empty_summary(2, 2, game.max_legal)
    found.visits[:, :3], found.q[:] = 1, [0.95, 0.0, -0.95, 0.0, *[np.nan] * 5]
    found.moves[:, :4] = judged.legal, misjudged.legal
    restarts, env = Restarts(game, 1.0, rng), VectorEnv(game, 200)
    restarts.note(states, found, estimates=np.array([0.0, 0.9]))
    assert len(restarts.redirect(env, np.arange(200))) == 200
    late = game.fields(env.states)["ply"] == 6
    assert 0.6 < late.mean() < 0.9
    assert (env.states[late] == misjudged.play(misjudged.legal[1]).state).all()
    assert len(np.unique(env.states[~late], axis=0)) > 10


def test_a_long_game_is_sent_in_parts_and_its_timeout_is_counted():
    game = tree("cycle")
    assert len(play(game, horizon=4, decisions=32).samples) == 32
    experience = play(game, decisions=96)
    assert (experience.timeouts, experience.lengths.tolist()) == (8, [12] * 8)


def test_a_hint_draws_targets_toward_the_standing():
    game = load_game("reflexive_chess", breaks=0, fen="4k3/8/8/8/8/8/PPPPPPPP/RN2K3 w - - 0 1")
    plain, hinted = (play(game, sims=2, decisions=64, horizon=8, hint=hint).samples for hint in (0.0, 0.5))
    white = game.movers(plain["state"].copy()) == 0
    assert not plain["values"].any()
    assert hinted["values"][white, 0].mean() > 0.1 > -0.1 > hinted["values"][~white, 0].mean()


def test_tickets_decide_the_games():
    game = load_game("connect_four")
    first, again, other = (play(game, ticket).samples.tobytes() for ticket in [(0, 1, 1), (0, 1, 1), (0, 2, 1)])
    assert first == again != other


def test_symmetries_move_the_observation_the_legal_moves_and_the_policy_together():
    game = load_game("connect_four")
    position, sample = Position.start(game).after("1 1 2"), np.zeros(1, sample_dtype(game))
    sample["state"], sample["moves"], sample["policy"] = position.state, position.legal, [0, 0, 1, 0, 0, 0, 0]
    replay = Replay(game, 10, 1.0)
    replay.add(sample)
    drawn, expected = replay.draw(32, np.random.default_rng(0)), set()
    for moves, best in [("1 1 2", "3"), ("7 7 6", "5")]:
        image, seen = Position.start(game).after(moves), np.zeros((1, game.observation_size), np.float32)
        batch.observe(game.engine, game.encoding, image.state[None], seen)
        expected.add((seen.tobytes(), image.legal, image.parse(best)))
    rows = zip(drawn.observations, drawn.moves, drawn.policy, strict=True)
    assert {(seen.tobytes(), tuple(moves), moves[policy.argmax()]) for seen, moves, policy in rows} == expected


def test_thousands_of_moves_are_stored_sparsely_and_follow_the_symmetries():
    game = load_game(TOYS / "needle.py")
    samples = play(game, decisions=8).samples
    assert samples["moves"].shape == (8, LISTED_MOVES)
    replay = Replay(game, 10, 1.0)
    replay.add(samples)
    drawn = replay.draw(24, np.random.default_rng(0))
    marked = drawn.observations[:, :48].argmax(axis=1)
    assert drawn.moves[np.arange(24), drawn.policy.argmax(axis=1)].tolist() == (marked * 48 + 47 - marked).tolist()


def test_unlisted_moves_share_what_is_left_of_the_policy():
    game = load_game("gomoku")
    replay = Replay(game, 100, 1.0)
    replay.add(play(game, decisions=16, horizon=2, network=random_net(game)).samples)
    policy = replay.draw(8, np.random.default_rng(0)).policy
    assert (policy >= 0).sum(axis=1).min() >= 224
    assert policy.clip(0).sum(axis=1) == pytest.approx(1, abs=1e-4)


def test_the_replay_buffer_keeps_only_its_latest_samples():
    game = tree("coin")
    replay, samples = Replay(game, 10, 1.0), np.zeros(37, sample_dtype(game))
    samples["values"][:, 0] = range(37)
    for part in np.split(samples, [3, 30]):
        replay.add(part)
    assert replay.since(0)["values"][:, 0].tolist() == list(range(27, 37))
