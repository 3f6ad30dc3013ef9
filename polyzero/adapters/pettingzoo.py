"""A game as a PettingZoo environment in which agents take turns."""

from typing import Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv

from polyzero.adapters import arrays, spaces
from polyzero.runtime import views
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position


class TurnEnv(AECEnv):
    """The agent `player_N` is seat N, and only the mover has legal moves.

    Every agent sees the mover's observation. In a game with secrets it sees its own, and `render` shows what all see.
    """

    position: Position

    def __init__(self, game: Game, render_mode: str | None = None) -> None:
        super().__init__()
        self.game, self.render_mode = game, spaces.checked_render_mode(render_mode)
        self.metadata = {**spaces.METADATA, "name": game.name, "is_parallelizable": False}
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self.action_spaces = {agent: gymnasium.spaces.Discrete(game.actions) for agent in self.possible_agents}
        self.observation_spaces = {agent: _observation_space(game) for agent in self.possible_agents}
        self._seeder = np.random.default_rng()

    def observation_space(self, agent: str) -> gymnasium.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        if seed is not None:
            self._seeder = np.random.default_rng(seed)
        self.agents = self.possible_agents.copy()
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict] = {agent: {} for agent in self.agents}
        start = Position.start(self.game, int(self._seeder.integers(2**53)) if seed is None else seed)
        self._arrive(start, start.returns)

    def step(self, action: Any) -> None:
        if self.position.finished:
            self._was_dead_step(action)
            return
        after = self.position.play(int(action))
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._arrive(after, self.position.returns)
        self._accumulate_rewards()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        mask = arrays.legal_mask(self.position) * np.int8(agent == self.agent_selection)
        return {
            "observation": arrays.observation(self.position, self.possible_agents.index(agent)),
            "action_mask": mask,
        }

    def render(self) -> str | None:
        return views.diagram(self.position) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release, but PettingZoo asks for this wherever there is `render`."""

    def _arrive(self, position: Position, earned: list[float]) -> None:
        self.position, self.agent_selection = position, self.possible_agents[position.to_move]
        self.rewards = {agent: position.returns[seat] - earned[seat] for seat, agent in enumerate(self.agents)}
        self.terminations = dict.fromkeys(self.agents, position.finished and not position.timed_out)
        self.truncations = dict.fromkeys(self.agents, position.timed_out)


def _observation_space(game: Game) -> gymnasium.Space:
    mask = gymnasium.spaces.Box(0, 1, (game.actions,), np.int8)
    return gymnasium.spaces.Dict({"observation": spaces.observation_space(game), "action_mask": mask})
