"""Device flags and GPU timing, over a stand-in for NVIDIA's driver."""

import json
import os
import shlex
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

BIN = Path(os.environ["RLBENCH_BIN_DIR"])
MIB = 1 << 20


def with_gpus(environment, cards):
    environment.pop("CUDA_VISIBLE_DEVICES", None)
    environment |= {"LD_LIBRARY_PATH": str(BIN / "stand-in"), "STAND_IN_GPUS": cards}
    return environment


@pytest.fixture(autouse=True)
def two_cards(repo):
    with_gpus(repo.env, "Card A,Card B")
    repo.env["TOLD"] = str(repo.output.with_name("told"))


def commit_worker(repo, knobs="", build=""):
    repo.suite("native", f"KNOBS={knobs} exec {shlex.quote(str(BIN / 'gpu_worker'))}", build)
    repo.commit()


def told(repo):
    return Path(repo.env["TOLD"]).read_text()


@pytest.mark.parametrize(
    ("flags", "env", "expected"),
    [
        ("--device cuda", {"STAND_IN_GPUS": ""}, "--device cuda asks for a GPU, but none"),
        ("--num-gpus 0.1", {"STAND_IN_GPUS": ""}, "0.1 asks for a GPU, but none is usable: the dr"),
        ("--device cuda", {"CUDA_VISIBLE_DEVICES": ""}, "with CUDA_VISIBLE_DEVICES=''"),
        ("--device cuda", {"STAND_IN_GPUS": "crash"}, "asked the driver"),
        ("--num-gpus 2.5", {}, "2.5 asks for more GPUs than the 2 found: Card A, Card B"),
        ("--device cuda --num-gpus-per-worker 2", {"CUDA_VISIBLE_DEVICES": "1"}, "'1': Card B"),
        ("--device cuda --fake-gpus", {}, "--fake-gpus runs on the CPU"),
        ("--device cuda --local", {}, "--local runs on the CPU"),
        ("--device cuda --num-gpus 0", {}, "contradicts --device cuda"),
        ("--device cpu --num-gpus-per-worker 1", {}, "-per-worker contradicts --device cpu"),
        ("--device cdua", {}, "did you mean 'cuda'?"),
        ("--num-gpus -1", {}, "not a number of GPUs"),
        ("--num-gpus nan", {}, "not a number of GPUs"),
        ("--fake-gpus --num-gpus 1e30", {}, "not a number of GPUs"),
    ],
)
def test_a_request_that_cannot_be_met_ends_before_any_build(repo, flags, env, expected):
    commit_worker(repo, build='touch "$TOLD"')
    for command in ("compare", "run", "list"):
        result = repo.rlbench(command, "HEAD", *flags.split(), status=2, env=env)
        assert expected in result.stderr
        assert "hint: " in result.stderr
    assert not Path(repo.env["TOLD"]).exists()


@pytest.mark.parametrize(
    ("flags", "env", "expected"),
    [
        ("", {"CUDA_VISIBLE_DEVICES": "0"}, "cpu | cpu | visible="),
        ("--device cpu", {}, "cpu | cpu | visible="),
        ("--device cuda", {"CUDA_VISIBLE_DEVICES": "1"}, "cuda:0 | cuda:0 | visible=1"),
        ("--num-gpus 0.1", {}, "cuda:0 | cpu | visible=unset"),
        ("--num-gpus-per-worker 2", {}, "cpu | cuda:0 cuda:1 | visible=unset"),
        ("--fake-gpus --num-gpus 3", {"STAND_IN_GPUS": "crash"}, "cpu cpu cpu | cpu | visible="),
        ("--local --num-gpus 1", {"STAND_IN_GPUS": "crash"}, "cpu | cpu | local on 1 | visible="),
    ],
)
def test_the_worker_is_told_its_devices_and_sees_no_others(repo, flags, env, expected):
    commit_worker(repo)
    result = repo.rlbench("run", "-k", "told", "--budget", "0.5", *flags.split(), env=env)
    assert told(repo) == expected
    assert ("--num-gpus 1 has no effect" in result.stderr) == ("--local" in flags)


def test_a_command_is_told_too_and_each_device_has_a_build_of_its_own(repo):
    run = 'echo "$(cat "$RLBENCH_BUILD_DIR/for") $RLBENCH_DEVICES $RLBENCH_WORKER_DEVICES" >"$TOLD"'
    repo.suite("command", run, build='echo "$RLBENCH_DEVICE" >"$RLBENCH_BUILD_DIR/for"')
    repo.commit()
    for flags, expected, cached in [
        ("--device cpu", "cpu cpu cpu", False),
        ("--num-gpus 2", "cuda cuda:0,cuda:1 cpu", False),
        ("--fake-gpus --num-gpus-per-worker 2", "cpu cpu cpu,cpu", True),
        ("--device cuda", "cuda cuda:0 cuda:0", True),
    ]:
        result = repo.rlbench("run", "--budget", "0.5", *flags.split())
        assert told(repo).strip() == expected
        assert ("cached" in result.stderr) == cached


def test_only_a_run_on_a_gpu_needs_the_cuda_environment(repo):
    repo.suite("command", "true", settings='cuda_environment = "missing.yml"')
    repo.commit()
    assert repo.rlbench("list").stdout == "work\n"
    assert "'missing.yml'" in repo.rlbench("list", "--device", "cuda", status=2).stderr


def test_a_worker_that_would_ignore_its_devices_ends_the_run(repo):
    commit_worker(repo, "no-kernels")
    commit_worker(repo)
    error = repo.rlbench("compare", "HEAD~1", "HEAD", "--device", "cuda", status=2).stderr
    assert "suite 'work' in 'HEAD~1'" in error
    assert "built without CUDA kernels" in error
    commit_worker(repo, "old-driver")
    assert "GPU: the driver is too old" in repo.rlbench("run", "--device", "cuda", status=2).stderr
    assert "gpu::loop" in repo.rlbench("list").stdout
    repo.scripted({"old": 0.01})
    assert "without CUDA" in repo.rlbench("run", "--num-gpus", "0.1", status=2).stderr
    assert "too old" in repo.rlbench("run", "--local", status=2).stderr


def test_queued_work_is_paid_for_and_the_card_is_recorded(repo):
    commit_worker(repo)
    commit_worker(repo, "slower")
    rows = repo.compare("--device", "cuda", "--num-gpus-per-worker", "2", status=1)
    loop = rows["gpu::loop"]
    assert loop["verdict"] == "regression"
    assert loop["head_ops"] <= 1000 / 8
    assert loop["memory"]["base_peak_device_bytes"] == 40 * MIB
    assert loop["memory"]["head_peak_device_bytes"] == 60 * MIB
    assert rows["gpu::oblivious"]["verdict"] == "incomparable"
    assert "does not use the GPU" in rows["gpu::oblivious"]["reason"]
    extra = repo.read("contender.json")["benchmarks"][0]["extra_info"]
    assert extra["peak_device_bytes"] == 60 * MIB
    for record in (extra, repo.read("comparison.json")):
        assert (record["device"], record["gpu"]) == ("cuda", "Card A, Card B")
        assert record["gpu_driver"].endswith("CUDA 13.2")
        assert record["device_placement"] == "driver on cuda:0, workers on cuda:0+cuda:1"
    assert repo.read("metadata.json")["device"] == "cuda"
    assert "The GPU was Card A, Card B" in repo.printed.stdout


def test_a_fault_on_the_gpu_fails_the_benchmark(repo):
    commit_worker(repo, "fault")
    result = repo.rlbench("run", "-k", "loop", "--device", "cuda", status=1)
    assert "illegal memory access" in result.stderr


def test_saved_results_from_other_devices_are_incomparable(repo):
    commit_worker(repo)

    def save(name, *flags, card="0"):
        arguments = ("run", "-k", "told", "--budget", "0.5", "--json", name, *flags)
        repo.rlbench(*arguments, env={"CUDA_VISIBLE_DEVICES": card})
        return name

    def reason(*files, status=2):
        rows = repo.compare("--fail-on", "never", revisions=files, status=status)
        assert (rows["gpu::told"]["verdict"] == "incomparable") == (status == 2)
        return rows["gpu::told"]["reason"]

    cpu, first = save("cpu.json"), save("a.json", "--device", "cuda")
    second = save("b.json", "--device", "cuda", card="1")
    assert reason(cpu, first) == "base ran on cpu and head on cuda"
    assert reason(first, second) == "base ran on Card A and head on Card B"
    assert reason(cpu, save("local.json", "--local")).endswith("workers on cpu, local")
    repo.write("later.json", (repo.path / first).read_text().replace("CUDA 13.2", "CUDA 14.0"))
    assert reason(first, "later.json", status=0) is None
    assert "different GPU drivers" in repo.printed.stdout


@contextmanager
def kernel_benchmark(knobs=""):
    """Yields a function that gives the answer to a request, and how long it took to come."""
    ours, theirs = socket.socketpair()
    ours.settimeout(60)
    own = {"KNOBS": knobs, "RLBENCH_PROTOCOL_FD": str(theirs.fileno())}
    env = with_gpus(dict(os.environ), "Card A") | own
    with theirs:
        process = subprocess.Popen([BIN / "gpu_worker"], env=env, pass_fds=[theirs.fileno()])
    with process, ours, ours.makefile() as lines:

        def ask(**request):
            start = time.monotonic()
            ours.sendall(json.dumps(request).encode() + b"\n")
            return json.loads(lines.readline()), time.monotonic() - start

        assert "cuda" in json.loads(lines.readline())["capabilities"]
        yield ask


SETUP = {"type": "setup", "fullname": "gpu::kernel", "devices": ["cuda:0"]}


def test_a_worker_answers_only_once_its_gpu_is_idle():
    with kernel_benchmark() as ask:
        ready, seconds = ask(**SETUP)
        assert ready["offloads"]
        assert seconds >= 0.3
        assert ask(type="prepare")[1] >= 0.2
        result, seconds = ask(type="round")
        assert seconds >= 0.02
        assert result["peak_device_bytes"] == 15 * MIB


def test_events_time_the_device_and_not_the_wait_for_it():
    with kernel_benchmark("slow-host") as ask:
        ask(**SETUP)
        assert 0.0199 < ask(type="round")[0]["seconds"] < 0.5
