from itertools import islice

import numpy as np
import pytest
from peers.exam import Exam
from solved_positions import identity, solved_lines

from polyzero import load_bot, load_game
from polyzero.search.solver import Solver


def written(tmp_path, game, count, avoid=()):
    lines = solved_lines(Solver(game, 0.05), 0.02, np.random.default_rng(0), avoid)
    (tmp_path / "solved.tsv").write_text("\n".join(islice(lines, count)))
    return Exam.read(game, str(tmp_path / "solved.tsv"))


@pytest.mark.parametrize("name", ["tic_tac_toe", "connect_four"])
def test_positions_are_written_even_where_the_start_is_out_of_reach(tmp_path, name):
    game = load_game(name)
    exam = written(tmp_path, game, 10)
    assert len(set(map(identity, exam.positions))) == 10
    assert all(0 < len(best) < len(position.legal) for position, best in zip(exam.positions, exam.answers, strict=True))


def test_perfect_play_scores_in_full_and_avoided_positions_stay_out(tmp_path):
    game = load_game("tic_tac_toe")
    first = written(tmp_path, game, 20)
    second = written(tmp_path, game, 20, avoid=first.positions)
    assert second.score(load_bot("perfect", game)) == 1
    assert not set(map(identity, first.positions)) & set(map(identity, second.positions))
