"""The peer benchmark, without the peers: its sides, arithmetic and tidiness, never its speed."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from side_by_side import report
from side_by_side.figures import Growth, Ratio, is_met
from side_by_side.rows import ROWS, Side
from side_by_side.track import Notes, Track, calls_per_turn
from side_by_side.worker import SideError, started

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ["RLBENCH_BIN_DIR"])
ROW = {row.name: row for row in ROWS}
CORES = sorted(os.sched_getaffinity(0))[:2]
DRIVER = (sys.executable, "-B", "-m", "side_by_side", "--programs", BIN)
ONCE = ("--sets", "1", "--rounds", "1")

needs_workloads = pytest.mark.skipif(
    not (BIN / "rlbench-workloads").exists(), reason="built without the workloads"
)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "scripts"))
    return folder


def run(*command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def cells(text, first):
    (line,) = [line for line in text.splitlines() if line.startswith(f"| {first} |")]
    return [cell.strip() for cell in line.split("|")[1:-1]]


def test_a_ratio_is_the_median_over_sets_of_the_median_of_adjacent_rounds():
    sets = [[(1, 1), (4, 2), (90, 3)], [(3, 1)], [(1, 2)]]
    cost = Ratio(ROW["bare.simple"], "time", sets)
    assert (cost.per_set, cost.value, cost.costs) == ([2, 3, 0.5], 2, (3, 2))
    assert Ratio(ROW["torchrl.gae"], "time", sets).per_set == [0.5, 1 / 3, 2]


@pytest.mark.parametrize(
    ("figure", "met"),
    [
        (Ratio(ROW["bare.simple"], "time", [[(84, 100)]]), True),
        (Ratio(ROW["bare.simple"], "time", [[(86, 100)]]), False),
        (Ratio(ROW["torchrl.simple"], "time", [[(1, 40)]]), True),
        (Ratio(ROW["torchrl.simple"], "time", [[(1, 39)]]), False),
        (Ratio(ROW["scaling.fill"], "memory", [[(12, 1)]]), True),
        (Ratio(ROW["scaling.fill"], "memory", [[(13, 1)]]), False),
        (Growth(ROW["growth.requires_grad"], 1000, 1009), True),
        (Growth(ROW["growth.requires_grad"], 1000, 1011), False),
    ],
)
def test_a_target_is_met_or_missed_and_the_table_says_which(figure, met):
    assert is_met(figure) == met
    table = report.render([figure], Notes(), cores=2)
    assert cells(table, figure.row.name)[-1] == ("yes" if met else "**no**")


def test_the_faster_side_gets_as_long_a_turn_within_bounds():
    assert calls_per_turn([0.002, 0.2], shortest=0.01) == [100, 1]
    assert calls_per_turn([0.001, 0.002], shortest=0.01) == [10, 5]
    assert calls_per_turn([0.01, 3], shortest=0.01) == [50, 1]


def test_a_peer_serves_its_fastest_variant(tmp_path):
    script = f"""
import pathlib, time
from side_by_side.peer import *
last = pathlib.Path({str(tmp_path / "last")!r})
def variant(name, seconds):
    return Variant(lambda: time.sleep(seconds), lambda: last.write_text(name))
naps = dict(slow=0.1, quick=0.001, slower=0.15)
serve(dict(nap=lambda seed: Benchmark(seed, {{k: variant(k, s) for k, s in naps.items()}})), dict)
"""
    with started([sys.executable, "-B", "-c", script], "nap", 7, CORES) as worker:
        assert (worker.items, len(worker.ready["variants"])) == (7, 3)
        assert worker.time(2) >= 0.001
        assert (tmp_path / "last").read_text() == "quick"
        notes = Notes(variants={"row": worker.ready["variants"]})
    assert cells(report.render([], notes, cores=2), "row")[1] == "quick"


def digest(side, seed):
    with started([str(BIN / side.server)], side.fullname, seed, CORES) as worker:
        return worker.items, worker.digest()


@needs_workloads
@pytest.mark.parametrize("name", [name for name in ROW if name.startswith("bare.")])
def test_bare_mujoco_ends_in_the_very_state_of_the_workload(name):
    ours, bare = ROW[name].sides
    assert digest(ours, seed=5) == digest(bare, seed=5) != digest(bare, seed=6)


@needs_workloads
@pytest.mark.parametrize(
    ("yardstick", "complaint"),
    [("bare::test_transformed", "same state"), ("bare::test_single", "1000 items, one 100")],
)
def test_a_yardstick_that_does_other_work_is_refused(yardstick, complaint):
    race = replace(ROW["bare.simple"], yardstick=Side("rlbench-bare", yardstick), sets=1, rounds=1)
    with pytest.raises(SideError, match=complaint):
        Track(BIN, None, CORES).run(race)


@needs_workloads
def test_the_programs_serve_every_side_that_a_row_names():
    for side in {side for row in ROWS for side in row.sides if not side.is_peer}:
        with started([str(BIN / side.server)], side.fullname, 1, CORES) as worker:
            assert worker.items > 1


@needs_workloads
def test_ten_times_the_size_is_compared_by_whole_calls_and_by_memory():
    race = replace(ROW["scaling.fill"], sets=1, rounds=1)
    seconds, memory = Track(BIN, None, CORES).run(race)
    assert (seconds.quantity, memory.quantity) == ("time", "memory")
    pictures = 15_000 * 3 * 32 * 32
    assert memory.costs[0] > 10 * pictures > memory.costs[1] > pictures


@needs_workloads
def test_a_run_prints_its_rows_and_exits_by_their_targets(scratch):
    result = run(*DRIVER, "--only", r"bare\.si", *ONCE)
    rows = [cells(result.stdout, name) for name in ("bare.simple", "bare.single")]
    assert "bare.serial" not in result.stdout
    assert [row[7] for row in rows] == ["at most 0.85", "at most 1.1"]
    for _, _, ours, _, theirs, ratio, spread, _, _ in rows:
        seconds = [
            float(number) * {"ms": 1e-3, "µs": 1e-6}[unit]
            for number, unit in (ours.split(), theirs.split())
        ]
        assert float(ratio) == pytest.approx(seconds[0] / seconds[1], rel=0.02)
        assert spread == f"{ratio} to {ratio}"
    assert result.returncode == any(row[-1] != "yes" for row in rows)
    for program in ("`rlbench-workloads`", "`rlbench-bare`"):
        pin = f"- mujoco=={cells(result.stdout, program)[1]}\n"
        assert pin in (ROOT / "environment.yml").read_text()
    assert "Hardware: " in result.stdout
    assert not list(scratch.iterdir())


@needs_workloads
@pytest.mark.skipif(len(CORES) < 2, reason="needs two cores")
def test_a_side_that_fails_is_explained_and_loses_no_other_row():
    result = run(*DRIVER, "--only", "envpool|bare.single", "--python", sys.executable, *ONCE)
    assert result.returncode == 2
    assert "No module named 'envpool'" in result.stderr
    assert cells(result.stdout, "bare.single")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("--only", "nothing"), "the rows are bare.simple"),
        (("--only", "("), "not a regular expression"),
        (("--rounds", "0"), "not a whole number above 0"),
        (("--only", "bare.single", "--programs", "absent"), "cannot start"),
    ],
)
def test_bad_arguments_are_explained(arguments, complaint):
    result = run(*DRIVER, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert complaint in result.stderr


def states_of_children(parent):
    states = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, its_parent = stat.read_text().rpartition(") ")[2].split()[:2]
            if int(its_parent) == parent:
                states[stat] = state
    return states


def has_ended(stat):
    try:
        return ") Z " in stat.read_text()
    except OSError:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


@needs_workloads
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_idle_side_is_frozen_and_none_outlives_the_driver(scratch, ending):
    def both_sides_with_one_frozen():
        states = states_of_children(driver.pid)
        return len(states) == 2 and "T" in states.values() and states

    driver = subprocess.Popen(
        [*DRIVER, "--only", "bare.simple", "--rounds", "100000"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        sides = wait_until(both_sides_with_one_frozen)
        driver.send_signal(ending)
        status = driver.wait(60)
    finally:
        driver.kill()
    wait_until(lambda: all(map(has_ended, sides)))
    if ending != signal.SIGKILL:
        assert (status, list(scratch.iterdir())) == (130, [])


def test_only_what_the_chosen_rows_use_is_built():
    def needs(*arguments):
        return run(*DRIVER[:-2], "--needs", *arguments).stdout.split()

    assert needs("--only", "threads") == ["rlbench-workloads"]
    assert needs("--only", "envpool") == ["peers", "rlbench-scaling"]
    assert needs("--only", "envpool", "--python", "mine") == ["rlbench-scaling"]


def test_the_launcher_installs_the_peers_once_and_only_for_a_row_that_needs_them(tmp_path):
    installs = tmp_path / "installs"

    def launch(only):
        return run(
            *(ROOT / "scripts/peers", "--programs", tmp_path, "--only", only),
            PATH=f"{ROOT}/test/scripts/installer:{os.environ['PATH']}",
            RLBENCH_CACHE_DIR=str(tmp_path / "cache"),
            INSTALLS=str(installs),
        )

    assert "rlbench-workloads" in launch("bare.single").stderr
    assert len(installs.read_text().split()) == 1
    launch("envpool")
    result = launch("envpool")
    assert len(installs.read_text().split()) == 2
    # The stand-in installer makes no Python.
    if len(CORES) > 1:
        assert f"cannot start '{tmp_path}/cache/envs/" in result.stderr
