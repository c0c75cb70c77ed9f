"""The action and the workflows, run from their own YAML."""

import json
import os
import re
import shutil
import subprocess

import pytest
from actions_runner import Runner, expand
from git_server import FAST, slow_topic
from github_mock import WRITE_TOKEN
from readers import ROOT, load_yaml

SINGLE, STAGE_TWO, SHARDED, HISTORY = (
    block
    for page in ("github-actions.md", "history.md")
    for block in re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs" / page).read_text())
)
STAGE_ONE = SINGLE.replace("  pull-requests: write\n", "")
STAGE_ONE += "        with:\n          comment: false\n"


def workflow(name):
    return (ROOT / ".github/workflows" / name).read_text()


@pytest.fixture
def runner(repo, github, tmp_path):
    return Runner(tmp_path / "runner", github, repo.env)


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


@pytest.mark.parametrize("event", [{}, {"before": "0" * 40}], ids=["no base", "new branch"])
def test_a_job_that_judged_nothing_has_null_for_an_unknown_base(repo, server, runner, event):
    head = repo.commit()
    server.publish()
    (job,) = runner.run(SINGLE.replace("pull_request:", "push:"), "push", event, head)
    assert job.failed
    (folder,) = runner.artifacts(runner.run_id).iterdir()
    for name in ("metadata.json", "comparison.json"):
        written = json.loads((folder / name).read_text())
        assert (written["base_sha"], written["head_sha"]) == (None, head)
    report = repo.rlbench("report", folder, "--format", "markdown").stdout
    assert report.startswith("### Nothing decided")
    assert "..." not in report


def test_two_comparisons_in_one_run_keep_their_own_artifacts(repo, github, server, runner):
    slow_topic(repo, b=FAST)
    step = "      - uses: OWNER/rlbench@main\n        with: {comment: false, filter: a}\n"
    event, merge = server.pull_request()
    jobs = runner.run(f"{STAGE_ONE}          filter: b\n{step}", "pull_request", event, merge)
    runner.run(STAGE_TWO, "workflow_run", after(runner, jobs, event), merge)
    assert re.match("### Failed .*: 1 regression · Passed .*: 1 ok\n", github.bodies()[0])


@pytest.mark.parametrize("text", [SINGLE, STAGE_ONE, workflow("benchmarks.yml")])
def test_only_a_new_head_cancels_a_run_and_no_label_skips_the_job(text):
    def concurrency(run_id, action, **event):
        github = {
            "ref": "refs/pull/7/merge",
            "run_id": run_id,
            "event": {"action": action, **event},
        }
        settings = load_yaml(text)["concurrency"]
        group, cancels = (
            expand(settings[key], {"github": github}) for key in ("group", "cancel-in-progress")
        )
        return group, cancels == "True"

    opened, pushed = concurrency(1, "opened"), concurrency(4, "synchronize")
    labels = [concurrency(run_id, "labeled", label={"name": "a"}) for run_id in (2, 3)]
    # A group also drops a run that waits in it, so each label's run has its own.
    assert len({group for group, _ in (opened, *labels)}) == 3
    assert pushed == (opened[0], True)
    assert all("if" not in job for job in load_yaml(text)["jobs"].values())


def test_nested_actions_are_pinned_by_commit():
    texts = [(ROOT / "action.yml").read_text(), SINGLE, STAGE_ONE, SHARDED, HISTORY]
    texts += [file.read_text() for file in (ROOT / ".github/workflows").iterdir()]
    refs = re.findall(r"uses: actions/\S+@(\S+)", "".join(texts))
    assert refs
    assert all(re.fullmatch("[0-9a-f]{40}", ref) for ref in refs)


def test_the_jobs_of_a_matrix_without_titles_keep_their_own_comments(repo, github, server, runner):
    slow_topic(repo)
    matrix = "    strategy:\n      matrix:\n        threshold: [5, 50]\n    runs-on:"
    text = SINGLE.replace("    runs-on:", matrix)
    text += "        with:\n          threshold: ${{ matrix.threshold }}\n"
    for _ in range(2):
        runner.run(text, "pull_request", *server.pull_request())
        assert [body[:10] for body in github.bodies()] == ["### Failed", "### Passed"]


def test_one_job_saves_the_cache_and_a_comment_restores_it(repo, github, server, runner):
    slow_topic(repo, b=FAST)
    runner.run(SHARDED, "pull_request", *server.pull_request())
    (key,) = runner.saved_keys
    assert key.startswith(runner.restored_from)


@pytest.mark.parametrize("checkout", ["another user's", "without .git"])
def test_history_works_in_a_root_container(repo, github, server, runner, checkout):
    if checkout == "without .git":
        runner.after_checkout = lambda workspace: shutil.rmtree(workspace / ".git")
    elif os.geteuid() == 0:
        runner.after_checkout = lambda folder: subprocess.check_call(
            ("chown", "-R", "1001", folder)
        )
    else:  # Git's own switch for testing this.
        runner.environment["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
    commit = repo.scripted({"a": FAST})
    server.publish()
    (job,) = runner.run(HISTORY, "push", {"repository": {"default_branch": "main"}}, commit)
    assert not job.failed, job.log
    assert commit in repo.git("--git-dir", str(github.bare), "show", "gh-pages:dev/bench/data.js")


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
