"""Rewrites LLVM's IR so that a pointer in memory takes eight bytes on a target whose pointers have four.

numba's code comes optimized for this machine, with the offsets of fields worked out, and kernels' contexts are laid out
the same way. So memory holds an i64 wherever it held a pointer.
"""

import re
from collections.abc import Iterator
from itertools import count

_ACCESS = re.compile(
    r"^  (?:(%(?:\"[^\"]*\"|\S+)) = )?(load|store|alloca|getelementptr(?: inbounds| nu\w+)*) (.*)$", re.M
)
_GLOBAL = re.compile(r"^(@.* = [a-z_ ]*(?:constant|global)) (.*\bptr\b.*)$", re.M)
_TOKEN = re.compile(r'"[^"]*"|[ ,(\[{<)\]}>]')
_SEQUENCE = re.compile(r"[\[<](\d+) x (.*)[\]>]")
_POINTER = re.compile(r"\bptr\b")
_PADDED = "{ ptr, [0 x i64] }"


def widened(text: str) -> str:
    """A module's text, rewritten."""
    names = (f"%wide.{number}" for number in count())
    return _GLOBAL.sub(_global, _ACCESS.sub(lambda access: _access(access, names), text))


def _access(access: re.Match[str], names: Iterator[str]) -> str:
    result, operation, (first, *others) = access[1], access[2], _split(access[3], ",")
    kind = _split(first, " ")[0]
    if not _POINTER.search(kind) or (operation, kind) == ("load", "ptr"):  # the low half comes first
        return access[0]
    wide, lines = _POINTER.sub("i64", kind), list[str]()
    if operation == "load":
        lines.append(f"{(loaded := next(names))} = load {wide}, {others[0]}, {others[1]}")
        lines.append(f"{result} = freeze {kind} {_converted(loaded, wide, kind, lines, names)}")
    elif operation == "store":
        stored = _converted(first.removeprefix(kind).strip(), kind, wide, lines, names)
        lines.append(f"store {wide} {stored}, {others[0]}, {others[1]}")
    else:
        lines.append(f"{result} = {operation} {', '.join([wide, *others])}")
    return "\n".join(lines)


def _converted(value: str, kind: str, goal: str, lines: list[str], names: Iterator[str]) -> str:
    """The name of a value with its pointers as integers, or the other way. `lines` gets what works it out."""
    if kind == goal:
        return value
    if kind[0] not in "[{":
        cast = "ptrtoint" if _POINTER.search(kind) else "inttoptr"
        lines.append(f"{(name := next(names))} = {cast} {kind} {value} to {goal}")
        return name
    whole = "poison"
    for index, (part, other) in enumerate(zip(_parts(kind), _parts(goal), strict=True)):
        lines.append(f"{(name := next(names))} = extractvalue {kind} {value}, {index}")
        name, earlier, whole = _converted(name, part, other, lines, names), whole, next(names)
        lines.append(f"{whole} = insertvalue {goal} {earlier}, {other} {name}, {index}")
    return whole


def _parts(kind: str) -> list[str]:
    sequence = _SEQUENCE.fullmatch(kind)
    return [sequence[2]] * int(sequence[1]) if sequence else _split(kind[1:-1], ",")


def _global(definition: re.Match[str]) -> str:
    first, *others = _split(definition[2], ",")
    return f"{definition[1]} {', '.join([_padded(first), *others])}"


def _padded(constant: str) -> str:
    """A type and perhaps its value. Only the linker knows an address, so it cannot be made an integer."""
    kind = _split(constant, " ")[0]
    value = constant.removeprefix(kind).strip()
    if kind == "ptr" and value:
        return f"{_PADDED} {{ ptr {value}, [0 x i64] zeroinitializer }}"
    if _POINTER.search(kind) and value[:1] in ("[", "{"):
        value = f"{value[0]} {', '.join(map(_padded, _split(value[1:-1], ',')))} {value[-1]}"
    return f"{_POINTER.sub(_PADDED, kind)} {value}"


def _split(text: str, separator: str) -> list[str]:
    """At each comma or space that is in no brackets or quotes."""
    parts, start, depth = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "([{<") - (token[0] in ")]}>")
        if token[0] == separator and not depth:
            parts.append(text[start : token.start()].strip())
            start = token.end()
    return [*parts, text[start:].strip()]
