"""What a game with secrets adds to a report: its equilibrium, its luck, its secrets' worth and its bots' leaks."""

from dataclasses import dataclass, replace

import numpy as np

from polyzero.bots.specs import PlayerSpec
from polyzero.reports.intervals import Clusters, mapped
from polyzero.reports.measures.fairness import MATTERS, Level, Verdict
from polyzero.reports.population import Population
from polyzero.reports.workers import Job, Workers
from polyzero.runtime.game import Game
from polyzero.search.equilibrium import TooLargeError, equilibrium, gains, game_tree, has_value
from polyzero.tournaments.clock import Clock
from polyzero.tournaments.match import timed_match, varied_rounds
from polyzero.tournaments.statistics import Estimate

_MOST_DEALS, _MOST_STEPS = 5000, 2000
_PRECISION = 1e-3  # of the largest return, for a value to be shown


@dataclass(frozen=True)
class Secrecy:
    """A gain is the return that one seat adds to a game while the bots keep the others, as a mean over the seats."""

    value: float | None = None  # the first seat's return in an equilibrium, where that was found
    even: bool = False  # whether the second seat's is the same, as far as the solver can tell
    exact: bool = False  # whether `exploitability` is, or else is a lower bound for the first bot
    exploitability: Estimate | None = None  # the gain of a best response; if exact, with the range over the bots
    secrets_worth: Estimate | None = None  # the gain of a response to the first bot that is shown every secret
    deal: Estimate | None = None  # the share of the variance of the results that the deal explains


def secrecies(populations: list[Population], solver: bool, workers: Workers, clock: Clock) -> list[Secrecy | None]:
    """None for an open game."""
    secret = {number: one for number, one in enumerate(populations) if one.game.has_secrets}
    looks = [Job(_first_look, one.game, one.bots, solver) for one in secret.values()]
    found = dict(zip(secret, workers.run(looks, clock.part(0.35)), strict=True))
    wanted = [(number, "secrets_worth") for number in secret]
    wanted += [(number, "exploitability") for number in secret if not found[number].exact]
    jobs = [Job(_respond, secret[n].game, secret[n].bots[0], name == "secrets_worth") for n, name in wanted]
    for (number, name), gain in zip(wanted, workers.run(jobs, clock), strict=True):
        found[number] = replace(found[number], **{name: gain})  # type: ignore[arg-type]
    return [found.get(number) for number in range(len(populations))]


def equilibrium_verdict(value: float, top: Level, margin: float) -> tuple[Verdict, int | None]:
    """For two seats, whose returns add up as in the bots' games at the `top` level. `margin` is the usual one."""
    edge = (value - (top.seats[0].mean + top.seats[1].mean) / 2) / margin
    if abs(edge) >= MATTERS:
        return "favoured", int(edge < 0)
    return "draw" if top.verdict == "draw" else "level", None


def _first_look(game: Game, bots: list[PlayerSpec], solver: bool, *, seed: int, clock: Clock) -> Secrecy:
    deal = _deal_share(game, bots, seed, clock.part(0.2))
    return replace(_solved(game, bots, clock) if solver else Secrecy(), deal=deal)


def _solved(game: Game, bots: list[PlayerSpec], clock: Clock) -> Secrecy:
    try:
        tree = game_tree(game, stop=lambda _: clock.overdue())
    except TooLargeError:
        return Secrecy()
    each = [float(gains(tree, tree.odds(bot.build(game).odds)).mean()) for bot in bots]
    enough = _PRECISION * np.abs(tree.returns).max()
    found = equilibrium(tree, lambda error: error <= enough / 10 or not clock.left) if has_value(tree) else None
    exact = Secrecy(exact=True, exploitability=Estimate(float(np.mean(each)), min(each), max(each), 0))
    if found is None or found.error > enough:
        return exact
    return replace(exact, value=found.value, even=bool(abs(found.value - tree.returns[0].mean()) <= enough))


def _deal_share(game: Game, bots: list[PlayerSpec], seed: int, clock: Clock) -> Estimate | None:
    """A bot plays each deal twice. What the two results have in common, their covariance, came from the deal."""
    if not game.has_chance:
        return None
    tables = [[[bot.build(game, seed=[seed, number])] * game.players] * 2 for number, bot in enumerate(bots)]
    played = timed_match(game, varied_rounds(game, seed, lambda n: tables[n % len(bots)]), _MOST_DEALS, clock, 32)
    if played is None or not (variance := float(played.returns.var(axis=0).mean())):
        return None
    first, second = (played.returns - played.returns.mean(axis=0)).reshape(-1, 2, game.players).swapaxes(0, 1)
    shared, squares, deals = (
        (first * second).mean(axis=1),
        (first**2 + second**2).mean(axis=1) / 2,
        np.arange(len(first)),
    )
    share = float(shared.mean()) / variance
    spread = Clusters(deals, deals[:, None] % len(bots)).mean((shared - share * squares) / variance, bounded=False)
    return mapped(replace(spread, games=len(played.moves)), lambda error: min(max(share + error, 0.0), 1.0))


def _respond(game: Game, bot: PlayerSpec, peeks: bool, *, seed: int, clock: Clock) -> Estimate | None:
    from polyzero.training.responses import response_gain  # slow to import

    if not clock.left:
        return None
    return response_gain(bot.build(game, seed=seed), bot.bot, clock, seed, peeks=peeks, steps=_MOST_STEPS)
