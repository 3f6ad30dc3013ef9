"""What the page is told of a move, before it is made and after."""

import random
from importlib.resources import files

import pytest

from polyzero import Position, UserError, load_game
from polyzero.play.levels import DEFAULT
from polyzero.play.opponent import SHIPPED
from polyzero.play.session import Session
from polyzero.play.web import frames
from polyzero.play.web.api import Api, refusal
from polyzero.play.web.lobby import Lobby, entry
from polyzero.runtime import views
from polyzero.runtime.catalog import built_in

DICE = files("polyzero.starters") / "dice.py"


def legal(game, **options):
    return {move["name"]: move for move in frames.frame(Session.start(load_game(game, **options)), 0)["legal"]}


def random_moves(game, seed):
    """Before and after each."""
    position, pick = Position.start(load_game(game), seed), random.Random(seed)
    while not position.finished:
        before, position = position, position.play(pick.choice(position.legal))
        yield before, position


def test_each_card_in_the_gallery_has_a_name_and_rules_of_its_own():
    cards = {name: entry(load_game(name)) for name in built_in()}
    assert len({card["rules"][0] for card in cards.values()}) == len(cards)
    assert (cards["connect_four"]["title"], cards["smash_pacman"]["title"]) == ("Connect Four", "Wall-Smashing Pac-Man")
    assert "a line of 5 stones" in entry(load_game("connect_four", k=5))["rules"][0]


@pytest.mark.parametrize("game", built_in())
def test_every_game_ends_with_a_sentence(game):
    *_, (_, end) = random_moves(game, 0)
    assert views.reason(end, 0).endswith(".") and len(views.reason(end, 0).split()) > 2


def test_a_meal_names_its_cells_and_its_preview_is_what_follows():
    before, after = next(move for move in random_moves("carnivores", 0) if move[1].fields.eaten.any())
    eaten = ((before.fields.board >= 0) & (after.fields.board < 0)).nonzero()[0]
    preview = frames.preview(before, after.last_move, 0)["after"]
    frame = frames.frame(Session(after, Session(before)), 0)
    assert (preview["account"], preview["picture"]) == (frame["recent"][-1]["account"], frame["picture"])
    assert frame["earlier"] == frames.picture(views.scene(before))
    assert "eats the" in preview["account"]
    assert all(before.game.spec.board.names[cell] in preview["account"] for cell in eaten)


def test_a_preview_never_foresees_chance():
    position = Position.start(load_game(DICE), 1).play("roll")
    assert frames.preview(position, position.parse("roll"), 0)["after"] is None
    assert frames.preview(position, position.parse("hold"), 0)["after"]["account"] == "Banks the pot."


def test_a_tug_is_previewed_with_the_points_that_it_loses(first_move):
    before, after = first_move("flounder", "black lost")
    preview = frames.preview(before, after.last_move, 0)
    assert "black falls out, which costs 60" in preview["words"] and preview["after"] is None
    assert frames.frame(Session(after, Session(before)), 0)["played"] == preview["picture"]


def test_chess_names_promotions_and_warns_of_a_break():
    moves = legal("reflexive_chess", fen="8/1P6/4k3/8/8/8/8/4K2R w - - 0 1")
    assert [moves[f"b7b8{piece}"]["badge"] for piece in "qn"] == ["queen", "knight"]
    assert moves["e1g1"]["badge"] == "+rook" and moves["e1g1"]["warning"].startswith("You cannot castle")
    assert not moves["e1f1"]["warning"] and not any(move.get("twin") for move in moves.values())


def test_a_lone_disk_in_jofur_has_one_way_to_step():
    moves = legal("jofur").values()
    clicks = [move["clicks"] for move in moves if not move.get("twin")]
    assert len(set(clicks)) == len(clicks) < len(moves)


def test_a_record_gives_its_bots_their_seats_back():
    api = Api(Lobby(None, SHIPPED, DEFAULT, [], 0))
    game = {"game": "tic_tac_toe", "options": {}, "seed": "0", "moves": ["b2"]}
    for players, seats in [
        (["human", "runs/a (b) (expert)"], [None, "expert"]),
        (["mcts:9 (9 simulations)", "Zoë (London)"], ["club", None]),
    ]:
        assert api.answer("load", api.answer("save", {**game, "players": players}))["seats"] == seats


def test_an_edit_reaches_every_choice_of_options_and_a_broken_one_none(tmp_path):
    def edit(old, new):
        path.write_text(path.read_text().replace(old, new))
        return api.answer("catalog", {})

    path = tmp_path / "pig.py"
    path.write_text(DICE.read_text())
    api = Api(Lobby(load_game(path, players=4), SHIPPED, DEFAULT, [], 0))
    request = {"game": "pig", "options": {"players": 2}, "edition": edit("", "")["games"][0]["edition"]}
    assert api.answer("setup", request)["options"]["goal"] == 30
    card = edit("goal: int = 30", "goal: int = 12")["games"][0]
    assert card["options"] == {"players": 4, "goal": 12, "swap": False}
    with pytest.raises(UserError) as stale:
        api.answer("setup", request)
    assert refusal(stale.value)["stale"]
    request["edition"] = card["edition"]
    assert "pig.py: line" in edit("goal: int = 12", "goal: int = (")["trouble"]
    assert api.answer("setup", request)["options"]["goal"] == 12
    assert not edit("goal: int = (", "goal: int = 12")["trouble"]
