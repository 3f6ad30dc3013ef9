"""The keys that commands share, and how Python's keyword arguments become checked keys."""

import dataclasses
import numbers
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from polyzero.errors import UserError, clip, suggest
from polyzero.settings import declared, flattened, read_setting, setting

K = TypeVar("K")

_MOST_ITEMS = 100_000  # of a list


@dataclass
class CommonKeys:
    format: str = setting("table", "how results are printed", choices=("table", "json"))
    seed: int = setting(0, "fixes all that is random", within=(0, 2**53))


@dataclass
class GameKeys(CommonKeys):
    game: str | None = setting(None, "a game's name or Python file; game.OPTION=VALUE sets its options")
    swap: bool | None = setting(None, "add the swap rule to a two-player game")
    options: dict[str, Any] = field(default_factory=dict)  # from `game.OPTION=` and `swap=`


def read_keywords(schema: type[K], keywords: Mapping[str, Any], options: Mapping[str, Any] | None = None) -> K:
    """Check `keywords` as if they had been typed. A dict stands for a group, and None for the default."""
    keys: Any = schema()
    known = {name for name, _, _ in declared(schema)}
    if options is not None and not isinstance(options, Mapping):
        raise UserError(f"options={clip(options)}: must be a dict, as in options={{'size': 5}}.")
    for key, value in flattened(keywords).items():
        if isinstance(keys, GameKeys) and (key == "swap" or key.startswith("game.")):
            keys.options |= {} if value is None else {key.removeprefix("game."): plain(key, value)}
        elif key not in known:
            raise UserError(
                f"{clip(key)}={clip(value)}: there is no such key. {suggest(key, sorted(known))}\n"
                "A game's options go in options={...}."
            )
        elif value is not None:
            group, _, name = key.rpartition(".")
            setattr(getattr(keys, group) if group else keys, name, read_setting(schema, key, plain(key, value)))
    for name, value in (options or {}).items():
        keys.options[str(name)] = plain(f"game.{name}", value)
    return keys


def as_keywords(keys: GameKeys) -> dict[str, Any]:
    """The arguments with which a command calls its function."""
    return {key: value for key, value in dataclasses.asdict(keys).items() if key not in ("format", "swap")}


def plain(key: str, value: Any) -> Any:
    """A value as text, a number or a list of those, whether it came from pathlib, NumPy, OmegaConf or `range`."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | numbers.Real):
        return value
    if not isinstance(value, Iterable) or isinstance(value, Mapping | bytes):
        raise UserError(f"{key}={clip(value)}: must be text, a number, a path or a list, not {type(value).__name__}.")
    items = [plain(key, item) for item, _ in zip(value, range(_MOST_ITEMS + 1), strict=False)]
    if len(items) > _MOST_ITEMS:
        raise UserError(f"{key}=: the list is longer than the limit of {_MOST_ITEMS:,}.")
    return items


def listed(value: Any) -> list[Any]:
    """One thing or several, as a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | os.PathLike) else [value]
