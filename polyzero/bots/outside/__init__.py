"""Other people's players: Python files, OpenSpiel's bots and UCI engines. Each runs in a process of its own."""

from polyzero.bots.outside.entrant import Entrant, find_entrant
from polyzero.bots.outside.player import Budget, Forfeited, OutsidePlayer

__all__ = ["Budget", "Entrant", "Forfeited", "OutsidePlayer", "find_entrant"]
