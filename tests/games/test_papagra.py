import numpy as np
import pytest
from hex_diagrams import group_sizes, own_planes, position_with, random_positions

from polyzero import load_game
from polyzero.errors import UserError
from polyzero.games.papagra import features
from polyzero.runtime import views
from polyzero.runtime.position import Position


def first_to_place(diagram, **fields):
    game, empty = load_game("papagra", side=3), np.array(diagram.split()) == "."
    return position_with(game, sizes=group_sizes(game, empty) * empty, **fields)


TWO_PAIRS = """
      . . #
     # # # .
    . . # . .
     . # . .
      # . .
"""


def test_a_pair_sets_the_record_and_is_marked():
    before = first_to_place(TWO_PAIRS)
    after = before.play("d1")
    assert (after.fields.record, after.fields.holds.tolist(), after.finished) == (2, [1, 0], False)
    assert np.flatnonzero(after.fields.record_cells).tolist() == [0, 1, 7, 8]
    assert views.events(before, after) == ["first record", "record of 2"]


def test_equalling_the_record_does_not_take_it():
    after = first_to_place(TWO_PAIRS, record=2, holds=[0, 1]).play("d1")
    assert after.fields.holds.tolist() == [0, 1]


def test_a_head_start_is_a_record_that_the_second_player_holds():
    position = Position.start(load_game("papagra", side=3, head_start=8))
    assert (position.fields.record, position.fields.holds.tolist()) == (8, [0, 1])
    assert position.play("a1").returns == [-1, 1]  # 18 cells are left, too few for a larger pair
    with pytest.raises(UserError, match="head_start=9"):
        load_game("papagra", side=3, head_start=9)


def test_scattered_stones_vary_the_start_and_leave_one_region():
    game = load_game("papagra", side=3, scatter=3)
    starts = {tuple(Position.start(game, seed=seed).fields.sizes.tolist()) for seed in range(200)}
    assert len(starts) > 50
    assert {tuple(sorted(sizes)) for sizes in starts} == {(0,) * n + (19 - n,) * (19 - n) for n in range(4)}
    with pytest.raises(UserError, match="scatter=2"):  # after the centre, every cell of the ring might cut it
        load_game("papagra", side=2, scatter=2)


def test_regions_of_one_size_must_also_have_one_shape():
    position = first_to_place("""
          . . .
         # # # #
        # # # # #
         . # # #
          . . .
    """)
    assert position.play("e3").fields.record == 0
    assert position.play("d1").fields.record == 3


def test_one_stone_can_cut_a_region_into_a_mirrored_pair_that_ends_the_game():
    after = first_to_place(
        """
          # # #
         . # # .
        . . . . .
         # # # #
          # # #
        """,
        record=1,
        holds=[0, 1],
    ).play("c3")
    assert (after.fields.record, after.returns, views.ending(after)) == (3, [1, -1], "record")


def test_with_no_holder_the_game_is_a_draw():
    after = first_to_place(". . .  # # # #  # # # # #  # # # #  # # #").play("a1")
    assert (after.finished, after.returns, views.ending(after)) == (True, [0, 0], "no pair")


def test_the_network_sees_the_record_that_each_move_sets_and_gives_away():
    for position in random_positions(load_game("papagra", side=3), 12):
        planes = own_planes(position)
        for move in position.legal:
            after = position.play(move)
            replies = [after.play(reply) for reply in after.legal]
            assert planes[features.SETS_RECORD, move] == (after.fields.record > position.fields.record)
            assert planes[features.ENDS, move] == after.finished
            assert planes[features.GIVES_RECORD, move] == any(r.fields.record > after.fields.record for r in replies)
            assert planes[features.LOSES, move] == any(p.returns[position.to_move] < 0 for p in [after, *replies])
