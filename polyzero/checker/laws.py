"""What must hold in every position and for every move. Each law takes a whole sample, and names a row that fails."""

from collections.abc import Iterable

import numpy as np

from polyzero.checker import leaks
from polyzero.checker.findings import Breach
from polyzero.checker.sample import Sample
from polyzero.checker.source import USE_RNG, definition
from polyzero.kit.fields import EMPTY
from polyzero.kit.spec import Spec
from polyzero.runtime.dynamics import MAX_RETURN, ROUNDING
from polyzero.runtime.game import Game
from polyzero.runtime.kind import return_bounds
from polyzero.runtime.teams import declared_teams

_POINTS = "End the game with kit.win or kit.win_by_score, or set Spec(scored=True) if the returns are points."
_FEWER_SYMMETRIES = "Mend the rule, or list in Spec.symmetries only those that the rules keep."


def check_positions(sample: Sample) -> np.ndarray:
    """Returns the observations, [games, observation size]."""
    _returns_wait_for_the_end(sample)
    _partners_share_returns(sample)
    _stones_have_owners(sample)
    _moves_listed_once(sample)
    _legal_only_looks(sample)
    if sample.game.has_secrets:
        leaks.check_legal(sample)
    return _observations(sample)


def check_moves(before: Sample, after: Sample) -> None:
    """`after` is one move on from `before`."""
    chosen = after.history[:, -1]
    for row in _failing(before.after(chosen).states != after.states):
        message = f"the same move in the same position gave two results. {USE_RNG}"
        raise Breach("randomness", message, definition(before.game, "play"), row)
    for symmetry in range(1, len(before.game.engine.byte_sources)):
        _play_commutes(before, after, symmetry)


def differing_fields(game: Game, first: np.ndarray, second: np.ndarray, names: Iterable[str] = ()) -> str:
    """Which fields two states differ in, of `names` or of all."""
    one, other = game.fields(first), game.fields(second)
    return ", ".join(f"state.{n}" for n in names or _own(game) if not np.array_equal(one[n], other[n]))


def _own(game: Game) -> list[str]:
    return [name for name in game.dtype.names or () if name in game.spec.state or not name.startswith("_")]


def _failing(wrong: np.ndarray) -> list[int]:
    """The rows in which anything is true."""
    return np.flatnonzero(wrong.any(axis=tuple(range(1, wrong.ndim)))).tolist()


def returns_fault(spec: Spec, returns: np.ndarray, over: bool) -> str | None:
    """What is wrong with one position's returns, in more words than the engine has for it."""
    given, (least, most) = f"state.returns is {returns.tolist()}", return_bounds(spec)
    if not (np.abs(returns) <= MAX_RETURN).all():
        return f"{given}, and must be finite and within {MAX_RETURN:g} of 0."
    slack = ROUNDING * max(1, np.abs(returns).max())
    if not over:
        return f"{given} before the game is over. {_POINTS}" if returns.any() and not spec.scored else None
    if returns.min() < least - slack or returns.max() > most + slack:
        remedy = _POINTS if spec.returns is None else "Mend the rule, or widen Spec.returns."
        return f"{given}, outside {least:g} to {most:g}. {remedy}"
    if spec.payoff == "zero_sum" and abs(returns.sum()) > slack:
        return f'{given}, which does not sum to 0. Mend the rule, or declare payoff="general".'
    if spec.payoff == "cooperative" and np.ptp(returns) > slack:
        return f'{given}, which is not the same for all. Mend the rule, or declare payoff="general".'
    return None


def _returns_wait_for_the_end(sample: Sample) -> None:
    returns, game = sample.fields["returns"], sample.game
    for row in _failing((returns != 0) & ~sample.fields["over"][:, None] & (not game.spec.scored)):
        raise Breach("returns", str(returns_fault(game.spec, returns[row], over=False)), definition(game, "play"), row)


def _partners_share_returns(sample: Sample) -> None:
    returns, game = sample.fields["returns"], sample.game
    for team in declared_teams(game.spec):
        for row in _failing((np.ptp(returns[:, team.players], axis=1) > ROUNDING) & sample.fields["over"]):
            message = f"state.returns is {returns[row].tolist()}, but players {team.players} are a team, and share one."
            raise Breach("returns", message, definition(game, "play"), row)


def _stones_have_owners(sample: Sample) -> None:
    game = sample.game
    for name in (name for name, field in game.spec.state.items() if field.kind == "stones"):
        wrong = (sample.fields[name] < EMPTY) | (sample.fields[name] >= game.players)
        for row in _failing(wrong):
            message = (
                f"state.{name} holds {sample.fields[name][row][wrong[row]][0]}, but a stone is a player from 0 to "
                f"{game.players - 1} or kit.EMPTY. Keep other things in a kit.per_cell field."
            )
            raise Breach("no such player", message, definition(game, "play"), row)


def _moves_listed_once(sample: Sample) -> None:
    columns = np.arange(sample.counts.max(initial=0))
    ordered = np.sort(np.where(columns < sample.counts[:, None], sample.moves[:, : len(columns)], -1 - columns))
    twice = ordered[:, 1:] == ordered[:, :-1]
    for row in _failing(twice):
        name = sample.position(row).name(int(ordered[row, 1:][twice[row]][0]))
        raise Breach("duplicate move", f"legal() lists {name} twice.", definition(sample.game, "legal"), row)


def _legal_only_looks(sample: Sample) -> None:
    again = sample.with_states(sample.states)
    _unchanged(sample, again.states, "legal")
    for row in _failing(again.move_sets() != sample.move_sets()):
        message = f"legal() gave two answers for one position. {USE_RNG}"
        raise Breach("randomness", message, definition(sample.game, "legal"), row)


def _observations(sample: Sample) -> np.ndarray:
    observations, states = sample.observe()
    _unchanged(sample, states, "observe")
    for row in _failing(~np.isfinite(observations)):
        message = "the network would see NaN or infinity, from observe() or a field. Look for a division by zero."
        raise Breach("observation", message, definition(sample.game, "observe"), row)
    return observations


def _unchanged(sample: Sample, states: np.ndarray, function: str) -> None:
    for row in _failing(states != sample.states):
        message = changed_state(function, differing_fields(sample.game, states[row], sample.states[row]))
        raise Breach("changed state", message, definition(sample.game, function), row)


def changed_state(function: str, fields: str) -> str:
    return f"{function}() changes {fields}. It may only look: make the change in play(), or undo it."


def _play_commutes(before: Sample, after: Sample, symmetry: int) -> None:
    game, engine = before.game, before.game.engine
    image = before.with_states(before.states[:, engine.byte_sources[symmetry]])
    for row in _failing(image.move_sets() != before.move_sets(symmetry)):
        message = f"{_describe(game, symmetry)}, the position before the last move has other legal moves."
        raise Breach("wrong symmetry", f"{message} {_FEWER_SYMMETRIES}", definition(game, "legal"), row)
    played = image.after(engine.move_images[symmetry][after.history[:, -1]])
    expected = np.ascontiguousarray(after.states[:, engine.byte_sources[symmetry]])
    wrong = (played.states != expected)[:, engine.key_bytes].any(axis=1)
    wrong |= (np.abs(played.fields["returns"] - after.fields["returns"]) > ROUNDING).any(axis=1)
    # A draw may pick a cell by its number, so only the odds of a chance move are symmetric.
    for row in _failing(wrong & (after.streams == before.streams)):
        fields = differing_fields(game, played.states[row], expected[row])
        message = f"{_describe(game, symmetry)}, the last move has another effect on {fields}."
        hint = " Symmetries do not move a cell that is kept in a kit.number." if _any_number(game, fields) else ""
        raise Breach("wrong symmetry", f"{message} {_FEWER_SYMMETRIES}{hint}", definition(game, "play"), row)


def _any_number(game: Game, fields: str) -> bool:
    numbers = {f"state.{name}" for name, field in game.spec.state.items() if field.kind in ("number", "per_player")}
    return bool(numbers & set(fields.split(", ")))


def _describe(game: Game, symmetry: int) -> str:
    assert game.spec.board and game.spec.symmetries is not None
    names, images = game.spec.board.names, game.spec.symmetries[symmetry]
    moved = [f"{names[cell]} to {names[image]}" for cell, image in enumerate(images) if cell != image]
    return f"under the symmetry that takes {' and '.join(moved[:2])}"
