"""A game with the independent bots that judge it."""

from dataclasses import dataclass, replace

from polyzero.bots.players import Player, SearchPlayer
from polyzero.bots.specs import PlayerSpec
from polyzero.runtime.game import Game


@dataclass(frozen=True)
class Population:
    game: Game
    bots: list[PlayerSpec]  # each with a network, or one search by rollouts

    @property
    def trained(self) -> bool:
        return self.bots[0].kind != "mcts"

    def name(self, sims: int) -> str:
        """The player as it really plays, whatever budget its name gave."""
        if not self.trained:
            return f"mcts:{sims}"
        return ", ".join(bot.name if bot.sims is None else bot.name.removesuffix(f"@{bot.sims}") for bot in self.bots)


def search_player(game: Game, bot: PlayerSpec, sims: int, seed: object) -> SearchPlayer:
    player = replace(bot, sims=sims, seconds=None).build(game, seed=seed)
    assert isinstance(player, SearchPlayer)
    return player


def player_at(game: Game, bot: PlayerSpec, sims: int, seed: object) -> Player:
    """The same in any game. With secrets nobody searches."""
    return bot.build(game, seed=seed) if game.has_secrets else search_player(game, bot, sims, seed)


def has_opponents(game: Game) -> bool:
    """Whether the seats can be compared. Otherwise one player, or all together, play against the game."""
    return game.players > 1 and game.kind.payoff != "cooperative"


def won_or_lost(game: Game) -> bool:
    """Whether a return is a share of one point that the players or the teams contest."""
    return game.zero_sum_between_rivals and not game.spec.scored
