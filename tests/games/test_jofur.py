"""Jofur's options, and what holds throughout its games."""

from copy import deepcopy
from functools import cache
from itertools import product

import numpy as np
import pytest

from polyzero import load_game
from polyzero.envs import VectorEnv
from polyzero.errors import UserError
from polyzero.games import jofur
from polyzero.games.jofur import actions, disks, stacks
from polyzero.games.jofur.disks import Disk
from polyzero.jit.random import Rng, streams
from polyzero.runtime import batch, layout, views
from polyzero.runtime.plain import unpack
from polyzero.runtime.position import Position


def builder_moves(env, stream):
    game, chosen = env.game, np.zeros(env.games, np.int64)
    moves, spare = np.zeros(game.max_legal, np.int32), np.zeros(game.dtype.itemsize, np.uint8)
    batch.greedy(game.engine, env.states, stream, moves, spare, chosen)
    return np.where(env.legal_counts > 0, chosen, batch.SKIP)


@cache
def visited(hidden=True):
    """A game, and states from play that is part random and part building, so that powers come into it."""
    game = load_game("jofur", hidden=hidden, disks="standard,2+0N")
    env, rng, stream, states = VectorEnv(game, 32, seed=1), np.random.default_rng(1), streams(1), []
    for _ in range(120):
        env.step(np.where(rng.random(env.games) < 0.6, env.random_moves(rng), builder_moves(env, stream)))
        states.append(env.states.copy())
    return game, np.concatenate(states)


def legal_in(game, states):
    moves, counts = np.zeros((len(states), game.max_legal), np.int32), np.zeros(len(states), np.int64)
    batch.legal(game.engine, states, moves, counts)
    return moves, counts


def observed(game, states):
    out = np.zeros((len(states), game.observation_size), np.float32)
    batch.observe(game.engine, game.encoding, states, out)
    return out


def uncompiled_start(**options):
    """Other numbers of players run as plain Python here, which spares a compile for each."""
    game = load_game("jofur", **options)
    state, rng = unpack(layout.blank_state(game.spec), game.dtype), Rng(streams(0))
    jofur.start(game.rules, state, rng)
    return game, state, rng


@pytest.mark.parametrize(
    ("players", "size", "counts"), [(2, 8, [7, 5, 5, 5, 7]), (3, 10, [10, 7, 7, 7, 10]), (4, 10, [13, 9, 9, 9, 13])]
)
def test_the_set_up_has_face_down_disks_and_lone_team_disks(players, size, counts):
    game, state, _ = uncompiled_start(players=players)
    assert game.cells == size**2 and state.actions == 1
    assert list((state.faces == disks.FACE_DOWN).sum(axis=0)) == counts
    assert [stacks.total_height(state, player) for player in range(players)] == [3] * players


def test_the_standard_set_has_each_power_but_n_and_plain_disks_worth_1_2_3():
    found = disks.read_disks(["standard"], 2)
    assert sorted(disk.power for disk in found.elements() if disk.power) == sorted("RBJFMAIESGHV")
    assert sorted(disk.points for disk in found.elements() if disk.level == 5 and not disk.power) == [1, 1, 2, 2, 3]


def test_disks_can_be_added_in_any_letter_case():
    added = disks.read_disks(["Standard", "2+0n", "5-2X3"], 2) - disks.read_disks(["standard"], 2)
    assert added == {Disk(2, 0, "N"): 1, Disk(5, -2): 3}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 5}, "game.players=5"),
        ({"size": 14}, "nearest valid value is 13"),
        ({"size": 4, "players": 4}, "game.size=4.*nearest valid value is 5"),
        ({"rounds": 0}, "game.rounds=0"),
        ({"short_turns": -1}, "game.short_turns=-1"),
        ({"head_start": 8}, "game.head_start=8"),
        ({"disks": "standard,2N"}, "game.disks=2N: write"),
        ({"disks": "standard,6+1"}, "level is from 1 to 5"),
        ({"disks": "standard,1+10"}, "points are from -9 to"),
        ({"disks": "standard,1+1Q"}, "no power Q"),
        ({"disks": "2+0N"}, "disks of level 1, not 0"),
        ({"disks": "standard,1+1x999"}, "disks of level 1, not 1006"),
        ({"disks": [f"{level}{points:+}" for level in range(1, 6) for points in range(-6, 6)]}, "at most 58"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(UserError, match=message):
        load_game("jofur", **options)


@pytest.mark.parametrize("hidden", [True, False])
def test_disks_are_conserved_and_stacks_stay_ordered(hidden):
    game, states = visited(hidden)
    fields, rules, levels = game.fields(states), game.rules, np.arange(1, 6)
    faces = fields["faces"]  # [states, cells, levels]
    for face in np.flatnonzero(rules.supply):
        shown = (faces[:, :, rules.level[face] - 1] == face).sum(axis=1)
        assert (shown + fields["unseen"][:, face] == rules.supply[face]).all()
    assert ((faces == disks.FACE_DOWN).sum(axis=1) == fields["unseen"] @ (rules.level[:, None] == levels)).all()
    assert ((faces != disks.NO_DISK).sum(axis=1) == [7, 8, 7, 7, 7]).all()
    assert (((faces != disks.NO_DISK) * levels).max(axis=2) == fields["top"]).all()
    for player in range(2):
        team = faces == disks.TEAM + player
        assert (team.sum(axis=1) == [0, 1, 1, 1, 0]).all()
        assert (team.sum(axis=2) == (fields["owner"] == player)).all()
    face_down = (faces == disks.FACE_DOWN).any(axis=2)
    assert not face_down[fields["owner"] >= 0].any() and face_down.any() == hidden


def test_a_face_is_drawn_in_proportion_to_the_unseen_disks():
    game, start, rng = uncompiled_start()
    cell, drawn = np.flatnonzero(start.faces[:, 4])[0], []
    for _ in range(700):
        state = deepcopy(start)
        stacks.turn_up(game.rules, state, cell, rng)
        drawn.append(state.faces[cell, 4])
    expected = 100 * game.rules.supply * (game.rules.level == 5)
    assert np.abs(np.bincount(drawn, minlength=disks.FACES) - expected).max() < 40


def test_symmetries_commute_with_the_rules_and_the_observation():
    game, states = visited()
    states, engine, rng = states[::7].copy(), game.engine, np.random.default_rng(0)
    moves, counts = legal_in(game, states)
    chosen = moves[np.arange(len(states)), rng.integers(counts)].astype(np.int64)
    after, seen, split = states.copy(), observed(game, states), game.encoding.planes * game.cells
    batch.step(engine, after, streams(range(len(states))), moves.copy(), counts.copy(), chosen)
    for sources, images, cells in zip(engine.byte_sources, engine.move_images, game.spec.symmetries, strict=True):
        turned = np.ascontiguousarray(states[:, sources])
        planes, numbers = np.split(observed(game, turned), [split], axis=1)
        assert (planes.reshape(len(states), -1, game.cells)[..., cells].reshape(-1, split) == seen[:, :split]).all()
        assert (numbers == seen[:, split:]).all()
        turned_moves, turned_counts = legal_in(game, turned)
        for row, count in enumerate(counts):
            assert set(turned_moves[row, : turned_counts[row]]) == set(images[moves[row, :count]])
        played = images[chosen].astype(np.int64)
        batch.step(engine, turned, streams(range(len(states))), turned_moves, turned_counts, played)
        assert (turned == after[:, sources]).all()


def test_positions_that_differ_look_different():
    game, states = visited()
    moves, counts = legal_in(game, states[-1:])
    siblings = np.tile(states[-1], (counts[0], 1))
    chosen = moves[0, : counts[0]].astype(np.int64)
    batch.step(game.engine, siblings, streams(range(counts[0])), *legal_in(game, siblings), chosen)
    states = np.concatenate([states, siblings[~game.fields(siblings)["over"]]])
    positions = {row.tobytes() for row in states[:, game.engine.key_bytes]}
    assert len({row.tobytes() for row in observed(game, states)}) == len(positions)


def actions_by_turn(**options):
    """Red's and Blue's actions in three rounds, in which each has a jofur with points for more than one."""
    game, state, _ = uncompiled_start(hidden=False, **options)
    worth_two = np.flatnonzero((game.rules.level == 2) & (game.rules.points == 2))[0]
    for cell in np.flatnonzero(state.owner >= 0):
        stacks.put(state, cell, 2, worth_two)
    found = []
    for state.round, state.player in product(range(3), range(2)):
        actions.begin_turn(game.rules, state)
        found.append(state.actions)
    return found


def test_the_handicaps_change_only_their_own_turns():
    assert actions_by_turn() == [3, 3, 3, 3, 3, 3]
    assert actions_by_turn(short_turns=2) == [1, 3, 1, 3, 3, 3]
    assert actions_by_turn(head_start=4) == [3, 7, 3, 3, 3, 3]


@pytest.mark.parametrize("players", [3, 4])
def test_more_players_take_turns_and_standings_sum_to_zero(players):
    game, state, rng = uncompiled_start(players=players, rounds=4, size=6)
    movers = []
    while not state.over:
        moves = []
        jofur.legal(game.rules, state, moves)
        assert len(set(moves)) == len(moves) <= game.max_legal
        movers.append(state.player)
        jofur.play(game.rules, state, moves[rng.integers(len(moves))], rng)
    standings = [jofur.standing(game.rules, state, player) for player in range(players)]
    assert list(dict.fromkeys(movers)) == list(range(players)) and state.timeout
    assert any(standings) and sum(standings) == pytest.approx(0) and sum(state.returns) == pytest.approx(0)


def test_plain_python_observes_what_compiled_code_does():
    game, states = visited()
    states, spec = states[::200].copy(), game.spec
    first = (game.encoding.planes - spec.planes) * game.cells
    for state, compiled in zip(states, observed(game, states), strict=True):
        planes, numbers = np.zeros((spec.planes, game.cells), np.float32), np.zeros(spec.numbers, np.float32)
        jofur.observe(game.rules, unpack(state, game.dtype), planes, numbers)
        assert np.append(planes, numbers) == pytest.approx(compiled[first:][: planes.size + numbers.size], abs=1e-6)


def test_the_builder_finishes_nearly_every_game_in_about_five_rounds():
    env, stream = VectorEnv(load_game("jofur"), 100, auto_reset=False), streams(0)
    while env.legal_counts.any():
        env.step(builder_moves(env, stream))
    fields = env.game.fields(env.states)
    assert fields["timeout"].sum() <= 3
    assert 4.5 < (fields["round"][~fields["timeout"]] + 1).mean() < 6


def test_every_action_has_its_own_name_and_can_be_clicked():
    position = Position.start(load_game("jofur"), 3)
    scene = views.scene(position)
    assert len(set(position.legal_names)) == len(position.legal)
    for move, name in zip(position.legal, position.legal_names, strict=True):
        clicks = views.clicks(position, move)
        assert clicks == (() if name == "end" else (name[:2], name[3:])) and set(clicks) <= set(scene.targets)
    assert "1 action left" in scene.prompt and "Round 1 of 20" in views.diagram(position)
