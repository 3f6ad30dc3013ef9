"""Lay your cards face down as the numbers come due, and lie when you must.

Everybody holds four cards that only they see. The numbers come due in order: 1, 2, 3, and 1 again. On your turn, lay
any card face down, and so claim that it is the number due. Or doubt the last player's claim, and that card is shown. If
it was a lie you win, and if not, they do. A player's last card is always doubted.
"""

from typing import NamedTuple

from polyzero import kit

CARDS, COPIES = range(1, 4), 10


class Options(NamedTuple):
    """Set these on the command line, as game.players=3. The rules read them as rules.players."""

    players: int = 2
    hand: int = 4


def setup(options: Options) -> kit.Spec:
    """The players, the moves, what a position has to remember, and who sees it."""
    kit.require_range("game.players", options.players, 2, 6)
    kit.require_range("game.hand", options.hand, 1, 5)
    hand = kit.hands(CARDS, COPIES, visible="owner")  # the others see only how many cards it has
    return kit.Spec(
        players=options.players,
        moves=kit.named_moves(lay=hand, doubt=kit.SINGLE),
        state={
            "deck": kit.deck(CARDS, COPIES, visible="nobody"),
            "due": kit.number(len(CARDS), one_hot=True),
            "hand": hand,
            "laid": kit.cards(CARDS, per_player=True, visible="owner"),
        },
        chance=True,
        payoff="zero_sum",
    )


def start(rules: kit.Rules, state: kit.State, rng: kit.Rng) -> None:
    """Set up the first position. The rules get the true state, with every secret."""
    state.due = 1
    for player in range(rules.players):
        kit.deal(state.deck, state.hand[player], rules.hand, rng)


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    """List what state.player may do. That may depend only on what they see, which `polyzero check` makes sure of."""
    last = (state.player - 1) % rules.players
    if state.laid[last]:
        moves.append(rules.moves.doubt)
    if state.hand[last].any():
        moves.extend(rules.moves.lay[card] for card in CARDS if state.hand[state.player, card])


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    """Change the state by one legal move. Each player remembers what they saw, so keep no history."""
    last = (state.player - 1) % rules.players
    if move == rules.moves.doubt:
        kit.show(state, state.laid, last)  # to=state.player would show it to one player only
        truthful = following(state.laid[last]) == state.due
        kit.win(state, last if truthful else state.player)
        return
    kit.hide_move(state)  # or else all would see from the move which card it is
    card = rules.moves.index[move]
    state.hand[state.player, card] -= 1
    state.laid[last], state.laid[state.player] = 0, card
    state.due = following(state.due)
    kit.end_turn(state)


def following(card: int) -> int:
    return card % len(CARDS) + 1


def ending(rules: kit.Rules, state: kit.State) -> tuple[str, str]:
    """How a game ended: a name, which the report counts, and a sentence for the players."""
    verdict = "a lie" if state.returns[state.player] > 0 else "the truth"
    return verdict, f"Player {state.player + 1} doubted the last card, and it was {verdict}."
