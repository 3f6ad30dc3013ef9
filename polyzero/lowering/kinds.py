"""numba types for Python's containers, and how the type of their items is inferred.

A container is a pointer to words in the arena, whatever it holds. So `[]` can be compiled before anything is known of
its items: their type is an `Unknown`, which the first thing to be stored binds, in whichever function that happens.
"""

import itertools
from collections.abc import Callable, Iterable
from enum import EnumMeta
from typing import Any, ClassVar

from numba import types
from numba.core.registry import cpu_target
from numba.extending import models, register_model

from polyzero.lowering.arena import WORD
from polyzero.lowering.obstacles import CHAIN, refusal

SEQUENCES = ("list", "deque", "tuple", "str", "keys")
SETS = ("set", "frozenset")
DICTS = ("dict", "defaultdict", "Counter")
# The words of a sequence. A set or a dict has three of its own, and then three sequences.
LENGTH, CAPACITY, DATA = range(3)
FILL, FINGER, KEYS, VALUES, SLOTS = 1, 2, 3, 6, 9
FROZEN = -1  # the capacity of a constant
_DEEPEST = 6  # of objects within objects. The type of a linked list would grow for ever


class Unknown:
    """A type variable. `on_widening` is told when code that relied on the bound type has to be compiled again."""

    bindings: ClassVar[int] = 0  # in all, which tells whether a failed compile is worth another try
    missed: ClassVar[list["Unknown | None"]] = []  # those that were needed too early
    _numbers = itertools.count()

    def __init__(self, on_widening: Callable[[], None] = lambda: None) -> None:
        self.bound: Any = None
        self.on_widening, self._number = on_widening, next(self._numbers)

    def __repr__(self) -> str:
        return f"unknown{self._number}"

    def bind(self, kind: Any) -> None:
        if self.bound is not None and _stored(kind) != _stored(self.bound):
            self.on_widening()
        self.bound = kind
        Unknown.bindings += 1
        cpu_target.typing_context.callstack._fail_cache.clear()


class Container(types.IterableType):
    mutable = True

    def __init__(self, flavor: str, item: Any, value: Any = None) -> None:
        self.flavor, self.item, self.value = flavor, item, value  # a dict's items are its keys
        super().__init__(f"{flavor}[{item}, {value}]")

    @property
    def key(self) -> Any:
        return self.flavor, self.item, self.value

    @property
    def iterator_type(self) -> Any:
        if self.flavor in (*SETS, "str"):
            raise refusal("Make a list of it first.")
        return Cursor(known(self.item), KEYS * (self.flavor in DICTS))

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, Container) and join(self, other) else None

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return self.unify(context, other) and types.misc.Conversion.safe


class Cursor(types.SimpleIteratorType):
    def __init__(self, item: Any, offset: int) -> None:
        self.offset = offset
        super().__init__(f"cursor[{item}, {offset}]", item)


class Member(types.Type):
    """A member of an enum whose members are not numbers. It is its place among them."""

    def __init__(self, enum: EnumMeta) -> None:
        self.enum = enum
        super().__init__(f"member[{enum.__name__}]")

    @property
    def key(self) -> Any:
        return self.enum


class Compound(types.Type):
    """A value that is made of parts. Two of one `sort` are joined part by part."""

    sort: Any
    parts: tuple[Any, ...]

    def with_parts(self, parts: tuple[Any, ...]) -> "Compound":
        raise NotImplementedError

    def unify(self, context: Any, other: Any) -> Any:
        return join(self, other) if isinstance(other, Either) or sort_of(other) else None


class Object(Compound):
    """An instance of a game's class, as its attributes and then a number for `is`. It is copied, never pointed to.

    So an attribute that may change is a list of one item, which all the copies share.
    """

    def __init__(self, owner: type, names: tuple[str, ...], parts: tuple[Any, ...]) -> None:
        self.owner, self.sort, self.names, self.parts = owner, owner, names, parts
        super().__init__(f"{owner.__name__}{list(parts)}")

    @property
    def key(self) -> Any:
        return self.owner, self.names, self.parts

    def with_parts(self, parts: tuple[Any, ...]) -> Compound:
        return Object(self.owner, self.names, parts)


class Either(Compound):
    """An instance of one of several classes, or one of several functions: which it is, and then room for each."""

    sort = None

    def __init__(self, parts: Iterable[Any]) -> None:
        self.parts = tuple(sorted(parts, key=lambda part: id(sort_of(part))))  # so equal types have one layout
        super().__init__(f"either{list(self.parts)}")

    @property
    def key(self) -> Any:
        return self.parts

    def with_parts(self, parts: tuple[Any, ...]) -> Compound:
        return Either(parts)

    def place_of(self, kind: Any) -> int:
        return list(map(sort_of, self.parts)).index(sort_of(kind))


class Reference(types.Record):
    """A record that a generator or a list points to. They would hold a copy of one of numba's own."""


class Truth(types.Type):
    """What `a and b` gives for a number and a container. It can be tested, and nothing else."""


TEXT, TRUTH = Container("str", types.int64), Truth("truth")
register_model(Truth)(models.BooleanModel)


@register_model(Container)
class _ContainerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


@register_model(Member)
class _MemberModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, WORD)


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, models.RecordModel(manager, kind).get_value_type())


@register_model(Object)
class _ObjectModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [(f"_{n}", part) for n, part in enumerate([*kind.parts, types.int64])])


@register_model(Either)
class _EitherModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [(f"_{n}", part) for n, part in enumerate([types.int64, *kind.parts])])


@register_model(Cursor)
class _CursorModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("items", TEXT), ("index", types.EphemeralPointer(types.int64))])


def flavor_of(kind: Any) -> str | None:
    return "tuple" if isinstance(kind, types.BaseTuple) else getattr(kind, "flavor", None)


def class_of(kind: Any) -> Any:
    """Of an object, a named tuple or an enum's member, and None for all else."""
    if isinstance(kind, Object | Member):
        return kind.owner if isinstance(kind, Object) else kind.enum
    return kind.instance_class if isinstance(kind, types.BaseNamedTuple) else None


def sort_of(kind: Any) -> Any:
    """What tells apart the parts of an `Either`: a class, or a function. None for what cannot be one of them."""
    return kind.sort if isinstance(kind, Compound) else class_of(kind)


def is_number(kind: Any) -> bool:
    return isinstance(kind, types.Number | types.Boolean)


def known(slot: Any) -> Any:
    """The type that a container's `item` or `value` stands for."""
    if isinstance(kind := _stored(slot), Unknown):
        Unknown.missed.append(kind)
        raise refusal("Nothing is ever put into this, so the type of its items cannot be told.")
    return kind


def settled(kind: Any, widen: bool = False) -> Any:
    """The type with all that is known filled in. With `widen`, its numbers have 64 bits, as in plain Python."""
    kind = types.unliteral(kind)
    if isinstance(kind, Container):
        return Container(kind.flavor, _stored(kind.item), None if kind.value is None else _stored(kind.value))
    if isinstance(kind, types.Optional):
        return types.Optional(settled(kind.type, widen))
    if isinstance(kind, types.BaseTuple):
        return _tuple_like(kind, [settled(part, widen) for part in kind])
    if isinstance(kind, Compound):
        return kind.with_parts(tuple(map(widened, kind.parts)))
    if widen and isinstance(kind, types.Integer | types.Float) and kind != types.uint64:
        return types.int64 if isinstance(kind, types.Integer) else types.float64
    if widen and type(kind) is types.Record:
        fields = [(name, field._asdict()) for name, field in kind.fields.items()]
        return Reference(fields, kind.size, kind.aligned)
    return kind


def widened(kind: Any) -> Any:
    return settled(kind, widen=True)


def join(first: Any, second: Any) -> Any:
    """The narrowest type that holds both, or None. It binds what it has to."""
    first, second = (kind if isinstance(kind, Container) else widened(kind) for kind in (first, second))
    if first == second:
        return first
    if types.none in (first, second) or any(isinstance(kind, types.Optional) for kind in (first, second)):
        inner = join_all([getattr(kind, "type", kind) for kind in (first, second) if kind != types.none])
        return None if inner is None else types.Optional(inner)
    if is_number(first) and is_number(second):
        return next(kind for kind in (types.float64, types.uint64, types.int64, first) if kind in (first, second))
    sorts = sort_of(first), sort_of(second)
    if isinstance(first, Either) or isinstance(second, Either) or (all(sorts) and sorts[0] is not sorts[1]):
        return _either(first, second)
    if isinstance(first, Compound) and isinstance(second, Compound):
        return _by_parts(first, second)
    if isinstance(first, types.BaseTuple) and isinstance(second, types.BaseTuple) and len(first) == len(second):
        parts = list(map(join, first, second))
        return (
            None
            if None in parts
            else _tuple_like(second if isinstance(first, types.BaseAnonymousTuple) else first, parts)
        )
    if flavor_of(first) == flavor_of(second) == "tuple":
        return any_length(first, second)
    if isinstance(first, Container) and isinstance(second, Container) and first.flavor == second.flavor:
        return first if same(first.item, second.item) and same(first.value, second.value) else None
    if isinstance(first, types.Array) and isinstance(second, types.Array):
        return first.unify(cpu_target.typing_context, second)
    return None


def _either(*kinds: Any) -> Any:
    found: dict[Any, Any] = {}
    for part in (part for kind in kinds for part in (kind.parts if isinstance(kind, Either) else [kind])):
        sort = sort_of(part)
        found[sort] = join(found.get(sort, part), part)
        if sort in (None, dict) or found[sort] is None:
            return None
    return Either(found.values())


def _by_parts(first: Compound, second: Compound) -> Any:
    if len(first.parts) != len(second.parts) or getattr(first, "names", ()) != getattr(second, "names", ()):
        return None
    if max(_depth(first), _depth(second)) > _DEEPEST:
        raise refusal(CHAIN)
    parts = tuple(map(join, first.parts, second.parts))
    return None if None in parts else first.with_parts(parts)


def _depth(kind: Any) -> int:
    inner = kind.parts if isinstance(kind, Compound) else kind if isinstance(kind, types.BaseTuple) else ()
    if isinstance(kind, types.Optional | Container):
        inner = [kind.type] if isinstance(kind, types.Optional) else [kind.item, kind.value]
    return (isinstance(kind, Compound) and kind.sort is not None) + max(map(_depth, inner), default=0)


def join_all(kinds: list[Any]) -> Any:
    joined = widened(kinds[0])
    for kind in kinds[1:]:
        if (joined := join(joined, kind)) is None:
            break
    return joined


def any_length(*tuples: Any) -> Any:
    """The type of a tuple whose length is not known until it is made, which holds the items of all these."""
    slots = [kind.item for kind in tuples if isinstance(kind, Container)]
    parts = [part for kind in tuples if not isinstance(kind, Container) for part in kind]
    slot = slots[0] if slots else join_all(parts) if parts else Unknown()
    if slot is None or not all(same(slot, other) for other in slots) or not all(admit(slot, part) for part in parts):
        return None
    return settled(Container("tuple", slot))


def admit(slot: Any, kind: Any) -> bool:
    """Make a container's `item` or `value` able to hold a type, if it can be."""
    variable, held = _follow(slot)
    joined = widened(kind) if held is None else join(held, kind)
    if variable and joined is not None and (held is None or settled(joined) != settled(held)):
        variable.bind(settled(joined))
    return joined is not None and _stored(joined) == _stored(slot)


def same(first: Any, second: Any) -> bool:
    """Make two containers hold one type, if they can."""
    (one, one_held), (other, other_held) = _follow(first), _follow(second)
    if first is second or (one and one is other):
        return True
    if one_held is None:
        one.bind(second)
    elif other_held is None:
        other.bind(first)
    else:
        return admit(first, other_held) and admit(second, _follow(first)[1])
    return True


def _follow(slot: Any) -> tuple[Any, Any]:
    """The last variable in a chain of them, and the type at its end."""
    variable = None
    while isinstance(slot, Unknown):
        variable, slot = slot, slot.bound
    return variable, slot


def _stored(slot: Any) -> Any:
    """`[None] * n` is taken for a list of cells that are yet to be found."""
    variable, held = _follow(slot)
    return variable if held is None else types.Optional(types.int64) if held == types.none else settled(held)


def _tuple_like(model: Any, parts: list[Any]) -> Any:
    return types.BaseTuple.from_types(parts, getattr(model, "instance_class", None))
