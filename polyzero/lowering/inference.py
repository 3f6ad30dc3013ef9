"""Teaches numba the operators and methods of the library's containers, and Python's leniency about types."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core import cgutils, typing
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import lower_getattr, lower_getattr_generic

from polyzero.jit.random import Rng, RngType
from polyzero.lowering import arrays, eithers, generators, names, objects, sequences, tables
from polyzero.lowering.functions import Instance
from polyzero.lowering.kinds import (
    TRUTH,
    Container,
    Either,
    Member,
    Object,
    any_length,
    class_of,
    flavor_of,
    is_number,
    join,
    join_all,
    known,
    settled,
    widened,
)
from polyzero.lowering.memory import array_type, identity
from polyzero.lowering.obstacles import MIXED_DICT, ONE_TYPE, refusal
from polyzero.lowering.operations import Call, Closure, Emitting, Overriding, as_operation, primitive

_CLASSES = {
    "list": sequences.List,
    "deque": sequences.Deque,
    "tuple": sequences.Tuple,
    "str": sequences.Text,
    "keys": tables.Keys,
    "set": tables.Set,
    "frozenset": tables.FrozenSet,
    "dict": tables.Dict,
    "defaultdict": tables.DefaultDict,
    "Counter": tables.Counter,
}
_OPERATORS = "getitem setitem delitem contains lt le gt ge add mul or_ and_ sub xor iadd imul ior iand isub ixor"


_OTHER_METHODS: dict[type, dict[str, Any]] = {
    types.Array: arrays.METHODS,
    types.BaseAnonymousTuple: {"count": lambda items, item: list(items).count(item)},
    types.Integer: {
        "bit_count": lambda n: sum((abs(n) >> bit) & 1 for bit in range(64)),
        "bit_length": lambda n: sum(abs(n) >> bit != 0 for bit in range(64)),
    },
    RngType: {"choice": Rng.choice, "sample": Rng.sample},
}


def _method(kind: Any, name: str) -> Any:
    if kind == TRUTH and name == "__bool__":
        return primitive(lambda value: (types.boolean, identity))
    if isinstance(kind, Member | Closure | types.NoneType) and name == "__bool__":
        return lambda value: value is not None
    if isinstance(kind, Container):
        return next((vars(owner)[name] for owner in _CLASSES[kind.flavor].__mro__[:-1] if name in vars(owner)), None)
    return next((methods.get(name) for owner, methods in _OTHER_METHODS.items() if isinstance(kind, owner)), None)


def _teach_methods(owner: type) -> None:
    @infer_getattr
    class Methods(AttributeTemplate):
        key = owner

        def generic_resolve(self, kind: Any, name: str) -> Any:
            method = _method(kind, name)
            return method and Closure(as_operation(method), (kind,))

    def bound(context: Any, builder: Any, kind: Any, value: Any, *name: str) -> Any:
        if context.enable_nrt:
            context.nrt.incref(builder, kind, value)
        return cgutils.make_anonymous_struct(builder, [value])

    for register in [lower_getattr(owner, name) for name in _OTHER_METHODS.get(owner, ())] or [
        lower_getattr_generic(owner)
    ]:
        register(bound)


def _teach_operator(function: Callable[..., Any]) -> None:
    name = function.__name__.strip("_")
    # With no `__iadd__`, `+=` makes a new value.
    names = [f"__{name}__", *([f"__{name[1:]}__"] if name[0] == "i" else [])]

    @infer_global(function)
    class Operator(AbstractTemplate):
        def generic(self, kinds: Any, keywords: Any) -> Any:
            for order, candidates in ((1, names), (-1, [f"__r{names[-1][2:]}"])):
                for method in (_method(kinds[::order][0], each) for each in candidates if kinds):
                    if method and not (order < 0 and isinstance(kinds[0], types.Array)):
                        return _signature(as_operation(method).resolve(kinds[::order], {}), order)
            return None

        def get_impl_key(self, signature: Any) -> Any:
            return Emitting


def _signature(call: Any, order: int) -> Emitting:
    signature = typing.signature(call.result, *call.parameters[::order])
    return Emitting(signature, lambda context, builder, values: call.emit(context, builder, values[::order]))


for _owner in (Container, *_OTHER_METHODS):
    _teach_methods(_owner)
for _function in (len, bool, *(getattr(operator, name) for name in _OPERATORS.split())):
    _teach_operator(_function)


@contextmanager
def lenient() -> Iterator[None]:
    """While a game compiles, a call that numba refuses is tried again with the types that Python would take it for."""
    context = cpu_target.typing_context
    resolve, set_item, unify = context.resolve_function_type, context.resolve_setitem, context.unify_pairs
    get_attribute, set_attribute = context.resolve_getattr, context.resolve_setattr

    def resolve_function_type(function: Any, kinds: Any, keywords: Any) -> Any:
        if Instance.active and not Instance.active[-1].inference and len(context.callstack):
            Instance.active[-1].inference = context.callstack[0].typeinfer
            generators.allow_none(context.callstack[0].typeinfer)
        callee = function.type if isinstance(function, types.Optional) else function
        if isinstance(callee, Closure):
            return callee.get_call_type(context, kinds, keywords)
        if isinstance(callee, Either):
            return eithers.call_type(callee, context, kinds, dict(keywords))
        key = getattr(function, "typing_key", function)
        if TRUTH in (getattr(kind, "type", kind) for kind in kinds) and key not in (
            bool,
            operator.is_,
            operator.is_not,
        ):
            raise refusal(ONE_TYPE)
        is_lowered = len(context.callstack) and context.callstack[0].func_id.modname == names.__name__
        if is_lowered and key in _OVERRIDDEN and kinds:
            if call := objects.operation(key.__name__.strip("_"), kinds):
                return _overriding(call)
            if key is operator.getitem and class_of(kinds[0]) is dict:
                raise refusal(MIXED_DICT)
            if key is operator.getitem:
                kinds = (kinds[0], _index_into(*kinds))
            kinds = tuple(types.int64 if _would_wrap(kind, key) else kind for kind in kinds)
        if key in (operator.add, operator.iadd) and all(isinstance(k, types.BaseTuple) for k in kinds):
            kinds = (any_length(*kinds) or kinds[0], kinds[1])  # or a path that grows would have no last type
        elif key not in _IN_PLACE:
            kinds = tuple(settled(kind) if isinstance(kind, Container) else kind for kind in kinds)
        return _first_fit(lambda each: resolve(function, each, keywords), kinds)

    def resolve_setitem(target: Any, index: Any, value: Any) -> Any:
        target = target.type if isinstance(target, types.Optional) else target
        if isinstance(target, Object):
            raise refusal(MIXED_DICT if target.owner is dict else "Call its method by name.")
        return _first_fit(lambda each: set_item(target, *each), (_index_into(target, index), value))

    def resolve_getattr(kind: Any, name: str) -> Any:
        return call.result if (call := objects.reader(kind, name)) else get_attribute(kind, name)

    def resolve_setattr(kind: Any, name: str, value: Any) -> Any:
        return _overriding(call) if (call := objects.writer(kind, name, value)) else set_attribute(kind, name, value)

    def unify_pairs(first: Any, second: Any) -> Any:
        unified = unify(first, second)
        if unified is None and flavor_of(first) == flavor_of(second) == "tuple":
            return join(first, second)
        testable = [is_number(kind) or kind == TRUTH for kind in (first, second)]
        if unified is None and any(testable) and (all(testable) or flavor_of(first) or flavor_of(second)):
            return TRUTH
        return unified

    patched = (resolve_function_type, resolve_setitem, resolve_getattr, resolve_setattr, unify_pairs)
    patches = {function.__name__: function for function in patched}
    vars(context).update(patches)
    types.Boolean.bitwidth = 8  # or no field or table could be an array of bools
    try:
        yield
    finally:
        del types.Boolean.bitwidth
        for name in patches:
            delattr(context, name)


_IN_PLACE = (operator.iadd, operator.ior, operator.ixor, operator.getitem)
_ARITHMETIC = [
    f"{i}{name}"
    for name in ["add", "sub", "mul", "truediv", "floordiv", "mod", "and", "or", "xor", "lshift", "rshift"]
    for i in ("", "i")
]
_OVERRIDDEN = [
    getattr(operator, f"__{name}__") for name in [*_ARITHMETIC, *["lt", "le", "gt", "ge", "neg", "invert", "getitem"]]
]
_OVERRIDDEN += [abs, bool, len]


def _overriding(call: Call) -> Overriding:
    return Overriding(typing.signature(call.result, *call.parameters), call.emit)


def _index_into(array: Any, index: Any) -> Any:
    """A tuple has a number for each axis, even if its length is not known. A list would pick rows."""
    array, place = (kind.type if isinstance(kind, types.Optional) else kind for kind in (array, index))
    if isinstance(array, types.Array) and isinstance(place, Container) and place.flavor == "tuple":
        return types.UniTuple(known(place.item), array.ndim)
    return index


def _would_wrap(kind: Any, key: Any) -> bool:
    """To numba, the sum of two small unsigned numbers is unsigned, and a difference is never negative."""
    return kind in (types.uint8, types.uint16) or (kind == types.uint32 and key in _DIFFERENCES)


_DIFFERENCES = (operator.sub, operator.isub, operator.neg, operator.invert)


def _first_fit(resolve: Callable[[tuple[Any, ...]], Any], kinds: Any) -> Any:
    refusals, tried = [], []
    for loosen in (lambda kind: kind, _plainer, lambda kind: array_type(_plainer(kind)) or _plainer(kind), _any_length):
        try:
            if (each := tuple(map(loosen, kinds))) not in tried:
                tried.append(each)
                if (signature := resolve(each)) is not None:
                    return signature
        except TypingError as error:
            refusals.append(error)
    if refusals:
        raise refusals[0]
    return None


def _plainer(kind: Any) -> Any:
    """Not None, and if it is a tuple, then one whose items have one type."""
    kind = kind.type if isinstance(kind, types.Optional) else kind
    if isinstance(kind, types.BaseTuple) and len(kind) and (item := join_all(list(kind))):
        return types.UniTuple(widened(item), len(kind))
    return kind


def _any_length(kind: Any) -> Any:
    return (isinstance(kind := _plainer(kind), types.BaseTuple) and any_length(kind)) or kind
