import pytest

import polyzero
from polyzero import UserError

CSV = "white,black,result\nAnn,Bob,1-0\nBob,Ann,1/2-1/2\nAnn,Cy,0-1\nCy,Bob,1-0\nBob,Cy,*\n"
PGN = "".join(
    f'[Date "?"]\n[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n\n1. e4 {{0-1?\n[White "X"]}} {result}\n\n'
    for white, black, result in (line.split(",") for line in CSV.split()[1:])
)


def rated(folder, text, encoding="utf-8"):
    (folder / "games").write_bytes(text.encode(encoding))
    return [(p.name, p.wins, p.draws, p.losses, round(p.elo, 3)) for p in polyzero.arena(rate=folder / "games").players]


def test_a_tournament_s_own_records_give_its_own_figures(tmp_path):
    players, records = ["mcts:8", "mcts:2", "random"], tmp_path / "games.jsonl"
    table = polyzero.arena("tic_tac_toe", players, games=12, workers=0, records=records)
    again = polyzero.arena(rate=[records])
    for name in ("games", "wins", "draws", "mean_return", "low", "high", "elo", "elo_low", "elo_high"):
        assert [one[name] for one in again.players] == pytest.approx([one[name] for one in table.players], abs=1e-3)
    assert again.distinct_games == table.distinct_games


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PGN, "utf-8"),
        (PGN.replace("\n\n", "\n").replace("\n", "\r\n"), "utf-16"),
        ("Club night\n\n" + CSV.replace(",", " ; ").replace("1/2-1/2", "½\N{EN DASH}½"), "cp1252"),
        (
            "Round\tPlayer 1\tPlayer 2\tResult\n1\tAnn\tBob\tAnn\n1\tBob\tAnn\t0,5\n2\tAnn\tCy\t0.0\n2\tCy\tBob\t1",
            "utf-8",
        ),
        ("player1,player2,score1,score2\nAnn,Bob,30,2\nBob,Ann,4,4\n,,,\nAnn,Cy,-1,0\nCy,Bob,9,8\n", "utf-8-sig"),
        ("first,second,score1,score2\nAnn,Bob,1,0\nBob,Ann,0.5,0.5\nAnn,Cy,0,1\nCy,Bob,1,0\n", "utf-8"),
    ],
)
def test_the_same_results_in_any_form_give_the_same_table(text, encoding, tmp_path):
    wanted = rated(tmp_path, CSV)
    assert [row[:4] for row in wanted] == [("Ann", 1, 1, 1), ("Bob", 0, 1, 2), ("Cy", 2, 0, 0)]
    assert rated(tmp_path, text, encoding) == wanted


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (CSV.replace("1-0", "Jan-00"), "line 2: 'Jan-00' is not a result"),
        (CSV.replace("Cy,Bob", "Lee, Cy,Bob"), "line 5: it has 4 fields"),
        (CSV.replace("Cy,Bob", ",Bob"), "line 5: a player of this game has no name"),
        (CSV.partition("\n")[2], "header"),
        (PGN.replace("} 1-0", "} 0-1"), "line 1: this game has more than one result"),
        ("white,black,result\n", "no finished game"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_line(text, reason, tmp_path):
    with pytest.raises(UserError, match=reason):
        rated(tmp_path, text)


def test_games_without_a_result_and_players_who_never_met_are_pointed_out(cli, tmp_path):
    (file := tmp_path / "games.csv").write_text(f"{CSV}Di,Ed,1-0\n")
    outcome = cli("arena", f"rate={file}")
    assert "left out: 1" in outcome.err and "links Ann with Di" in outcome.err and "5 games" in outcome.out


@pytest.mark.parametrize("name", ["ANN", "Ann.", "\N{FULLWIDTH LATIN CAPITAL LETTER A}nn"])
def test_names_that_may_be_one_player_s_are_pointed_out(name, tmp_path, caplog):
    assert len(rated(tmp_path, f"{CSV}{name},Bob,1-0\n")) == 4
    assert f"Ann and {name} are rated as two players" in caplog.text
