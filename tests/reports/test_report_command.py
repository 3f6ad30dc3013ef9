import base64
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

import polyzero
from polyzero import Position, kit, load_game
from polyzero.api.config_file import with_config
from polyzero.api.keys import read_keywords
from polyzero.api.report import Keys
from polyzero.bots.locate import shipped_bot
from polyzero.bots.specs import PlayerSpec
from polyzero.cli.keys import typed_keywords
from polyzero.errors import UserError
from polyzero.reports import page, strengths
from polyzero.reports.figures import as_json
from polyzero.reports.measures import depth, first_moves
from polyzero.reports.measures.samples import Sample
from polyzero.reports.page.replays import replays
from polyzero.reports.report import ReportRequest, make_report
from polyzero.reports.training import Run, run_name, train_bots, trained_bots
from polyzero.reports.variants import variants
from polyzero.reports.workers import Workers
from polyzero.tournaments.clock import Clock
from polyzero.tuning.space import Space

ROOT = Path(__file__).parents[2]
RIGGED, SHARES = Path(__file__).with_name("rigged.py"), ROOT / "tests" / "toys" / "shares.py"
QUESTIONS = sorted((ROOT / "experiments" / "questions").glob("*.yaml"))
TOGETHER, POINTS, GIFTS, RARE_ROLL = range(4)


@pytest.fixture(scope="module", autouse=True)
def few_games():
    """The numbers of games end each report long before its time does, so a busy machine changes nothing."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(strengths, "MOST_GAMES", 100)
        patch.setattr(depth, "_MOST_ROUNDS", 30)
        patch.setattr(first_moves, "MOST_SIMS", 512)
        patch.setattr(first_moves, "TRIAL_GAMES", 10)
        yield


@pytest.fixture
def report(tmp_path, monkeypatch):
    """The result, with the words of the page as `words` and its markup as `html`."""
    monkeypatch.chdir(tmp_path)

    def run(game, **keys):
        found = polyzero.report(game, **{"workers": 0, **keys})
        found["html"] = Path(found.page).read_text("utf-8")
        found["words"] = " ".join(Parsed(found.html).text.split())
        return found

    return run


@pytest.fixture(scope="module")
def rigged():
    compared = variants(str(RIGGED), {"pile": ["9", "8"]}, [PlayerSpec.parse("bot", "mcts:256")])
    return make_report(compared, ReportRequest(), Clock.of(600))


@pytest.fixture(scope="module")
def untrained_run(tmp_path_factory):
    """A run whose only checkpoint is the one from before the first step."""
    from polyzero import train

    run = tmp_path_factory.mktemp("run")
    train("tic_tac_toe", run=run, minutes=0.001, workers=0)
    return run


def _keys(arguments):
    return read_keywords(Keys, with_config(typed_keywords(Keys, arguments)))


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_tic_tac_toe_is_a_draw(cli, tmp_path):
    to = tmp_path / "new folder" / "report.html"
    found = cli("report", "game=tic_tac_toe", "bot=shipped", "sims=256", "workers=0", f"to={to}", "format=json").json
    assert found["verdict"] == "draw" and found["exact"]["value"] == 0 and not found["warnings"]
    assert all(seat["low"] < 0 < seat["high"] and abs(seat["mean_return"]) < 0.1 for seat in found["seats"])
    assert len(found["first_moves"]) == 9 and len({move["like"] for move in found["first_moves"]}) == 3
    assert found["settled"] and [level["player"] for level in found["levels"]] == ["beginner", "bots", "bots", "bots"]
    assert all(words in to.read_text("utf-8") for words in ("The game is a draw", "dead draw", "this bot alone"))


def test_a_rigged_game_is_flagged_for_the_right_seat(rigged):
    first, second = as_json(rigged)["variants"]
    assert (first["favoured"], first["exact"]["value"], first["first_moves"][0]["move"]) == (0, 1, "<u>1</u>")
    assert (second["favoured"], second["exact"]["value"]) == (1, -1)
    assert first["seats"][0]["low"] > 0.5 and second["seats"][1]["low"] > 0.5


def test_a_proof_outranks_self_play(report):
    found = report(RIGGED, options={"pile": 37}, bot="mcts:2")
    assert (found.verdict, found.favoured, found.settled) == ("favoured", 0, True)
    assert found.levels[-1].seats[0].mean < 0.5 and "wins with perfect play" in found.headline
    unproven = report(RIGGED, options={"pile": 37}, bot="mcts:2", solver=False)
    assert unproven.exact is None and not unproven.settled and "perfect play" not in unproven.headline


def test_a_strength_that_does_not_fit_is_not_claimed(report):
    found = report("connect_four", bot="mcts:5000000", minutes=0.05, solver=False)
    assert found.bot == f"mcts:{found.levels[-1].sims}" and "mcts:5000000" not in found.words
    assert found.warnings[0].kind == "weakened" and "polyzero train" not in found.words


def test_partners_win_together(report):
    found = report(SHARES, bot="mcts:400")
    assert (found.verdict, found.favoured, found.exact) == ("together", None, None)
    assert found.levels[-1].wins[0].mean > 0.9 and "together" in found.headline
    assert not re.search("is a draw|Draws|player wins|of the points", found.words)
    assert "A game lasts 4 decisions (100 games)" in found.words


def test_scores_are_shown_as_scores_and_a_guarantee_names_no_winner(report):
    found = report(SHARES, options={"payoff": POINTS}, bot="mcts:100")
    assert [seat.mean_return for seat in found.seats] == [4, 6] and (found.verdict, found.favoured) == ("favoured", 1)
    assert "can make sure of 4" in found.words and not re.search("perfect play .* wins|of the points", found.text)


def test_two_winners_are_no_draw(report):
    found = report(SHARES, options={"payoff": GIFTS}, bot="mcts:100")
    assert (found.verdict, found.payoff, found.levels[-1].draws.mean) == ("level", "general", 0)


def test_chance_that_random_play_misses_corrects_the_kind(report):
    game = load_game(SHARES, payoff=RARE_ROLL, picks=12)
    assert not game.has_chance
    found = report(game, bot="mcts:30")
    assert (
        game.has_chance and found.exact is None and found.levels[-1].wins[0].low < 0.5 < found.levels[-1].wins[0].high
    )


def test_a_replay_shows_every_move_and_names_the_winner_by_its_colour_after_a_swap():
    game = load_game("tic_tac_toe", swap=True)
    end = Position.start(game).after("a1 swap b1 a2 b2 a3")
    (shown,) = replays(game, [Sample("typical", 0, list(end.moves), end.returns, "win", [[0, 0]] * 7)])
    assert [(side.name, side.color) for side in shown.sides if side.result > 0] == [
        ("Black (second player)", kit.PLAYER_COLORS[0])
    ]
    captions = [frame["caption"].partition(" · ")[2] for frame in shown.frames]
    assert len(captions) == 7 and captions[3:5] == ["White played b1", "Black played a2"]


def test_a_replay_of_dice_shows_each_move_beside_its_own_roll():
    position = Position.start(load_game(ROOT / "examples" / "dice_game.py"))
    first = position.legal_names[0]
    end = position.play(first)
    (shown,) = replays(position.game, [Sample("typical", 0, list(end.moves), end.returns, "", [[0, 0, 0]] * 2)])
    assert shown.frames[0]["caption"] == f"0 of 1 · Player 1 will play {first}"


def test_independent_bots_are_trained_and_meet_each_other(report, monkeypatch):
    monkeypatch.setattr("polyzero.reports.report.TRAINING_SHARE", 0.003)
    monkeypatch.setattr("polyzero.reports.training._SPARE_SECONDS", 0)
    monkeypatch.setattr("polyzero.reports.training._STRAGGLER", 0)
    found = report("tic_tac_toe", bots=3, sims=16, run="run", minutes=20)
    assert found.bots == len(found.levels[-1].by_bot) == 3 and "3 separately trained bots" in found.words
    assert len({PlayerSpec.parse("bot", run).bot.model for run in ("run", "run-2", "run-3")}) == 3


def words_of_plots(html):
    return [set(ElementTree.fromstring(base64.b64decode(svg)).itertext()) for svg in re.findall('base64,([^"]+)', html)]


def test_variants_differ_with_an_interval(rigged):
    seat = next(difference for difference in rigged.differences if difference.figure == "first_seat")
    assert seat.matters and seat.change.low <= -2 <= seat.change.high < -1.5
    assert not next(difference for difference in rigged.differences if difference.figure == "draws").clear


def test_a_games_words_stay_text_and_the_page_needs_no_other_file(rigged):
    html = page.render(rigged, "<h6>why</h6>")
    parsed, markup = Parsed(html), rigged.variants[0].game.module.MARKUP
    assert parsed.tags.count("script") == 1 and not {"u", "i", "h6"} & set(parsed.tags)
    assert not [name for name, _ in parsed.attributes if name.startswith("on")]
    assert all(value.startswith(("data:", "#")) for name, value in parsed.attributes if name in ("src", "href"))
    assert "elsewhere" not in html
    assert markup in parsed.text and '<script>alert("rules")</script>' in parsed.text
    assert any({"$\\oops$ <i>", "_second"} <= words for words in words_of_plots(html))


def test_the_first_plot_has_a_row_for_each_variant(rigged):
    rows = {f"{row}. {variant.label}" for row, variant in enumerate(rigged.variants, 1)}
    assert len(rows) == 2 and rows <= words_of_plots(page.render(rigged))[0]


def test_an_untrained_bot_gives_no_verdict(cli, tmp_path, untrained_run, monkeypatch):
    monkeypatch.setattr(first_moves, "MOST_SIMS", 1)  # or its search would prove the game
    bot = untrained_run / "checkpoints" / "00000000"
    outcome = cli("report", f"bot={bot}", "sims=8", "workers=0", "solver=false", f"to={tmp_path / 'report.html'}")
    assert "No verdict" in outcome.out and "favoured" not in outcome.out
    assert "Warning: The bot is too weak" in outcome.out
    assert "What to try" in (tmp_path / "report.html").read_text("utf-8")


def trained(game, folder, init=None):
    runs = [Run(game, folder, 0, init)]
    train_bots(runs, Workers(), Clock.of(1))
    return trained_bots(runs)[0]


def test_a_trained_run_is_used_as_it_is_and_another_games_is_refused(tmp_path):
    checkpoint = tmp_path / "checkpoints" / "00000001"
    checkpoint.mkdir(parents=True)
    (checkpoint / "bot.onnx").write_bytes((Path(__file__).parents[2] / "checkpoints" / "tic_tac_toe.onnx").read_bytes())
    assert trained(load_game("tic_tac_toe"), tmp_path).bot.info.origin["steps"] > 0
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoints"]
    with pytest.raises(UserError, match="was trained for"):
        trained(load_game("connect_four"), tmp_path)


def test_a_variant_starts_from_the_games_usual_bot_and_counts_its_training(tmp_path):
    info = trained(load_game("bug", merging=False), tmp_path, "shipped").bot.info
    usual = shipped_bot(load_game("bug")).info
    assert info.origin["init"] == usual.origin
    assert info.effort["games"] == info.origin["games"] + usual.effort["games"]


def test_the_default_run_changes_with_rules_and_options_but_not_with_comments(tmp_path):
    def name(source, **options):
        (tmp_path / "game.py").write_text(source)
        return run_name(load_game(tmp_path / "game.py", **options))

    source = RIGGED.read_text()
    assert name(source) == name(source + "# a note\n")
    assert (
        len({name(source), name(source, pile=8), name(source, swap=True), name(source.replace("min(3", "min(2"))}) == 4
    )


@pytest.mark.parametrize(
    ("arguments", "labels"),
    [
        (["game=bug", "game.side=[3,", "4]", "game.merging=false"], ["side=3", "side=4"]),
        (["game=bug", "swap=[false,true]"], ["swap=false", "swap=true"]),
        (["game=jofur", "game.disks=[standard,2+0N]"], [""]),
        (["game=jofur", "game.disks=[[standard],[standard,2+0N]]"], ["disks=[standard]", "disks=[standard,2+0N]"]),
    ],
)
def test_a_list_makes_variants_unless_the_option_takes_one(arguments, labels):
    keys = _keys(arguments)
    found = variants(keys.game, keys.options, [])
    assert [variant.label for variant in found] == labels
    assert len({run_name(variant.game) for variant in found}) == len(labels)


@pytest.mark.parametrize("config", QUESTIONS, ids=lambda path: path.stem)
def test_each_question_names_games_that_exist_and_yields_to_the_command_line(config):
    keys = _keys([f"config={config}", "minutes=2"])
    assert keys.minutes == 2 and keys.question and Path(keys.to).stem == config.stem
    if config.stem.endswith("_handicap"):  # a config of tune
        assert Space.of(keys.game, keys.options).candidates
    else:
        assert variants(keys.game, keys.options, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["game=missing.py"], "game=missing.py: cannot read"),
        (["game=bug", "game.side=[3,99]"], "game.side=99"),
        (["game=bug", "game.side=[]"], "at least one"),
        (["game=bug", "game.side=[3,[4]]"], "one value or a list"),
        (["game=bug", "game.side=[3,4"], "cannot read it"),
        (["game=bug", "game.side=[2,3,4,5]", "game.merging=[true,false]", "swap=[true,false]"], "limit is 12"),
        (["game=bug", "bot=random"], "needs a player that searches"),
        (["game=bug", "bot=mcts:9", "run=x"], "nothing is trained"),
        (["game=bug", "bot=mcts:9", "init=shipped"], "nothing is trained"),
        (["game=bug", "swap=[false,true]", "init=shipped"], "moves differ"),
        (["game=bug", "bot=[mcts:9,mcts:8]"], "one for each variant"),
        (["game=bug", "bot=[shipped,shipped]"], "named twice"),
        (["game=bug", "bot=shipped", "bots=3"], "nothing is trained"),
        (["game=bug", "to=."], "name the page"),
        (["game=bug", "to=my_game.py"], "name the page"),
        (["config=missing.yaml"], "cannot read it"),
    ],
)
def test_a_mistake_is_refused_before_any_work(cli, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli("report", *arguments)
    assert outcome.code == 2 and message in outcome.err
    assert not list(tmp_path.iterdir())


def test_teams_are_compared_and_named_in_place_of_seats(report):
    found = report(SHARES.with_name("hounds.py"), bot="mcts:100")
    assert (found.verdict, found.favoured, found.teams[1].seats) == ("favoured", 1, [1, 2])
    assert [wins.mean for wins in found.levels[-1].wins] == [0, 1, 1]
    assert found.headline.startswith("Hounds are favoured") and "Hounds get 100% of the points" in found.text
    assert len(re.findall("Hounds win ?100%", found.words)) == 1 and "even share" not in found.words
    assert found.depth.random.elo.mean > 0
