"""In an observed run, tells the driver's tracer why Python is about to open a path.

An import reads a file and lists its folder, but the worker reports itself which of that code ran.
Any other read counts in full. lib/process/call_reader.hpp describes the marks.
"""

# This runs for every file that is opened, on plain strings.
# ruff: noqa: PTH100, PTH207

from __future__ import annotations

import os
import sys
from types import FrameType

_CHECKOUT = os.environ.get("RLBENCH_CHECKOUT", "")
_WORK_TREE = os.environ.get("RLBENCH_WORK_TREE", "")
# Its forks keep this number.
_IMPORT_MARK = f"/rlbench-import/{os.getpid()}"
_SEARCH_MARK = "/rlbench-search/"

# The functions that read or list for an import, or only to quote a line of a module. Each has a
# part of its file's name.
_IMPORTERS = {
    "get_code": "importlib._bootstrap_external",
    "_fill_cache": "importlib._bootstrap_external",
    "children": "importlib",
    "_rewrite_test": "_pytest/assertion",
    "_read_pyc": "_pytest/assertion",
    "scandir": "_pytest/pathlib",
    "_set_initial_conftests": "_pytest/config",
    "_try_load_conftest": "_pytest/config",
    "_formatwarnmsg_impl": "warnings",
    "_subfolders": "rlbench_python/paths",
    "_project_names": "rlbench_python/paths",
}
_OPENS = {"open", "os.listdir", "os.scandir"}
_GLOBS = {"glob.glob": "", "pathlib.Path.glob": "", "pathlib.Path.rglob": "**/"}
_MOST_FRAMES = 5
_access = os.access


def _mark_for(frame: FrameType | None) -> str | None:
    mark = None
    for _ in range(_MOST_FRAMES):
        if frame is None:
            break
        code = frame.f_code
        if _IMPORTERS.get(code.co_name, "\0") in code.co_filename:
            return _IMPORT_MARK
        if code.co_filename.endswith("/glob.py") or code.co_name == "_select_from":
            mark = _SEARCH_MARK
        if code.co_name == "<module>":
            break
        frame = frame.f_back
    return mark


def _test_matches(pattern: str) -> None:
    """Tests for each file that a glob would have found in the work tree."""
    import glob

    if _CHECKOUT and pattern.startswith(f"{_CHECKOUT}/"):
        in_work_tree = glob.escape(_WORK_TREE) + pattern[len(_CHECKOUT) :]
        for match in glob.iglob(in_work_tree, recursive=True):
            _access(_CHECKOUT + match[len(_WORK_TREE) :], os.F_OK)


def on_event(event: str, arguments: tuple[object, ...]) -> None:
    """Takes an audit event, from a hook that the code which raised it has called."""
    if event in _OPENS:
        if mark := _mark_for(sys._getframe(1).f_back):
            _access(mark, os.F_OK)
    elif event in _GLOBS:
        start, rest = arguments[:2]
        pattern = f"{start}/{_GLOBS[event]}{rest}" if event.startswith("pathlib") else str(start)
        if not pattern.startswith(f"{_WORK_TREE}/") or pattern.startswith(f"{_CHECKOUT}/"):
            _test_matches(os.path.abspath(pattern))
    elif event == "subprocess.Popen":
        _spare_git(sys._getframe(1))


def _spare_git(frame: FrameType | None) -> None:
    """Stops pytest-benchmark from asking git about the checkout, which reads every file."""
    while frame:
        if frame.f_code.co_filename.endswith("pytest_benchmark/utils.py"):
            raise OSError("rlbench names the commit itself")
        frame = frame.f_back


EVENTS = {*_OPENS, *_GLOBS, "subprocess.Popen"}
