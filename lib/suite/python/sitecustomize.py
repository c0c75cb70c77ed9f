"""Installs rlbench's hooks in every Python that a suite starts, children included."""

import os
import site
import sys


def _is_wanted() -> bool:
    """The hooks take about 10 ms to load, which a timed command pays only if it needs them."""
    if os.environ.get("RLBENCH_IN_PLACE"):
        return False
    mark = os.environ.get("RLBENCH_PYTHON_NEEDED", "")
    return os.environ.get("RLBENCH_START_IS_TIMED") != "1" or os.access(mark, os.F_OK)


def _run_shadowed() -> None:
    """Runs the sitecustomize that this one hides, if there is one."""
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    here = __file__.rpartition("/")[0]
    spec = PathFinder.find_spec(__name__, [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        module = sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(module)


def _read_path_files() -> None:
    """Acts on the .pth files among the packages of `install`, which PYTHONPATH alone would not."""
    for folder in filter(None, os.environ.get("RLBENCH_PYTHON_INSTALLED", "").split(":")):
        site.addsitedir(folder)


try:
    _read_path_files()
    _run_shadowed()
finally:
    if sys.hexversion >= 0x03080000 and _is_wanted():
        from rlbench_python import imports

        imports.install()
