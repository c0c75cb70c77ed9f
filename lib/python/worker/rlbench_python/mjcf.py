"""The worker for MJCF files. Its arguments are the patterns of `models`."""

# The patterns are the shell's, from the current folder.
# ruff: noqa: PTH207

from __future__ import annotations

import glob
import os
import re
import sys
from functools import partial
from pathlib import Path
from typing import Any

import mujoco
import numpy

from rlbench_python.channel import Message
from rlbench_python.rounds import Call, Settings
from rlbench_python.serving import Measure, Skip, serve
from rlbench_python.trajectory import Trajectory

# A call simulates this long, whatever the timestep. A body can fall 19 m in that time.
_SECONDS = 2
# A control is held for several steps, as a policy's is. That also hides Python's own time.
_CONTROLS = 100

_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_ROOT = re.compile(rb"<mujoco[\s>]")
_CONTENT = re.compile(rb"<(body|include|flexcomp|composite|attach)\b")
_REFERENCE = re.compile(rb"""<(?:include|model)\b[^>]*\bfile\s*=\s*["']([^"']+)""")


def _moves(file: str) -> bool:
    try:
        return bool(mujoco.MjModel.from_xml_path(file).nv)
    except ValueError:
        return False


def _list(patterns: list[str]) -> list[Message]:
    """Lists the models. A file that may be only a part of others must load and move on its own."""
    matches = {Path(file) for pattern in patterns for file in glob.glob(pattern, recursive=True)}
    texts = {file: _COMMENT.sub(b"", file.read_bytes()) for file in matches if file.is_file()}
    # A path may start at the folder of the file that names it, or at that of the whole model.
    parts = {
        (folder / os.fsdecode(path)).resolve()
        for file, text in texts.items()
        for path in _REFERENCE.findall(text)
        for folder in file.parents
    }
    models = [
        file
        for file, text in sorted(texts.items())
        if _ROOT.search(text)
        and ((_CONTENT.search(text) and file.resolve() not in parts) or _moves(str(file)))
    ]
    if not models:
        return [{"fullname": "*", "failed": f"no model is at {' or '.join(patterns)}"}]
    return [{"fullname": str(file), "name": file.name} for file in models]


def _draw_controls(model: Any, seed: int) -> list[tuple[Any, int]]:
    """Returns each control with its number of steps. Without a range, it is between -1 and 1."""
    limited = model.actuator_ctrllimited.astype(bool)[:, None]
    low, high = numpy.where(limited, model.actuator_ctrlrange, (-1, 1)).T
    controls = numpy.random.default_rng(seed).uniform(low, high, (_CONTROLS, model.nu))
    ends = numpy.linspace(0, max(1, _SECONDS / model.opt.timestep), _CONTROLS + 1).round()
    return [(each, int(steps)) for each, steps in zip(controls, numpy.diff(ends)) if steps]


class _Episode:
    def __init__(self, file: str, seed: int) -> None:
        self._warnings: list[str] = []
        mujoco.set_mju_user_warning(self._warnings.append)
        self._model = mujoco.MjModel.from_xml_path(file)
        if self._model.nv == 0:
            raise Skip("nothing in it moves")
        self._data = mujoco.MjData(self._model)
        self._controls = _draw_controls(self._model, seed)

    def _reset(self) -> None:
        self._warnings.clear()
        if self._model.nkey:
            mujoco.mj_resetDataKeyframe(self._model, self._data, 0)
        else:
            mujoco.mj_resetData(self._model, self._data)

    def run(self) -> None:
        model, data = self._model, self._data
        self._reset()
        for control, steps in self._controls:
            data.ctrl[:] = control
            mujoco.mj_step(model, data, steps)
        if self._warnings:
            raise RuntimeError(f"the simulation diverged: {self._warnings[0]}")

    def replay(self) -> Message:
        """Runs it once more, and returns its trajectory and what its speed depends on."""
        model, data = self._model, self._data
        trajectory = Trajectory("qpos", "qvel", "act", "sensordata")
        counts = []
        self._reset()
        trajectory.add_step(data.qpos, data.qvel, data.act, None)
        for control, steps in self._controls:
            data.ctrl[:] = control
            for _ in range(steps):
                mujoco.mj_step(model, data)
                counts.append((data.ncon, max(numpy.ravel(data.solver_niter).tolist())))
            trajectory.add_step(data.qpos, data.qvel, data.act, data.sensordata)
        contacts, iterations = numpy.mean(counts, axis=0).tolist()
        conditions = {
            "timestep": model.opt.timestep,
            "contacts per step": contacts,
            "solver iterations per step": iterations,
        }
        return {**trajectory.remarks(), "conditions": conditions}


def _run(file: str, seed: int, measure: Measure) -> Message:
    episode = _Episode(file, seed)
    work = {"items": _SECONDS, "item_unit": "simulated seconds"}
    measure(Call(episode.run), Settings(extra_info=work))
    return episode.replay()


if __name__ == "__main__":
    serve(partial(_list, sys.argv[1:]), _run)
