"""Three ways to compare two revisions, each giving its verdicts in the same form."""

import json
import shlex
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from .repositories import COMPILE, LIBRARY_FLAGS
from .scenarios import Scenario
from .shell import CalibrationError, git, run

_ASV = "asv==0.6.6"
_CORE_BENCHMARKS = (
    "^(envs|collectors)::test_(simple|transformed|serial|parallel|single|sync|async)$"
)
# Inside Actions the thresholds would come from elsewhere.
_OUTSIDE_ACTIONS = {"GITHUB_ACTIONS": "false"}


@dataclass(frozen=True)
class Verdict:
    fullname: str
    verdict: str
    change_pct: float | None = None
    interval_pct: list[float] | None = None
    pairs: int | None = None
    memory: str | None = None
    leak: bool = False
    results_changed: bool = False


@dataclass(frozen=True)
class Outcome:
    verdicts: list[Verdict]
    #: Spent measuring, without the builds.
    seconds: float


def seconds_per_call(rlbench: Path, repository: Path, revision: str, scratch: Path) -> float:
    saved = scratch / "run.json"
    run(rlbench, "run", revision, "--json", saved, cwd=repository)
    return float(json.loads(saved.read_text())["benchmarks"][0]["stats"]["median"])


def with_rlbench(
    rlbench: Path, repository: Path, revisions: tuple[str, str], scenario: Scenario, output: Path
) -> Outcome:
    flags = (
        f"--threshold={scenario.threshold_pct}",
        "--measure=all",
        f"--output={output}",
        f"--record={output}/pairs.jsonl",
        *(("-k", _CORE_BENCHMARKS) if scenario.core else ()),
    )
    run(
        rlbench,
        "compare",
        *revisions,
        *flags,
        cwd=repository,
        variables=_OUTSIDE_ACTIONS,
        statuses=(0, 1),
    )
    comparison = json.loads((output / "comparison.json").read_text())
    verdicts = [
        Verdict(
            fullname=row["fullname"],
            verdict=row["verdict"],
            change_pct=row["change_pct"],
            interval_pct=row["interval_pct"],
            pairs=row["pairs"],
            memory=(row["memory"] or {}).get("verdict"),
            leak=bool((row["memory"] or {}).get("leak")),
            results_changed=bool(row["results_changed"]),
        )
        for row in comparison["benchmarks"]
    ]
    return Outcome(verdicts, comparison["seconds"])


def with_usual_method(repository: Path, revisions: tuple[str, str], scratch: Path) -> Outcome:
    """pytest-benchmark on base, then on head, flagging ops that moved by over 5%."""
    libraries = (scratch / "base.so", scratch / "head.so")
    for revision, library in zip(revisions, libraries, strict=True):
        git(repository, "checkout", "--quiet", revision, "--", "knobs.h")
        run(*COMPILE, *LIBRARY_FLAGS, "-o", library, cwd=repository)
    start = time.monotonic()
    ops = []
    for library in libraries:
        saved = library.with_suffix(".json")
        test = repository / "benchmarks" / "timed.py"
        variables = {"WORK_LIBRARY": str(library), "PYTHONDONTWRITEBYTECODE": "1"}
        pytest = (sys.executable, "-m", "pytest", "-p", "no:cacheprovider")
        run(*pytest, test, f"--benchmark-json={saved}", cwd=scratch, variables=variables)
        ops.append(json.loads(saved.read_text())["benchmarks"][0]["stats"]["ops"])
    change_pct = 100 * (ops[1] / ops[0] - 1)
    verdict = "regression" if change_pct < -5 else "improvement" if change_pct > 5 else "ok"
    return Outcome([Verdict("work", verdict, change_pct)], time.monotonic() - start)


def install_asv(home: Path, repository: Path) -> None:
    """Installs asv in an environment of its own, and has it make the one it measures in."""
    if not (home / "installed").exists():
        run(sys.executable, "-m", "venv", "--clear", home / "venv")
        run(home / "venv" / "bin" / "pip", "install", _ASV, "virtualenv")
        (home / "installed").touch()
    config = {
        "version": 1,
        "project": "work",
        "repo": str(repository),
        "branches": ["main"],
        "benchmark_dir": str(repository / "benchmarks"),
        "environment_type": "virtualenv",
        "build_command": [_for_asv(*COMPILE, *LIBRARY_FLAGS, "-o", "{build_cache_dir}/work.so")],
        "install_command": [_for_asv("cp", "{build_cache_dir}/work.so", "{env_dir}/work.so")],
        "uninstall_command": [_for_asv("rm", "-f", "{env_dir}/work.so")],
    }
    (home / "asv.conf.json").write_text(json.dumps(config))
    _asv(home, "machine", "--yes")
    # It exits with 1 even when it succeeds.
    _asv(home, "setup", statuses=(0, 1))


def with_asv(home: Path, revisions: tuple[str, str]) -> Outcome:
    """`asv continuous` with its defaults, but for the factor that equals a 5% loss of ops."""
    start = time.monotonic()
    output = _asv(home, "continuous", f"--factor={1 / 0.95}", *revisions, statuses=(0, 1))
    for phrase, verdict in (
        ("PERFORMANCE DECREASED", "regression"),
        ("PERFORMANCE INCREASED", "improvement"),
        ("NOT SIGNIFICANTLY CHANGED", "ok"),
    ):
        if phrase in output and "failed" not in output:
            return Outcome([Verdict("work", verdict)], time.monotonic() - start)
    raise CalibrationError(f"asv gave no verdict:\n{output[-2000:]}")


def _for_asv(program: str, *arguments: str) -> str:
    # asv looks for a bare name only inside its own environment.
    return shlex.join((shutil.which(program) or program, *arguments))


def _asv(home: Path, *arguments: str, statuses: tuple[int, ...] = (0,)) -> str:
    # asv keeps its description of the machine in the home folder.
    variables = {"HOME": str(home), "PYTHONDONTWRITEBYTECODE": "1"}
    program = home / "venv" / "bin" / "asv"
    return run(program, *arguments, cwd=home, variables=variables, statuses=statuses)
