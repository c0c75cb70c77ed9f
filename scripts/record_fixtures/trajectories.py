"""Prints test/workloads/collectors/torchrl_trajectories.json. Run it with TorchRL installed."""

import json
from functools import partial
from typing import Any

import torch
import torchrl
from tensordict import TensorDict
from torchrl.collectors import Collector
from torchrl.data import Bounded, Composite, Unbounded
from torchrl.envs import EnvBase, SerialEnv

# The episodes' length in each environment, frames_per_batch, total_frames and trajs_per_batch.
CASES = (([2, 3], 4, 24, 2), ([7, 1, 4], 15, 60, 3), ([9, 5, 2, 6], 8, 96, 4), ([5], 3, 30, 1))


class Counting(EnvBase):  # type: ignore[misc]
    """Observes the steps of its episode, and terminates after `length`."""

    def __init__(self, length: int) -> None:
        super().__init__()
        self.length = length
        self.observation_spec = Composite(steps=Unbounded((1,), dtype=torch.int64))
        self.action_spec = Bounded(2, 5, (1,))
        self.reward_spec = Unbounded((1,))

    def _reset(self, _tensordict: Any, **_options: Any) -> Any:
        return TensorDict(steps=torch.zeros(1, dtype=torch.int64))

    def _step(self, tensordict: Any) -> Any:
        steps = tensordict["steps"] + 1
        done = steps == self.length
        return TensorDict(steps=steps, reward=torch.zeros(1), done=done, terminated=done)

    def _set_seed(self, _seed: int | None) -> None:
        pass


def _describe(batch: Any) -> dict[str, list[int]]:
    def flat(*key: str) -> list[int]:
        values = batch.get(key, None)
        return [] if values is None else [int(value) for value in values.flatten()]

    return {
        "shape": list(batch.shape),
        "ids": flat("collector", "traj_ids"),
        "next_steps": flat("next", "steps"),
        "next_done": flat("next", "done"),
        "mask": flat("collector", "mask"),
    }


def _record(lengths: list[int], frames: int, total: int, count: int, layout: str) -> dict[str, Any]:
    settings = {"frames_per_batch": frames, "total_frames": total, "trajs_per_batch": count}
    env = SerialEnv(len(lengths), [partial(Counting, length) for length in lengths])
    collector = Collector(env, traj_format=layout, **settings)
    batches = [_describe(batch) for batch in collector]
    collector.shutdown()
    return {"lengths": lengths, "format": layout, **settings, "batches": batches}


if __name__ == "__main__":
    cases = [_record(*case, layout) for case in CASES for layout in ("cat", "padded")]
    print(json.dumps({"torchrl": torchrl.__version__, "cases": cases}, separators=(",", ":")))
