"""The workflow that publishes the tool, and the action's use of what it published."""

import hashlib
import os
import platform
import shutil
import tarfile

import pytest
from actions_runner import Runner
from git_server import slow_topic
from github_mock import WRITE_TOKEN, GitHub
from readers import ROOT
from sources import commit_sources, git, run, shared_cache

VERSION = run(os.environ["RLBENCH"], "--version").split()[1]
TAG = f"v{VERSION}"
ARCHIVE = f"rlbench-{VERSION}-linux-{platform.machine()}.tar.gz"
WHEEL = f"rlbench_cli-{VERSION}-py3-none-manylinux_2_28_{platform.machine()}.whl"
RELEASE = (ROOT / ".github/workflows/release.yml").read_text()
WORKFLOW = """on: [pull_request]
permissions: {pull-requests: write}
jobs:
  compare:
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/rlbench@%s
"""


def push_tag(home, mock, tag):
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("GITHUB_", "GIT_"))}
    variables["PATH"] = f"{ROOT}/test/apps/gh:{variables['PATH']}"
    variables |= {"RELEASES": str(mock.releases), "WRITING_TOKEN": WRITE_TOKEN}
    variables["RLBENCH_CACHE_DIR"] = str(shared_cache())
    commit = git(mock.bare, "rev-parse", "HEAD")
    (job,) = Runner(home, mock, variables).run(RELEASE, "push", {}, commit, ref_name=tag)
    return job


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """The folder of the release that the real workflow makes from these sources."""
    top = tmp_path_factory.mktemp("published")
    with GitHub(top / "server") as mock:
        commit_sources(mock.bare)
        job = push_tag(top / "runner", mock, TAG)
    assert not job.failed, job.log
    assert WRITE_TOKEN not in job.log
    assert (mock.releases / f"{TAG}.published").exists()
    return mock.releases / TAG


@pytest.fixture
def push_again(published, repo, github, server, tmp_path):
    """Runs the workflow on a repository whose scripts/package copies the archive made above."""
    repo.write("scripts/package", f"#!/bin/sh\ncp -r '{published}' \"$1\"\n")
    (repo.path / "scripts/package").chmod(0o755)
    repo.commit()
    server.publish()
    return lambda tag: push_tag(tmp_path / "runner", github, tag)


def test_a_tag_of_another_version_publishes_nothing(github, push_again):
    job = push_again("v999.0.0")
    assert job.failed
    assert f"The tag v999.0.0 holds rlbench {VERSION}" in job.log
    assert not github.releases.exists()


def test_a_release_that_is_published_already_gets_a_clear_error(github, push_again):
    (github.releases / TAG).mkdir(parents=True)
    (github.releases / f"{TAG}.published").touch()
    job = push_again(TAG)
    assert job.failed
    assert "published and immutable" in job.log


def test_a_draft_that_exists_gets_the_archive_and_the_wheel(github, push_again):
    (github.releases / TAG).mkdir(parents=True)
    job = push_again(TAG)
    assert not job.failed, job.log
    assert {path.name for path in (github.releases / TAG).iterdir()} == {
        ARCHIVE,
        f"{ARCHIVE}.sha256",
        WHEEL,
    }


@pytest.fixture
def release(published, github):
    return shutil.copytree(published, github.releases / TAG)


@pytest.fixture
def judge(repo, github, server, tmp_path):
    """Runs the action at a ref on a slowdown, and returns the job's log."""

    def judge(ref):
        runner = Runner(tmp_path / "runner", github, repo.env)
        launcher = runner.action / "scripts/rlbench"
        launcher.unlink()
        launcher.write_text('#!/bin/sh\necho "The launcher ran" >&2\nexec "$RLBENCH" "$@"\n')
        launcher.chmod(0o755)
        slow_topic(repo)
        (job,) = runner.run(WORKFLOW % ref, "pull_request", *server.pull_request())
        assert (job.failed, job.outputs["regressions"]) == (True, "1"), job.log
        (body,) = github.bodies()
        assert body.startswith("### Failed: 1 regression\n")
        return job.log

    return judge


def test_the_action_at_a_release_builds_nothing(release, judge):
    log = judge(TAG)
    assert f"Using the published rlbench {TAG}" in log
    assert "The launcher ran" not in log
    assert "::warning" not in log


def test_the_action_at_a_branch_builds_the_tool(github, judge):
    log = judge("main")
    assert "The launcher ran" in log
    assert "::warning" not in log
    assert github.downloads == []


def lose_it(release):
    (release / ARCHIVE).unlink()


def cut_it_short(release):
    os.truncate(release / ARCHIVE, 1000)


def need_another_system(release):
    program = release / "rlbench"
    program.write_text("#!/bin/sh\necho 'version GLIBC_9 not found' >&2\nexit 1\n")
    program.chmod(0o755)
    with tarfile.open(release / ARCHIVE, "w:gz") as archive:
        archive.add(program, "top/bin/rlbench")
    checksum = hashlib.sha256((release / ARCHIVE).read_bytes()).hexdigest()
    (release / f"{ARCHIVE}.sha256").write_text(f"{checksum}  {ARCHIVE}\n")


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lose_it, "cannot be downloaded"),
        (cut_it_short, "does not match its published checksum"),
        (need_another_system, f"does not hold an rlbench {VERSION} that runs here"),
    ],
)
def test_the_action_builds_the_tool_when_the_archive_is_of_no_use(release, judge, spoil, reason):
    spoil(release)
    log = judge(TAG)
    assert f"::warning title=rlbench::{ARCHIVE} {reason}, so rlbench is built" in log
    assert "The launcher ran" in log
