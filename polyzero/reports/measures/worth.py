"""The worth of each kind of piece and of each field, read from the state alone.

A winner has more of everything, so each worth is a coefficient of one linear regression on all of them together, among
positions at the same stage of a game and with the same player to move.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from polyzero.kit.fields import Field
from polyzero.reports.intervals import Clusters, numbered, stands_out
from polyzero.reports.measures.fairness import MATTERS
from polyzero.reports.population import has_opponents
from polyzero.reports.trajectories import Trajectory, field_names
from polyzero.runtime.game import Game
from polyzero.tournaments.statistics import Estimate

LEAST_GAMES = 20  # different ones in which a feature is unusual
_STAGES, _MOST_KINDS, _MOST_ELEMENTS, _MOST_FEATURES = 8, 16, 16, 60
_LEAST_OWN_PART = 0.02  # of a feature's variance that those before it do not explain
_GAMES_A_FEATURE = 5


@dataclass(frozen=True)
class Worth:
    name: str  # such as `species = 3` for a kind of piece, or `bank` for a field
    effect: Estimate  # on the holder's return, of one more
    spread: float  # the standard deviation of the holder's lead in it, among like positions
    clear: bool  # whether the effect stands out, given how many were tried
    matters: bool  # whether it is also large, for a usual lead


def worths(game: Game, games: list[Trajectory], clusters: Clusters) -> list[Worth]:
    """The findings first, then the largest effects. What never varies among like positions has no worth to measure."""
    states = np.concatenate([one.states for one in games])
    features = dict(_features(game, states))
    if not features or not len(states):
        return []
    source = np.repeat(np.arange(len(games)), [len(one.plies) for one in games])
    leads = _by_seat(game, states, np.stack(list(features.values()), axis=2))
    like = _like_positions(game, states, np.concatenate([one.plies for one in games]))
    leads = _less_means(leads, like)
    prospects = _less_means(np.concatenate([_prospects(game, one) for one in games])[:, : leads.shape[1]], like)
    order, most = _strongest_first(list(features), leads, prospects), clusters.count // _GAMES_A_FEATURE
    kept = _separable(leads, order, clusters.groups[source], min(_MOST_FEATURES, most))
    if not kept:
        return []
    leads, found = leads[:, :, kept], []
    effects = _regression(leads, prospects, source, clusters)
    least = MATTERS / 2 * (np.std([one.returns for one in games]) if game.spec.scored else 1)
    for column, effect, spread in zip(kept, effects, leads.std(axis=(0, 1)).tolist(), strict=True):
        clear = stands_out(effect, len(kept), clusters.count)
        found.append(Worth(list(features)[column], effect, spread, clear, clear and abs(effect.mean) * spread >= least))
    return sorted(found, key=lambda worth: (not worth.matters, -abs(worth.effect.mean)))


def _features(game: Game, states: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """How much of each thing each colour has, [positions, players]. Kinds come before the totals that they make up."""
    fields, declared, colours = game.fields(states), game.spec.state, np.arange(game.players)
    stones = {name: fields[name][:, :, None] == colours for name in field_names(game, "stones")}
    first = np.broadcast_to(colours == 0, (len(states), game.cells, game.players))
    owners, whose = (next(iter(stones.values())), "") if stones else (first, f", for {game.seats[0]}")
    on_cells = [name for name in field_names(game, "per_cell") if declared[name].seen or declared[name].one_hot]
    for place, name in enumerate(sorted(on_cells, key=lambda name: not declared[name].one_hot)):
        values = fields[name].reshape(len(states), game.cells, -1)
        kinds = np.unique(values[owners.any(axis=2)])
        if (declared[name].one_hot or place == 0) and len(kinds) <= _MOST_KINDS:
            for kind in kinds if stones and place == 0 else kinds[kinds != 0]:
                yield f"{name} = {kind:g}{whose}", np.einsum("pc,pcs->ps", (values == kind).sum(axis=2), 1.0 * owners)
        else:
            yield name + whose, np.einsum("pc,pcs->ps", values.sum(axis=2, dtype=float), 1.0 * owners)
    yield from ((f"a stone on {name}", owned.sum(axis=1)) for name, owned in stones.items())
    for name in field_names(game, "per_player"):
        held = fields[name].reshape(len(states), game.players, -1)
        yield from _faces(name, declared[name], held) if declared[name].labels else _elements(name, held)
    moving = fields["player"][:, None] == colours
    for name in field_names(game, "number"):
        if declared[name].seen and not declared[name].one_hot:
            for label, held in _elements(name, fields[name].reshape(len(states), 1, -1) * moving[:, :, None]):
                yield label + ", for the mover" * has_opponents(game), held


def _elements(name: str, values: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """From `values` [positions, players, elements]. Bit sets and long tables are no amounts of anything."""
    if values.dtype != np.uint64 and values.shape[2] <= _MOST_ELEMENTS:
        for element in range(values.shape[2]):
            yield name if values.shape[2] == 1 else f"{name}[{element}]", values[:, :, element]


def _faces(name: str, field: Field, values: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """How many each player has of each card, or of each face of a die. A card's number is no amount."""
    faces = {face: label for face, label in enumerate(field.labels) if label}
    if len(faces) <= (_MOST_KINDS if field.one_hot else _MOST_FEATURES):
        for face, label in faces.items():
            yield f"{name} = {label}", (values == face).sum(axis=2) if field.one_hot else values[:, :, face]


def _by_seat(game: Game, states: np.ndarray, held: np.ndarray) -> np.ndarray:
    """From [positions, colours, features] to each seat's or team's lead over its rivals, or else to one total."""
    held = np.where(game.fields(states)["swapped"][:, None, None] != 0, held[:, ::-1], held).astype(float)
    total = held.sum(axis=1, keepdims=True)
    if not has_opponents(game):
        return total
    by_team = np.stack([held[:, team.players].sum(axis=1) for team in game.rivals.teams], axis=1)
    own = by_team[:, game.rivals.of_seat]
    return own - (total - own) / (len(game.rivals) - 1)


def _prospects(game: Game, one: Trajectory) -> np.ndarray:
    """[kept, seats]: the points still to come, or the mean of the bots' values from there to the end and the result."""
    if game.spec.scored:
        return one.returns - one.outlook[one.plies]
    sums = np.cumsum(one.outlook[::-1], axis=0)[::-1]
    return sums[one.plies] / (len(one.outlook) - one.plies)[:, None]


def _like_positions(game: Game, states: np.ndarray, plies: np.ndarray) -> np.ndarray:
    stages = np.searchsorted(np.quantile(plies, np.arange(1, _STAGES) / _STAGES), plies)
    return numbered(zip(stages, game.movers(states), game.fields(states)["swapped"], strict=True))


def _less_means(values: np.ndarray, like: np.ndarray) -> np.ndarray:
    sums = np.zeros((like.max() + 1, *values.shape[1:]))
    np.add.at(sums, like, values)
    return values - (sums.T / np.bincount(like)).T[like]


def _strongest_first(names: list[str], leads: np.ndarray, prospects: np.ndarray) -> list[int]:
    """Within each field. Where its kinds have a fixed total the last is left out, and the others count from it."""
    slopes = np.einsum("psf,ps->f", leads, prospects) / np.maximum(np.square(leads).sum(axis=(0, 1)), 1e-9)
    return np.lexsort((-slopes, numbered(name.partition(" = ")[0] for name in names))).tolist()


def _separable(leads: np.ndarray, order: list[int], groups: np.ndarray, most: int) -> list[int]:
    """The features that vary in enough games, and apart from those before them."""
    rows, kept = leads.reshape(-1, leads.shape[2]), list[int]()
    for column in order:
        own = rows[:, column] - rows[:, kept] @ np.linalg.lstsq(rows[:, kept], rows[:, column])[0]
        weights = np.bincount(groups, np.square(own).reshape(len(groups), -1).sum(axis=1))
        apart = weights.sum() > max(_LEAST_OWN_PART * np.square(rows[:, column]).sum(), 1e-9)
        if apart and len(kept) < most and weights.sum() ** 2 >= LEAST_GAMES * np.square(weights).sum():
            kept.append(column)
    return kept


def _regression(leads: np.ndarray, prospects: np.ndarray, source: np.ndarray, clusters: Clusters) -> list[Estimate]:
    """Least squares. Each game's influence on a coefficient is one piece of evidence, as in the sandwich estimate."""
    rows, games = leads.reshape(-1, leads.shape[2]), len(clusters.groups)
    inverse = np.linalg.inv(rows.T @ rows)
    slopes = inverse @ rows.T @ prospects.ravel()
    scores = np.zeros((games, len(slopes)))
    np.add.at(scores, source, np.einsum("psf,ps->pf", leads, prospects - leads @ slopes))
    widening = np.sqrt(games / max(games - len(slopes), 1))  # residuals understate the errors by what was fitted
    return [clusters.mean(values, bounded=False) for values in (slopes + games * widening * scores @ inverse).T]
