"""From the text that names an outside player to the player. Nothing is run before `start`."""

import os
import shutil
from dataclasses import dataclass, field

from polyzero.bots.outside.hosted import HostedPlayer, PlayerFile, SpielBot
from polyzero.bots.outside.player import Budget, OutsidePlayer
from polyzero.bots.outside.uci import UciEngine
from polyzero.errors import UserError, clip, suggest
from polyzero.files import read_bytes
from polyzero.paths import user_path
from polyzero.runtime.game import Game
from polyzero.runtime.snapshot import MAX_SOURCE_BYTES

_SPIEL_BOTS = ("mcts", "random")
_GAMES_FOLDER = "/usr/games"  # where Debian puts engines, and which is often not on the PATH


@dataclass(frozen=True)
class Entrant:
    kind: str  # python, openspiel or uci
    target: str  # the file, the bot or the program
    source: bytes = field(default=b"", repr=False)  # a file as it was read, so that a restart runs the same
    options: tuple[tuple[str, str], ...] = ()  # an engine's

    def start(self, game: Game, label: str, name: str, budget: Budget) -> OutsidePlayer:
        if self.kind == "uci":
            return UciEngine(game, label, name, budget, self.target, dict(self.options))
        guest = PlayerFile(self.target, self.source) if self.kind == "python" else SpielBot(self.target, budget)
        return HostedPlayer(game, label, name, budget, guest)


def find_entrant(key: str, text: str) -> Entrant | None:
    """None if the text, which has no `@N`, names no outside player."""
    label, (kind, colon, rest) = f"{key}={clip(text, 300)}", text.partition(":")
    if os.path.isdir(os.path.expanduser(text)) or text.lower().endswith(".onnx"):  # noqa: PTH111, PTH112
        return None  # a run or a bot, which may be named for an OpenSpiel game
    if colon and kind.lower() == "uci":
        return _engine(label, *rest.split(":"))
    if colon and kind.lower() == "openspiel":
        if rest.lower() not in _SPIEL_BOTS:
            hint = "Simulations are written openspiel:mcts@1000, and any other bot takes a Python file."
            raise UserError(f"{label}: there is no such bot. {suggest(clip(rest), _SPIEL_BOTS)}\n{hint}")
        return Entrant("openspiel", rest.lower())
    if text.lower().endswith(".py"):
        source = read_bytes(key, text, MAX_SOURCE_BYTES)
        return Entrant("python", str(user_path(key, text).resolve()), source)
    return None


def _engine(label: str, program: str, *settings: str) -> Entrant:
    given = os.path.expanduser(program)  # noqa: PTH111
    found = shutil.which(given, path=os.pathsep.join([*os.get_exec_path(), _GAMES_FOLDER, os.curdir]))
    if not found:
        raise UserError(f"{label}: there is no such program, or it is not executable. Give its name or its path.")
    if not all("=" in setting and setting.isprintable() for setting in settings):
        raise UserError(f"{label}: an engine's options are written as in uci:stockfish:Skill_Level=3:Hash=64.")
    options = tuple((name, value) for name, _, value in (setting.partition("=") for setting in settings))
    return Entrant("uci", os.path.abspath(found), options=options)  # noqa: PTH100 (a link's name may pick the engine)
