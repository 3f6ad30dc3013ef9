import json
import re
from html import unescape
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy

import polyzero
from polyzero import Position, load_bot, load_game
from polyzero.bots.locate import checkpoints
from polyzero.errors import UserError
from polyzero.reports import strengths
from polyzero.reports.measures import depth, secrecy
from polyzero.search.evaluators import Batched
from polyzero.selfplay import actors
from polyzero.selfplay.sampling import Sampler, Sampling
from polyzero.tournaments.clock import Clock
from polyzero.training import responses
from polyzero.training.trainer import Trainer

EXAMPLES, SPIES = Path(__file__).parents[2] / "examples", Path(__file__).parent / "spies.py"
KUHN, ROCK = EXAMPLES / "kuhn_poker.py", EXAMPLES / "rock_paper_scissors.py"


def train(game, run, **keys):
    return polyzero.train(game, run=run, **{"workers": 0, "evaluation": 0, "net.width": 16, **keys})


@pytest.fixture(scope="module")
def kuhn(tmp_path_factory):
    return train(KUHN, tmp_path_factory.mktemp("kuhn") / "run", steps=300, selfplay={"games": 1024})


@pytest.fixture
def few_games(monkeypatch, tmp_path):
    """Counts end each measurement long before its time does, so a busy machine changes nothing."""
    monkeypatch.chdir(tmp_path)
    for module, name, count in [
        (strengths, "MOST_GAMES", 30),
        (depth, "_MOST_ROUNDS", 10),
        (secrecy, "_MOST_DEALS", 1000),
        (secrecy, "_MOST_STEPS", 80),
        (responses, "_MOST_DEALS", 2000),
    ]:
        monkeypatch.setattr(module, name, count)


def test_a_bot_learns_to_bluff_in_kuhn_poker(kuhn):
    game = load_game(KUHN)
    bot, deals = load_bot(kuhn, game), [Position.start(game, seed).after("pass") for seed in range(40)]
    bets = {(deal.fields.card[1], round(bot.policy(deal)["bet"], 5)) for deal in deals}
    (_, jack), (_, queen), (_, king) = sorted(bets)  # one each, whatever the other's card
    assert 0.2 < jack < 0.5 and queen < 0.2 and king > 0.9
    assert polyzero.solve(game, bot=kuhn).exploitability < 0.03


def test_the_bot_draws_its_moves_by_its_policy(kuhn):
    bot = load_bot(kuhn, KUHN, sims=100)
    jack = next(deal for seed in range(40) if (deal := Position.start(bot.game, seed)).fields.card[1] == 1).after(
        "pass"
    )
    assert bot.choose(np.tile(jack.state, (10_000, 1))).mean() == pytest.approx(bot.policy(jack)["bet"], abs=0.02)
    assert {move.name: move.prior for move in bot.analyze(jack).moves} == bot.policy(jack)
    with pytest.raises(UserError, match="Leave out @5"):
        load_bot(f"{kuhn}@5", KUHN)


def test_rock_that_pays_double_is_played_a_quarter_of_the_time(tmp_path):
    game = load_game(ROCK, double_rock=True)
    bot, start = (
        load_bot(train(game, tmp_path / "run", steps=400, selfplay={"games": 1024}), game),
        Position.start(game),
    )
    for position in (start, start.after("rock")):
        assert bot.policy(position) == pytest.approx({"rock": 0.25, "paper": 0.5, "scissors": 0.25}, abs=0.02)


def test_gains_are_those_of_the_policy_and_not_of_its_random_moves():
    """Both seats always bet. So a first pass is met by a bet and then called, and no move changes the stake of 2."""
    game = load_game(KUHN)
    always_bet = Batched(game, lambda seen: (np.tile([0.0, 30.0], (len(seen), 1)), np.zeros((len(seen), 2))))
    played = Sampler(game, Sampling(100_000, wander=0.5, trace=1.0)).play(always_bet, np.random.default_rng(0))
    first = played.samples[np.argsort(played.samples["values"][:3, 0])]
    assert first["gains"] == pytest.approx(np.array([[-2, -2], [0, 0], [2, 2]]), abs=0.15)
    assert first["values"] == pytest.approx(np.array([[-2, 2], [0, 0], [2, -2]]), abs=0.1)


def test_a_run_with_teams_repeats_and_continues_with_all_its_state(tmp_path, monkeypatch):
    def tensors(run):
        return safetensors.numpy.load_file(checkpoints(Path(run))[-1] / "training.safetensors")

    def same(one, other):
        return one.keys() == other.keys() and all(np.array_equal(one[name], other[name]) for name in one)

    first, twin = (train(SPIES, tmp_path / name, steps=3, selfplay={"games": 32}) for name in "ab")
    saved, restored, original = tensors(first), [], Trainer.train
    assert same(saved, tensors(twin)) and {name.partition("/")[0] for name in saved} >= {"magnet", "soap", "average"}
    monkeypatch.setattr(
        Trainer, "train", lambda self, *rest: restored.append(self._learner.state()) or original(self, *rest)
    )
    later = train(SPIES, first, steps=2, closing={"games": 4})
    assert same(saved, restored[0]) and (later.steps, later.games) == (5, 5 * 32)
    assert later.results[0].games == 4 and not same(saved, tensors(first))


def test_the_learner_waits_for_all_workers_of_a_round_but_not_for_one_that_hangs(monkeypatch):
    pool, clock = SimpleNamespace(workers=2), SimpleNamespace()
    rounds = actors.InRounds(pool)
    monkeypatch.setattr(actors, "time", clock)

    def at(seconds, answers, resting):
        clock.monotonic, pool.collect, pool.resting, pool.room = lambda: seconds, lambda _: answers, resting, resting
        return rounds.collect(timeout=1), rounds.room

    assert [at(0, [], 0), at(1, ["a"], 1), at(2, ["b"], 2)] == [([], 0), ([], 0), (["a", "b"], 2)]
    assert [at(10, [], 0), at(11, ["c"], 1), at(13, [], 1), at(14, [], 1)] == [([], 0)] * 3 + [(["c"], 1)]
    assert [at(20, ["late"], 1), at(20, ["d"], 2)] == [([], 0), (["late", "d"], 2)]


def test_keys_for_a_search_are_not_ignored_in_silence(tmp_path, caplog):
    train(KUHN, tmp_path / "run", steps=1, search={"sims": 7})
    assert "nothing reads search.sims" in caplog.text
    with pytest.raises(UserError, match="no targets for a loss"):
        train(KUHN, tmp_path / "other", steps=1, loss=lambda batch: batch.terms)


def test_a_trained_response_comes_near_the_exact_one_from_below(few_games):
    gain = responses.response_gain(load_bot("random", KUHN), None, Clock.of(600), 0, steps=60)
    assert gain.low < 11 / 24 and gain.mean > 0.38


def test_a_report_judges_luck_secrets_and_its_bot_and_replays_each_view(kuhn, few_games):
    found = polyzero.report(KUHN, bot=kuhn, workers=0)
    figures = found.secrecy
    assert (found.verdict, found.settled, figures.exact) == ("level", True, True)
    assert figures.value == pytest.approx(-1 / 18, abs=1e-3) and 0.5 < figures.deal.low < figures.deal.high < 1
    assert figures.exploitability.mean == pytest.approx(polyzero.solve(KUHN, bot=kuhn).exploitability)
    assert figures.secrets_worth.low > figures.exploitability.mean + 0.1
    assert "nearly level" in found.headline and "An honest response" not in found.text
    worth = {one.name: one.effect.mean for one in found.worth}
    assert worth["card = king"] > worth["card = queen"] > 0
    page = Path(found.page).read_text("utf-8")
    assert "simulation" not in page
    face_up, seats = (json.loads(unescape(re.search(f"data-{n}='(.*?)'", page)[1])) for n in ("frames", "views"))
    assert len({tuple(frames[0]["shapes"]) for frames in (face_up, *seats)}) == 3


def test_a_report_warns_of_a_bot_that_a_trained_response_exploits(few_games):
    weak = train(KUHN, "weak", steps=1)
    found = polyzero.report(KUHN, bot=weak, workers=0, solver=False)
    assert not found.secrecy.exact and not found.settled and "a lower bound" in found.text
    assert "exploitable" in [warning.kind for warning in found.warnings]
