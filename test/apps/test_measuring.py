"""Real work in real processes. Planted changes are far larger than any machine's noise."""

import json
import os
import statistics
import subprocess
from pathlib import Path

import pytest

WIDE = ("--threshold", "20")


def recorded(repo, *flags, **options):
    record = repo.output / "pairs.jsonl"
    rows = repo.compare(*WIDE, "--record", record, *flags, **options)
    return rows, [json.loads(line) for line in record.read_text().splitlines()]


def test_a_slowdown_and_a_recurring_stall_are_seen_at_their_size(repo):
    repo.native()
    repo.native("slower,stall")
    rows = repo.compare(*WIDE, "-k", "steady|stall", status=1)
    assert [row["verdict"] for row in rows.values()] == ["regression"] * 2
    assert [row["change_pct"] for row in rows.values()] == pytest.approx([-50, -50], abs=10)
    assert rows["time::steady"]["results_changed"] is False


def test_other_results_for_equal_seeds_are_noted(repo):
    repo.native()
    repo.native("wrong")
    assert repo.compare(*WIDE, "-k", "steady")["time::steady"]["results_changed"] is True
    assert "results changed" in repo.printed.stdout


def test_long_rounds_are_sliced_unless_a_side_sleeps(repo):
    repo.native()
    repo.native()
    rows, pairs = recorded(repo, "-k", "long", "--budget", "1", status=2)
    assert [pair["sliced"] for pair in pairs] == [True]
    assert rows["time::long"]["head_ops"] == pytest.approx(1 / 0.12, rel=0.2)

    repo.native("sleep")
    rows, pairs = recorded(repo, "-k", "long", "--budget", "1", status=2)
    assert [pair["sliced"] for pair in pairs] == [False]
    assert rows["time::long"]["change_pct"] == pytest.approx(-50, abs=15)


def test_idle_threads_do_not_hide_a_sleep(repo):
    repo.native()
    repo.native("sleep")
    rows = repo.compare("-k", "idle_pool", "--budget", "2", "--fail-on", "never")
    assert rows["time::idle_pool"]["change_pct"] == pytest.approx(-50, abs=15)


def test_the_work_of_a_workers_lasting_child_is_no_delay(repo):
    repo.native()
    repo.native()
    rows, pairs = recorded(repo, "-k", "time::child")
    assert rows["time::child"]["head_ops"] < 1 / 0.0039
    assert statistics.median(cpu for _, cpu, _, _ in pairs[0]["head"]["rounds"]) > 0.003


def one_long_pair(repo, script, extra=""):
    """Measures a command in which ./spin computes for 200 ms."""
    repo.write(
        "spin.c",
        """#include <time.h>
        int main(void) { while (clock() < 200000) {} }""",
    )
    repo.suite("command", script, "cc spin.c -o spin")
    repo.write("rlbench.toml", (repo.path / "rlbench.toml").read_text() + extra)
    repo.commit()
    rows, (pair,) = recorded(repo, "--budget", "0.1", revisions=("HEAD",), status=2)
    assert 1 / rows["work"]["head_ops"] > 0.17
    return pair


def test_a_shell_around_a_long_command_is_not_a_second_thread(repo):
    pair = one_long_pair(repo, "./spin; true")
    assert (pair["sliced"], pair["parallel"]) == (True, False)


def test_sliced_work_in_a_child_that_nobody_waits_for_counts(repo):
    one_long_pair(repo, "mkfifo $$; (./spin; echo > $$; sleep 9) & read done < $$; rm $$")
    assert "processes still running" in repo.printed.stdout


def test_rounds_that_collide_when_they_overlap_are_kept_apart(repo):
    assert not one_long_pair(repo, "touch busy; ./spin; rm busy")["sliced"]
    assert "slice = false" in repo.printed.stdout


def test_work_that_gets_on_while_frozen_is_not_sliced(repo):
    # As a wait that spins does, it needs half the time once the sides take turns.
    pair = one_long_pair(repo, "./spin; echo >> runs; [ $(wc -l < runs) -gt 4 ] || ./spin")
    assert not pair["sliced"]


def test_a_suite_can_refuse_slicing(repo):
    assert not one_long_pair(repo, "./spin", "slice = false")["sliced"]


def test_a_threaded_benchmark_keeps_all_its_cores(repo):
    repo.native()
    repo.native()
    rows, pairs = recorded(repo, "-k", "threads", "--budget", "1", "--fail-on", "never")
    assert rows["time::threads"]["verdict"] != "failed", rows["time::threads"]["reason"]
    assert {pair["parallel"] for pair in pairs} == {True}


@pytest.mark.parametrize(("knob", "leak"), [("heavier", False), ("leak", True)])
def test_more_memory_fails_the_gate_and_is_not_carried_over(repo, knob, leak):
    repo.native()
    repo.native(knob)
    rows = repo.compare("--threshold", "60", "-k", "held|steady", status=1)
    held, steady = rows["memory::held"], rows["time::steady"]
    assert (held["verdict"], held["memory"]["verdict"]) == ("ok", "regression")
    assert held["memory"]["leak"] is leak
    assert steady["memory"]["verdict"] == "ok"
    assert steady["memory"]["head_peak_bytes"] < held["memory"]["base_peak_bytes"]


def test_the_memory_threshold_can_be_raised(repo):
    repo.native()
    repo.native("heavier")
    rows = repo.compare(*WIDE, "-k", "held", "--memory-threshold", "80%")
    assert rows["memory::held"]["memory"]["verdict"] == "ok"


def test_time_and_memory_in_child_processes_count(repo):
    one = "dd if=/dev/zero of=/dev/null bs=12M count=40 2>/dev/null"
    repo.suite("command", f"{one} & wait")
    repo.commit()
    repo.suite("command", f"({one}; {one}; {one}) & ({one}; {one}; {one}) & wait")
    repo.commit()
    row = repo.compare("--budget", "0.5", status=2)["work"]
    assert row["change_pct"] < -40
    assert row["memory"]["head_peak_bytes"] > 2 * (12 << 20) > row["memory"]["base_peak_bytes"]


def test_the_sides_alternate_in_blocks_on_one_core_with_one_seed(repo, tmp_path):
    log = tmp_path / "log"
    for side in "AB":
        fields = '/^Cpus_allowed_list/ {print side, ENVIRON["RLBENCH_SEED"], $2}'
        repo.suite(
            "command", f"sleep 0.005; awk -v side={side} '{fields}' /proc/self/status >> {log}"
        )
        repo.commit()
    _, pairs = recorded(repo, "--fail-on", "never")
    first = [line.split() for line in log.read_text().splitlines() if line.split()[1] == "1"]
    timed = first[-2 * len(pairs[0]["base"]["rounds"]) :]
    order = "".join(side for side, _, _ in timed)
    assert {order[i : i + 4] for i in range(0, len(order), 4)} == {"ABBA", "BAAB"}
    assert len(order) >= 80
    assert len({cores for _, _, cores in timed}) == 1
    assert timed[0][2].isdigit() or pairs[0]["parallel"]


def test_a_drift_that_fools_base_then_head_raises_no_alarm(repo, tmp_path):
    # Every run is slower than the one before, whichever side it is: a machine heating up.
    repo.write(
        "work.c",
        """#include <stdio.h>
        #include <time.h>
        int main(int count, char** arguments) {
          FILE* heat = fopen(arguments[1], "a");
          fputc('.', heat);
          for (clock_t end = 2000 + 10 * ftell(heat); clock() < end;) {}
        }""",
    )
    program = '"$RLBENCH_BUILD_DIR/work"'
    repo.suite("command", f"{program} {tmp_path}/heat", f"cc work.c -o {program}")
    repo.commit()
    repo.write("README", "Unrelated")
    repo.commit()
    assert repo.compare("--measure", "all", "--threshold", "10")["work"]["verdict"] == "ok"
    data = repo.read("baseline.json")["benchmarks"][0]["stats"]["data"]
    assert min(data[-20:]) > 1.3 * min(data[:20])


def test_a_recording_can_be_replayed(repo):
    repo.scripted({"a": 0.01})
    repo.scripted({"a": {"seconds": 0.01, "bias": 1.002}})
    recorded(repo)
    replay = Path(os.environ["RLBENCH_BIN_DIR"]) / "rlbench-replay"
    stored = Path(__file__).parents[1] / "fixtures" / "formats" / "recording-1.jsonl"
    for file in (repo.output / "pairs.jsonl", stored):
        result = json.loads(subprocess.check_output((replay, file)))
        flagged = {point["loss_pct"]: point["regression"] for point in result["curve"]}
        assert (flagged[0], flagged[10]) == pytest.approx((0, 1))
