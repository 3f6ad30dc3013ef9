"""What the page is sent of a game with secrets."""

import json

import pytest

from polyzero import Position, load_game
from polyzero.bots.specs import PlayerSpec
from polyzero.play.levels import DEFAULT
from polyzero.play.opponent import Opponent
from polyzero.play.web.api import Api
from polyzero.play.web.lobby import Lobby
from polyzero.play.web.server import create_app

SEED = 987654321


class Page:
    """Asks a new server as the page would, and keeps every byte that it is sent."""

    def __init__(self, game, seed=SEED):
        self.lobby = Lobby(load_game(game), PlayerSpec.parse("bot", "random"), DEFAULT, [], seed)
        self.client, self.sent = create_app(Api(self.lobby)).test_client(), []
        self.request = {"game": game, "options": {}, "moves": [], "level": "club", "players": ["human", "x (club)"]}

    def ask(self, question, **changes):
        reply = self.client.post(f"/api/{question}", json={**self.request, **changes})
        self.sent.append(reply.text)
        return reply.json

    def deal(self, *people):
        self.request["seed"] = self.ask("deal", people=people)["seed"]
        return self

    def play(self, name, viewer=0):
        self.request["moves"].append(name)
        return self.ask("frame", viewer=viewer)

    def let_bot_play(self, monkeypatch, name):
        monkeypatch.setattr(Opponent, "move", lambda *_: (name, None))
        self.request["moves"].append(self.ask("move")["move"])

    def pry(self, *names):
        """Every question that leaves the game as it is."""
        for viewer in (-1, 0, 1):
            self.ask("frame", viewer=viewer)
            for name in names:
                self.ask("preview", viewer=viewer, move=name)
        for question in ("hint", "evaluation", "save"):
            self.ask(question)


def test_no_byte_depends_on_the_bots_card(monkeypatch):
    def heard(seed):
        page = Page("leduc")
        page.request["seed"] = page.lobby.deal(page.lobby.first, [0], seed)
        page.pry("call", "raise")
        page.play("raise")
        page.pry("call", "fold")
        page.let_bot_play(monkeypatch, "raise")
        page.pry("call", "fold")
        assert page.play("fold")["outcome"].startswith("Player 2 wins")
        return page.sent

    leduc = load_game("leduc")
    cards = {tuple(Position.start(leduc, seed).fields.card): seed for seed in range(200)}
    assert heard(cards[2, 0]) == heard(cards[2, 5]) != heard(cards[4, 5])


def test_no_byte_depends_on_a_choice_that_is_still_hidden(monkeypatch):
    def heard(choice):
        page = Page("goofspiel").deal(1)
        page.let_bot_play(monkeypatch, choice)
        page.pry(*names)
        for guess in names:
            page.ask("frame", viewer=1, moves=[guess])
        return page.sent[1:], page.play(names[0], viewer=1)["recent"][-1]["account"]

    names = Position.start(load_game("goofspiel")).legal_names[:2]
    (first, shown), (second, other) = heard(names[0]), heard(names[1])
    assert first == second
    assert f"chose {names[0]}" in shown and f"chose {names[1]}" in other


def test_the_seed_fixes_the_deal_and_is_told_only_in_the_record_of_a_finished_game(monkeypatch):
    page = Page("leduc").deal(0)
    page.ask("catalog")
    page.play("raise")
    assert "once it is over" in page.ask("save")["error"]
    page.let_bot_play(monkeypatch, "fold")
    assert page.ask("frame", viewer=0)["names"] == ["raise", "fold"]
    assert str(SEED) not in "".join(page.sent)
    record = page.ask("save")["record"]
    assert (json.loads(record)["seed"], json.loads(record)["moves"]) == (SEED, ["raise", "fold"])
    loaded = page.ask("load", record=record)
    assert loaded["seats"] == [None, "club"] and str(SEED) not in page.sent[-1]
    assert page.ask("frame", **loaded)["outcome"].startswith("Player 1 wins")


def test_a_move_is_made_for_good_and_only_once(monkeypatch):
    page = Page("leduc").deal(0)
    page.play("raise")
    assert page.ask("frame", moves=["call"])["names"] == ["raise"]
    assert "only for a person" in page.ask("frame", moves=["raise", "fold"])["error"]
    monkeypatch.setattr(Opponent, "move", lambda *_: ("raise", None))
    assert page.ask("move") == page.ask("move") == {"move": "?", "advice": None}
    assert page.ask("frame")["ahead"] == 1


def test_a_deal_outlives_its_server_and_fits_no_other_options():
    page, restarted = Page("goofspiel").deal(0, 1), Page("goofspiel", seed=None)
    frame = page.play(page.ask("frame", viewer=0)["legal"][3]["name"])
    assert restarted.ask("frame", **page.request, viewer=0) == frame
    for changes in ({"options": {"cards": 12}}, {"seed": str(SEED)}, {"seed": "../" + page.request["seed"]}):
        assert page.ask("frame", **changes)["playable"] == 0


@pytest.mark.parametrize("people", [[2], [-1], [True], ["0"], None])
def test_only_seats_are_dealt_to(people):
    assert "people" in Page("leduc").ask("deal", people=people)["error"]
