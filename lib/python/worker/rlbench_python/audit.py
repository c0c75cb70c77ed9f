"""Finds foreign modules: those of the project that were not loaded from this revision."""

from __future__ import annotations

import json
import py_compile
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from importlib.metadata import distributions
from importlib.util import cache_from_source
from pathlib import Path
from urllib.parse import unquote, urlparse

from rlbench_python import log
from rlbench_python.channel import Message
from rlbench_python.imports import module_attribute
from rlbench_python.paths import IN_PLACE, Paths, is_standard

_real_folder = lru_cache(maxsize=None)(Path.resolve)


def _loaded(names: Iterable[str]) -> dict[str, Path]:
    files = {}
    for name in names:
        module = sys.modules.get(name)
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


class ForeignModules:
    """Looks at each module once, however many benchmarks the process serves."""

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._seen: set[str] = set()
        self._ours: set[str] = set()
        self._found: dict[str, Path] = {}

    @cached_property
    def _installed(self) -> set[Path]:
        return _installed_from_repository(self._paths)

    def log(self, setup: Message) -> None:
        """Logs those that are loaded by now. Later passes load what the first did."""
        if setup["fork"] and setup["seed"] != 1:
            return
        paths = self._paths
        new = set(sys.modules) - self._seen
        self._seen |= new
        loaded = _loaded(new)
        self._ours.update(
            name
            for name, file in loaded.items()
            if "." not in name and (paths.in_revision(file) or paths.source_of(name))
        )
        for name, file in loaded.items():
            is_ours = name.partition(".")[0] in self._ours or file in self._installed
            if (is_ours or paths.checkout_path_for(file)) and not (
                paths.in_revision(file) or is_standard(file)
            ):
                self._found[name] = file
        for name, file in self._found.items():
            log.foreign_module(name, file)


def cache_bytecode(paths: Paths) -> None:
    """Caches the bytecode, which PYTHONDONTWRITEBYTECODE would have every worker compile."""
    if sys.dont_write_bytecode and not IN_PLACE:
        for file in _loaded(list(sys.modules)).values():
            if file.suffix == ".py" and paths.in_revision(file):
                _compile_once(file)


def _compile_once(file: Path) -> None:
    if not Path(cache_from_source(str(file))).exists():
        with suppress(OSError):
            py_compile.compile(str(file), quiet=2)
