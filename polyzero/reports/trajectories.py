"""Games replayed move by move, for what their results do not show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from polyzero.runtime import views
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position

_KEPT_STATES = 12  # of a game


@dataclass(frozen=True)
class Trajectory:
    seed: int
    moves: np.ndarray
    bots: np.ndarray  # [seats]
    returns: np.ndarray  # [seats]
    outlook: np.ndarray  # [positions, seats]: the result that the bots expected; in a game with a score, the score
    branching: float
    events: list[Counter[str]]  # by seat
    ending: str
    plies: np.ndarray  # [kept]: some of its unfinished positions, drawn at random
    states: np.ndarray  # [kept, bytes]
    used: np.ndarray  # [cells] bool: whether what lies there ever changed
    taken: np.ndarray  # [cells, players] bool: whether that colour came to own it in the game's first half
    captains: list[int]  # a seat for each rival

    @property
    def winner(self) -> int | None:
        """The one seat, or the first of the one team, that did better than all others."""
        rivals = self.returns[self.captains]
        return int(self.returns.argmax()) if (rivals == rivals.max()).sum() == 1 < len(rivals) else None

    @classmethod
    def of(
        cls, game: Game, seed: int, moves: np.ndarray, bots: np.ndarray, values: dict[int, np.ndarray]
    ) -> "Trajectory":
        """`values` is what the bots expected for each seat, by `state_key`."""
        positions, events = replay(game, seed, moves), [Counter[str]() for _ in range(game.players)]
        for before, after in pairwise(positions):
            events[before.to_move].update(views.events(before, after, None))
        states = np.stack([position.state for position in positions])
        plies = np.random.default_rng(seed).permutation(len(moves))[:_KEPT_STATES]
        used, taken = _cell_use(game, states)
        return cls(
            seed=seed,
            moves=moves,
            bots=bots,
            returns=game.returns(states[-1]).astype(float),
            outlook=_outlook(game, states, values),
            branching=sum(len(position.legal) for position in positions) / max(len(moves), 1),
            events=events,
            ending=views.ending(positions[-1], None),
            plies=plies,
            states=states[plies],
            used=used,
            taken=taken,
            captains=game.rivals.captains,
        )


def state_key(state: np.ndarray) -> int:
    return hash(state.tobytes())


def replay(game: Game, seed: int, moves: Sequence[int] | np.ndarray) -> list[Position]:
    return list(accumulate(moves, Position.play, initial=Position.start(game, seed)))


def move_names(game: Game, seed: int, moves: Sequence[int] | np.ndarray) -> list[str]:
    return [position.name(move) for position, move in zip(replay(game, seed, moves), moves, strict=False)]


def field_names(game: Game, kind: str) -> list[str]:
    return [name for name, field in game.spec.state.items() if field.kind == kind and not field.bookkeeping]


def _outlook(game: Game, states: np.ndarray, values: dict[int, np.ndarray]) -> np.ndarray:
    """A position that needed no search takes the value of the next. With secrets, each seat keeps its own opinion."""
    outlook = game.returns(states).astype(float)
    if game.has_secrets and not game.spec.scored:
        for ply, (state, mover) in enumerate(zip(states[:-1], game.movers(states), strict=False)):
            if (expected := values.get(state_key(state))) is not None:
                outlook[ply:-1, mover] = expected[mover]
    elif not game.spec.scored:
        for ply in reversed(range(len(states) - 1)):
            outlook[ply] = values.get(state_key(states[ply]), outlook[ply + 1])
    return outlook


def _cell_use(game: Game, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where there are stones, other fields on cells mostly follow from them, such as the sizes of groups."""
    fields, stones = game.fields(states), field_names(game, "stones")
    used, taken = np.zeros(game.cells, bool), np.zeros((game.cells, game.players), bool)
    for name in stones or field_names(game, "per_cell"):
        used |= (fields[name] != fields[name][0]).reshape(len(states), game.cells, -1).any(axis=(0, 2))
    for name in stones:
        owned = fields[name][: len(states) // 2 + 2, :, None] == np.arange(game.players)
        taken |= (owned[1:] & ~owned[:-1]).any(axis=0)
    return used, taken
