"""The page in a real browser, against `polyzero play` in a process of its own, or its server in a thread.

A new tab costs more than most tests, so they share two, and each begins by starting or loading a game.
"""

import json
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from polyzero import Position, load_game
from polyzero.bots.specs import PlayerSpec
from polyzero.play.levels import DEFAULT
from polyzero.play.session import Session
from polyzero.play.web import frames
from polyzero.play.web.lobby import Lobby
from polyzero.play.web.server import Server
from polyzero.runtime import views
from polyzero.runtime.catalog import built_in
from polyzero.runtime.records import Record

COMPILE_MS = 300_000
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
DICE = files("polyzero.starters") / "dice.py"


@pytest.fixture(scope="module")
def url(browser, own_game):
    command = [sys.executable, "-m", "polyzero", "play", own_game, "seats=[human,human]", "browser=false", "seed=1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture(scope="module")
def faults():
    """Errors in any tab, and whatever one has asked for from elsewhere."""
    return []


@pytest.fixture(autouse=True)
def no_faults(faults):
    faults.clear()
    yield
    assert not faults


@pytest.fixture(scope="module")
def visit(browser, faults):
    """Opens an address in a browser that has kept nothing. With `refusals`, a failed request is no fault."""

    def open_tab(address, refusals=False, **device):
        context = browser.new_context(reduced_motion="reduce", **device)
        context.set_default_timeout(COMPILE_MS)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda sent: address in sent.url or faults.append(sent.url))
        if not refusals:
            context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page = context.new_page()
        page.goto(address)
        stop_advice(page)
        reach(page, 0)
        return page

    expect.set_options(timeout=60_000)
    return open_tab


@pytest.fixture(scope="module")
def page(visit, url):
    return visit(url)


@pytest.fixture(scope="module")
def phone(visit, url):
    return visit(url, **PHONE)


@pytest.fixture
def own_tab(visit, serve):
    """For a test with a server of its own, which the tab must not outlive."""
    with ExitStack() as tabs:
        yield lambda address, **how: tabs.enter_context(visit(address, **how))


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


def stop_advice(page):
    page.locator(".toggle input").evaluate_all("boxes => boxes.forEach(box => box.checked = false)")


@contextmanager
def another_game(page, moves):
    """Waits for the game that the block begins, and leaves nothing of the last test's."""
    stop_advice(page)
    page.evaluate("document.querySelectorAll('dialog').forEach(box => box.close()); delete table.dataset.moves")
    yield
    reach(page, moves)
    page.dispatch_event("#news :last-child", "click")


def start(page, game, opponent="", **options):
    """By the game's card, but without the cost of painting the gallery."""
    with another_game(page, 0):
        page.dispatch_event(f".game[value={game}]", "click")
        page.locator("#start").wait_for()
        for menu in page.locator("#setup-seats select").all()[1:]:
            menu.select_option(opponent)
        page.locator("#setup-more").evaluate("(box, open) => box.open = open", bool(options))
        for name, value in options.items():
            (page.set_checked if isinstance(value, bool) else page.fill)(f"#setup [name={name}]", value)
        page.click("#start")


def load(page, position):
    record = Record.of(position, ["human"] * position.game.players).to_json().encode()
    with another_game(page, len(position.moves)):
        page.set_input_files("#file", {"name": "game.json", "mimeType": "application/json", "buffer": record})


def target(page, name):
    return page.locator(f'[data-target="{name}"]')


def reach(page, moves):
    page.locator(f'#table[data-moves="{moves}"]').wait_for()


def play(page, *moves):
    """Each move is its targets, separated by spaces."""
    for move in moves:
        before = int(page.get_attribute("#table", "data-moves"))
        for name in move.split():
            target(page, name).click()
        reach(page, before + 1)


def moves_shown(page):
    return page.locator("#moves button").all_inner_texts()


@pytest.mark.parametrize("game", built_in())
def test_every_game_is_played_by_clicks_on_a_phone(phone, game):
    start(phone, game)
    for count in (1, 2):
        if phone.get_attribute("#table", "data-turn") == "passing":
            phone.click("#reveal")
        phone.locator(".marks .legal").first.wait_for(state="attached")
        while phone.get_attribute("#table", "data-moves") != str(count):
            choices = phone.locator("#choices:visible button, #confirm-play:visible")
            (choices if choices.count() else phone.locator(".target.open")).first.click()
            phone.locator(f'#table[data-moves="{count}"], #table:not([aria-busy=true]) .selected').first.wait_for()
    assert len(moves_shown(phone)) == 2
    assert phone.locator(".marks .last").count() or load_game(game).has_secrets
    assert phone.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_users_own_game_gets_a_board_and_is_played_to_its_end(page):
    start(page, "last_cell")
    play(page, "a1", "a2", "b1", "b2", "b3", "c1", "c2")
    expect(page.locator("#turn")).to_have_text("Player 1 wins")
    expect(page.locator("#prompt")).to_have_text("The game ended with Player 1's move c2, after 7 moves.")
    page.click("#show-rules")
    expect(page.locator("#rules-text")).to_contain_text("Take <b>cells</b>.")


def test_the_bot_replies_undo_takes_both_moves_back_and_mcts_is_announced(page):
    start(page, "connect_four", "beginner", k="3")
    expect(page.locator("#notice")).to_contain_text("mcts")
    target(page, "4").click()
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
        tops = [target(page, name).bounding_box()["y"] for name in (square, other)]
        return tops[0] > tops[1]

    start(page, "reflexive_chess")
    assert lower("b1", "b2")
    page.locator("#players select").first.select_option("beginner")
    reach(page, 1)
    assert lower("b8", "b7")


def test_a_break_is_marked_apart_and_a_promotion_gets_a_chooser(page):
    start(page, "reflexive_chess", fen="7k/P7/8/8/8/8/4P3/4K3 w - - 0 1")
    target(page, "e2").click()
    assert page.locator(".legal.special").count() and page.locator(".legal:not(.special)").count() == 2
    assert "+rook" in page.locator(".badge").all_text_contents()
    target(page, "e5").hover()
    expect(page.locator("#caption")).to_have_text("e2e5 (break: pawns gain the rook's move)")
    target(page, "e5").click()
    expect(page.locator("#caption")).to_contain_text("This spends")
    page.click("#confirm-cancel")
    target(page, "a7").click()
    target(page, "a8").click()
    page.locator("#choices button", has_text="Knight").first.click()
    reach(page, 1)
    assert moves_shown(page) == ["a7a8n"]
    target(page, "h8").click()
    target(page, "h5").click()
    page.click("#confirm-play")
    expect(page.locator("#told li").first).to_contain_text("from now on all kings also move like a rook")


def test_jofur_has_a_legend_a_lone_disk_steps_unasked_and_a_move_with_no_clicks_is_a_button(phone):
    load(phone, position := Position.start(load_game("jofur")))
    expect(phone.locator("#legend div", has_text="jumps anywhere")).to_contain_text("worth -1")
    heights = phone.locator("#board text").evaluate_all("all => all.map(text => text.getBoundingClientRect().height)")
    assert min(heights) > 10
    twin = next(move for move in frames.frame(Session(position), 0)["legal"] if move.get("twin"))
    play(phone, " ".join(twin["clicks"]))
    load(phone, position)
    phone.click("#buttons [value=end]")
    expect(phone.locator("#turn")).to_have_text("Blue to move")


def test_the_gallery_gives_a_games_own_name_picture_and_rules_before_it_starts(page):
    start(page, "tic_tac_toe")
    page.click("#home")
    expect(page.locator(".game[value=smash_pacman] strong")).to_have_text("Wall-Smashing Pac-Man")
    expect(page.locator(".game[value=gomoku] p")).to_contain_text("a line of 5 stones")
    page.locator(".game[value=bug] svg").wait_for()
    page.click(".game[value=bug]")
    page.click("#setup-rules summary")
    expect(page.locator("#setup-rules p").first).to_be_visible()
    page.click("#start")
    expect(page.locator("#title")).to_have_text("Bug")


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
    page.set_input_files("#file", tmp_path / "game.json")
    expect(page.locator("#players small")).to_have_text([name, "Zoë"])
    page.click("#to-start")
    reach(page, 0)
    page.keyboard.press(".")
    expect(page.locator("#count")).to_have_text("Move 1 of 3")
    play(page, "c1")
    assert moves_shown(page) == ["a1", "c1"]


def test_two_tabs_keep_their_own_games_through_a_reload_and_a_doubled_click(page, url):
    start(page, "last_cell")
    first, second = page, page.context.new_page()
    second.goto(url)
    play(first, "a1")
    target(second, "c2").evaluate(
        "target => [1, 2].forEach(() => target.dispatchEvent(new Event('click', {bubbles: true})))"
    )
    reach(second, 1)
    first.reload()
    reach(first, 1)
    assert (moves_shown(first), moves_shown(second)) == (["a1"], ["c2"])
    second.close()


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
    expect(page.locator("#turn")).to_contain_text("wins")


def test_a_long_wait_is_put_down_to_compiling(page):
    start(page, "tic_tac_toe")
    held = []
    page.route("**/api/frame", lambda route: held.append(route), times=1)
    target(page, "a1").click()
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


def test_a_die_is_rolled_by_clicking_it_or_twice_by_its_button_and_the_page_says_what_happened(serve, own_tab):
    page = own_tab(serve(DICE, None, None, None))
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
    load(phone, Position.start(load_game("carnivores")).after("e5 e6 a1"))
    target(phone, "e7").tap()
    meal = "Makes a pair, which eats the single on e5."
    expect(phone.locator("#foresight")).to_have_text(meal)
    expect(phone.locator("#caption")).to_have_text("Play e7?")
    assert phone.locator(".next ~ .cross").count() == 1 and len(moves_shown(phone)) == 3
    target(phone, "e7").tap()
    reach(phone, 4)
    expect(phone.locator("#told li").first).to_have_text(f"White plays e7. {meal}")
    cross = phone.locator(".history .cross").bounding_box()
    phone.locator(".history .ghost circle").first.wait_for()
    cell = target(phone, "e5").bounding_box()
    assert 0 < cross["x"] - cell["x"] < cell["width"] and 0 < cross["y"] - cell["y"] < cell["height"]


def test_a_phone_steps_through_a_game_with_the_board_in_view(phone):
    load(phone, Position.start(load_game("reflexive_chess")).after("e2e4 e7e5"))
    phone.tap("#back")
    reach(phone, 1)
    for part in ("#board", "#back"):
        expect(phone.locator(part)).to_be_in_viewport(ratio=1)


def test_a_match_is_drawn_on_hover_and_again_once_it_is_made(page, first_move):
    before, after = first_move("flounder", "clear")
    load(page, before)
    (place,) = views.clicks(before, after.last_move)
    target(page, place).hover()
    expect(page.locator("#caption")).to_contain_text("A match of")
    foreseen = page.locator(".history + .marks > g").inner_html()
    play(page, place)
    assert "<path" in foreseen and page.locator(".played").inner_html() == foreseen
    expect(page.locator("#told li").first).to_contain_text("A match clears")


def test_a_first_tap_warns_of_a_tug_that_loses_points(phone, first_move):
    before, after = first_move("flounder", "black lost")
    load(phone, before)
    target(phone, *views.clicks(before, after.last_move)).tap()
    expect(phone.locator("#caption")).to_contain_text("black falls out, which costs 60")
    assert len(moves_shown(phone)) == len(before.moves)
    phone.tap("#confirm-play")
    reach(phone, len(after.moves))


def test_a_lost_life_is_told_and_the_pad_rests_after_the_last(phone, first_move):
    load(phone, first_move("smash_pacman", "life lost", lives=3)[1])
    expect(phone.locator("#prompt")).to_have_text("A ghost catches you! 2 lives are left.")
    load(phone, first_move("smash_pacman", "life lost", lives=1)[1])
    expect(phone.locator("#prompt")).to_have_text("A ghost has taken your last life.")
    expect(phone.locator("#pad button:enabled")).to_have_count(0)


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


def test_a_game_goes_on_through_a_lost_request_a_restart_and_a_save(serve, own_tab):
    page = own_tab(serve("tic_tac_toe", None, DEFAULT), refusals=True)
    page.route("**/api/move", lambda route: route.abort(), times=1)
    target(page, "b2").click()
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


def test_an_edit_of_the_games_file_applies_with_a_notice(serve, own_tab, tmp_path):
    path = tmp_path / "pig.py"
    path.write_text(DICE.read_text())
    page = own_tab(serve(path, None, None, None), refusals=True)
    play(page, "@die", "@die")
    path.write_text(DICE.read_text().replace("goal: int = 30", "goal: int = 3"))
    page.click("#buttons [value=hold]")
    expect(page.locator("#prompt")).to_have_text("Player 1 has reached the goal of 3.", timeout=COMPILE_MS)
    expect(page.locator("#news")).to_contain_text("new rules now apply. Move 2 can no longer be played")


def test_two_people_with_secrets_pass_the_device(page):
    def cards():
        return [text for text in page.locator("#board text").all_text_contents() if text[1:] in ("♠", "♥")]

    start(page, "leduc")
    seen = []
    for player in (1, 2):
        expect(page.locator("#pass-to")).to_have_text(f"Pass the device to Player {player}")
        assert not cards()
        page.click("#reveal")
        page.locator("#table[data-turn=person]").wait_for()
        seen += cards()
        play(page, "raise")
    assert len(seen) == len(set(seen)) == 2


def test_a_bot_with_secrets_replies_and_options_that_have_no_bot_get_a_notice(phone):
    start(phone, "goofspiel", "club")
    phone.locator(".target.open").first.tap()
    phone.tap("#confirm-play")
    reach(phone, 2)
    expect(phone.locator("#undo")).to_be_hidden()
    phone.click("#new-game")
    phone.click("#setup-more summary")
    phone.fill("#setup [name=cards]", "3")
    phone.keyboard.press("Tab")
    expect(phone.locator("#setup-notice code")).to_have_text("polyzero train")
