"""EnvPool's side: 8 cheetahs of either kind on a thread per core. It runs in the peers' Python."""

# mypy: disable-error-code="import-not-found"

import os
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from itertools import product
from typing import Any

import envpool
import numpy as np

from .peer import Benchmark, Variant, serve
from .versions import mujoco_version

_ENVS = 8
_STEPS = 1000
#: How each of its interfaces says which environments a result is for.
_IDS: dict[str, Callable[[Any], Any]] = {
    "gymnasium": lambda result: result[-1]["env_id"],
    "dm": lambda result: result.observation.env_id,
}


def _episodes(task: str, interface: str, batch: int, first_core: int, seed: int) -> Variant:
    """An episode for each environment. With a batch below 8 they are not in lock step."""
    pool = envpool.make(
        task,
        interface,
        num_envs=_ENVS,
        batch_size=batch,
        num_threads=len(os.sched_getaffinity(0)),
        thread_affinity_offset=first_core,
        seed=seed,
    )
    # The step after an episode's last is its reset, and yields no frame.
    sends = (_STEPS + 1) * _ENVS // batch
    actions = list(np.random.default_rng(seed).uniform(-1, 1, (sends, batch, 6)))
    ids = _IDS[interface]

    def in_lock_step() -> None:
        for action in actions:
            pool.step(action)

    def first_finished_first() -> None:
        for action in actions:
            pool.send(action, ids(pool.recv()))

    if batch == _ENVS:
        pool.reset()
        return Variant(in_lock_step)
    pool.async_reset()
    return Variant(first_finished_first)


def _eight(task: str, seed: int) -> Benchmark:
    cores = sorted(os.sched_getaffinity(0))
    placements = {"unpinned": -1}
    if cores[-1] - cores[0] == len(cores) - 1:  # It can pin to consecutive cores only.
        placements["pinned"] = cores[0]
    variants = {
        f"batch of {batch}, {placement}, {interface}": _episodes(task, interface, batch, core, seed)
        for batch, (placement, core), interface in product((8, 4), placements.items(), _IDS)
    }
    return Benchmark(_ENVS * _STEPS, variants)


def _versions() -> dict[str, str]:
    # It links a MuJoCo of its own into this module, whatever the `mujoco` package is.
    embedded = mujoco_version(os.getpid(), "mujoco_dmc_envpool")
    return {"envpool": version("envpool"), "MuJoCo": embedded or "unknown"}


if __name__ == "__main__":
    serve(
        {
            "envs::test_eight_cheetahs": partial(_eight, "CheetahRun-v1"),
            "envs::test_eight_half_cheetahs": partial(_eight, "HalfCheetah-v5"),
        },
        _versions,
    )
