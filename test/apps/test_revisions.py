"""Naming revisions, and building them, from the command line."""

import pytest

WORK = """#include <time.h>
int main(void) {{
  while (clock() < {microseconds}) {{}}
}}
"""
PROGRAM = '"$RLBENCH_BUILD_DIR/work"'


def fingerprint(folder):
    return {
        file: (file.read_bytes(), file.stat().st_mode)
        for file in folder.rglob("*")
        if file.is_file()
    }


def test_uncommitted_edits_are_built_and_measured_and_nothing_is_changed(repo):
    repo.write("src/work.c", WORK.format(microseconds=3000))
    repo.suite("command", PROGRAM, f"cc src/work.c -o {PROGRAM}")
    base = repo.commit()
    repo.write("src/work.c", WORK.format(microseconds=9000))
    before = fingerprint(repo.path)
    row = repo.compare(revisions=("main",), cwd="src", status=1)["work"]
    assert row["verdict"] == "regression"
    assert fingerprint(repo.path) == before
    assert repo.read("metadata.json")["base_sha"] == base
    assert repo.read("baseline.json")["commit_info"]["dirty"] is False
    assert repo.read("contender.json")["commit_info"]["dirty"] is True


def test_three_dots_start_from_the_merge_base(repo):
    fork = repo.scripted({"a": 0.01})
    repo.git("branch", "topic")
    repo.scripted({"a": 0.005})
    repo.git("tag", "--annotate", "v2", "--message", "Faster")
    assert repo.compare(revisions=("v2...topic",))["a"]["verdict"] == "ok"
    assert repo.read("metadata.json")["base_sha"] == fork
    assert repo.compare(revisions=("v2..topic",), status=1)["a"]["verdict"] == "regression"


def test_a_revision_without_a_configuration_uses_the_work_trees(repo):
    repo.write("script.json", '{"a": {"seconds": 0.01}}')
    repo.commit()
    repo.scripted({"a": 0.02})
    assert repo.compare(status=1)["a"]["change_pct"] == pytest.approx(-50)


def test_a_repeat_builds_nothing_even_with_its_reports_in_the_work_tree(repo, tmp_path):
    repo.suite("command", "true", f"echo >> {tmp_path}/builds")
    repo.commit()
    repo.write("new", "An untracked file")
    repo.output = repo.path / "reports"
    for _ in range(2):
        repo.compare("--budget", "0.1", "--fail-on", "never", revisions=("HEAD",))
    assert (tmp_path / "builds").read_text() == "\n\n"
    repo.rlbench("cache", "clear")
    repo.rlbench("list", "HEAD")
    assert (tmp_path / "builds").read_text() == "\n\n\n"


def test_two_runs_at_once_get_a_checkout_each(repo, tmp_path):
    builds = tmp_path / "builds"
    wait = f"until [ $(wc -l < {builds}) = 2 ]; do sleep 0.02; done"
    repo.suite("command", "true", f"pwd >> {builds}; {wait}")
    repo.commit()
    runs = [repo.start("list") for _ in range(2)]
    assert [run.communicate()[0] for run in runs] == ["work\n"] * 2
    assert len(set(builds.read_text().splitlines())) == 2


def test_a_damaged_build_is_made_again(repo):
    repo.write("work.c", WORK.format(microseconds=1000))
    repo.suite("command", PROGRAM, f"cc work.c -o {PROGRAM}")
    repo.commit()
    repo.rlbench("list")
    (program,) = repo.cache.glob("builds/*/build/work")
    program.write_bytes(program.read_bytes()[:100])
    assert "work" in repo.rlbench("run", "--budget", "0.1").stdout
    assert program.stat().st_size > 100


def test_a_failed_build_shows_the_end_of_its_log_and_where_the_rest_is(repo):
    repo.suite("command", "true", "seq 1000 2000; echo '::error::boom'; false")
    repo.commit()
    errors = repo.rlbench("compare", "HEAD", status=2).stderr
    (log,) = repo.cache.rglob("*.log")
    assert "2000" in errors
    assert " 1001\n" not in errors
    assert "1001" in log.read_text()
    assert str(log) in errors
    assert not any(line.lstrip().startswith("::") for line in errors.splitlines())


def test_a_commit_beyond_a_shallow_clone_gets_the_fetch_command(repo, tmp_path):
    for _ in range(2):
        repo.scripted({"a": 0.01})
    repo.git("clone", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    errors = repo.rlbench("compare", "HEAD~1", cwd=tmp_path / "shallow", status=2).stderr
    assert "git fetch" in errors
