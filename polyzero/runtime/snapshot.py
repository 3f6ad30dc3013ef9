"""A user's Python file, such as a game, and the modules beside it, as they were when they were first read."""

import hashlib
import importlib
import linecache
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any

from polyzero.errors import UserError
from polyzero.files import decode, read_bytes
from polyzero.paths import user_path
from polyzero.runtime.digest import Digests, digests_of
from polyzero.runtime.effects import Effects

MAX_SOURCE_BYTES = 2**20

_importing = threading.RLock()  # sys.modules and sys.path belong to all threads


@dataclass(frozen=True)
class Snapshot:
    """It runs the same rules in any process, whatever has become of the files, and its errors name the same lines."""

    path: Path
    sources: dict[str, bytes] = field(repr=False)  # by their paths from the game's folder, its own file first
    digests: Digests

    @classmethod
    def take(cls, given: str, path: Path) -> tuple["Snapshot", ModuleType]:
        """Read a game's file and run it, which shows what it imports."""
        sources = {path.name: read_bytes("game", given, MAX_SOURCE_BYTES)}
        effects = Effects()
        module = _run(f"game={given}", path, _Importer(path.parent, sources, effects, first=True))
        return cls(path, sources, digests_of(path, sources, effects.changed)), module

    def run(self) -> ModuleType:
        return _run(f"game={self.path}", self.path, _Importer(self.path.parent, self.sources))


@dataclass(frozen=True)
class Sources:
    """The same for a file that is no game, and so needs no digest of its rules."""

    key: str  # of the setting that named it
    path: Path
    files: dict[str, bytes] = field(repr=False)

    @classmethod
    def take(cls, key: str, given: str) -> tuple["Sources", ModuleType]:
        path = user_path(key, given).resolve()
        files = {path.name: read_bytes(key, given, MAX_SOURCE_BYTES)}
        return cls(key, path, files), _run(f"{key}={given}", path, _Importer(path.parent, files, first=True))

    def run(self) -> ModuleType:
        return _run(f"{self.key}={self.path}", self.path, _Importer(self.path.parent, self.files))


def _run(label: str, path: Path, importer: "_Importer") -> ModuleType:
    module = ModuleType(f"polyzero_game_{hashlib.sha256(importer.sources[path.name]).hexdigest()[:16]}")
    module.__file__ = str(path)
    try:
        with importer.installed():
            sys.modules[module.__name__] = module
            importer.exec_module(module)
    except SyntaxError as error:
        raise UserError(f"{label}: line {error.lineno or 1} of {error.filename or path}: {error.msg}.") from None
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(path)]
        raise UserError(f"{label}: line {(lines or [1])[-1]}: {type(error).__name__}: {error}") from None
    return module


class _Importer:
    """Imports the modules in a game's folder from `sources`, to which the `first` run adds them.

    Python's own importer would reuse a module from before an edit, or its bytecode from before a quick one.
    """

    def __init__(
        self, folder: Path, sources: dict[str, bytes], effects: Effects | None = None, *, first: bool = False
    ) -> None:
        self._folder, self.sources, self._effects, self._first = folder, sources, effects, first

    @contextmanager
    def installed(self) -> Iterator[None]:
        with _importing:
            hidden = self._take_out_modules()
            sys.path.append(str(self._folder))
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
            importlib.invalidate_caches()
            try:
                yield
            finally:
                self._take_out_modules()
                sys.meta_path.remove(self)
                sys.path[:] = _without_last(sys.path, str(self._folder))
                sys.modules.update(hidden)

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        if self._first:
            found = PathFinder.find_spec(name, path)
            if not (found and found.origin and (file := self._own_file(name, found.origin))):
                return None
            self.sources.setdefault(file, Path(found.origin).read_bytes())
        inside: Any = [str(self._folder / stem)]
        for file, locations in ((f"{stem}/__init__.py", inside), (f"{stem}.py", None)):
            if file in self.sources:
                loader: Any = self
                return spec_from_file_location(
                    name, self._folder / file, loader=loader, submodule_search_locations=locations
                )
        if not any(file.startswith(f"{stem}/") for file in self.sources):
            return None
        namespace = ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = inside
        return namespace

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes an ordinary one."""

    def exec_module(self, module: ModuleType) -> None:
        file = str(module.__file__)
        name = Path(file).relative_to(self._folder).as_posix()
        text = vars(module)["__source__"] = decode(self.sources[name])
        lines = [f"{line}\n" for line in text.split("\n")]
        linecache.cache[file] = (len(text), None, lines, file)  # with no date, Python never reads the file again
        if self._effects:
            self._effects.run(module, name, text)
        else:
            exec(compile(text, file, "exec", dont_inherit=True), vars(module))

    def _own_file(self, name: str, location: str) -> str | None:
        """The module's path from the game's folder, if that is where it was found."""
        stem = name.replace(".", "/")
        if name.partition(".")[0] == "polyzero":
            return None
        for file in (f"{stem}.py", f"{stem}/__init__.py", stem):
            if location.replace(os.sep, "/").endswith(file):
                real = os.path.realpath(location[: -len(file)])  # sys.path may name the folder by a link
                return file if real == str(self._folder) else None
        return None

    def _take_out_modules(self) -> dict[str, ModuleType]:
        tops = {Path(file).parts[0] for file in self.sources} | set(_listing(self._folder))
        own = []
        for name, module in list(sys.modules.items()):
            if {top := name.partition(".")[0], f"{top}.py"} & tops:
                places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
                own += [name] if any(self._own_file(name, place) for place in places if place) else []
        return {name: sys.modules.pop(name) for name in own}


def _listing(folder: Path) -> list[str]:
    try:
        return [entry.name for entry in folder.iterdir()]
    except OSError:
        return []


def _without_last(items: list[str], item: str) -> list[str]:
    """The game may have changed the list too."""
    last = max((index for index, other in enumerate(items) if other == item), default=len(items))
    return items[:last] + items[last + 1 :]
