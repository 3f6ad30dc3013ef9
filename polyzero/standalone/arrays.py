"""The bytes of the arrays that travel, in a form that compresses well."""

import ctypes
import json

import numpy as np
from numpy.lib.array_utils import byte_bounds

_LINE = 64  # bytes. An array that starts on a cache line does so in the browser too
FINEST = 2.0**-12  # of the steps that floats may be multiples of


def owner_of(array: np.ndarray) -> np.ndarray:
    """The array whose memory this one is a view of."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def start_of(owner: np.ndarray) -> int:
    """The address that the first byte of its storage stands for."""
    return byte_bounds(owner)[0] // _LINE * _LINE


def storage(owner: np.ndarray, data: bytearray) -> str:
    """The JavaScript for an array's memory, whose bytes it appends to `data`."""
    (low, high), start = byte_bounds(owner), start_of(owner)
    content = ctypes.string_at(low, high - low if owner.size else 0)
    if content.count(0) == len(content):
        return f"new Storage({low - start + len(content)})"
    size, fill = low - start + len(content), "fromBytes({}, {})"
    if owner.dtype == np.float32 and (stepped := in_steps(np.frombuffer(content, np.float32))):
        content, fill = stepped[0], f"fromSteps({{}}, {{}}, {json.dumps(stepped[1])})"
    data += content
    return f"new Storage({size}, {fill.format(f'data.subarray({len(data) - len(content)}, {len(data)})', low - start)})"


def in_steps(floats: np.ndarray) -> tuple[bytes, float] | None:
    """Floats as whole multiples of a power of two, if they are that exactly and fit in 16 bits. See `fromSteps`."""
    scaled = floats.ravel().astype(np.float64) / FINEST
    if not (np.abs(scaled) < 2**31).all() or ((whole := scaled.astype(np.int32)) != scaled).any():
        return None
    bits = int(np.bitwise_or.reduce(whole)) or 1
    whole //= bits & -bits
    codes = (whole << 1) ^ (whole >> 31)
    if np.abs(whole).max(initial=0) >= 2**15:
        return None
    return codes.astype("<u2").view(np.uint8).reshape(-1, 2).T.tobytes(), FINEST * (bits & -bits)
