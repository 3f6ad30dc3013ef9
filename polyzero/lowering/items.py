"""The annotations by which a method of the library says what it does with an argument, and what they infer."""

from typing import Any, TypeAlias

from numba import types

from polyzero.lowering import classes
from polyzero.lowering.kinds import DICTS, Container, Unknown, admit, class_of, join_all, known, same, settled
from polyzero.lowering.obstacles import refusal
from polyzero.lowering.operations import as_operation

Item: TypeAlias = Any  # stored as an item, or as a key
Value: TypeAlias = Any  # stored as a dict's value
Items: TypeAlias = Any  # an iterable of items
Pairs: TypeAlias = Any  # a dict, or an iterable of keys with values
Key: TypeAlias = Any  # only looked up, which still hints at what an empty container is for
Fallback: TypeAlias = Any  # the same for a dict's values

_MIXED = "The items of a list, set or dict must have one type, or be None. Use numbers for kinds, and 0.0 among floats."


def stored_as(annotation: Any, container: Any, kind: Any) -> Any:
    """The type that an argument is cast to, once the method's object has been made able to hold it."""
    match annotation:
        case "Item" | "Value":
            return _store(container.item if annotation == "Item" else container.value, kind)
        case "Key" | "Fallback":
            slot = container.item if annotation == "Key" else container.value
            if _is_unknown(slot) and kind != types.none:
                admit(slot, getattr(kind, "type", kind))
        case "Pairs" if getattr(kind, "flavor", None) in DICTS:
            _store_all(container.item, kind.item)
            _store_all(container.value, kind.value)
        case "Pairs" if isinstance(pair := element_of(kind), types.BaseTuple) and len(pair) == 2:
            _store(container.item, pair[0])
            _store(container.value, pair[1])
        case "Items":
            _store_all(container.item, element_of(kind))
    return kind


def _store(slot: Any, kind: Any) -> Any:
    """What may be None is taken not to be, if there is no other way."""
    if not (admit(slot, kind) or (isinstance(kind, types.Optional) and admit(slot, kind.type))):
        raise refusal(_MIXED)
    return known(slot)


def _store_all(slot: Any, element: Any) -> None:
    if _is_unknown(element):
        same(slot, element)
    elif element is not None:
        _store(slot, known(element))


def _is_unknown(slot: Any) -> bool:
    return isinstance(slot, Unknown) and isinstance(settled(Container("list", slot)).item, Unknown)


def element_of(kind: Any) -> Any:
    kind = kind.type if isinstance(kind, types.Optional) else kind
    if isinstance(kind, Container):
        return kind if kind.flavor == "str" else settled(kind).item
    if isinstance(kind, types.BaseTuple):
        return join_all(list(kind)) if len(kind) else None
    if method := classes.members(class_of(kind)).get("__iter__"):
        return element_of(as_operation(method).resolve([kind], {}).result)
    return kind.iterator_type.yield_type if isinstance(kind, types.IterableType) else None
