"""A chess engine that speaks UCI.

python-chess has this side of the protocol too, but is under the GPL, which would then bind all who build on polyzero.
"""

import re
from typing import Any

from polyzero.bots.outside.player import Budget, OutsidePlayer
from polyzero.bots.outside.program import Program
from polyzero.errors import UserError, clip, suggest
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.runtime.records import Record

DEFAULT_NODES = 10_000
_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
_OPTION = re.compile(r"option name (?P<name>.+?) type (?P<type>\w+)(?:.* min (?P<min>-?\d+) max (?P<max>-?\d+))?")


class UciEngine(OutsidePlayer):
    least_startup = 10.0

    def __init__(self, game: Game, label: str, name: str, budget: Budget, path: str, options: dict[str, str]) -> None:
        self._path, self._options, self._start = path, options, Position.start(game)
        self._set_up = _set_up(label, self._start)
        self._lines: dict[tuple[int, ...], tuple[Position, str]] = {}  # each game in progress, by its moves
        self._fresh = True
        super().__init__(game, label, name, budget)

    def reseed(self, seed: Any) -> None:
        """The engine forgets its tables, so that these games do not depend on earlier ones."""
        self._lines, self._fresh = {}, True

    def _launch(self) -> Program:
        return Program([self._path])

    def _greet(self, program: Program) -> None:
        program.send(b"uci\n")
        declared = {}
        while (line := program.line()) != "uciok":
            if option := _OPTION.match(line):
                declared[_folded(option["name"])] = option
        settings = [self._setting(declared, name, value) for name, value in self._options.items()]
        _exchange(program, [*settings, "isready"], "readyok")

    def _ask(self, program: Program, position: Position) -> str:
        if self._fresh:
            self._fresh = False
            _exchange(program, ["ucinewgame", "isready"], "readyok")
        sims, seconds, _ = self._budget
        nodes = DEFAULT_NODES if sims is None else max(sims, 1)
        limit = f"movetime {round(1000 * seconds)}" if seconds else f"nodes {nodes}"
        moves = f" moves{self._names(position.moves)}" if position.moves else ""
        return "".join(_exchange(program, [f"position {self._set_up}{moves}", f"go {limit}"], "bestmove")[1:2])

    def _names(self, moves: tuple[int, ...]) -> str:
        """Names only the moves that have come since the engine was last asked about this game."""
        known = next((count for count in range(len(moves), 0, -1) if moves[:count] in self._lines), 0)
        position, text = self._lines.pop(moves[:known], (self._start, ""))
        for move in moves[known:]:
            position, text = position.play(move), f"{text} {position.name(move)}"
        self._lines[moves] = position, text
        return text

    def _setting(self, declared: dict[str, re.Match[str]], name: str, value: str) -> str:
        """An engine would ignore a mistake here, and play at full strength."""
        if not (option := declared.get(_folded(name))):
            names = [match["name"].replace(" ", "_") for match in declared.values()]
            raise UserError(f"{self._label}: the engine has no option {clip(name)}. {suggest(clip(name), names)}")
        if option["type"] == "check" and (value := value.lower()) not in ("true", "false"):
            raise UserError(f"{self._label}: {name} must be true or false.")
        if option["min"] and not (
            re.fullmatch(r"-?\d{1,18}", value) and int(option["min"]) <= int(value) <= int(option["max"])
        ):
            raise UserError(f"{self._label}: {name} must be a whole number from {option['min']} to {option['max']}.")
        return f"setoption name {option['name']} value {value}"


def _set_up(label: str, start: Position) -> str:
    game = start.game
    if not (game.hook("fen") and game.hook("pgn")):
        raise UserError(f"{label}: a UCI engine plays chess, which is game=reflexive_chess game.breaks=0.")
    if game.swap or "[Variant " in Record.of(start, game.seats).to_pgn(game):
        raise UserError(f"{label}: a UCI engine knows only plain chess. Give game.breaks=0, and no swap=.")
    fen = game.module.fen(game.rules, start.fields)
    return "startpos" if fen == _START else f"fen {fen}"


def _exchange(program: Program, commands: list[str], awaited: str) -> list[str]:
    """The words of the first line that begins with the `awaited` one."""
    program.send("".join(f"{command}\n" for command in commands).encode())
    while (words := program.line().split())[:1] != [awaited]:
        pass
    return words


def _folded(name: str) -> str:
    return name.lower().replace("_", " ").strip()
