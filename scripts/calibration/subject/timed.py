"""Serves work.c, built as the library that WORK_LIBRARY names, to asv and pytest-benchmark."""

import ctypes
import os
import sys
from collections.abc import Callable


def _load() -> Callable[[], object]:
    library = ctypes.CDLL(os.environ.get("WORK_LIBRARY", f"{sys.prefix}/work.so"))
    library.work_set_up(ctypes.c_uint64(1))
    return library.work_round


class Work:
    """For asv."""

    def setup(self) -> None:
        self.work_round = _load()

    def time_round(self) -> None:
        self.work_round()


def test_round(benchmark: Callable[[Callable[[], object]], object]) -> None:
    """For pytest-benchmark."""
    benchmark(_load())
