"""A tournament's standings for people, from the same data that `format=json` prints."""

from typing import Any

from polyzero.cli.output import print_table
from polyzero.errors import clip

Json = dict[str, Any]

_OUTCOMES = ("wins", "draws", "losses", "timeouts")
_FORFEITS = {"hung": "hung", "died": "died", "error": "raised an error", "illegal": "played an illegal move"}
_WIDEST_CROSS_TABLE = 12


def print_standings(data: Json) -> None:
    players = data["players"]
    names = [f"{number} {clip(player['name'], 300)}" for number, player in enumerate(players, 1)]
    cooperative = data["payoff"] == "cooperative"
    _print_players(names, players, cooperative, data["scored"])
    if 2 < len(players) <= _WIDEST_CROSS_TABLE and "against" in players[0] and not cooperative:
        _print_cross_table(names, players, bool(data["timeouts"]))
    if "seats" in data and not cooperative:
        _print_seats(names, players, data, "teams" if "teams" in data else "seats")
    print(f"\n{data['games']:,} games, {data['distinct_games']:,} distinct, {data['timeouts']:,} timeouts.", end=" ")
    print("Brackets hold 95% intervals.")
    for name, player in zip(names, players, strict=True):
        if causes := [f"{_FORFEITS[cause]} in {n:,}" for cause, n in player["forfeits_by_cause"].items() if n]:
            print(f"Player {name} forfeited {player['forfeits']:,} of its games: it {', '.join(causes)}.")
    if cooperative and "against" in players[0]:
        print("The game is co-operative: the players at a table are partners, and share its result.")
    elif data["payoff"] == "general" and "against" in players[0]:
        print("The game is not zero-sum: Elo says who finishes ahead, and the mean return who earns more.")
    elif data["scored"] and "against" in players[0]:
        print("Elo says who finishes ahead more often, and the mean return who gains more.")
    if "lead" in data and not cooperative:
        print(f"Elo of {clip(players[0]['name'], 300)} over {clip(players[1]['name'], 300)}: {_elo(data['lead'])}")
    if "sprt" in data:
        print(_verdict(data["sprt"]))


def _print_players(names: list[str], players: list[Json], cooperative: bool, scored: bool) -> None:
    columns = {
        "player": names,
        "games": [f"{player['games']:,}" for player in players],
        "mean return": [_mean(player) for player in players],
    }
    if "wins" in players[0] and not cooperative:
        columns["Elo"] = [_elo(player) for player in players]
    outcomes = ["timeouts"] if cooperative and scored else _OUTCOMES
    if any(player["forfeits"] for player in players):
        outcomes = [*outcomes, "forfeits"]
    columns |= {outcome: [f"{p[outcome]:,}" for p in players] for outcome in outcomes if outcome in players[0]}
    print_table(list(columns), zip(*columns.values(), strict=True))


def _print_cross_table(names: list[str], players: list[Json], timeouts: bool) -> None:
    shown = _OUTCOMES if timeouts else _OUTCOMES[:3]
    rows = [
        [name, *("-".join(str(met[key]) for key in shown) if any(met.values()) else "" for met in player["against"])]
        for name, player in zip(names, players, strict=True)
    ]
    print()
    print_table(["-".join(shown), *(f"against {number}" for number in range(1, len(players) + 1))], rows)


def _print_seats(names: list[str], players: list[Json], data: Json, key: str) -> None:
    seats, rows = data[key], [[name, *map(_mean, p[key])] for name, p in zip(names, players, strict=True) if key in p]
    print()
    print_table(["mean return as", *(seat["name"] for seat in seats)], [*rows, ["all", *map(_mean, seats)]])


def _verdict(test: Json) -> str:
    low, high = f"{test['elo0']:+g}", f"{test['elo1']:+g}"
    meaning = {
        "H1": f"H1 accepted: the first player's lead is {high} Elo rather than {low}",
        "H0": f"H0 accepted: the first player's lead is {low} Elo rather than {high}",
        None: f"undecided between {low} and {high} Elo, so raise games=",
    }[test["verdict"]]
    return f"SPRT {meaning}. LLR {test['llr']:+.2f}, with bounds {test['lower']:+.2f} and {test['upper']:+.2f}."


def _mean(result: Json) -> str:
    if not result["games"]:
        return "no games"
    style = "+z.3f" if max(abs(result["low"]), abs(result["high"])) <= 1 else "z,.1f"
    return f"{result['mean_return']:{style}} ({result['low']:{style}} to {result['high']:{style}})"


def _elo(result: Json) -> str:
    return f"{result['elo']:+z.0f} ({result['elo_low']:+z.0f} to {result['elo_high']:+z.0f})"
