"""Gives back what a benchmark has freed. Resident pages would hide the next one's use of memory."""

from __future__ import annotations

import gc
import os
from contextlib import suppress
from pathlib import Path
from typing import Callable

# A collection takes long in a large process, so it waits until this much may be garbage.
_NOTABLE_BYTES = 1 << 20
_NOTABLE_SHARE = 0.025


def _find_trim() -> Callable[[int], object]:
    with suppress(AttributeError, ImportError, OSError):
        import ctypes

        return ctypes.CDLL(None).malloc_trim
    return int


def _resident_bytes() -> int:
    descriptor = os.open(Path("/proc/self/statm"), os.O_RDONLY)
    try:
        _, resident, shared, *_ = map(int, os.read(descriptor, 4096).split())
    finally:
        os.close(descriptor)
    return (resident - shared) * os.sysconf("SC_PAGE_SIZE")


class Releaser:
    def __init__(self) -> None:
        self._trim = _find_trim()
        self._level = _resident_bytes()

    def release(self) -> None:
        self._trim(0)
        if _resident_bytes() > self._level + max(_NOTABLE_BYTES, _NOTABLE_SHARE * self._level):
            gc.collect()
            self._trim(0)
            self._level = _resident_bytes()
        self._level = min(self._level, _resident_bytes())
