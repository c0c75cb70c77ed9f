"""Gives each benchmark of a pass a fork of the worker, so that none finds what another has left."""

from __future__ import annotations

import atexit
import gc
import os
import random
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from rlbench_python.channel import Channel, Message, flush_output
from rlbench_python.stopwatch import thread_times

# A child that has done its work leaves with this status. A benchmark may itself exit with 0.
_DONE = 113
# As a shell does, a parent reports its child's death by signal N as this plus N.
_SIGNAL_STATUS = 128
_PR_SET_CHILD_SUBREAPER = 36
_MOST_BLOCKS = 200
_fillers: list[bytes] = []

try:
    from ctypes import CDLL

    _prctl = CDLL(None).prctl
except ImportError:
    _prctl = None  # type: ignore[assignment]


def is_safe() -> bool:
    """Whether a fork would be a whole copy: this process has no other thread, child or GPU."""
    cuda = getattr(sys.modules.get("torch"), "cuda", None)
    if _prctl is None or (cuda and cuda.is_initialized()):
        return False
    if len(thread_times()) > 1:
        # A library such as OpenBLAS ends its threads before a fork, and starts them again later.
        if not (trial := os.fork()):
            os._exit(0)
        with suppress(ChildProcessError):
            os.waitpid(trial, 0)
    return len(thread_times()) == 1


def _fill_holes() -> None:
    """Takes up a share of the heap's free blocks that depends on the pair's seed.

    Any edit changes the holes that an import leaves. A benchmark would otherwise get the same holes
    in every pair, and its side would be steadily faster or slower by a percent or two.
    """
    chance = random.Random(os.environ.get("RLBENCH_SEED"))
    # Python keeps pools for the small sizes, and leaves the others to the C library.
    sizes = [size for size in range(8, 480, 16) for _ in range(chance.randrange(_MOST_BLOCKS))]
    sizes += [
        int(2 ** chance.uniform(9, 13))
        for _ in range(chance.randrange(_MOST_BLOCKS, 2 * _MOST_BLOCKS))
    ]
    _fillers.extend(map(bytes, sizes))


def greeting() -> Message:
    """Returns the worker's first message, once it has loaded its benchmarks."""
    # Otherwise, every child might start with a full collection due, and copy all its pages for it.
    gc.collect()
    _fill_holes()
    capabilities = ["finish", *(["fork"] if is_safe() else [])]
    return {"type": "hello", "protocol": 1, "capabilities": capabilities}


def _end_orphans() -> None:
    """Kills what a child has left running. This process, which had no others, has adopted them."""
    while orphans := [int(thread) for thread, times in thread_times().items() if times.in_child]:
        for orphan in orphans:
            with suppress(ProcessLookupError):
                os.kill(orphan, signal.SIGKILL)
        os.wait()


def enter_child(channel: Channel) -> bool:
    """Forks, and returns True in the child. The parent gets False once the child has left.

    If the child ends in any other way than through `leave`, the parent ends in the same way.
    """
    flush_output()
    gc.collect(1)
    # Python seeds a child's generator anew, and the sides would then draw different data.
    generator = random.getstate()
    if child := channel.fork():
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            os._exit(_SIGNAL_STATUS + os.WTERMSIG(status))
        if os.WEXITSTATUS(status) != _DONE:
            os._exit(os.WEXITSTATUS(status))
        _end_orphans()
        return False
    random.setstate(generator)
    atexit._clear()
    os.access("/", os.F_OK)  # In an observed run, this shows the tracer where the child begins.
    # Its daemons then stay under it, where they are measured.
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    channel.ready_fields["process"] = os.getpid()
    return True


def take_own_group() -> None:
    """Lets the driver freeze this child without waking its parents, unless it has children."""
    if not any(times.in_child for times in thread_times().values()):
        with suppress(PermissionError):  # The benchmark has started a session of its own.
            os.setpgid(0, 0)


def leave(channel: Channel, last_message: Message | None) -> NoReturn:
    """Ends a child, after the exit handlers that it has registered itself."""
    atexit._run_exitfuncs()
    flush_output()
    if last_message:
        channel.send(last_message)
    os._exit(_DONE)


def exit_quickly() -> None:
    """Has the process end after its exit handlers. Freeing its modules can take a second."""
    atexit._run_exitfuncs()
    flush_output()
    os._exit(0)


def private_bytes() -> int:
    """Returns the resident memory that no file backs, all of which a child inherits."""
    _, resident, shared, *_ = map(int, Path("/proc/self/statm").read_bytes().split())
    return (resident - shared) * os.sysconf("SC_PAGE_SIZE")
