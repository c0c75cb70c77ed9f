"""Two bursty CPU hogs. Run as a program, this file is one of them."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

_BURST_SECONDS = (0.02, 0.3)


@contextmanager
def hogs() -> Iterator[None]:
    # Each in a session of its own, as another user's job would be: Linux shares a core by session.
    command = (sys.executable, __file__, str(os.getpid()))
    processes = [subprocess.Popen(command, start_new_session=True) for _ in range(2)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def _hog(parent: int) -> None:
    while os.getppid() == parent:
        end = time.monotonic() + random.uniform(*_BURST_SECONDS)
        while time.monotonic() < end:
            sum(range(1000))
        time.sleep(random.uniform(*_BURST_SECONDS))


if __name__ == "__main__":
    _hog(int(sys.argv[1]))
