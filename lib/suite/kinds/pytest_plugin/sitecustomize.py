"""Installs the checkout's finder in every Python under a pytest suite, children included."""

import sys


def _run_shadowed() -> None:
    """Runs the sitecustomize that this one hides, if there is one."""
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    here = __file__.rpartition("/")[0]
    spec = PathFinder.find_spec(__name__, [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        module = sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(module)


try:
    _run_shadowed()
finally:
    if sys.hexversion >= 0x03080000:
        from rlbench_pytest import imports

        imports.install()
