"""`compare` inside Actions: its revisions, its thresholds and what it tells the job."""

import json
import shutil

import pytest
from git_server import FAST, SLOW, slow_topic
from github_mock import READ_TOKEN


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


def test_a_label_waives_a_row_that_was_not_judged(repo, server, compare):
    repo.scripted({"a": 0.01, "b": {"seconds": 0.01, "items": 1, "unit": "frames"}})
    repo.git("switch", "--create", "topic")
    repo.scripted({"a": 0.01, "b": {"seconds": 0.01, "items": 2, "unit": "episodes"}})
    compare("pull_request", server.pull_request(labels=["accept-slowdown"])[0])
    assert repo.rows()["b"]["accepted"]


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
