import io
from pathlib import Path

import pytest

from polyzero.runtime.records import read_records

SPIES = Path(__file__).parent / "spies.py"


def played(cli, monkeypatch, typed, *keys):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    outcome = cli("play", "ui=terminal", "seed=3", "bot=greedy", *keys)
    assert outcome.code == 0, outcome.err
    return outcome.out


def test_the_terminal_shows_a_person_only_their_own_view_and_has_no_undo(cli, monkeypatch):
    out = played(cli, monkeypatch, "hint\nraise\nundo\nfold\n", "game=leduc", "seats=[bot,human]")
    assert "Player 2: [Q♠]" in out and "K♠" not in out and "no undo" in out and "Hint: the bot would play" in out


@pytest.mark.parametrize("typed", ["\nraise\n\n\nfold\n\n", "raise\nfold\n\n"], ids=["person", "script"])
def test_two_people_at_one_terminal_pass_the_device(cli, monkeypatch, typed):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    first, second, end = played(cli, monkeypatch, typed, "game=leduc", "seats=[human,human]").split("\x1b[3J")
    assert first.index("Pass the device to Player 1") < first.index("K♠") and "Q♠" not in first
    assert second.index("Pass the device to Player 2") < second.index("Player 1 plays raise") < second.index("Q♠")
    assert "K♠" not in second + end and "Q♠" not in end and "Player 1 wins" in end


def test_the_terminal_keeps_a_bots_bid_until_the_person_has_chosen(cli, monkeypatch):
    waiting, shown = played(cli, monkeypatch, "1\n", "game=goofspiel", "seats=[bot,human]").split("Player 2 plays 1.")
    assert "Player 1 moves in secret." in waiting and "plays" not in waiting.split("quit.")[1].replace("bot", "")
    assert shown.startswith(" Player 1 chose 10; turned up: ")


def test_analyze_shows_the_movers_view(cli):
    out = cli("analyze", "game=leduc", "seed=3", "moves=raise", "bot=greedy").out
    assert "Player 1: [?]" in out and "Player 2: [Q♠]" in out and "Plays call." in out


@pytest.mark.parametrize(
    ("game", "tables"), [("goofspiel", {"gr", "rg"}), (SPIES, {"grg", "rgr"})], ids=["two", "teams"]
)
def test_the_arena_plays_each_deal_from_every_seat(cli, tmp_path, game, tables):
    keys = [f"game={game}", "players=[greedy,random]", "games=6", "workers=0", f"records={tmp_path / 'games.jsonl'}"]
    assert cli("arena", *keys).code == 0
    seatings = {}
    for record in read_records("", tmp_path / "games.jsonl"):
        seatings.setdefault(record.seed, set()).add("".join(name[0] for name in record.players))
    assert list(seatings.values()) == [tables] * 3


def test_no_move_of_a_record_is_called_a_mistake(cli, tmp_path):
    (tmp_path / "game.txt").write_text("raise fold\n")
    outcome = cli("analyze", "game=leduc", "bot=greedy", f"record={tmp_path / 'game.txt'}")
    assert outcome.code == 2 and "mixes its moves" in outcome.err


def test_bench_measures_the_rules_and_refuses_the_keys_of_a_search(cli):
    out = cli("bench", "game=leduc", "seconds=0.01").out
    assert "environment steps" in out and "observations" in out and "simulations" not in out
    assert "no tree search" in cli("bench", "game=leduc", "sims=8").err


def test_a_players_own_file_is_given_only_its_seats_view(cli, tmp_path):
    (tmp_path / "peek.py").write_text(
        "from polyzero import kit\n"
        "def move(position):\n"
        "    blind = position.fields.card[1 - position.to_move] == kit.HIDDEN and not position.seed\n"
        "    return 'call' if blind and position.fields.card[position.to_move] >= 0 else 'cheat'\n"
    )
    keys = [f"players=[{tmp_path / 'peek.py'},random]", "games=4", "workers=0", f"records={tmp_path / 'games.jsonl'}"]
    assert "the mean return who gains more" in cli("arena", "game=leduc", *keys).out
    assert [record.forfeit for record in read_records("", tmp_path / "games.jsonl")] == [None] * 4
