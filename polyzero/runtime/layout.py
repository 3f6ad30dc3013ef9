"""How a game's state and rules lie in memory."""

from typing import Any

import numpy as np

from polyzero.errors import RulesError
from polyzero.kit.boards import Board
from polyzero.kit.fields import EMPTY, Field
from polyzero.kit.moves import NamedMoves
from polyzero.kit.spec import Spec
from polyzero.runtime.kind import validate_kind
from polyzero.runtime.teams import declared_teams, team_codes, team_numbers

MAX_PLAYERS = 8
MAX_ACTIONS = 65_535
MAX_STATE_BYTES = 65_536
MAX_MOVE_LIMIT = 100_000
FEATURES = ("legal", "groups", "preview", "replies")

BOARD_FIELDS = ("cells", "width", "height", "column", "row", "at", "neighbours", "steps", "spaces", "beyond")
_ON_SOME_BOARDS = ("lines", "edges", "corners", "ends", "pits", "stores", "owner", "opposite")
_NUMBER_TYPES = ("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64")


def _header(players: int) -> list[tuple[Any, ...]]:
    """What every state starts with. `swap_offer` and `swapped` belong to the swap rule.

    `team_codes` lies in what was once padding, so stored states keep their layout.
    """
    flags = [("over", "?"), ("timeout", "?"), ("swap_offer", "i1"), ("swapped", "i1")]
    return [("ply", "i4"), ("player", "i1"), *flags, ("team_codes", "u4"), ("returns", "f8", (players,))]


#: The start of any game's state. Only its own players' returns exist.
HEADER = np.dtype(_header(MAX_PLAYERS), align=True)


def validate(spec: Any) -> None:
    """Refuse a Spec that is inconsistent or past a limit, before any memory is sized from it."""
    if not isinstance(spec, Spec):
        raise RulesError("setup() must return a kit.Spec.")
    cells = spec.board.cells if spec.board else 0
    if not cells and (spec.moves.per_cell or spec.moves.per_pair or spec.planes or spec.symmetries is not None):
        raise RulesError("a game with no board has no planes or symmetries, and needs moves=kit.Moves(other=N).")
    for what, value, most in [
        ("players", spec.players, MAX_PLAYERS),
        ("moves", spec.moves.count(cells), MAX_ACTIONS - 1),
        ("move_limit", spec.move_limit, MAX_MOVE_LIMIT),
    ]:
        if not 1 <= value <= most:
            raise RulesError(f"Spec.{what} comes to {value:,}, and must be from 1 to {most:,}.")
    if unknown := set(spec.features) - set(FEATURES):
        raise RulesError(f"Spec.features has {unknown.pop()!r}. The features are {', '.join(FEATURES)}.")
    validate_kind(spec)
    declared_teams(spec)
    if isinstance(spec.moves, NamedMoves):
        spec.moves.require_fit(spec)
    if spec.board and len(spec.board.pits) not in (0, spec.players):
        raise RulesError(f"a board of pits is for two players, not {spec.players}. Use kit.track(cells, ring=True).")
    for name, field in spec.state.items():
        _validate_field(name, field, cells)
    if state_dtype(spec).itemsize > MAX_STATE_BYTES:
        raise RulesError(f"the state takes more than the limit of {MAX_STATE_BYTES:,} bytes.")


def _validate_field(name: str, field: Any, cells: int) -> None:
    if not isinstance(field, Field):
        raise RulesError(f"state.{name} must be kit.stones(), kit.per_cell(), kit.per_player() or kit.number().")
    if name in (HEADER.names or ()):
        raise RulesError(f"every state already has state.{name}. Leave it out of Spec.state, or pick another name.")
    if field.kind in ("stones", "per_cell") and not cells:
        raise RulesError(f"state.{name} has a value for each cell, but Spec has no board.")
    if np.dtype(field.dtype).name not in _NUMBER_TYPES or not field.high > 0:
        raise RulesError(f"state.{name} must hold whole numbers or floats, and its `high` must be above 0.")


def state_dtype(spec: Spec) -> np.dtype:
    cells = spec.board.cells if spec.board else 0
    leading = {"stones": (cells,), "per_cell": (cells,), "per_player": (spec.players,), "number": ()}
    fields = [(name, field.dtype, leading[field.kind] + field.shape) for name, field in spec.state.items()]
    return np.dtype(_header(spec.players) + fields, align=True)


def offset_of(dtype: np.dtype, name: str) -> int:
    assert dtype.fields is not None
    return int(dtype.fields[name][1])


def bytes_of(dtype: np.dtype, name: str) -> np.ndarray:
    """Which of a state's bytes hold a field."""
    return offset_of(dtype, name) + np.arange(dtype[name].itemsize)


def blank_state(spec: Spec, dtype: np.dtype | None = None) -> np.ndarray:
    """The bytes of the state that `start` is given."""
    record = np.zeros(1, dtype or state_dtype(spec))
    for name, field in spec.state.items():
        if field.kind == "stones":
            record[name] = EMPTY
        elif field.start:
            record[name] = np.reshape(field.start, field.shape)
    record["team_codes"] = team_codes(spec)
    return record.view(np.uint8)


def board_fields(board: Board) -> list[str]:
    """What compiled rules can read of a board."""
    return [*BOARD_FIELDS, *(name for name in _ON_SOME_BOARDS if getattr(board, name).size)]


def kit_tables(spec: Spec) -> dict[str, Any]:
    """What the rules get for declaring named moves or teams."""
    tables: dict[str, Any] = {"moves": spec.moves.tables} if isinstance(spec.moves, NamedMoves) else {}
    if len(spec.teams):
        tables["team"] = team_numbers(declared_teams(spec))
    return tables


def rules_record(spec: Spec, numeric_options: dict[str, Any]) -> np.ndarray:
    """One record with all that compiled rules read. Options are data, so most values share one compile."""
    values = {**numeric_options, "players": spec.players, **spec.tables}
    if taken := kit_tables(spec).keys() & values.keys():
        raise RulesError(f"the kit fills rules.{min(taken)} in this game. Give your option or table another name.")
    values |= kit_tables(spec)
    if spec.board:
        values["board"] = {name: getattr(spec.board, name) for name in board_fields(spec.board)}
    return _record(values)


def _record(values: dict[str, Any]) -> np.ndarray:
    arrays = {name: _record(v)[0] if isinstance(v, dict) else _array(name, v) for name, v in values.items()}
    record = np.zeros(1, np.dtype([(name, a.dtype, a.shape) for name, a in arrays.items()], align=True))
    for name, array in arrays.items():
        record[name] = array
    return record


def _array(name: str, value: Any) -> np.ndarray:
    try:
        array = np.asarray(value)
    except ValueError:
        raise RulesError(f"the table {name!r} has rows of different lengths. Pad them, say with -1.") from None
    if array.dtype.name not in _NUMBER_TYPES:
        raise RulesError(f"the table {name!r} must be a number or an array of numbers.")
    return array
