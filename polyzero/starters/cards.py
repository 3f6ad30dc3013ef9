"""Add cards to a running total, and make another player go over the limit.

Everybody holds three cards, face up. On your turn, play one, add its number to the total, and draw another. If every
card of yours would take the total past the limit, you lose.
"""

from typing import NamedTuple

from polyzero import kit

# Cards are numbered from 1. Names work too, as in ["guard", "king"], and a dict gives each card's count.
CARDS, COPIES, HAND = range(1, 7), 4, 3


class Options(NamedTuple):
    """Set these on the command line, as game.players=3. The rules read them as rules.players."""

    players: int = 2
    limit: int = 31


def setup(options: Options) -> kit.Spec:
    """The players, the moves, and what a position has to remember."""
    kit.require_range("game.players", options.players, 2, 6)
    kit.require_range("game.limit", options.limit, 6, 80)
    hand = kit.hands(CARDS, COPIES)  # state.hand[player, card] is how many of that card the player holds
    return kit.Spec(
        players=options.players,
        moves=kit.named_moves(play=hand),  # a move for each card, made by clicking it
        state={"deck": kit.deck(CARDS, COPIES), "total": kit.number(options.limit, one_hot=True), "hand": hand},
        chance=True,
        payoff="zero_sum",
    )


def start(rules: kit.Rules, state: kit.State, rng: kit.Rng) -> None:
    """Set up the first position. The deck is full, and has no order: each card is chosen as it is drawn."""
    for player in range(rules.players):
        kit.deal(state.deck, state.hand[player], HAND, rng)


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    """List what state.player may do."""
    for card, held in enumerate(state.hand[state.player]):
        if held and state.total + card <= rules.limit:
            moves.append(rules.moves.play[card])


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    """Change the state by one legal move."""
    card = rules.moves.index[move]
    state.hand[state.player, card] -= 1
    state.total += card
    kit.deal(state.deck, state.hand[state.player], 1, rng)
    kit.end_turn(state)


def stuck(rules: kit.Rules, state: kit.State) -> None:
    """End the game when state.player has no legal move."""
    kit.lose(state, state.player)


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    """How a game ended: a name, which the report counts, and a sentence for the players."""
    return "over the limit", f"Every card of Player {state.player + 1} would take the total past {rules.limit}."
