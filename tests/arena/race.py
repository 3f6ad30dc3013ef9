"""A race of dice: walk one step, or roll for 0 to 3. The first to reach the goal wins; alone, distance is the score."""

from typing import NamedTuple

from polyzero import kit

WALK, ROLL = 0, 1


class Options(NamedTuple):
    seats: int = 3
    goal: int = 8
    limit: int = 100


def setup(options):
    state = {"place": kit.per_player(high=options.goal)}
    moves, alone = kit.Moves(other=2), options.seats == 1
    return kit.Spec(
        state=state, players=options.seats, moves=moves, move_limit=options.limit, scored=alone, features=()
    )


def legal(rules, state, moves):
    moves.append(WALK)
    moves.append(ROLL)


def play(rules, state, move, rng):
    state.place[state.player] += rng.integers(4) if move == ROLL else 1
    if rules.players == 1:
        state.returns[0] = state.place[0]
        state.over = state.ply == rules.goal
    elif state.place[state.player] >= rules.goal:
        kit.win(state, state.player)
    else:
        kit.end_turn(state)


def heuristic(rules, state, move, rng):
    return 1.0 * move


def pgn(rules, states, moves, headers):
    return f"[Round {headers['Round']}] [First {headers['Player 1']}] {len(states)} states, {len(moves)} moves\n"
