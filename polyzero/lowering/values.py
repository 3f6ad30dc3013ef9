"""What Python does with values of any type: comparing, hashing, looping over and storing them.

This and the modules beside it are the library. Its functions are lowered and compiled as a game's are, and never run.
"""

import operator
from functools import cache
from typing import Any

from numba import types
from numba.core.cgutils import unpack_tuple

from polyzero.errors import RulesError
from polyzero.lowering import classes, eithers
from polyzero.lowering.arena import WORD
from polyzero.lowering.kinds import (
    CAPACITY,
    DICTS,
    FROZEN,
    SETS,
    Container,
    Either,
    Member,
    Object,
    class_of,
    flavor_of,
    is_number,
    settled,
)
from polyzero.lowering.memory import as_list, identity, keys_of, part_of, peek, slots_of, word
from polyzero.lowering.obstacles import MIXED_DICT, refusal
from polyzero.lowering.operations import Call, generated, primitive, selector

# CPython's constants for hashing numbers and tuples, as signed numbers.
_MODULUS, _PRIME_1, _PRIME_2, _PRIME_5 = 2**61 - 1, -7046029288634856825, -4417276706812531889, 2870177450012600261


def _borrowed(kind: Any) -> Any:
    def emit(context: Any, builder: Any, values: list[Any]) -> Any:
        if context.enable_nrt:
            context.nrt.incref(builder, kind, values[0])
        return values[0]

    return emit


@primitive
def first(value: Any, *rest: Any) -> Any:
    """The other arguments are there for their effects."""
    return value, _borrowed(value)


@primitive
def present(value: Any) -> Call | None:
    """A value that may be None, where it is known not to be."""
    kind = value.type if isinstance(value, types.Optional) else value
    return None if kind == types.none else Call(kind, [kind], _borrowed(kind))


@primitive
def concatenated(*tuples: Any) -> Call:
    """The arguments of `f(a, *b)`. Adding tuples would give one of any length."""
    tuples = tuple(getattr(kind, "type", kind) for kind in tuples)
    if not all(isinstance(kind, types.BaseTuple) for kind in tuples):
        raise refusal("Only a tuple of fixed length can be spread with `*`. Pass its items one by one, or the whole.")
    whole = types.BaseTuple.from_types([part for kind in tuples for part in kind])

    def emit(context: Any, builder: Any, values: list[Any]) -> Any:
        parts = [part for pair in zip(values, map(len, tuples), strict=True) for part in unpack_tuple(builder, *pair)]
        return _borrowed(whole)(context, builder, [context.make_tuple(builder, whole, parts)])

    return Call(whole, tuples, emit)


@selector
def unless_none(value: Any) -> Any:
    return first if value == types.none else present


@primitive
def unknown(*parts: Any) -> Any:
    """Stands for what lowering has already named as an obstacle."""
    raise refusal()


ordinal = primitive(lambda member: (types.int64, identity))
_address = primitive(
    lambda container: (types.int64, lambda context, builder, values: builder.ptrtoint(values[0], WORD))
)


_number_of = primitive(lambda each: part_of(each, len(each.parts)))


def is_native(kind: Any) -> bool:
    return is_number(kind) or (isinstance(kind, types.BaseAnonymousTuple) and all(map(is_native, kind)))


def _written(kind: Any, name: str) -> Any:
    """The method that a game's own class has for an operator."""
    return classes.members(class_of(kind)).get(name)


@selector
def _compared(value: Any) -> Any:
    """A dataclass as the tuple that it is compared by."""
    return _as_fields(value.owner) if isinstance(value, Object) else first


@cache
def _as_fields(owner: type) -> Any:
    return generated(["value"], f"return ({''.join(f'value.{name}, ' for name in classes.compared(owner))})")


def is_ordered_by_parts(kind: Any) -> bool:
    return isinstance(kind, types.BaseTuple) or classes.option(class_of(kind), "order")


@selector
def order(one: Any, other: Any) -> Any:
    """Below, at or above 0 as one tuple or dataclass comes before, with or after another."""
    if isinstance(one, Object):
        return lambda one, other: order(_compared(one), _compared(other))
    if not len(one) or not len(other):
        return lambda one, other: len(one) - len(other)
    return lambda one, other: order(one[1:], other[1:]) if one[0] == other[0] else -1 if one[0] < other[0] else 1


@selector
def power(base: Any, exponent: Any) -> Any:
    whole = all(isinstance(kind, types.Integer) for kind in (base, exponent))
    return _whole_power if whole else lambda base, exponent: base**exponent


def _whole_power(base: int, exponent: int) -> int:
    if exponent < 0 and abs(base) != 1:
        raise RulesError("the rules raise a whole number to a negative power. Make it a float, as in 2.0 ** n")
    return base**exponent


@cache
def exactly(count: int) -> selector:
    """The items for a call's `*items` as a tuple, where its function takes just so many."""
    names = "".join(f"_{place}, " for place in range(count))
    unpacked = generated(["items"], f"({names}) = items; return ({names})")
    return selector(lambda items: first if isinstance(getattr(items, "type", items), types.BaseTuple) else unpacked)


def _family(kind: Any) -> Any:
    """Values of two families are never equal."""
    flavor = kind.owner if isinstance(kind, Object) else flavor_of(kind)
    family = "set" if flavor in (*SETS, "keys") else "dict" if flavor in DICTS else flavor
    return "number" if is_number(kind) else family or kind


@selector
def equal(one: Any, other: Any) -> Any:
    if any(isinstance(kind, types.Array) for kind in (one, other)):
        return operator.eq
    if other == types.none:
        return lambda one, other: one is None
    if one == types.none:
        return lambda one, other: other is None
    if any(isinstance(kind, types.Optional) for kind in (one, other)):
        return _equal_or_none
    if isinstance(one, Either):
        return eithers.for_each(one, "return {} == other", "other")
    if isinstance(other, Either):
        return lambda one, other: other == one
    if dict in (class_of(one), class_of(other)):
        raise refusal(MIXED_DICT)
    if _written(one, "__eq__") or _written(other, "__eq__"):
        return _written(one, "__eq__") or (lambda one, other: other == one)
    if _family(one) != _family(other):
        ours = all(isinstance(_family(kind), str | Member | type) for kind in (one, other))
        return (lambda one, other: False) if ours else operator.eq
    if isinstance(one, types.BaseTuple) and isinstance(other, types.BaseTuple):
        if not len(one) == len(other) > 0:
            return (lambda one, other: False) if len(one) or len(other) else (lambda one, other: True)
        if is_native(one) and is_native(other):
            return operator.eq
        return lambda one, other: one[0] == other[0] and one[1:] == other[1:]
    if isinstance(one, Member):
        return lambda one, other: ordinal(one) == ordinal(other)
    if isinstance(one, Object):
        return (lambda one, other: _compared(one) == _compared(other)) if classes.option(one.owner, "eq") else identical
    if flavor_of(one) == flavor_of(other) == "Counter":
        return lambda one, other: one <= other and other <= one
    match _family(one):
        case "set":
            return lambda one, other: len(one) == len(other) and one <= other
        case "dict":
            return lambda one, other: len(one) == len(other) and all(k in other and other[k] == one[k] for k in one)
        case "str":
            return lambda one, other: as_list(one) == as_list(other)
        case "list" | "deque" | "tuple":
            return (
                _equal_items if all(not isinstance(k, types.BaseTuple) or len(k) for k in (one, other)) else _both_empty
            )
    return operator.eq


def _equal_or_none(one: Any, other: Any) -> bool:
    if one is None or other is None:
        return one is None and other is None
    return present(one) == present(other)


def _equal_items(one: Any, other: Any) -> bool:
    if len(one) != len(other):
        return False
    for index in range(len(one)):
        if not one[index] == other[index]:  # noqa: SIM201 (spares compiling `unequal`)
            return False
    return True


def _both_empty(one: Any, other: Any) -> bool:
    return len(one) == len(other)


@selector
def unequal(one: Any, other: Any) -> Any:
    if (is_number(one) and is_number(other)) or any(isinstance(kind, types.Array) for kind in (one, other)):
        return operator.ne
    return lambda one, other: not one == other  # noqa: SIM201


@selector
def identical(one: Any, other: Any) -> Any:
    if isinstance(one, Container) and isinstance(other, Container):
        return _same_container if one.flavor == other.flavor else lambda one, other: False
    if isinstance(one, Object) and isinstance(other, Object):
        return lambda one, other: _number_of(one) == _number_of(other)
    if any(isinstance(kind, types.Optional) for kind in (one, other)):
        return _identical_or_none
    if isinstance(one, Either):
        return eithers.for_each(one, "return {} is other", "other")
    if isinstance(other, Either):
        return lambda one, other: other is one
    return equal if all(isinstance(k, Member | types.Integer) for k in (one, other)) else operator.is_


def _same_container(one: Any, other: Any) -> bool:
    """A constant lies in the code once for each mention."""
    return _address(one) == _address(other) or (is_constant(one) and is_constant(other) and one == other)


def _identical_or_none(one: Any, other: Any) -> bool:
    if one is None or other is None:
        return one is None and other is None
    return present(one) is present(other)


@selector
def is_constant(items: Any) -> Any:
    if flavor_of(items) in (*SETS, *DICTS):
        return lambda items: is_constant(slots_of(items))
    return lambda items: word(items, CAPACITY) == FROZEN


@selector
def contains(value: Any, items: Any) -> Any:
    if isinstance(items, types.Optional):
        return lambda value, items: value in present(items)
    if isinstance(items, Container) or _written(items, "__contains__"):
        return lambda value, items: items.__contains__(value)
    if isinstance(items, types.BaseTuple) and not isinstance(items, types.UniTuple):
        return (
            (lambda value, items: value == items[0] or value in items[1:])
            if len(items)
            else (lambda value, items: False)
        )
    if getattr(items, "ndim", 1) > 1 or (isinstance(items, types.RangeType) and isinstance(value, types.Integer)):
        return lambda value, items: operator.contains(items, value)
    return is_among


def is_among(value: Any, items: Any) -> bool:
    for item in items:
        if item == value:
            return True
    return False


@selector
def hash_of(value: Any) -> Any:
    """Python's own hash for numbers and tuples of them, so that sets have Python's order."""
    if isinstance(value, types.Optional):
        return lambda value: 0 if value is None else hash_of(present(value))
    if value == types.none:
        return lambda value: 0
    if isinstance(value, Either):
        return eithers.for_each(value, "return _hash_of({})", _hash_of=hash_of)
    if method := _written(value, "__hash__"):
        return method
    if isinstance(value, Member):
        return ordinal
    if isinstance(value, Object):
        by_fields = classes.option(value.owner, "eq")
        return (lambda value: hash_of(_compared(value))) if by_fields else lambda value: hash_of(_number_of(value))
    if value in (types.float64, types.float32, types.uint64):
        return hash
    if isinstance(value, types.BaseTuple) and not isinstance(value, types.UniTuple):
        return lambda value: _finished(_mixed_all(_PRIME_5, value), len(value))
    return {
        "number": _hash_of_number,
        "tuple": _hash_of_items,
        "str": lambda value: _hash_of_items(as_list(value)),
        "set": lambda value: sum(hash_of(item) & 0xFFFFFFFF for item in value),
    }.get(_family(value))


def _hash_of_number(value: int) -> int:
    hashed = value + 0
    if not -_MODULUS < hashed < _MODULUS:
        hashed = hashed % _MODULUS if hashed > 0 else hashed % -_MODULUS
    return -2 if hashed == -1 else hashed


def _hash_of_items(items: Any) -> int:
    total = _PRIME_5
    for item in items:
        total = _mixed(total, hash_of(item))
    return _finished(total, len(items))


@selector
def _mixed_all(total: Any, items: Any) -> Any:
    if not len(items):
        return first
    return lambda total, items: _mixed_all(_mixed(total, hash_of(items[0])), items[1:])


def _mixed(total: int, hashed: int) -> int:
    total = _wrapping(total, hashed, _PRIME_2)
    return _wrapping(0, (total << 31) | ((total >> 33) & (2**31 - 1)), _PRIME_1)


def _finished(total: int, count: int) -> int:
    total = _wrapping(total, count ^ _PRIME_5 ^ 3527539, 1)
    return 1546275796 if total == -1 else total


@primitive
def _wrapping(total: Any, one: Any, other: Any) -> Call:
    """`total + one * other`. numba's own arithmetic may assume that nothing overflows."""
    return Call(types.int64, [types.int64] * 3, lambda c, builder, v: builder.add(v[0], builder.mul(v[1], v[2])))


@selector
def iterable(items: Any) -> Any:
    """The same items in a form that numba can loop over."""
    if isinstance(items, types.Optional):
        return lambda items: iterable(present(items))
    if class_of(items) is dict:
        raise refusal(MIXED_DICT)
    if method := _written(items, "__iter__"):
        return method
    if flavor_of(items) in SETS:
        return _in_slot_order
    if flavor_of(items) == "str":
        return lambda items: [items[index] for index in range(len(items))]
    return (lambda items: range(0)) if items == types.Tuple(()) else first


def _in_slot_order(items: Any) -> Any:
    found = []
    for slot in slots_of(items):
        if slot > 0:
            found.append(peek(keys_of(items), slot - 1))
    return found


@selector
def detached(value: Any) -> Any:
    """A value that stays as it is when a field is assigned to, as in `state.a, state.b = state.b, state.a`."""
    return (lambda value: value.copy()) if isinstance(value, types.Array) else first


@selector
def fitted(value: Any, field: Any) -> Any:
    """What to assign to a field for `state.field = value`. A field that is an array is filled, as NumPy would."""
    return _fill_rows if isinstance(value, Container) and not is_number(settled(value).item) else _fill


def _fill(value: Any, field: Any) -> Any:
    field[:] = value
    return field


def _fill_rows(value: Any, field: Any) -> Any:
    if len(value) != len(field):
        raise ValueError("the value does not have the shape of the field")
    for index in range(len(field)):
        fitted(value[index], field[index])
    return field
