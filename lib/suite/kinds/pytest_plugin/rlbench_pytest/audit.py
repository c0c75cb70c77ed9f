"""Warns of foreign modules: those of the project that were not loaded from this revision."""

from __future__ import annotations

import json
import os
import py_compile
import sys
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import distributions
from importlib.util import cache_from_source
from pathlib import Path
from urllib.parse import unquote, urlparse

from rlbench_pytest.imports import FOREIGN_IMPORTS_VARIABLE, module_attribute
from rlbench_pytest.paths import Paths, is_standard, is_version_file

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


class ImportAudit:
    def __init__(self) -> None:
        self._paths = Paths()
        self._log = Path(__file__).parent / f"foreign-imports-{os.getpid()}"
        self._log.unlink(missing_ok=True)
        os.environ[FOREIGN_IMPORTS_VARIABLE] = str(self._log)

    def warnings(self) -> list[str]:
        """Returns a warning for each of the project's packages that has a foreign module."""
        packages: dict[str, list[tuple[str, Path]]] = {}
        for name, file in sorted({**self._foreign_imports(), **self._foreign_modules()}.items()):
            if not is_version_file(file):
                packages.setdefault(name.partition(".")[0], []).append((name, file))
        return [
            f"{name}{f' (and {len(rest)} more)' if rest else ''} is not the revision's own, so "
            f"changes to it are not measured; have `build` make it. It comes from {file}"
            for (name, file), *rest in packages.values()
        ]

    def cache_bytecode(self) -> None:
        """Caches the bytecode, which PYTHONDONTWRITEBYTECODE would have every worker compile."""
        if sys.dont_write_bytecode:
            for file in _loaded().values():
                if file.suffix == ".py" and self._paths.in_revision(file):
                    _compile_once(file)

    def close(self) -> None:
        self._log.unlink(missing_ok=True)

    def _foreign_imports(self) -> dict[str, Path]:
        fields = os.fsdecode(self._log.read_bytes()).split("\0") if self._log.exists() else []
        return dict(zip(fields[::2], map(Path, fields[1::2])))

    def _foreign_modules(self) -> dict[str, Path]:
        paths = self._paths
        loaded = _loaded()
        installed = _installed_from_repository(paths)
        ours = {
            name
            for name, file in loaded.items()
            if "." not in name and (paths.in_revision(file) or paths.source_of(name))
        }
        return {
            name: file
            for name, file in loaded.items()
            if name.partition(".")[0] in ours or file in installed or paths.checkout_path_for(file)
            if not (paths.in_revision(file) or is_standard(file))
        }


def _compile_once(file: Path) -> None:
    if not Path(cache_from_source(str(file))).exists():
        with suppress(OSError):
            py_compile.compile(str(file), quiet=2)
