"""What a user asks of `train`, as Hydra composes it from config files and overrides.

Only an override can name a game's Python file or a cluster. A config can name a net, a loss or an optimizer.
"""

import re
from collections.abc import Collection
from dataclasses import MISSING, dataclass
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf

from polyzero.errors import UserError, clip, suggest
from polyzero.network.kinds import OWN
from polyzero.runtime.catalog import built_in, is_file
from polyzero.settings import declared, flattened, read_setting
from polyzero.training.config import Settings, TrainConfig
from polyzero.training.config_files import USUAL, ConfigFiles, built_in_config, quoted
from polyzero.training.own_code import PARTS

DEFAULT_GAME = "bug"
#: Keys and the text of their values, as in a command.
Overrides = list[tuple[str, str]]

_KEYS = {key: field.default for key, _, field in declared(TrainConfig)}
#: `${` is plain text, as in a file's name, unless a key or a resolver follows it.
_NO_INTERPOLATION = re.compile(rf"(\\*)\$\{{(?!({'|'.join(map(re.escape, _KEYS))}|game\.\w+)\}}|[\w.]+:)")


@dataclass(frozen=True)
class Request:
    """All that was given, and no default."""

    game: str | None  # a name or a file
    options: dict[str, Any]  # the game's, with `swap`
    settings: Settings
    code: dict[str, str]  # the files of the user's own net, loss and optimizer, by key
    own_keys: Settings  # for those


def compose_request(overrides: Overrides, files: ConfigFiles, objects: Collection[str] = ()) -> Request:
    """Overrides go before the files, and reach the keys that interpolate them. `objects` are parts given as such."""
    typed = {f"{key}.file" if key in PARTS and is_file(text) else key: text for key, text in overrides}
    values = _compose(typed, files)
    usual, options = values.pop(USUAL, {}).get("game", {}), values.pop("game", None) or {}
    values = flattened(values)
    code, own_keys = _take_own(values, typed, objects)
    settings = _settings(values, files)
    name, rules = options.pop("name", None), options.pop("rules", usual.get("rules"))
    if rules and name not in built_in() and not is_file(str(name)) and (name in files.groups["game"] or not usual):
        name, options = _built_in_with(str(rules)), {key: usual[key] for key in usual if key != "rules"} | options
    if is_file(str(name)) and not typed.keys() & {"game", "game.name"}:
        raise UserError(f"a config cannot name a file to run. If you trust it, add game={clip(name)} to the command.")
    if (address := settings.get("ray.address")) and "ray.address" not in typed:  # it can run code in all who join it
        raise UserError(
            f"a config cannot name a cluster. If you trust it, add ray.address={clip(address)} to the command."
        )
    swap = {"swap": settings.pop("swap")} if "swap" in settings else {}
    return Request(None if name is None else str(name), options | swap, settings, code, own_keys)


def _take_own(values: Settings, typed: dict[str, str], objects: Collection[str]) -> tuple[dict[str, str], Settings]:
    """Take the files of the user's own parts out of `values`, and the keys that are for them."""
    code, own_keys = dict[str, str](), Settings()
    for part in PARTS:
        file, kind = values.pop(f"{part}.file", None), f"{part}.kind"
        keys = [key for key in values if re.fullmatch(rf"{part}\.\w+", key) and key != kind]
        picked = next((key for key in (part, kind) if typed.get(key, OWN) != OWN), None)
        if picked and (part in objects or f"{part}.file" in typed):
            raise UserError(f"{picked}={clip(typed[picked])}: you have also given a {part} of your own. Give one.")
        if picked and file:  # the command's choice goes before the config's file, and the keys that were for it
            for key in {*keys} - typed.keys():
                del values[key]
        elif file or part in objects or values.get(kind) == OWN:
            values[kind] = OWN
            code |= {part: str(file)} if file and part not in objects else {}
            own_keys |= {key: _parsed(values.pop(key)) if key in typed else values.pop(key) for key in keys}
    return code, own_keys


def _parsed(text: Any) -> Any:
    """A key of the user's own has no declared type, so it is read as Hydra would: a number, a truth, a list or text."""
    try:
        override = OverridesParser.create().parse_override(f"key={text}")
    except HydraException:
        return text
    return text if override.is_sweep_override() else override.value()


def _settings(values: dict[str, Any], files: ConfigFiles) -> Settings:
    """A key or a group that is left empty is not given."""
    known = {*_KEYS, *(key.partition(".")[0] for key in _KEYS)}
    given = {key: value for key, value in values.items() if value not in (None, "null") or key not in known}
    for group in given.keys() & files.groups.keys():
        pick = f"{group}: {clip(given[group])}"
        raise UserError(f"{pick}: a config picks that in its list, as `defaults: [train, override {pick}, _self_]`.")
    for key in given.keys() - known:
        if (part := key.partition(".")[0]) in PARTS:
            nearest = suggest(key, [name for name in _KEYS if name.startswith(f"{part}.")])
            raise UserError(
                f"{clip(key)}={clip(given[key])}: there is no such key. {nearest}\n"
                f"For a {part} of your own, name its file too, with {part}=FILE.py."
            )
    return {key: read_setting(TrainConfig, key, value) for key, value in given.items()}


def _compose(typed: dict[str, str], files: ConfigFiles) -> dict[str, Any]:
    picks = {key: _pick(key, text, files.groups[key]) for key, text in typed.items() if key in files.groups}
    overrides = [_override(key, text) for key, text in typed.items() if key not in picks]
    if "game" in typed and "game.name" not in typed:
        overrides.append(f"++game.name={quoted(_escaped(typed['game']))}")
    try:
        config, picked = files.compose(picks, overrides)
        if picked and OmegaConf.select(config, "game.name") is None:
            OmegaConf.update(config, "game.name", picked)
        return _interpolated(config)
    except UserError:
        raise
    except Exception as error:  # odd files make Hydra fail in many ways besides its own HydraException
        cause = " ".join(str(error.__cause__ or error).split("\n\n")[0].split())
        raise UserError(f"the config cannot be put together: {clip(cause, 300)}") from None


def _pick(group: str, text: str, options: list[str]) -> str | None:
    if text not in options and group != "game":  # a game may be a file, and loading it explains a mistake
        own = " Or name a Python file." if group in PARTS else ""
        raise UserError(f"{group}={clip(text)}: there is no such config. {suggest(text, options)}{own}")
    return text if text in options else None


def _override(key: str, text: str) -> str:
    """Values are quoted, so a path needs no care and each is converted by the type of its key."""
    if re.match("hydra[./]", key):
        raise UserError(f"{clip(key)}={clip(text)}: Hydra's sweeper and launcher are for --multirun. Add -m.")
    if key not in _KEYS and not re.fullmatch(rf"(game|{'|'.join(PARTS)})\.\w+", key):
        read_setting(TrainConfig, key, text)  # says that there is no such key
    return f"++{key}={quoted(_escaped(text))}"


def _escaped(text: str) -> str:
    return _NO_INTERPOLATION.sub(r"\1\1\\${", text)


def _interpolated(config: DictConfig) -> dict[str, Any]:
    """The keys that were given. An interpolation may also name one that has a fixed default."""
    name = OmegaConf.select(config, "game.name") or DEFAULT_GAME
    defaults = OmegaConf.merge({"game": {"name": name}}, config.get(USUAL) or built_in_config(name))
    for key, default in _KEYS.items():
        if default is not MISSING:
            OmegaConf.update(defaults, key, default)
    whole = OmegaConf.to_container(OmegaConf.merge(defaults, config), resolve=True, throw_on_missing=True)
    return _only(whole, OmegaConf.to_container(config, throw_on_missing=True))


def _only(whole: Any, wanted: Any) -> Any:
    return {key: _only(whole[key], part) for key, part in wanted.items()} if isinstance(wanted, dict) else whole


def _built_in_with(rules: str) -> str:
    """The game that a user's own config for built-in rules stands for."""
    names = {built_in_config(name)["game"]["rules"]: name for name in reversed(built_in())}
    if rules not in names:
        raise UserError(f"game.rules={clip(rules)}: there are no such built-in rules. {suggest(rules, names)}")
    return names[rules]
