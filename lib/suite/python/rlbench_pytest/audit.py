"""Finds foreign modules: those of the project that were not loaded from this revision."""

from __future__ import annotations

import json
import py_compile
import sys
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import distributions
from importlib.util import cache_from_source
from pathlib import Path
from urllib.parse import unquote, urlparse

from rlbench_pytest import log
from rlbench_pytest.imports import module_attribute
from rlbench_pytest.paths import Paths, is_standard

_real_folder = lru_cache(maxsize=None)(Path.resolve)


def _loaded() -> dict[str, Path]:
    files = {}
    for name, module in list(sys.modules.items()):
        file = Path(module_attribute(module, "__file__") or "")
        # A package may register another project's module under a name of its own.
        if file.is_absolute() and module_attribute(module, "__name__") == name != "__main__":
            files[name] = _real_folder(file.parent) / file.name
    return files


def _installed_from_repository(paths: Paths) -> set[Path]:
    """Lists the files that `pip install .` put in this environment."""
    files: set[Path] = set()
    for distribution in distributions():
        with suppress(KeyError, OSError, TypeError, ValueError):
            origin = json.loads(distribution.read_text("direct_url.json") or "{}")
            url = urlparse(origin["url"])
            source = Path(unquote(url.path)).resolve()
            # An editable install holds only its import hook, and perhaps compiled modules.
            editable = origin.get("dir_info", {}).get("editable")
            in_repository = paths.checkout_path_for(source) or paths.in_revision(source)
            if url.scheme == "file" and in_repository:
                listed = (Path(str(file.locate())).resolve() for file in distribution.files or ())
                files.update(file for file in listed if not editable or file.suffix != ".py")
    return files


def log_foreign_modules(paths: Paths) -> None:
    loaded = _loaded()
    installed = _installed_from_repository(paths)
    ours = {
        name
        for name, file in loaded.items()
        if "." not in name and (paths.in_revision(file) or paths.source_of(name))
    }
    for name, file in loaded.items():
        is_ours = name.partition(".")[0] in ours or file in installed
        if (is_ours or paths.checkout_path_for(file)) and not (
            paths.in_revision(file) or is_standard(file)
        ):
            log.foreign_module(name, file)


def cache_bytecode(paths: Paths) -> None:
    """Caches the bytecode, which PYTHONDONTWRITEBYTECODE would have every worker compile."""
    if sys.dont_write_bytecode:
        for file in _loaded().values():
            if file.suffix == ".py" and paths.in_revision(file):
                _compile_once(file)


def _compile_once(file: Path) -> None:
    if not Path(cache_from_source(str(file))).exists():
        with suppress(OSError):
            py_compile.compile(str(file), quiet=2)
