"""Writes a Python object as a JavaScript program, with all the code and data that it reaches.

A method or an attribute travels once some code that travels has spelled its name. What cannot travel leaves a gap,
which is an error only if it is used.
"""

import dataclasses
import inspect
import json
import sys
import typing
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numba.core.dispatcher import Dispatcher

from polyzero.jit.fingerprint import is_library
from polyzero.lowering import NotCompiled
from polyzero.lowering.constants import _hashed
from polyzero.runtime.own_code import Line
from polyzero.standalone import arrays
from polyzero.standalone.machine_code import ARENA, MachineCode, Module
from polyzero.standalone.translation import Translation

_PLAIN_MODULES = ("colorsys",)  # of the standard library, which need nothing that the runtime lacks
_NEVER_CALLED = ("__reduce__", "__hash__", "__new__", "__setattr__", "__delattr__", "__getnewargs__")
_BUILT_IN_MEMBERS = {name for kind in (np.ndarray, str, list, dict, set, int, float) for name in dir(kind)}
_LEAST_ADDRESS = 2**16


class Library(NamedTuple):
    """What the runtime in `js` offers."""

    names: dict[int, str]  # by the id of Python's own function or class
    members: set[str]  # of its classes
    imports: set[str]  # for compiled code


class Bundle(NamedTuple):
    """All that a worker needs."""

    program: str  # a JavaScript function from the data to the object that was written
    data: bytes


class Gap(NamedTuple):
    function: FunctionType
    line: Line
    what: str


class Program:
    """`stand_ins` are pairs of an object and what travels in its place. None is for one that stays behind."""

    def __init__(self, library: Library, machine: MachineCode, stand_ins: Iterable[tuple[Any, Any]]) -> None:
        self._library, self._machine = library, machine
        self._stand_ins = {id(value): (value, other) for value, other in stand_ins}
        self._variables: dict[int, tuple[Any, str]] = {}  # by id, with the object, which keeps the id its own
        self._statements: list[str] = []
        self._work = deque[Callable[[], None]]()
        self._mentioned: set[Any] = set()
        self._held = defaultdict[Any, list[Callable[[], None]]](list)
        self._doubts: list[Gap] = []  # methods of built-in classes that the runtime lacks, unless they are attributes
        self._gaps: list[Gap] = []
        self._data = bytearray()
        self._storages: dict[int, str] = {}  # by the id of the array that owns the memory
        #: The real path of each file, by the name that it has in the program's errors.
        self.files: dict[str, str] = {}

    def include(self, root: Any, methods: Iterable[str]) -> str:
        """Write an object, on which these methods can then be called, and give its name in the program."""
        name = self.value(root)
        for method in methods:
            self.mention(method)
        while self._work:
            self._work.popleft()()
        return name

    def bundle(self, root: str, module: Module) -> Bundle:
        first = [f"machine = new Machine(data.subarray({len(self._data)}), {module.functions});"]
        first += [f"machine.openArena(machine.symbol({ARENA}));"] * module.uses_arena
        text = "\n".join(["function program(data) {", *first, *self._statements, f"return {root};", "}"])
        return Bundle(text, bytes(self._data) + module.code)

    @property
    def gaps(self) -> list[Gap]:
        return self._gaps + [gap for gap in self._doubts if gap.what[1:] not in self._held]

    def mention(self, name: Any) -> None:
        if name not in self._mentioned:
            self._mentioned.add(name)
            self._work += self._held.get(name, ())

    def value(self, value: Any) -> str:
        if id(value) in self._stand_ins:
            other = self._stand_ins[id(value)][1]
            return _missing(value) if other is None else self.value(other)
        if id(value) in self._variables:
            return self._variables[id(value)][1]
        if id(value) in self._library.names:
            return f'library["{self._library.names[id(value)]}"]'
        match value:
            case Enum() if _is_ours(type(value)):
                return f"{self.value(type(value))}({self.value(value.value)})"
            case np.generic() if value.dtype in (np.uint64, np.float32):
                return f"asarray({self.value(value.item())}, {self.value(value.dtype)})"
            case np.generic():
                return self.value(value.item())
            case None | bool() | str() | float():
                return json.dumps(value)
            case int():
                return self._address(value) if value >= _LEAST_ADDRESS else f"{int(value)}n"
            case Path():  # the rest of it is nobody else's business
                return self.value(value.name)
            case np.dtype() if not value.names:
                return f'dtypeOf("{value.str[1:]}")' if _travels(value) else _missing(value)
            case FunctionType():
                return self._function(value)
            case type():
                return self._class(value)
        if typing.get_origin(value) is typing.Literal:
            return self.value(typing.get_args(value))
        code = "ELLIPSIS" if value is ... else self._container(value) or self._callable(value)
        return self._define(value, code) if code else self._instance(value)

    def _define(self, value: Any, code: str) -> str:
        if id(value) not in self._variables:  # its parts may have led back to it
            self._statements.append(f"const {self._name(value)} = {code};")
        return self._variables[id(value)][1]

    def _name(self, value: Any) -> str:
        self._variables[id(value)] = value, f"v{len(self._variables)}"
        return self._variables[id(value)][1]

    def _hold(self, until: Any, statement: Callable[[], str]) -> None:
        """Write a statement when, if ever, `until` is mentioned."""
        self._held[until].append(lambda: self._statements.append(statement()))
        if until in self._mentioned:
            self._work.append(self._held[until][-1])

    def _listed(self, values: Iterable[Any]) -> str:
        return f"[{', '.join(map(self.value, values))}]"

    # Data

    def _container(self, value: Any) -> str | None:
        match value:
            case np.ndarray() if _travels(value.dtype):
                owner, layout = arrays.owner_of(value), f"{self.value(value.dtype)}, {list(value.shape)}"
                offset = value.ctypes.data - arrays.start_of(owner) if value.size else 0
                return f"new NDArray({layout}, {self._storage(owner)}, {offset}, {list(value.strides)})"
            case np.dtype():
                parts = [(name, field[0], field[1]) for name, field in (value.fields or {}).items()]
                for name, _, _ in parts:
                    self._held.setdefault(name, [])
                fields = [f'["{n}", [{self.value(part.base)}, {at}, {list(part.shape)}]]' for n, part, at in parts]
                return f'new DType("V", {value.itemsize}, new Map([{", ".join(fields)}]))'
            case tuple() if hasattr(value, "_fields"):
                return f"{self.value(type(value))}(...{self._listed(value)})"
            case defaultdict():
                return f"defaultdict({self.value(value.default_factory)}, {self._entries(value)})"
            case dict():
                return f"new Dict({self._entries(value)}, {'Counter' if isinstance(value, Counter) else 'dict'})"
            case deque():
                return f"deque({self._listed(value)}, {self.value(value.maxlen)})"
            case range():
                return f"range(...{self._listed([value.start, value.stop, value.step])})"
            case set() | frozenset():
                keys, slots = _hashed(value)
                items = [self.value(keys[slot - 1]) if slot > 0 else "REMOVED" if slot else "UNUSED" for slot in slots]
                return f"new Table({self.value(type(value))}, [{', '.join(items)}])"
            case list() | tuple() if id(type(value)) in self._library.names:
                return f"{type(value).__name__}({self._listed(value)})"
        return None

    def _entries(self, mapping: dict[Any, Any]) -> str:
        return f"[{', '.join(map(self._listed, mapping.items()))}]"

    def _storage(self, owner: np.ndarray) -> str:
        if id(owner) in self._storages:
            return self._storages[id(owner)]
        holds_addresses = any(owner is context for context in self._machine.contexts)
        name = self._storages[id(owner)] = self._define([owner], arrays.storage(owner, self._data))
        if holds_addresses:
            words = self._listed(np.trim_zeros(owner, "b").tolist())
            self._statements.append(f"machine.write({self._address(owner.ctypes.data)}, {words});")
        return name

    def _address(self, number: int) -> str:
        """A number that is the address of a compiled function, or lies in an array that one reads, moves with that."""
        if (symbol := self._machine.function_at(number)) is not None:
            return f"BigInt(machine.symbol({symbol}))"
        if (array := self._machine.array_at(number)) is not None:
            owner = arrays.owner_of(array)
            return f"BigInt(machine.keep({self._storage(owner)}) + {number - arrays.start_of(owner)})"
        return f"{int(number)}n"

    def _instance(self, value: Any) -> str:
        kind = SimpleNamespace if isinstance(value, ModuleType) and _is_ours(value) else type(value)
        if kind not in (object, SimpleNamespace, nullcontext, np.random.Generator) and not _is_ours(kind):
            return _missing(value)
        name = self._define(value, f"new Instance({self.value(kind)})")
        is_whole = isinstance(value, SimpleNamespace) or dataclasses.is_dataclass(kind)  # copied and compared whole
        cached = [key for base in kind.__mro__ for key, part in vars(base).items() if isinstance(part, cached_property)]
        stored = getattr(value, "__dict__", None) or _slots(value)

        def attribute(key: str) -> str:
            try:
                part = getattr(value, key)
            except Exception:  # a cached property that has no meaning for this object
                return ""
            return f"{name}.attributes[{json.dumps(key)}] = {self.value(part)};"

        for key in dict.fromkeys([*stored, *cached]):
            self._held.setdefault(key, [])
            self._hold(name if is_whole and key not in cached else key, partial(attribute, key))
        self.mention(name)
        return name

    # Code

    def _callable(self, value: Any) -> str | None:
        match value:
            case MethodType():
                return f"bind({self.value(value.__func__)}, {self.value(value.__self__)})"
            case partial():
                given = self._listed([value.func, *value.args])
                return f'callWith(library["functools.partial"], {given}, new Dict({self._entries(value.keywords)}))'
            case Dispatcher() if value.targetoptions.get("_nrt") is False:  # as `@compiled` makes it
                return f'machine.compiled("{value.py_func.__name__}", {json.dumps(self._machine.overloads(value))})'
            case Dispatcher():
                return self.value(value.py_func)
        if hasattr(value, "cache_info") and isinstance(function := value.__wrapped__, FunctionType):
            if inspect.signature(function).parameters or not _is_ours(function):
                return f"remembering({self.value(function)})"
            return f"(result => () => result)({self.value(value())})"  # now, since it may read a file
        return None

    def _function(self, function: FunctionType) -> str:
        if not _is_ours(function):
            return _missing(function)
        name, path = self._name(function), function.__code__.co_filename
        label = "/".join(Path(path).parts[-2:]) if function.__module__.startswith("polyzero.") else Path(path).name
        self.files[label] = path

        def translate() -> None:
            try:
                self._statements.append(Translation(function, label, _Links(self, function)).declaration(name))
            except NotCompiled:
                self._statements.append(f"function {name}() {{ {_missing(function)}(); }}")

        self._work.append(translate)
        return name

    def _class(self, kind: type) -> str:
        if not _is_ours(kind):
            return _missing(kind)
        ancestors = [base for base in kind.__mro__[1:] if id(base) in self._library.names or _is_ours(base)]
        name = self._define(kind, f'defineClass("{kind.__name__}", {self._listed(ancestors)})')
        if issubclass(kind, Enum):
            cases = self._entries({key: case.value for key, case in kind.__members__.items()})
            self._statements.append(f"nameCases({name}, {cases});")
        elif "_fields" in vars(kind):
            defaults = {key: self._default(value) for key, value in vars(kind)["_field_defaults"].items()}
            self._statements.append(f"nameFields({name}, {_fields(vars(kind)['_fields'], defaults)});")
        elif "__dataclass_fields__" in vars(kind):
            fields = dataclasses.fields(typing.cast(Any, kind))
            defaults = {f.name: self._default(f.default) for f in fields if f.default is not dataclasses.MISSING}
            defaults |= {f.name: self.value(f.default_factory) for f in fields if callable(f.default_factory)}
            compares = json.dumps([getattr(vars(kind)["__dataclass_params__"], key) for key in ("eq", "order")])[1:-1]
            self._statements.append(f"writeMethods({name}, {_fields([f.name for f in fields], defaults)}, {compares});")

        def member(key: str) -> str:
            return f"{name}.members[{json.dumps(key)}] = {self._member(key, vars(kind)[key])};"

        written = (*getattr(kind, "_fields", ()), *getattr(kind, "__members__", ()), *_NEVER_CALLED)
        for key, part in vars(kind).items():
            if key in written or _is_generated(part):
                self._held.setdefault(key, [])
            elif key == "__init__" or not key.startswith("__"):  # an instance that travels has been initialized
                self._hold(kind if key == "__init__" else key, partial(member, key))
            elif isinstance(part, FunctionType):
                self._hold(name, partial(member, key))
        self.mention(name)
        return name

    def _default(self, value: Any) -> str:
        return f"() => {self.value(value)}"

    def _member(self, key: str, member: Any) -> str:
        match member:
            case property():
                setter = f", {self.value(member.fset)}" if member.fset else ""
                return f"property({self.value(member.fget)}{setter})"
            case cached_property():
                return f'cachedProperty("{key}", {self.value(member.func)})'
            case staticmethod():
                return f"staticMethod({self.value(member.__func__)})"
            case classmethod():
                return f"classMethod({self.value(member.__func__)})"
        return self.value(member)


@dataclasses.dataclass
class _Links:
    """The program, as the translation of one function sees it."""

    program: Program
    function: FunctionType

    def named(self, value: Any, line: int) -> str:
        for kind in value.__mro__ if isinstance(value, type) else ():
            self.program.mention(kind)
        code = self.program.value(value)
        return self.gap(_name_of(value), line) if code.startswith("missing(") else code

    def mention(self, attribute: str, line: int) -> None:
        self.program.mention(attribute)
        if line and attribute in _BUILT_IN_MEMBERS and attribute not in self.program._library.members:
            self.program._doubts.append(self._gap(f".{attribute}", line))

    def gap(self, what: str, line: int) -> str:
        self.program._gaps.append(self._gap(what, line))
        return f"missing({json.dumps(what)})"

    def _gap(self, what: str, line: int) -> Gap:
        return Gap(self.function, Line(self.function.__code__.co_filename, line), what)


def _is_ours(code: Any) -> bool:
    """Whether a function, a class or a module is polyzero's or the game's, and has a source to translate."""
    space = code.__globals__ if isinstance(code, FunctionType) else vars(code)
    module = code.__module__ if isinstance(code, type) else space.get("__name__", "")
    root = module.partition(".")[0]
    if root == "polyzero" or root.startswith("polyzero_game_") or root in _PLAIN_MODULES:
        return True
    return not is_library(module) and "site-packages" not in str(getattr(sys.modules.get(root), "__file__", ""))


def _is_generated(member: Any) -> bool:
    """By `dataclass` or `NamedTuple`, or for a slot."""
    function = getattr(member, "__func__", member)
    if isinstance(function, FunctionType):
        function = inspect.unwrap(function)
        return function.__code__.co_filename == "<string>" or not _is_ours(function)
    return isinstance(member, MemberDescriptorType)


def _travels(dtype: np.dtype) -> bool:
    return bool(dtype.names) or (dtype.kind in "biuf" and dtype != np.float16)


def _slots(value: Any) -> list[str]:
    return [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ()) if hasattr(value, name)]


def _fields(names: Iterable[str], defaults: dict[str, str]) -> str:
    return "[" + ", ".join(f'["{name}", {defaults.get(name, "() => null")}]' for name in names) + "]"


def _name_of(value: Any) -> str:
    if not hasattr(value, "__name__"):
        return f"A {type(value).__name__}"
    module = getattr(value, "__module__", None) or getattr(type(getattr(value, "__self__", None)), "__module__", "")
    return f"{module}.{value.__name__}".removeprefix("builtins.")


def _missing(value: Any) -> str:
    return f"missing({json.dumps(_name_of(value))})"
