"""What a comparison leaves in the folder of its reports."""

from pathlib import Path

import pytest

SAVED = Path(__file__).parents[1] / "fixtures/formats/results-0.1.json"


@pytest.mark.parametrize("sides", [("no-such-revision", "HEAD"), (SAVED, "no-such-file.json")])
def test_a_comparison_that_stops_early_leaves_no_earlier_verdict(repo, sides):
    repo.scripted({"a": 0.04})
    repo.compare(revisions=(SAVED, SAVED))
    assert repo.read("comparison.json")["passed"]
    repo.rlbench("compare", *sides, "--output", repo.output, status=2)
    assert "no comparison.json" in repo.rlbench("report", repo.output, "--gate", status=2).stderr
    assert repo.read("comparison.earlier.json")["passed"]


def test_verdicts_that_are_set_aside_are_no_edit_and_go_with_the_next_results(repo):
    repo.scripted({"a": 0.04})
    repo.output = repo.path / "results"
    for _ in range(2):
        repo.compare(revisions=("HEAD",))
    assert repo.read("contender.json")["commit_info"]["dirty"] is False
    assert not (repo.output / "comparison.earlier.json").exists()


def test_results_of_saved_files_are_evicted_over_the_limit(repo):
    for _ in range(3):
        printed = repo.rlbench("compare", SAVED, SAVED, env={"RLBENCH_CACHE_LIMIT": "1K"})
    (kept,) = repo.cache.glob("runs/*/comparison.json")
    assert f"Reports are in {kept.parent}" in printed.stderr


def test_a_shard_that_judged_nothing_is_reported_beside_the_others(repo, tmp_path):
    shards = tmp_path / "shards"
    repo.rlbench("compare", SAVED, SAVED, "--shard", "1/2", "--output", shards / "first")
    assert "is missing" in repo.rlbench("report", shards, status=2).stderr
    (shards / "second").mkdir()
    nothing = '{"schema": 1, "threshold_pct": 5, "device": "cpu", "benchmarks": []}'
    (shards / "second/comparison.json").write_text(nothing)
    report = repo.rlbench("report", shards, "--format", "markdown").stdout
    assert report.startswith("### Nothing decided (cpu, second)")
    assert "Shard 1 of 2" in report
    assert "nothing could be judged" in repo.rlbench("report", shards, "--gate", status=2).stderr
