"""The worker for MJCF files. Its arguments are the patterns of `models`."""

# The patterns are the shell's, from the current folder.
# ruff: noqa: PTH207

from __future__ import annotations

import glob
import sys
from functools import partial
from pathlib import Path
from typing import Any

import mujoco
import numpy

from rlbench_python.channel import Message
from rlbench_python.rounds import Call, Settings
from rlbench_python.serving import Measure, Skip, serve

# A control is held for several steps, as a policy's is. That also hides Python's own time.
_CONTROLS = 20
_STEPS_PER_CONTROL = 10


def _list(patterns: list[str]) -> list[Message]:
    files = sorted({file for pattern in patterns for file in glob.glob(pattern, recursive=True)})
    # A file of this kind can only be included.
    models = [file for file in files if b"<mujocoinclude" not in Path(file).read_bytes()]
    if not models:
        return [{"fullname": "*", "failed": f"no model is at {' or '.join(patterns)}"}]
    return [{"fullname": file, "name": Path(file).name} for file in models]


def _draw_controls(model: Any, seed: int) -> Any:
    """Draws within each actuator's range, or between -1 and 1 where it has none."""
    limited = model.actuator_ctrllimited.astype(bool)[:, None]
    low, high = numpy.where(limited, model.actuator_ctrlrange, (-1, 1)).T
    return numpy.random.default_rng(seed).uniform(low, high, (_CONTROLS, model.nu))


def _run(file: str, seed: int, measure: Measure) -> None:
    warnings: list[str] = []
    mujoco.set_mju_user_warning(warnings.append)
    model = mujoco.MjModel.from_xml_path(file)
    if model.nv == 0:
        raise Skip("nothing in it moves")
    data = mujoco.MjData(model)
    controls = _draw_controls(model, seed)

    def episode() -> None:
        warnings.clear()
        if model.nkey:
            mujoco.mj_resetDataKeyframe(model, data, 0)
        else:
            mujoco.mj_resetData(model, data)
        for control in controls:
            data.ctrl[:] = control
            mujoco.mj_step(model, data, _STEPS_PER_CONTROL)
        if warnings:
            raise RuntimeError(f"the simulation diverged: {warnings[0]}")

    work = {"items": _CONTROLS * _STEPS_PER_CONTROL, "item_unit": "steps"}
    measure(Call(episode), Settings(extra_info=work))


if __name__ == "__main__":
    serve(partial(_list, sys.argv[1:]), _run)
