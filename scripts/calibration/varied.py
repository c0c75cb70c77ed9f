"""Suites of twenty different benchmarks, in Python and in C, for the trials at a 1% gate."""

import json
import random
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from .methods import Outcome
from .repositories import ROOT, SUBJECT, unrelated_function
from .scenarios import Scenario
from .shell import git, run

_BENCHMARKS = 20
# One more repeat is a loss of exactly 2%.
_REPEATS = 49


def _unrelated_python(seed: str) -> str:
    """Functions that nothing calls, and data that nothing reads. They move the heap."""
    chance = random.Random(seed)
    functions = "".join(
        f"def unrelated_{n}(x):\n    return x * {n} + len({'y' * chance.randrange(99)!r})\n"
        for n in range(chance.randrange(1, 30))
    )
    sizes = [chance.randrange(2000) for _ in range(chance.randrange(1, 300))]
    return f"{functions}UNREAD = [bytearray(size) for size in {sizes}]\n"


def _planted_in(seed: str) -> int:
    return random.Random(seed).randrange(_BENCHMARKS)


def with_neighbours_named(outcome: Outcome, seed: str) -> Outcome:
    """Renames the rows other than the one in which this trial plants its loss, if it has one."""
    own = f"[{_planted_in(seed):02}]"
    verdicts = [
        each
        if each.fullname.endswith(own)
        else replace(each, fullname=f"neighbour {each.fullname}")
        for each in outcome.verdicts
    ]
    return replace(outcome, verdicts=verdicts)


class Varied:
    """A repository around subject/varied.py, or around subject/varied.c."""

    def __init__(self, path: Path, language: str, harness: Path) -> None:
        self.path = path
        self._is_python = language == "python"
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir(parents=True)
        if self._is_python:
            shutil.copy(SUBJECT / "varied.py", path / "test_varied.py")
            keys: dict[str, object] = {
                "kind": "pytest",
                "run": f"{shlex.quote(sys.executable)} -m pytest test_varied.py",
            }
        else:
            shutil.copy(SUBJECT / "varied.c", path)
            shutil.copy(harness, path / "harness.a")
            include = ROOT / "lib" / "harness" / "include"
            source = SUBJECT / "varied_worker.cpp"
            run("c++", "-std=c++23", "-O2", "-I", include, "-c", source, cwd=path)
            worker = '"$RLBENCH_BUILD_DIR/worker"'
            build = f"cc -O2 varied.c varied_worker.o harness.a -lstdc++ -lm -ldl -o {worker}"
            keys = {"kind": "native", "build": build, "run": worker, "align": True}
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
        (path / "rlbench.toml").write_text(f'[[suite]]\nname = "varied"\n{lines}')
        git(path, "init", "--quiet", "--initial-branch=main")

    def revisions(self, scenario: Scenario, seed: str) -> tuple[str, str]:
        repeats = [_REPEATS] * _BENCHMARKS
        base = self._commit(repeats, "")
        repeats[_planted_in(seed)] = round(_REPEATS / (1 - scenario.loss_pct / 100))
        unrelated = _unrelated_python if self._is_python else unrelated_function
        return base, self._commit(repeats, unrelated(seed))

    def _commit(self, repeats: list[int], extra_code: str) -> str:
        if self._is_python:
            (self.path / "knobs.py").write_text(f"REPEATS = {repeats}\n{extra_code}")
        else:
            table = f"static const unsigned repeats[] = {{{str(repeats)[1:-1]}}};\n"
            (self.path / "knobs.h").write_text(table + extra_code)
        git(self.path, "add", "--all")
        git(self.path, "commit", "--quiet", "--allow-empty", "--message", "Set the knobs")
        return git(self.path, "rev-parse", "HEAD")
