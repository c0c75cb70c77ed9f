"""The side of `mujoco.batch`: dm_control's cheetahs, driven from Python with a step a call.

It resets and steps as the workloads do, and keeps the same states, but computes no reward.
"""

# mypy: disable-error-code="import-not-found"

import os
from functools import partial
from importlib.metadata import distribution, version

import mujoco
import numpy as np
from mujoco.batch import Batch

from .peer import Benchmark, Variant, serve

_STEPS = 1000
_SETTLING_STEPS = 200


def _episodes(count: int, threads: int, seed: int, *, persistent: bool) -> Variant:
    file = distribution("dm-control").locate_file("dm_control/suite/cheetah.xml")
    model = mujoco.MjModel.from_xml_path(str(file))
    batch = Batch(model, count, threads, persistent)
    qpos, qvel, ctrl = (batch.bind(field) for field in ("qpos", "qvel", "ctrl"))
    random = np.random.default_rng(seed)
    limited = model.jnt_limited.astype(bool)
    poses = random.uniform(*model.jnt_range[limited].T, (count, limited.sum()))
    actions = random.uniform(-1, 1, (_STEPS, count, model.nu))

    def call() -> None:
        positions, velocities = np.empty((2, _STEPS, count, model.nq))
        batch.reset()
        qpos[:, limited] = poses
        batch.step(nstep=_SETTLING_STEPS)
        for step, action in enumerate(actions):
            ctrl[:] = action
            batch.step()
            positions[step] = qpos
            velocities[step] = qvel

    return Variant(call)


def _cheetahs(count: int, seed: int) -> Benchmark:
    threads = len(os.sched_getaffinity(0))
    variants = {
        name: _episodes(count, threads, seed, persistent=persistent)
        for name, persistent in (("shared data", False), ("persistent", True))
    }
    return Benchmark(count * _STEPS, variants)


if __name__ == "__main__":
    mujoco.set_mju_user_warning(lambda _: None)  # It would write a log file.
    serve(
        {
            "envs::test_parallel": partial(_cheetahs, 3),
            "envs::test_eight_cheetahs": partial(_cheetahs, 8),
        },
        lambda: {"MuJoCo": version("mujoco")},
    )
