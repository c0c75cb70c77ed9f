"""The worker programs, driven through their protocol."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

BIN = Path(os.environ["RLBENCH_BIN_DIR"])
FRAMES = {
    "envs::test_simple": 1000,
    "envs::test_transformed": 1000,
    "envs::test_serial": 3000,
    "envs::test_parallel": 3000,
    "collectors::test_single": 100,
    "collectors::test_sync": 100,
    "collectors::test_async": 1000,
}

pytestmark = pytest.mark.skipif(
    not (BIN / "rlbench-workloads").exists(), reason="built without the workloads"
)


@contextmanager
def worker(program="rlbench-workloads"):
    ours, theirs = socket.socketpair()
    ours.settimeout(120)
    with theirs:
        process = subprocess.Popen(
            [BIN / program],
            env={**os.environ, "RLBENCH_PROTOCOL_FD": str(theirs.fileno())},
            pass_fds=[theirs.fileno()],
        )
    try:
        with ours, ours.makefile() as lines:

            def ask(**request):
                ours.sendall(json.dumps(request).encode() + b"\n")
                return json.loads(lines.readline())

            assert json.loads(lines.readline())["type"] == "hello"
            yield ask
        assert process.wait(120) == 0
    finally:
        process.kill()
        process.wait()


def digests(fullname, seed, rounds=1):
    with worker() as ask:
        ask(type="setup", fullname=fullname, seed=seed)
        return [ask(type="round", digest=True)["digest"] for _ in range(rounds)]


def test_the_worker_lists_the_seven_benchmarks():
    with worker() as ask:
        listed = [entry["fullname"] for entry in ask(type="list")["benchmarks"]]
    assert sorted(listed) == sorted(FRAMES)


@pytest.mark.parametrize(
    ("program", "fullname", "frames"),
    [("rlbench-workloads", *entry) for entry in FRAMES.items()]
    + [("rlbench-bare", "bare::test_simple", 1000)],
)
def test_a_benchmark_reports_its_frames_runs_and_shuts_down(program, fullname, frames):
    with worker(program) as ask:
        ready = ask(type="setup", fullname=fullname, seed=1)
        assert (ready["items"], ready["item_unit"]) == (frames, "frames")
        assert ask(type="round", iterations=2)["type"] == "result"


@pytest.mark.parametrize("fullname", [name for name in FRAMES if name != "collectors::test_async"])
def test_the_seed_alone_decides_what_each_round_computes(fullname):
    first, second = digests(fullname, seed=1, rounds=2)
    assert first == second
    assert digests(fullname, seed=1) == [first]
    assert digests(fullname, seed=2) != [first]


def test_the_serial_and_parallel_benchmarks_compute_the_same():
    assert digests("envs::test_serial", seed=3) == digests("envs::test_parallel", seed=3)
