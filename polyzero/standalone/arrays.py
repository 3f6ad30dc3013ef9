"""The bytes of the arrays that travel, in a form that compresses well."""

import ctypes

import numpy as np
from numpy.lib.array_utils import byte_bounds

_LINE = 64  # bytes. An array that starts on a cache line does so in the browser too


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
    width = 4 if owner.dtype == np.float32 else 1  # weights compress far better with their exponents side by side
    data += np.frombuffer(content, np.uint8).reshape(-1, width).T.tobytes()
    fill = f"fromPlanes(data.subarray({len(data) - len(content)}, {len(data)}), {width}, {low - start})"
    return f"new Storage({low - start + len(content)}, {fill})"
