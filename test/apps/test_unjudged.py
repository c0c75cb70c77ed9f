"""Exit 0 means that every row was judged, or that the reason why not is no fault of head's."""

import pytest
from python_project import PYTEST, write

OTHER = "def test_other(benchmark): benchmark(sum, range(9999))"
WIDE = "--threshold=80"


def commit_pytest(repo, *revisions):
    repo.suite("pytest", PYTEST)
    for test in revisions:
        write(repo, {"test_other.py": OTHER, "test_a.py": test})
        repo.commit()


@pytest.mark.parametrize(
    ("head", "reason"),
    [
        ("import pytest\ndef test_a(benchmark): pytest.skip('not now')", "not now"),
        ("import pytest\npytest.importorskip('a_missing_package')", "a_missing_package"),
        ("def test_a(benchmark): benchmark(lambda: (i for i in range(999)))", "lazy generator"),
    ],
)
def test_an_ok_row_does_not_carry_one_that_head_keeps_from_being_judged(repo, head, reason):
    commit_pytest(repo, "def test_a(benchmark): benchmark(list, range(999))", head)
    row = repo.compare(WIDE, status=2, all_reached=False)["test_a.py::test_a"]
    assert (row["verdict"], row["stops_run"]) == ("incomparable", True)
    assert reason in row["reason"]
    assert "test_a.py::test_a" in repo.printed.stderr
    repo.rlbench("report", repo.output, "--gate", status=2)
    repo.compare(WIDE, "--accept=test_a", all_reached=False)


def test_an_undecided_row_that_looks_slower_stops_the_run(repo):
    repo.scripted({"steady": 0.01, "noisy": 0.01})
    repo.scripted({"steady": 0.01, "noisy": {"seconds": 0.015, "bias": 4}})
    assert repo.compare(status=2)["noisy"]["verdict"] == "inconclusive"


def test_the_first_benchmarks_pass_although_base_lacks_their_folder(repo):
    repo.commit()
    write(repo, {"bench/test_a.py": OTHER})
    repo.suite("pytest", f"{PYTEST} bench")
    repo.commit()
    assert [row["verdict"] for row in repo.compare().values()] == ["added"]


def test_a_script_that_head_adds_excuses_base_and_a_missing_command_does_not(repo):
    repo.suite("command", "cd tools && ./work")
    repo.write("tools/README", "")
    repo.commit()
    repo.write("tools/work", "true")
    (repo.path / "tools/work").chmod(0o755)
    repo.commit()
    assert repo.compare()["work"]["base_failed"]
    for run in ("a-mistyped-command", "true"):
        repo.suite("command", run)
        repo.commit()
    assert repo.compare(status=2)["work"]["base_unexcused"]


def test_two_commands_leave_head_nothing_to_repair(repo):
    repo.compare("--base-run=false", "--head-run=true", revisions=(), status=2)


def test_a_failed_build_of_base_needs_the_waiver(repo):
    repo.suite("command", "true", build="sh make.sh")
    for script in ("echo no compiler; exit 1", "exit 0"):
        repo.write("make.sh", script)
        repo.commit()
    repo.compare(status=2)
    assert "no compiler" in repo.printed.stderr
    assert "--accept" in repo.printed.stderr
    assert repo.compare("--accept=.")["work"]["verdict"] == "failed"


def test_a_suite_that_head_repairs_excuses_no_other(repo):
    repo.suite("pytest", PYTEST)
    with (repo.path / "rlbench.toml").open("a") as file:
        file.write("[[suite]]\nname='b'\nkind='command'\nrun='cat time'\nseconds='(.+)'\n")
    for conftest, time in (("raise SystemError", "1"), ("", "3")):
        write(repo, {"test_other.py": OTHER, "conftest.py": conftest, "time": time})
        repo.commit()
    repo.compare(status=1)
    assert repo.verdicts() == {"test_other.py::test_other": "failed", "b": "regression"}
    repo.compare("--accept=b")


def test_saved_output_of_go_that_ends_in_a_panic_fails_what_is_missing(repo):
    first = "pkg: a\nBenchmarkA \t       1\t5 ns/op\n"
    write(repo, {"old.txt": f"{first}BenchmarkB \t       1\t5 ns/op\nPASS\n"})
    write(repo, {"new.txt": f"{first}panic: broken\nexit status 2\nFAIL\ta\t0.1s\n"})
    repo.compare(revisions=("old.txt", "new.txt"), status=1)
    assert repo.verdicts() == {"a::BenchmarkA": "ok", "a::BenchmarkB": "failed"}
