"""No secret leaks, and nothing that the user has stored is lost."""

import json
import signal
import subprocess
import time

import pytest
from python_project import PYTEST, ROOT, measure_alone, write


def everything_shown(repo):
    files = "".join(file.read_text() for file in repo.output.iterdir())
    return files + repo.printed.stdout + repo.printed.stderr


def test_a_password_is_masked_in_names_reasons_output_and_metadata(repo):
    source = """
        import os, pytest
        URL = os.environ["DATABASE_URL"]
        @pytest.mark.parametrize("url", [URL])
        def test_named(benchmark, url):
            benchmark.extra_info["server"] = url
            benchmark.pedantic(int)
        def test_fails(benchmark):
            print("the password is", URL.split(":")[2].split("@")[0])
            raise ConnectionError(f"cannot reach {URL}")
        """
    write(repo, {"test_a.py": source})
    secret = {"DATABASE_URL": "postgres://app:madeup222@db/x"}
    rows, results = measure_alone(repo, PYTEST, env=secret, status=1)
    assert "cannot reach postgres://app:***@db/x" in rows["test_fails"]["reason"]
    assert list(results) == ["test_named[postgres://app:***@db/x]"]
    assert "madeup222" not in everything_shown(repo)


@pytest.mark.parametrize("step", ["build", "run"])
def test_a_failure_names_what_was_withheld_and_what_is_passed_is_masked(repo, step):
    scripts = {"run": "true", "build": "", step: 'echo "got <$DB_PASS>"; false'}
    repo.suite("command", **scripts)
    repo.commit()
    options = {"env": {"DB_PASS": "made-up"}, "status": 2 if step == "build" else 1}
    printed = repo.rlbench("run", **options).stderr
    assert "got <>" in printed
    assert "DB_PASS" in printed
    with (repo.path / "rlbench.toml").open("a") as config:
        config.write('pass_env = ["DB_PASS"]\n')
    assert "got <***>" in repo.rlbench("run", **options).stderr


def test_a_jobs_token_cannot_be_passed(repo):
    repo.suite("command", 'test -z "$GITHUB_TOKEN"')
    with (repo.path / "rlbench.toml").open("a") as config:
        config.write('pass_env = ["GITHUB_TOKEN"]\n')
    repo.commit()
    repo.rlbench("run", "--budget=0.1", env={"GITHUB_ACTIONS": "true", "GITHUB_TOKEN": "made-up"})


def test_other_users_cannot_enter_the_cache(repo):
    repo.scripted({"a": 0.01})
    repo.rlbench("compare", "HEAD", umask=0o022)
    assert {part.stat().st_mode & 0o77 for part in repo.cache.iterdir()} == {0}


def test_an_output_folder_replaces_neither_an_input_nor_a_strangers_file(repo):
    repo.scripted({"a": 0.01})
    repo.scripted({"a": 0.0101})
    repo.write("report.md", "my own")
    assert "report.md" in repo.rlbench("compare", "HEAD", "--output", ".", status=2).stderr
    assert (repo.path / "report.md").read_text() == "my own"
    repo.compare()
    files = [repo.output / name for name in ("baseline.json", "contender.json")]
    before = [file.read_text() for file in files]
    repo.compare(revisions=files)
    refused = repo.rlbench("compare", *reversed(files), "--output", repo.output, status=2)
    assert "would replace the input" in refused.stderr
    assert [file.read_text() for file in files] == before


@pytest.mark.parametrize("key", [signal.SIGINT, signal.SIGQUIT])
def test_an_interrupted_run_leaves_the_earlier_file_whole(repo, tmp_path, key):
    second = tmp_path / "second"
    repo.suite("command", f"if [ $RLBENCH_SEED = 2 ]; then touch {second}; sleep 60; fi")
    repo.write("run.json", json.dumps({"benchmarks": []}))
    repo.commit()
    with repo.start("run", "--json", "run.json") as process:
        while not second.exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(key)
        assert "left as it was" in process.communicate()[1]
    assert process.returncode == 130
    assert json.loads((repo.path / "run.json").read_text()) == {"benchmarks": []}


def test_a_work_tree_with_lfs_files_gets_their_content_and_its_repository_stays_as_it_is(repo):
    command = (ROOT / "scripts/environment", ROOT / "test/environment-lfs.yml")
    prefix = subprocess.check_output(command, text=True).strip()
    repo.env["PATH"] += f":{prefix}/bin"
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.bin")
    repo.write("kept.bin", "committed")
    repo.suite("command", "true", "grep -x committed kept.bin; grep -x untracked new.bin")
    repo.commit()
    repo.write("new.bin", "untracked")
    before = set((repo.path / ".git").rglob("*"))
    repo.rlbench("list")
    assert set((repo.path / ".git").rglob("*")) == before
