"""Finds the calls that run new lines of a game's function, so that a trial meets its rare cases too."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from polyzero.runtime.own_code import Line, instructions, own_functions


def own_lines(function: Callable[..., Any]) -> set[Line]:
    """With those of its helpers in the game's files."""
    return {line for each in own_functions(function) for _, line in instructions(each.__code__)}


class Coverage:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._unseen = own_lines(function)
        self._files = {line.file for line in self._unseen}

    def grows(self, call: Callable[..., Any], *given: Any) -> bool:
        """Whether this call runs a line for the first time. Once all have run, it is not made."""
        if not (before := len(self._unseen)):
            return False
        tracer = sys.gettrace()
        sys.settrace(self._note)
        try:
            call(*given)
        finally:
            sys.settrace(tracer)
        return len(self._unseen) < before

    def _note(self, frame: FrameType, event: str, value: Any) -> Any:
        if frame.f_code.co_filename not in self._files:
            return None
        self._unseen.discard(Line(frame.f_code.co_filename, frame.f_lineno))
        return self._note
