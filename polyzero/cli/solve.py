"""Find the exact value of positions and of their moves, in a game for two opponents without chance.

Past a limit a value is unknown, which is null in JSON. With no positions, it solves the start.

Example: polyzero solve game=bug positions=endgames.txt

In a game with secrets it finds the value of the equilibrium, and with bot= what a best response gains against that bot.
If the game is too large, a response is trained for minutes=, or else for one minute, and its gain is a lower bound.
"""

import math
import sys
from dataclasses import dataclass

from polyzero.api.result import Result
from polyzero.api.solve import Limits, solve
from polyzero.cli.output import print_json, print_table
from polyzero.cli.positions import PositionKeys, print_position, read_lines
from polyzero.settings import setting


@dataclass
class Keys(Limits, PositionKeys):
    bot: str | None = setting(None, "in a game with secrets, a player whose exploitability to find")


def run(keys: Keys) -> None:
    from polyzero.bots.specs import PlayerSpec, game_for

    game = game_for(keys.game, keys.options, [] if keys.bot is None else [PlayerSpec.parse("bot", keys.bot)])
    limits = {key: getattr(keys, key) for key in ("seconds", "minutes", "memory", "depth")}
    if game.has_secrets or keys.bot is not None:
        found = solve(game, positions=keys.positions, moves=keys.moves, bot=keys.bot, seed=keys.seed, **limits)
        (print_json if keys.format == "json" else _print_equilibrium)(found[0] if isinstance(found, list) else found)
        return
    lines = read_lines(game, keys)
    unshown = iter(lines)

    def show(solution: Result) -> None:
        if keys.format == "json":
            print_json(solution)
        else:
            print_position(next(unshown), keys)
            _print_solution(solution, keys, solution.zero_sum and not game.spec.scored)
        sys.stdout.flush()

    solve(positions=[line.position for line in lines], callback=show, **limits)


def _print_equilibrium(found: Result) -> None:
    if found.positions:
        print(f"The game has {found.positions:,} positions, and {found.information_states:,} information states.")
    if found.value is None:
        print(f"Value: unknown, as {found.limit}.")
    else:
        rough = f", as {found.limit}" if found.limit else ""
        print(f"Value: {round(found.value, 4) + 0:g} for the first seat, to within {found.error:.1g}{rough}.")
    if found.get("exact"):
        each = ", ".join(f"{gain:.4f}" for gain in found.gains)
        print(f"Exploitability: {found.exploitability:.4f}, exactly. A best response gains {each}, by seat.")
    elif found.get("games"):
        print(
            f"Exploitability: at least {max(found.low, 0):.3f}, which is a lower bound. A trained response gained "
            f"{found.exploitability:.3f} (95% interval {found.low:.3f} to {found.high:.3f}) in {found.games:,} games."
        )
    elif "exploitability" in found:
        print("Exploitability: unknown, as no game was finished in time.")


def _print_solution(solution: Result, keys: Keys, won_or_lost: bool) -> None:
    groups: dict[tuple[float | None, int], list[str]] = {}
    for name, value in solution.moves.items():
        groups.setdefault((value, solution.plies.get(name, 0)), []).append(name)
    rows = [
        [_words(value, won_or_lost) + (f" in {plies}" if plies else ""), " ".join(groups[value, plies])]
        for value, plies in sorted(groups, key=lambda group: _rank(*group))
    ]
    if rows:
        print(f"Value: {_words(solution.value, won_or_lost)}\n")
        print_table(["value", "moves"], rows)
        if not solution.zero_sum:
            print("\nThe game is not zero-sum: a value is what the mover can make sure of, whatever the other does.")
    if solution.limit:
        print(f"\nUnknown values lie past the limit of {solution.limit}={getattr(keys, solution.limit):g}.")
    print()


def _rank(value: float | None, plies: int) -> tuple[float, ...]:
    """The best first: quick wins before slow ones, and slow losses before quick ones."""
    return (0, 1) if value is None else (-value, 0, math.copysign(plies, value))


def _words(value: float | None, won_or_lost: bool) -> str:
    if value is None:
        return "unknown"
    return f"{value:g}" if not won_or_lost or value not in (-1, 0, 1) else ("loss", "draw", "win")[int(value) + 1]
