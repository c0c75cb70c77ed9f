"""`rlbench compare A.json B.json`, on small files and on other projects' real ones."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

RLBENCH = os.environ["RLBENCH"]
SHOWN_STATS = ("min", "max", "mean", "median", "stddev", "rounds", "iterations")


def document(rates, median=1.0, **extra_info):
    return {
        "commit_info": {"id": "a" * 40},
        "benchmarks": [
            {
                "name": fullname.rpartition("::")[2],
                "fullname": fullname,
                "extra_info": extra_info,
                "stats": {"ops": ops, "median": median},
            }
            for fullname, ops in rates.items()
        ],
    }


def refuse(constant):
    raise AssertionError(f"{constant} reached a file")


class Folder:
    def __init__(self, path):
        self.path = path

    def file(self, name, content):
        if isinstance(content, Path):
            return content
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (self.path / name).write_bytes(data)
        return name

    def compare(self, base, head, *flags, stdout=subprocess.PIPE, **variables):
        files = [self.file("a.json", base), self.file("b.json", head)]
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GITHUB_") and name != "NO_COLOR"
        }
        return subprocess.run(
            [RLBENCH, "compare", *files, "--output", "out", *flags],
            cwd=self.path,
            env=inherited | {"RLBENCH_CACHE_DIR": str(self.path / "cache")} | variables,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            check=False,
        )

    def output(self, name):
        return json.loads((self.path / "out" / name).read_text("utf-8"), parse_constant=refuse)

    def rows(self):
        return {row["fullname"]: row for row in self.output("comparison.json")["benchmarks"]}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def samples():
    if not os.environ.get("RLBENCH_SAMPLES"):
        pytest.skip("RLBENCH_SAMPLES does not name a folder of real result files")
    return Path(os.environ["RLBENCH_SAMPLES"]).resolve()


@pytest.mark.parametrize(
    ("head_ops", "flags", "verdict", "status"),
    [
        (95, [], "ok", 0),
        (94, [], "regression", 1),
        (106, [], "improvement", 0),
        (97, ["--threshold", "2.5%"], "regression", 1),
        (80, ["--threshold", "25"], "ok", 0),
        (80, ["--accept", "a$"], "regression", 0),
        (80, ["--fail-on", "never"], "regression", 0),
        (0, [], "failed", 1),
        (float("nan"), [], "failed", 1),
        (float("inf"), [], "failed", 1),
    ],
)
def test_the_exit_status_follows_the_verdict(folder, head_ops, flags, verdict, status):
    result = folder.compare(document({"s::a": 100}), document({"s::a": head_ops}), *flags)
    assert result.returncode == status, result.stderr
    assert folder.rows()["s::a"]["verdict"] == verdict
    assert folder.output("comparison.json")["passed"] == (status == 0)
    assert folder.output("contender.json")["benchmarks"][0]["fullname"] == "s::a"
    assert "drift is not ruled out" in result.stdout


def test_what_saved_files_cannot_give_is_null(folder):
    folder.compare(document({"a": 100}), document({"a": 90}))
    row = folder.rows()["a"]
    assert (row["base_ops"], row["head_ops"]) == (100, 90)
    assert row["change_pct"] == pytest.approx(-10)
    assert row["interval_pct"] is row["pairs"] is row["memory"] is None


def test_a_zero_baseline_does_not_pass(folder):
    result = folder.compare(document({"a": 0}), document({"a": 100}))
    assert result.returncode != 0
    assert folder.rows()["a"]["verdict"] == "failed"
    assert folder.rows()["a"]["change_pct"] is None


def test_the_median_can_be_judged_instead(folder):
    base, head = document({"a": 100}, median=1), document({"a": 100}, median=2)
    assert folder.compare(base, head).returncode == 0
    assert folder.compare(base, head, "--statistic", "median").returncode == 1
    assert folder.rows()["a"]["change_pct"] == -50


def test_twice_the_work_is_no_regression(folder):
    result = folder.compare(document({"a": 100}, items=1), document({"a": 50}, items=2))
    assert result.returncode == 0
    assert "per item" in result.stdout


def test_more_memory_fails_the_gate(folder):
    base, head = (document({"a": 1}, peak_rss_bytes=mib << 20) for mib in (100, 130))
    assert folder.compare(base, head).returncode == 1
    assert folder.rows()["a"]["memory"]["verdict"] == "regression"
    assert folder.compare(base, head, "--memory-threshold", "50").returncode == 0


def test_a_removed_benchmark_fails_only_on_request(folder):
    base, head = document({"a": 1, "old": 1}), document({"a": 1, "new": 1})
    assert folder.compare(base, head).returncode == 0
    assert [row["verdict"] for row in folder.rows().values()] == [
        "ok",
        "added",
        "removed",
    ]
    assert folder.compare(base, head, "--fail-on", "removed").returncode == 1
    assert folder.compare(base, head, "--fail-on", "removed", "-k", "^a").returncode == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "'b.json' is empty"),
        (b'{"benchmarks": [', "'b.json' is cut off"),
        (b'{"name": "x"}', "'b.json' is not a pytest-benchmark file"),
        (document({"\n::error::x": 1}), "'a.json' and 'b.json' have no selected benchmark in"),
        (document({}), "'b.json', the head file, holds no benchmarks"),
        (b"BM_sort/8   250 ns   250 ns   1000\n", "'b.json' is not valid JSON: line 1"),
    ],
)
def test_bad_input_exits_2_and_keeps_earlier_reports(folder, content, cause):
    folder.compare(document({"a": 1}), document({"a": 1}))
    result = folder.compare(document({"a": 1}), content)
    assert result.returncode == 2
    assert cause in result.stderr
    assert "\n::" not in result.stderr
    (row,) = folder.output("comparison.earlier.json")["benchmarks"]
    assert (row["fullname"], row["verdict"]) == ("a", "ok")


@pytest.mark.parametrize(("size", "advice"), [(0, "no benchmark ran"), (1 << 30, "raw rounds")])
def test_advice_on_results_is_given_only_for_results(repo, size, advice):
    with (repo.path / "comparison.json").open("wb") as file:
        file.truncate(size)
    assert advice in repo.rlbench("compare", "comparison.json", "b.json", status=2).stderr
    printed = repo.rlbench("report", ".", status=2).stderr
    assert "comparison.json' is" in printed
    assert advice not in printed


def test_a_file_from_powershell_is_read_and_kept_as_utf8(folder):
    saved = document({"größe": 1})
    text = json.dumps(saved, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert folder.compare(text.encode("utf-16"), saved).returncode == 0
    assert folder.output("baseline.json") == saved


@pytest.mark.parametrize(
    ("variables", "pr_number", "run_id"),
    [
        ({}, None, None),
        (
            {"GITHUB_REF": "refs/pull/7/merge", "GITHUB_RUN_ID": "12345678901"},
            7,
            12345678901,
        ),
        ({"GITHUB_REF": "refs/heads/7", "GITHUB_EVENT_PATH": "event.json"}, 12, None),
        (
            {"GITHUB_REF": "refs/heads/7", "GITHUB_EVENT_PATH": "missing.json"},
            None,
            None,
        ),
    ],
)
def test_metadata_comes_from_actions_when_there(folder, variables, pr_number, run_id):
    folder.file("event.json", {"pull_request": {"number": 12}})
    folder.compare(document({"a": 1}), document({"a": 1}), **variables)
    assert folder.output("metadata.json") == {
        "device": "cpu",
        "pr_number": pr_number,
        "base_sha": "a" * 40,
        "head_sha": "a" * 40,
        "run_id": run_id,
    }


@pytest.mark.parametrize(
    ("variables", "coloured"),
    [
        ({"TERM": "xterm"}, True),
        ({"TERM": "xterm", "NO_COLOR": "1"}, False),
        ({"TERM": "dumb"}, False),
    ],
)
def test_colour_needs_a_willing_terminal(folder, variables, coloured):
    saved = document({"a": 1})
    assert "\x1b" not in folder.compare(saved, saved, **variables).stdout
    screen, terminal = pty.openpty()
    folder.compare(saved, saved, stdout=terminal, **variables)
    os.close(terminal)
    shown = os.read(screen, 4096)
    os.close(screen)
    assert b"Passed" in shown
    assert (b"\x1b[" in shown) == coloured


def test_a_pull_request_cannot_rename_a_benchmark_into_a_looser_threshold(repo, server):
    files = repo.output.with_name("a.json"), repo.output.with_name("b.json")
    files[0].write_text(json.dumps(document({"tight": 100})))
    files[1].write_text(json.dumps(document({"loose": 50})))
    repo.scripted({}, "[thresholds]\nloose = 90")
    repo.git("switch", "--quiet", "--create", "topic")
    repo.scripted({}, '[thresholds]\nloose = 90\n[aliases]\ntight = "loose"')
    assert repo.compare(revisions=files)["loose"]["threshold_pct"] == 90
    event = repo.output.with_name("event.json")
    event.write_text(json.dumps(server.pull_request()[0]))
    in_actions = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "pull_request"}
    in_actions["GITHUB_EVENT_PATH"] = str(event)
    assert repo.compare(revisions=files, env=in_actions, status=1)["loose"]["threshold_pct"] == 5
    assert repo.read("comparison.json")["loosened"] == [
        {"setting": "threshold", "fullname": "loose", "base_value": 5, "head_value": 90}
        | {"pattern": None}
    ]


def test_every_real_file_equals_itself(folder, samples):
    files = sorted(samples.glob("*.json"))
    assert files
    for file in files:
        assert folder.compare(file, file).returncode == 0, file
        benchmarks = json.loads(file.read_bytes())["benchmarks"]
        rows = folder.output("comparison.json")["benchmarks"]
        for row, benchmark in zip(rows, benchmarks, strict=True):
            stats = benchmark["stats"]
            assert (row["name"], row["fullname"]) == (benchmark["name"], benchmark["fullname"])
            assert row["base_ops"] == row["head_ops"] == stats.get("ops", 1 / stats["mean"])
            assert row["head_stats"] == {key: stats[key] for key in SHOWN_STATS}
        assert (folder.path / "out/baseline.json").read_bytes() == file.read_bytes()


@pytest.mark.parametrize("project", ["commenter", "lagom", "semaphore"])
def test_real_pairs_are_judged_by_the_plain_rule(folder, samples, project):
    files = [next(samples.glob(f"{project}_*_{side}.json")) for side in ("base", "head")]
    base, head = (
        {
            each["fullname"]: each["stats"]["ops"]
            for each in json.loads(file.read_bytes())["benchmarks"]
        }
        for file in files
    )
    slower = {name for name in base.keys() & head.keys() if head[name] < 0.95 * base[name]}
    assert folder.compare(*files).returncode == (1 if slower else 0)
    rows = folder.rows()
    assert rows.keys() == base.keys() | head.keys()
    assert {name for name, row in rows.items() if row["verdict"] == "regression"} == slower


def test_real_files_with_no_name_in_common_exit_2(folder, samples):
    result = folder.compare(*sorted(samples.glob("pdfminer_*.json")))
    assert result.returncode == 2
    assert "in common" in result.stderr
