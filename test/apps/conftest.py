"""A real git repository for the real rlbench to work in."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from browser import Browser, find_browser
from git_server import Server
from github_mock import GitHub

HERE = Path(__file__).parent


def refuse(constant):
    raise AssertionError(f"{constant} reached a file")


class Repo:
    def __init__(self, home):
        self.path = home / "a repo"
        self.output = home / "out"
        self.cache = home / "cache"
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("GITHUB_", "GIT_", "RLBENCH_CACHE", "NO_COLOR"))
        }
        self.env |= {"RLBENCH_CACHE_DIR": str(self.cache), "GIT_CONFIG_GLOBAL": os.devnull}
        self.path.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        command = ("git", *identity, *arguments)
        return subprocess.check_output(command, cwd=self.path, env=self.env, text=True).strip()

    def write(self, name, text):
        (self.path / name).parent.mkdir(exist_ok=True)
        (self.path / name).write_text(text)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "A change")
        return self.git("rev-parse", "HEAD")

    def suite(self, kind, run, build="", settings=""):
        keys = {"name": "work", "kind": kind, "build": build, "run": run}
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
        self.write("rlbench.toml", f"{settings}\n[[suite]]\n{lines}")

    def scripted(self, script, settings=""):
        """Commits benchmarks that report the given times: {name: seconds or {seconds, ...}}."""
        full = {k: v if isinstance(v, dict) else {"seconds": v} for k, v in script.items()}
        self.write("script.json", json.dumps(full))
        worker = shlex.join((sys.executable, "-S", str(HERE / "worker" / "scripted.py")))
        self.suite("native", worker, settings=settings)
        return self.commit()

    def native(self, knobs=""):
        """Commits the benchmarks of worker/main.cpp."""
        worker = Path(os.environ["RLBENCH_BIN_DIR"]) / "example_worker"
        self.suite("native", f"KNOBS={knobs} exec {shlex.quote(str(worker))}")
        return self.commit()

    def start(self, *arguments, cwd=".", env=None, **options):
        return subprocess.Popen(
            (os.environ["RLBENCH"], *map(str, arguments)),
            cwd=self.path / cwd,
            env=self.env | (env or {}),
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )

    def rlbench(self, *arguments, status=0, **options):
        with self.start(*arguments, **options) as process:
            stdout, stderr = process.communicate()
        assert process.returncode == status, f"{stdout}{stderr}"
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def compare(self, *flags, revisions=("HEAD~1", "HEAD"), all_reached=True, **options):
        """Returns the rows by fullname, and keeps what was printed as `printed`."""
        arguments = ("compare", *revisions, "--output", self.output, *flags)
        self.printed = self.rlbench(*arguments, **options)
        # A test of measuring would pass on rows that were not measured.
        assert not all_reached or all(row["reached"] for row in self.rows().values())
        return self.rows()

    def read(self, name):
        return json.loads((self.output / name).read_text(), parse_constant=refuse)

    def rows(self):
        return {row["fullname"]: row for row in self.read("comparison.json")["benchmarks"]}

    def verdicts(self):
        return {name: row["verdict"] for name, row in self.rows().items()}


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (program := find_browser()):
        pytest.skip("there is no Chromium; .ci/browser installs one")
    with Browser(program, tmp_path_factory.mktemp("browser")) as started:
        yield started


@pytest.fixture
def github(repo, tmp_path):
    """A mock on loopback, at which everything that `repo` runs is pointed."""
    with GitHub(tmp_path / "server") as mock:
        repo.env = {k: v for k, v in repo.env.items() if not k.lower().endswith("_proxy")}
        repo.env |= mock.variables()
        yield mock


@pytest.fixture
def server(repo, github):
    return Server(repo, github)
