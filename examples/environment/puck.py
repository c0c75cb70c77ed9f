"""An environment in which a puck is pushed along a line, until it falls off either end."""

from typing import Any

import gymnasium
import numpy

FRICTION = 0.1
SUBSTEPS = 10


class Puck(gymnasium.Env):  # type: ignore[misc]
    action_space = gymnasium.spaces.Discrete(2)
    observation_space = gymnasium.spaces.Box(-9, 9, (2,))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed, options=options)
        self.position, self.speed = self.np_random.uniform(-1, 1), 0.0
        return numpy.float32([self.position, self.speed]), {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        push = float(action) - 0.5
        for _ in range(SUBSTEPS):
            self.speed += (push - FRICTION * self.speed) / SUBSTEPS
            self.position += self.speed / SUBSTEPS
        return numpy.float32([self.position, self.speed]), 1.0, abs(self.position) > 3, False, {}


gymnasium.register("Puck-v0", Puck, max_episode_steps=100)
