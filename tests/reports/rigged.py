"""Take 1 to 3 from a pile; the last to take wins. <script>alert("rules")</script> costs $5 and $\\oops$."""

from typing import NamedTuple

from polyzero import kit

MARKUP = "<img src=x onerror=alert(1)> $\\oops$ </script>'\""


class Options(NamedTuple):
    pile: int = 9  # the first player wins unless this is a multiple of 4


def setup(options):
    return kit.Spec(moves=kit.Moves(other=3), state={"taken": kit.number(40)}, seats=("$\\oops$ <i>", "_second"))


def legal(rules, state, moves):
    for take in range(min(3, rules.pile - state.taken)):
        moves.append(take)


def play(rules, state, move, rng):
    state.taken += move + 1
    if state.taken == rules.pile:
        kit.win(state, state.player)
    else:
        kit.end_turn(state)


def move_name(rules, state, move):
    return f"<u>{move + 1}</u>"


def events(rules, before, move, after):
    return [MARKUP] if move == 2 else []


def ending(rules, state):
    return MARKUP


def draw(rules, state, scene):
    scene.rect(0, 0, 4, 1, fill="url(elsewhere.svg)", onload="alert(1)")
    scene.text(2, 0.5, MARKUP)
    scene.note(MARKUP, state.taken)
