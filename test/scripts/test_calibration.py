"""The calibration program: its bookkeeping, and that its targets can be missed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from calibration.methods import Outcome, Verdict
from calibration.scenarios import SCENARIOS
from calibration.targets import Tally

BUILD = Path(os.environ["RLBENCH_BIN_DIR"]).parent
OK = Verdict("work", "ok", 0, [-1, 1])
TEN = Verdict("work", "regression", -10, [-11, -9])
QUIET, ALARM = Verdict("neighbour1", "ok"), Verdict("neighbour2", "improvement")
UNDECIDED = Verdict("envs::test_parallel", "inconclusive")


@pytest.mark.parametrize(
    ("name", "condition", "verdicts", "missed"),
    [
        ("same", "idle", [OK] * 60, []),
        ("same", "idle", [OK] * 59 + [TEN], ["a false alarm"]),
        ("same", "idle", [OK, Verdict("work", "ok", memory="regression")], ["a false alarm"]),
        ("same-core", "idle", [OK, UNDECIDED], ["too many did not pass"]),
        ("same-core", "hogs", [OK, UNDECIDED], []),
        ("loss-10", "hogs", [TEN] * 19 + [OK], []),
        ("loss-10", "hogs", [TEN] * 18 + [OK] * 2, ["too few were flagged"]),
        ("loss-7", "idle", [TEN], ["too few intervals cover the loss", "the size is off"]),
        ("suite-loss-10", "hogs", [TEN] + [QUIET] * 49, []),
        ("suite-loss-10", "hogs", [TEN, ALARM] + [QUIET] * 48, ["a false alarm"]),
        ("suite-crash", "hogs", [OK, QUIET], ["too few were flagged"]),
        ("leak", "idle", [Verdict("work", "ok", memory="regression")], ["too few were flagged"]),
    ],
)
def test_targets_are_met_or_missed(name, condition, verdicts, missed):
    (scenario,) = [scenario for scenario in SCENARIOS if scenario.name == name]
    assert Tally(scenario, condition, [Outcome(verdicts, 1)]).misses() == missed


def calibrate(tmp_path, state, only="^memory.hogs"):
    arguments = ("--build", BUILD, state, "--only", only)
    env = os.environ | {
        "PYTHONPATH": str(Path(__file__).parents[2] / "scripts"),
        "RLBENCH_CACHE_DIR": str(tmp_path / "cache"),
    }
    command = (sys.executable, "-B", "-m", "calibration", *arguments)
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


def test_a_trial_runs_once_and_is_reported_again_on_resuming(tmp_path):
    if "RLBENCH_SANITIZERS:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("the calibration links the harness without sanitizers")
    first, second = (calibrate(tmp_path, tmp_path / "state") for _ in range(2))
    assert first.returncode == 0, first.stdout + first.stderr
    assert "| 30% more peak memory | rlbench | hogs | 1 of 1 |" in first.stdout
    assert "memory.hogs.00" in first.stderr
    assert (second.stdout, second.stderr) == (first.stdout, "")


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "subject").write_text("mine")
    result = calibrate(tmp_path, tmp_path)
    assert result.returncode == 2
    assert "holds other files" in result.stderr
    assert (tmp_path / "subject").read_text() == "mine"


def test_a_malformed_pattern_is_a_usage_error_and_no_missed_target(tmp_path):
    result = calibrate(tmp_path, tmp_path / "state", only="(")
    assert result.returncode == 2
    assert "'(' is not a regular expression" in result.stderr
