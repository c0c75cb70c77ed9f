"""Dealing the benchmarks out to several jobs."""

import json
import math
import statistics

import pytest
from git_server import FAST


def test_shards_split_the_benchmarks_and_keep_the_error_rate_of_the_whole(repo, tmp_path):
    repo.scripted({"d": FAST, "c": FAST, "b": FAST, "a": FAST})
    # Each pair's change is one of two values, so the interval's width gives away Student's t.
    repo.scripted({"d": FAST, "c": FAST, "b": FAST, "a": {"seconds": 0.03, "bias": 1.001}})
    for index in (1, 2):
        flags = ("--shard", f"{index}/2", "--output", tmp_path / "shards" / str(index))
        repo.rlbench("compare", "HEAD~1", "HEAD", *flags, status=2 - index)
    assert repo.rlbench("list", "--shard", "2/2").stdout == "d\nb\n"
    shard = json.loads((tmp_path / "shards/1/comparison.json").read_text())
    assert shard["shard"] == {"index": 1, "count": 2, "all_fullnames": ["d", "c", "b", "a"]}
    assert [row["fullname"] for row in shard["benchmarks"]] == ["c", "a"]

    row = shard["benchmarks"][1]
    error = statistics.stdev(map(log_ratio, row["pair_changes_pct"])) / math.sqrt(row["pairs"])
    low, high = map(log_ratio, row["interval_pct"])
    # One-sided, at 0.05 over 4 looks and 4 benchmarks; the shard's own 2 would give 4.31.
    assert (row["pairs"], (high - low) / 2) == (
        5,
        pytest.approx(5.2611 * error, rel=1e-3, abs=1e-9),
    )

    merged = repo.rlbench("report", tmp_path / "shards").stdout
    assert merged.endswith("Failed: 1 regression, 3 ok\n")
    errors = repo.rlbench("report", tmp_path / "shards/2", status=2).stderr
    assert "shard 1/2 on cpu is missing" in errors


def log_ratio(percent):
    return math.log1p(percent / 100)


def test_shards_do_not_pass_the_removal_of_every_benchmark(repo):
    repo.scripted({"a": FAST, "b": FAST})
    repo.scripted({})
    result = repo.rlbench("compare", "HEAD~1", "HEAD", "--shard", "1/2", status=2)
    assert "nothing could be judged" in result.stderr
