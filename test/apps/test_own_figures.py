"""Commands that report their own figures, and two commands that are compared without git."""

import re
import shutil

import pytest
from python_project import PYTEST, ROOT, write


def commit_outputs(repo, setting, *outputs):
    repo.suite("command", "cat output")
    with (repo.path / "rlbench.toml").open("a") as file:
        file.write(setting + "\n")
    for output in outputs:
        repo.write("output", output)
        repo.commit()


def test_the_last_rate_that_a_script_prints_is_its_speed(repo):
    commit_outputs(repo, r"rate = 'SPS: (\S+)'", "SPS: 5\r\nSPS: 1,000\r\n", "SPS: 5\nSPS: 3e2\n")
    row = repo.compare(status=1)["work"]
    assert (row["verdict"], row["change_pct"]) == ("regression", pytest.approx(-70))


def test_a_group_called_name_yields_several_benchmarks(repo):
    commit_outputs(
        repo, r"seconds = '(?<name>\w+) took (\S+)'", "a took 1\nb took 1\n", "a took 1\nb took 2\n"
    )
    rows = repo.compare(status=1)
    assert [(row["name"], row["verdict"]) for row in rows.values()] == [
        ("a", "ok"),
        ("b", "regression"),
    ]


def test_a_figure_in_another_unit_is_no_improvement(repo):
    commit_outputs(repo, r"seconds = 'best: (\S+)'", "best: 500 usec\n", "best: 1.5 msec\n")
    row = repo.compare(status=2)["work"]
    assert row["verdict"] == "incomparable"
    assert "'usec' to 'msec'" in row["reason"]


def test_a_figure_that_cannot_be_read_does_not_excuse_base(repo):
    commit_outputs(repo, r"rate = 'SPS: (\d+)'", "SPS: 1,230\n", "SPS: 410\n")
    assert "takes only '1'" in repo.compare(status=2)["work"]["reason"]


def test_the_manuals_pattern_reads_nanobench_in_each_layout(repo):
    (setting,) = re.findall(r"(?m)^rate = '.*<name>.*'$", (ROOT / "docs/suites.md").read_text())
    relative = "| 100.0% | 100.00 | 10,000,000.00 | 0.4% | 0.02 | `parse`\n"
    unstable = "| 400.00 | 2,500,000.00 | 7.1% | 0.02 | :wavy_dash: `parse` (Increase `it`)\n"
    commit_outputs(repo, setting, relative, unstable)
    assert repo.compare(status=1)["work::parse"]["change_pct"] == pytest.approx(-75)


@pytest.mark.parametrize("output", ["no figure here", "SPS: 0", "SPS: -3", "SPS: nan", "SPS: fast"])
def test_a_missing_or_senseless_figure_fails_with_the_output(repo, output):
    commit_outputs(repo, r"rate = 'SPS: (\S+)'", "SPS: 9\n", output + "\n")
    assert repo.compare(status=1)["work"]["verdict"] == "failed"
    assert f"| {output}" in repo.printed.stdout


@pytest.mark.parametrize(
    "setting", ["rate = 'no group'", "rate = '('", "rate = '(a)'\nseconds = '(b)'"]
)
def test_a_pattern_that_cannot_work_is_refused(repo, setting):
    commit_outputs(repo, setting, "")
    assert "rlbench.toml" in repo.rlbench("list", status=2).stderr


def test_two_commands_need_no_git(repo):
    shutil.rmtree(repo.path / ".git")
    (row,) = repo.compare(
        "--base-run=sleep 0.001", "--head-run=sleep 0.02", revisions=(), status=1
    ).values()
    assert row["verdict"] == "regression"


def test_one_pytest_suite_under_two_commands(repo):
    test = "import os, time\ndef test_a(benchmark): benchmark(time.sleep, float(os.environ['NAP']))"
    write(repo, {"test_a.py": test})
    flags = (f"--base-run=NAP=0.001 {PYTEST}", f"--head-run=NAP=0.01 {PYTEST}", "--kind=pytest")
    assert (
        repo.compare(*flags, revisions=(), status=1)["test_a.py::test_a"]["verdict"] == "regression"
    )


@pytest.mark.parametrize(
    "flags", [("--base-run=a",), ("--base-run=a", "--head-run=b", "HEAD"), ("--kind=pytest",)]
)
def test_half_of_two_commands_is_refused(repo, flags):
    assert "-run" in repo.rlbench("compare", *flags, status=2).stderr
