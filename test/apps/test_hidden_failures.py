"""A crash is a failure in every form that it can take."""

import json

import pytest
from python_project import PYTEST, write

QUICK = "def test_it(benchmark): benchmark.pedantic(sum, (range(9999),), rounds=2, setup=int)"


@pytest.mark.parametrize("run", ["sh w.sh | cat", "sh w.sh\ntrue"])
def test_a_command_stops_at_the_first_step_that_fails(repo, run):
    repo.write("w.sh", "exit 3")
    repo.suite("command", run)
    repo.commit()
    assert "exited with status 3" in repo.rlbench("run", status=1).stderr


def test_what_crashed_is_failed_when_saved_results_are_compared(repo):
    repo.scripted({"a": 0.01, "b": 0.01})
    repo.rlbench("run", "--json", "../old.json")
    repo.scripted({"a": 0, "b": 0.01})
    repo.rlbench("run", "--json", "../new.json", status=1)
    repo.compare(revisions=("../old.json", "../new.json"), status=1)
    assert repo.verdicts() == {"a": "failed", "b": "ok"}
    assert json.loads((repo.path / "../new.json").read_text())["unmeasured"]["a"]["failed"]


def test_a_folder_without_a_verdict_keeps_the_gate_shut(repo):
    repo.scripted({"a": 0.01})
    repo.rlbench("compare", "HEAD", "--output", repo.output / "cpu")
    repo.rlbench("report", repo.output, "--gate")
    repo.rlbench("compare", "no-such-branch", "--output", repo.output / "gpu", status=2)
    assert "'gpu' left no verdict" in repo.rlbench("report", repo.output, "--gate", status=2).stdout


def test_a_file_that_one_side_cannot_collect_costs_only_its_own_benchmarks(repo):
    repo.suite("pytest", PYTEST)
    write(repo, {"test_mended.py": "import a_typo", "test_broken.py": QUICK})
    repo.commit()
    write(repo, {"test_mended.py": QUICK, "test_broken.py": "import a_typo"})
    repo.commit()
    rows = repo.compare(status=1)
    assert {name: (row["base_failed"], row["head_failed"]) for name, row in rows.items()} == {
        "test_mended.py::test_it": (True, False),
        "test_broken.py::test_it": (False, True),
    }
    assert "a_typo" in rows["test_broken.py::test_it"]["reason"]


def test_the_first_line_names_what_is_left_undecided(repo):
    repo.scripted({"a": 0.01, "b": {"seconds": 0.01, "items": 1, "unit": "frames"}})
    repo.scripted({"a": 0.01, "b": {"seconds": 0.01, "items": 2, "unit": "episodes"}})
    repo.compare(status=2)
    first_line = (repo.output / "report.md").read_text().partition("\n")[0]
    assert first_line == "### Not decided: 1 incomparable, 1 ok · leaves undecided `b`"
    repo.compare("--fail-on", "incomparable", status=1)
