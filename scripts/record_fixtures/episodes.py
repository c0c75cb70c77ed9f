"""Records episodes of dm_control's and Gymnasium's tasks, for the tests of parity.

Run it with a Python that has both, and the MuJoCo of environment.yml. It rewrites
test/workloads/envs/{dm_control,gymnasium}.json.
"""

import importlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

# Imported by name, since the linters' environment has none of them.
numpy = importlib.import_module("numpy")
gymnasium = importlib.import_module("gymnasium")
suite = importlib.import_module("dm_control.suite")

FOLDER = Path(__file__).resolve().parents[2] / "test" / "workloads" / "envs"
CONTROL_STEPS = {"cheetah-run": 60, "walker-walk": 25, "humanoid-walk": 20, "cartpole-swingup": 60}
# All but the cheetah, which cannot, end before that.
GYM_STEPS = {"HalfCheetah": 25, "Hopper": 60, "Walker2d": 60, "Ant": 25, "Humanoid": 25}

Episode = dict[str, Any]


def rounded(values: Any) -> list[float]:
    """Drops the digits that lie far below the tests' tolerance."""
    return [round(float(value), 12) for value in numpy.ravel(values)]


def control_episode(task: str, seed: int) -> Episode:
    env = suite.load(*task.split("-"), task_kwargs={"random": seed})
    physics = env.physics
    starts = []
    take_steps = physics.step

    def note_start(*arguments: Any, **options: Any) -> None:
        starts.append({"qpos": physics.data.qpos.tolist(), "qvel": physics.data.qvel.tolist()})
        take_steps(*arguments, **options)

    def observed(step: Any) -> dict[str, list[float]]:
        return {key: rounded(values) for key, values in step.observation.items()}

    # The state before the first step of physics, which for the cheetah is part of the reset.
    physics.step = note_start
    first = observed(env.reset())
    shape = (CONTROL_STEPS[task], *env.action_spec().shape)
    steps = []
    for action in numpy.random.default_rng(seed).uniform(-1, 1, shape).round(4):
        step = env.step(action)
        steps.append(
            {"action": action.tolist(), "observation": observed(step), "reward": step.reward}
        )
    return {"task": task, **starts[0], "reset_observation": first, "steps": steps}


def gym_episode(task: str, seed: int) -> Episode:
    env = gymnasium.make(f"{task}-v5").unwrapped
    first, _ = env.reset(seed=seed)
    start = {"qpos": env.data.qpos.tolist(), "qvel": env.data.qvel.tolist()}
    low, high = env.action_space.low, env.action_space.high
    steps = []
    for action in (
        numpy.random.default_rng(seed).uniform(low, high, (GYM_STEPS[task], len(low))).round(4)
    ):
        observation, reward, terminated, _, _ = env.step(action)
        steps.append(
            {
                "action": action.tolist(),
                "observation": {"observation": rounded(observation)},
                "reward": float(reward),
                "terminated": bool(terminated),
            }
        )
        if terminated:
            break
    return {
        "task": task,
        **start,
        "reset_observation": {"observation": rounded(first)},
        "steps": steps,
    }


def gym_episodes(task: str) -> list[Episode]:
    """The first two that terminate in time, unless the task never does."""
    episodes = (gym_episode(task, seed) for seed in range(1000))
    kept = (each for each in episodes if task == "HalfCheetah" or each["steps"][-1]["terminated"])
    return [next(kept), next(kept)]


def write(package: str, episodes: list[Episode]) -> None:
    data = {
        "source": f"{package} {version(package)}",
        "mujoco": version("mujoco"),
        "episodes": episodes,
    }
    (FOLDER / f"{package}.json").write_text(json.dumps(data, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    write("dm_control", [control_episode(task, seed) for task in CONTROL_STEPS for seed in (1, 2)])
    write("gymnasium", [episode for task in GYM_STEPS for episode in gym_episodes(task)])
