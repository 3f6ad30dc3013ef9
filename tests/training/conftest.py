import pytest

import polyzero


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """`polyzero.train` for a few steps of tic-tac-toe, in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    small = {"search.sims": 4, "selfplay.games": 16, "learner.batch": 16, "learner.reuse": 8}

    def train(run="r", game="tic_tac_toe", **keys):
        return polyzero.train(game, run=run, **{"steps": 4, "workers": 0, "evaluation": 0, **small, **keys})

    return train
