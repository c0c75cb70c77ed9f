"""The user's options that a worker cannot honour, and what it uses in their place."""

from __future__ import annotations

import os
import sys
from argparse import Namespace

_OVERRIDES: dict[str, object] = {
    # The driver keeps the end of the output, even of a test that crashes or hangs.
    "capture": "no",
    "disable_warnings": True,
    "tbstyle": "short",
    # Both sides run at once, and pytest empties this folder.
    "basetemp": None,
    # The one test runs once, in this process, whatever became of it last time.
    "collectonly": False,
    "dist": "no",
    "distload": False,
    "forked": False,
    "lf": False,
    "looponfail": False,
    "numprocesses": 0,
    "reruns": 0,
    "stepwise": False,
    "tx": [],
    "usepdb": False,
    # Coverage slows the code, and one test never reaches --cov-fail-under.
    "no_cov": True,
    "no_cov_should_warn": False,
    # Projects put these in addopts, for their everyday runs.
    "benchmark_disable": False,
    "benchmark_skip": False,
    # CodSpeed's own instruments would time the calls, and write files.
    "codspeed": False,
    # rlbench saves and compares the results.
    "benchmark_autosave": None,
    "benchmark_compare": [],
    "benchmark_compare_fail": None,
    "benchmark_histogram": [],
    "benchmark_json": None,
    "benchmark_save": None,
}


def override(options: Namespace) -> None:
    os.environ.pop("CODSPEED_ENV", None)
    # pytest-randomly seeds generators and shuffles tests.
    if getattr(options, "randomly_seed", "") == "default":
        options.randomly_seed = int(os.environ["RLBENCH_SEED"])
    for name, value in _OVERRIDES.items():
        if hasattr(options, name):
            setattr(options, name, value)


def seed_hypothesis() -> None:
    """Does what --hypothesis-seed does, which would import Hypothesis for suites that do not."""
    core = sys.modules.get("hypothesis.core")
    if core and getattr(core, "global_force_seed", None) is None:
        vars(core)["global_force_seed"] = int(os.environ["RLBENCH_SEED"])
