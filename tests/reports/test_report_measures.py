from collections import Counter
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from polyzero import Position, load_game
from polyzero.bots.specs import PlayerSpec
from polyzero.reports.comparison import fairest
from polyzero.reports.intervals import Clusters, difference
from polyzero.reports.measures import exact
from polyzero.reports.measures.cells import cells
from polyzero.reports.measures.depth import Depth, Duel
from polyzero.reports.measures.events import what_matters
from polyzero.reports.measures.exact import solving
from polyzero.reports.measures.fairness import level
from polyzero.reports.measures.first_moves import FirstMove
from polyzero.reports.measures.shape import low_point
from polyzero.reports.measures.trend import trend
from polyzero.reports.measures.warnings import warnings
from polyzero.reports.measures.worth import worths
from polyzero.reports.population import Population, search_player
from polyzero.reports.self_play import MARGIN, Games, NearBest, SelfPlay, canonical, near_best, seating, self_play
from polyzero.reports.strengths import deep_sims, described, rising_strengths
from polyzero.reports.trajectories import Trajectory
from polyzero.reports.units import NUMBER, Unit
from polyzero.search.summary import empty_summary
from polyzero.tournaments.clock import Clock
from polyzero.tournaments.statistics import Estimate

WON = Duel(32, "random", Estimate(0.9, 0.8, 1.0, 100), None, None)
STRONG = Depth(WON, WON, [], None, {})
GAME = load_game("tic_tac_toe")


def level_of(results, repeated=False, timeouts=False, bots=1):
    """A level of a game for two, from the first seat's results. The games' moves only tell them apart."""
    count = len(results)
    moves = [np.array([0, 1, *([] if repeated else np.unravel_index(n, [9] * 4))]) for n in range(count)]
    seats, returns = seating(bots, 2, np.arange(count)), np.outer(results, [1.0, -1.0])
    return level(GAME, Games(8, MARGIN, False, 1.0, moves, seats, returns, np.full(count, timeouts), []))


def results(wins=0, draws=0, losses=0):
    return np.random.default_rng(0).permutation([1] * wins + [0] * draws + [-1] * losses)


def opening(value):
    return [FirstMove("a1", 0, 0, value, value, value, False, 100, True)]


def apart(count):
    return Clusters(np.arange(count), np.zeros((count, 1), int))


def played(returns, events, outlook=None):
    events = list(map(Counter, events))
    return Trajectory(0, np.zeros(10), None, np.array(returns, float), outlook, 1.0, events, "", *[None] * 4, [0, 1])


@pytest.mark.parametrize(
    ("counts", "verdict", "favoured"),
    [
        ((70, 0, 30), "favoured", 0),
        ((30, 0, 70), "favoured", 1),
        ((500, 0, 500), "level", None),
        ((2650, 0, 2350), "level", None),  # clear, but too small to matter
        ((10, 0, 10), "unclear", None),
        ((0, 50, 0), "draw", None),
        ((40, 160, 0), "draw", None),
    ],
)
def test_the_verdict_claims_only_what_the_games_show(counts, verdict, favoured):
    found = level_of(results(*counts))
    assert (found.verdict, found.favoured) == (verdict, favoured)


def test_timeouts_are_not_draws():
    found = level_of([0] * 50, timeouts=True)
    assert (found.verdict, found.draws.mean) == ("timeouts", 0)
    assert warnings([found], STRONG, []) == ["timeouts"]


def test_one_game_played_many_times_proves_nothing_and_draws_a_warning():
    found = level_of([1] * 500, repeated=True)
    assert found.verdict == "unclear" and found.seats[0].low < 0
    assert warnings([found], STRONG, []) == ["alike"]


def test_repeating_every_game_does_not_narrow_an_interval():
    values = np.array([1.0] * 15 + [-1.0] * 5)
    once, often = apart(20).mean(values), apart(20)[np.tile(np.arange(20), 50)].mean(np.tile(values, 50))
    assert often.low <= once.low + 1e-9 and often.high >= once.high - 1e-9


@pytest.mark.parametrize(("bots", "spread"), [(4, 0.08), (4, 0.25), (3, 0.15), (8, 0.15)])
def test_intervals_hold_the_mean_over_all_bots_that_might_have_been_trained(bots, spread):
    rng, seats, held = np.random.default_rng(0), seating(bots, 2, np.arange(288)), []
    for _ in range(400):
        as_first, as_second = rng.normal(0, spread, (2, bots))
        edge = as_first[seats[:, 0]] - as_second[seats[:, 1]]
        figure = Clusters(np.arange(len(seats)), seats).mean(np.where(rng.uniform(-1, 1, len(seats)) < edge, 1, -1))
        held.append(figure.low <= 0 <= figure.high)
    assert 0.93 < np.mean(held) < 0.995


def test_a_bot_that_is_only_stronger_does_not_widen_the_seats_interval():
    seats, strength = seating(4, 2, np.arange(320)), np.array([0.3, 0.1, -0.1, -0.3])
    values = strength[seats[:, 0]] - strength[seats[:, 1]]
    assert Clusters(np.arange(320), seats).mean(values) == apart(320).mean(values)


def test_every_bot_meets_every_bot_from_both_seats_equally_often():
    assert Counter(map(tuple, seating(3, 2, np.arange(18), shift=2))) == {(a, b): 2 for a in range(3) for b in range(3)}


@pytest.mark.parametrize(("sims", "games"), [(32, 400), (256, 400), (1024, 200), (8192, 100), (32768, 100)])
def test_games_are_given_up_for_strength_only_where_the_search_is_deep(sims, games):
    assert deep_sims(sims * games) == sims


class Simulated:
    """Workers whose games take a time in step with the simulations, on a clock of their own."""

    size = 1

    def __init__(self, monkeypatch):
        self.now = 0.0
        monkeypatch.setattr("polyzero.tournaments.clock.time", SimpleNamespace(time=self.time, monotonic=self.time))

    def time(self):
        return self.now

    def share(self, jobs, clock):
        (asked,) = (job.args[-1] for job in jobs)
        each = 1e-4 * (asked.sims + 1)
        count = min(asked.games, int(clock.left / each))
        self.now += count * each
        moves = [np.array(np.unravel_index(n, [9] * 4)) for n in range(count)]
        results = moves, seating(len(asked.bots), 2, np.arange(count)), np.zeros((count, 2)), np.zeros(count, bool)
        return [[Games(asked.sims, MARGIN, False, count * each, *results, [], asked.replayed)]]


def test_several_bots_end_on_a_deep_level_and_the_game_is_described_by_a_broad_one(monkeypatch):
    workers, bot = Simulated(monkeypatch), PlayerSpec.parse("bot", "mcts:1")
    lone, several = (rising_strengths([Population(GAME, [bot] * n)], None, workers, Clock.of(120))[0] for n in (1, 4))
    assert described(lone) is lone[-1] and len(lone[-1]) >= 400
    assert several[-1].sims >= 8 * lone[-1].sims and len(several[-1]) >= 64
    assert described(several) is several[-2] and len(several[-2]) >= 400


def test_games_do_not_share_the_luck_of_one_search_by_rollouts():
    bot = PlayerSpec.parse("bot", "mcts:9")
    player = NearBest(search_player(GAME, bot, 9, 0), SelfPlay([bot], 9, 1, 9), {})
    assert len(set(player.choose(np.tile(Position.start(GAME).state, (50, 1))))) > 3


def test_mirror_images_are_one_game():
    assert canonical(GAME, np.array([0, 1])) == canonical(GAME, np.array([8, 5])) != canonical(GAME, np.array([0, 4]))


@pytest.mark.parametrize(
    ("levels", "bots", "value", "expected"),
    [
        ([(180, 0, 20), (195, 0, 5)], 4, 0.8, "settled"),
        ([(180, 0, 20), (195, 0, 5)], 1, 0.8, "open"),  # another bot may differ
        ([(180, 0, 20), (195, 0, 5)], 4, 0.1, "open"),  # the search does not expect it
        ([(260, 0, 140), (260, 0, 140)], 4, 0.8, "open"),  # without chance, 65% is not where play ends up
        ([(70, 0, 130), (130, 0, 70)], 4, 0.8, "moving"),
        ([(20, 160, 20), (0, 200, 0), (0, 200, 0)], 4, 0.0, "open"),  # a win may hide behind draws
        ([(1, 199, 0), (0, 200, 0), (0, 200, 0)], 4, 0.0, "settled"),
    ],
)
def test_a_verdict_is_settled_only_when_play_has_nowhere_to_go(levels, bots, value, expected):
    assert trend(GAME, [level_of(results(*counts), bots=bots) for counts in levels], opening(value)) == expected


@pytest.mark.parametrize(
    ("variants", "expected"),
    [
        ([(150, 0, 50), (100, 0, 100)], 1),
        ([(100, 0, 100), (104, 0, 96)], None),
        ([(0, 200, 0), (120, 0, 80)], 1),  # draws are not fairness
        ([(0, 200, 0), (200, 0, 0)], None),
        ([(100, 0, 100, "forced"), (125, 0, 75)], 1),  # a proof outranks even play
        ([(100, 0, 100, "forced"), (0, 200, 0)], None),
    ],
)
def test_the_fairest_variant_is_named_only_if_it_can_be_told(variants, expected):
    studies = [SimpleNamespace(top=level_of(results(*v[:3])), forced_win="forced" in v, warnings=[]) for v in variants]
    assert fairest([GAME] * len(studies), studies) == expected


@pytest.mark.parametrize(("gain", "low", "expected"), [(400, 100, "moving"), (400, -9, "settled"), (40, 9, "settled")])
def test_a_score_has_not_settled_while_thought_clearly_adds_to_it(gain, low, expected):
    alone = replace(level_of(results(9, 0, 9), bots=3), verdict="alone", seats=[Estimate(6000, 5000, 7000, 300)])
    assert trend(load_game("smash_pacman"), [alone, alone], [], Estimate(gain, low, 2 * gain - low, 300)) == expected


def test_a_bot_that_beats_no_baseline_is_doubted():
    even = replace(WON, edge=Estimate(0.1, -0.1, 0.3, 100))
    assert warnings([level_of([1, -1] * 500)], Depth(even, even, [], None, {}), []) == ["random", "rollouts"]


def test_a_short_match_that_the_bot_led_is_not_called_a_weakness():
    short = replace(WON, edge=Estimate(1.0, -0.3, 1.0, 8))
    assert warnings([level_of([1, -1] * 500)], Depth(short, short, [], None, {}), []) == ["untested"]


def test_level_bots_are_told_from_a_proven_win():
    assert warnings([level_of([1, -1] * 500)], STRONG, [], ("favoured", 0)) == ["solver"]
    assert warnings([level_of([1] * 100)], STRONG, [], ("favoured", 0)) == []


def test_bots_that_favour_different_seats_draw_a_warning():
    found = level_of(np.where(seating(2, 2, np.arange(200))[:, 0] == 0, 1, -1), bots=2)
    assert found.verdict == "unclear" and warnings([found], STRONG, []) == ["disagree"]


def test_what_a_first_look_does_not_solve_is_solved_apart(monkeypatch):
    monkeypatch.setattr(exact, "_FIRST_LOOK", 0)
    with solving([Population(GAME, [PlayerSpec.parse("bot", "shipped")])], Clock.of(600)) as results:
        assert results() == [exact.Exact(0.0, {f"{column}{row}": 0.0 for column in "abc" for row in "123"})]


def test_a_bot_that_expects_the_wrong_seat_to_win_is_doubted():
    assert warnings([level_of([-1] * 100)], STRONG, opening(0.3)) == ["misjudged"]


def test_near_best_goes_by_value_and_not_by_visits():
    summary = empty_summary(1, 2, 5)
    summary.best[0], summary.counts[0], summary.moves[0] = 0, 4, [0, 1, 2, 3, 0]
    summary.visits[0], summary.q[0] = [100, 90, 20, 1, 0], [0.3, 0.0, 0.28, 0.9, 0]
    assert near_best(summary, MARGIN, scored=False)[0].tolist() == [True, False, True, False, False]


@pytest.fixture(scope="module")
def treasure():
    game = load_game(Path(__file__).with_name("treasure.py"))
    asked = SelfPlay([PlayerSpec.parse("bot", "mcts:8")], 8, 600, 10, replayed=True)
    return game, self_play(game, asked, seed=0, clock=Clock())


def test_pieces_get_their_worth_and_a_winners_trophies_get_none(treasure):
    game, games = treasure
    found = {one.name: one for one in worths(game, games.trajectories, games.clusters(game, replayed=True))}
    gold, silver, trophies = (found[name] for name in ("metal = 3", "metal = 2", "trophies"))
    assert gold.matters and gold.effect.low > silver.effect.high > silver.effect.low > 0 and not trophies.matters
    ends = game.fields(np.stack([one.states[one.plies.argmax()] for one in games.trajectories]))["trophies"]
    assert np.corrcoef(ends[:, 0] - ends[:, 1], games.returns[:, 0])[0, 1] > 0.3, "trophies alone should tempt"


def test_a_cell_that_cannot_be_played_is_never_used(treasure):
    game, games = treasure
    found = cells(game, games.trajectories)
    assert [cell.name for cell in found if not cell.used] == ["a1"] and all(c.contested > 0 for c in found[1:])


def test_among_many_idle_events_only_the_real_one_is_clear():
    rng, games = np.random.default_rng(0), []
    for _ in range(400):
        winner = int(rng.random() < 0.3)
        events = [[f"idle {n}" for n in np.flatnonzero(rng.random(50) < 0.5)] for _ in range(2)]
        events[0].append("the stronger seat's habit")
        events[winner if rng.random() < 0.8 else 1 - winner].append("real")
        games.append(played([1 - 2 * winner, 2 * winner - 1], events))
    found = what_matters(games, apart(400), opposed=True)
    assert [event.name for event in found if event.matters] == ["real"]
    assert any(event.effect.low > 0 or event.effect.high < 0 for event in found[1:]), "luck alone should tempt"


def test_for_one_player_a_little_is_told_from_a_lot():
    scores = {0: 10, 1: 20, 5: 0}
    games = [played([scores[times] + n % 2], [["smash"] * times]) for n, times in enumerate([0, 1, 5] * 20)]
    bands = what_matters(games, apart(60), opposed=False)[0].bands
    assert bands["a lot"].high < bands["never"].low < bands["never"].high < bands["a little"].low


def test_a_comeback_is_measured_for_the_winner():
    outlook = np.array([[0, 0], [0.7, -0.7], [-1, 1]])
    assert low_point(played([-1, 1], [[], []], outlook)) == pytest.approx(-0.7)


def test_a_share_is_never_shown_below_zero_but_a_change_in_one_is():
    one_of_three, figure = Unit("points", 200 / 3, 100 / 3, "%", digits=0), Estimate(-0.3, -0.6, 0.1, 15)
    assert one_of_three(figure) == "13% (0 to 40)"
    assert one_of_three.change(figure).replace("\N{MINUS SIGN}", "-") == "-20 pts (-40 to +7)"


def test_a_count_that_never_varies_has_no_interval():
    assert NUMBER.counted(apart(1).amount([12])) == "12 (1 game)"


def test_a_difference_is_less_sure_than_either_figure():
    assert difference(Estimate(10, 7, 13, 5), Estimate(4, 0, 8, 6)) == Estimate(6, 1, 11, 11)
