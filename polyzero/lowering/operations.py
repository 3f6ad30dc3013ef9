"""The things that lowered code calls. Each is asked what a call with some types comes to, and is never run."""

import inspect
import itertools
from collections.abc import Callable, Iterable, Sequence
from types import FunctionType
from typing import Any, ClassVar, NamedTuple

from numba import types
from numba.core import cgutils, typing
from numba.core.imputils import lower_constant
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, lower_cast, models, register_model

from polyzero.lowering.kinds import Compound, settled, widened
from polyzero.lowering.obstacles import refusal

#: Emits the code of a call, from numba's context, a builder and the arguments.
Emit = Callable[[Any, Any, list[Any]], Any]


class Call(NamedTuple):
    result: Any
    parameters: Sequence[Any]  # the types that the arguments are cast to, in the order of the call
    emit: Emit


class Operation:
    #: Gives any callable's operation in the program being compiled. `program` is built on this module, and sets it.
    of_function: ClassVar[Callable[[Any], "Operation"]]
    _numbers = itertools.count()

    def __init__(self) -> None:
        self.number = next(self._numbers)

    @property
    def _numba_type_(self) -> Any:
        return Closure(self, ())

    def resolve(self, arguments: Sequence[Any], keywords: dict[str, Any]) -> Call:
        raise NotImplementedError


class primitive(Operation):
    """From a function of the arguments' types, which gives the result's type and an `Emit`, or a whole `Call`."""

    def __init__(self, typer: Callable[..., Any]) -> None:
        super().__init__()
        self._typer = typer

    def resolve(self, arguments: Sequence[Any], keywords: dict[str, Any]) -> Call:
        found = _ask(self._typer, arguments, keywords)
        return found if isinstance(found, Call) else Call(found[0], arguments, found[1])

    def __call__(self, *arguments: Any) -> Any:
        raise NotImplementedError("only compiled code can call this")


class selector(primitive):
    """From a function of the arguments' types, which gives the function to call with them: ours, or one of numba's."""

    def resolve(self, arguments: Sequence[Any], keywords: dict[str, Any]) -> Call:
        chosen = _ask(self._typer, list(map(settled, arguments)), keywords)
        if isinstance(chosen, FunctionType | Operation):
            return as_operation(chosen).resolve(arguments, keywords)
        kind, arguments = cpu_target.typing_context.resolve_value_type(chosen), (*arguments, *keywords.values())
        if (signature := cpu_target.typing_context.resolve_function_type(kind, tuple(arguments), {})) is None:
            raise refusal(_UNFIT)
        return Call(
            signature.return_type, signature.args, lambda c, b, values: c.get_function(kind, signature)(b, values)
        )


_UNFIT = "This does not compile with these arguments. Write it out as a loop."


def as_operation(function: Any) -> Operation:
    return function if isinstance(function, Operation) else Operation.of_function(function)


def generated(parameters: Iterable[str], body: str, /, **space: Any) -> Any:
    """A function for the library whose text depends on a game's names. `space` has its globals."""
    source = f"def generated({', '.join(parameters)}): {body}"
    space |= {"__name__": __name__, "__source__": source}
    exec(source, space)
    return space["generated"]


def _ask(typer: Callable[..., Any], arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    try:
        inspect.signature(typer).bind(*arguments, **keywords)
    except TypeError:
        raise refusal(_UNFIT) from None
    if (answer := typer(*arguments, **keywords)) is None:
        raise refusal(_UNFIT)
    return answer


class Closure(Compound, types.Callable):
    """An operation as a value, with its first arguments: the object of a method, or the variables of a lambda."""

    def __init__(self, operation: Operation, captured: tuple[Any, ...]) -> None:
        self.operation = self.sort = operation
        self.captured = self.parts = captured
        super().__init__(f"function{operation.number}{list(captured)}")

    @property
    def key(self) -> Any:
        return self.operation, self.captured

    def with_parts(self, parts: tuple[Any, ...]) -> Compound:
        return Closure(self.operation, parts)

    def get_call_type(self, context: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        call, count = self.operation.resolve((*self.captured, *arguments), dict(keywords)), len(self.captured)

        def emit(context: Any, builder: Any, values: list[Any]) -> Any:
            parts = zip(cgutils.unpack_tuple(builder, values[0], count), self.captured, call.parameters, strict=False)
            return call.emit(context, builder, [*(context.cast(builder, *part) for part in parts), *values[1:]])

        names = [*(f"_{index}" for index in range(len(arguments))), *dict(keywords)]
        order = inspect.Signature([inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names])
        signature = typing.signature(call.result, *call.parameters[count:], recvr=self).replace(pysig=order)
        return Emitting(signature, emit)

    def get_impl_key(self, signature: Any) -> Any:
        return Emitting

    def get_call_signatures(self) -> Any:
        return (), True


class Emitting(typing.Signature):
    """numba hands lowering only the signature of a call, so this one carries the way to emit it."""

    __slots__ = ("emit",)

    def __init__(self, signature: Any, emit: Emit) -> None:
        super().__init__(signature.return_type, signature.args, signature.recvr, signature.pysig)
        self.emit = emit

    def as_function(self) -> "Emitting":
        return Emitting(super().as_function(), self.emit)


class Overriding(Emitting):
    """The same for an operator or an assignment, which the pipeline emits without asking numba again."""

    __slots__ = ()


@lower_builtin(Emitting, types.VarArg(types.Any))
def _emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    result = signature.emit(context, builder, list(values))
    return context.get_dummy_value() if result is None else result


@register_model(Closure)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [(f"_{index}", part) for index, part in enumerate(kind.captured)])


@lower_constant(Closure)
def _constant(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return context.get_constant_null(kind)


@lower_cast(Closure, Closure)
def _cast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    parts = zip(
        cgutils.unpack_tuple(builder, value, len(source.captured)), source.captured, target.captured, strict=True
    )
    return cgutils.make_anonymous_struct(builder, [context.cast(builder, *part) for part in parts])


@primitive
def bind(function: Any, *captured: Any) -> Call:
    kinds = tuple(map(widened, captured))

    def emit(context: Any, builder: Any, values: list[Any]) -> Any:
        earlier = cgutils.unpack_tuple(builder, values[0], len(function.captured))
        return cgutils.make_anonymous_struct(builder, [*earlier, *values[1:]])

    return Call(Closure(function.operation, (*function.captured, *kinds)), (function, *kinds), emit)
