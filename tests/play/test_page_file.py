"""`export to=GAME.html`, and the file in a real browser with no server."""

import base64
import re
import sys
import zlib
from pathlib import Path

import pytest
from page_file import agreeing_games, caller, native, output_gap
from playwright.sync_api import expect

import polyzero
from polyzero.bots.specs import PlayerSpec
from polyzero.standalone import backend, v8

STORED = Path(__file__).parents[1] / "formats" / "v1"
MARKUP = "</script></title><img src=x onerror=alert(1)>"
DRAWING = f"""
def rule_book(rules):
    return {MARKUP!r}, "Take cells."

def draw(rules, state, scene):
    scene.board(rules.board)
    for cell in range(7):
        if state.board[cell] != kit.EMPTY:
            scene.text(*rules.board.centres[cell], {MARKUP!r})
            MORE
"""
WITH_NUMPY = """
import numpy as np

def stuck(rules, state):
    print("full")
    kit.win(state, np.unique(state.board[1:].reshape(2, 3)[1])[0])
"""


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    return lambda *bot, **game: polyzero.export(*bot, to=tmp_path_factory.mktemp("sent") / "é #1.html", **game)


@pytest.fixture(scope="module")
def tic_tac_toe(export):
    return export("shipped", game="tic_tac_toe")


@pytest.fixture
def with_code(own_game, tmp_path):
    def write(code):
        (path := tmp_path / "mine.py").write_text(own_game.read_text() + code)
        return path

    return write


@pytest.fixture
def opened(browser):
    """Opens an exported file. The test fails if it logs an error or asks for anything else."""
    context, faults = browser.new_context(reduced_motion="reduce", offline=True), []
    context.set_default_timeout(120_000)
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("request", lambda sent: re.match(r"(data|blob):|file:.*\.html$", sent.url) or faults.append(sent.url))

    def open_file(file):
        page = context.new_page()
        page.goto(Path(file.to).as_uri())
        page.locator("#evaluate").evaluate("box => box.checked = false")
        reach(page, 0)
        return page

    yield open_file
    context.close()
    assert not faults


def reach(page, moves):
    page.locator(f'#table[data-moves="{moves}"]').wait_for()


def two_people(page):
    page.click("#new-game")
    page.locator("#setup-seats select").last.select_option("")
    page.click("#start")


def test_a_friend_plays_the_bot_with_a_hint_and_undo_and_the_saved_game_is_analyzed(tic_tac_toe, opened, cli):
    page = opened(tic_tac_toe)
    page.click('[data-target="a1"]')
    reach(page, 2)
    assert page.locator("#moves button").all_inner_texts() == ["a1", "b2"]  # all else loses
    page.click("#undo")
    reach(page, 0)
    page.locator("#players select").last.select_option("")
    for count, cell in enumerate(["a1", "b1", "a2", "b2"], 1):
        page.locator("#table:not([aria-busy=true])").wait_for()
        page.click(f'[data-target="{cell}"]', delay=0)
        reach(page, count)
    page.click("#hint")
    page.locator(".marks .hint").wait_for()
    expect(page.locator("#caption")).to_have_text("Hint: a3")
    with page.expect_download() as download:
        page.click("#save")
    analyzed = cli("analyze", f"record={download.value.path()}", "bot=mcts:50")
    assert analyzed.code == 0 and "b2" in analyzed.out
    page.click("#undo")
    reach(page, 3)
    page.set_input_files("#file", download.value.path())
    reach(page, 4)


def test_a_pattern_net_gives_its_outputs_and_its_search_the_same_visits(tic_tac_toe, opened):
    game = polyzero.load_game("tic_tac_toe")
    sides = [native(game, PlayerSpec.parse("bot", "shipped")), caller(opened(tic_tac_toe))]
    assert output_gap(game, sides, 3) < 1e-5
    ours, theirs = ([visits for _, visits, _ in call("opinion", 1, 40)[1]] for call in sides)
    assert ours == theirs and sum(ours) == 40


def test_a_users_game_of_chance_and_its_bot_from_the_first_release_agree_with_python(export, opened, monkeypatch):
    monkeypatch.setattr(backend, "SEARCH_BYTES", 20_000)
    file, bot = export(STORED / "race.onnx", game=STORED / "race.py"), PlayerSpec.of("bot", STORED / "race.onnx")
    game = bot.bot.info.game.load(STORED / "race.py")
    sides = [native(game, bot), caller(opened(file))]
    assert agreeing_games(game, sides, 20)[0] == 20
    assert output_gap(game, sides, 3) < 1e-5
    ours, theirs = (sum(visits for _, visits, _ in call("opinion", 0, 2000)[1]) for call in sides)
    assert 0 < theirs < ours == 2000  # the browser's limit of memory
    parts = re.findall(r'id="packed-\w+">([^<]*)', Path(file.to).read_text())
    content = b"".join(zlib.decompress(base64.b64decode(part)) for part in parts)
    assert b"race.py" in content and str(STORED.parents[2]).encode() not in content


def test_secrets_are_never_shown_to_the_other_person_or_by_the_bot(export, opened):
    def cards():
        return [text for text in page.locator("#board text").all_text_contents() if text[1:] in ("♠", "♥")]

    page = opened(export(game="leduc"))
    page.click("#buttons [value=call], [data-target=call]")
    page.locator('#table[data-turn=person]:not([data-moves="0"])').wait_for()
    assert len(cards()) == 1 + (page.locator("#moves button").last.inner_text() == "call")  # the board's card
    two_people(page)
    expect(page.locator("#pass-to")).to_have_text("Pass the device to Player 1")
    assert not cards()
    page.click("#reveal")
    page.locator("#table[data-turn=person]").wait_for()
    assert len(cards()) == 1


def test_a_users_own_picture_and_rules_with_numpy_travel_and_their_text_stays_text(export, opened, with_code):
    file = export(game=with_code(WITH_NUMPY + DRAWING.replace("MORE", "")))
    assert (file.left_behind, file.bot, file.net) == ([], "mcts", None)
    page = opened(file)
    page.click('[data-target="b2"]')
    reach(page, 2)
    assert page.locator("#board text").all_text_contents().count(MARKUP) >= 2
    expect(page.locator("#title")).to_have_text(MARKUP)
    assert page.locator("img").count() == 1  # the logo


@pytest.mark.parametrize(
    ("more", "line", "reason"),
    [
        ("__import__('re').escape('a')", "__import__", "__import__ does not run"),
        ("if (state.ply, cell) == (1, 6): state.board.sum(dtype=int)", "dtype=int", "The keyword dtype="),  # rare
        ("scene.note('luck', np.random.default_rng(0).random() * 1e6)", "def draw", "A browser gives"),
    ],
)
def test_a_drawing_that_cannot_travel_is_named_by_its_line(cli, with_code, tmp_path, more, line, reason):
    path = with_code("import numpy as np\n" + DRAWING.replace("MORE", more))
    result = cli("export", f"game={path}", f"to={tmp_path / 'a.html'}", "format=json")
    (left,) = result.json["left_behind"]
    assert line in path.read_text().splitlines()[left["line"] - 1] and reason in left["reason"]
    assert f"mine.py, line {left['line']}" in result.err and "default picture" in result.err


def test_names_that_cannot_travel_are_listed_ahead_unless_they_depend_on_the_state(export, opened, with_code):
    naming = "\nimport zlib\ndef move_name(rules, state, move):\n    return str(zlib.crc32(bytes([move])))"
    page = opened(export(game=with_code(naming)))
    page.click('[data-target="a1"]')
    expect(page.locator("#moves button").first).to_have_text(str(zlib.crc32(b"\0")))
    with pytest.raises(polyzero.UserError, match=r"line \d+: `return str\(zlib.*needs the names"):
        export(game=with_code(f"{naming} + str(state.player)"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "game= is missing"),
        ("game=tic_tac_toe bot=perfect", "cannot travel"),
        ("game=tic_tac_toe bot=shipped@5", "leave out the simulations"),
        ("game=tic_tac_toe game.k=2 bot=shipped", "no bot ships"),
        ("game=leduc bot=mcts", "cannot travel"),
        ("bot=other.onnx", "its network cannot travel"),
        ("game=openspiel:tic_tac_toe", "another library runs its rules"),
        ("game=mine.py", "Only compiled rules can travel"),
    ],
)
def test_what_cannot_travel_is_refused_with_the_reason(cli, with_code, write_bot, monkeypatch, arguments, message):
    path = with_code("\nimport zlib\ndef stuck(rules, state):\n    kit.win(state, zlib.crc32(b'a') % 2)\n")
    monkeypatch.chdir(path.parent)
    write_bot(polyzero.load_game("tic_tac_toe"), Path("other.onnx"))
    result = cli("export", "to=a.html", *arguments.split())
    assert result.code == 2 and message in result.err and not Path("a.html").exists()


def test_without_the_extra_it_says_what_to_install(export, monkeypatch):
    monkeypatch.setitem(sys.modules, "py_mini_racer", None)
    v8.library.cache_clear()
    with pytest.raises(polyzero.UserError, match=r"pip install 'polyzero\[html\]'"):
        export(game="tic_tac_toe")
