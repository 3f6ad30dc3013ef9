import json
import random
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from toy_games import TOYS

from polyzero import load_game
from polyzero.play.levels import DEFAULT
from polyzero.play.opponent import SHIPPED
from polyzero.play.web.api import Api
from polyzero.play.web.lobby import Lobby
from polyzero.play.web.server import MAX_REQUEST_BYTES, create_app

GAME = {"game": "tic_tac_toe", "options": {}, "seed": "0", "moves": ["b2"]}


@pytest.fixture(scope="module")
def api():
    return Api(Lobby(None, SHIPPED, DEFAULT, [], 0))


@pytest.fixture
def client(api):
    return create_app(api).test_client()


def ask(client, question, **changes):
    return client.post(f"/api/{question}", json={**GAME, **changes})


def test_illegal_stale_and_doubled_requests_change_nothing(client):
    first = ask(client, "frame").json
    assert [move["name"] for move in first["legal"]] == ["a1", "b1", "c1", "a2", "c2", "a3", "b3", "c3"]
    illegal = ask(client, "frame", moves=["b2", "b2"])
    assert illegal.status_code == 400 and "move 2: b2 is not a legal move" in illegal.json["error"]
    for moves in (["b2", "a1"], ["b2", "a1"], [], ["c3"]):
        assert ask(client, "move", moves=moves, level="beginner").json["move"] not in moves
    assert ask(client, "frame").json == first


@pytest.mark.parametrize("viewer", [-1, 2, 1.0, True, "1", None])
def test_a_viewer_must_be_a_seat(client, viewer):
    refused = ask(client, "frame", viewer=viewer)
    assert refused.status_code == 400 and "viewer" in refused.json["error"]


def test_requests_at_once_get_the_answers_that_they_get_alone(api):
    bodies = [{**GAME, "moves": [cell]} for cell in ("a1", "b2", "c3", "a2")] * 10
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda body: api.answer("frame", body), bodies)) == [
            api.answer("frame", b) for b in bodies
        ]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}, 200),
        ({"Host": "other.invalid"}, 403),
        ({"Host": "localhost.other.invalid"}, 403),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8001"}, 403),
    ],
)
def test_only_the_pages_own_host_and_origin_are_served(client, headers, status):
    assert client.post("/api/frame", json=GAME, headers=headers).status_code == status
    with client.get("/", headers=headers) as page:
        assert page.status_code == status and "default-src 'none'" in page.headers["Content-Security-Policy"]


def test_a_body_must_be_small_whole_json(client):
    bodies = [
        ("{}", "text/plain"),
        ("{", None),
        ("[" * 100_000, None),
        ("[]", None),
        (" " * (MAX_REQUEST_BYTES + 1), None),
    ]
    answers = [client.post("/api/frame", data=data, content_type=kind or "application/json") for data, kind in bodies]
    assert [answer.status_code for answer in answers] == [415, 400, 400, 400, 413]
    assert all(answer.json["error"] for answer in answers)


def test_neither_a_request_nor_a_record_can_name_a_file(client, tmp_path):
    script, maze = tmp_path / "trap.py", tmp_path / "maze.txt"
    script.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    maze.write_text("#####\n#P.G#\n#####\n")
    load_game("smash_pacman", maze=str(maze))  # from the command line, the same option is a path
    record = json.loads(ask(client, "save", players=["a", "b"]).json["record"])
    for name, options in [(str(script), {}), ("smash_pacman", {"maze": str(maze)})]:
        forged = json.dumps({**record, "game": {**record["game"], "name": name, "options": options}})
        assert ask(client, "setup", game=name, options=options).status_code == 400
        assert ask(client, "load", record=forged).status_code == 400
    assert not (tmp_path / "ran").exists()
    assert client.get("/static/../server.py").status_code == 404


def test_a_record_comes_back_with_its_options_and_a_seed_too_large_for_javascript(client):
    game = {"options": {"k": "2", "swap": True}, "seed": str(2**64 - 1), "moves": ["b2", "swap"]}
    record = ask(client, "save", **game, players=["a", "b"]).json["record"]
    for text in (record, f"{record}\r\n{record}\r\n", json.dumps(json.loads(record), indent=2)):
        loaded = ask(client, "load", record=text).json
        assert (loaded["seed"], loaded["moves"], loaded["options"]["k"]) == (game["seed"], game["moves"], 2)


def test_mangled_requests_get_an_answer_or_a_short_message(client):
    junk = [None, True, -1, 1e308, 10**30, "", "9" * 5000, "\ud800", "\0", [], [[]], [1], ["x"], {}, {"k": []}]
    junk += [{"width": 10**9}, {"k": float("nan")}, {"swap": "x"}, {"\ud800": 1}, "9" * 20]
    whole, pick = {**GAME, "level": "beginner", "players": ["a", "b"], "record": "{}", "move": "a1"}, random.Random(0)
    for question in (
        "picture",
        "setup",
        "deal",
        "frame",
        "preview",
        "move",
        "hint",
        "evaluation",
        "save",
        "load",
        "other",
    ):
        for key in whole:
            for value in junk if question == "frame" else pick.sample(junk, 2):
                answer = ask(client, question, **{**whole, key: value})
                assert answer.status_code == 200 or (answer.status_code == 400 and len(answer.json["error"]) < 500)


def test_a_port_that_is_taken_is_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("play", f"port={taken.getsockname()[1]}", "browser=false")
    assert result.code == 2 and "port=0 takes a free one" in result.err


def test_a_position_with_one_move_is_evaluated_by_what_follows(client):
    options = {"breaks": 0, "fen": "7k/8/8/8/8/8/R7/1R2K3 w - - 0 1"}
    advice = ask(client, "evaluation", game="reflexive_chess", options=options, moves=["b1b7"]).json
    assert (advice["best"], advice["proven"], advice["values"]) == ("h8g8", True, [1, -1])


def test_a_file_of_moves_is_loaded_for_the_game_at_the_table(client):
    fen = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"
    pgn = f'[FEN "{fen}"]\n\n1. Ra8# 1-0'
    loaded = ask(client, "load", game="reflexive_chess", options={"breaks": 0}, record=pgn).json
    assert (loaded["options"]["fen"], loaded["moves"]) == (fen, ["a1a8"])
    assert ask(client, "load", game="connect_four", record="4453").json["moves"] == ["4", "4", "5", "3"]
    assert "once their game is chosen" in client.post("/api/load", json={"record": pgn}).json["error"]


def test_a_frame_names_the_teams_and_the_team_that_won():
    lobby = Lobby(load_game(TOYS / "hounds.py"), SHIPPED, DEFAULT, [], 0)
    frame = Api(lobby).answer("frame", {**GAME, "game": "hounds", "moves": ["0", "1", "1"]})
    assert ([team["players"] for team in frame["teams"]], frame["outcome"]) == ([(0,), (1, 2)], "Hounds win")
