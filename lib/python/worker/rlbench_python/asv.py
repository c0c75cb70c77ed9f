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
import re
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from asv_runner.benchmarks.mark import SkipNotImplemented
from asv_runner.discovery import disc_benchmarks, get_benchmark_from_name, update_sys_path

from rlbench_python import limits
from rlbench_python.channel import Message, expected_benchmarks, unloadable
from rlbench_python.paths import Paths
from rlbench_python.rounds import Call, Settings
from rlbench_python.serving import Measure, Skip, describe, serve

_MEASURED_TYPES = ("time", "peakmemory")
_NOT_MEASURED = "only time_, timeraw_ and peakmem_ benchmarks are measured"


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
    """Returns its name for each combination of its parameters, as asv prints them.

    Addresses differ between processes, so they are left out. A name that repeats counts up.
    """
    names = []
    uses: Counter[str] = Counter()
    for texts in product(*benchmark.params):
        params = re.sub(r" at 0x[0-9a-fA-F]+", "", ", ".join(texts))
        uses[params] += 1
        params += f" #{uses[params]}" if uses[params] > 1 else ""
        names.append(limits.name(f"{benchmark.name}({params})" if texts else benchmark.name))
    return names


def _list(root: Path) -> list[Message]:
    update_sys_path(str(root))
    entries = {entry["fullname"]: entry for entry in _import_all(root.name)}
    for benchmark in disc_benchmarks(str(root), ignore_import_errors=True):
        measured = benchmark.type in _MEASURED_TYPES
        for index, fullname in enumerate(_fullnames(benchmark)):
            entries[fullname] = {
                "fullname": fullname,
                "index": index,
                "group": benchmark.name,
                "param": fullname[len(benchmark.name) + 1 : -1] or None,
                "skipped": None if measured else _NOT_MEASURED,
            }
    return list(entries.values())


@contextmanager
def _in_folder(root: Path, benchmark: Any) -> Iterator[None]:
    """Goes to the folder that its `setup_cache` has filled, or else to an empty one."""
    folders = Paths().build / ".rlbench-asv"
    folders.mkdir(parents=True, exist_ok=True)
    if benchmark.setup_cache_key is not None:
        _load_cache(root, benchmark, folders)
        yield
        return
    folder = tempfile.mkdtemp(dir=folders)
    os.chdir(folder)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _load_cache(root: Path, benchmark: Any, folders: Path) -> None:
    key = hashlib.sha256(str(benchmark.setup_cache_key).encode()).hexdigest()[:16]
    folder = folders / key
    folder.mkdir(exist_ok=True)
    os.chdir(folder)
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


class _RawTimer:
    """Runs the source code of a `timeraw_` benchmark in fresh interpreters, which time it."""

    def __init__(self, benchmark: Any) -> None:
        self._timer = benchmark._get_timer(*benchmark._build_params())
        self._number: int = max(benchmark.number, 1)
        self._seconds = 0.0

    def call(self) -> None:
        self._seconds += self._timer.timeit(self._number) / self._number

    def now(self) -> float:
        return self._seconds


def _asks_for_cold_calls(benchmark: Any) -> bool:
    """Whether asv would time only the first calls of each process."""
    repeat = benchmark.repeat
    most_samples = repeat[1] if isinstance(repeat, (tuple, list)) else repeat
    return bool(benchmark.number > 0 and most_samples == 1 and benchmark.warmup_time == 0)


def _call_of(benchmark: Any) -> tuple[Call, Settings]:
    if "raw" in type(benchmark).__name__:
        timer = _RawTimer(benchmark)
        return Call(timer.call), Settings(timer=timer.now)
    call = Call(benchmark.func, benchmark._build_params())
    # As under asv, no call finds what the one before did to the set-up.
    settings = Settings(turns=(lambda: [benchmark.redo_setup()]) if benchmark._setups else None)
    if benchmark.type == "time":
        settings.disable_gc, settings.timer = True, benchmark.timer
        settings.cold = _asks_for_cold_calls(benchmark)
        call.iterations = benchmark.number if settings.cold else 1
    return call, settings


def _run(root: Path, fullname: str, _seed: int, measure: Measure) -> None:
    benchmark = _load(root, fullname)
    if benchmark.params:
        # A set may come in another order in this process, and a value may have another repr.
        names = _fullnames(benchmark)
        listed = expected_benchmarks()[fullname]["index"]
        benchmark.set_param_idx(names.index(fullname) if fullname in names else listed)
    with _in_folder(root, benchmark):
        if benchmark.do_setup():
            raise Skip("its setup, or its skip_params, leaves it out")
        try:
            measure(*_call_of(benchmark))
        except SkipNotImplemented as skip:
            raise Skip(skip) from skip
        finally:
            benchmark.do_teardown()


def main(folder: str, name: str | None = None) -> None:
    root = Path(folder)
    os.environ.update(ASV_ENV_DIR=sys.prefix, ASV_ENV_NAME="rlbench", ASV_ENV_TYPE="existing")
    if name:
        made = get_benchmark_from_name(folder, name).do_setup_cache()
        Path("cache.pickle").write_bytes(pickle.dumps(made))
    else:
        serve(partial(_list, root) if folder else list, partial(_run, root), partial(_load, root))


if __name__ == "__main__":
    main(*sys.argv[1:])
