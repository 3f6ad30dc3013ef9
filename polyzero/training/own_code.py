"""A user's own net, loss and optimizer: each a function, from a file that they named or from their program."""

import copy
import hashlib
import inspect
import math
import site
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from traceback import extract_tb
from typing import Any

from polyzero.errors import UserError, clip, suggest
from polyzero.runtime.snapshot import Sources

#: The keys that take a user's code, each with the function that its file defines and that function's one argument.
PARTS = {"net": ("build", "layout"), "loss": ("loss", "batch"), "optimizer": ("optimizer", "parameters")}

_LIBRARIES = [
    str(Path(__file__).parents[1]),
    sysconfig.get_path("stdlib"),
    site.getusersitepackages(),
    *site.getsitepackages(),
]


@dataclass(frozen=True)
class OwnPart:
    key: str  # of `PARTS`
    name: str  # of the file or the function
    function: Callable[..., Any]
    sources: Sources | None = None
    keys: dict[str, Any] = field(default_factory=dict)  # the function's keyword arguments

    @classmethod
    def read(cls, key: str, given: str) -> "OwnPart":
        """Run the file that the user named with `key=given`."""
        sources, module = Sources.take(key, given)
        name, argument = PARTS[key]
        if not callable(function := getattr(module, name, None)):
            raise UserError(f"{key}={given} lacks the function `def {name}({argument}):`.")
        return cls(key, sources.path.name, function, sources)

    def __reduce__(self) -> tuple[Any, ...]:
        """A file travels as it was read, so that all jobs of a sweep run the same code."""
        assert self.sources
        return _run_again, (self.key, self.sources, self.keys)

    def __call__(self, argument: Any) -> Any:
        return self.function(argument, **self.keys)

    def __str__(self) -> str:
        return f"{self.key}={self.name}"

    def to_json(self) -> dict[str, str]:
        """What a run stores of it, which is for people and is never run."""
        content = b"\0".join(self.sources.files.values()) if self.sources else b""
        return {"name": self.name, "digest": hashlib.sha256(content).hexdigest()[:16] if content else ""}

    def with_keys(self, given: Mapping[str, Any], stored: Mapping[str, Any]) -> "OwnPart":
        """Both are by dotted key. What is `given` goes first, then what a run has `stored`, then the defaults."""
        signature = inspect.signature(self.function)
        others = list(signature.parameters.values())[1:]
        named = {one.name: one.default for one in others if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)}
        takes_any = any(one.kind == one.VAR_KEYWORD for one in others)
        keys = {name: default for name, default in named.items() if _is_plain(default)}
        keys |= {name: value for name, value in self._mine(stored).items() if takes_any or name in named}
        for name, value in self._mine(given).items():
            if not (takes_any or name in named):
                raise UserError(f"{self.key}.{name}={clip(value)}: {self} takes no such key. {suggest(name, named)}")
            keys[name] = value
        try:
            signature.bind(None, **keys)
        except TypeError as error:
            function, argument = PARTS[self.key]
            raise UserError(
                f"{self}: {error}. It is called as {function}({argument}, KEY=VALUE), for each {self.key}.KEY=VALUE."
            ) from None
        return replace(self, keys=keys)

    def _mine(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        found = {key.partition(".")[2]: value for key, value in settings.items() if key.startswith(f"{self.key}.")}
        return {name: value for name, value in found.items() if name != "kind"}


#: By key. It is empty where all is polyzero's.
OwnCode = Mapping[str, OwnPart]


def from_objects(objects: Mapping[str, Any]) -> dict[str, OwnPart]:
    """Functions, classes, a module or its optimizer, by key. The last two are copied, and so stay as they are."""
    parts = {}
    for key, thing in objects.items():
        function = thing
        if key == "net" and hasattr(thing, "named_parameters") and not isinstance(thing, type):
            function = partial(_copied_module, thing)
        elif key == "optimizer" and hasattr(thing, "param_groups"):
            function = partial(_copied_optimizer, thing, objects.get("net"))
        named = getattr(thing, "func", thing)
        parts[key] = OwnPart(key, getattr(named, "__name__", type(named).__name__), function)
    return parts


@contextmanager
def blamed(code: OwnCode) -> Iterator[None]:
    """Turn an exception in a block that runs the user's code into a short error, with the last line of theirs."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:
        if not code:
            raise
        lines = [frame for frame in extract_tb(error.__traceback__) if is_users(frame.filename)]
        where = f"{lines[-1].filename}, line {lines[-1].lineno}" if lines else " or ".join(map(str, code.values()))
        raise UserError(f"{where}: {type(error).__name__}: {clip(error, 300)}") from error


def is_users(file: str) -> bool:
    """Whether a file is neither polyzero's, nor Python's, nor an installed package's."""
    return Path(file).is_absolute() and not any(Path(file).is_relative_to(folder) for folder in _LIBRARIES)


def _run_again(key: str, sources: Sources, keys: dict[str, Any]) -> OwnPart:
    return OwnPart(key, sources.path.name, getattr(sources.run(), PARTS[key][0]), sources, keys)


def _is_plain(value: Any) -> bool:
    return value is None or type(value) in (bool, int, str) or (type(value) is float and math.isfinite(value))


def _copied_module(module: Any, layout: Any) -> Any:
    return copy.deepcopy(module)


def _copied_optimizer(optimizer: Any, module: Any, parameters: list[tuple[str, Any]]) -> Any:
    """The copy has the trained copy's weights in place of the module's."""
    theirs = {} if isinstance(module, type) else dict(getattr(module, "named_parameters", list)())
    copies = {id(theirs[name]): weight for name, weight in parameters if name in theirs}
    if not all(id(weight) in copies for group in optimizer.param_groups for weight in group["params"]):
        raise UserError("optimizer=: it holds weights that net= lacks. Give its module as net=, or give its class.")
    return copy.deepcopy(optimizer, copies)
