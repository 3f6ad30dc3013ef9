"""The value of each first move, from a search of its own by each bot, and what the swap rule would make of them."""

import time
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from polyzero.bots.players import SearchPlayer
from polyzero.bots.specs import PlayerSpec
from polyzero.envs import VectorEnv
from polyzero.reports.measures.fairness import mean_returns
from polyzero.reports.population import search_player, won_or_lost
from polyzero.reports.self_play import Games
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.tournaments.clock import Clock
from polyzero.tournaments.statistics import Estimate

MOST_SIMS = 2**17
MOST_TRIED, TRIAL_GAMES = 32, 100  # different first moves that are also played out, and the games for each
_FEWEST_GAMES = 8  # of a first move, to be worth showing
_OUTCOMES = 16  # of a first move that draws on chance


@dataclass(frozen=True)
class FirstMove:
    move: str
    number: int
    like: int  # the move that stands for all mirror images of this one
    value: float  # for the player who makes it: the mean over the bots
    least: float  # of the bots' values
    most: float
    proven: bool
    sims: int
    ends_turn: bool
    played: Estimate | None = None  # that player's mean return in games that were made to open with it


@dataclass(frozen=True)
class SwapEstimate:
    """With the swap rule the second player takes the better side, so the best opening is the most even one."""

    move: str
    value: float  # for the first player


def search_first_moves(game: Game, bot: PlayerSpec, *, seed: int, clock: Clock) -> list[FirstMove]:
    """A job for `Workers`: one bot's opinion of each legal move. There is none with secrets or a random start."""
    start = Position.start(game)
    if game.has_secrets or game.profile.random_start or start.finished:
        return []
    distinct, kinds = np.unique(_least_images(start), return_inverse=True)
    outcomes, player = _OUTCOMES if game.has_chance else 1, search_player(game, bot, 1, seed)
    env = VectorEnv(game, len(distinct) * outcomes, seed, auto_reset=False)
    env.step(np.repeat(distinct, outcomes))
    ahead, settled = _deepen(player, env.states, clock)
    returns = env.returns + player.searcher.style.discount * ahead
    values = (returns[:, start.to_move].reshape(-1, outcomes).mean(axis=1) + 0.0).tolist()
    like = distinct.tolist()
    proven, ends_turn = (settled[::outcomes] & (outcomes == 1)).tolist(), env.movers[::outcomes] != start.to_move
    return [
        FirstMove(name, move, like[k], values[k], values[k], values[k], proven[k], player.sims, bool(ends_turn[k]))
        for name, move, k in zip(start.legal_names, start.legal, kinds, strict=True)
    ]


def combined(opinions: list[list[FirstMove]]) -> list[FirstMove]:
    """Those of several bots as one list, the best first. What any of them proved holds for all."""
    found = []
    for moves in zip(*opinions, strict=True):
        values, sims = [move.value for move in moves], min(move.sims for move in moves)
        mean = replace(moves[0], value=float(np.mean(values)), least=min(values), most=max(values))
        found.append(replace(next((move for move in moves if move.proven), mean), sims=sims))
    return sorted(found, key=lambda move: (-move.value, not move.proven))


def proven_value(game: Game, moves: list[FirstMove]) -> float | None:
    """The return of the player who starts, if the bots' own searches prove it."""
    if not moves or not moves[0].proven:
        return None
    return moves[0].value if moves[0].value >= game.kind.most_return or all(m.proven for m in moves) else None


def to_try(moves: list[FirstMove]) -> list[int]:
    """One of each set of mirror images, unless there are too many to play out."""
    distinct = sorted({move.like for move in moves})
    return distinct if 1 < len(distinct) <= MOST_TRIED else []


def with_results(game: Game, moves: list[FirstMove], games: Games) -> list[FirstMove]:
    """The same moves, with the results of `games` that were made to open with them."""
    opened, clusters = np.array([line[0] for line in games.moves]), games.clusters(game)
    returns = games.returns[:, [Position.start(game).to_move]]
    enough = [move for move, count in Counter(opened.tolist()).items() if count >= _FEWEST_GAMES]
    results = {move: mean_returns(game, returns[opened == move], clusters[opened == move])[0] for move in enough}
    return [replace(move, played=results.get(move.like)) for move in moves]


def swap_estimate(game: Game, moves: list[FirstMove]) -> SwapEstimate | None:
    """None unless the first turn is a single move, in a game for two that is won or lost and has no swap yet."""
    if game.players != 2 or game.swap or not won_or_lost(game) or not moves or not all(m.ends_turn for m in moves):
        return None
    evenest = min(moves, key=lambda move: abs(move.value))
    return SwapEstimate(evenest.move, 0.0 - abs(evenest.value))


def start_symmetries(start: Position) -> np.ndarray:
    """[symmetries] bool: those that leave the start as it is."""
    return (start.state[start.game.engine.byte_sources] == start.state).all(axis=1)


def _least_images(start: Position) -> np.ndarray:
    """For each legal move, the least of its mirror images."""
    return start.game.engine.move_images[start_symmetries(start)][:, list(start.legal)].min(axis=0)


def _deepen(player: SearchPlayer, states: np.ndarray, clock: Clock) -> tuple[np.ndarray, np.ndarray]:
    """Raise the player's simulations while time allows: values [states, seats], and whether each is proven."""
    over = player.game.fields(states)["over"]
    while True:
        began = time.monotonic()
        summary = player.search(states)
        settled, affordable = summary.proven | over, clock.left / max(time.monotonic() - began, 1e-6)
        if settled.all() or player.sims >= MOST_SIMS or affordable < 2.5 or clock.overdue():
            return np.where(over[:, None], 0, summary.values), settled
        player.sims = min(player.sims * (8 if affordable > 32 else min(int(affordable / 1.25), 16)), MOST_SIMS)
