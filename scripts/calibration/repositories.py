"""The git repositories whose revisions the trials compare."""

import json
import random
import shlex
import shutil
from pathlib import Path

from .scenarios import NEIGHBOUR_MS, Knobs, Scenario
from .shell import git, run

ROOT = Path(__file__).resolve().parents[2]
SUBJECT = Path(__file__).resolve().parent / "subject"
COMPILE = ("cc", "-O2", "-falign-functions=64", "-pthread")
LIBRARY_FLAGS = ("-shared", "-fPIC", "work.c", "-lm")


def unrelated_function(seed: str) -> str:
    """C, or C++, of a random length that nothing calls. It moves the code that follows it."""
    chance = random.Random(seed)
    steps = "".join(
        f"  x = x * {chance.randrange(3, 9999)}U + (x >> {chance.randrange(1, 9)}U);\n"
        for _ in range(chance.randrange(5, 400))
    )
    return f"unsigned unrelated(unsigned x) {{\n{steps}  return x;\n}}\n"


class Subject:
    """A repository around subject/work.c, which all three methods can measure."""

    def __init__(self, path: Path, harness: Path) -> None:
        self.path = path
        self.chunks_per_ms = 1.0
        shutil.rmtree(path, ignore_errors=True)
        (path / "benchmarks").mkdir(parents=True)
        shutil.copy(SUBJECT / "work.c", path)
        shutil.copy(SUBJECT / "timed.py", path / "benchmarks")
        (path / "benchmarks" / "__init__.py").touch()
        # Built once and committed, so that a revision's own build takes a fraction of a second.
        shutil.copy(harness, path / "harness.a")
        include = ROOT / "lib" / "harness" / "include"
        run("c++", "-std=c++23", "-O2", "-I", include, "-c", SUBJECT / "worker.cpp", cwd=path)
        worker = '"$RLBENCH_BUILD_DIR/worker"'
        build = f"{shlex.join(COMPILE)} work.c worker.o harness.a -lstdc++ -lm -ldl -o {worker}"
        (path / "rlbench.toml").write_text(
            f'[[suite]]\nname = "work"\nkind = "native"\n'
            f"build = {json.dumps(build)}\nrun = {json.dumps(worker)}\n"
        )
        git(path, "init", "--quiet", "--initial-branch=main")

    def commit(self, knobs: Knobs, extra_code: str = "") -> str:
        values = {
            "CHUNKS": round(knobs.round_ms * self.chunks_per_ms),
            "STALL_CHUNKS": round(knobs.stall_ms * self.chunks_per_ms),
            "STALL_PERIOD": knobs.stall_period,
            "SLEEP_MS": knobs.sleep_ms,
            "SECOND_WORLD": int(knobs.second_world),
            "THREADED": int(knobs.threaded),
            "HELD_MB": knobs.held_mb,
            "LEAKED_MB": knobs.leaked_mb,
            "CRASHES": int(knobs.crashes),
            "NEIGHBOURS": knobs.neighbours,
            "NEIGHBOUR_CHUNKS": round(NEIGHBOUR_MS * self.chunks_per_ms),
        }
        defines = "".join(f"#define {name} {value}\n" for name, value in values.items())
        (self.path / "knobs.h").write_text(defines + extra_code)
        git(self.path, "add", "--all")
        git(self.path, "commit", "--quiet", "--allow-empty", "--message", "Set the knobs")
        return git(self.path, "rev-parse", "HEAD")

    def revisions(self, scenario: Scenario, seed: str) -> tuple[str, str]:
        return self.commit(scenario.base), self.commit(scenario.head, unrelated_function(seed))


class Core:
    """A clone of this repository at its current commit."""

    def __init__(self, path: Path) -> None:
        self.path = path
        shutil.rmtree(path, ignore_errors=True)
        git(ROOT, "clone", "--quiet", ".", path)
        self._base = git(path, "rev-parse", "HEAD")

    def revisions(self, _scenario: Scenario, seed: str) -> tuple[str, str]:
        git(self.path, "checkout", "--quiet", "--force", "--detach", self._base)
        # Linked before all the workloads, so it moves every one of them.
        main = self.path / "apps" / "workloads" / "main.cpp"
        main.write_text(main.read_text() + unrelated_function(seed))
        git(self.path, "commit", "--quiet", "--all", "--message", "Add an unrelated function")
        return self._base, git(self.path, "rev-parse", "HEAD")
