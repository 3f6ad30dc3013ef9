"""AlphaZero for newly invented games.

The names here, in `polyzero.kit` and in `polyzero.adapters` are the public API, and docs/python.md lists their public
members. The names here load on first use, so importing polyzero is instant.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Game": "polyzero.runtime.game",
    "Position": "polyzero.runtime.position",
    "UserError": "polyzero.errors",
    "VectorEnv": "polyzero.envs",
    "arena": "polyzero.api.arena",
    "check": "polyzero.api.check",
    "compare": "polyzero.api.compare",
    "export": "polyzero.api.export",
    "load_bot": "polyzero.bots.specs",
    "load_game": "polyzero.runtime.catalog",
    "report": "polyzero.api.report",
    "search_batch": "polyzero.api.search_batch",
    "solve": "polyzero.api.solve",
    "train": "polyzero.training.api",
    "tune": "polyzero.api.tune",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'polyzero' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__", "kit"]
