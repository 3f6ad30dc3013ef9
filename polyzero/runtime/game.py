"""A game under one choice of options."""

import importlib
import inspect
import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from traceback import extract_tb
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from polyzero.errors import RulesError, UserError, clip
from polyzero.jit.random import streams
from polyzero.kit.spec import Spec
from polyzero.lowering import NotCompiled, Obstacle
from polyzero.runtime import batch, driver, encoding, foreign, layout, plain, symmetry
from polyzero.runtime.compilation import Compilation
from polyzero.runtime.engine import NO_SWAP, OWNERS, Engine, Hook
from polyzero.runtime.input_layout import InputLayout, input_layout
from polyzero.runtime.kind import Kind, return_bounds, ruled_out
from polyzero.runtime.options import declared_types, resolve
from polyzero.runtime.secrets import hooks as secret_hooks
from polyzero.runtime.secrets import tables as secret_tables
from polyzero.runtime.snapshot import Snapshot
from polyzero.runtime.teams import Rivals, Team, declared_teams, guessed_teams, lone_players, seat_names
from polyzero.settings import convert

log = logging.getLogger(__name__)

# Each of a game's functions with its parameters. The first three are required, but `play_together` will do for `play`.
SIGNATURES = {
    "setup": "options",
    "legal": "rules, state, moves",
    "play": "rules, state, move, rng",
    "play_together": "rules, state, moves, rng",
    "start": "rules, state, rng",
    "stuck": "rules, state",
    "timeout": "rules, state",
    "observe": "rules, state, planes, numbers",
    "standing": "rules, state, player",
    "heuristic": "rules, state, move, rng",
    "move_name": "rules, state, move",
    "moves_meant": "rules, state, text, legal",
    "written_lines": "rules, text",
    "move_note": "rules, state, move",
    "move_badge": "rules, state, move",
    "move_warning": "rules, state, move",
    "move_picture": "rules, state, move, scene",
    "rule_book": "rules",
    "draw": "rules, state, scene",
    "clicks": "rules, state, move",
    "diagram": "rules, state",
    "events": "rules, before, move, after",
    "ending": "rules, state",
}


@dataclass(frozen=True)
class Profile:
    """What random games show of a game."""

    length: float  # decisions in a game
    branching: float  # legal moves in a position
    decisive: float  # the share of games that end, before any timeout, with a return other than 0
    random_start: bool
    random_play: bool
    returns: np.ndarray  # [games, players]


class Game:
    """Rules and options, ready to be played. Get one from `load_game`; nothing is compiled until it is needed.

    Public are `name`, `options`, `swap`, `description`, `seats`, `players`, `actions`, `observation_size`,
    `layout`, `has_chance` and `has_secrets`. The other members serve polyzero's own layers.
    """

    def __init__(
        self,
        name: str,
        module: ModuleType,
        options: dict[str, Any],
        swap: bool = False,
        snapshot: Snapshot | None = None,
    ) -> None:
        self.name, self.module, self.options, self.swap = name, module, options, swap
        self.snapshot, self.path = snapshot, snapshot.path if snapshot else None  # of a user's own file
        self._evidence = np.zeros(1, np.int64)
        self._kernels: list[Any] = []  # which the engines of the game and its twins point into
        OWNERS[id(self._evidence)] = self
        self._check_functions()
        with self.blamed():
            self.spec: Spec = module.setup(module.Options(**options) if options else None)
            layout.validate(self.spec)
        self.has_secrets = secret_tables.declared(self.spec) or bool(self.hook("play_together"))
        if self.has_secrets:
            secret_tables.validate(self.spec, swap)
            self.spec = replace(self.spec, symmetries=None, move_symmetries=None)  # a memory cannot be mirrored
        if swap and self.spec.players != 2:
            raise UserError(f"swap=true: the swap rule needs two players, and {name} has {self.spec.players}.")
        self.players = self.spec.players
        self.cells = self.spec.board.cells if self.spec.board else 0
        self.actions = self.spec.moves.count(self.cells) + swap
        self.max_legal = min((self.spec.max_legal or self.actions) + swap, self.actions)
        self.swap_move = self.actions - 1 if swap else NO_SWAP
        self.dtype = (secret_tables if self.has_secrets else layout).state_dtype(self.spec)
        #: The functions that run as plain Python, each with what keeps it from compiling. Known once `engine` is.
        self.uncompiled: dict[str, list[Obstacle]] = {}
        numeric = {key: options[key] for key, kind in declared_types(module).items() if kind in (bool, int, float)}
        self._rules_record = layout.rules_record(self.spec, numeric)

    def __repr__(self) -> str:
        return f"Game({self.name!r}, {self.options})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Compiled code stays behind. A user's own files travel as they were read."""
        return _restore, (self._recipe, int(self._evidence[0]))

    def __deepcopy__(self, memo: Any) -> "Game":
        return self  # rules never change

    @cached_property
    def _recipe(self) -> bytes:
        return pickle.dumps((self.name, self.snapshot or self.module.__name__, self.options, self.swap))

    def variant(self, options: dict[str, Any], *, read_files: bool = False) -> "Game":
        """The same rules with some options changed, `swap` among them. No code is read from the disk again."""
        given = dict(options)
        swap = convert("swap", given.pop("swap", self.swap), bool)
        values = resolve(self.module, given, read_files=read_files)
        return Game(self.name, self.module, self.options | {key: values[key] for key in given}, swap, self.snapshot)

    def uncompiled_twin(self, module: ModuleType | None = None) -> "Game":
        """The game as plain Python: slow, but with every index checked. `module` may stand in for its functions."""
        twin = object.__new__(Game)
        vars(twin).update(vars(self), module=module or self.module, _evidence=self._evidence.copy())
        OWNERS[id(twin._evidence)] = twin
        twin.engine = twin.build_engine(compiled=False)
        return twin

    @property
    def description(self) -> str:
        """The rules in words: the file's docstring, unless it has a `rule_book`."""
        return self._rule_book()[1]

    @property
    def title(self) -> str:
        return self._rule_book()[0]

    def _rule_book(self) -> tuple[str, str]:
        write = self.hook("rule_book")
        with self.blamed():
            book = write(self.rules) if write else ("", "")
        if not (isinstance(book, tuple) and len(book) == 2):
            raise RulesError(f"{self.path or self.name}: rule_book must return a title and a text.")
        title, text = str(book[0] or self.name.replace("_", " ").title()), inspect.cleandoc(str(book[1]))
        return title, text or inspect.getdoc(self.module) or ""

    @property
    def seats(self) -> list[str]:
        """What each player is called."""
        return seat_names(self.spec)

    @property
    def is_built_in(self) -> bool:
        return self.module.__name__.startswith("polyzero.games.")

    @property
    def is_foreign(self) -> bool:
        """Whether another library runs its rules."""
        return hasattr(self.module, "__foreign__")

    def hook(self, name: str) -> Callable[..., Any] | None:
        """One of the game's optional functions."""
        function = getattr(self.module, name, None)
        return function if callable(function) else None

    @cached_property
    def rules(self) -> SimpleNamespace:
        """The `rules` of functions that run as plain Python, such as `draw`."""
        tables = {name: _widened(table) for name, table in (self.spec.tables | layout.kit_tables(self.spec)).items()}
        if board := self.spec.board:
            board = replace(board, **{name: plain.widened(getattr(board, name)) for name in layout.board_fields(board)})
        return SimpleNamespace(**{**self.options, "players": self.players, **tables, "board": board})

    @cached_property
    def secrets(self) -> secret_tables.Secrets:
        """Only for a game that `has_secrets`."""
        return secret_tables.lay_out(self.spec, self.dtype)

    @cached_property
    def encoding(self) -> encoding.Encoding:
        if self.has_secrets:
            return secret_tables.outer_encoding(self.secrets, bool(self.hook("standing")))
        return encoding.plan(self.spec, self.dtype, self.max_legal, self.swap, bool(self.hook("standing")))

    @property
    def observation_size(self) -> int:
        return encoding.observation_size(self.encoding)

    @property
    def layout(self) -> InputLayout:
        """Where each plane and number of an observation lies, and how moves are numbered."""
        return input_layout(self)

    @cached_property
    def engine(self) -> Engine:
        return self.build_engine(compiled=True)

    def build_engine(self, *, compiled: bool) -> Engine:
        compilation = Compilation(self, self._rules_record.dtype) if compiled else None
        hooks = {name: self._load(name, compilation) for name in driver.HOOKS}
        if compiled and (obstacles := self.obstacles):
            more = f" `polyzero check` lists all {len(obstacles)} obstacles." if obstacles[1:] else ""
            log.warning("%s The game runs as plain Python, which is far slower.%s", obstacles[0], more)
        if self.has_secrets:
            bound = secret_hooks.wrap(self.secrets, hooks)
            self._kernels.append(bound)
            hooks |= {name: Hook(*each.kernel) for name, each in bound.items()}
        del hooks["play_together"]
        sources, keyed = symmetry.byte_sources(self.spec, self.dtype), symmetry.key_bytes(self.spec, self.dtype)
        least_return, most_return = return_bounds(self.spec)
        return Engine(
            **hooks,
            players=self.players,
            actions=self.actions,
            max_legal=self.max_legal,
            move_limit=int(self.spec.move_limit),
            scored=bool(self.spec.scored),
            least_return=least_return,
            most_return=most_return,
            swap_move=self.swap_move,
            blank=layout.blank_state(self.spec, self.dtype),
            byte_sources=sources,
            move_images=symmetry.move_images(self.spec, self.actions),
            key_bytes=keyed,
            key_weights=symmetry.key_weights(sources, keyed),
            evidence=self._evidence,
            ruled_out=int(ruled_out(self.spec)),
        )

    @property
    def obstacles(self) -> list[Obstacle]:
        """Those of all functions, in the order of their lines."""
        return sorted({obstacle for obstacles in self.uncompiled.values() for obstacle in obstacles})

    @cached_property
    def profile(self) -> Profile:
        games, pick = 32, np.random.default_rng(0)
        states, chance = np.zeros((games, self.dtype.itemsize), np.uint8), streams(np.arange(games))
        moves, counts = np.zeros((games, self.max_legal), np.int32), np.zeros(games, np.int64)
        batch.start(self.engine, states, chance, moves, counts, np.arange(games))
        started, decisions, choices = chance.copy(), 0, 0
        while counts.any():
            decisions, choices = decisions + int((counts > 0).sum()), choices + int(counts.sum())
            chosen = moves[np.arange(games), pick.integers(np.maximum(counts, 1))].astype(np.int64)
            batch.step(self.engine, states, chance, moves, counts, np.where(counts > 0, chosen, batch.SKIP))
        random_start = bool((started != streams(np.arange(games))).any())
        decisive = float(np.mean(self.returns(states).any(axis=1) & ~self.fields(states)["timeout"]))
        branching = choices / max(decisions, 1)
        random_play = bool((started != chance).any())
        return Profile(decisions / games, branching, decisive, random_start, random_play, self.returns(states))

    @cached_property
    def teams(self) -> list[Team]:
        """As declared, or else as random games show. A player with no partner is a team of one."""
        if len(self.spec.teams) or self.players < 3:
            return declared_teams(self.spec)
        return guessed_teams(self.spec, self.profile.returns)

    @cached_property
    def rivals(self) -> Rivals:
        """Those whom the arena seats and the report compares: the teams if there are several, or else the seats."""
        return Rivals(self.teams if len(self.teams) > 1 else lone_players(self.spec))

    @property
    def kind(self) -> Kind:
        """As declared. What the game leaves out is a guess, which every move played in this process corrects.

        So read it after the games that you judge were played. It only ever widens: to chance, and to a general payoff.
        """
        if self.spec.chance is not False or self.spec.payoff is None:
            self.profile  # noqa: B018 (its random games make the first guess)
        return Kind.of(self.spec, int(self._evidence[0]))

    @property
    def zero_sum_between_rivals(self) -> bool:
        """Whether one return for each rival sums to 0, as it does for two teams of any sizes that win or lose."""
        if not self.rivals.are_teams:
            return self.players > 1 and self.kind.payoff == "zero_sum"
        balanced = np.allclose(self.rivals.returns(self.profile.returns).sum(axis=1), 0)
        return bool(balanced) and (len(self.rivals) == 2 or self.kind.payoff == "zero_sum")

    def correct_kind(self, kind: Kind) -> None:
        """Take in what another process has found out: `kind` is that of its copy of the game."""
        self._evidence[0] |= kind.evidence

    @property
    def has_chance(self) -> bool:
        return self.kind.chance if self.spec.chance is None else bool(self.spec.chance)

    def fields(self, states: np.ndarray) -> np.ndarray:
        """A view of `states` [games, bytes] as records [games]."""
        return states.view(self.dtype)[..., 0]

    def movers(self, states: np.ndarray) -> np.ndarray:
        """The seat that moves in each state, [games]."""
        fields = self.fields(states)
        return (fields["player"] ^ fields["swapped"]).astype(np.int64)

    def returns(self, states: np.ndarray) -> np.ndarray:
        """Each seat's return so far, [games, players]."""
        fields = self.fields(states)
        return np.where(fields["swapped"][..., None] != 0, fields["returns"][..., ::-1], fields["returns"])

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn an exception from one of the game's plain functions, in a user's own file, into a short error."""
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            if not self._line_of(error):
                raise
            raise RulesError(self._account(error)) from error

    def explain(self, error: Exception) -> RulesError | None:
        """The same for any exception out of compiled code that runs the rules. None leaves it as it is."""
        if type(error) is RulesError or (self.path and not isinstance(error, UserError)):
            advice = f"`polyzero check game={self.path or self.name}` looks for the moves that lead there."
            return RulesError(f"{self._account(error)}\n{advice}")
        return None

    def _account(self, error: Exception) -> str:
        cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {clip(error, 300)}"
        return f"{self._line_of(error) or self.path or self.name}: {cause}"

    def _line_of(self, error: Exception) -> str | None:
        files = {str(self.snapshot.path.parent / name) for name in self.snapshot.sources} if self.snapshot else ()
        frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename in files]
        return f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else None

    def _check_functions(self) -> None:
        where = self.path or self.name
        for index, (name, parameters) in enumerate(SIGNATURES.items()):
            if function := self.hook(name):
                try:
                    inspect.signature(function).bind(*parameters.split(", "))
                except TypeError:
                    line = getattr(function, "py_func", function).__code__.co_firstlineno
                    raise RulesError(f"{where}, line {line}: write it as `def {name}({parameters}):`.") from None
            elif index < (2 if self.hook("play_together") else 3):
                raise RulesError(f"{where} lacks the function `def {name}({parameters}):`.")

    def _load(self, name: str, compilation: Compilation | None) -> Hook:
        if not self.hook(name):
            return Hook(0, 0)
        if compilation and self.is_foreign:
            self.uncompiled[name] = []
            return Hook(*plain.hook_in_place(self.module, name, self.rules, self.dtype))
        if compilation:
            try:
                return Hook(compilation.address(name), self._rules_record.ctypes.data)
            except NotCompiled as refusal:
                self.uncompiled[name] = refusal.obstacles
        return Hook(*plain.plain_hook(self.module, name, self.rules, self.dtype))


def _widened(table: Any) -> Any:
    if isinstance(table, dict):
        return SimpleNamespace(**{name: _widened(part) for name, part in table.items()})
    return plain.widened(table)


def _restore(recipe: bytes, evidence: int) -> Game:
    game = _rebuilt(recipe)
    game._evidence[0] |= evidence
    return game


@lru_cache(maxsize=16)  # positions that arrive one by one share their game, and so its compiled code
def _rebuilt(recipe: bytes) -> Game:
    name, source, options, swap = pickle.loads(recipe)
    if isinstance(source, Snapshot):
        return Game(name, foreign.adapted(source.run()), options, swap, source)
    if foreign.is_foreign_name(source):
        return Game(name, foreign.named(source)[0], options, swap)
    return Game(name, importlib.import_module(source), options, swap)
