"""PettingZoo's environments in which agents take turns, see everything and meet no chance.

An environment declares none of that, so a few random games are played to find out.
"""

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces
from gymnasium.utils import EzPickle

from polyzero.errors import UserError, clip, suggest
from polyzero.runtime.foreign.rules import USUAL_MOVE_LIMIT, game_module, refusal, require_size
from polyzero.runtime.foreign.source import Source
from polyzero.runtime.plain_text import STONE_LETTERS

_TRIAL_GAMES, _TRIAL_MOVES = 4, 100
_FOR_DRAWING = ("render_", "screen_")  # the beginnings of parameters that are no options of the game


def named(text: str) -> tuple[ModuleType, dict[str, Any]]:
    """`text` is an id in PettingZoo's registry, such as `classic/go-v6`, or the same written `go_v6`."""
    return _module(_short(text)), {}


def of_file(module: ModuleType) -> ModuleType:
    """A user's file with `env()`, whose parameters with defaults are the options."""
    name, description = Path(str(module.__file__)).name, module.__doc__ or "A PettingZoo environment."
    return game_module(name, description, _options(module.env), partial(Zoo, name, module.env))


def _short(identity: str) -> str:
    return identity.rpartition("/")[2].replace("-v", "_v")


@cache
def _module(short_name: str) -> ModuleType:
    name, specs = f"pettingzoo:{short_name}", {_short(key): spec for key, spec in pettingzoo.aec_registry.items()}
    if short_name not in specs:
        hint = f"{suggest(clip(short_name), specs)} Name a file of your own as game=FILE.py."
        raise UserError(f"game={clip(name)}: PettingZoo has no such environment. {hint}")
    spec = specs[short_name]
    home = str(spec.entry_point).partition(":")[0]
    if not home.startswith("pettingzoo.classic."):
        raise refusal(name, "only PettingZoo's classic environments are games of turns. Name others as game=FILE.py.")
    try:
        bare = import_module(home).raw_env  # its wrappers only guard against illegal moves, and are slow
    except ImportError as error:
        raise UserError(f"game={name}: it needs {error.name}. Get it with: pip install 'pettingzoo[classic]'") from None

    def open_source(**options: Any) -> Source:
        try:
            return Zoo(name, bare, **options)
        except UserError:
            raise
        except Exception as error:  # an environment checks neither its parameters nor its dependencies in one way
            raise UserError(f"game={name}: PettingZoo raised {type(error).__name__}: {clip(error, 300)}") from None

    return game_module(name, f"PettingZoo's {short_name}.", _options(bare), open_source)


def _options(make: Callable[..., Any]) -> dict[str, tuple[Any, Any]]:
    return {
        key: (type(parameter.default), parameter.default)
        for key, parameter in inspect.signature(make).parameters.items()
        if type(parameter.default) in (bool, int, float, str) and not key.startswith(_FOR_DRAWING)
    }


@dataclass
class _Episode:
    env: Any
    returns: np.ndarray  # [players]
    truncated: bool = False


class Zoo(Source):
    longest = USUAL_MOVE_LIMIT

    def __init__(self, name: str, make: Callable[..., Any], /, **options: Any) -> None:
        self._name, self._make = name, partial(make, **options)
        env = self._make()
        if not isinstance(env, pettingzoo.AECEnv):
            raise refusal(name, f"env() gave a {type(env).__name__}, and only in an AECEnv do agents take turns.")
        if "ansi" in env.metadata.get("render_modes", ()) and _takes(make, "render_mode"):
            self._make = partial(self._make, render_mode="ansi")
        self._agents = list(env.possible_agents)
        self.players, self.seats = len(self._agents), tuple(map(str, self._agents))
        self._read_spaces(env)
        self._try_out()

    def start(self, seed: int = 0) -> _Episode:
        env = self._make()
        env.reset(seed=seed)
        return _Episode(env, np.zeros(self.players))

    def copy(self, native: _Episode) -> _Episode:
        """Spaces never change, and would be most of the work, so they are shared."""
        shared = (space(agent) for agent in self._agents for space in _spaces_of(native.env))
        copies = {id(space): space for space in shared}
        if isinstance(core := native.env.unwrapped, EzPickle):  # its own copy of any position would be the start
            twin = copies[id(core)] = object.__new__(type(core))
            vars(twin).update(copy.deepcopy(vars(core), copies))
        return copy.deepcopy(native, copies)

    def apply(self, native: _Episode, action: int) -> None:
        env = native.env
        env.step(action)
        native.returns += [env.rewards.get(agent, 0) for agent in self._agents]
        native.truncated |= any(env.truncations.values())
        while self.mover(native) is not None and _is_out(env, env.agent_selection):
            env.step(None)

    def mover(self, native: _Episode) -> int | None:
        env = native.env
        return None if all(_is_out(env, agent) for agent in env.agents) else self._agents.index(env.agent_selection)

    def timed_out(self, native: _Episode) -> bool:
        return native.truncated

    def returns(self, native: _Episode) -> Sequence[float]:
        return native.returns.tolist()

    def legal(self, native: _Episode) -> list[int]:
        env, agent = native.env, native.env.agent_selection
        mask = (env.observe(agent) if self._masked else env.infos[agent]).get("action_mask")
        return list(range(self.actions)) if mask is None else np.flatnonzero(mask).tolist()

    def observe(self, native: _Episode, agent: Any = None) -> np.ndarray:
        seen = native.env.observe(native.env.agent_selection if agent is None else agent)
        seen = seen["observation"] if self._nested else seen
        return np.moveaxis(seen, 2, 0) if len(self.shape) == 3 else np.asarray(spaces.flatten(self._space, seen))

    def text(self, native: _Episode) -> str:
        """Its own text, or else what the first agent sees, with a letter for the first plane that is set."""
        if getattr(native.env, "render_mode", None) == "ansi":
            return str(native.env.render())
        seen = self.observe(native, self._agents[0])
        if seen.ndim != 3:
            return np.array2string(seen, max_line_width=60, precision=2)
        letters = np.array([*STONE_LETTERS])[(seen != 0).argmax(axis=0) % len(STONE_LETTERS)]
        return "\n".join(map(" ".join, np.where(seen.any(axis=0), letters, ".")))

    def _read_spaces(self, env: Any) -> None:
        seen, done = (space(self._agents[0]) for space in _spaces_of(env))
        if not isinstance(done, spaces.Discrete) or done.start:
            raise refusal(self._name, f"its actions are {clip(done)}, and must be Discrete, from 0.")
        if any([space(agent) for space in _spaces_of(env)] != [seen, done] for agent in self._agents):
            raise refusal(self._name, "its agents differ in their spaces, and one network must play them all.")
        parts = seen.spaces if isinstance(seen, spaces.Dict) else {}
        self._masked, self._nested, self.actions = "action_mask" in parts, "observation" in parts, int(done.n)
        require_size(self._name, self.players, self.actions)
        self._space = parts.get("observation", seen)
        if not self._space.is_np_flattenable:
            raise refusal(self._name, "its observations are not arrays of one size.")
        grid = self._space.shape if isinstance(self._space, spaces.Box) else ()
        self.shape = (grid[2], *grid[:2]) if len(grid) == 3 else (spaces.flatdim(self._space),)

    def _try_out(self) -> None:
        """Refuse chance and hidden moves. Find out whether rewards are scores, and whether copies are true."""
        self.scored = False
        for trial in range(_TRIAL_GAMES):
            native, rng, actions = self.start(), np.random.default_rng(trial), list[int]()
            course = [self._facts(native)]
            while self.mover(native) is not None and len(actions) < _TRIAL_MOVES and (legal := self.legal(native)):
                self.scored |= bool(native.returns.any())
                actions.append(int(rng.choice(legal)))
                self.apply(native, actions[-1])
                course.append(self._facts(native))
            self.scored |= bool(np.abs(native.returns).max() > 1)
            if not _goes_as(course, self._course(self.start(trial + 1), actions, lambda same: same)):
                raise refusal(self._name, "it draws its own chance, which a search on it would foresee.")
            self.copies = self.copies and self._copies_truly(actions, course)
        if self._hides_the_first_move():
            raise refusal(self._name, "its agents do not see each other's moves, which a search on it would.")

    def _copies_truly(self, actions: list[int], course: list[Any]) -> bool:
        """A copy may lose a part of the position, or share one with its original."""

        def copied(native: _Episode) -> _Episode:
            twin = self.copy(native)
            self.apply(native, self.legal(native)[-1])  # would show in a twin that shares a part with it
            return twin

        try:
            return _goes_as(course, self._course(self.start(), actions, copied))
        except Exception:  # what cannot be copied says so in many ways
            return False

    def _hides_the_first_move(self) -> bool:
        first = self.start()
        if self.mover(first) is None:
            return False
        moves = self.legal(first)[:_TRIAL_MOVES]
        after = [list(self._course(self.start(), [move], lambda same: same))[-1] for move in moves]
        return len(moves) > 1 and after[0][0] not in (None, self.mover(first)) and after.count(after[0]) == len(after)

    def _course(self, native: _Episode, actions: list[int], passed_on: Callable[[_Episode], _Episode]) -> Iterator[Any]:
        yield self._facts(native)
        for action in actions:
            native = passed_on(native)
            self.apply(native, action)
            yield self._facts(native)

    def _facts(self, native: _Episode) -> tuple[Any, ...]:
        if (mover := self.mover(native)) is None:
            return None, self.returns(native)
        return mover, self.returns(native), self.legal(native), self.observe(native).tobytes()


def _goes_as(course: list[Any], other: Iterator[Any]) -> bool:
    """It stops at the first difference, after which the next action may not be legal."""
    return all(facts == next(other) for facts in course)


def _spaces_of(env: Any) -> tuple[Callable[[Any], Any], ...]:
    return env.observation_space, env.action_space


def _is_out(env: Any, agent: Any) -> bool:
    return bool(env.terminations[agent] or env.truncations[agent])


def _takes(function: Callable[..., Any], keyword: str) -> bool:
    parameters = inspect.signature(function).parameters
    return keyword in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())
