"""A game's options: from what a user typed or a file stored to the types that the game declares."""

import math
import typing
from types import ModuleType, UnionType
from typing import Any

from polyzero.errors import RulesError, UserError, clip, suggest
from polyzero.files import read_text
from polyzero.kit.spec import FileText

MAX_FILE_BYTES = 65_536
_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def declared_types(module: ModuleType) -> dict[str, Any]:
    options = getattr(module, "Options", None)
    if options is None:
        return {}
    if not hasattr(options, "_fields") or set(options._fields) != set(options._field_defaults):
        raise RulesError("Options must be a NamedTuple that gives every option a default, such as `size: int = 5`.")
    if reserved := {"name", "rules", "swap"} & set(options._fields):
        raise RulesError(f"an option cannot be called {reserved.pop()!r}: polyzero uses that name.")
    return typing.get_type_hints(options)


def resolve(module: ModuleType, given: dict[str, Any], *, read_files: bool) -> dict[str, Any]:
    """Every option's value, defaults included. Stored options hold a file's text, so they never `read_files`."""
    kinds = declared_types(module)
    values = dict(module.Options._field_defaults) if kinds else {}
    for name, value in given.items():
        key = f"game.{clip(name)}"
        if name not in kinds:
            raise UserError(f"{key}={clip(value)}: the game has no such option. {suggest(name, [*kinds, 'swap'])}")
        if kinds[name] is FileText:
            is_path = read_files and value and "\n" not in str(value)
            values[name] = read_text(key, str(value), MAX_FILE_BYTES) + "\n" if is_path else str(value)
        else:
            values[name] = convert(key, value, kinds[name])
    return values


def convert(key: str, value: Any, kind: Any) -> Any:
    """`value`, or the text of one, as a `kind`: bool, int, float, str, a union of those, or a tuple of one."""
    if typing.get_origin(kind) in (tuple, list):
        items = value.strip("[]() ").split(",") if isinstance(value, str) else value
        items = items if isinstance(items, list | tuple) else [items]
        inner = typing.get_args(kind)[0]
        return tuple(
            convert(key, item.strip() if isinstance(item, str) else item, inner) for item in items if item != ""
        )
    choices = typing.get_args(kind) if typing.get_origin(kind) in (UnionType, typing.Union) else (kind,)
    if value is None and type(None) in choices:
        return None
    for choice in choices:
        if (converted := _attempt(value, choice)) is not None:
            return converted
    wanted = " or ".join(_WANTED[choice] for choice in choices if choice in _WANTED)
    raise UserError(f"{key}={clip(value)}: must be {wanted or 'of a type that options can have'}.")


def _attempt(value: Any, kind: Any) -> Any:
    if value is None or isinstance(value, list | tuple | dict):
        return None
    if kind is bool:
        return _TRUTHS.get(str(value).strip().lower())
    if kind is str:
        return str(value)
    try:
        number = float(str(value))
    except ValueError:
        return None
    if not math.isfinite(number) or abs(number) > 2**53:
        return None
    return number if kind is float else int(number) if kind is int and number.is_integer() else None
