"""Compiles a lowered function once for each set of argument types, as far as LLVM's IR."""

import inspect
import re
import secrets
from collections.abc import Callable, Sequence
from functools import cached_property
from types import FunctionType
from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils, compiler, funcdesc, imputils, typing
from numba.core.errors import NumbaError, TypingError
from numba.core.registry import cpu_target

from polyzero.lowering import arena
from polyzero.lowering.constants import emit_constant, type_of
from polyzero.lowering.items import stored_as
from polyzero.lowering.kinds import Container, Unknown, settled, widened
from polyzero.lowering.obstacles import Obstacle, obstacles_in, refusal
from polyzero.lowering.operations import Call, Operation
from polyzero.lowering.pipeline import Pipeline, flags

_MOST_ATTEMPTS, _DEEPEST = 12, 30


class Lowered(NamedTuple):
    code: Any  # a function, with positional parameters only
    obstacles: list[Obstacle]
    callees: list["Function"]


class Function(Operation):
    """`file` is empty for a function of the library, whose faults are put down to the line that calls it.

    The library's methods annotate what they store (see `items`), which infers their object's type.
    """

    def __init__(self, signature: Callable[[], inspect.Signature], file: str, lower: Callable[[], Lowered]) -> None:
        super().__init__()
        self._signature, self.file, self._lower = signature, file, lower
        self._instances: dict[tuple[Any, ...], Instance] = {}

    @cached_property
    def signature(self) -> inspect.Signature:
        return self._signature()

    @cached_property
    def lowered(self) -> Lowered:
        return self._lower()

    def resolve(self, arguments: Sequence[Any], keywords: dict[str, Any]) -> Call:
        given = [*arguments, *keywords.values()]
        try:
            places = self.signature.bind(
                *range(len(arguments)), **{k: len(arguments) + n for n, k in enumerate(keywords)}
            )
        except TypeError as error:
            raise refusal(f"The call does not fit the function: {error}.") from None
        sources = [places.arguments.get(name, parameter) for name, parameter in self.signature.parameters.items()]
        for name, place in places.arguments.items() if not self.file else ():
            if isinstance(place, int):
                given[place] = stored_as(self.signature.parameters[name].annotation, given[0], given[place])
        given = [kind if isinstance(kind, Container) else widened(kind) for kind in given]
        kinds = tuple(_kind_from(source, given) for source in sources)
        instance = self._instances.get(kinds) or self._instances.setdefault(kinds, Instance(self, kinds))
        result = instance.result()

        def emit(context: Any, builder: Any, values: list[Any]) -> Any:
            passed = [_value_from(context, builder, *each, values) for each in zip(sources, kinds, strict=True)]
            return context.cast(builder, instance.call(context, builder, result, passed), result, widened(result))

        return Call(widened(result), given, emit)


def _kind_from(source: Any, given: list[Any]) -> Any:
    """A parameter's source is an argument's place, several places for `*rest`, or itself with its default."""
    if isinstance(source, int):
        return settled(given[source])
    if isinstance(source, tuple):
        return types.BaseTuple.from_types([settled(given[place]) for place in source])
    return type_of(() if source.default is source.empty else source.default)


def _value_from(context: Any, builder: Any, source: Any, kind: Any, values: list[Any]) -> Any:
    if isinstance(source, int):
        return values[source]
    if isinstance(source, tuple):
        return context.make_tuple(builder, kind, [values[place] for place in source])
    return emit_constant(context, builder, kind, () if source.default is source.empty else source.default)


class Instance:
    """One function with one set of argument types. It is compiled again for as long as that teaches something."""

    active: list["Instance"] = []  # noqa: RUF012 (those being compiled, the innermost last)

    def __init__(self, function: Function, kinds: tuple[Any, ...]) -> None:
        self._function, self._kinds = function, kinds
        self._unknowns: dict[Any, Unknown] = {}
        self._compiled: Any = None
        self._failure: tuple[list[Obstacle], int | None] | None = None  # with the bindings, if more could mend it
        self._stale = self._guessing = False
        self._guess: Any = None  # of the result, for a recursive call
        self._needs: set[Instance] = set()  # those that it calls but could not link, as they were not finished
        self._dependents: set[Instance] = set()
        self.inference: Any = None  # numba's, while it runs

    def unknown(self, site: Any) -> Unknown:
        """The type of the items of the container that is made at a place in the function."""
        return self._unknowns.setdefault(site, Unknown(self._widened))

    def result(self) -> Any:
        if self in self.active:
            return self._guessed()
        if self._compiled is None and not (self._failure and self._failure[1] in (None, Unknown.bindings)):
            self._compile()
        if self._compiled is None:
            assert self._failure
            Unknown.missed += [None] * (self._failure[1] is not None)
            raise refusal(*self._failure[0])
        return settled(self._compiled.signature.return_type)

    def call(self, context: Any, builder: Any, result: Any, values: list[Any]) -> Any:
        self._link(context, set())
        if self not in self.active:
            signature = self._compiled.signature
            value = context.call_internal(builder, self._compiled.fndesc, signature, values)
            return context.cast(builder, value, signature.return_type, result)
        signature = typing.signature(result, *self._kinds)
        identity = self.inference.func_id
        name = funcdesc.qualifying_prefix(identity.modname, identity.func_qualname)
        symbol = context.mangler(name, self._kinds, abi_tags=[flags().get_mangle_string()], uid=identity.unique_id)
        kind = context.call_conv.get_function_type(result, self._kinds)
        callee = cgutils.get_or_insert_function(builder.module, kind, symbol)
        arena.descend(context, builder, 1)
        status, value = context.call_conv.call_function(builder, callee, result, self._kinds, values)
        with builder.if_then(status.is_error, likely=False):
            context.call_conv.return_status_propagate(builder, status)
        arena.descend(context, builder, -1)
        return imputils.fix_returning_optional(context, builder, signature, status, value)

    def _link(self, context: Any, seen: set["Instance"]) -> None:
        seen.add(self)
        if self in self.active:
            self.active[-1]._needs.add(self)
            self._dependents.add(self.active[-1])
            return
        context.add_linking_libs([self._compiled.library])
        for needed in self._needs - seen:
            needed._link(context, seen)

    def _widened(self) -> None:
        for instance in self.active[self.active.index(self) if self in self.active else -1 :]:
            instance._stale = True

    def _guessed(self) -> Any:
        """The result of a recursive call, from the paths that do not recurse."""
        if self._guess is None and not self._guessing:
            self._guessing = True
            self.active.append(self)
            try:
                guess = self.inference.return_types_from_partial()
            finally:
                self._guessing = False
                self.active.pop()
            self._guess = None if guess is None else settled(guess)
            Unknown.bindings += self._guess is not None
        if self._guess is None:
            Unknown.missed.append(None)
            raise refusal("A recursive function needs a path that returns without calling itself.")
        return settled(self._guess)

    def _correct_guess(self) -> None:
        """The code for a recursive call cannot be made if the result has turned out to have another type."""
        result = settled(self.inference.unify(raise_errors=False)[1])
        self._stale, self._guess = self._stale or result != settled(self._guess), result

    def _compile(self) -> None:
        forced = None
        for _ in range(_MOST_ATTEMPTS):
            for dependent in self._dependents - {self}:
                dependent._compiled = None
            bindings, missed, self._stale, self._needs = Unknown.bindings, len(Unknown.missed), False, set()
            self.active.append(self)
            try:
                compiled = self._attempt(forced)
            except Exception as error:  # numba fails in many ways besides its own NumbaError
                mendable = len(Unknown.missed) > missed
                self._failure = self._obstacles(error), Unknown.bindings if mendable else None
                if self._guess is not None and not isinstance(error, TypingError):
                    self._correct_guess()
                if not (self._stale or (mendable and Unknown.bindings > bindings)):
                    break
            else:
                result = settled(compiled.signature.return_type)
                if not self._stale and (self._guess is None or settled(self._guess) == result):
                    if self._guess is None or _returned_as(compiled.signature.return_type) == _returned_as(result):
                        self._compiled = compiled
                        return
                    forced = result  # the same type, which LLVM spells in another way
                self._guess = None if self._guess is None else result
                self._failure = self._obstacles(refusal("Its types never settle.")), None
            finally:
                self.active.pop()
                self.inference = None
        for dependent in self._dependents:
            dependent._compiled = None

    def _attempt(self, result: Any) -> Any:
        code = self._function.lowered.code
        if len(self.active) > _DEEPEST:
            raise refusal("The types of its arguments grow with each call. Use a list.")
        # numba names a generator's code after the function alone.
        fresh = FunctionType(code.__code__, code.__globals__, code.__name__)
        fresh.__qualname__ = f"{code.__name__}_{secrets.token_hex(6)}"
        contexts = cpu_target.typing_context, cpu_target.target_context
        return compiler.compile_extra(*contexts, fresh, self._kinds, result, flags(), {}, pipeline_class=Pipeline)

    def _obstacles(self, error: Exception) -> list[Obstacle]:
        """numba raises its first error. One more round of inference gives all."""
        code, file = self._function.lowered.code.__code__, self._function.file
        errors = [error]
        if self.inference and isinstance(error, NumbaError):
            try:
                errors = self.inference.constraints.propagate(self.inference) or errors
            except Exception:
                errors = [error]
        # What uses the result of a failure fails too, and is no obstacle of its own.
        errors = [each for each in errors if not re.match("Undecided type|Undefined variable", str(each))] or errors
        places = [getattr(each, "loc", None) for each in errors]
        lines = [place.line if place and place.filename == file else code.co_firstlineno for place in places]
        met = [found for each, line in zip(errors, lines, strict=True) for found in obstacles_in(each, file, line)]
        return met + self._function.lowered.obstacles  # a method's are found in no other way


def _returned_as(kind: Any) -> Any:
    return cpu_target.target_context.get_return_type(kind)
