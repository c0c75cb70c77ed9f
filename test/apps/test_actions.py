"""`compare` inside Actions, shards, and the action and workflows from their own YAML."""

import json
import math
import re
import shutil
import statistics

import pytest
from actions_runner import Runner
from github_mock import READ_TOKEN, WRITE_TOKEN
from readers import ROOT, load_yaml

FAST, SLOW = 0.01, 0.0125
SINGLE, STAGE_ONE, STAGE_TWO, SHARDED, HISTORY = (
    block
    for page in ("github-actions.md", "history.md")
    for block in re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs" / page).read_text())
)


def workflow(name):
    return (ROOT / ".github/workflows" / name).read_text()


class Server:
    """Publishes what `repo` has committed, and makes the events."""

    def __init__(self, repo, github):
        self.repo, self.github = repo, github
        repo.git("init", "--bare", "--initial-branch=main", str(github.bare))

    def publish(self):
        self.repo.git("push", "--quiet", "--force", "--all", str(self.github.bare))

    def pull_request(self, **details):
        """Of the branch `topic`. Returns the event, and the merge that Actions checks out."""
        git = self.repo.git
        base, head = git("rev-parse", "main", "topic").split()
        merge = git("commit-tree", "topic^{tree}", "-p", base, "-p", head, "-m", "Merge")
        self.publish()
        git("push", "--quiet", "--force", str(self.github.bare), f"{merge}:refs/pull/7/merge")
        return {"pull_request": self.github.open_pull(7, head, base, **details)}, merge


@pytest.fixture
def server(repo, github):
    return Server(repo, github)


@pytest.fixture
def runner(repo, github, tmp_path):
    return Runner(tmp_path / "runner", github, repo.env)


def slow_topic(repo, **others):
    base = repo.scripted({"a": FAST, **others})
    repo.git("switch", "--quiet", "--create", "topic")
    return base, repo.scripted({"a": SLOW, **others})


def after(runner, jobs, event):
    """The workflow_run event that follows those jobs."""
    head = event["pull_request"]["head"]
    run = {"id": runner.run_id, "event": "pull_request", "head_sha": head["sha"]}
    run |= {"head_branch": head["ref"], "head_repository": head["repo"], "pull_requests": []}
    run["conclusion"] = "failure" if any(job.failed for job in jobs) else "success"
    return {"workflow_run": run}


def test_the_workflow_to_copy_is_short_and_every_input_is_documented():
    assert len(SINGLE.splitlines()) <= 20
    pages = "".join((ROOT / "docs" / n).read_text() for n in ("github-actions.md", "history.md"))
    action = load_yaml((ROOT / "action.yml").read_text())
    assert [name for name in action["inputs"] | action["outputs"] if f"`{name}`" not in pages] == []


def test_one_workflow_goes_from_comparison_to_comment(repo, github, server, runner):
    base, head = slow_topic(repo)
    (job,) = runner.run(SINGLE, "pull_request", *server.pull_request())
    assert job.failed, job.log
    (body,) = github.bodies()
    assert body.startswith("### Failed: 1 regression\n")
    assert "| `a` | **regression** | 12.50 ms | 12.50 ms | 80.00/s | 100.0/s | -20.0% [" in body
    assert f"rlbench compare {base} {head}\n" in body
    assert body.startswith(job.summary.strip())
    assert "::error title=rlbench::a: regression; -20.0%25 [" in job.log
    wanted = {"passed": "false", "regressions": "1", "base-sha": base, "head-sha": head}
    assert wanted.items() <= job.outputs.items()
    assert WRITE_TOKEN not in job.log

    (job,) = runner.run(SINGLE, "pull_request", *server.pull_request(labels=["Accept-Slowdown"]))
    assert not job.failed, job.log
    (body,) = github.bodies()
    assert body.startswith("### Passed: 1 accepted regression\n")

    repo.scripted({"a": FAST, "b": FAST})
    (job,) = runner.run(SINGLE, "pull_request", *server.pull_request())
    assert not job.failed, job.log
    assert github.bodies()[0].startswith("### Passed: 1 ok, 1 added\n")
    assert re.search(r"Building base.*cached", job.log)
    # The first head's build is no longer carried along.
    assert len(list(list(runner.caches.values())[-1].glob("builds/*/src"))) == 2


def test_a_fork_is_gated_by_one_workflow_and_told_why_it_has_no_comment(
    repo, github, server, runner
):
    repo.scripted({"a": FAST})
    repo.git("branch", "topic")
    (job,) = runner.run(SINGLE, "pull_request", *server.pull_request(), from_fork=True)
    assert not job.failed, job.log
    assert "two-stage" in job.log
    assert "::warning" in job.log
    assert job.summary.startswith("### Passed")
    assert github.comments == []


@pytest.mark.parametrize(
    "stages",
    [(STAGE_ONE, STAGE_TWO), (workflow("benchmarks.yml"), workflow("benchmark-comment.yml"))],
    ids=["documented", "our own"],
)
def test_two_stages_comment_for_a_fork_after_a_failed_gate(repo, github, server, runner, stages):
    base, _ = slow_topic(repo)
    event, merge = server.pull_request(repository="fork/widgets")
    jobs = runner.run(stages[0], "pull_request", event, merge, from_fork=True)
    assert [job.failed for job in jobs] == [True], jobs
    assert github.writes() == []
    assert load_yaml(stages[1])["on"]["workflow_run"]["workflows"] == [load_yaml(stages[0])["name"]]
    (job,) = runner.run(stages[1], "workflow_run", after(runner, jobs, event), base)
    assert not job.failed, job.log
    (body,) = github.bodies()
    assert body.startswith("### Failed: 1 regression\n")
    # That run uploaded nothing.
    (job,) = runner.run(stages[1], "workflow_run", after(runner, jobs, event), base)
    assert not job.failed
    assert "left no results" in job.log


def test_a_broken_build_takes_the_place_of_an_earlier_pass(repo, github, server, runner):
    repo.scripted({"a": FAST})
    repo.git("switch", "--quiet", "--create", "topic")
    runner.run(SINGLE, "pull_request", *server.pull_request())
    assert github.bodies()[0].startswith("### Passed")
    repo.suite("command", "true", build="false")
    repo.commit()
    event, merge = server.pull_request()
    jobs = runner.run(STAGE_ONE, "pull_request", event, merge)
    assert [(job.failed, job.outputs["passed"]) for job in jobs] == [(True, "false")]
    runner.run(STAGE_TWO, "workflow_run", after(runner, jobs, event), merge)
    (body,) = github.bodies()
    assert body.startswith("### Nothing decided")


def test_two_comparisons_in_one_run_keep_their_own_artifacts(repo, github, server, runner):
    slow_topic(repo, b=FAST)
    step = "      - uses: OWNER/rlbench@main\n        with: {comment: false, filter: a}\n"
    event, merge = server.pull_request()
    jobs = runner.run(f"{STAGE_ONE}          filter: b\n{step}", "pull_request", event, merge)
    runner.run(STAGE_TWO, "workflow_run", after(runner, jobs, event), merge)
    assert re.match("### Failed .*: 1 regression · Passed .*: 1 ok\n", github.bodies()[0])


def test_the_gpu_is_opt_in():
    def devices(name, runner, labels):
        (job,) = load_yaml(workflow(name))["jobs"].values()
        event = {"pull_request": {"labels": [{"name": each} for each in labels]}}
        context = {"github": {"event": event}, "vars": {"RLBENCH_GPU_RUNNER": runner}}
        return [each["device"] for each in Runner.matrices(job, context)]

    assert devices("benchmarks.yml", "gpu", ["benchmark-gpu"]) == ["cpu", "cuda"]
    assert devices("benchmarks.yml", "gpu", []) == ["cpu"]
    assert devices("benchmarks.yml", "", ["benchmark-gpu"]) == ["cpu"]
    assert devices("benchmark-history.yml", "gpu", []) == ["cpu", "cuda"]
    assert devices("benchmark-history.yml", "", []) == ["cpu"]


def test_a_matrix_of_shards_gets_one_verdict_and_a_lost_shard_fails_it(
    repo, github, server, runner
):
    slow_topic(repo, b=FAST)
    jobs = runner.run(SHARDED, "pull_request", *server.pull_request())
    assert [job.failed for job in jobs] == [True, False, False, True], jobs
    (body,) = github.bodies()
    assert body.startswith("### Failed: 1 regression, 1 ok\n")
    assert "shard" not in body.lower()
    assert jobs[-1].summary == body
    jobs = runner.run(SHARDED, "pull_request", *server.pull_request(), skip=[{"shard": "1"}])
    assert [job.failed for job in jobs] == [False, False, True]
    assert "shard 1/3 on cpu is missing" in jobs[-1].log
    assert github.bodies() == [body]


def test_the_history_workflows_push_each_commit_and_alert(repo, github, server, runner):
    def push(text, seconds, name="push"):
        commit = repo.scripted({"a": seconds})
        server.publish()
        (job,) = runner.run(text, name, {"repository": {"default_branch": "main"}}, commit)
        return commit, job

    first, job = push(HISTORY, FAST)
    assert not job.failed, job.log
    runner.variables["RLBENCH_ALERT_CC"] = "@owner"
    second, _ = push(workflow("benchmark-history.yml"), FAST, "workflow_dispatch")
    third, job = push(workflow("benchmark-history.yml"), 3 * FAST)
    assert job.failed
    assert "::error title=rlbench::Alert: a: 100.0/s to 33.33/s" in job.log
    script = repo.git("--git-dir", str(github.bare), "show", "gh-pages:dev/bench/data.js")
    entries = json.loads(script.partition("=")[2])["entries"]
    assert {name: [run["commit"]["id"] for run in runs] for name, runs in entries.items()} == {
        "Benchmark": [first],
        "CPU Benchmark Results": [second, third],
    }
    (comment,) = github.comments
    assert comment["on"] == f"commits/{third}"
    assert "\ncc @owner\n" in comment["body"]


def test_the_action_compares_saved_files_and_keeps_inputs_as_text(repo, github, server, runner):
    for name, ops in (("base.json", 100), ("my head.json", 90)):
        repo.write(name, json.dumps({"benchmarks": [{"fullname": "a", "stats": {"ops": ops}}]}))
    repo.commit()
    repo.git("branch", "topic")
    inputs = {
        "base": "base.json",
        "head": "my head.json",
        "title": "$(touch x) '",
        "cache": "false",
    }
    inputs |= {"columns": "name, ops", "arguments": "--accept\n^a$| b\n", "artifact": ""}
    text = f"{SINGLE}        with: {json.dumps(inputs)}\n"
    event, merge = server.pull_request()
    (job,) = runner.run(text, "pull_request", event, merge)
    assert not job.failed, job.log
    (body,) = github.bodies()
    assert body.startswith(
        "### `$(touch` x) ' · Passed: 1 accepted regression\n\n| name | verdict | ops |\n"
    )
    assert f"head={event['pull_request']['head']['sha']} " in body
    assert runner.caches == {}
    assert not runner.artifacts(runner.run_id).exists()
    (job,) = runner.run(f"{SINGLE}        with: {{comment: nope}}\n", "pull_request", event, merge)
    assert job.failed
    assert "must be true or false" in job.log


@pytest.fixture
def compare(repo, github, tmp_path):
    """Runs `compare` with no revisions, in a clone of `branch` that is one commit deep."""
    clone = tmp_path / "clone"

    def compare(name, event, *flags, branch="topic", prepare=None, status=0, **variables):
        shutil.rmtree(clone, ignore_errors=True)
        repo.git("clone", "--quiet", "--depth=1", "-b", branch, github.bare.as_uri(), str(clone))
        if prepare:
            prepare(clone)
        (tmp_path / "event.json").write_text(json.dumps(event))
        variables |= {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": name}
        variables["GITHUB_EVENT_PATH"] = str(tmp_path / "event.json")
        before = {path: path.stat().st_mtime_ns for path in clone.rglob("*")}
        arguments = ("compare", "--output", repo.output, *flags)
        printed = repo.rlbench(*arguments, cwd=clone, env=variables, status=status)
        assert {path: path.stat().st_mtime_ns for path in clone.rglob("*")} == before
        return printed

    return compare


def measured(repo):
    metadata = repo.read("metadata.json")
    return metadata["base_sha"], metadata["head_sha"]


def grow(repo, branch, commits):
    """Quicker than a `git commit` for each."""
    tip = repo.git("rev-parse", branch)
    for number in range(commits):
        tip = repo.git("commit-tree", f"{branch}^{{tree}}", "-p", tip, "-m", f"{branch} {number}")
    repo.git("update-ref", f"refs/heads/{branch}", tip)
    return tip


def test_a_stale_branch_is_compared_from_its_merge_base(repo, server, compare):
    fork_point = repo.scripted({"a": FAST})
    repo.git("branch", "topic")
    head = grow(repo, "topic", 2)
    repo.scripted({"a": FAST / 2})
    grow(repo, "main", 40)
    compare("pull_request", server.pull_request()[0])
    assert measured(repo) == (fork_point, head)
    assert repo.verdicts() == {"a": "ok"}
    assert list(repo.cache.glob("scratch/*/")) == []


def test_deepening_goes_past_a_common_ancestor_that_is_not_the_latest(repo, server, compare):
    root = repo.scripted({"a": FAST})
    latest = grow(repo, "main", 1)
    repo.git("branch", "topic")
    far = grow(repo, "topic", 30)
    head = repo.git("commit-tree", "topic^{tree}", "-p", far, "-p", root, "-m", "A short cut")
    repo.git("update-ref", "refs/heads/topic", head)
    compare("pull_request", server.pull_request()[0])
    assert measured(repo) == (latest, head)


def test_thresholds_are_those_of_the_base_branch_and_a_loosening_is_named(repo, server, compare):
    repo.scripted({"a": FAST, "b": FAST, "gone": FAST}, 'threshold = 30\n[thresholds]\n"b" = 2')
    repo.git("switch", "--quiet", "--create", "topic")
    repo.scripted({"a": SLOW, "b": FAST}, "threshold = 50")
    repo.git("switch", "--quiet", "main")
    repo.scripted({"a": FAST, "b": FAST, "gone": FAST}, "threshold = 10")
    printed = compare("pull_request", server.pull_request()[0], status=1)
    assert repo.rows()["a"]["threshold_pct"] == 10
    assert repo.read("comparison.json")["arguments"][2:] == ["--threshold", "10"]
    assert (repo.output / "report.md").read_text().splitlines()[0] == (
        "### Failed: 1 regression, 1 ok, 1 removed · loosens threshold from 30% to 50%, "
        "threshold of b from 2% to 50% · removes `gone`"
    )
    assert "::warning title=rlbench::Head loosens threshold from 30%25 to 50%25" in printed.stdout


def test_saved_files_are_held_to_the_thresholds_of_base_too(repo, server, compare, tmp_path):
    files = tmp_path / "base.json", tmp_path / "head.json"
    for file, ops in zip(files, (100, 50), strict=True):
        file.write_text(json.dumps({"benchmarks": [{"fullname": "a", "stats": {"ops": ops}}]}))
    repo.scripted({}, "threshold = 10")
    repo.git("switch", "--quiet", "--create", "topic")
    repo.scripted({}, "threshold = 90")
    printed = compare("pull_request", server.pull_request()[0], *files, status=1).stdout
    assert "Head loosens threshold from 10% to 90%." in printed


def test_a_removal_is_named_even_outside_the_selection(repo):
    repo.scripted({"a": FAST, "gone": FAST})
    repo.scripted({"a": FAST})
    repo.compare("-k", "^a")
    report = repo.rlbench("report", repo.output, "--format", "markdown").stdout
    assert report.startswith("### Passed: 1 ok · removes `gone`\n")


def test_a_push_and_a_merge_group_give_their_revisions(repo, github, server, compare):
    first, second = slow_topic(repo)
    third = repo.commit()
    server.publish()
    compare("push", {"before": first, "after": third}, status=1)
    assert measured(repo) == (first, third)
    compare("push", {"before": "0" * 40, "after": third})
    assert measured(repo) == (second, third)
    ref = f"refs/heads/gh-readonly-queue/main/pr-7-{first}"
    group = {"merge_group": {"base_sha": first, "head_sha": second, "head_ref": ref}}
    assert "could not be looked for" in compare("merge_group", group, status=1).stdout
    assert measured(repo) == (first, second)
    assert repo.read("metadata.json")["pr_number"] is None
    github.open_pull(7, second, labels=["slower"])
    compare("merge_group", group, "--accept-label", "slower")


def test_a_label_accepts_no_failure(repo, server, compare):
    slow_topic(repo, b=FAST)
    repo.scripted({"a": SLOW, "b": 0})
    compare("pull_request", server.pull_request(labels=["accept-slowdown"])[0], status=1)
    assert {name: row["fails_gate"] for name, row in repo.rows().items()} == {"a": False, "b": True}


@pytest.mark.parametrize("checkout", ["without .git", "of a fork"])
def test_commits_come_from_the_base_repository_with_the_token(repo, server, compare, checkout):
    def prepare(clone):
        if checkout == "without .git":
            shutil.rmtree(clone / ".git")
        else:
            repo.git("init", "--bare", str(clone.parent / "fork"))
            repo.git("-C", str(clone), "remote", "set-url", "origin", str(clone.parent / "fork"))

    commits = slow_topic(repo)
    event, _ = server.pull_request()
    compare("pull_request", event, prepare=prepare, status=1, GITHUB_TOKEN=READ_TOKEN)
    assert measured(repo) == commits
    errors = compare("pull_request", event, prepare=prepare, status=2, GITHUB_TOKEN="").stderr
    assert "needs GITHUB_TOKEN" in errors


@pytest.mark.parametrize(
    ("name", "event", "expected"),
    [
        ("schedule", {}, "BASE is required for the event 'schedule'"),
        ("push", {"before": "--upload-pack=x", "after": "1" * 40}, "lacks the hashes"),
        ("push", {"before": "1" * 40, "after": "0" * 40}, "deleted a branch"),
        ("push", {"before": "1" * 40, "after": "2" * 40}, "cannot fetch commit 2222"),
        ("pull_request", {"pull_request": []}, "lacks the hashes"),
    ],
)
def test_an_event_without_usable_revisions_is_explained(
    repo, server, compare, name, event, expected
):
    repo.scripted({"a": FAST})
    server.publish()
    assert expected in compare(name, event, branch="main", status=2).stderr


def test_a_name_cannot_issue_a_workflow_command(repo, server, compare, tmp_path):
    name = "::add-mask::x\n::error::y%0A ##[group]"
    base = repo.scripted({name: FAST})
    head = repo.scripted({name: SLOW})
    server.publish()
    event, summary = {"before": base, "after": head}, str(tmp_path / "no" / "folder")
    printed = compare("push", event, branch="main", status=1, GITHUB_STEP_SUMMARY=summary)
    text = printed.stdout + printed.stderr
    (command,) = [line for line in text.splitlines() if line.strip().startswith("::")]
    assert command.startswith("::error title=rlbench::")
    assert "%250A" in command
    assert "##[" not in text
    assert "which GITHUB_STEP_SUMMARY names" in printed.stderr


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
