"""The transposition table, [buckets, WAYS]: for each key, a proven lower and upper bound on the value.

Each bound keeps the height of its proof, which is the length of the longest line in it. The proof holds wherever that
many decisions are left before the move limit or the depth limit.
"""

from typing import Any

import numpy as np

from polyzero.jit import compiled, inlined

WAYS = 4
LOWER, UPPER = 0, 1
#: `work` is the logarithm of what the entry cost to find, and 0 in an empty slot.
ENTRY = np.dtype([("key", "u8"), ("bound", "f4", (2,)), ("height", "u2", (2,)), ("work", "f4")], align=True)

_FIRST_BUCKETS, _GROWTH, _FULL = 1024, 4, 0.5


class Table:
    """Starts small and grows fourfold, so that a small game never pays for the memory that a large one may take."""

    def __init__(self, most_bytes: float) -> None:
        # The last step holds the old table beside the new.
        self._sizes = [max(int(most_bytes / (1 + 1 / _GROWTH)) // (WAYS * ENTRY.itemsize), 1)]
        while self._sizes[-1] > _GROWTH * _FIRST_BUCKETS:
            self._sizes.append(self._sizes[-1] // _GROWTH)
        self.entries = np.zeros((self._sizes.pop(), WAYS), ENTRY)

    def make_room(self, stored: int) -> None:
        """Grow, if the limit allows it, once `stored` entries crowd the table."""
        while self._sizes and stored > _FULL * self.entries.size:
            try:
                larger = np.zeros((self._sizes.pop(), WAYS), ENTRY)
            except MemoryError:  # a table that stays small is slower, but as exact
                continue
            _move(self.entries, larger)
            self.entries = larger


@inlined
def bucket_of(entries: np.ndarray, key: Any) -> Any:
    return ((key >> np.uint64(32)) * np.uint64(len(entries))) >> np.uint64(32)


@inlined
def slot_for(entries: np.ndarray, key: Any) -> Any:
    """The key's own entry, or else the one in its bucket that is cheapest to lose."""
    bucket, cheapest = bucket_of(entries, key), 0
    for way in range(WAYS):
        if entries[bucket, way].key == key:
            return entries[bucket, way]
        if entries[bucket, way].work < entries[bucket, cheapest].work:
            cheapest = way
    return entries[bucket, cheapest]


@inlined
def look_up(entries: np.ndarray, key: Any, threshold: float, room: int) -> tuple[Any, Any]:
    """A bound that tells whether the value reaches `threshold`, and its height. The height is -1 if there is none."""
    entry = slot_for(entries, key)
    if entry.key == key and entry.work:
        if entry.bound[LOWER] >= threshold and entry.height[LOWER] <= room:
            return entry.bound[LOWER], np.int64(entry.height[LOWER])
        if entry.bound[UPPER] < threshold and entry.height[UPPER] <= room:
            return entry.bound[UPPER], np.int64(entry.height[UPPER])
    return np.float32(0), -1


@inlined
def store(entries: np.ndarray, key: Any, side: int, bound: float, height: int, work: float) -> bool:
    """Keep a LOWER or UPPER bound, and tell whether its key is new."""
    entry = slot_for(entries, key)
    new = entry.key != key or not entry.work
    if new:
        entry.key, entry.work = key, 0
        entry.bound[LOWER], entry.bound[UPPER] = -np.inf, np.inf
    entry.bound[side], entry.height[side], entry.work = bound, height, max(entry.work, work)
    return new


@compiled
def _move(old: np.ndarray, new: np.ndarray) -> None:
    for bucket in range(len(old)):
        for way in range(WAYS):
            entry = old[bucket, way]
            for side in range(2 if entry.work else 0):
                store(new, entry.key, side, entry.bound[side], entry.height[side], entry.work)
