"""Tells the driver what this revision's processes took from elsewhere, or went without."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from rlbench_python.paths import is_version_file


def _append(variable: str, text: str) -> None:
    # Plain descriptors, since a test may have replaced `open`.
    with suppress(KeyError, OSError):
        descriptor = os.open(os.environ[variable], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, os.fsencode(text))
        finally:
            os.close(descriptor)


def correction() -> None:
    """Logs that an import would have gone another way without the hooks."""
    _append("RLBENCH_PYTHON_NEEDED", "")


def foreign_module(name: str, file: Path) -> None:
    """Logs a module of the project that did not come from this revision."""
    if not is_version_file(file):
        _append("RLBENCH_PYTHON_LOG", f"{name}\0{file}\0")


def missed_path(relative: str) -> None:
    """Logs a path that was looked for, and that the work tree has but the checkout lacks."""
    _append("RLBENCH_PYTHON_LOG", f"/\0{relative}\0")
