"""The Python worker's stopwatch, on a core that another program competes for."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

WORKER = Path(__file__).resolve().parents[3] / "lib/python/worker"
PROBE = """
import time
from rlbench_python import stopwatch

def compute():
    end = time.thread_time() + 0.02
    while time.thread_time() < end: pass
def nap(): time.sleep(0.005)
def turns():
    compute()
    yield
def slow_reading(read=stopwatch.thread_times):
    times = read()
    compute()
    return times

{}
print(result["seconds"] - result["delay_seconds"])
"""


def on_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def net_seconds(lines):
    with subprocess.Popen(("sh", "-c", "while :; do :; done"), preexec_fn=on_one_core) as hog:
        try:
            command = (sys.executable, "-B", "-c", PROBE.format(lines))
            return float(subprocess.check_output(command, cwd=WORKER, preexec_fn=on_one_core))
        finally:
            hog.kill()


@pytest.mark.parametrize(
    "lines",
    [
        "result = stopwatch.time_calls(turns, nap, 1)",
        "stopwatch.thread_times = slow_reading\nresult = stopwatch.time_round(nap)",
    ],
    ids=["set-up", "reading"],
)
def test_waiting_for_a_core_outside_the_calls_does_not_hide_their_sleep(lines):
    assert net_seconds(lines) > 0.004


def test_waiting_for_a_core_inside_the_calls_is_taken_off():
    assert net_seconds("result = stopwatch.time_round(lambda: (compute(), nap()))") < 0.035
