"""Gives rlbench, asv and pytest-benchmark the same changes to a published project.

The project keeps an asv suite in benchmarks/, as classes without parameters. Each trial makes six
of its benchmarks slower, and leaves the others as they are.
"""

import json
import random
import re
import shlex
import shutil
import statistics
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from markdown_table import table

from .hogs import hogs
from .journal import write_whole
from .repositories import SUBJECT
from .scenarios import CONDITIONS
from .shell import git, run

_LOSSES = (7, 10, 20)
_TOOLS = ("asv==0.6.6", "virtualenv", "pytest==9.1.1", "pytest-benchmark==5.3.0")
_ADAPTER = """import pytest
from benchmarks import {modules}
from {package}.planted import BENCHMARKS

@pytest.mark.parametrize("name", BENCHMARKS)
def test(benchmark, name):
    suite, method = BENCHMARKS[name]
    instance = suite()
    if hasattr(instance, "setup"):
        instance.setup()
    benchmark(getattr(instance, method))
"""

#: Whether each flagged benchmark was called slower, rather than faster.
Flags = dict[str, bool]


class Project:
    """A clone whose benchmarks are wrapped, and the three ways to compare two of its commits."""

    def __init__(self, home: Path, rlbench: Path, origin: Path, package: Path) -> None:
        self._home, self._rlbench, self._package = home, rlbench, package
        self._clone, self._python = home / "clone", home / "venv/bin/python"
        if not (home / "installed").exists():
            run(sys.executable, "-m", "venv", "--clear", home / "venv")
            run(self._python, "-m", "pip", "install", *_TOOLS)
            (home / "installed").touch()
        shutil.rmtree(self._clone, ignore_errors=True)
        git(home, "clone", "--quiet", origin.resolve(), self._clone)
        git(self._clone, "checkout", "--quiet", "-B", "main")
        self._wrap_benchmarks()
        self._set_up_asv()
        self.base = self.commit({})
        self.names = run(rlbench, "list", cwd=self._clone).split()

    def _wrap_benchmarks(self) -> None:
        name = self._package.name
        shutil.copy(SUBJECT / "planted.py", self._clone / self._package)
        modules = sorted(self._clone.glob("benchmarks/[!_]*.py"))
        for module in modules:
            with module.open("a") as file:
                file.write(f"\nimport {name}.planted\n{name}.planted.plant(globals())\n")
        adapter = _ADAPTER.format(modules=", ".join(each.stem for each in modules), package=name)
        (self._clone / "test_suite.py").write_text(adapter)
        python = json.dumps(shlex.quote(str(self._python)))
        suite = f'[[suite]]\nname = "asv"\nkind = "asv"\nrun = {python}\n'
        (self._clone / "rlbench.toml").write_text(suite)

    def _set_up_asv(self) -> None:
        # The package is copied, so that no build counts toward asv's time.
        site = "{env_dir}/lib/python" + "{}.{}/site-packages".format(*sys.version_info)
        config = {
            "version": 1,
            "project": self._package.name,
            "repo": str(self._clone),
            "branches": ["main"],
            "benchmark_dir": str(self._clone / "benchmarks"),
            "environment_type": "virtualenv",
            "build_command": [],
            "install_command": [f"{shutil.which('cp')} -r {{build_dir}}/{self._package} {site}"],
            "uninstall_command": [f"{shutil.which('rm')} -rf {site}/{self._package.name}"],
        }
        (self._home / "asv.conf.json").write_text(json.dumps(config))
        self._asv("machine", "--yes")
        self._asv("setup")

    def _asv(self, *arguments: str) -> str:
        program, home = self._python.with_name("asv"), {"HOME": str(self._home)}
        return run(program, *arguments, cwd=self._home, variables=home, statuses=(0, 1))

    def commit(self, losses: dict[str, int]) -> str:
        (self._clone / self._package / "planted.json").write_text(json.dumps(losses))
        git(self._clone, "add", "--all")
        git(self._clone, "commit", "--quiet", "--allow-empty", "--message", "Set the losses")
        return git(self._clone, "rev-parse", "HEAD")

    def with_rlbench(self, head: str) -> Flags:
        output = self._home / "output"
        arguments = (self.base, head, "--measure=all", "--fail-on=never", f"--output={output}")
        run(self._rlbench, "compare", *arguments, cwd=self._clone)
        rows = json.loads((output / "comparison.json").read_text())["benchmarks"]
        changed = (row for row in rows if row["verdict"] in ("regression", "improvement"))
        return {row["fullname"]: row["verdict"] == "regression" for row in changed}

    def with_asv(self, head: str) -> Flags:
        output = self._asv("continuous", f"--factor={1 / 0.95}", self.base, head)
        (self._home / "asv.log").write_text(output)
        rows = re.findall(r"(?m)^\| ([+-]) .*\| (\S+) *\|$", output)
        return {name: sign == "+" for sign, name in rows}

    def with_pytest(self, head: str) -> Flags:
        saved, rates = self._home / "pytest.json", []
        pytest = (self._python, "-B", "-m", "pytest", "-c", "/dev/null", "-p", "no:cacheprovider")
        for commit in (self.base, head):
            git(self._clone, "checkout", "--quiet", commit, "--", self._package)
            path = {"PYTHONPATH": str(self._clone / self._package.parent)}
            arguments = ("--rootdir=.", "test_suite.py", f"--benchmark-json={saved}")
            run(*pytest, *arguments, cwd=self._clone, variables=path)
            rows = json.loads(saved.read_text())["benchmarks"]
            rates.append({row["param"]: row["stats"]["ops"] for row in rows})
        ratios = {name: rates[1][name] / rates[0][name] for name in self.names}
        return {name: ratio < 1 for name, ratio in ratios.items() if abs(ratio - 1) > 0.05}


def _trial(project: Project, condition: str, seed: str) -> list[dict[str, Any]]:
    chance = random.Random(seed)
    chosen = chance.sample(project.names, 2 * len(_LOSSES))
    losses = dict(zip(chosen, 2 * _LOSSES, strict=True))
    head = project.commit(losses)
    tools = [
        ("rlbench", project.with_rlbench),
        ("asv", project.with_asv),
        ("pytest-benchmark", project.with_pytest),
    ]
    records = []
    with hogs() if condition == "hogs" else nullcontext():
        for tool, compare in chance.sample(tools, len(tools)):
            start = time.monotonic()
            flags = compare(head)
            seconds = time.monotonic() - start
            rows = [[losses.get(name, 0), flags.get(name)] for name in project.names]
            records.append({"tool": tool, "machine": condition, "seconds": seconds, "rows": rows})
    return records


def _render(records: list[dict[str, Any]]) -> str:
    lines = []
    for tool, machine in sorted({(each["tool"], each["machine"]) for each in records}):
        own = [each for each in records if (each["tool"], each["machine"]) == (tool, machine)]
        rows = [row for each in own for row in each["rows"]]
        cells = [tool, machine, f"{statistics.median(each['seconds'] for each in own):.0f}"]
        for loss in (0, *_LOSSES):
            flags = [flag for planted, flag in rows if planted == loss]
            cells.append(f"{flags.count(True)} of {len(flags)}")
        lines.append([*cells, str(rows.count([0, False]))])
    losses = (f"{loss}% caught" for loss in _LOSSES)
    return table(("Tool", "Machine", "Seconds", "False alarms", *losses, "False gains"), lines)


def main(home: Path, rlbench: Path, origin: Path, package: Path, trials: int) -> int:
    project = Project(home, rlbench, origin, package)
    records = []
    for index in range(trials):
        for condition in CONDITIONS:
            file = home / f"other-tools.{condition}.{index}.json"
            if not file.exists():
                write_whole(file, json.dumps(_trial(project, condition, file.stem)))
                print(f"{file.stem} is done", file=sys.stderr, flush=True)
            records += json.loads(file.read_text())
    print(_render(records))
    return 0
