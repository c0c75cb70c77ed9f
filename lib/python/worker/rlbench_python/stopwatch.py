"""Times a round, and accounts for the threads of this process and of those under it."""

from __future__ import annotations

import os
import resource
import time
from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Callable, NamedTuple

from rlbench_python.channel import Message

# A thaw wakes even idle threads, which go straight back to sleep. Their delay holds up nothing.
_IDLE_NANOSECONDS = 40_000
_SHORTEST_SECONDS = 1e-9

# Libraries that freeze time replace the usual clocks, in every module that has imported them.
wall_clock = partial(time.clock_gettime, time.CLOCK_MONOTONIC)
_cpu_clock = partial(time.clock_gettime, time.CLOCK_PROCESS_CPUTIME_ID)
_USUAL_CLOCKS = (time.perf_counter, time.monotonic, time.time)


class _Times(NamedTuple):
    """A thread's time on a core and waiting for one, in nanoseconds, over its life so far."""

    in_child: bool
    running: int = 0
    delay: int = 0


def _numbers_in(file: str) -> list[int]:
    descriptor = os.open(file, os.O_RDONLY)
    try:
        return [int(word) for word in os.read(descriptor, 65536).split()]
    finally:
        os.close(descriptor)


def thread_times() -> dict[str, _Times]:
    """Returns the times of each thread of this process, and of the processes under it."""
    times = {}
    own = os.getpid()
    processes = [own]
    for process in processes:
        try:
            threads = os.listdir(f"/proc/{process}/task")  # noqa: PTH208
        except OSError:
            continue
        for thread in threads:
            times[thread] = _Times(process != own)
            try:
                running, delay, *_ = _numbers_in(f"/proc/{process}/task/{thread}/schedstat")
                times[thread] = _Times(process != own, running, delay)
                processes += _numbers_in(f"/proc/{process}/task/{thread}/children")
            except (OSError, ValueError):
                continue  # It has ended, or this kernel keeps no such file.
    return times


def _sleeps() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


def _usage() -> tuple[float, int]:
    """Returns the CPU time of this process and its ended children, and how often it has slept."""
    ended, sleeps = resource.getrusage(resource.RUSAGE_CHILDREN), _sleeps()
    return _cpu_clock() + ended.ru_utime + ended.ru_stime, sleeps


def _delay_within(delay: float, seconds_outside: float, cpu_seconds_outside: float) -> float:
    """Leaves out the delay of untimed work. Taken off the timed work, it would hide a sleep."""
    return max(0.0, delay - max(0.0, seconds_outside - cpu_seconds_outside))


def is_own_clock(timer: object) -> bool:
    """Whether a test's `timer=` is something other than the wall clock, frozen or not."""
    return timer not in (*_USUAL_CLOCKS, time.perf_counter, time.monotonic, time.time)


def time_round_on(timer: Callable[[], float], work: Callable[[], None]) -> Message:
    """Times a round on the test's own clock, from which no delay can be taken off."""
    wall_start, start = wall_clock(), timer()
    work()
    return {
        "type": "result",
        "seconds": max(timer() - start, _SHORTEST_SECONDS),
        "wall_seconds": max(wall_clock() - wall_start, _SHORTEST_SECONDS),
    }


def time_calls(
    turns: Callable[[], Iterable[object]],
    call: Callable[[], None],
    count: int,
    timer: Callable[[], float] | None = None,
) -> Message:
    """Times a round but for what `turns` does between its calls, on the test's own clock if any."""
    seconds = cpu_seconds = 0.0
    sleeps = 0
    clock = timer or wall_clock

    def work() -> None:
        nonlocal seconds, cpu_seconds, sleeps
        for _ in chain.from_iterable(turns() for _ in range(count)):
            sleeps_before, cpu_start, start = _sleeps(), _cpu_clock(), clock()
            call()
            seconds += clock() - start
            cpu_seconds += _cpu_clock() - cpu_start
            sleeps += _sleeps() - sleeps_before

    whole = time_round(work)
    timed = {"wall_seconds": whole["seconds"], "seconds": max(seconds, _SHORTEST_SECONDS)}
    if timer:
        return {"type": "result", **timed}
    # Reading the CPU's clock takes time, which must not look like a second thread's work.
    threads = max(1.0, whole["cpu_seconds"] / whole["seconds"])
    delay = whole["delay_seconds"]
    if sleeps:
        delay = _delay_within(delay, whole["seconds"] - seconds, whole["cpu_seconds"] - cpu_seconds)
    return {
        **whole,
        **timed,
        "cpu_seconds": min(cpu_seconds, threads * seconds),
        "delay_seconds": min(delay, max(0.0, seconds - cpu_seconds)),
    }


def time_round(work: Callable[[], None]) -> Message:
    first_cpu, first_sleeps = _usage()
    first = wall_clock()
    # The slow readings count toward neither wall nor CPU time.
    before = thread_times()
    cpu_before, sleeps_before = _usage()
    start = wall_clock()
    work()
    seconds = wall_clock() - start
    cpu_after, sleeps_after = _usage()
    in_children = delay = 0
    # A lone thread that was running all the while has no delay to look up.
    undisturbed = len(before) == 1 and sleeps_after == sleeps_before
    undisturbed = undisturbed and 0 <= cpu_after - cpu_before - seconds < _IDLE_NANOSECONDS * 1e-9
    for thread, now in () if undisturbed else thread_times().items():
        then = before.get(thread, _Times(now.in_child))
        if now.running - then.running > _IDLE_NANOSECONDS:
            delay += max(0, now.delay - then.delay)
            in_children += now.running - then.running if now.in_child else 0
    cpu_seconds, delay_seconds = cpu_after - cpu_before, delay * 1e-9
    if delay:
        outside = wall_clock() - first - seconds
        last_cpu, last_sleeps = _usage()
        # If a reading slept, or was frozen, its time off the core is not all delay.
        if last_sleeps - first_sleeps == sleeps_after - sleeps_before:
            cpu_outside = last_cpu - first_cpu - cpu_seconds
            delay_seconds = _delay_within(delay_seconds, outside, cpu_outside)
    return {
        "type": "result",
        "seconds": max(seconds, _SHORTEST_SECONDS),
        "cpu_seconds": max(0.0, cpu_seconds) + in_children * 1e-9,
        "delay_seconds": delay_seconds,
        "slept": sleeps_after != sleeps_before,
    }
