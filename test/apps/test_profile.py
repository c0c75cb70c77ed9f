"""compare --profile, with the real perf."""

import ctypes
import errno
import json
import os
import platform
import shlex
import shutil
import signal
import struct
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
WORKER = shlex.quote(str(Path(os.environ["RLBENCH_BIN_DIR"]) / "profiled_worker"))
PYTHON_WORKER = shlex.join((sys.executable, "-S", "worker.py"))
PYTEST_SOURCE = """
import pytest

@pytest.fixture
def data():
    return [number * number for number in range(20 * TURNS)]

def hottest():
    for number in range(50_000):
        number * number

def planted():
    for number in range(TURNS):
        number * number

def test_work(benchmark, data):
    benchmark(lambda: (hottest(), planted()))
"""


@pytest.fixture(scope="session")
def installed_perf():
    program = os.environ.get("RLBENCH_PERF") or shutil.which("perf")
    if not program:
        pytest.skip("perf is not installed; .ci/perf installs it")
    return program


@pytest.fixture(scope="session")
def perf(installed_perf, tmp_path_factory):
    data = tmp_path_factory.mktemp("perf") / "data"
    command = (installed_perf, "record", "--no-bpf-event", "-BNe", "cpu-clock", "-o", data, "true")
    tried = subprocess.run(command, capture_output=True, text=True, check=False)
    if tried.returncode and ("paranoid setting" in tried.stderr or "No permis" in tried.stderr):
        pytest.skip("the kernel forbids sampling: see kernel.perf_event_paranoid")
    assert tried.returncode == 0, tried.stderr
    return installed_perf


def wrapped(repo, perf, script):
    """Has rlbench run some shell commands before each start of perf."""
    wrapper = repo.cache.parent / "perf"
    wrapper.write_text(f'#!/usr/bin/env bash\n{script}\nexec {shlex.quote(perf)} "$@"\n')
    wrapper.chmod(0o755)
    repo.env["RLBENCH_PERF"] = str(wrapper)


def commit_sides(repo, kind, run, head="slower"):
    for arguments in ("", head):
        repo.suite(kind, run.format(arguments))
        repo.commit()


def names_in(profile):
    return {name for stack in profile["stacks"] for name in stack["frames"]}


def seconds_in(profile, function, side):
    stacks = [stack for stack in profile["stacks"] if function in stack["frames"]]
    return sum(stack[f"{side}_seconds_per_call"] for stack in stacks)


def test_a_planted_slowdown_comes_first_in_every_report(repo, perf, github, tmp_path):
    seen = shlex.quote(str(tmp_path / "seen"))
    wrapped(repo, perf, f"env >> {seen}.perf")
    commit_sides(repo, "native", f"env >> {seen}.worker; exec {WORKER} {{}}")
    row = repo.compare("--profile", status=1, env={"MY_TOKEN": "not-for-them"})["work"]
    profile = row["profile"]
    first = profile["functions"][0]
    assert (first["name"], first["object"]) == ("planted", "profiled_worker")
    assert 4 < first["head_seconds_per_call"] / first["base_seconds_per_call"] < 12
    assert seconds_in(profile, "hottest", "head") > seconds_in(profile, "planted", "head")
    assert "set_up" not in names_in(profile)
    # The worker has no frame pointers.
    assert ["one_call", "planted"] in [stack["frames"][-2:] for stack in profile["stacks"]]
    assert "main" in names_in(profile)

    assert "\nplanted " in repo.printed.stdout
    assert repo.printed.stdout.endswith("Failed: 1 regression\n")
    assert "\nplanted " in repo.rlbench("report", repo.output).stdout
    assert "\n| `planted` |" in (repo.output / "report.md").read_text()
    assert "\n| `planted` |" in repo.rlbench("comment", repo.output, "--dry-run").stdout
    for who in ("perf", "worker"):
        variables = (tmp_path / f"seen.{who}").read_text()
        assert "PATH=" in variables
        assert "not-for-them" not in variables
        assert repo.env["GITHUB_TOKEN"] not in variables


def test_a_thread_of_a_commands_child_is_sampled_by_cycles_and_per_round(repo, perf):
    # The clock stands in for the counter, which most machines that run tests lack.
    stand_in = "--event=cpu-clock/name=cycles,period=300000/"
    wrapped(repo, perf, f'set -- "${{@/#--event=cycles/{stand_in}}}"')
    commit_sides(repo, "command", f"{WORKER} once {{}}; true")
    row = repo.compare("--profile", status=1)["work"]
    assert row["profile"]["event"] == "cycles"
    assert row["profile"]["functions"][0]["name"] == "planted"
    # It is some 6 million cycles.
    assert 0.0005 < seconds_in(row["profile"], "hottest", "head") < 0.02


def give_up_privileges():
    """Has root sample as other users do, where they may."""
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) <= 2:
        drop_capability, sys_admin, perfmon = 24, 21, 38
        for capability in (sys_admin, perfmon):
            ctypes.CDLL(None).prctl(drop_capability, ctypes.c_ulong(capability))


@pytest.mark.usefixtures("perf")
def test_python_functions_are_named_and_compared_per_item_without_privileges(repo, tmp_path):
    repo.write("worker.py", (HERE / "worker" / "profiled.py").read_text())
    commit_sides(repo, "native", f"{PYTHON_WORKER} {{}}", head="slower doubled")
    repo.env["NOTES"] = str(tmp_path / "notes")
    rows = repo.compare("--profile", status=1, preexec_fn=give_up_privileges)
    first = rows["work"]["profile"]["functions"][0]
    assert (first["name"], first["object"]) == ("Work.planted", "worker.py")
    assert "scaled to head's items" in repo.printed.stdout

    # Only the processes that are sampled pay for naming functions, and they leave nothing behind.
    notes = [line.split() for line in (tmp_path / "notes").read_text().splitlines()]
    named = [pid for pid, support in notes if support == "1"]
    assert [support for _, support in notes[:10]] == ["0"] * 10
    assert len(named) >= 10
    assert not any(Path(f"/tmp/perf-{pid}.map").exists() for pid in named)


@pytest.mark.usefixtures("perf")
def test_a_pytest_benchmark_is_sampled_without_its_fixtures(repo):
    repo.suite("pytest", f"{shlex.quote(sys.executable)} -m pytest")
    for turns in (1_000, 30_000):
        repo.write("test_work.py", PYTEST_SOURCE.replace("TURNS", str(turns)))
        repo.commit()
    (row,) = repo.compare("--profile", status=1).values()
    first = row["profile"]["functions"][0]
    assert (first["name"], first["object"]) == ("planted", "test_work.py")
    assert "data" not in names_in(row["profile"])


@pytest.mark.usefixtures("perf")
def test_a_google_benchmarks_set_up_is_taken_off(repo):
    environment = HERE / "google_benchmark/environment.yml"
    command = (HERE.parents[1] / "scripts/environment", environment)
    prefix = subprocess.check_output(command, text=True).strip()
    library = f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lbenchmark"
    source, program = HERE / "worker/profiled_google.cc", repo.cache.parent / "benchmarks"
    subprocess.check_call(("c++", "-O1", source, *library, "-o", program))
    commit_sides(repo, "google-benchmark", f"SIDE={{}} exec {shlex.quote(str(program))}")
    (row,) = repo.compare("--profile", status=1).values()
    assert row["profile"]["functions"][0]["name"] == "planted"


@pytest.fixture
def regressed(repo):
    repo.scripted({"slower": 0.04, "same": 0.04})
    repo.scripted({"slower": 0.05, "same": 0.04})
    return repo


def assert_only_warned(repo, *parts):
    result = repo.read("comparison.json")
    assert repo.verdicts() == {"slower": "regression", "same": "ok"}
    assert not result["interrupted"]
    assert [row["profile"] for row in result["benchmarks"]] == [None, None]
    for part in parts:
        assert part in result["warnings"][0]
        assert part in repo.printed.stdout


def test_without_perf_the_verdict_stands(regressed, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("git", "bash"):
        (tools / name).symlink_to(shutil.which(name))
    regressed.env |= {"PATH": str(tools), "RLBENCH_PERF": ""}
    regressed.compare("--profile", status=1)
    assert_only_warned(regressed, "perf is not on PATH", "hint: install linux-perf")
    regressed.compare("--profile", "--accept", "slower", status=0)
    assert_only_warned(regressed, "perf is not on PATH")
    regressed.compare("--profile", "-k", "same", status=0)
    assert regressed.read("comparison.json")["warnings"] == []


def forbid_sampling():
    """As container runtimes do: a filter makes perf_event_open fail with EPERM."""
    number = {"x86_64": 298, "aarch64": 241}[platform.machine()]
    steps = (
        (0x20, 0, 0, 0),  # Load the call's number.
        (0x15, 0, 1, number),
        (0x06, 0, 0, 0x00050000 | errno.EPERM),
        (0x06, 0, 0, 0x7FFF0000),  # Allow.
    )
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    libc, word = ctypes.CDLL(None), ctypes.c_ulong
    no_new_privileges, seccomp, with_filter = 38, 22, word(2)
    assert libc.prctl(no_new_privileges, word(1), word(0), word(0), word(0)) == 0
    assert libc.prctl(seccomp, with_filter, struct.pack("HP", 4, ctypes.addressof(code))) == 0


@pytest.mark.usefixtures("installed_perf")
def test_without_permission_the_verdict_stands(regressed):
    regressed.compare("--profile", status=1, preexec_fn=forbid_sampling)
    assert_only_warned(regressed, "does not let perf sample", "kernel.perf_event_paranoid=1")


def test_a_perf_that_dies_costs_only_the_profile(regressed, perf):
    # It answers the orders of its start, and so dies while the sides are running.
    dying = "for _ in 1 2; do read -r; echo ack >&3; done; read -r; echo 'out of luck' >&2; exit 3"
    wrapped(regressed, perf, f"if [[ $* == *--pid=* ]]; then {dying}; fi")
    regressed.compare("--profile", status=1)
    assert_only_warned(regressed, "slower has no profile", "status 3: out of luck", "hint: ")


def test_an_interrupt_while_profiling_keeps_the_verdict_and_the_status(regressed, perf):
    wrapped(regressed, perf, "if [[ $* == *--pid=* ]]; then kill -INT $PPID; fi")
    regressed.compare("--profile", status=1)
    assert_only_warned(regressed, "profiling was interrupted")


def test_a_job_that_is_killed_while_profiling_has_written_its_verdicts(regressed):
    wrapped(regressed, "true", "kill -KILL $PPID")
    regressed.compare("--profile", status=-signal.SIGKILL)
    assert regressed.verdicts() == {"slower": "regression", "same": "ok"}


def test_merged_shards_keep_their_profiles(repo, tmp_path):
    whole = json.loads(
        (HERE.parent / "fixtures/formats/comparison-schema-1-profile.json").read_text()
    )
    rows = whole["benchmarks"]
    for index, row in enumerate(rows, 1):
        shard = {"index": index, "count": 3, "all_fullnames": [each["fullname"] for each in rows]}
        folder = tmp_path / "shards" / str(index)
        folder.mkdir(parents=True)
        (folder / "comparison.json").write_text(
            json.dumps(whole | {"shard": shard, "benchmarks": [row]})
        )
    report = repo.rlbench("report", tmp_path / "shards", "--format", "markdown").stdout
    assert "| `envs::Cheetah::reward` | 500.0 us |" in report
    assert "Profile of `collectors::test_sync`: no function" in report


def test_saved_results_cannot_be_profiled(repo):
    saved = HERE.parent / "fixtures/formats/results-0.1.json"
    assert "needs revisions" in repo.rlbench("compare", saved, saved, "--profile", status=2).stderr
