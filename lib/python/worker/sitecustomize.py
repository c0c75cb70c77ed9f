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


def _shift_addresses() -> "list[bytes]":
    """Moves later mappings and objects by amounts that depend only on the pair's seed.

    The driver gives every process the same addresses, and no accident of those may last from pair
    to pair. Importing `random` would slow a command whose start is timed.
    """
    state = int(os.environ.get("RLBENCH_SEED", "0"))

    def below(limit: int) -> int:
        nonlocal state
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (state >> 32) % limit

    # The C library maps the first without touching it, and takes the second from its heap. The rest
    # fill Python's own pools, which are kept by size.
    sizes = [2**20 + below(2**24), 2**10 + below(2**16)]
    sizes += [size for size in range(8, 480, 16) for _ in range(below(32))]
    return list(map(bytes, sizes))


def _run_shadowed() -> None:
    """Runs the sitecustomize that this one hides, if there is one."""
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    here = __file__.rpartition("/")[0]
    spec = PathFinder.find_spec(__name__, [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        module = sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(module)


def _put_installed_first() -> None:
    """Keeps PYTHONPATH, or a Python that `run` names, from hiding what `install` made."""
    listed = os.environ.get("RLBENCH_PYTHON_INSTALLED", "").split(":")
    folders = [os.path.realpath(folder) for folder in listed if folder]
    for folder in folders:
        if folder not in sys.path:
            site.addsitedir(folder)
    sys.path[:] = dict.fromkeys(folders + sys.path)


try:
    if "RLBENCH_PADDING" in os.environ:
        # A shadowed sitecustomize takes this module's place, so another has to keep them alive.
        vars(site)["_rlbench_padding"] = _shift_addresses()
    if sys.hexversion >= 0x03080000 and "RLBENCH_OBSERVED" in os.environ:
        from rlbench_python import observer

        observer.install()
    _put_installed_first()
    _run_shadowed()
finally:
    if sys.hexversion >= 0x03080000 and _is_wanted():
        from rlbench_python import imports

        imports.install()
