"""A game for three with every kind of secret, and a move for each thing that rules can do with one."""

from polyzero import kit

CARDS = ["ace", "king", "queen"]
MOVES = ["wait", "peek", "pick", "flash", "column", "look", "vote", "whisper", "scout", "stop"]
WAIT, PEEK, PICK, FLASH, COLUMN, LOOK, VOTE, WHISPER, SCOUT, STOP = range(len(MOVES))


def setup(options):
    board = kit.square_board(3, 1)
    return kit.Spec(
        players=3,
        teams=[(0, 2), (1,)],
        board=board,
        symmetries=board.mirror,
        moves=kit.named_moves(do=MOVES),
        state={
            "stones": kit.stones(),
            "rank": kit.pieces(["spy", "major"], visible="owner"),
            "ghosts": kit.stones(visible="owner"),
            "mines": kit.tokens(3, visible="team"),
            "deck": kit.deck(CARDS, 4, visible="nobody"),
            "hand": kit.hands(CARDS, 4, visible="owner"),
            "hat": kit.cards(CARDS, per_player=True, visible="others"),
            "plan": kit.per_player(9, shape=(2,), visible="team"),
            "loot": kit.number(9, shape=(1,), dtype="float32", visible="nobody"),
            "dice": kit.dice(2, per_player=True, visible="owner"),
            "votes": kit.per_player(len(MOVES)),
        },
        move_limit=12,
        recall=2,
        chance=True,
        payoff="general",
    )


def start(rules, state, rng):
    state.stones, state.rank, state.ghosts = [0, 1, kit.EMPTY], [2, rng.integers(1, 3), 0], [1, kit.EMPTY, 0]
    state.mines[0, 0] = state.mines[1, 1] = 1
    state.loot[0] = rng.integers(9) + 0.5
    for player in range(3):
        kit.deal(state.deck, state.hand[player], 3, rng)
        kit.roll(state.dice[player], 6, rng)
        state.hat[player] = rng.integers(1, 4)
        state.plan[player, 0], state.plan[player, 1] = rng.integers(9), rng.integers(9)


def legal(rules, state, moves):
    moves.extend(range(len(MOVES)))


def play(rules, state, move, rng):
    me, other = state.player, (state.player + 1) % 3
    if move == PEEK:
        kit.show(state, state.hand[other], to=me)
    elif move == PICK:
        kit.show(state, state.hand[other], state.hand[other].argmax(), to=[me, other])
    elif move == FLASH:
        kit.show(state, state.dice, me)
    elif move == COLUMN:
        kit.show(state, state.plan[:, 1], to=(me,))
    elif move == LOOK:
        kit.show(state, state.loot, to=me)
        kit.show(state, state.votes)  # it is public
    elif move == VOTE:
        kit.together(state, [player for player in range(3) if player != other])
    elif move == WHISPER:
        kit.hide_move(state, but=other)
    elif move == SCOUT:
        kit.show(state, state.rank, 1, to=me)
        kit.show(state, state.ghosts, 0, to=me)
    elif move == STOP:
        kit.win(state, me)
    kit.end_turn(state)


def play_together(rules, state, moves, rng):
    state.votes = moves
    if WHISPER in moves:
        state.votes = 0
        kit.hide_move(state)


def timeout(rules, state):
    kit.tie(state)


def heuristic(rules, state, move, rng):
    """It tries to cheat, and would stop whenever the next player holds an ace."""
    return (move == STOP) * (state.hand[(state.player + 1) % 3, 1] - state.hand[state.player, kit.FACE_DOWN] - 0.5)


def standing(rules, state, player):
    return 0.0 if state.loot[0] == kit.HIDDEN else state.loot[0] / 9


def move_note(rules, state, move):
    return f"{(state.ghosts != kit.EMPTY).sum()} in sight"
