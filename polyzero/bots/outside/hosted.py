"""Players that are written in Python, and the process that hosts one.

It is sent pickles, and answers in lines of JSON, since what a stranger's code sends back is never unpickled.
"""

import json
import logging
import numbers
import os
import pickle
import random
import sys
from collections.abc import Callable
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from polyzero import adapters
from polyzero.bots.outside.player import Budget, Forfeited, OutsidePlayer
from polyzero.bots.outside.program import Program
from polyzero.children import python_running
from polyzero.errors import UserError, clip
from polyzero.files import decode
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position

Move = Callable[[Position], Any]

SPIEL_SIMS = 1000
_SPIEL_EXPLORATION, _SPIEL_MEGABYTES, _ENDLESS = 2.0, 1000, 2**31 - 1


class PlayerFile(NamedTuple):
    path: str
    source: bytes

    def load(self, game: Game) -> Move:
        """As Python would import it from its own folder."""
        sys.path.insert(0, str(Path(self.path).parent))
        module = sys.modules["polyzero_player"] = ModuleType("polyzero_player")
        module.__file__, sys.argv = self.path, [self.path]
        exec(compile(decode(self.source), self.path, "exec", dont_inherit=True), vars(module))
        if not callable(getattr(module, "move", None)):
            raise UserError("a player's file defines `def move(position):`, which returns a move's name.")
        return module.move


class SpielBot(NamedTuple):
    name: str
    budget: Budget

    def load(self, game: Game) -> Move:
        """Refuses a game that OpenSpiel or this bot cannot play."""
        spiel = adapters.to_openspiel_state(Position.start(game)).get_game()
        if self.name == "random":
            return _spiel_random_move
        self._searcher(spiel)
        return self._searched_move

    def _searched_move(self, position: Position) -> int:
        """The bot's `step` does the same but lets go of the GIL, and so crashes on a game written in Python."""
        state = adapters.to_openspiel_state(position)
        return self._searcher(state.get_game()).mcts_search(state).best_child().action

    def _searcher(self, spiel: Any) -> Any:
        import pyspiel

        seed, (sims, seconds, _) = random.getrandbits(31), self.budget
        sims = _ENDLESS if seconds else SPIEL_SIMS if sims is None else max(sims, 2)  # the first only makes the root
        settings = (_SPIEL_EXPLORATION, sims, _SPIEL_MEGABYTES, True, seed, False)
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        return pyspiel.MCTSBot(spiel, rollouts, *settings, max_wall_clock_time=seconds or -1)


def _spiel_random_move(position: Position) -> int:
    import pyspiel

    state = adapters.to_openspiel_state(position)
    return pyspiel.make_uniform_random_bot(state.current_player(), random.getrandbits(31)).step(state)


class HostedPlayer(OutsidePlayer):
    least_startup = 120.0  # it may import a large library and load weights

    def __init__(self, game: Game, label: str, name: str, budget: Budget, guest: PlayerFile | SpielBot) -> None:
        self._guest = guest
        Position.start(game)  # compiles the game, which the host then finds in the cache
        super().__init__(game, label, name, budget)

    def _launch(self) -> Program:
        return Program(*python_running(_serve))

    def _greet(self, program: Program) -> None:
        if error := _request(program, (self.game, self._guest)).get("error"):
            raise Forfeited("error", f"cannot be loaded: {error.removesuffix('.')}")

    def _ask(self, program: Program, position: Position) -> str | int:
        parts = {name: value for name, value in vars(position).items() if name in position.__dataclass_fields__}
        del parts["game"]  # which the host has
        answer = _request(program, (parts, int(self.rng.integers(2**32))))
        if "error" in answer:
            raise Forfeited("error", f"failed: {answer['error'].removesuffix('.')}")
        return answer["move"]


def _request(program: Program, question: Any) -> dict[str, Any]:
    program.send(pickle.dumps(question))
    return json.loads(program.line())


def _serve() -> None:
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the player prints is seen, and spoils neither this channel nor the arena's results
    sys.stdout = sys.stderr
    logging.getLogger("polyzero").setLevel(logging.ERROR)  # the arena has said what there is to say of the game
    game, guest = pickle.load(questions)

    def reply(**answer: Any) -> None:
        print(json.dumps(answer), file=answers, flush=True)

    try:
        if (start := Position.start(game)).legal:
            start.play(start.legal[0])  # loads compiled code before the clock runs
        move = guest.load(game)
    except (Exception, SystemExit) as error:
        return reply(error=_account(error, guest))
    reply()
    while questions.peek(1):
        parts, seed = pickle.load(questions)
        random.seed(seed)
        np.random.seed(seed)
        try:
            reply(move=_plain(move(Position(game, **parts))))
        except Exception as error:
            reply(error=_account(error, guest))
    return None


def _plain(move: Any) -> str | int:
    if isinstance(move, numbers.Integral) and not isinstance(move, bool) and abs(int(move)) < 2**31:
        return int(move)
    return clip(move if isinstance(move, str) else repr(move), 1000)


def _account(error: BaseException, guest: PlayerFile | SpielBot) -> str:
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == guest[0]]
    cause = clip(error if isinstance(error, UserError) else f"{type(error).__name__}: {error}", 300)
    return f"line {lines[-1]}: {cause}" if lines else cause
