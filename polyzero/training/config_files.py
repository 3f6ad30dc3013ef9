"""Hydra's view of `conf/` and of a user's own folder of configs.

It uses Hydra's loader without its global instance, so a caller's own `@hydra.main` neither disturbs it nor is
disturbed. Nothing is instantiated here and the search path is always ours, so reading a config imports no code.
"""

import copy
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.sources_registry import SourcesRegistry
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.core.utils import setup_globals
from hydra.plugins.config_source import ConfigResult
from hydra.types import RunMode
from hydra.version import VersionBase, setbase
from omegaconf import DictConfig, OmegaConf

from polyzero.errors import UserError, clip
from polyzero.files import bundled, read_text
from polyzero.paths import user_path
from polyzero.runtime.catalog import built_in, is_file
from polyzero.training.own_code import PARTS

log = logging.getLogger(__name__)

#: A built-in game's file is composed under this key, since what it holds is a default and was not asked for.
USUAL = "_usual_"
MAX_CONFIG_BYTES = 2**20
_SUFFIXES = (".yaml", ".yml", ".YAML", ".YML")
_PLUGINS = ("sweeper", "launcher")  # all of Hydra's own settings that a sweep takes from a config
_OUR_TRAIN = "_train_"  # the bundled train.yaml, for a user's file of the same name to start from
_BUNDLED_COMPOSED: dict[tuple[Any, ...], tuple[DictConfig, str | None]] = {}


@cache
def built_in_config(name: str) -> dict[str, Any]:
    """All of a built-in game's file. It is empty for any other name."""
    return yaml.safe_load(built_in()[name].read_bytes()) if name in built_in() else {}


class ConfigFiles:
    """`folder` and `name` are Hydra's --config-dir and --config-name. The folder's files go before the bundled ones."""

    def __init__(self, folder: str | Path | None = None, name: str = "train") -> None:
        own = [] if folder is None else [user_path("--config-dir", folder)]
        if own and not own[0].is_dir():
            raise UserError(f"--config-dir {folder}: there is no such folder.")
        self._name, self._own, self._warned = _stem(name), own, set[str]()
        # Composing takes Hydra half a second, which each job of a sweep would pay. The bundled files never change.
        self._composed = {} if own else _BUNDLED_COMPOSED
        #: The options of each config group, such as `net`.
        self.groups: dict[str, list[str]] = {}
        for path in sorted(
            path for home in [*own, bundled("conf")] for path in home.glob("*/*") if path.suffix in _SUFFIXES
        ):
            if path.parent.name != "hydra" and path.stem not in self.groups.setdefault(path.parent.name, []):
                self.groups[path.parent.name].append(path.stem)

    def compose(self, picks: dict[str, str | None], overrides: list[str]) -> tuple[DictConfig, str | None]:
        """The config, and the option of `game` that went into it. A pick of None leaves that group out."""
        key = (self._name, *picks.items())
        if key not in self._composed:
            self._composed[key] = self._compose(picks)
        values, game = copy.deepcopy(self._composed[key])
        with private_hydra():
            ConfigLoaderImpl._apply_overrides_to_config(OverridesParser.create().parse_overrides(overrides), values)
        return values, game

    def _compose(self, picks: dict[str, str | None]) -> tuple[DictConfig, str | None]:
        with private_hydra():
            loader, fixed = self._loader(), ["hydra.searchpath=[]"]
            listed = loader.compute_defaults_list(self._name, fixed, RunMode.RUN).overrides.known_choices
            for group, option in picks.items():
                if option is not None:
                    fixed.append(f"{'' if group in listed else '+'}{group}={quoted(option)}")
                elif listed.get(group):
                    fixed.append(f"~{group}")
            config = loader.load_configuration(self._name, fixed, RunMode.RUN)
            if self._own:
                self._warn_of_hydra_blocks(loader, fixed)
        values = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
        OmegaConf.set_struct(values, False)
        return values, config.hydra.runtime.choices.get("game")

    def plugins(self, overrides: list[str]) -> DictConfig:
        """Hydra's `sweeper` and `launcher`, as the config and these overrides in Hydra's own grammar have them."""
        with private_hydra():
            config = self._loader().load_configuration(self._name, ["hydra.searchpath=[]", *overrides], RunMode.RUN)
        return OmegaConf.masked_copy(config.hydra, list(_PLUGINS))

    def _loader(self) -> ConfigLoaderImpl:
        path = ConfigSearchPathImpl()
        path.append("hydra", "pkg://hydra.conf")
        for folder in self._own:
            path.append(f"own:{self._name}", f"{_Folder.scheme()}://{folder.absolute()}")
        path.append("bundled", f"{_Folder.scheme()}://{bundled('conf')}")
        path.append("schema", "structured://")
        return ConfigLoaderImpl(path)

    def _warn_of_hydra_blocks(self, loader: ConfigLoaderImpl, overrides: list[str]) -> None:
        for default in loader.compute_defaults_list(self._name, overrides, RunMode.RUN).defaults:
            file = loader.repository.load_config(name := str(default.config_path))
            if file and file.provider.startswith("own") and name not in self._warned:
                picks = re.findall(r"hydra/(\w+)", str(file.defaults_list))
                if ignored := sorted({*map(str, OmegaConf.select(file.config, "hydra") or ()), *picks} - {*_PLUGINS}):
                    self._warned.add(name)
                    listed = clip(", ".join(ignored))
                    log.warning("In the config %s, hydra's %s has no effect. run= names the folder.", name, listed)


def quoted(text: str) -> str:
    """As a string in Hydra's grammar of overrides."""
    return QuotedString(text, Quote.single).with_quotes()


class _Folder(FileConfigSource):
    """Reads configs as people save them: as .yaml or .yml, and in any editor's encoding."""

    @staticmethod
    def scheme() -> str:
        return "polyzero"

    def is_config(self, config_path: str) -> bool:
        return self._file(config_path) is not None

    def load_config(self, config_path: str) -> ConfigResult:
        file, name = self._file(config_path), _stem(config_path)
        text = read_text("config", str(file), MAX_CONFIG_BYTES)
        try:
            config = OmegaConf.create(text)
        except yaml.YAMLError as error:
            raise UserError(f"config={file}: cannot read it: {clip(' '.join(str(error).split()), 200)}") from None
        if not isinstance(config, DictConfig):
            raise UserError(f"config={file}: the file must hold lines such as `minutes: 10`.")
        if self.provider != "bundled":
            config = _regular(config, name, is_primary=self.provider == f"own:{name}")
        elif name.startswith("game/"):
            config = OmegaConf.create({USUAL: config})
        return ConfigResult(self.provider, self.full_path(), config, self._get_header_dict(text))

    def _file(self, config_path: str) -> Path | None:
        name = "train" if self.provider == "bundled" and config_path == _OUR_TRAIN else _stem(config_path)
        return next((file for suffix in _SUFFIXES if (file := Path(self.path, name + suffix)).is_file()), None)


def _regular(config: DictConfig, name: str, is_primary: bool) -> DictConfig:
    """A user's file may write keys as a command does, and the primary one starts from ours unless it says otherwise."""
    regular, data = OmegaConf.create(), OmegaConf.to_container(config)
    assert isinstance(data, dict)
    if is_primary:
        data.setdefault("defaults", ["train", "_self_"])
    if name == "train" and "defaults" in data:
        data["defaults"] = [_OUR_TRAIN if entry == "train" else entry for entry in data["defaults"]]
    if USUAL in data or not isinstance(data.get("game"), str | dict | None):
        raise UserError(f"config={name}: write a game as `game: bug`, or as `game: {{name: bug, side: 4}}`.")
    for key, value in data.items():
        if isinstance(value, str) and (key == "game" or (key in PARTS and is_file(value))):
            key = "game.name" if key == "game" else f"{key!s}.file"
        OmegaConf.update(regular, str(key), value)
    return regular


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(_SUFFIXES) else name


@contextmanager
def private_hydra() -> Iterator[None]:
    """Set aside the caller's version base and stored configs, one of which may be called `train` as well."""
    Plugins.instance()  # registers Hydra's own sources and configs
    SourcesRegistry.instance().register(_Folder)
    if not OmegaConf.has_resolver("now"):
        setup_globals()
    store, base = ConfigStore.instance(), VersionBase.instance()
    stored, version = store.repo, base.version_base
    store.repo = {name: stored[name] for name in ("hydra", "_dummy_empty_config_.yaml")}
    setbase("1.3")
    try:
        yield
    finally:
        store.repo, base.version_base = stored, version
