"""The few operations on a container's words that the library's containers are written with, and numba's casts."""

from typing import Any

from numba import types
from numba.core import cgutils, imputils
from numba.extending import lower_builtin, lower_cast
from numba.np import arrayobj

from polyzero.lowering import arena, kinds
from polyzero.lowering.arena import WORD
from polyzero.lowering.kinds import CAPACITY, DATA, LENGTH, Container, Cursor, Object, Reference, known, settled
from polyzero.lowering.operations import Call, Emit, primitive

_INT = types.int64


def emit_empty(context: Any, builder: Any, kind: Container) -> Any:
    size = WORD(8 * (3 if kind.flavor in kinds.SEQUENCES else kinds.SLOTS + 3))
    words = arena.allocate(context, builder, size)
    cgutils.memset(builder, words, size, 0)
    return builder.bitcast(words, WORD.as_pointer())


def identity(context: Any, builder: Any, values: list[Any]) -> Any:
    return values[0]


@primitive
def empty_like(container: Any) -> Any:
    return container, lambda context, builder, values: emit_empty(context, builder, container)


@primitive
def default_value(table: Any) -> Any:
    """What a `defaultdict` puts under a new key."""
    kind = known(table.value)
    if isinstance(kind, Container):
        return kind, lambda context, builder, values: emit_empty(context, builder, kind)
    return kind, lambda context, builder, values: context.get_constant_null(kind)


@primitive
def length(container: Any) -> Any:
    return _INT, lambda context, builder, values: builder.load(values[0])


@primitive
def has_items(container: Any) -> Any:
    return types.boolean, lambda context, builder, values: builder.icmp_signed("!=", builder.load(values[0]), WORD(0))


@primitive
def word(container: Any, index: Any) -> Call:
    return Call(_INT, (container, _INT), lambda c, builder, values: builder.load(builder.gep(values[0], values[1:])))


@primitive
def set_word(container: Any, index: Any, value: Any) -> Call:
    def emit(context: Any, builder: Any, values: list[Any]) -> None:
        builder.store(values[2], builder.gep(values[0], [values[1]]))

    return Call(types.none, (container, _INT, _INT), emit)


def _part(offset: int, item: Any) -> primitive:
    emit: Emit = lambda context, builder, values: builder.gep(values[0], [WORD(offset)])  # noqa: E731
    return primitive(lambda table: (settled(Container("list", item(table))), emit))


keys_of = _part(kinds.KEYS, lambda table: table.item)
values_of = _part(kinds.VALUES, lambda table: table.value)
slots_of = _part(kinds.SLOTS, lambda table: _INT)
#: The same words as another type. The items of a string are then the numbers of its letters.
as_list = _part(0, lambda items: items.item)
as_tuple = primitive(lambda items: (Container("tuple", items.item), identity))
as_keys = primitive(lambda items: (Container("keys", items.item), identity))
as_text = primitive(lambda items: (kinds.TEXT, identity))


def part_of(kind: Object, place: int) -> Call:
    """An object's attribute as it is stored, or after the last of them, its number."""
    part = [*kind.parts, _INT][place]
    return Call(part, [kind], lambda context, builder, values: builder.extract_value(values[0], place))


@primitive
def copied_record(record: Any) -> Any:
    def emit(context: Any, builder: Any, values: list[Any]) -> Any:
        room = arena.allocate(context, builder, WORD(record.size))
        cgutils.raw_memcpy(builder, room, values[0], WORD(1), record.size)
        return builder.bitcast(room, values[0].type)

    return record, emit


def _place(context: Any, builder: Any, item: Any, items: Any, index: Any) -> Any:
    data = builder.bitcast(builder.gep(items, [WORD(DATA)]), context.get_data_type(item).as_pointer().as_pointer())
    return builder.gep(builder.load(data), [index])


@primitive
def peek(items: Any, index: Any) -> Call:
    """An item, with no check of the index."""
    item = known(items.item)

    def emit(context: Any, builder: Any, values: list[Any]) -> Any:
        return context.unpack_value(builder, item, _place(context, builder, item, *values))

    return Call(item, (items, _INT), emit)


@primitive
def poke(items: Any, index: Any, value: Any) -> Call:
    item = known(items.item)

    def emit(context: Any, builder: Any, values: list[Any]) -> None:
        context.pack_value(builder, item, values[2], _place(context, builder, item, *values[:2]))

    return Call(types.none, (items, _INT, item), emit)


@primitive
def reserve(items: Any, capacity: Any) -> Call:
    """Move the items to where there is room for `capacity`."""
    item = known(items.item)
    return Call(types.none, (items, _INT), lambda context, builder, values: _reserve(context, builder, item, *values))


def _reserve(context: Any, builder: Any, item: Any, items: Any, capacity: Any) -> None:
    size = WORD(context.get_abi_sizeof(context.get_data_type(item)))
    data = builder.bitcast(builder.gep(items, [WORD(DATA)]), cgutils.voidptr_t.as_pointer())
    room = arena.allocate(context, builder, builder.mul(capacity, size))
    with builder.if_then(builder.icmp_signed("!=", builder.load(items), WORD(0))):
        cgutils.raw_memcpy(builder, room, builder.load(data), builder.load(items), size)
    builder.store(room, data)
    builder.store(capacity, builder.gep(items, [WORD(CAPACITY)]))


@primitive
def drop_first(items: Any) -> Any:
    item = known(items.item)

    def emit(context: Any, builder: Any, values: list[Any]) -> None:
        second = _place(context, builder, item, values[0], WORD(1))
        builder.store(second, builder.bitcast(builder.gep(values[0], [WORD(DATA)]), second.type.as_pointer()))
        for index in (LENGTH, CAPACITY):
            count = builder.gep(values[0], [WORD(index)])
            builder.store(builder.sub(builder.load(count), WORD(1)), count)

    return types.none, emit


@lower_builtin("getiter", Container)
def _begin(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    cursor = context.make_helper(builder, signature.return_type)
    cursor.items = builder.gep(values[0], [WORD(signature.return_type.offset)])
    cursor.index = cgutils.alloca_once_value(builder, WORD(0))
    return cursor._getvalue()


@lower_builtin("iternext", Cursor)
@imputils.iternext_impl(imputils.RefType.BORROWED)
def _advance(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    item, cursor = signature.args[0].yield_type, context.make_helper(builder, signature.args[0], values[0])
    index = builder.load(cursor.index)
    result.set_valid(more := builder.icmp_signed("<", index, builder.load(cursor.items)))
    with builder.if_then(more):
        result.yield_(context.unpack_value(builder, item, _place(context, builder, item, cursor.items, index)))
        builder.store(builder.add(index, WORD(1)), cursor.index)


@lower_cast(Container, Container)
@lower_cast(types.Record, Reference)
def _relabel(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


@lower_cast(types.BaseTuple, Container)
def _to_any_length(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    items = emit_empty(context, builder, target)
    if len(source):
        item = known(target.item)
        _reserve(context, builder, item, items, WORD(len(source)))
        for index, (part, kind) in enumerate(zip(cgutils.unpack_tuple(builder, value), source, strict=True)):
            place = _place(context, builder, item, items, WORD(index))
            context.pack_value(builder, item, context.cast(builder, part, kind, item), place)
        builder.store(WORD(len(source)), items)
    return items


@lower_cast(Container, types.UniTuple)
def _to_index(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    with cgutils.if_unlikely(builder, builder.icmp_signed("!=", builder.load(value), WORD(len(target)))):
        message = "in compiled rules, a tuple that indexes an array needs a number for each axis"
        context.call_conv.return_user_exc(builder, IndexError, (message,))
    places = (_place(context, builder, target.dtype, value, WORD(index)) for index in range(len(target)))
    return context.make_tuple(builder, target, [context.unpack_value(builder, target.dtype, each) for each in places])


@lower_cast(types.Number, kinds.Truth)
@lower_cast(types.Boolean, kinds.Truth)
@lower_cast(types.BaseTuple, kinds.Truth)
@lower_cast(Container, kinds.Truth)
def _to_truth(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    if isinstance(source, Container):
        return builder.icmp_signed("!=", builder.load(value), WORD(0))
    if isinstance(source, types.BaseTuple):
        return cgutils.true_bit if len(source) else cgutils.false_bit
    return context.cast(builder, value, source, types.boolean)


@lower_cast(Object, Object)
def _between_objects(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    *parts, number = cgutils.unpack_tuple(builder, value, len(source.parts) + 1)
    parts = [context.cast(builder, *each) for each in zip(parts, source.parts, target.parts, strict=True)]
    return cgutils.make_anonymous_struct(builder, [*parts, number])


def _between_named(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    parts = zip(cgutils.unpack_tuple(builder, value), source, target, strict=True)
    return context.make_tuple(builder, target, [context.cast(builder, *part) for part in parts])


for _pair in (
    (types.BaseNamedTuple,) * 2,
    (types.BaseNamedTuple, types.BaseTuple),
    (types.BaseTuple, types.BaseNamedTuple),
):
    lower_cast(*_pair)(_between_named)


def array_type(kind: Any) -> Any:
    """The array that NumPy would make of a list of numbers, or of tuples of them. None for any other."""
    item = known(kind.item) if isinstance(kind, Container) and kind.flavor in ("list", "deque", "tuple") else None
    element = item.dtype if isinstance(item, types.UniTuple) else item
    return types.Array(element, 1 + (element is not item), "C") if kinds.is_number(element) else None


@lower_cast(Container, types.Array)
def _to_array(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    item, array = known(source.item), context.make_array(target)(context, builder)
    size, columns = context.get_abi_sizeof(context.get_data_type(target.dtype)), [len(item)] if target.ndim > 1 else []
    arrayobj.populate_array(
        array,
        data=builder.bitcast(_place(context, builder, item, value, WORD(0)), array.data.type),
        shape=[builder.load(value), *map(WORD, columns)],
        strides=[*(WORD(size * count) for count in columns), WORD(size)],
        itemsize=size,
        meminfo=None,
    )
    return array._getvalue()
