"""Each side runs its own code on its real inputs, or else the comparison does not pass."""

import shlex
import shutil
import sys

import pytest
from python_project import write

PYTHON = shlex.quote(sys.executable)
SLEEP = shutil.which("sleep")


def two_revisions(repo, changed):
    repo.commit()
    repo.write(changed, "/* edited */")
    repo.commit()


def refusal(repo):
    return repo.rlbench("compare", "HEAD~1", "HEAD", status=2).stderr


def test_a_file_that_both_builds_wrote_is_named(repo, tmp_path):
    program = tmp_path / "sleep"
    repo.suite("command", f"{program} 0.01", f"cp {SLEEP} {program}")
    two_revisions(repo, "notes.txt")
    assert f"used '{program}', which the build of another revision wrote" in refusal(repo)


def test_a_program_of_the_work_tree_is_refused_if_sources_differ_and_else_named(repo):
    repo.write(".gitignore", "/sleep")
    shutil.copy(SLEEP, repo.path)
    repo.suite("command", f"{shlex.quote(str(repo.path / 'sleep'))} 0.01")
    two_revisions(repo, "notes.txt")
    repo.compare("--budget", "0.1", "--fail-on", "never")
    assert "sleep is not the revision's own" in repo.printed.stdout
    two_revisions(repo, "sleep.c")
    assert "which is not its own" in refusal(repo)


@pytest.mark.parametrize("installed", [True, False])
def test_a_command_imports_the_revisions_module_and_pays_for_that_only_if_needed(repo, installed):
    work = """
        import os, sys, shapes
        if os.environ["RLBENCH_START_IS_TIMED"] == "1":
            assert ("rlbench_python" in sys.modules) == ("INSTALLED" in os.environ)
        """
    write(
        repo, {"bench/shapes.py" if not installed else "src/shapes.py": "", "bench/work.py": work}
    )
    repo.suite("command", f"{PYTHON} bench/work.py")
    repo.commit()
    write(repo, {"src/shapes.py": "raise SystemExit(7)"})
    env = {"PYTHONPATH": str(repo.path / "src"), "INSTALLED": "1"} if installed else {}
    repo.rlbench("run", "HEAD", "--budget", "0.1", env=env)


@pytest.mark.parametrize(
    "found",
    [
        "glob.glob('data/*.txt')",
        "list(pathlib.Path('data').rglob('*.txt'))",
        "[name for name in os.listdir('data') if name != 'README']",
        "open('data/a.txt').read()",
        "os.path.exists('data/a.txt')",
    ],
)
def test_python_that_looks_for_ignored_data_is_refused_until_that_is_shared(repo, found):
    source = f"import glob, os, pathlib\nassert {found} or 'STRICT' not in os.environ"
    write(repo, {".gitignore": "*.txt", "data/README": "", "data/a.txt": "x", "work.py": source})
    repo.suite("command", f"{PYTHON} work.py")
    repo.commit()
    result = repo.rlbench("run", "--budget", "0.1", status=2).stderr
    assert "looks for 'data/a.txt'" in result
    with (repo.path / "rlbench.toml").open("a") as config:
        config.write('share = ["data"]\n')
    repo.rlbench("run", "HEAD", "--budget", "0.1", env={"STRICT": "1"})


def test_an_edit_of_run_is_reported(repo):
    repo.scripted({"a": 0.01})
    repo.write("rlbench.toml", (repo.path / "rlbench.toml").read_text().replace(" -S ", " -SB "))
    repo.commit()
    repo.compare()
    assert "head edits the `run` of suite 'work'" in repo.printed.stdout
