"""Lets a generator yield None among its values, which numba refuses."""

from typing import Any

from numba import types
from numba.core.datamodel import models
from numba.extending import register_model


class _Yielded(types.Optional):
    """It is returned whole. numba returns None as a status, and a generator needs its status to say that it is done."""


@register_model(_Yielded)
class _Model(models.OptionalModel):
    get_return_type, as_return, from_return = (
        models.StructModel.get_return_type,
        models.StructModel.as_return,
        models.StructModel.from_return,
    )


def allow_none(inference: Any) -> None:
    """Change numba's inference of one function."""
    generator_type, return_type = inference.get_generator_type, inference.get_return_type

    def get_generator_type(variables: Any, result: Any, raise_errors: bool = True) -> Any:
        kind = generator_type(variables, result, False)
        if not isinstance(kind.yield_type, types.Optional):
            return generator_type(variables, result, raise_errors)
        return types.Generator(kind.gen_func, _Yielded(kind.yield_type.type), kind.arg_types, kind.state_types, True)

    def get_return_type(variables: Any) -> Any:
        kind = return_type(variables)
        return types.Optional(kind.type) if isinstance(kind, _Yielded) else kind

    inference.get_generator_type, inference.get_return_type = get_generator_type, get_return_type
