"""Both sides run one revision's benchmarks."""

import json

import pytest
from actions_runner import Runner
from test_bisect import WORKER
from test_workflows import SINGLE

# A benchmark's time is the product of what the code takes and how often the benchmark calls it.
BUILD = 'echo "a $(($(cat code) * $(cat bench/calls)))e-3" > times'


def commit(repo, code, calls, paths=None, **commands):
    repo.write("code", str(code))
    repo.write("bench/calls", str(calls))
    repo.suite("native", **{"run": WORKER, "build": BUILD} | commands)
    if paths is not None:
        with (repo.path / "rlbench.toml").open("a") as config:
            config.write(f"benchmarks = {json.dumps(paths)}\n")
    return repo.commit()


@pytest.mark.parametrize(("side", "base_ops"), [("base", 250), ("head", 500)])
def test_a_lighter_benchmark_hides_no_loss_though_base_lacks_the_key(repo, side, base_ops):
    commit(repo, code=2, calls=2)
    commit(repo, code=4, calls=1, paths=["./bench/"])
    assert repo.compare(all_reached=False)["a"]["verdict"] == "ok"
    row = repo.compare("--benchmarks-from", side, status=1)["a"]
    assert (row["base_ops"], row["change_pct"]) == pytest.approx((base_ops, -50))
    report = (repo.output / "report.md").read_text()
    assert f"{side}'s benchmarks (bench) ran on each" in repo.printed.stdout
    assert "ran on each" in report
    assert f"--benchmarks-from {side}" in report
    assert "the same code" not in report


def test_uncommitted_benchmarks_run_on_base_and_builds_are_shared_where_files_are_equal(repo):
    commit(repo, code=2, calls=2, paths=["bench"])
    repo.write("bench/calls", "4")
    row = repo.compare("--benchmarks-from=head", revisions=("HEAD",))["a"]
    assert (row["base_ops"], row["head_ops"]) == pytest.approx((125, 125))
    assert "both ran the same code" in repo.printed.stdout
    assert len(list(repo.cache.glob("builds/*/src"))) == 1


def test_a_pytest_suite_needs_no_key(repo):
    repo.write("bench/test_a.py", "def test_old(benchmark):\n    benchmark(int)\n")
    repo.suite("pytest", "pytest -q bench/")
    repo.commit()
    repo.write("bench/test_a.py", "def test_new(benchmark):\n    benchmark(int)\n")
    rows = repo.compare("--benchmarks-from=head", "--budget=0.1", revisions=("HEAD",), status=2)
    assert list(rows) == ["bench/test_a.py::test_new"]
    assert "head's benchmarks (bench)" in repo.printed.stdout


def test_the_action_passes_its_input_on(repo, github, server, tmp_path):
    commit(repo, code=2, calls=2, paths=["bench"])
    repo.git("checkout", "-b", "topic")
    commit(repo, code=4, calls=1)
    workflow = SINGLE + "        with:\n          benchmarks-from: base\n"
    runner = Runner(tmp_path / "runner", github, repo.env)
    (job,) = runner.run(workflow, "pull_request", *server.pull_request())
    assert job.failed, job.log
    assert github.bodies()[0].startswith("### Failed: 1 regression\n")


def test_a_side_keeps_its_build_and_takes_the_other_sides_run(repo):
    commit(repo, code=2, calls=1, paths=[])
    commit(repo, code=2, calls=1, run="false", build=f"echo 4 > code; {BUILD}")
    row = repo.compare("--benchmarks-from=base", status=1)["a"]
    assert row["change_pct"] == pytest.approx(-50)


def test_a_build_that_fails_with_the_others_benchmarks_says_whose_they_are(repo):
    commit(repo, code=2, calls=1, paths=["bench"])
    commit(repo, code=2, calls=2, build=f"grep 2 bench/calls && {BUILD}")
    errors = repo.rlbench("compare", "HEAD~1", "--benchmarks-from=base", status=2).stderr
    assert "with base's benchmarks exited" in errors


@pytest.mark.parametrize(
    ("paths", "complaint"),
    [
        (None, "cannot tell which files define the benchmarks of suite 'work'"),
        (["absent"], "base has no benchmarks to lend"),
        (["bench", "bnech"], "neither revision has a file at 'bnech'"),
        ("bench", "rlbench.toml:7: 'benchmarks' needs a list"),
        *(([path], "needs parts of the repository") for path in (".", "a/..", "..", "/a", "", 1)),
    ],
)
def test_paths_that_cannot_be_meant_are_refused_before_any_build(repo, paths, complaint):
    commit(repo, code=1, calls=1, paths=paths)
    assert complaint in repo.rlbench("compare", "HEAD", "--benchmarks-from=base", status=2).stderr
    assert not list(repo.cache.glob("builds/*"))


def test_saved_results_have_no_benchmarks_to_exchange(repo):
    arguments = ("compare", "a.json", "b.json", "--benchmarks-from=base")
    assert "needs revisions" in repo.rlbench(*arguments, status=2).stderr
