"""`polyzero.search_batch`"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from polyzero.envs import VectorEnv
from polyzero.errors import UserError, clip
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.search.evaluators import Batched
from polyzero.search.searcher import MAX_SIMS, Searcher, Style
from polyzero.settings import read_setting, setting


@dataclass
class Keys:
    sims: int = setting(64, "simulations for each position", within=(0, MAX_SIMS))
    seed: int = setting(0, "fixes the noise, and the chance that the search imagines", within=(0, 2**53))
    rule: str = setting(Style.rule, "how the root picks moves", choices=("puct", "gumbel"))
    exploration: float = setting(Style.exploration, "PUCT's constant", within=(0, 100))
    candidates: int = setting(Style.candidates, "gumbel: moves that the root considers", within=(2, 1024))
    value_weight: float = setting(Style.value_weight, "gumbel: how far values move the policy", within=(0, 100))
    noise: float = setting(Style.noise, "the scale of Gumbel noise, or the share of Dirichlet noise", within=(0, 1))
    discount: float = setting(Style.discount, "for each decision, in a game with a score", within=(0.01, 1))


class Searched(NamedTuple):
    """What a search found in each position. Values are returns from there on."""

    moves: np.ndarray  # [positions]: the one to play, or -1 where the game is over
    policy: np.ndarray  # [positions, actions]: the improved policy
    visits: np.ndarray  # [positions, actions]
    q: np.ndarray  # [positions, actions]: a move's value for the mover, or NaN if it was not tried
    values: np.ndarray  # [positions, players]: the mover's first
    proven: np.ndarray  # [positions]: whether `values` is exact


def search_batch(
    positions: VectorEnv | Iterable[Position], evaluate: Callable[[np.ndarray], tuple[Any, Any]], **keys: Any
) -> Searched:
    """Search many positions at once with an evaluator of your own, which gets the leaves of all trees in one batch.

    Nothing is remembered between calls, so the evaluator may learn between them.

    Args:
        positions: a `VectorEnv`, or positions of one game.
        evaluate: from observations [leaves, observation size] to logits [leaves, actions] and values
            [leaves, players], the mover's first. A leaf may come turned or mirrored, in an array that is used again.
        **keys: `sims` and `seed`, and training's `search` keys `rule`, `exploration`, `candidates`, `value_weight`,
            `noise` and `discount`.

    Returns:
        Arrays with a row for each position: `moves`, `policy`, `visits`, `q`, `values` and `proven`.

    Example:
        >>> found = polyzero.search_batch(env, evaluate, sims=32, rule="gumbel", noise=1, seed=step)
        >>> env.step(found.moves)
    """
    asked = vars(Keys(**{key: read_setting(Keys, key, value) for key, value in keys.items() if value is not None}))
    game, states = _states(positions)
    if asked["discount"] != 1 and not game.spec.scored:
        raise UserError(f"discount={asked['discount']}: only a game with a score is discounted. Use 1.")

    def network(observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logits, values = (np.array(np.asarray(part), np.float32, order="C") for part in evaluate(observations))
        if not (np.isfinite(logits).all() and np.isfinite(values).all()):
            raise UserError("the evaluator gave numbers that are not finite. Leave illegal moves unmasked.")
        return logits, values

    sims, seed = asked.pop("sims"), asked.pop("seed")
    found = Searcher(game, Batched(game, network), Style(**asked), seed).search(states, sims)
    rows, slots = np.nonzero(np.arange(game.max_legal) < found.counts[:, None])

    def by_action(listed: np.ndarray, elsewhere: float) -> np.ndarray:
        spread = np.full((len(states), game.actions), elsewhere, listed.dtype)
        spread[rows, found.moves[rows, slots]] = listed[rows, slots]
        return spread

    seats = (game.movers(states)[:, None] + np.arange(game.players)) % game.players
    values = np.take_along_axis(found.values, seats, axis=1)
    spread = by_action(found.policy, 0), by_action(found.visits, 0), by_action(found.q, np.nan)
    return Searched(found.best, *spread, values, found.proven)


def _states(positions: VectorEnv | Iterable[Position]) -> tuple[Game, np.ndarray]:
    if isinstance(positions, VectorEnv):
        return positions.game, positions.states
    listed = list(positions) if isinstance(positions, Iterable) else []
    if not listed or not all(isinstance(position, Position) for position in listed):
        raise UserError(f"positions={clip(positions)}: give a VectorEnv, or a list of one or more positions.")
    if len({(repr(game), game.swap, game.dtype) for game in {position.game for position in listed}}) > 1:
        raise UserError("positions=: they must all be of one game, with the same options.")
    return listed[0].game, np.stack([position.state for position in listed])
