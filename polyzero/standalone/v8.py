"""Runs a program in V8, Chrome's engine, as a worker would."""

import base64
import json
import pkgutil
from contextlib import ExitStack
from functools import cache
from importlib.resources import files
from typing import Any

from polyzero.errors import UserError
from polyzero.standalone.program import Bundle, Library

_RUNTIME = ("objects", "operators", "containers", "sets", "text", "stdlib", "arrays", "numpy", "machine", "backend")
# One that is still due when the engine closes would be reported on standard error.
_NO_FINALIZERS = "FinalizationRegistry.prototype.register = () => {};"


class Failure(Exception):
    """An error in V8, with the file and the number of each line that it passed, the innermost first."""

    def __init__(self, message: str, trace: list[tuple[str, int]]) -> None:
        super().__init__(message)
        self.trace = trace


class V8:
    """Use it in a `with` block. Calling it calls a method of the object that the program makes."""

    def __init__(self, bundle: Bundle) -> None:
        data = f'Uint8Array.fromBase64("{base64.b64encode(bundle.data).decode()}")'
        self._engine = _engine(f"{_NO_FINALIZERS}\n{bundle.program}\nconst call = start(program, {data});")

    def __enter__(self) -> "V8":
        return self

    def __exit__(self, *error: Any) -> None:
        self._engine.close()

    def __call__(self, method: str, *given: Any) -> Any:
        call = f"call({json.dumps(method)}, {json.dumps(json.dumps(given))})"
        answer = json.loads(self._engine.eval(call))
        if "error" in answer:
            raise Failure(answer["error"], answer["trace"])
        return answer["result"]


def script(name: str) -> str:
    return (files("polyzero.standalone") / "js" / f"{name}.js").read_text("utf-8")


def runtime() -> str:
    return "\n".join(['"use strict";', *map(script, _RUNTIME)])


@cache
def library() -> Library:
    """What the runtime says that it offers."""
    with _engine("") as engine:
        listing = engine.eval("JSON.stringify([Object.keys(library), [...knownMembers], Object.keys(IMPORTS)])")
    names, members, imports = json.loads(listing)
    return Library({id(pkgutil.resolve_name(name)): name for name in names}, set(members), set(imports))


def _engine(source: str) -> Any:
    try:
        from py_mini_racer import MiniRacer
    except ImportError:
        raise UserError("an HTML file needs mini-racer. Get it with: pip install 'polyzero[html]'") from None
    with ExitStack() as on_failure:  # one that is left open keeps the process from ending
        engine = on_failure.enter_context(MiniRacer())
        engine.eval(f"{runtime()}\n{source}\n;0")
        on_failure.pop_all()
    return engine
