"""Packs a game and its bot for a worker, and leaves behind those of the game's functions for people that cannot go."""

import json
import logging
from typing import Any, NamedTuple

from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError
from polyzero.progress import Progress
from polyzero.runtime.game import Game
from polyzero.runtime.own_code import Line, own_functions
from polyzero.runtime.position import Position
from polyzero.standalone import hooks, trial
from polyzero.standalone.bots import portable
from polyzero.standalone.coverage import own_lines
from polyzero.standalone.machine_code import MachineCode
from polyzero.standalone.probe import METHODS, Probe
from polyzero.standalone.program import Bundle, Program
from polyzero.standalone.v8 import V8, Failure, library

log = logging.getLogger(__name__)

_GAMES = 6


class Obstacle(NamedTuple):
    hook: str
    line: Line
    reason: str

    def __str__(self) -> str:
        return f"{self.line.file}, line {self.line.number}: `{self.line.code}` cannot travel. {self.reason}."

    def to_json(self) -> dict[str, Any]:
        return {"function": self.hook, "file": self.line.file, "line": self.line.number, "reason": self.reason}


class Packed(NamedTuple):
    bundle: Bundle
    left_behind: list[Obstacle]


def require_portable(game: Game) -> None:
    """Refuse rules that need Python."""
    if game.is_foreign:
        raise UserError(f"{game.name} cannot travel, since another library runs its rules. `polyzero play` serves it.")
    library()  # a missing extra is better found before compiling
    if game.engine and game.obstacles:
        raise UserError(f"{game.obstacles[0]} Only compiled rules can travel. `polyzero check` lists what to change.")


def pack(game: Game, bot: PlayerSpec) -> Packed:
    """Raises UserError if the rules, the names of the moves or the net cannot travel."""
    with Progress("Exporting") as progress:
        games = [trial.random_game(game, seed) for seed in range(_GAMES)]
        progress.update(note="the bot")
        bot = portable(bot, game, [each[ply] for each in games for ply in trial.some_plies(each)])
        game, obstacles = hooks.for_the_page(game), list[Obstacle]()
        while isinstance(outcome := _attempt(game, bot, games, progress), Obstacle):
            other = hooks.without(game, outcome.hook)
            if other is None or outcome.hook in [earlier.hook for earlier in obstacles]:
                raise UserError(f"{outcome} A saved game needs the names of its moves, so nothing was written.")
            log.warning("%s The file %s.", outcome, _consequence(outcome.hook))
            game, obstacles = other, [*obstacles, outcome]
    return Packed(outcome, obstacles)


def _consequence(hook: str) -> str:
    if hook == "move_name":
        return "has a list of the moves' names instead"
    return "has the default picture" if hook in hooks.PICTURE else f"does without `{hook}`"


def _attempt(game: Game, bot: PlayerSpec, games: list[list[Position]], progress: Progress) -> Bundle | Obstacle:
    """Python answers first, which also compiles all that has to be linked."""
    native = Probe(game, bot)
    questions = list(trial.questions(games, game, native, has_net=bool(bot.bot)))
    expected = [json.loads(json.dumps(getattr(native, each.method)(*each.given))) for each in questions]
    progress.update(note="the rules and the search")
    probe, machine = Probe(game, bot), MachineCode(tuple(vars(game).values()))
    program = Program(library(), machine, probe.stand_ins())
    root = program.include(probe, METHODS)
    for hook in filter(game.hook, hooks.SHOWING):
        own = own_functions(getattr(game.module, hook))
        if gaps := sorted((gap.line, gap.what) for gap in program.gaps if gap.function in own):
            return Obstacle(hook, gaps[0][0], f"{gaps[0][1]} does not run in a browser")
    if lacking := sorted(set((module := machine.link()).imports) - library().imports):
        raise UserError(
            f"{game.path or game.name}: the rules cannot travel, since they call on a part of numba's own library, "
            f"{', '.join(lacking[:3])}. Write that step with loops, lists and arithmetic."
        )
    with V8(bundle := program.bundle(root, module)) as v8:
        for question, answer in zip(questions, expected, strict=True):
            progress.update(note="and trying it out")
            try:
                found = v8(question.method, *question.given)
            except Failure as failure:
                return _blame(game, question, str(failure), [Line(program.files[f], n) for f, n in failure.trace])
            if question.compared and (parts := trial.difference(answer, found)):
                return _blame(game, question, f"A browser gives {parts}", [])
    return bundle


def _blame(game: Game, question: trial.Question, fault: str, trace: list[Line]) -> Obstacle:
    """The last line of the game's own that an error passed, or else the first line of the function."""
    for hook in [question.hook] if question.hook else filter(game.hook, hooks.SHOWING):
        own = own_lines(function := getattr(game.module, hook))
        if passed := [line for line in trace if line in own]:
            return Obstacle(hook, passed[0], fault)
        if question.hook and (codes := [each.__code__ for each in own_functions(function)]):
            return Obstacle(hook, Line(codes[0].co_filename, codes[0].co_firstlineno), fault)
    where = f" ({trace[0].file}, line {trace[0].number})" if trace else ""
    raise UserError(f"{game.path or game.name} does not play in a browser as it does here. {fault}{where}.")
