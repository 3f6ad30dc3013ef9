"""Take one or two stones. Whoever takes the last wins."""

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import AECEnv


class Nim(AECEnv):
    def __init__(self, stones, quirk):
        self.stones, self.quirk, self.possible_agents = stones, quirk, ["ann", "bob"]
        self.metadata = {"name": "nim"}
        self.seen = Dict({"observation": Box(0, 1, (stones + 1,)), "action_mask": Box(0, 1, (2,), np.int8)})

    def __deepcopy__(self, memo):
        twin = Nim(self.stones, self.quirk)
        twin.reset()
        if self.quirk != "forgetful":
            vars(twin).update(
                {key: value.copy() if type(value) is dict else value for key, value in vars(self).items()}
            )
        return twin

    def observation_space(self, agent):
        return self.seen

    def action_space(self, agent):
        return Discrete(2)

    def reset(self, seed=None, options=None):
        self.left, self.rng = self.stones, np.random.default_rng(seed)
        self.agents, self.agent_selection = self.possible_agents[:], "ann"
        self.rewards = dict.fromkeys(self.agents, 0)
        self.terminations = self.truncations = dict.fromkeys(self.agents, False)

    def observe(self, agent):
        shown = np.eye(self.stones + 1, dtype=np.float32)[0 if self.quirk == "hidden" else self.left]
        return {"observation": shown, "action_mask": np.array([1, self.left > 1], np.int8)}

    def step(self, action):
        self.left -= 1 + int(self.rng.integers(min(self.left, 2)) if self.quirk == "dice" else action)
        if not self.left:
            self.rewards = {agent: 1 if agent == self.agent_selection else -1 for agent in self.agents}
            self.terminations = dict.fromkeys(self.agents, True)
        self.agent_selection = "bob" if self.agent_selection == "ann" else "ann"


def env(stones=7, quirk=""):
    return Nim(stones, quirk)
