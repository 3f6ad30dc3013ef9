"""Trains a response to a bot in a game with secrets. What it gains is a lower bound on the bot's exploitability."""

from dataclasses import replace

import numpy as np
import torch

from polyzero.bots.players import Player
from polyzero.network.bot_file import BotFile
from polyzero.network.kinds import OWN
from polyzero.network.model import TorchNetwork
from polyzero.network.shape import Shape
from polyzero.runtime import secrets
from polyzero.runtime.game import Game
from polyzero.search.evaluators import Evaluator
from polyzero.search.policy import network_policy
from polyzero.selfplay.sampling import Sampler
from polyzero.tournaments.clock import Clock
from polyzero.tournaments.match import timed_match, varied_rounds
from polyzero.tournaments.statistics import Estimate, estimate
from polyzero.training.launch import sampling
from polyzero.training.learner import torch_restored
from polyzero.training.policy_learner import PolicyLearner
from polyzero.training.policy_trainer import batches
from polyzero.training.resolve import resolve

_TRAINING_SHARE = 0.8  # of the time
_FEWEST_DEALS, _MOST_DEALS = 32, 20_000
#: A fixed opponent does not answer back, so there is no circling for a magnet to stop.
_SETTINGS = {"magnet.weight": 0, "learner.threads": 1}


class _Response(Evaluator):
    """A net in training, which is shown the mover's view or else every secret."""

    def __init__(self, game: Game, shape: Shape, peeks: bool) -> None:
        super().__init__(game, shape, peeks)
        self.network, self._game = TorchNetwork(shape, {}, "cpu", "float32"), game
        self._observe = secrets.full_observations if peeks else secrets.observations

    def evaluate(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.network(self._observe(self._game, states))


class _Responder(Player):
    """Nobody adapts to it, so it has no reason to mix."""

    def __init__(self, game: Game, response: _Response) -> None:
        super().__init__(game, "response")
        self._response = response

    def choose(self, states: np.ndarray) -> np.ndarray:
        policy, _ = network_policy(self.game, self._response, states)
        return policy.moves[np.arange(len(states)), policy.odds.argmax(axis=1)].astype(np.int64)


def response_gain(
    bot: Player, start: BotFile | None, clock: Clock, seed: int, *, peeks: bool = False, steps: int = 10**9
) -> Estimate | None:
    """What one seat gains by leaving the bot's play while all others keep to it, as a mean over the seats.

    Args:
        bot: the player of the other seats.
        start: its file, whose weights give the response a start.
        clock: the time for training and for measuring, which is done on new deals.
        seed: fixes the response's games.
        peeks: whether the response is shown every secret.
        steps: the most training steps.

    Returns:
        The gain in return for each game, or None if there was no time to play any.
    """
    with torch_restored():
        response = _trained(bot, start, clock.part(_TRAINING_SHARE), seed, peeks, steps)
        return _gain(bot, _Responder(bot.game, response), seed, clock)


def _trained(bot: Player, start: BotFile | None, clock: Clock, seed: int, peeks: bool, steps: int) -> _Response:
    game, rng = bot.game, np.random.default_rng(seed)
    config, start = resolve(_SETTINGS, {}, game, cores=1), start if start and start.info.kind != OWN else None
    shape = start.info.shape(game) if start else Shape.of(game, "dense", config.net.blocks, config.net.width)
    if more := game.secrets.truth_size * peeks:
        read = np.append(shape.read, np.ones(more, shape.read.dtype))
        shape = replace(shape, numbers=shape.numbers + more, read=read, standing=False)
    learner = PolicyLearner(shape, config.learner, config.magnet, torch.device("cpu"), seed)
    if start:
        learner.start_from(_widened(start.weights(), learner.weights()))
    sampler, response = Sampler(game, replace(sampling(config), peeks=peeks)), _Response(game, shape, peeks)
    seconds = clock.left
    while clock.left and learner.steps < steps and not clock.stop():
        response.network.load(learner.playing_weights())
        experience = sampler.play(response, rng, bot)
        learner.note_returns(experience.returns)
        left = min(clock.left / seconds, 1 - learner.steps / steps)
        for batch in batches(experience.samples, config.learner.batch, rng):
            learner.step(batch, min(1, 0.1 + 2 * left))
    response.network.load(learner.weights())
    return response


def _widened(stored: dict[str, np.ndarray], fresh: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The stored weights, with zeros for any inputs that were added after theirs."""
    for name in fresh.keys() & stored.keys():
        fresh[name][...] = 0
        fresh[name][..., : stored[name].shape[-1]] = stored[name]
    return fresh


def _gain(bot: Player, responder: Player, seed: int, clock: Clock) -> Estimate | None:
    """Each deal is played with the responder in each seat. Unless returns sum to 0, also by the bot alone."""
    game, seats = bot.game, range(bot.game.players)
    lineups = [[responder if seat == own else bot for seat in seats] for own in seats]
    lineups += [[bot] * game.players] * (game.spec.payoff != "zero_sum")
    clock = replace(clock, limit=np.inf)  # a first batch that is late is better than none
    played = timed_match(game, varied_rounds(game, seed, lambda _: lineups), _MOST_DEALS, clock, _FEWEST_DEALS)
    if played is None:
        return None
    returns = played.returns.reshape(-1, len(lineups), game.players)
    gains = returns[:, seats, seats] - returns[:, game.players :].sum(axis=1)
    return estimate(gains.ravel(), np.arange(gains.size) // game.players, bounded=False)
