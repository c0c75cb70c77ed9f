"""Caches the revision's bytecode, which PYTHONDONTWRITEBYTECODE has every worker compile."""

from __future__ import annotations

import py_compile
import sys
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

from rlbench_python.imports import module_attribute
from rlbench_python.paths import IN_PLACE, Paths


def cache_loaded(paths: Paths) -> None:
    if not sys.dont_write_bytecode or IN_PLACE:
        return
    for module in list(sys.modules.values()):
        file = module_attribute(module, "__file__") or ""
        is_own = file.endswith(".py") and paths.in_revision(Path(file).resolve())
        if is_own and not Path(cache_from_source(file)).exists():
            with suppress(OSError):
                py_compile.compile(file, quiet=2)
