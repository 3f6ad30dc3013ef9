"""Roll a die as often as you dare, and be first to bank enough points.

On your turn, roll to add the die to your pot. A 1 empties the pot and ends your turn. Hold instead to bank the pot and
end your turn. Whoever reaches the goal with bank and pot together wins. This is the folk game Pig.
"""

from collections.abc import Iterator
from typing import NamedTuple

from polyzero import kit


class Options(NamedTuple):
    """Set these on the command line, as game.players=4. The rules read them as rules.players."""

    players: int = 3
    goal: int = 30


def setup(options: Options) -> kit.Spec:
    """The players, the moves, and what a position has to remember."""
    kit.require_range("game.players", options.players, 2, 8)
    kit.require_range("game.goal", options.goal, 2, 100)
    die = kit.dice(bookkeeping=True)  # kept only to be shown, so it does not make another position
    return kit.Spec(
        players=options.players,
        moves=kit.named_moves(roll=kit.Click(die), hold=kit.SINGLE),
        state={"die": die, "bank": kit.per_player(options.goal), "pot": kit.number(options.goal)},  # largest values
        move_limit=20 * options.goal * options.players,
        chance=True,
        returns=(-1 / (options.players - 1), 1),  # the least and the most: with kit.win the losers share -1
        payoff="zero_sum",
    )


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    """List what state.player may do."""
    moves.append(rules.moves.roll)
    if state.pot > 0:
        moves.append(rules.moves.hold)


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    """Change the state by one legal move. Until kit.end_turn, the same player moves again."""
    if move == rules.moves.hold:
        state.bank[state.player] += state.pot
        state.pot = 0
        kit.end_turn(state)
        return
    die = kit.roll(state.die, 6, rng)  # all chance comes from rng
    if die == 1:
        state.pot = 0
        kit.end_turn(state)
    else:
        state.pot += die
        if state.bank[state.player] + state.pot >= rules.goal:
            kit.win(state, state.player)


def events(rules: kit.Rules, before: kit.State, move: int, after: kit.State) -> Iterator[str]:
    """What happened in a move. Players are told, and the report counts it."""
    if move == rules.moves.hold:
        yield "banks the pot"
    elif after.pot == 0:
        yield "loses the pot" if before.pot else "loses the turn"


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    """How a game ended: a name, which the report counts, and a sentence for the players."""
    return "win", f"Player {state.player + 1} has reached the goal of {rules.goal}."
