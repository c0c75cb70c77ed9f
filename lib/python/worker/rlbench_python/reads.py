"""Notices when code looks for files that the work tree has and the checkout lacks."""

# The hook sees plain strings, on every file that is opened.
# ruff: noqa: PTH100, PTH110, PTH112, PTH118, PTH207

from __future__ import annotations

import glob
import os
import sys
from _thread import get_ident
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import FrameType

from rlbench_python import log
from rlbench_python.paths import Paths, is_installed, is_standard

_LISTINGS = {"os.listdir", "os.scandir"}
_GLOBS = {"glob.glob", "pathlib.Path.glob", "pathlib.Path.rglob"}
_EVENTS = {"open", *_LISTINGS, *_GLOBS}
# pathlib's functions that list a folder to match a pattern, which has an event of its own.
_MATCHERS = {"_select_from", "_iterate_directories", "glob", "rglob"}


class _Watcher:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._checkout = f"{paths.checkout}/"
        self._work_tree = f"{paths.work_tree}/"
        self._busy: set[int] = set()
        self._seen: set[tuple[str, str]] = set()

    def __call__(self, event: str, arguments: tuple[object, ...]) -> None:
        if event in _EVENTS and get_ident() not in self._busy:
            self._busy.add(get_ident())
            try:
                with suppress(OSError, TypeError, ValueError):
                    self._check(event, arguments, sys._getframe(1))
            finally:
                self._busy.discard(get_ident())

    def _check(self, event: str, arguments: tuple[object, ...], caller: FrameType) -> None:
        target, *rest = arguments
        if event == "open" and isinstance(rest[1], int) and rest[1] & os.O_CREAT:
            return
        path = os.path.abspath(os.fsdecode(target or "."))  # type: ignore[arg-type]
        if event.startswith("pathlib"):
            path = os.path.join(path, "**" if event.endswith("rglob") else "", str(rest[0]))
        if not f"{path}/".startswith(self._checkout) or (event, path) in self._seen:
            return
        relative = path[len(self._checkout) :]
        wanted: Iterable[str] = [self._work_tree + relative]
        if event in _GLOBS:
            wanted = glob.iglob(glob.escape(self._work_tree) + relative, recursive=True)
        elif event in _LISTINGS and os.path.isdir(path):
            if not self._is_listed_by_project(caller):
                return
            wanted = glob.iglob(os.path.join(glob.escape(self._work_tree + relative), "*"))
        self._seen.add((event, path))
        for each in wanted:
            missed = each[len(self._work_tree) :]
            if os.path.exists(each) and not os.path.lexists(self._checkout + missed):
                log.missed_path(missed)

    def _is_listed_by_project(self, frame: FrameType | None) -> bool:
        """Whether the project wants all of a folder. Imports, globs and pytest only search it."""
        while frame:
            code = frame.f_code
            file = Path(code.co_filename)
            if "importlib" in code.co_filename or file.stem == "glob":
                return False
            if not (is_standard(file) or code.co_filename.startswith("<frozen")):
                is_others = is_installed(file) or file.parent == Path(__file__).parent
                return self._paths.in_revision(file.absolute()) and not is_others
            if code.co_name in _MATCHERS:
                return False
            frame = frame.f_back
        return False


def watch(paths: Paths) -> None:
    sys.addaudithook(_Watcher(paths))
