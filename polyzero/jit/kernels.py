"""Compiled functions that are called by address, each with a context of its own type that the caller need not know.

So the caller is compiled once, whatever it is later given to call.
"""

from typing import Any, ClassVar, NamedTuple
from weakref import WeakSet

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic, models, register_model
from numba.np import arrayobj

from polyzero.jit import compiled
from polyzero.jit.pointers import address
from polyzero.jit.portable import address_of

_CONTEXT_BYTES = 4096


class Kernel(NamedTuple):
    """For `pointers.call(kernel.address, (kernel.context, ...))`."""

    address: int
    context: int


class Bound:
    """A `@compiled` function of a context and integers, bound to a named tuple. `kernel` is valid while this lives."""

    alive: ClassVar[WeakSet["Bound"]] = WeakSet()  # an export must know which numbers are addresses

    def __init__(self, function: Any, context: tuple[Any, ...]) -> None:
        self.context, self.memory = context, np.zeros(_CONTEXT_BYTES // 8, np.int64)
        _box(self.memory, context)
        parameters = (_BoxType(numba.typeof(context)), *[numba.int64] * (function.py_func.__code__.co_argcount - 1))
        function.compile(numba.int64(*parameters))
        self.kernel = Kernel(address_of(function.overloads[parameters]), self.memory.ctypes.data)
        Bound.alive.add(self)


class _BoxType(types.Type):
    def __init__(self, contents: Any) -> None:
        self.contents = contents
        super().__init__(name=f"box({_spelled(contents)})")


def _spelled(kind: Any) -> str:
    """With the names of fields, so that the compile cache tells layouts apart."""
    if not isinstance(kind, types.BaseNamedTuple):
        return str(kind)
    return ",".join(f"{name}=({_spelled(part)})" for name, part in zip(kind.fields, kind.types, strict=True))


@register_model(_BoxType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, manager.lookup(types.int64).get_value_type())


@intrinsic
def unbox(_: Any, box: Any) -> Any:
    """The context that a kernel was bound to."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(builder.inttoptr(values[0], context.get_value_type(box.contents).as_pointer()))

    return box.contents(box), lower


@intrinsic
def array_at(_: Any, where: Any, dtype: Any, length: Any) -> Any:
    """The array whose address a kernel was given."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(signature.return_type)(context, builder)
        size = values[2].type(context.get_abi_sizeof(context.get_data_type(dtype.dtype)))
        data = builder.inttoptr(values[0], array.data.type)
        arrayobj.populate_array(array, data=data, shape=[values[2]], strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return types.Array(dtype.dtype, 1, "C")(types.int64, dtype, types.int64), lower


@intrinsic
def _store(_: Any, where: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        assert context.get_abi_sizeof(values[1].type) <= _CONTEXT_BYTES
        builder.store(values[1], builder.inttoptr(values[0], values[1].type.as_pointer()))
        return context.get_dummy_value()

    return types.none(types.int64, value), lower


@compiled
def _box(memory: np.ndarray, context: Any) -> None:
    _store(address(memory), context)
