"""The fields that secrets add to a state, and the tables by which compiled code finds and hides them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from polyzero.errors import RulesError, clip
from polyzero.kit.fields import AUDIENCES, Field
from polyzero.kit.secrets import SHOWN
from polyzero.kit.spec import Spec
from polyzero.runtime import encoding, layout
from polyzero.runtime.encoding import ABSENT, ELEMENT, ELEMENT_TYPES, Encoding
from polyzero.runtime.layout import offset_of
from polyzero.runtime.teams import declared_teams, team_numbers

MAX_RECALL = 256
_MOST_ONE_HOT, _MOST_TIMED = 64, 256  # moves in a game. With more, a move is coded in two parts, or is not timed
PILES = ("hand", "deck", "bag")

#: `_audience` has a bit for each player who saw the last move, beside its mover. `_choosing` has one for each who takes
#: part in the current round of simultaneous choices, and `_opener` is whose turn it was when that round began.
TURN = np.dtype([("_audience", "u1"), ("_choosing", "u1"), ("_opener", "i1")])

# How a secret is hidden: as HIDDEN, as that unless it is 0, as EMPTY, or with its cards counted at FACE_DOWN.
VALUE, PLACE, STONE, PILE = range(4)
#: What is seen or hidden as a whole: a hand, a deck, or one element of any other secret field.
SECRET = np.dtype(
    [
        ("offset", "i4"),
        ("type", "i4"),
        ("length", "i4"),
        ("form", "i4"),
        ("visible", "i4"),  # its place in AUDIENCES
        ("audience", "i4"),  # a bit for each player who sees it, unless a stone decides that
        ("stone", "i4"),  # the offset of the stone whose owner it belongs to, or ABSENT
        ("marks", "i4"),  # the offset of its part of the field that `kit.show` marks
        ("first", "i4"),  # its place in a seat's `_last_values`
        ("target", "i4"),  # the input that tells how lately it was seen, or ABSENT
        ("owner", "i4"),  # of a field for each player, whose inputs are counted from the viewer. Otherwise ABSENT
    ],
    align=True,
)


class Rows(NamedTuple):
    """A field with a row for each seat."""

    offset: int
    length: int


class Secrets(NamedTuple):
    players: int
    actions: int
    size: int  # of a state, in bytes
    secrets: np.ndarray  # [secrets] of SECRET
    audiences: np.ndarray  # [AUDIENCES, owners]: a bit for each player who sees
    turn: int  # the offset of TURN
    chosen: int  # that of each player's choice in the current round, plus 1
    marks: int  # that of all the fields that `kit.show` marks, which end where `keys` begins
    keys: int  # that of each seat's information key. All before it is the present, and all from it on is memory
    recent: Rows  # the last moves, the latest first
    times: Rows  # when each player last made each move, and then when each kind was last seen in each place
    last_shown: Rows  # when each secret was last shown
    last_values: Rows  # what it was then
    timed_moves: int  # how many entries of `times` are for moves
    kinds: np.ndarray  # of ELEMENT: those of one-hot fields, with their places in `times` for targets
    base: int  # a recent move is coded as its remainder and its quotient by this
    slot: int  # the inputs for one recent move
    fields: Encoding  # of the fields and the game's own `observe`. The memory's inputs follow
    freshness: int  # how many inputs tell how lately secrets were seen
    truth: np.ndarray  # of ELEMENT: all secret fields, for a critic
    truth_size: int
    spare: np.ndarray  # [2, bytes]


def declared(spec: Spec) -> bool:
    return any(field.visible != "all" for field in spec.state.values())


def validate(spec: Spec, swap: bool) -> None:
    if swap:
        raise RulesError("swap=true: sides cannot be swapped in a game with secrets or simultaneous moves.")
    if not (isinstance(spec.recall, int | np.integer) and 0 <= spec.recall <= MAX_RECALL):
        raise RulesError(f"Spec.recall is {clip(repr(spec.recall))}, and must be from 0 to {MAX_RECALL} moves.")
    for name, field in spec.state.items():
        declaration = f'state.{name} has visible="{field.visible}"'
        if name.startswith("_"):
            raise RulesError(f"state.{name}: in a game with secrets, no field's name begins with an underscore.")
        if field.visible != "all" and np.dtype(field.dtype).kind not in "if":
            raise RulesError(f"{declaration}, so it must be able to hold kit.HIDDEN. Use a dtype such as np.int8.")
        if field.visible not in ("all", "nobody"):
            if field.kind == "number":
                remedy = 'Use kit.per_player, kit.hands or per_player=True, or else visible="nobody".'
                raise RulesError(f"{declaration}, but belongs to no player. {remedy}")
            if field.kind == "per_cell" and field.look != "tokens" and not _stones(spec):
                remedy = 'For a board of each player\'s own, use kit.tokens. For one that none sees, visible="nobody".'
                raise RulesError(f"{declaration}, but no kit.stones() field says who owns each cell. {remedy}")
        if field.visible == "team" and not len(spec.teams):
            raise RulesError(f"{declaration}, but Spec.teams declares none.")


def secret_fields(spec: Spec) -> dict[str, Field]:
    """The game's, and the choices in a round of simultaneous moves."""
    actions = _actions(spec)
    chosen = Field("per_player", actions, np.int32, seen=False, one_hot=actions <= _MOST_TIMED, look="cards")
    own = {name: field for name, field in spec.state.items() if field.visible != "all"}
    return own | {"_chosen": replace(chosen, visible="owner")}


def state_dtype(spec: Spec) -> np.dtype:
    own, players = layout.state_dtype(spec), spec.players
    fields: list[Any] = [*((name, own[name]) for name in own.names or ()), ("_chosen", "i4", (players,)), *TURN.descr]
    present = np.dtype(fields, align=True)
    sizes = {name: math.prod(present[name].shape) for name in secret_fields(spec)}
    piled = sum(sizes[name] - sizes[name] // len(f.labels) for name, f in spec.state.items() if _is_secret_pile(f))
    fields += [(SHOWN + name, "u1", (size,)) for name, size in sizes.items()]
    fields += [
        ("_keys", "u8", (players,)),
        ("_recent", "i4", (players, min(spec.recall, spec.move_limit))),
        ("_times", "i4", (players, _timed_moves(spec) + _kinds(spec, own)[0])),
        ("_last_shown", "i4", (players, sum(sizes.values()) - piled)),
        ("_last_values", "f4", (players, sum(sizes.values()))),
    ]
    dtype = np.dtype(fields, align=True)
    if dtype.itemsize > layout.MAX_STATE_BYTES:
        raise RulesError(
            f"with what each player remembers, the state takes more than the limit of {layout.MAX_STATE_BYTES:,} bytes."
        )
    return dtype


def lay_out(spec: Spec, dtype: np.dtype) -> Secrets:
    def rows(name: str) -> Rows:
        return Rows(offset_of(dtype, name), dtype[name].shape[1])

    actions, cells, audiences = _actions(spec), spec.board.cells if spec.board else 0, _audiences(spec)
    base = actions if actions <= _MOST_ONE_HOT else max(cells, math.isqrt(actions) + 1)
    secrets = np.array(list(_secrets(spec, dtype, audiences)), SECRET)
    revealed = {name: replace(field, seen=True) for name, field in secret_fields(spec).items()}
    truth_size, truth = encoding.elements_of(revealed, spec, dtype)
    return Secrets(
        players=spec.players,
        actions=actions,
        size=dtype.itemsize,
        secrets=secrets,
        audiences=audiences,
        turn=offset_of(dtype, "_audience"),
        chosen=offset_of(dtype, "_chosen"),
        marks=offset_of(dtype, "_audience") + TURN.itemsize,
        keys=offset_of(dtype, "_keys"),
        recent=rows("_recent"),
        times=rows("_times"),
        last_shown=rows("_last_shown"),
        last_values=rows("_last_values"),
        timed_moves=_timed_moves(spec),
        kinds=np.array(_kinds(spec, dtype)[1], ELEMENT),
        base=base,
        slot=spec.players + base + (actions - 1) // base,
        fields=_with_sizes_scaled(encoding.plan(replace(spec, features=()), dtype, 0, False, False), secrets),
        freshness=int((secrets["target"] != ABSENT).sum()),
        truth=np.array(truth, ELEMENT),
        truth_size=truth_size,
        spare=np.zeros((2, dtype.itemsize), np.uint8),
    )


def outer_encoding(secrets: Secrets, has_standing: bool) -> Encoding:
    """The observation as the engine sees it: `engine.observe` fills all of it, and nothing is read off the state."""
    fields = secrets.fields
    numbers = fields.numbers + secrets.freshness + secrets.times.length + secrets.recent.length * secrets.slot
    return fields._replace(
        elements=fields.elements[:0],
        stones=ABSENT,
        own_planes=fields.planes,
        own_numbers=numbers,
        numbers=numbers + secrets.players * has_standing,
        standing=fields.planes * fields.cells + numbers if has_standing else ABSENT,
    )


def _actions(spec: Spec) -> int:
    return spec.moves.count(spec.board.cells if spec.board else 0)


def _timed_moves(spec: Spec) -> int:
    return spec.players * _actions(spec) if _actions(spec) <= _MOST_TIMED else 0


def _kinds(spec: Spec, dtype: np.dtype) -> tuple[int, list[tuple[float, ...]]]:
    beside_the_board = {name: f for name, f in spec.state.items() if f.one_hot and f.kind != "per_cell"}
    return encoding.elements_of(beside_the_board, spec, dtype, _timed_moves(spec))


def _stones(spec: Spec) -> str:
    return next((name for name, field in spec.state.items() if field.kind == "stones"), "")


def _is_secret_pile(field: Field) -> bool:
    return field.visible != "all" and field.look in PILES


def _audiences(spec: Spec) -> np.ndarray:
    bits, team = 1 << np.arange(spec.players), np.array(team_numbers(declared_teams(spec)))
    everybody = np.full(spec.players, bits.sum())
    by_name = {"all": everybody, "owner": bits, "team": (team[:, None] == team) @ bits, "others": everybody - bits}
    return np.array([by_name.get(name, 0 * bits) for name in AUDIENCES], np.int32)


def _secrets(spec: Spec, dtype: np.dtype, audiences: np.ndarray) -> Iterator[tuple[int, ...]]:
    """The rows of SECRET, in the order of the fields and their elements."""
    first = inputs = 0
    for name, field in secret_fields(spec).items():
        base, size, visible = dtype[name].base, math.prod(dtype[name].shape), AUDIENCES.index(field.visible)
        form = PILE if field.look in PILES else PLACE if field.look in ("cards", "dice") else VALUE
        form, length = STONE if field.kind == "stones" else form, len(field.labels) if form == PILE else 1
        observed = field.seen and not field.bookkeeping
        for element in range(0, size, length):
            row, column = divmod(element, math.prod(field.shape))
            owner, stone, audience, target = ABSENT, ABSENT, 0, inputs + element // length
            if field.kind == "per_player":
                owner, audience, target = row, audiences[visible, row], inputs + column // length * spec.players
            elif field.look == "tokens":
                audience = audiences[visible, column % spec.players]
            elif field.visible != "nobody":
                stones = name if field.kind == "stones" else _stones(spec)
                stone = offset_of(dtype, stones) + row
                audience = audiences[0, 0] * (spec.state[stones].visible == "all")  # of a cell with no stone
            where = (offset_of(dtype, name) + element * base.itemsize, ELEMENT_TYPES.index(base.name), length, form)
            memory = (offset_of(dtype, SHOWN + name) + element, first + element, target if observed else ABSENT, owner)
            yield (*where, visible, audience, stone, *memory)
        first, inputs = first + size, inputs + size // length * observed


def _with_sizes_scaled(fields: Encoding, secrets: np.ndarray) -> Encoding:
    """The size of a hidden pile is far more than the count of any one card, by which its field is scaled."""
    for pile in secrets[secrets["form"] == PILE]:
        fields.elements["scale"][fields.elements["offset"] == pile["offset"]] = 1 / pile["length"]
    return fields
