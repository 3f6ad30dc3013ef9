"""Instances of a game's own classes: how they are made, and what their attributes and operators come to."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import MISSING
from functools import cache
from typing import Any

from numba import types
from numba.core import cgutils

from polyzero.lowering import arena, classes, eithers, values
from polyzero.lowering.constants import emit_constant, is_data, type_of
from polyzero.lowering.items import Item
from polyzero.lowering.kinds import TEXT, Either, Member, Object, class_of, join_all, widened
from polyzero.lowering.memory import identity, part_of
from polyzero.lowering.obstacles import refusal
from polyzero.lowering.operations import Call, Closure, as_operation, generated, primitive, selector
from polyzero.lowering.rewrites import Unsupported

_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}


@cache
def constructor(owner: type) -> Callable[..., Any]:
    """A function that does what calling the class does."""
    written, fields, names = classes.members(owner), classes.declared(owner), classes.attributes(owner)
    if hooks := written.keys() & {"__new__", "__setattr__", "__getattr__", "__getattribute__"}:
        raise Unsupported(f"Write `{owner.__name__}` without `{min(hooks)}`.")
    if hasattr(owner, "_fields"):  # numba's own would leave out the defaults
        function = generated(owner._fields, f"return _assembled({', '.join(owner._fields)})", _assembled=_named(owner))
        function.__defaults__ = owner.__new__.__defaults__
        return function
    if not all(base is object or classes.is_own(base) or not vars(base).get("__new__") for base in owner.__mro__):
        raise Unsupported(f"`{owner.__name__}` cannot be derived from a built-in type. Keep that in an attribute.")
    given = inspect.signature(owner).parameters
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in given.values()):
        raise Unsupported(f"Name the parameters of `{owner.__name__}` in place of `*`.")
    is_filled = "__init__" not in written
    made = {name: f.default_factory for name, f in fields.items() if is_filled and f.default_factory is not MISSING}
    space = {f"_first_{name}": value for name, value in (written | made).items() if name in names}

    def part(name: str) -> str:
        value = f"_first_{name}()" if name in made else f"_first_{name}" if name in written else ""
        if is_filled and name in given:
            value = f"({value} if {name} is None else {name})" if name in made else name
        if name not in classes.changing(owner):
            return value
        may_be_none = name in fields and any(word in str(fields[name].type) for word in ("None", "Optional"))
        return f"[{value}, None][:1]" if value and may_be_none else f"[{value}]"

    steps = [f"_self = _assembled({', '.join(map(part, names))})", "return _self"]
    if (method := "__post_init__" if is_filled else "__init__") in written:
        passed = (f"{name}={name}" for name in given if not (is_filled and name in fields))
        steps.insert(1, f"_self.{method}({', '.join(passed)})")
    function = generated(given, "; ".join(steps), _assembled=assembler(owner, names), **space)
    parameters = [
        each.replace(annotation=each.empty, default=None if name in made else each.default)
        for name, each in given.items()
    ]
    vars(function)["__signature__"] = inspect.Signature(parameters)
    return function


def _named(owner: type) -> primitive:
    @primitive
    def assembled(*parts: Any) -> Any:
        kind = types.BaseTuple.from_types(list(map(widened, parts)), owner)
        return Call(kind, list(kind), lambda context, builder, given: context.make_tuple(builder, kind, given))

    return assembled


def assembler(owner: type, names: tuple[str, ...]) -> primitive:
    @primitive
    def assembled(*parts: Any) -> Call:
        kind = Object(owner, names, tuple(map(widened, parts)))

        def emit(context: Any, builder: Any, parts: list[Any]) -> Any:
            address = builder.ptrtoint(arena.allocate(context, builder, arena.WORD(1)), arena.WORD)
            return cgutils.make_anonymous_struct(builder, [*parts, address])

        return Call(kind, kind.parts, emit)

    return assembled


@selector
def replaced(owner: Any, **changes: Any) -> Any:
    """`dataclasses.replace`, and a named tuple's `_replace`."""
    return (classes.is_own(class_of(owner)) and _replacer(class_of(owner), tuple(changes))) or None


@cache
def _replacer(owner: type, changed: tuple[str, ...]) -> Any:
    names = dict.fromkeys([*inspect.signature(owner).parameters, *changed])
    passed = ", ".join(f"{name}={'' if name in changed else '_self.'}{name}" for name in names)
    return generated(["_self", *changed], f"return _owner({passed})", _owner=owner)


@cache
def instance_test(owners: tuple[type, ...]) -> selector:
    """`isinstance`, for these classes."""

    @selector
    @cache
    def test(value: Any) -> Any:
        if isinstance(value, types.Optional):
            return lambda value: value is not None and test(values.present(value))
        if isinstance(value, Either):
            return eithers.for_each(value, "return _test({})", _test=test)
        return (lambda value: True) if issubclass(class_of(value) or object, owners) else lambda value: False

    return test


# Dicts whose values differ in type, and whose keys are spelled out, are objects too.


def dict_of(names: tuple[str, ...]) -> selector:
    """For a dict display: takes a tuple of its values, its keys, and an empty dict."""
    mixed = generated(["parts", "keys", "made"], "return _assembled(*parts)", _assembled=assembler(dict, names))
    return selector(lambda parts, keys, made: _filled if join_all(list(parts)) else mixed)


def _filled(parts: Any, keys: Any, made: Any) -> Any:
    for place, part in enumerate(parts):
        made[keys[place]] = part
    return made


@cache
def entry(name: str) -> selector:
    """For `table["name"]`: takes the table and the key."""
    field = primitive(lambda table: _field(table, name))

    def choose(table: Any, key: Any) -> Any:
        table = getattr(table, "type", table)
        if class_of(table) is dict and name not in table.names:
            raise refusal(f"There is no key `{name}`.")
        return (lambda table, key: field(table)) if class_of(table) is dict else lambda table, key: table[key]

    return selector(cache(choose))


# Attributes


def reader(kind: Any, name: str) -> Call | None:
    """What `object.name` comes to, unless numba knows that itself."""
    kind = kind.type if isinstance(kind, types.Optional) else kind
    if name == "value" and (isinstance(kind, types.Integer) or kind == TEXT):  # of an enum that is its values
        return Call(kind, [kind], identity)
    if isinstance(kind, Either):
        able = tuple(bool(reader(part, name)) or name in getattr(part, "fields", ()) for part in kind.parts)
        return as_operation(eithers.for_some(able, f"return {{}}.{name}")).resolve([kind], {}) if any(able) else None
    if (owner := class_of(kind)) in (None, dict):
        return None
    kind, member = widened(kind), classes.members(owner).get(name, MISSING)
    if name in getattr(kind, "names", ()):
        return _field(kind, name)
    if inspect.isfunction(member) or (name == "_replace" and classes.is_own(owner)):
        method = Closure(replaced if name == "_replace" else as_operation(member), (kind,))
        return Call(method, [kind], lambda context, builder, given: cgutils.make_anonymous_struct(builder, given))
    if isinstance(member, staticmethod):
        method = Closure(as_operation(member.__func__), ())
        return Call(method, [kind], lambda context, builder, given: context.get_constant_null(method))
    if isinstance(kind, Member):
        table = [getattr(each, name, MISSING) for each in owner.__members__.values()]
        return _then(_constant(kind, table), _nth, also=kind) if is_data(table) else None
    if isinstance(member, property):
        return as_operation(member.fget).resolve([kind], {})
    return _constant(kind, member) if is_data(member) and name not in classes.attributes(owner) else None


def writer(kind: Any, name: str, value: Any) -> Call | None:
    """The same for `object.name = value`."""
    if isinstance(kind := getattr(kind, "type", kind), Either):
        able = tuple(name in classes.changing(class_of(part)) for part in kind.parts)
        assign = eithers.for_some(able, f"{{}}.{name} = value", "value")
        return as_operation(assign).resolve([kind, value], {}) if any(able) else None
    if not isinstance(kind, Object):
        return None
    if name not in classes.changing(kind.owner) or name not in kind.names:
        raise refusal(f"`{name}` must be an attribute that the class's own file sets, and not of a frozen dataclass.")
    box, put = part_of(kind, kind.names.index(name)), as_operation(_put)
    call = put.resolve([box.result, value], {})

    def emit(context: Any, builder: Any, given: list[Any]) -> Any:
        return call.emit(context, builder, [box.emit(context, builder, given), given[1]])

    return Call(types.none, [kind, call.parameters[1]], emit)


def _field(kind: Any, name: str) -> Call:
    kind = getattr(kind, "type", kind)
    part = part_of(kind, kind.names.index(name))
    return _then(part, _only) if name in classes.changing(kind.owner) else part


def _constant(owner: Any, value: Any) -> Call:
    kind = type_of(value)
    return Call(kind, [owner], lambda context, builder, _: emit_constant(context, builder, kind, value))


def _then(start: Call, function: Any, also: Any = None) -> Call:
    """Calls a function of the library with the result of `start`, and if `also` is its type, with the object."""
    call = as_operation(function).resolve([start.result, *filter(None, [also])], {})

    def emit(context: Any, builder: Any, given: list[Any]) -> Any:
        return call.emit(context, builder, [start.emit(context, builder, given), *given])

    return Call(call.result, start.parameters, emit)


def _only(box: Any) -> Any:
    if not box:
        raise AttributeError("an attribute is read before it is set")
    return box[0]


def _put(box: Any, value: Item) -> None:
    box.clear()
    box.append(value)


def _nth(table: Any, member: Any) -> Any:
    return table[values.ordinal(member)]


@cache
def fitting(name: str) -> selector:
    """Takes the value and the object of `object.name = value`, and gives what to assign. See `values.fitted`."""
    fill = generated(["value", "owner"], f"return _fitted(value, owner.{name})", _fitted=values.fitted)

    def choose(value: Any, owner: Any) -> Any:
        is_field = isinstance(owner, types.Record) and name in owner.fields
        return fill if is_field and isinstance(owner.typeof(name), types.Array) else values.first

    return selector(choose)


# Operators


def operation(name: str, kinds: Sequence[Any]) -> Call | None:
    """What an operator such as `add` comes to, where that is not what numba would make of it."""
    kinds = [kind.type if isinstance(kind, types.Optional) and name != "bool" else kind for kind in kinds]
    plain = name[1:] if name[0] == "i" and name not in ("invert", "index") else name
    for order, method in ((1, name), (1, plain), (-1, _MIRRORED.get(name, f"r{plain}"))):
        if found := classes.members(class_of(kinds[::order][0])).get(f"__{method}__"):
            call = as_operation(found).resolve(kinds[::order], {})
            return call if order > 0 else _swapped(call)
    if name == "getitem" and isinstance(kinds[0], types.RangeType):
        return as_operation(lambda numbers, index: list(numbers)[index]).resolve(kinds, {})
    if name == "bool" and isinstance(kinds[0], types.Optional):  # numba would take a tuple not to be None
        return as_operation(lambda value: value is not None and bool(values.present(value))).resolve(kinds, {})
    if name in ("bool", "len") and isinstance(kinds[0], Either):
        return as_operation(eithers.for_each(kinds[0], f"return {name}({{}})")).resolve(kinds, {})
    if name == "bool" and isinstance(kinds[0], Object):
        sized = "__len__" in classes.members(kinds[0].owner)
        return as_operation((lambda each: len(each) > 0) if sized else lambda each: True).resolve(kinds, {})
    if name in _MIRRORED and all(map(values.is_ordered_by_parts, kinds)) and not all(map(values.is_native, kinds)):
        return as_operation(_ORDERINGS[name]).resolve(kinds, {})
    return None


def _swapped(call: Call) -> Call:
    return Call(call.result, call.parameters[::-1], lambda c, builder, given: call.emit(c, builder, given[::-1]))


_ORDERINGS = {
    "lt": lambda one, other: values.order(one, other) < 0,
    "le": lambda one, other: values.order(one, other) <= 0,
    "gt": lambda one, other: values.order(one, other) > 0,
    "ge": lambda one, other: values.order(one, other) >= 0,
}
