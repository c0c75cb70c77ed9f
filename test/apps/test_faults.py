"""Benchmarks that misbehave, signals, and disks that fill."""

import json
import os
import resource
import shlex
import signal
import time
from pathlib import Path

import pytest

FLAGS = ("--threshold", "50", "-k", "fault|steady")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def states_of_processes_in(folder):
    states = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink().is_relative_to(folder):
                states.append((process / "stat").read_text().rpartition(")")[2].split()[0])
        except OSError:
            continue
    return states


@pytest.mark.parametrize(
    ("knob", "reason"),
    [
        ("crash", "SIGABRT"),
        ("killed", "memory runs out"),
        ("throw", "the simulation diverged"),
        ("hang", "timed out"),
        ("flood", "flooded its output"),
        ("teardown", "the lock was still held"),
        ("forget", "without calling measure"),
    ],
)
def test_a_fault_on_head_fails_the_gate_and_the_rest_is_still_judged(repo, knob, reason):
    repo.native()
    repo.native(knob)
    timeout = "2" if knob == "hang" else "100"
    row = repo.compare(*FLAGS, "--timeout", timeout, "--accept", "fault", status=1)["fault::maybe"]
    assert repo.verdicts() == {"fault::maybe": "failed", "time::steady": "ok"}
    assert reason in row["reason"]
    assert (row["base_failed"], row["head_failed"]) == (False, True)
    assert knob in ("flood", "forget") or "last words" in repo.printed.stdout
    assert max(file.stat().st_size for file in repo.output.iterdir()) < 1 << 20
    assert states_of_processes_in(repo.cache) == []


def test_a_fault_on_base_alone_passes_but_does_not_hide_one_on_head(repo):
    repo.native("crash")
    repo.native()
    row = repo.compare("-k", "fault")["fault::maybe"]
    assert (row["verdict"], row["base_failed"], row["head_failed"]) == ("failed", True, False)
    repo.native("throw")
    row = repo.compare("-k", "fault", revisions=("HEAD~2", "HEAD"), status=1)["fault::maybe"]
    assert (row["base_failed"], row["head_failed"]) == (True, True)


def test_a_run_in_which_all_fail_leaves_no_older_results(repo, tmp_path):
    repo.native("crash")
    saved = tmp_path / "run.json"
    saved.write_text('{"benchmarks": ["older"]}')
    repo.rlbench("run", "-k", "fault", "--json", saved, status=1)
    assert json.loads(saved.read_text())["benchmarks"] == []


def test_a_new_benchmark_that_fails_fails_the_gate(repo):
    repo.scripted({"a": 0.01})
    repo.scripted({"a": 0.01, "new": 0})
    assert repo.compare(status=1)["new"]["verdict"] == "failed"


def test_prints_that_look_like_results_are_not_results(repo):
    repo.native()
    repo.commit()
    row = repo.compare("--threshold", "50", "-k", "fault")["fault::maybe"]
    assert row["head_ops"] < 10_000
    assert "last words" not in repo.printed.stdout + repo.printed.stderr


def test_a_skip_is_shown_and_a_run_of_nothing_but_skips_judges_nothing(repo):
    repo.native()
    repo.native("skip")
    row = repo.compare(*FLAGS, status=2)["fault::maybe"]
    assert (row["verdict"], row["reason"]) == ("incomparable", "skipped on head: no such device")
    repo.compare("-k", "fault", revisions=("HEAD", "HEAD"), status=2)


def test_a_timeout_ends_grandchildren_and_daemons(repo):
    repo.suite("command", "true")
    repo.commit()
    repo.suite("command", "(setsid sleep 1000 &); sh -c 'sleep 1000 & wait'; true")
    repo.commit()
    assert "timed out" in repo.compare("--timeout", "1", status=1)["work"]["reason"]
    assert states_of_processes_in(repo.cache) == []


def start_with_frozen_grandchildren(repo):
    """A comparison that hangs in the first round of its seventh pair, after two observed ones."""
    worker = shlex.quote(str(Path(os.environ["RLBENCH_BIN_DIR"]) / "example_worker"))
    count = shlex.quote(str(repo.cache.parent / "count"))
    hang_in_the_end = f"echo >> {count}; [ $(wc -l < {count}) -lt 19 ] || export KNOBS=stuck"
    # The worker starts only once the grandchild exists, or a freeze could come first.
    family = f"""sh -c 'sleep 1000 & : > "$0"; wait' {count}.$$ 3>&- &"""
    wait = f"until [ -e {count}.$$ ]; do :; done"
    repo.suite("native", f"{family} {wait}; {hang_in_the_end}; exec {worker}")
    with (repo.path / "rlbench.toml").open("a") as file:
        file.write("isolate = true\n")
    repo.commit()
    repo.commit()
    process = repo.start("compare", "HEAD~1", "HEAD", *FLAGS, "--output", repo.output)
    eventually(lambda: any(repo.cache.glob("builds/*/src/stuck")))
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_keeps_what_was_measured_and_leaves_no_process(repo, number):
    process = start_with_frozen_grandchildren(repo)
    assert states_of_processes_in(repo.cache).count("T") == 3
    process.send_signal(number)
    stdout, _ = process.communicate()
    assert process.returncode == 130
    assert states_of_processes_in(repo.cache) == []
    assert "Interrupted" in stdout
    assert repo.read("comparison.json")["passed"] is False
    assert [row["pairs"] for row in repo.rows().values()] == [3, 3]
    assert len(repo.read("contender.json")["benchmarks"]) == 2


def test_after_sigkill_nothing_stays_frozen_and_the_next_run_works(repo):
    process = start_with_frozen_grandchildren(repo)
    assert states_of_processes_in(repo.cache).count("T") == 3
    process.kill()
    process.communicate()
    eventually(lambda: states_of_processes_in(repo.cache) == [])
    (repo.cache.parent / "count").unlink()
    assert repo.compare("--threshold", "50", "-k", "steady")["time::steady"]["verdict"] == "ok"


def test_a_full_disk_leaves_no_half_file_and_the_verdict_is_still_shown(repo):
    repo.scripted(dict.fromkeys("abcdefghi", 0.02))
    repo.commit()
    repo.compare()
    before = (repo.output / "baseline.json").read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2,) * 2)

    result = repo.rlbench(
        "compare", "HEAD~1", "HEAD", "--output", repo.output, status=2, preexec_fn=limit
    )
    assert "cannot write" in result.stderr
    assert "9 ok" in result.stdout
    assert (repo.output / "baseline.json").read_bytes() == before
    assert not list(repo.output.glob("*.tmp"))


def test_tokens_reach_neither_builds_nor_benchmarks(repo):
    repo.suite("command", "env; false", build='env > "$RLBENCH_BUILD_DIR/env"')
    repo.commit()
    env = {"GITHUB_TOKEN": "hunter2", "ZZ_TOKEN": "hunter2", "ZZ_PLAIN": "visible"}
    repo.compare(revisions=("HEAD",), env=env, status=1)
    (built,) = repo.cache.glob("builds/*/build/env")
    assert "visible" in built.read_text()
    assert "hunter2" not in built.read_text()
    repo.suite("command", 'echo "[$GITHUB_TOKEN$ZZ_TOKEN$ZZ_PLAIN]"; false')
    assert repo.compare(revisions=("HEAD",), env=env, status=1)["work"]["output"] == "[visible]\n"
