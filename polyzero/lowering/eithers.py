"""What is done with a value that may be of several classes, or one of several functions: a branch for each."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import lower_cast

from polyzero.lowering.arena import WORD
from polyzero.lowering.kinds import Compound, Either, Member
from polyzero.lowering.operations import Closure, Emitting, as_operation, generated, primitive


def _slot(place: int) -> primitive:
    return primitive(
        lambda either: ([types.int64, *either.parts][place], lambda c, builder, v: builder.extract_value(v[0], place))
    )


def for_each(kind: Either, statement: str, *parameters: str, **space: Any) -> Any:
    """A function of the value and `parameters`. It runs the statement with the value, as what it is, for `{}`."""
    return for_some((True,) * len(kind.parts), statement, *parameters, **space)


@cache
def for_some(able: tuple[bool, ...], statement: str, *parameters: str, **space: Any) -> Any:
    """The same for an attribute that only some of the classes have."""
    slots = {f"_slot{place}": _slot(place) for place in range(len(able) + 1)}
    branches = (
        f"\n if _slot0(_self) == {place}: {statement.format(f'_slot{place + 1}(_self)')}; return"
        for place in range(len(able))
        if able[place]
    )
    body = "".join(branches) + "\n raise AttributeError('the object has no such attribute')"
    return generated(["_self", *parameters], body, **slots, **space)


def call_type(kind: Either, context: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Emitting | None:
    """As `Closure.get_call_type`. Two generators never have one type, so a third yields what either does."""
    if not all(isinstance(part, Closure) for part in kind.parts):
        return None
    results = [part.get_call_type(context, arguments, keywords).return_type for part in kind.parts]
    verb = "yield from" if any(isinstance(result, types.Generator) for result in results) else "return"
    places = [f"_{place}" for place in range(len(arguments))]
    passed = ", ".join([*places, *(f"{name}={name}" for name in keywords)])
    branches = as_operation(for_each(kind, f"{verb} {{}}({passed})", *places, *keywords))
    found = Closure(branches, (kind,)).get_call_type(context, arguments, keywords)

    def emit(context: Any, builder: Any, values: list[Any]) -> Any:
        return found.emit(context, builder, [cgutils.make_anonymous_struct(builder, values[:1]), *values[1:]])

    return Emitting(found.replace(recvr=kind), emit)


@lower_cast(Compound, Either)
@lower_cast(Member, Either)
@lower_cast(types.BaseNamedTuple, Either)
def _widen(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    is_either = isinstance(source, Either)
    which, *values = cgutils.unpack_tuple(builder, value, len(source.parts) + 1) if is_either else (WORD(0), value)
    whole, chosen = context.get_constant_null(target), WORD(0)
    for old, (kind, part) in enumerate(zip(source.parts if is_either else [source], values, strict=True)):
        new = target.place_of(kind)
        whole = builder.insert_value(whole, context.cast(builder, part, kind, target.parts[new]), new + 1)
        chosen = builder.select(builder.icmp_signed("==", which, WORD(old)), WORD(new), chosen)
    return builder.insert_value(whole, chosen, 0)
