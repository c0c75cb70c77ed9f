"""Hashes each field of each step, so that the driver can say where two trajectories part."""

from __future__ import annotations

import hashlib
import re
import zlib
from collections.abc import Mapping
from typing import Any

import numpy

from rlbench_python.channel import Message


def _bytes_of(value: Any) -> bytes:
    """Numbers count by their values, whatever their types."""
    if isinstance(value, Mapping):
        value = sorted(((str(key), each) for key, each in value.items()), key=lambda item: item[0])
    if isinstance(value, (list, tuple)):
        return b"[%s]" % b",".join(map(_bytes_of, value))
    array = numpy.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
    if array.dtype.kind in "biuf":
        # Adding zero takes the sign off a negative zero.
        return f"{array.shape}".encode() + bytes((array.astype(float) + 0.0).tobytes())
    if array.ndim:
        return _bytes_of(array.tolist())
    return re.sub(r" at 0x\w+", "", ascii(value)).encode()


class Trajectory:
    def __init__(self, *fields: str) -> None:
        self._fields = fields
        self._hashes: list[int] = []

    def add_step(self, *values: object) -> None:
        """Takes a value for each field."""
        self._hashes += [zlib.crc32(_bytes_of(value)) for value in values]

    def remarks(self) -> Message:
        """Returns the fields for the `finished` message."""
        return {
            "digest": hashlib.sha256(str(self._hashes).encode()).hexdigest(),
            "trajectory": {"fields": self._fields, "hashes": self._hashes},
        }
