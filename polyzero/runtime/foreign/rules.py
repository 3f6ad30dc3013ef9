"""The functions of a game file, for any `Source`.

A library's own state cannot lie in a row of bytes, so ours holds the actions so far, those of chance among them. That
is the same in every process and in a stored sample. The natives of recent positions are kept, and others replayed.
"""

import math
import re
from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from polyzero import kit
from polyzero.errors import UserError, clip, require_range
from polyzero.kit.boards import MAX_CELLS
from polyzero.runtime.foreign.source import Source
from polyzero.runtime.layout import MAX_ACTIONS, MAX_PLAYERS

KEPT = 4096  # natives, in a process
USUAL_MOVE_LIMIT, MAX_MOVE_LIMIT = 1000, 10_000
_SPARE_OUTCOMES = 64  # besides one of chance for each decision
_MOST_EXTRA_MOVES = 2  # such as a pass, in a game whose other moves are its cells
_KEY_BASE, _KEY_MODULUS = 0x1F3D5B79A2C4E687, 2**61 - 1
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
_LETTER_WIDTH = 0.6  # in a monospaced font, as a share of its size


@dataclass(slots=True)
class _Kept:
    native: Any
    names: dict[int, str] | None = None


_sources: list[Source] = []  # `rules.source` is an index here, since rules hold only numbers
_kept: OrderedDict[tuple[int, int], _Kept] = OrderedDict()


def game_module(
    name: str, description: str, options: dict[str, tuple[Any, Any]], open_source: Callable[..., Source]
) -> ModuleType:
    """`options` has each one's type and default. `open_source` takes them as keywords."""
    usable = {key: pair for key, pair in options.items() if key not in ("name", "rules", "swap") and key[0] != "_"}
    declared = usable | {"move_limit": (int | None, None)}
    schema: Any = NamedTuple("Options", [(key, kind) for key, (kind, _) in declared.items()])  # type: ignore[misc]
    schema._field_defaults = {key: default for key, (_, default) in declared.items()}
    opened: dict[tuple[Any, ...], int] = {}

    def setup(chosen: Any) -> kit.Spec:
        if chosen[:-1] not in opened:
            _sources.append(open_source(**{key: getattr(chosen, key) for key in usable}))
            opened[chosen[:-1]] = len(_sources) - 1
        return _spec(opened[chosen[:-1]], chosen.move_limit)

    module = ModuleType(name, description)
    hooks = (setup, start, legal, play, observe, move_name, clicks, diagram, draw)
    vars(module).update({hook.__name__: hook for hook in hooks}, Options=schema, __foreign__=True)
    return module


def refusal(name: str, reason: str) -> UserError:
    return UserError(f"game={clip(name, 300)} cannot be played here: {reason}")


def require_size(name: str, players: int, actions: int) -> None:
    """A source calls this before it makes a state, which past these limits might fill the memory."""
    for count, what, most in ((players, "players", MAX_PLAYERS), (actions, "actions", MAX_ACTIONS - 1)):
        if not 1 <= count <= most:
            raise refusal(name, f"it has {count:,} {what}, and polyzero takes 1 to {most:,}.")


def source_of(rules: kit.Rules) -> Source:
    return _sources[rules.source]


def native_of(rules: kit.Rules, state: kit.State) -> Any:
    """The library's own state, which the caller may change."""
    source, key = source_of(rules), (rules.source, int(state.key))
    if source.copies:
        return source.copy(_look_up(rules, state).native)
    return (_kept.pop(key, None) or _Kept(_replayed(source, state))).native


def _spec(number: int, move_limit: int | None) -> kit.Spec:
    source = _sources[number]
    limit = min(source.longest, USUAL_MOVE_LIMIT) if move_limit is None else move_limit
    require_range("game.move_limit", limit, 1, MAX_MOVE_LIMIT)
    planes, *grid = source.shape if len(source.shape) == 3 else (0, 0, 0)
    board = kit.square_board(grid[1], grid[0]) if min(grid) > 1 and math.prod(grid) <= MAX_CELLS else None
    on_cells = board.cells if board and 0 <= source.actions - board.cells <= _MOST_EXTRA_MOVES else 0
    room = 2 * limit + _SPARE_OUTCOMES if source.chance else limit
    return kit.Spec(
        players=source.players,
        board=board,
        moves=kit.Moves(per_cell=int(on_cells > 0), other=source.actions - on_cells),
        move_limit=limit,
        state={
            "key": kit.number(dtype=np.int64, seen=False),  # a hash of the history
            "length": kit.number(bookkeeping=True),
            "history": kit.number(shape=(room,), dtype=np.uint16, bookkeeping=True),
        },
        tables={"source": number},
        features=(),
        planes=planes if board else 0,
        numbers=0 if board else math.prod(source.shape),
        seats=source.seats,
        scored=source.scored,
        chance=source.chance,
    )


def start(rules: kit.Rules, state: kit.State, rng: kit.Rng) -> None:
    _settle(rules, state, source_of(rules).start(), rng)


def legal(rules: kit.Rules, state: kit.State, moves: kit.MoveList) -> None:
    moves.extend(source_of(rules).legal(_look_up(rules, state).native))


def play(rules: kit.Rules, state: kit.State, move: int, rng: kit.Rng) -> None:
    native = native_of(rules, state)
    _apply(source_of(rules), state, native, int(move))
    _settle(rules, state, native, rng)


def observe(rules: kit.Rules, state: kit.State, planes: np.ndarray, numbers: np.ndarray) -> None:
    """Entries beyond 1, such as counts or the tiles of 2048, are shrunk to 1 plus their logarithm."""
    out = planes if planes.size else numbers
    out[...] = source_of(rules).observe(_look_up(rules, state).native).reshape(out.shape)
    if np.count_nonzero(large := np.abs(out) > 1):
        out[large] = np.sign(out[large]) * (1 + np.log(np.abs(out[large])))


def move_name(rules: kit.Rules, state: kit.State, move: int) -> str:
    kept, source = _look_up(rules, state), source_of(rules)
    if kept.names is None:
        kept.names = _typable({action: source.name(kept.native, action) for action in source.legal(kept.native)})
    return kept.names.get(move, str(move))


def clicks(rules: kit.Rules, state: kit.State, move: int) -> tuple[str, ...]:
    """Moves are buttons, since nothing says where in the text a cell is."""
    return ()


def diagram(rules: kit.Rules, state: kit.State) -> str:
    text = source_of(rules).text(_look_up(rules, state).native)
    return _COLOUR_CODES.sub("", text).expandtabs().strip("\n")


def draw(rules: kit.Rules, state: kit.State, scene: kit.Scene) -> None:
    lines = diagram(rules, state).split("\n")
    width = _LETTER_WIDTH * max(map(len, lines))
    margin = 1 + max(len(lines) - width, 0) / 2
    scene.rect(-margin, -1.2, width + 2 * margin, len(lines) + 1.4, rx=0.3, fill="#fffdf8")
    for row, line in enumerate(lines):
        spaced = line.replace(" ", "\N{NO-BREAK SPACE}")  # SVG would merge plain spaces
        scene.text(0, row, spaced, 1, text_anchor="start", font_family="monospace", fill="#29251f")


def _look_up(rules: kit.Rules, state: kit.State) -> _Kept:
    key = rules.source, int(state.key)
    kept = _kept.pop(key, None)
    return _keep(key, kept or _Kept(_replayed(source_of(rules), state)))


def _keep(key: tuple[int, int], kept: _Kept) -> _Kept:
    _kept[key] = kept
    if len(_kept) > KEPT:
        _kept.popitem(last=False)
    return kept


def _replayed(source: Source, state: kit.State) -> Any:
    native = source.start()
    for action in state.history[: state.length]:
        source.apply(native, int(action))
    return native


def _apply(source: Source, state: kit.State, native: Any, action: int) -> None:
    source.apply(native, action)
    state.history[state.length] = action
    state.length += 1
    state.key = (int(state.key) * _KEY_BASE + action + 1) % _KEY_MODULUS


def _settle(rules: kit.Rules, state: kit.State, native: Any, rng: kit.Rng) -> None:
    """Let chance move, and bring the state up to date. A game with no room left in its history times out."""
    source, room = source_of(rules), len(state.history)
    while state.length < room and (odds := source.odds(native)):
        _apply(source, state, native, _drawn(odds, rng))
    _keep((rules.source, int(state.key)), _Kept(native))
    mover = source.mover(native)
    if mover is None:
        state.over, state.timeout = True, source.timed_out(native)
    elif state.length == room:
        state.over = state.timeout = True
    else:
        state.player = mover
    if source.scored or mover is None:
        state.returns[:] = source.returns(native)


def _drawn(odds: Sequence[tuple[int, float]], rng: kit.Rng) -> int:
    left = rng.random()
    for outcome, probability in odds:
        if (left := left - probability) < 0:
            return outcome
    return odds[-1][0]


def _typable(names: dict[int, str]) -> dict[int, str]:
    """Names have no spaces, and differ in more than their case. One that cannot has its number added."""
    words = {action: re.sub(r"\s+", "_", _COLOUR_CODES.sub("", name).strip(' \n#,"')) for action, name in names.items()}
    uses = Counter([*(word.lower() for word in words.values()), "", "-", "swap"])
    return {action: word if uses[word.lower()] == 1 else f"{word}~{action}" for action, word in words.items()}
