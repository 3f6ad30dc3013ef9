"""`polyzero.solve`"""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from polyzero.api.keys import GameKeys, listed, read_keywords
from polyzero.api.result import Result
from polyzero.errors import UserError, clip
from polyzero.progress import Progress
from polyzero.settings import setting

if TYPE_CHECKING:
    from polyzero.bots.specs import GameLike, PlayerLike, PlayerSpec
    from polyzero.runtime.game import Game
    from polyzero.runtime.position import Position


@dataclass
class Limits(GameKeys):
    seconds: float = setting(600, "the most time for each position", within=(0.001, 10**7))
    minutes: float | None = setting(None, "the most time for all positions together", within=(0.001, 10**6))
    memory: float = setting(2, "the most gigabytes for the table of positions", within=(0.001, 256))
    depth: int | None = setting(None, "look only this many decisions ahead, for short forced wins", within=(1, 10_000))


def solve(
    game: Position | GameLike | None = None,
    *,
    positions: str | os.PathLike[str] | Iterable[Position] | None = None,
    moves: str | Iterable[str] | None = None,
    options: Mapping[str, Any] | None = None,
    callback: Callable[[Result], None] | None = None,
    bot: PlayerLike | None = None,
    **keys: Any,
) -> Any:
    """Find the exact value of a position and of its moves, in a game for two opponents without chance.

    In a game with secrets, find the value of its equilibrium before the deal, and the exploitability of a `bot`.

    Args:
        game: a `Position`; or a name, a Python file or a `Game`, whose start is solved.
        positions: a positions file or a list of `Position`, to solve in place of the start.
        moves: the names of the moves that lead to one position.
        options: the game's options.
        callback: is given each solution as soon as it is found.
        bot: in a game with secrets, the player to judge.
        **keys: the limits `seconds`, `minutes`, `memory` and `depth`, as in `polyzero solve --help`.

    Returns:
        A solution, or with `positions` a list of them. `value` is the final return that the player `to_move` can make
        sure of, and `moves` has the same for each move. A value is None if it lies past the `limit` that is named.
        With secrets, `value` is the first seat's, and `exploitability` is a lower bound unless it is `exact`.

    Example:
        >>> start = polyzero.Position.start(polyzero.load_game("tic_tac_toe"))
        >>> polyzero.solve(start.after("b2 b1")).value
        1.0
    """
    began = time.monotonic()
    line = None if moves is None else " ".join(map(str, listed(moves)))
    limits = read_keywords(Limits, keys, options)
    if positions is not None and moves is not None:
        raise UserError(f"moves={clip(line)}: give either this or positions=, not both.")
    if bot is not None:
        return _judged(game, bot, positions is not None or moves is not None, limits, callback)
    solutions = []
    for solution in _solved(_positions(game, positions, line, limits), limits, began):
        solutions.append(solution)
        if callback:
            callback(solution)
    return solutions[0] if positions is None else solutions


def _judged(
    given: Position | GameLike | None,
    bot: PlayerLike,
    has_positions: bool,
    keys: Limits,
    callback: Callable[[Result], None] | None,
) -> Result:
    from polyzero.bots.specs import PlayerSpec, game_for, own_game
    from polyzero.runtime.position import Position

    spec = PlayerSpec.of("bot", bot)
    if isinstance(given, Position):
        has_positions, given = has_positions or bool(given.fields.ply), given.game
    game = game_for(own_game([bot]) if given is None else given, keys.options, [spec])
    if not game.has_secrets:
        raise UserError(
            f"bot={clip(spec.name, 300)}: that is for a game with secrets. `analyze` judges a bot in this one."
        )
    solution = _with_secrets(game, spec, has_positions, keys)
    if callback:
        callback(solution)
    return solution


def _with_secrets(game: Game, bot: PlayerSpec | None, has_positions: bool, keys: Limits) -> Result:
    from polyzero.api.solve_secrets import RESPONSE_SECONDS, solve_secrets

    if has_positions or keys.depth:
        raise UserError(
            f"{game.name} has secrets, so a position's value depends on what each seat believes. "
            "Only the whole game is solved: leave out moves=, positions= and depth=."
        )
    seconds = 60 * keys.minutes if keys.minutes else keys.seconds
    response = seconds if keys.minutes else RESPONSE_SECONDS
    return Result.of(solve_secrets(game, bot, keys.seed, keys.memory, seconds, response))


def _positions(given: Position | GameLike | None, several: Any, moves: str | None, keys: Limits) -> list[Position]:
    from polyzero.bots.specs import game_for
    from polyzero.runtime.position import Position
    from polyzero.runtime.positions_file import read_moves, read_positions

    if isinstance(given, Position):
        if keys.options or moves or several is not None:
            raise UserError("a Position is solved as it is. Leave out options=, moves= and positions=.")
        return [given]
    if isinstance(several, str | os.PathLike | None):
        game = game_for(given, keys.options, [])
        if several is None:
            return [read_moves(game, "moves", (moves or "").strip("[]"), keys.seed).position]
        lines = read_positions(game, "positions", os.fspath(several), keys.seed, set_up=True)
        return [line.position for line in lines]
    positions = listed(several)
    if not all(isinstance(position, Position) for position in positions):
        raise UserError(f"positions={clip(several)}: must be a file or a list of Position.")
    games = [position.game for position in positions]
    games += [game_for(given or games[0], keys.options, [])] if games else []
    if len({(game.name, game.path, repr(game.options), game.swap) for game in games}) > 1:
        raise UserError("positions=: they must all be of one game, with the same options.")
    return positions


def _solved(positions: list[Position], keys: Limits, began: float) -> Iterator[Result]:
    from polyzero.runtime import faults
    from polyzero.search.solver import NotSolvableError, Solver

    if not positions:
        return
    game, deadline = positions[0].game, began + 60 * (keys.minutes or math.inf)
    if game.has_secrets:
        yield _with_secrets(game, None, len(positions) > 1 or bool(positions[0].fields.ply), keys)
        return
    try:
        with faults.guarded(game), Progress("Solving", len(positions)) as progress:
            solver = Solver(game, keys.memory)

            def show(done: int, share: float) -> None:
                progress.update(done + share, f"{solver.nodes:,} positions")

            for done, position in enumerate(positions):
                seconds = min(keys.seconds, deadline - time.monotonic())
                found = solver.solve(position, seconds=seconds, depth=keys.depth, on_progress=partial(show, done))
                limit = "minutes" if found.limit == "seconds" and seconds < keys.seconds else found.limit
                yield Result.of(
                    asdict(found) | {"limit": limit, "to_move": position.to_move, "zero_sum": solver.zero_sum}
                )
                show(done, 1)
    except NotSolvableError as error:
        raise UserError(f"game={clip(faults.label(game), 300)}: {error} Try analyze with bot=mcts:1000.") from None
