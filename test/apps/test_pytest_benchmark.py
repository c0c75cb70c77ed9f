"""The result files, as the real pytest-benchmark reads them."""

import csv
import json
import subprocess
import sys

import pytest
from pytest_benchmark.stats import Stats

FILES = ("baseline.json", "contender.json")


@pytest.fixture
def measured(repo):
    repo.native()
    repo.native("slower")
    record = ("--record", repo.path.parent / "pairs.jsonl")
    repo.compare("-k", "steady|tiny", "--fail-on", "never", "--threshold", "30", *record)
    return repo


def test_compare_shows_every_row_and_its_statistics_class_agrees(measured):
    repo = measured
    command = (sys.executable, "-m", "pytest_benchmark", "compare", *FILES, "--csv=rows")
    table = subprocess.check_output(command, cwd=repo.output, text=True)
    with (repo.output / "rows.csv").open() as rows:
        assert len(list(csv.DictReader(rows))) == 6

    for file in FILES:
        benchmarks = repo.read(file)["benchmarks"]
        assert len(benchmarks) == 3
        for benchmark in benchmarks:
            assert f"{benchmark['name']} ({file.removesuffix('.json')}" in table
            theirs = Stats()
            for seconds in benchmark["stats"]["data"]:
                theirs.update(seconds)
            ours = {name: benchmark["stats"][name] for name in theirs.as_dict()}
            assert ours == pytest.approx(theirs.as_dict(), rel=1e-9, abs=0)


def test_the_folder_holds_every_round_and_can_be_judged_again(measured):
    repo = measured
    assert {file.name for file in repo.output.iterdir()} == {
        *FILES,
        "metadata.json",
        "report.md",
        "comparison.json",
    }
    row = repo.rows()["time::steady"]
    steady = repo.read("contender.json")["benchmarks"][0]
    pairs = map(json.loads, (repo.path.parent / "pairs.jsonl").read_text().splitlines())
    rounds = [len(pair["head"]["rounds"]) for pair in pairs if pair["fullname"] == "time::steady"]
    assert (steady["stats"]["rounds"], row["pairs"]) == (sum(rounds), len(rounds))
    assert rounds[0] >= 40
    assert steady["stats"]["ops"] == pytest.approx(row["head_ops"])
    assert steady["extra_info"]["items"] == 100
    assert steady["extra_info"]["device"] == "cpu"
    assert steady["extra_info"]["peak_rss_bytes"] == row["memory"]["head_peak_bytes"] > 0
    repo.rlbench("compare", *FILES, "-k", "steady", cwd=repo.output, status=1)
