"""TorchRL's side, at the settings and sizes of its own benchmarks. It runs in the peers' Python."""

# mypy: disable-error-code="import-not-found"

import os
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from typing import Any

import torch
from tensordict import TensorDict
from torchrl import data
from torchrl.collectors import Collector
from torchrl.envs import DMControlEnv, ParallelEnv, StepCounter, TransformedEnv
from torchrl.modules import RandomPolicy
from torchrl.objectives.value import functional

from .peer import Benchmark, Variant, serve
from .torchrl_losses import LOSSES, loss_call
from .versions import mujoco_version

_STEPS = 1000
_cheetah = partial(DMControlEnv, "cheetah", "run", device="cpu")


def _on_each_thread_count(calls: Mapping[str, Callable[[], object]]) -> dict[str, Variant]:
    return {
        f"{name}, {count} thread{'s' * (count > 1)}": Variant(
            call, partial(torch.set_num_threads, count)
        )
        for name, call in calls.items()
        for count in sorted({1, len(os.sched_getaffinity(0))})
    }


def _rollout(env: Any, seed: int) -> Callable[[], object]:
    env.set_seed(seed)
    env.rollout(3)
    return partial(env.rollout, _STEPS, break_when_any_done=False)


def _simple(seed: int) -> Benchmark:
    return Benchmark(_STEPS, _on_each_thread_count({"`DMControlEnv`": _rollout(_cheetah(), seed)}))


def _parallel(seed: int) -> Benchmark:
    # It chooses its own numbers of threads.
    return Benchmark(3 * _STEPS, {"": Variant(_rollout(ParallelEnv(3, _cheetah), seed))})


def _single(seed: int) -> Benchmark:
    env = TransformedEnv(_cheetah(), StepCounter(50))
    env.set_seed(seed)
    policy = RandomPolicy(env.action_spec)
    batches = iter(Collector(env, policy, frames_per_batch=100, total_frames=-1, device="cpu"))
    for _ in range(11):
        next(batches)
    return Benchmark(100, _on_each_thread_count({"`Collector`": partial(next, batches)}))


def _rb_sample(seed: int) -> Benchmark:
    torch.manual_seed(seed)
    size, drawn = 10_000, 256
    pictures = torch.zeros(size, 3, 32, 32, dtype=torch.uint8)
    items = TensorDict({"a": torch.zeros(size, 5), ("b", "c"): pictures}, batch_size=[size])
    calls = {}
    for kind, storage in (
        (data.TensorDictPrioritizedReplayBuffer, data.LazyTensorStorage),
        (data.TensorDictPrioritizedReplayBuffer, data.LazyMemmapStorage),
        (data.PrioritizedReplayBuffer, data.LazyTensorStorage),
    ):
        buffer = kind(alpha=1, beta=0.9, storage=storage(size), batch_size=drawn)
        buffer.extend(items.clone())
        calls[f"`{kind.__name__}`, `{storage.__name__}`"] = buffer.sample
    return Benchmark(drawn, _on_each_thread_count(calls))


def _sampler(seed: int) -> Benchmark:
    torch.manual_seed(seed)
    size, drawn = 1_000_000, 65_536
    storage = data.TensorStorage(torch.zeros(size))  # The sampler only asks for its size.
    sampler = data.PrioritizedSampler(max_capacity=size, alpha=0.7, beta=0.5)
    sampler.update_priority(torch.arange(size), torch.linspace(0.1, 1, size), storage=storage)
    call = partial(sampler.sample, storage, drawn)
    return Benchmark(drawn, _on_each_thread_count({"`PrioritizedSampler`": call}))


def _gae(seed: int) -> Benchmark:
    torch.manual_seed(seed)
    shape = (300, 500, 1)
    inputs = {name: torch.randn(shape) for name in ("state_value", "next_state_value", "reward")}
    inputs["done"] = torch.rand(shape) < 0.1
    calls = {
        f"`{name}`": partial(getattr(functional, name), gamma=0.95, lmbda=0.95, **inputs)
        for name in ("generalized_advantage_estimate", "vec_generalized_advantage_estimate")
    }
    return Benchmark(inputs["done"].numel(), _on_each_thread_count(calls))


def _loss(name: str, part: str, seed: int) -> Benchmark:
    torch.manual_seed(seed)
    frames, call = loss_call(name, backward=part == "backward")
    return Benchmark(frames, _on_each_thread_count({"uncompiled": call}))


def _versions() -> dict[str, str]:
    versions = {name: version(name) for name in ("torchrl", "tensordict", "torch", "dm-control")}
    if loaded := mujoco_version(os.getpid()):
        versions["MuJoCo"] = loaded
    return versions


BENCHMARKS: dict[str, Callable[[int], Benchmark]] = {
    "envs::test_simple": _simple,
    "envs::test_parallel": _parallel,
    "collectors::test_single": _single,
    "replay::test_rb_sample[prioritized]": _rb_sample,
    "replay::test_sampler_sample_scale[1000000]": _sampler,
    "value::test_values[gae]": _gae,
    **{
        f"objectives::test_{name}_speed[{part}]": partial(_loss, name, part)
        for name in LOSSES
        for part in ("forward", "backward")
    },
}

if __name__ == "__main__":
    serve(BENCHMARKS, _versions)
