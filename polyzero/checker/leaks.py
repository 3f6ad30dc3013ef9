"""Deals the secrets anew, and names the line that reads one where it should not.

`legal` gets the true state, so it can leak. The other functions get views and cannot, but they can take the mark for
a hidden value to be a value.
"""

import inspect
import re
import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import lru_cache
from types import FrameType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from polyzero.checker.findings import Breach, Finding
from polyzero.checker.sample import Sample
from polyzero.checker.source import definition, mention, own_files, undecorated
from polyzero.errors import RulesError
from polyzero.jit.random import Rng, streams
from polyzero.kit.scene import Scene
from polyzero.kit.secrets import HIDDEN
from polyzero.runtime import secrets, views
from polyzero.runtime.game import SIGNATURES, Game
from polyzero.runtime.own_code import Line
from polyzero.runtime.plain import unpack
from polyzero.runtime.position import Position
from polyzero.runtime.secrets import SPECTATOR

_MOST_MOVES, _MOST_READS = 12, 200  # that are tried in one position, and in the search for a line
_ABOUT_A_MOVE = [name for name, given in SIGNATURES.items() if given.split(", ")[1:3] == ["state", "move"]]
_FOR_THE_MOVER = ["observe", "standing", *(name for name in _ABOUT_A_MOVE if name != "play")]
_RAW_MARK = re.compile(rf"(?<![\w.]){HIDDEN}\b")

#: Calls one of the game's functions, on states from the function that it is given, and returns all that it answered.
Ask = Callable[..., Any]


class Read(NamedTuple):
    field: str
    line: Line | None


def check_legal(sample: Sample) -> None:
    game, movers = sample.game, sample.game.movers(sample.states)
    dealt, ask = secrets.redeal(game, sample.states, movers, np.random.default_rng(0)), _asking(game, "legal")
    try:
        rows = iter(_listed_otherwise(sample, sample.with_states(dealt)))
    except RulesError:  # over a deal that cannot come about, and compiled code does not say over which
        pairs = enumerate(zip(sample.states, dealt, strict=True))
        rows = (row for row, (true, other) in pairs if _answer(game, ask, [true]) != _answer(game, ask, [other]))
    for row in rows:
        read = _first_read(game, ask, [sample.states[row]], [dealt[row]])
        message = (
            f"the legal moves or their order change with state.{read.field}, in a part that {game.seats[movers[row]]} "
            "cannot see, so they give it away. Offer the move whatever the secret is, and let play() find out what it "
            "does. If the mover knows the answer anyway, keep that in a field which they see."
        )
        raise Breach("leak", message, read.line or definition(game, "legal"), row)


def _listed_otherwise(one: Sample, other: Sample) -> list[int]:
    listed = np.arange(one.moves.shape[1]) < one.counts[:, None]
    return np.flatnonzero((one.counts != other.counts) | (listed & (one.moves != other.moves)).any(axis=1)).tolist()


def check_hidden_values(before: Position | None, after: Position, with_views: bool) -> None:
    """In a position, and in the move that led to it."""
    game, mover, moves = after.game, after.to_move, after.legal[:_MOST_MOVES]
    for name in _FOR_THE_MOVER if moves else ():
        _check(name, mover, [after], moves)
    for viewer in dict.fromkeys([mover, (mover + 1) % game.players, SPECTATOR]) if with_views else ():
        for name in ("draw", "diagram", "ending")[: 2 + after.finished]:
            _check(name, viewer, [after])
        if before and views.saw_move(before.to_move, after, viewer):
            _check("move_name", viewer, [before], [after.last_move])
            _check("events", viewer, [before, after], [after.last_move])


def _check(name: str, viewer: int, positions: list[Position], moves: Any = ()) -> None:
    game = positions[0].game
    if not game.hook(name):
        return
    ask, true = _asking(game, name, viewer, moves), np.stack([position.state for position in positions])
    seen = secrets.views(game, true, viewer)
    if _tests_for_secrets(game, name):  # its answer may change with them, but must not hold the mark itself
        ask, others = _shows_mark(ask), [seen]
    else:
        dealt = np.stack([secrets.redeal(game, state, viewer, np.random.default_rng(0)) for state in true])
        others = [seen, _with_stones_of(game, seen, dealt)]
    true = _with_stones_of(game, seen, true)
    truth = _answer(game, ask, true)
    for other in others:
        if _answer(game, ask, other) != truth:
            read, who = _first_read(game, ask, true, other), "a spectator" if viewer < 0 else game.seats[viewer]
            message = (
                f"{name}() uses state.{read.field}, in a part that {who} cannot see. It is given a view, in which such "
                "a value is kit.HIDDEN, and a hand or a deck counts such cards at kit.FACE_DOWN. Test for those, or "
                "leave the secret alone."
            )
            raise Breach("hidden value", message, read.line or definition(game, name))


def _function(game: Game, name: str) -> Any:
    return undecorated(inspect.unwrap(getattr(game.module, name)))


@lru_cache(len(SIGNATURES))
def _tests_for_secrets(game: Game, name: str) -> bool:
    return mention(game, name, "HIDDEN", "FACE_DOWN") is not None


def _with_stones_of(game: Game, seen: np.ndarray, states: np.ndarray) -> np.ndarray:
    """A hidden stone reads as an empty cell, so a function has no mark to test for, and needs none."""
    states = states.copy()
    for name, field in game.spec.state.items():
        if field.kind == "stones":
            game.fields(states)[name] = game.fields(seen)[name]
    return states


def _asking(game: Game, name: str, viewer: int = 0, moves: Any = ()) -> Ask:
    function, spec, parameters = _function(game, name), game.spec, SIGNATURES[name].split(", ")[1:]

    def once(states: tuple[Any, ...], choice: int) -> Any:
        listed, scene = list[int](), Scene(viewer=viewer)
        planes, numbers = np.zeros((spec.planes, game.cells)), np.zeros(spec.numbers)
        given = {"state": states[0], "before": states[0], "after": states[-1], "move": choice, "player": choice}
        given |= {"moves": listed, "scene": scene, "planes": planes, "numbers": numbers, "rng": Rng(streams(0))}
        answer = function(game.rules, *(given[parameter] for parameter in parameters))
        answer = list(answer) if hasattr(answer, "__next__") else answer
        return answer, listed, scene, planes.tolist(), numbers.tolist()

    def ask(make_states: Callable[[], tuple[Any, ...]]) -> Any:
        choices = moves if "move" in parameters else range(game.players) if "player" in parameters else [0]
        return [once(make_states(), choice) for choice in choices]

    return ask


def _shows_mark(ask: Ask) -> Ask:
    return lambda make_states: bool(_RAW_MARK.search(repr(ask(make_states))))


def _answer(game: Game, ask: Ask, states: Any, make: Callable[[int], Any] | None = None) -> str:
    """As text. Each call gets fresh copies, since it may change them."""
    make = make or (lambda index: unpack(states[index], game.dtype))
    try:
        with np.errstate(all="ignore"), np.printoptions(legacy="1.25"):  # 1 and np.int64(1) are one answer
            return repr(ask(lambda: tuple(map(make, range(len(states))))))
    except Exception as error:
        return type(error).__name__


def _first_read(game: Game, ask: Ask, true: Any, other: Any) -> Read:
    """Let more and more lines read from the `other` states, until the answer changes."""
    files, truth = own_files(game), _answer(game, ask, true)
    names = [name for name, field in game.spec.state.items() if field.visible != "all"]
    for count in range(1, _MOST_READS):
        reads: list[Read] = []

        def make(index: int, count: int = count, reads: list[Read] = reads) -> Any:
            fields, others = unpack(true[index], game.dtype), unpack(other[index], game.dtype)
            return _mixed(fields, {name: getattr(others, name) for name in names}, files, reads, count)

        if _answer(game, ask, true, make) != truth:
            return reads[:count][-1] if reads else Read(names[0], None)
        if len(reads) <= count:
            break
    return Read(next(iter(names), "_chosen"), None)


def _mixed(fields: SimpleNamespace, others: dict[str, Any], files: set[str], reads: list[Read], count: int) -> Any:
    """A state that lists the `reads` of secret fields, and gives the first `count` of them from `others`."""

    class Mixed(SimpleNamespace):
        def __getattribute__(self, name: str) -> Any:
            if name in others:
                read = Read(name, next(_lines_in(files, sys._getframe(1)), None))
                reads.extend({read} - set(reads))
                name = f"other {name}" if read in reads[:count] else name
            return super().__getattribute__(name)

    return Mixed(**vars(fields), **{f"other {name}": deepcopy(value) for name, value in others.items()})


def _lines_in(files: set[str], frame: FrameType | None) -> Iterator[Line]:
    while frame:
        if frame.f_code.co_filename in files:
            yield Line(frame.f_code.co_filename, frame.f_lineno)
        frame = frame.f_back


def undeclared(game: Game) -> Iterator[Finding]:
    """What looks meant to be a secret, and is none."""
    if not game.has_secrets and (line := mention(game, "play", "hide_move")):
        message = 'every field is public, so all see what this move did. Declare its field with visible="owner".'
        yield Finding("no secrets", message, str(line))
    fields = game.spec.state
    for name, deck in fields.items():
        hands = [other for other, field in fields.items() if field.visible != "all" and field.labels == deck.labels]
        if deck.look in ("deck", "bag") and deck.visible == "all" and hands:
            message = (
                f"all players see which cards are left in state.{name}, so they can tell what it dealt to "
                f'state.{hands[0]}. Declare it with visible="nobody".'
            )
            yield Finding("open deck", message, str(definition(game, "setup") or ""))


def open_move(one: Sample) -> Finding | None:
    """Whether two of a position's moves do different things in secret, while their names tell all players which."""
    game, position = one.game, one.position(0)
    moves = np.array(position.legal[:_MOST_MOVES], np.int64)
    after = one.take([0] * len(moves)).after(moves)
    for seat in set(range(game.players)) - {position.to_move}:
        seen, first = secrets.views(game, after.states, seat), dict[bytes, int]()
        for row in np.flatnonzero(game.fields(seen)["_audience"] * (after.counts > 0)).tolist():
            twin = first.setdefault(seen[row, : game.secrets.keys].tobytes(), row)
            if (after.states[twin] != after.states[row])[: game.secrets.keys].any():
                message = (
                    f"{position.name(moves[twin])} and {position.name(moves[row])} differ only in what they do to "
                    "secrets, yet all players see which was played. Call kit.hide_move(state) if they should not, and "
                    "keep the choice in a public field if they should."
                )
                hook = "play_together" if game.fields(one.states)["_choosing"][0] else "play"
                return Finding("open move", message, str(definition(game, hook) or ""))
    return None
