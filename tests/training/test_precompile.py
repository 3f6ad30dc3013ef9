import time

import numba

import polyzero
from polyzero.training import precompile


def test_a_part_is_cached_only_if_it_compiles_nothing():
    function = numba.njit(lambda: 1)
    assert not precompile._is_cached(lambda game: function(), None)
    assert not function.signatures
    function()
    assert precompile._is_cached(lambda game: function(), None)


def test_compiling_takes_nothing_from_the_minutes(tmp_path, monkeypatch):
    monkeypatch.setattr(precompile, "_is_cached", lambda part, game: False)
    monkeypatch.setattr(precompile, "cores", lambda: 1)
    monkeypatch.setattr(precompile, "_OPEN_PARTS", (*precompile._OPEN_PARTS, lambda game: time.sleep(5)))
    run = polyzero.train("tic_tac_toe", run=tmp_path / "run", minutes=0.08, workers=0, evaluation=0)
    assert run.steps > 0
