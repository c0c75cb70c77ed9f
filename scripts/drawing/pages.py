"""Screenshots of the pages that rlbench writes for the tutorial's example."""

# mypy: disable-error-code="import-not-found"

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from PIL import Image

SLOW_BENCHMARK = "benchmarks/test_returns.py::test_discounted_returns"
COMMITS = 16
FIRST_SLOW_COMMIT = 10
WIDTH = 1100
# Chromium leaves blank what a page has scrolled past, so the window holds all of it.
WINDOW_HEIGHT = 4000


def _git(project: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=example", "-c", "user.email=example@example.invalid")
    subprocess.run(("git", *identity, *arguments), cwd=project, check=True, capture_output=True)


def _rlbench(project: Path, *arguments: str, status: int = 0) -> str:
    command = (os.environ["RLBENCH"], *arguments)
    done = subprocess.run(command, cwd=project, check=False, stdout=subprocess.PIPE, text=True)
    if done.returncode != status:
        raise SystemExit(
            f"{done.stdout}error: rlbench {arguments[0]} exited with {done.returncode}"
        )
    return done.stdout


@contextmanager
def _repository(example: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "returns")
        shutil.copytree(example, project)
        _git(project, "init")
        _rlbench(project, "init")
        _git(project, "add", "--all")
        _git(project, "commit", "--message", "Start")
        yield project


def _photograph(url: str, height: int, file: Path) -> None:
    with tempfile.TemporaryDirectory() as home:
        flags = (
            "--headless",
            "--no-sandbox",
            "--hide-scrollbars",
            "--disable-background-networking",
            f"--user-data-dir={home}",
            f"--window-size={WIDTH},{WINDOW_HEIGHT}",
        )
        subprocess.run(
            (os.environ["RLBENCH_BROWSER"], *flags, f"--screenshot={file}", url),
            check=True,
            capture_output=True,
        )
    Image.open(file).crop((0, 0, WIDTH, height)).save(file, optimize=True)


def photograph_report(example: Path, file: Path) -> None:
    with _repository(example) as project:
        _git(project, "apply", "clip-rewards.patch")
        print(_rlbench(project, "compare", "HEAD", "--profile", "--output=../results", status=1))
        page = project.parent / "report.html"
        page.write_text(_rlbench(project, "report", "../results", "--format=html"))
        _photograph(f"{page.as_uri()}#{quote(SLOW_BENCHMARK, safe='')}", 920, file)


def photograph_dashboard(example: Path, file: Path) -> None:
    with _repository(example) as project:
        for number in range(1, COMMITS + 1):
            if number == FIRST_SLOW_COMMIT:
                _git(project, "apply", "clip-rewards.patch")
            _git(project, "commit", "--all", "--allow-empty", "--message", f"Change {number}")
            _rlbench(project, "run", "--json=../run.json")
            _rlbench(project, "history", "add", "../run.json", "--dir=../history", "--name=CPU")
        _photograph((project.parent / "history/index.html").as_uri(), 500, file)
