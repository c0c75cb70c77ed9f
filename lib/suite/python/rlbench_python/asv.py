"""The worker for an asv suite, whose benchmarks asv_runner finds and sets up.

Its argument is the folder of the benchmarks. With a benchmark's name after that, it only runs that
benchmark's `setup_cache`, in the current folder.
"""

from __future__ import annotations

import fcntl
import hashlib
import importlib
import os
import pickle
import pkgutil
import subprocess
import sys
import traceback
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from asv_runner.benchmarks.mark import SkipNotImplemented
from asv_runner.discovery import disc_benchmarks, get_benchmark_from_name, update_sys_path

from rlbench_python import limits
from rlbench_python.channel import Message, unloadable
from rlbench_python.paths import Paths
from rlbench_python.rounds import Call, Settings
from rlbench_python.serving import Measure, Skip, describe, serve

_MEASURED_TYPES = ("time", "peakmemory")


def _import_all(module: str) -> Iterator[Message]:
    """Yields an entry for each module of benchmarks that cannot be imported."""
    try:
        imported = importlib.import_module(module)
    except Exception as error:
        traceback.print_exc()
        name = module.partition(".")[2]
        reason = f"cannot import {module}: {describe(error)}"
        yield unloadable(f"{name}.*" if name else "*", reason, Paths())
        return
    for inner in pkgutil.iter_modules(getattr(imported, "__path__", []), f"{module}."):
        yield from _import_all(inner.name)


def _fullnames(benchmark: Any) -> list[str]:
    """Returns its name for each combination of its parameters, as asv prints them."""
    return [
        limits.name(f"{benchmark.name}({', '.join(texts)})" if texts else benchmark.name)
        for texts in product(*benchmark.params)
    ]


def _list(root: Path) -> list[Message]:
    update_sys_path(str(root))
    entries = {entry["fullname"]: entry for entry in _import_all(root.name)}
    for benchmark in disc_benchmarks(str(root), ignore_import_errors=True):
        # A `timeraw_` benchmark is of the type "time" too, but only returns source code.
        measured = benchmark.type in _MEASURED_TYPES and "raw" not in type(benchmark).__name__
        for fullname in _fullnames(benchmark):
            entries[fullname] = {
                "fullname": fullname,
                "group": benchmark.name,
                "param": fullname[len(benchmark.name) + 1 : -1] or None,
                "skipped": None if measured else "only time_ and peakmem_ benchmarks are measured",
            }
    return list(entries.values())


def _enter_folder(root: Path, benchmark: Any) -> None:
    """Goes to the folder that it runs in, and gives it what `setup_cache` made there."""
    key = hashlib.sha256(str(benchmark.setup_cache_key).encode()).hexdigest()[:16]
    folder = Paths().build / ".rlbench-asv" / key
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    if benchmark.setup_cache_key is None:
        return
    # Identical revisions share this folder.
    with (folder.parent / f"{key}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # In a process of its own, as under asv, so that what it leaves is no part of the peak.
        command = (sys.executable, "-m", "rlbench_python.asv", root, benchmark.name)
        if not Path("cache.pickle").exists() and subprocess.call(command):
            raise RuntimeError("its setup_cache failed")
    benchmark.set_cache(pickle.loads(Path("cache.pickle").read_bytes()))


def _load(root: Path, fullname: str) -> Any:
    return get_benchmark_from_name(str(root), fullname.partition("(")[0])


def _run(root: Path, fullname: str, _seed: int, measure: Measure) -> None:
    benchmark = _load(root, fullname)
    if benchmark.params:
        benchmark.set_param_idx(_fullnames(benchmark).index(fullname))
    _enter_folder(root, benchmark)
    if benchmark.do_setup():
        raise Skip("its setup, or its skip_params, leaves it out")
    # As under asv, no call finds what the one before did to the set-up.
    settings = Settings(disable_gc=benchmark.type == "time")
    settings.timer = getattr(benchmark, "timer", settings.timer)
    settings.before_each_call = benchmark.redo_setup if benchmark._setups else None
    try:
        measure(Call(benchmark.func, benchmark._build_params()), settings)
    except SkipNotImplemented as skip:
        raise Skip(skip) from skip
    finally:
        benchmark.do_teardown()


def main(folder: str, name: str | None = None) -> None:
    root = Path(folder)
    if name:
        made = get_benchmark_from_name(folder, name).do_setup_cache()
        Path("cache.pickle").write_bytes(pickle.dumps(made))
    else:
        serve(partial(_list, root) if folder else list, partial(_run, root), partial(_load, root))


if __name__ == "__main__":
    main(*sys.argv[1:])
