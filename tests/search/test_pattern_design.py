"""What is chosen for a game's pattern net, and what becomes of a bot whose description does not fit."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest

from polyzero import UserError, kit, load_bot, load_game
from polyzero.files import bundled
from polyzero.network.patterns.codes import Coding, find_coding
from polyzero.network.patterns.layout import Design, design_for, lay_out

THREE_CODES = Coding((0, 1), (0.5, 0.5), (0, 1, 2, 1))


def codes_of(coding, planes):
    tests = zip(coding.planes, coding.levels, strict=True)
    bits = sum((planes[:, plane] * np.sign(level) > abs(level)) << bit for bit, (plane, level) in enumerate(tests))
    return np.take(coding.codes, bits)


def test_each_kind_of_piece_gets_a_code_however_rare_and_however_it_is_shown():
    pieces = np.random.default_rng(0).choice([0, 1, -1, 2, -2], (50, 1, 40), p=[0.6, 0.199, 0.199, 0.001, 0.001])
    codes = codes_of(find_coding(pieces.astype("f") / 2, range(1), [], most=3), pieces / 2)
    pairs = set(zip(pieces.ravel(), codes.ravel(), strict=True))
    assert len(pairs) == len(set(codes.ravel())) == 5
    assert (0, 0) in pairs


def test_other_planes_refine_the_codes_by_how_much_they_tell_and_within_the_limit():
    rng = np.random.default_rng(0)
    stones, telling, lopsided = (rng.random((50, 40)) < share for share in (0.3, 0.5, 0.2))
    planes = np.stack([stones, lopsided & ~stones, stones, telling & ~stones], axis=1).astype("f")
    assert find_coding(planes, range(1), [range(4)], most=3).planes == (0, 3)
    assert find_coding(planes, range(1), [range(4)], most=5).planes == (0, 3, 1)


@pytest.mark.parametrize(
    ("board", "lines", "patches"),
    [(kit.square_board(7, 6), 69 + 4, 30), (kit.hex_board(3), 12 + 6, 30)],  # whole lines of three are added
)
def test_patterns_cover_every_line_and_patch_of_the_board(board, lines, patches):
    cells = lay_out(Design(THREE_CODES, 4), board).cells
    patterns = {frozenset(pattern) - {board.cells} for pattern in cells.tolist()}
    straight = [np.linalg.matrix_rank(np.diff(board.centres[list(pattern)], axis=0), 1e-6) == 1 for pattern in patterns]
    assert (len(cells), sum(straight)) == (lines + patches, lines)
    for symmetry in board.symmetries:
        assert {frozenset(symmetry[list(pattern)].tolist()) for pattern in patterns} == patterns


def test_a_large_board_gets_longer_patterns_over_coarser_codes():
    designs = [design_for(load_game(name)) for name in ("connect_four", "gomoku")]
    assert [(design.coding.count, design.span) for design in designs] == [(6, 4), (3, 6)]


@pytest.mark.parametrize(
    "change",
    [
        {"span": 3},
        {"span": 60},
        {"coding": {"planes": [0, 999], "levels": [0.5, 0.5], "codes": [0, 1, 2, 1]}},
        {"coding": {"planes": [0, 1], "levels": [0.5, 0.5], "codes": [0, 1, -7, 1]}},
        {"coding": {"planes": [0, 1], "levels": [0.5, 0.5], "codes": [0, 1]}},
        {"coding": None},
    ],
)
def test_a_design_that_does_not_fit_is_refused_before_compiled_code_sees_it(tmp_path: Path, change):
    model = onnx.load(bundled("checkpoints") / "tic_tac_toe.onnx")
    about = json.loads(model.metadata_props[0].value)
    about["net"]["design"] |= change
    model.metadata_props[0].value = json.dumps(about)
    onnx.save(model, tmp_path / "bot.onnx")
    with pytest.raises(UserError, match="description"):
        load_bot(tmp_path / "bot.onnx")
