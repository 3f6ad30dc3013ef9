"""Everyday Python that numba lacks: what can be added to it, and one sentence for what it still refuses."""

import operator
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import literal_unroll, types
from numba.extending import overload

from polyzero.errors import clip
from polyzero.files import decode
from polyzero.jit.fingerprint import reachable
from polyzero.jit.move_list import MoveListType

# Words of numba's errors, and what to do about each.
_REMEDIES = {
    "Untyped global name": "Constants must be numbers, tuples or NumPy arrays.",
    "of type moves": "`moves` has append, len and `in`.",
    "Unknown attribute": "Check the spelling: the rules see only fields, numeric options and tables.",
    "Invalid use of getiter": "Loop over a range, an array, or a tuple whose items have one type.",
    "Cannot unify": "A variable must keep one type.",
    "unify return type": "A function must return one type on every path.",
}


@overload(operator.contains)
def _contains(items: Any, value: Any) -> Any:
    def in_moves(items: Any, value: Any) -> bool:
        for index in range(len(items)):
            if items._items[index] == value:
                return True
        return False

    def in_mixed_tuple(items: Any, value: Any) -> bool:
        found = False
        for item in literal_unroll(items):
            found |= item == value
        return found

    if isinstance(items, MoveListType):
        return in_moves
    # Fields are narrower than sums, so numba takes `(state.die, state.die + 1)` for a mix of types.
    mixed = isinstance(items, types.Tuple) and len({types.unliteral(item) for item in items}) > 1
    return in_mixed_tuple if mixed and all(isinstance(item, types.Number) for item in items) else None


def refusal(function: Callable[..., Any], error: Exception) -> str:
    """Why a function did not compile. Of the game's own lines that numba's pages name, the first is the innermost."""
    framework, text = Path(__file__).parents[1], str(error)
    codes = [found.__code__ for found in reachable(function).functions]
    files = {Path(code.co_filename) for code in codes}
    own = {file.name: file for file in files if file.parent not in (framework / "kit", framework / "jit")}
    names = "|".join(map(re.escape, own))
    named = re.search(rf'(?<![\w.-])({names})(?:", line | \()(\d+)', text)
    file, line = (own[named[1]], int(named[2])) if named else (Path(codes[0].co_filename), codes[0].co_firstlineno)
    code = "".join(decode(file.read_bytes()).splitlines()[line - 1 : line]) if file.is_file() else ""
    remedy = next((remedy for words, remedy in _REMEDIES.items() if words in text), "")
    return f"{file}, line {line}: numba cannot compile `{clip(code.strip())}`. {remedy}".strip()
