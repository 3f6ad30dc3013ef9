"""The page in a real browser, against `polyzero play` in a process of its own, or its server in a thread."""

import json
import socket
import subprocess
import sys
import threading
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from polyzero import load_game
from polyzero.bots.specs import PlayerSpec
from polyzero.play.levels import DEFAULT
from polyzero.play.web.lobby import Lobby
from polyzero.play.web.server import Server
from polyzero.runtime.catalog import built_in

COMPILE_MS = 300_000
DICE = files("polyzero.starters") / "dice.py"


@pytest.fixture(scope="module")
def url(browser, own_game):
    command = [sys.executable, "-m", "polyzero", "play", own_game, "seats=[human,human]", "browser=false", "seed=1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture(scope="module")
def context(browser):
    context = browser.new_context(reduced_motion="reduce")
    context.set_default_timeout(COMPILE_MS)
    return context


@pytest.fixture
def new_tab(context, url):
    """Opens tabs. The test fails if one logs an error or asks for anything from elsewhere."""
    faults = []

    def open_tab():
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.removeprefix("blob:").startswith(url) or faults.append(sent.url))
        page.goto(url)
        page.uncheck("#evaluate")
        return page

    yield open_tab
    for page in context.pages:
        page.close()
    assert not faults


@pytest.fixture
def page(new_tab):
    return new_tab()


@pytest.fixture
def serve():
    """Starts a server for one game, in place of the last and at its address."""
    running = []
    with socket.create_server(("127.0.0.1", 0)) as probe:  # another test's server could take a usual port in between
        port = probe.getsockname()[1]

    def stop():
        for server, thread in running:
            server.stop()
            thread.join()

    def run(game, *seats):
        lobby = Lobby(load_game(game), PlayerSpec.parse("bot", "random"), DEFAULT, seats, 1)
        stop()
        server = Server(lobby, port)
        running[:] = [(server, threading.Thread(target=server.run, kwargs={"browser": False}))]
        running[0][1].start()
        return server.url

    yield run
    stop()


@pytest.fixture
def visit(browser):
    """Opens an address in a browser that has kept nothing."""
    pages, faults = [], []

    def open_page(address, **device):
        pages.append(page := browser.new_page(reduced_motion="reduce", **device))
        page.set_default_timeout(COMPILE_MS)
        page.on("pageerror", faults.append)
        page.goto(address)
        page.locator("#evaluate").evaluate("box => box.checked = false")
        reach(page, 0)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def phone(visit, url):
    return visit(url, viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)


def start(page, game, opponent="", **options):
    page.click("#home")
    page.click(f".game[value={game}]")
    for menu in page.locator("#setup-seats select").all()[1:]:
        menu.select_option(opponent)
    if options:
        page.click("#setup summary")
    for name, value in options.items():
        (page.set_checked if isinstance(value, bool) else page.fill)(f"#setup [name={name}]", value)
    page.click("#start")
    page.locator("#table").wait_for()


def reach(page, moves):
    page.locator(f'#table[data-moves="{moves}"]').wait_for()


def play(page, *moves):
    """Each move is its targets, separated by spaces."""
    for move in moves:
        before = int(page.get_attribute("#table", "data-moves"))
        for target in move.split():
            page.click(f'[data-target="{target}"]')
        reach(page, before + 1)


def moves_shown(page):
    return page.locator("#moves button").all_inner_texts()


@pytest.mark.parametrize("game", built_in())
def test_every_game_is_played_by_clicks_on_a_phone(page, game):
    page.set_viewport_size({"width": 375, "height": 700})
    start(page, game)
    for count in (1, 2):
        if page.get_attribute("#table", "data-turn") == "passing":
            page.click("#reveal")
        page.locator(".marks .legal").first.wait_for(state="attached")
        while page.get_attribute("#table", "data-moves") != str(count):
            choices = page.locator("#choices:visible button, #confirm-play:visible")
            (choices if choices.count() else page.locator(".target.open")).first.click()
            page.locator(f'#table[data-moves="{count}"], #table:not([aria-busy=true]) .selected').first.wait_for()
    assert len(moves_shown(page)) == 2
    assert page.locator(".marks .last").count() or load_game(game).has_secrets
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_users_own_game_gets_a_board_and_is_played_to_its_end(page):
    play(page, "a1", "a2", "b1", "b2", "b3", "c1", "c2")
    expect(page.locator("#turn")).to_have_text("Player 1 wins")
    expect(page.locator("#prompt")).to_have_text("The game ended with Player 1's move c2, after 7 moves.")
    page.click("#show-rules")
    expect(page.locator("#rules-text")).to_contain_text("Take <b>cells</b>.")


def test_the_bot_replies_undo_takes_both_moves_back_and_mcts_is_announced(page):
    start(page, "connect_four", "beginner", k="3")
    expect(page.locator("#notice")).to_contain_text("mcts")
    page.click('[data-target="4"]')
    reach(page, 2)
    page.click("#undo")
    reach(page, 0)
    assert moves_shown(page) == []


def test_the_hint_the_heat_map_and_the_bar_show_a_win(page):
    start(page, "tic_tac_toe")
    play(page, "a1", "b1", "a2", "b2")
    page.keyboard.press("h")
    page.locator(".marks .hint").wait_for()
    page.check("#heat")
    page.check("#evaluate")
    expect(page.locator("#caption")).to_have_text("Hint: a3")
    expect(page.locator(".heat text")).to_have_text("100%")
    expect(page.locator("#verdict")).to_have_text("Black can force a win")


def test_a_chess_board_faces_the_person_who_plays(page):
    def lower(square, other):
        tops = [page.locator(f'[data-target="{name}"]').bounding_box()["y"] for name in (square, other)]
        return tops[0] > tops[1]

    start(page, "reflexive_chess")
    assert lower("b1", "b2")
    page.locator("#players select").first.select_option("beginner")
    reach(page, 1)
    assert lower("b8", "b7")


def test_a_break_is_marked_apart_and_a_promotion_gets_a_chooser(page):
    start(page, "reflexive_chess", fen="7k/P7/8/8/8/8/4P3/4K3 w - - 0 1")
    page.click('[data-target="e2"]')
    assert page.locator(".legal.special").count() and page.locator(".legal:not(.special)").count() == 2
    assert "+rook" in page.locator(".badge").all_text_contents()
    page.hover('[data-target="e5"]')
    expect(page.locator("#caption")).to_have_text("e2e5 (break: pawns gain the rook's move)")
    page.click('[data-target="e5"]')
    expect(page.locator("#caption")).to_contain_text("This spends")
    page.click("#confirm-cancel")
    page.click('[data-target="a7"]')
    page.click('[data-target="a8"]')
    page.locator("#choices button", has_text="Knight").first.click()
    reach(page, 1)
    assert moves_shown(page) == ["a7a8n"]


def test_a_move_with_no_clicks_is_a_button(page):
    start(page, "jofur")
    page.click("#buttons [value=end]")
    expect(page.locator("#turn")).to_have_text("Blue to move")


def test_arrow_keys_steer_a_game_that_asks_for_them(page):
    start(page, "smash_pacman")
    for key in ("ArrowLeft", "ArrowRight", "a"):
        page.keyboard.press(key)
    reach(page, 3)
    assert moves_shown(page) == ["left", "right", "left"]


def test_any_board_is_played_with_the_keyboard(page):
    start(page, "tic_tac_toe")
    for count, keys in enumerate(["ArrowUp ArrowUp ArrowLeft Enter", "ArrowDown ArrowDown ArrowDown Space"], 1):
        for key in keys.split():
            page.keyboard.press(key)
        reach(page, count)
    assert moves_shown(page) == ["a3", "a1"]


def test_a_saved_record_is_loaded_and_stepped_through_and_its_names_stay_text(page, tmp_path):
    start(page, "tic_tac_toe")
    play(page, "a1", "b2", "c3")
    with page.expect_download() as download:
        page.click("#save")
    record = json.loads(download.value.path().read_text())
    name = "<img src=x onerror=alert(1)>"
    (tmp_path / "game.json").write_text(json.dumps({**record, "players": [name, "Zoë"]}), "utf-16")
    page.click("#home")
    page.set_input_files("#file", tmp_path / "game.json")
    page.locator("#table").wait_for()
    expect(page.locator("#players small")).to_have_text([name, "Zoë"])
    page.click("#to-start")
    reach(page, 0)
    page.keyboard.press(".")
    expect(page.locator("#count")).to_have_text("Move 1 of 3")
    play(page, "c1")
    assert moves_shown(page) == ["a1", "c1"]


def test_two_tabs_keep_their_own_games_through_a_reload_and_a_doubled_click(new_tab):
    first, second = new_tab(), new_tab()
    play(first, "a1")
    second.locator('[data-target="c2"]').evaluate(
        "target => [1, 2].forEach(() => target.dispatchEvent(new Event('click', {bubbles: true})))"
    )
    reach(second, 1)
    first.reload()
    reach(first, 1)
    assert (moves_shown(first), moves_shown(second)) == (["a1"], ["c2"])


def test_a_scene_cannot_smuggle_in_scripts_or_addresses(page):
    shapes = [
        {"tag": "script", "attributes": {}, "text": "alert(1)"},
        {"tag": "text", "attributes": {"onclick": "alert(1)", "fill": "url(x)", "x": 1}, "text": "<b>"},
    ]
    render = "async scene => (await import('/static/scene.js')).renderScene(scene).firstChild.innerHTML"
    assert page.evaluate(render, {"shapes": shapes, "bounds": None}) == '<text x="1">&lt;b&gt;</text>'


def test_two_bots_play_a_game_out(page):
    start(page, "tic_tac_toe", "beginner", k="2")
    page.locator("#players select").first.select_option("club")
    expect(page.locator("#turn")).to_contain_text("wins", timeout=COMPILE_MS)


def test_a_long_wait_is_put_down_to_compiling(page):
    held = []
    page.route("**/api/frame", lambda route: held.append(route))
    page.click('[data-target="a1"]')
    expect(page.locator("#waiting")).to_be_visible()
    held[0].continue_()
    reach(page, 1)
    expect(page.locator("#waiting")).to_be_hidden()


def test_a_long_game_of_moves_is_loaded_and_shows_those_near_the_cursor(page, tmp_path):
    start(page, "reflexive_chess", breaks="0", draws=False)
    (tmp_path / "game.pgn").write_text('[Event "?"]\n\n' + "Nf3 Nf6 Ng1 Ng8\n" * 300)
    page.set_input_files("#file", tmp_path / "game.pgn")
    reach(page, 1200)
    assert moves_shown(page) == ["g1f3", "g8f6", "f3g1", "f6g8"] * 250


def test_a_die_is_rolled_by_clicking_it_or_twice_by_its_button_and_the_page_says_what_happened(serve, visit):
    page = visit(serve(DICE, None, None, None))
    place = page.locator("#buttons [value=roll]").bounding_box()
    play(page, "@die")
    expect(page.locator("#told li")).to_have_text(["Player 1 plays roll. The die shows 3."])
    expect(page.locator("#buttons button")).to_have_text(["roll", "hold"])
    assert page.locator('#board circle[fill="#29251f"]').count() == 3  # its pips
    assert page.locator("#buttons [value=roll]").bounding_box() == place
    page.click("#undo")
    reach(page, 0)
    page.dblclick("#buttons [value=roll]")
    reach(page, 2)
    assert moves_shown(page) == ["roll", "roll"]


def test_a_first_tap_shows_a_meal_and_a_second_makes_it_and_leaves_its_marks(phone):
    start(phone, "carnivores")
    phone.set_input_files("#file", {"name": "game.txt", "mimeType": "text/plain", "buffer": b"e5 e6 a1"})
    reach(phone, 3)
    phone.tap('[data-target="e7"]')
    meal = "Makes a pair, which eats the single on e5."
    expect(phone.locator("#foresight")).to_have_text(meal)
    assert phone.locator(".next ~ .cross").count() == 1 and len(moves_shown(phone)) == 3
    phone.tap('[data-target="e7"]')
    reach(phone, 4)
    expect(phone.locator("#told li").first).to_have_text(f"White plays e7. {meal}")
    cross = phone.locator(".history .cross").bounding_box()
    phone.locator(".history .ghost circle").first.wait_for()
    cell = phone.locator('[data-target="e5"]').bounding_box()
    assert 0 < cross["x"] - cell["x"] < cell["width"] and 0 < cross["y"] - cell["y"] < cell["height"]
    for part in ("#board", "#back"):
        expect(phone.locator(part)).to_be_in_viewport(ratio=1)


def test_a_phone_steers_by_swipes_and_by_buttons(phone):
    start(phone, "smash_pacman")
    for button in phone.locator("#pad button").all():
        expect(button).to_be_in_viewport(ratio=1)
    phone.tap("#pad [value=ArrowLeft]")
    for event, x in (("pointerdown", 100), ("pointerup", 200)):
        phone.dispatch_event("#board", event, {"clientX": x, "clientY": 200, "pointerType": "touch"})
    reach(phone, 2)
    assert moves_shown(phone) == ["left", "right"]


def test_nothing_is_lost_to_a_double_click_undo_another_line_a_new_game_or_back(page):
    start(page, "connect_four")
    page.dblclick('[data-target="4"]', delay=80)
    play(page, "3", "2")
    page.click("#back")
    reach(page, 2)
    page.click("#undo")
    reach(page, 1)
    assert moves_shown(page) == ["4", "3", "2"]
    play(page, "7")
    page.click("#news >> text=Go back to it")
    reach(page, 3)
    page.go_back()
    page.locator("#chooser").wait_for()
    page.go_forward()
    page.click("#new-game")
    page.click("#start")
    reach(page, 0)
    page.click("#home")
    page.click("#kept summary")
    page.click("#kept button:has-text('Connect Four'):has-text('3 moves') >> nth=0")
    reach(page, 3)
    assert moves_shown(page) == ["4", "3", "2"]


def test_a_game_goes_on_through_a_lost_request_a_restart_and_a_save(serve, visit):
    page = visit(serve("tic_tac_toe", None, DEFAULT))
    page.route("**/api/move", lambda route: route.abort(), times=1)
    page.click('[data-target="b2"]')
    reach(page, 2)
    serve("tic_tac_toe", None, DEFAULT)
    page.reload()
    reach(page, 2)
    with page.expect_download() as download:
        page.click("#save")
    page.click("#undo")
    reach(page, 0)
    page.set_input_files("#file", download.value.path())
    reach(page, 2)
    page.locator(".target.open").first.click()
    reach(page, 4)


def test_an_edit_of_the_games_file_applies_with_a_notice(serve, visit, tmp_path):
    path = tmp_path / "pig.py"
    path.write_text(DICE.read_text())
    page = visit(serve(path, None, None, None))
    play(page, "@die", "@die")
    path.write_text(DICE.read_text().replace("goal: int = 30", "goal: int = 3"))
    page.click("#buttons [value=hold]")
    expect(page.locator("#prompt")).to_have_text("Player 1 has reached the goal of 3.", timeout=COMPILE_MS)
    expect(page.locator("#news")).to_contain_text("new rules now apply. Move 2 can no longer be played")


def test_two_people_with_secrets_pass_the_device(serve, visit):
    def cards():
        return [text for text in page.locator("#board text").all_text_contents() if text[1:] in ("♠", "♥")]

    page, seen = visit(serve("leduc", None, None)), []
    for player in (1, 2):
        expect(page.locator("#pass-to")).to_have_text(f"Pass the device to Player {player}")
        assert not cards()
        page.click("#reveal")
        page.locator("#table[data-turn=person]").wait_for()
        seen += cards()
        play(page, "raise")
    assert len(seen) == len(set(seen)) == 2
