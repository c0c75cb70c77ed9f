"""Python projects with pytest-benchmark suites, and real environments to install them in."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from sources import installed

ROOT = Path(__file__).resolve().parents[2]

PYTEST = f"{shlex.quote(sys.executable)} -m pytest"


def old_python():
    return installed("test/environment-pytest.yml") / "bin/python"


def rl_python():
    """A Python that has Gymnasium, JAX and MuJoCo, as a shell's word."""
    return shlex.quote(str(installed("test/environment-rl.yml") / "bin/python"))


def write(repo, files):
    for name, text in files.items():
        (repo.path / name).parent.mkdir(parents=True, exist_ok=True)
        (repo.path / name).write_text(dedent(text))


def two_commits(repo, files):
    """Commits the files twice. In them, <<A|B>> stands for A on base and B on head."""
    for group in (r"\1", r"\2"):
        write(
            repo,
            {name: re.sub(r"<<([^|]*)\|([^>]*)>>", group, text) for name, text in files.items()},
        )
        repo.commit()


def install(repo, *pip_arguments):
    """Makes the project `shapes`, and has pip install it in a .venv that git ignores."""
    write(
        repo,
        {
            ".gitignore": ".venv/\n*.egg-info/\nbuild/\n*.so\n_generated.py\n__pycache__/\n",
            "pyproject.toml": """
                [build-system]
                build-backend = "setuptools.build_meta"
                requires = ["setuptools"]
                [project]
                name = "all-shapes"
                version = "1"
                """,
        },
    )
    venv = repo.path / ".venv"
    make = (old_python(), "-m", "venv", "--system-site-packages", "--without-pip", venv)
    subprocess.run(make, check=True)
    pip = (venv / "bin/python", "-m", "pip", "install", "--quiet", "--no-index", "--no-compile")
    subprocess.run((*pip, "--no-build-isolation", *pip_arguments), cwd=repo.path, check=True)
    return next(venv.glob("lib/python*/site-packages"))


def measure_alone(repo, run, *flags, status=0, **options):
    """Runs each benchmark of the work tree in one process, as new beside a base that has none.

    Returns the rows, and the entries of contender.json, by name.
    """
    repo.suite("pytest", run)
    config = (repo.path / "rlbench.toml").read_text()
    repo.write("rlbench.toml", "")
    repo.commit()
    repo.write("rlbench.toml", config)
    rows = repo.compare(*flags, revisions=("HEAD",), status=status, **options)
    return by_name(rows.values()), by_name(repo.read("contender.json")["benchmarks"])


def measure_plainly(repo, run):
    """The entries that pytest-benchmark itself writes, by name."""
    file = repo.path.parent / "plain.json"
    command = f"{run} --benchmark-json={shlex.quote(str(file))}"
    subprocess.run(command, shell=True, cwd=repo.path, env=repo.env, check=True)
    return by_name(json.loads(file.read_text())["benchmarks"])


def by_name(entries):
    return {entry["name"]: entry for entry in entries}
