"""The errors that are a user's to fix. The command line prints them without a traceback and exits with 2."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """Bad input. The message names the cause in a line or two."""


class RulesError(UserError):
    """A game broke the contract while it was being played."""


def suggest(given: str, choices: Iterable[str]) -> str:
    """A sentence that names the choice nearest to `given`, and lists them all if they are few."""
    choices = list(choices)
    if not choices:
        return "There are none to choose from."
    nearest = get_close_matches(given.lower(), choices, n=1, cutoff=0)[0]
    listing = f" Choices: {', '.join(choices)}." if 1 < len(choices) <= 20 else ""
    return f"Did you mean {nearest}?{listing}"


def clip(text: object, limit: int = 80) -> str:
    """A user's text, cut to fit on one line of a message."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text)[: limit + 1])
    return line if len(line) <= limit else line[: limit - 3] + "..."


def require_range(key: str, value: float, low: float, high: float) -> None:
    """Refuse an option or setting that lies outside `low` to `high`, both included."""
    if not low <= value <= high:
        nearest = high if value > high else low
        raise UserError(f"{key}={value}: must be from {low} to {high}. The nearest valid value is {nearest}.")
