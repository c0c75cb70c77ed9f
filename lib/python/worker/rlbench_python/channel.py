"""The worker's end of the connection in docs/protocol.md."""

from __future__ import annotations

import json
import os
import re
import socket
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Dict

from rlbench_python.paths import Paths

Message = Dict[str, Any]

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


@lru_cache(maxsize=None)
def expected_benchmarks() -> dict[str, Message]:
    """Returns the names that the driver may ask for, each with its listed `inputs` and `index`."""
    file = os.environ.pop("RLBENCH_BENCHMARKS_FILE", None)
    listed = json.loads(Path(file).read_bytes()) if file else []
    return {each["fullname"]: each for each in listed}


def unloadable(name: str, reason: str, paths: Paths) -> Message:
    """Returns the listing's entry for a file of benchmarks that could not be loaded."""
    missing = re.search(r"No module named '([\w.]+)'", reason)
    if missing and paths.is_dependency(missing[1]):
        return {"fullname": name, "skipped": reason, "lacks_dependency": True}
    return {"fullname": name, "failed": reason}


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def _connect(path: Path) -> int:
    # By way of a descriptor, since a socket's path holds only 107 bytes.
    folder = os.open(path.parent, os.O_PATH)
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(f"/proc/self/fd/{folder}/{path.name}")
            return connection.detach()
    finally:
        os.close(folder)


class Channel:
    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.setblocking(True)
        self._socket.set_inheritable(False)
        self._unread = b""
        self._is_own_fork = False
        #: What a fork adds to its `ready` message.
        self.ready_fields: Message = {}
        os.register_at_fork(after_in_child=self._close_in_others_fork)

    def _close_in_others_fork(self) -> None:
        """A benchmark's own child, which may run on through pytest, must not answer too."""
        if not self._is_own_fork:
            self._socket.close()

    def fork(self) -> int:
        """As os.fork, but the child keeps the channel."""
        self._is_own_fork = True
        try:
            return os.fork()
        finally:
            self._is_own_fork = False

    @classmethod
    def inherited(cls) -> Channel | None:
        """Takes the driver's channel, if any. A pytest that a benchmark starts does not get it."""
        if path := os.environ.pop("RLBENCH_PROTOCOL_SOCKET", None):
            return cls(_connect(Path(path)))
        descriptor = os.environ.pop("RLBENCH_PROTOCOL_FD", None)
        return None if descriptor is None else cls(int(descriptor))

    def hand_over(self) -> str:
        """Keeps the channel open across an exec, and returns its number for the next program."""
        self._socket.set_inheritable(True)
        return str(self._socket.fileno())

    @property
    def is_open(self) -> bool:
        return self._socket.fileno() >= 0

    def send(self, message: Message) -> None:
        flush_output()  # The driver shows what was printed before an error.
        line = _encode(message) + "\n"
        self._socket.sendall(line.encode("utf-8", "replace"))

    def request(self, *known: str) -> Message | None:
        """Returns the next request of a known type, or None once the driver has hung up."""
        while True:
            while b"\n" not in self._unread:
                received = self._socket.recv(65536)
                if not received:
                    return None
                self._unread += received
            line, _, self._unread = self._unread.partition(b"\n")
            request: Message = json.loads(line)
            if request.get("type") in known:
                return request
            self.send({"type": "unsupported", "request": request.get("type")})
