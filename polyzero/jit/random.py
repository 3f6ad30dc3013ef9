"""Small seeded random streams (SplitMix64, Steele et al. 2014) that are the same compiled and uncompiled.

A stream is one uint64 that every draw advances, so comparing it before and after a move shows whether the move drew.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, models, overload_method, register_model

from polyzero.jit import inlined

_STEP, _FIRST, _SECOND = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@inlined
def scramble(bits: Any) -> Any:
    """Map a uint64 to another, one to one, so that every input bit moves every output bit."""
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))


@inlined
def uniform(stream: Any) -> float:
    """Advance `stream[0]` and give a number from 0 to below 1."""
    stream[0] += _STEP
    return (scramble(stream[0]) >> np.uint64(11)) * 2.0**-53


@inlined
def below(stream: Any, limit: int) -> int:
    """A whole number from 0 to below `limit`."""
    return int(uniform(stream) * limit)


def streams(seeds: Any) -> np.ndarray:
    """A stream for each seed. Neighbouring seeds give unrelated streams."""
    return scramble(np.array(seeds, np.uint64, ndmin=1) + _STEP)


class Rng:
    """The only source of chance in a game. Its methods are named as those of NumPy's generator."""

    def __init__(self, stream: np.ndarray) -> None:
        self._stream = stream

    def random(self) -> float:
        """A number from 0 to below 1."""
        with np.errstate(over="ignore"):
            return float(uniform(self._stream))

    def integers(self, low: int, high: int | None = None) -> int:
        """A whole number from `low` to below `high`, or from 0 to below `low`."""
        return int(self.random() * low) if high is None else low + int(self.random() * (high - low))

    def shuffle(self, items: Any) -> None:
        """Put a one-dimensional array in random order."""
        _shuffle(self, items)


@inlined
def _shuffle(rng: Any, items: Any) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = rng.integers(last + 1)
        items[last], items[other] = items[other], items[last]


class RngType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="rng")


@register_model(RngType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, manager.lookup(types.uint64).get_value_type().as_pointer())


@intrinsic
def rng_at(_: Any, where: Any) -> Any:
    """The compiled twin of `Rng`, over the stream at an address."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(signature.return_type))

    return RngType()(types.int64), lower


@intrinsic
def _stream_of(_: Any, rng: Any) -> Any:
    return types.CPointer(types.uint64)(rng), lambda context, builder, signature, values: values[0]


@overload_method(RngType, "random")
def _random(rng):  # type: ignore[no-untyped-def]
    return lambda rng: uniform(_stream_of(rng))


@overload_method(RngType, "integers")
def _integers(rng, low, high=None):  # type: ignore[no-untyped-def]
    if high is None or isinstance(high, types.NoneType | types.Omitted):
        return lambda rng, low, high=None: below(_stream_of(rng), low)
    return lambda rng, low, high=None: low + below(_stream_of(rng), high - low)


@overload_method(RngType, "shuffle")
def _shuffle_method(rng, items):  # type: ignore[no-untyped-def]
    return lambda rng, items: _shuffle(rng, items)
