import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import polyzero
from polyzero import UserError, load_game
from polyzero.runtime.records import read_records
from polyzero.tournaments.forfeits import forfeited_returns

CHESS = {"game": "reflexive_chess", "options": {"breaks": 0}, "openings": 0, "workers": 0}
EXAMPLES = Path(__file__).parents[2] / "examples"
# Each of its first turns goes wrong in another way. It counts them in a file, which outlasts its process.
ERRATIC = """
import pathlib, subprocess, time

def move(position):
    print("thinking")
    with open(__file__ + ".turns", "a+") as turns:
        turns.write(".")
        turn = turns.tell()
    assert position.seed == 0 and len(position.moves) == position.fields.ply
    if turn == 1:
        return "z9"
    if turn == 2:
        return 1 / 0
    if turn == 3:
        pathlib.Path(__file__ + ".pid").write_text(str(subprocess.Popen(["sleep", "600"]).pid))
        time.sleep(600)
    return position.legal_names[0]
"""
ENGINE = """#!/bin/sh
while read -r line; do
  echo "$line" >> "$0.log"
  case "$line" in
    uci) echo "option name Skill Level type spin default 20 min 0 max 20"; echo uciok ;;
    isready) echo readyok ;;
    go*) %s ;;
  esac
done
"""


def engine(folder, on_go):
    (path := folder / "engine").write_text(ENGINE % on_go)
    path.chmod(0o755)
    return f"uci:{path}"


def is_gone(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.fixture(autouse=True)
def nothing_is_left_running():
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


def test_a_python_player_forfeits_each_game_that_it_spoils_and_plays_the_rest(cli, tmp_path):
    (player := tmp_path / "erratic.py").write_text(ERRATIC)
    records = tmp_path / "games.jsonl"
    command = ("arena", "tic_tac_toe", f"players=[{player},random]", "games=8", "patience=2", f"records={records}")
    played = cli(*command)
    assert "forfeited 3 of its games: it hung in 1, raised an error in 1, played an illegal move in 1." in played.out
    assert "line 13: ZeroDivisionError" in played.err and "'z9'" in played.err and "thinking" not in played.out
    assert is_gone(int(Path(f"{player}.pid").read_text()))
    games, game = read_records("records", records), load_game("tic_tac_toe")
    for record in games:
        assert record.replay(game)[-1].finished == (not record.forfeit)
        if record.forfeit:
            assert record.players[record.forfeit.seat] == str(player) and record.returns[record.forfeit.seat] == -1
    assert [one.forfeits for one in polyzero.arena(rate=[records]).players] == [3, 0] and len(games) == 8


@pytest.mark.parametrize(
    ("on_go", "cause"),
    [("exit 3", "died"), ("yes info", "hung"), ("echo bestmove e2e5", "illegal"), ("echo bestmove", "illegal")],
)
def test_an_engine_that_fails_forfeits_and_a_continued_tournament_remembers(on_go, cause, tmp_path):
    keys = {"players": [engine(tmp_path, on_go), "random"], "games": 2, "patience": 0.3 if cause == "hung" else 30}
    table = polyzero.arena(**CHESS, **keys, records=tmp_path / "r.jsonl", pgn=tmp_path / "r.pgn")
    assert table.players[0].forfeits_by_cause[cause] == table.forfeits == table.players[1].wins == 2
    assert polyzero.arena(**CHESS, **keys, records=tmp_path / "r.jsonl") == table
    assert [player.wins for player in polyzero.arena(rate=tmp_path / "r.pgn").players] == [0, 2]


def test_an_engine_gets_its_options_the_moves_so_far_and_its_budget(tmp_path):
    name = engine(tmp_path, "echo bestmove g1f3")
    polyzero.arena(**CHESS, players=[f"{name}:skill_level=3@77", "random"], games=1)
    heard = (tmp_path / "engine.log").read_text().splitlines()
    assert heard[:2] == ["uci", "setoption name Skill Level value 3"]
    assert heard[-4:-2] == ["position startpos", "go nodes 77"]
    assert heard[-2].startswith("position startpos moves g1f3 ")
    for wrong, reason in [("Skill=3", "Did you mean Skill_Level"), ("Skill_Level=21", "from 0 to 20")]:
        with pytest.raises(UserError, match=reason):
            polyzero.arena(**CHESS, players=[f"{name}:{wrong}", "random"])


@pytest.mark.skipif(not shutil.which("stockfish", path=f"{os.environ['PATH']}:/usr/games"), reason="needs Stockfish")
def test_stockfish_beats_the_shipped_bot_of_plain_chess():
    table = polyzero.arena(**CHESS, players=["uci:stockfish@1000", "shipped@1"], games=4)
    assert (table.players[0].wins, table.forfeits) == (4, 0)


def test_an_openspiel_bot_plays_one_of_our_games():
    table = polyzero.arena("tic_tac_toe", ["openspiel:mcts@30", "random"], games=8, openings=0, patience=60)
    assert table.forfeits == 0 and table.players[0].wins > table.players[0].losses + 2


@pytest.mark.parametrize(
    ("game", "player", "reason"),
    [
        ("reflexive_chess", "uci:sh", "plain chess"),
        ("tic_tac_toe", "uci:sh", "plays chess"),
        ("tic_tac_toe", "uci:no-such-engine", "no such program"),
        ("tic_tac_toe", "openspiel:mtcs", "Did you mean mcts"),
        ("tic_tac_toe", "missing.py", "cannot read it"),
        ("tic_tac_toe", Path(__file__).with_name("nim_env.py"), "def move"),
    ],
)
def test_a_player_that_cannot_play_is_refused_before_any_game(game, player, reason):
    with pytest.raises(UserError, match=reason):
        polyzero.arena(game, [player, "random"], workers=0)


def test_no_other_command_runs_a_player_s_file(cli, tmp_path):
    (file := tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'sprung')!r}, 'w')")
    assert "only in `polyzero arena`" in cli("analyze", "tic_tac_toe", f"bot={file}").err
    assert not (tmp_path / "sprung").exists()


def test_a_program_and_its_children_end_when_the_arena_is_killed():
    start = "p = Program(['sh', '-c', 'sleep 600 & echo $$ $!; wait']); print(p.line(), flush=True); p.line()"
    code = f"import runpy; Program = runpy.run_path({polyzero.__path__[0]!r} + '/bots/outside/program.py')['Program']"
    with subprocess.Popen([sys.executable, "-c", f"{code}; {start}"], stdout=subprocess.PIPE) as arena:
        pids = list(map(int, arena.stdout.readline().split()))
        arena.send_signal(signal.SIGKILL)
    assert len(pids) == 2 and all(map(is_gone, pids))


@pytest.mark.parametrize(
    ("name", "earned", "awarded"),
    [
        ("openspiel:pig(players=3,winscore=5)", [0, 0, 0], [0.5, -1, 0.5]),
        (EXAMPLES / "partners.py", [0, 0, 0, 0], [1, -1, 1, -1]),
        ("openspiel:backgammon(scoring_type=full_scoring,move_limit=2)", [-2, 2], [3, -3]),
    ],
)
def test_whoever_forfeits_ends_last_with_its_partners(name, earned, awarded):
    assert forfeited_returns(load_game(name), np.array(earned, float), 1).tolist() == awarded
