"""What keeps a function from compiling, in its author's terms."""

import linecache
import re
from typing import NamedTuple

from numba.core.errors import TypingError

from polyzero.errors import clip

ONE_TYPE = "A variable, or the result of a function, must keep one type, though it may also be None."
MIXED_DICT = "A dict whose values differ in type can only be read, with keys that are spelled out. Use a dataclass."
CHAIN = "An object cannot hold a chain of others of its class. Keep them in a list, and store their places."
# Patterns in numba's errors, and what to do about each.
_REMEDIES = {
    "Cannot unify": ONE_TYPE,
    "unify return type": ONE_TYPE,
    "unify yield type": "A generator must yield one type, though it may also yield None.",
    "was not found in record": "There is no such field, option or table.",
    r"Unknown attribute '(\w+)' of type int": r"A number has no `.\1`, and a compiled IntEnum is one. Use an Enum.",
    r"Unknown attribute '(\w+)'": r"`.\1` does not compile for this value. Write it out as a loop.",
    r"Invalid use of getiter with parameters \(Tuple": "The items of a tuple that is looped over must have one type.",
    "failed to unpack": "Only a tuple, a list or an array can be unpacked.",
    "maximum recursion depth": CHAIN,
    "Int value is too large": "Whole numbers have 64 bits. Keep more in an array.",
    "referenced before assignment": "Give the variable a value first.",
    "is not defined": "Give the variable a value first.",
}
_OTHERWISE = "This does not compile for values of these types. Write it out as a loop over numbers."


class Obstacle(NamedTuple):
    file: str  # empty until the line that met it is known
    line: int
    remedy: str

    def __str__(self) -> str:
        code = clip(linecache.getline(self.file, self.line).strip(), 120)
        return f"{self.file}, line {self.line}: cannot compile `{code}`. {self.remedy}"


class NotCompiled(Exception):
    def __init__(self, obstacles: list[Obstacle]) -> None:
        self.obstacles = sorted(set(obstacles))


_carried: list[list[Obstacle]] = []


def refusal(*causes: Obstacle | str) -> TypingError:
    """numba passes on only the text of an error, so that holds a number for its obstacles."""
    _carried.append([Obstacle("", 0, cause) if isinstance(cause, str) else cause for cause in causes])
    return TypingError(f"<obstacles {len(_carried) - 1}>")


def obstacles_in(error: Exception, file: str, line: int) -> list[Obstacle]:
    """What an error from compiling a line amounts to. With no `file`, the line is the library's own."""
    text = str(error)
    if numbers := re.findall(r"<obstacles (\d+)>", text):
        return [found if found.file else Obstacle(file, line, found.remedy) for found in _carried[int(numbers[0])]]
    remedies = (found.expand(remedy) for words, remedy in _REMEDIES.items() if (found := re.search(words, text)))
    return [Obstacle(file, line, next(remedies, _OTHERWISE))]
