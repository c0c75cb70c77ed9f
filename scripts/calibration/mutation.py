"""Checks by mutation that no benchmark which meets a change is ever `not reached`."""

import json
import random
import shlex
import signal
import subprocess
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

from markdown_table import table

from .mutants import Mutant, mutants_in
from .shell import CalibrationError, git, run


@dataclass(frozen=True)
class Trial:
    kind: str
    place: str
    benchmarks: int
    met: int
    reached: int
    #: The benchmarks that meet the change, but were not reached.
    missed: list[str]


class Mutation:
    """A clone of a project, in which each trial changes one place."""

    def __init__(self, state: Path, rlbench: Path, project: Path, pytest: str) -> None:
        self._state, self._rlbench, self._pytest = state, rlbench, pytest
        self.clone = state / "clone"
        if not self.clone.exists():
            git(state, "clone", "--quiet", project.resolve(), self.clone)
            suite = f'[[suite]]\nname = "mutated"\nkind = "pytest"\nrun = {json.dumps(pytest)}\n'
            (self.clone / "rlbench.toml").write_text(suite)
            git(self.clone, "add", "rlbench.toml")
            git(self.clone, "commit", "--allow-empty", "--message", "Name the benchmarks")
        git(self.clone, "reset", "--hard")
        self._working = self._passing()
        if not self._working:
            raise CalibrationError(f"no test passes under {pytest}\n  hint: mend --pytest")

    def _passing(self) -> set[str]:
        """Runs each benchmark once, under plain pytest."""
        flags = shlex.join(("--benchmark-disable", "-rp", "--tb=no", "-p", "no:cacheprovider"))
        # Python would not see that a file has changed within the same second.
        variables = {"PYTHONDONTWRITEBYTECODE": "1"}
        command = f"timeout 120 bash -c {shlex.quote(f'{self._pytest} {flags}')}"
        printed = run(
            "bash", "-c", command, cwd=self.clone, variables=variables, statuses=range(256)
        )
        return {line[7:] for line in printed.splitlines() if line.startswith("PASSED ")}

    def _reached(self) -> dict[str, bool]:
        """Compares the work tree with HEAD, and stops that as soon as it begins to measure."""
        output = self._state / "output"
        command = (self._rlbench, "compare", "HEAD", "--output", output)
        with subprocess.Popen(
            command, cwd=self.clone, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            printed = ""
            for line in process.stderr or ():
                printed += line
                if line.startswith("Measuring") and line.endswith("...\n"):
                    process.send_signal(signal.SIGINT)
        if not (output / "comparison.json").exists():
            raise CalibrationError(
                f"rlbench gave no verdict:\n{printed}  hint: mend that and run again"
            )
        rows = json.loads((output / "comparison.json").read_text())["benchmarks"]
        return {row["fullname"]: row["reached"] for row in rows}

    def trial(self, mutant: Mutant) -> Trial:
        file = self.clone / mutant.file
        original = file.read_bytes()
        try:
            file.write_bytes(mutant.applied(original, fatal=True))
            met = self._working - self._passing()
            file.write_bytes(mutant.applied(original, fatal=False))
            reached = self._reached()
        finally:
            file.write_bytes(original)
        return Trial(
            kind=mutant.kind,
            place=f"{mutant.file}:{mutant.line}",
            benchmarks=len(self._working),
            met=len(met),
            reached=sum(reached[name] for name in self._working),
            missed=sorted(name for name in met if not reached[name]),
        )


def _chosen(mutants: list[Mutant]) -> list[Mutant]:
    """Shuffles the places, and then takes one of each kind in turn."""
    random.Random(1).shuffle(mutants)
    by_kind: dict[str, list[Mutant]] = defaultdict(list)
    for mutant in mutants:
        by_kind[mutant.kind].append(mutant)
    turns = [(turn, each) for kind in by_kind.values() for turn, each in enumerate(kind)]
    return [each for _, each in sorted(turns, key=lambda pair: pair[0])]


def _row(kind: str, trials: list[Trial]) -> list[str]:
    total = sum(each.benchmarks for each in trials)
    met, reached = sum(each.met for each in trials), sum(each.reached for each in trials)
    missed = sum(len(each.missed) for each in trials)
    return [kind, str(len(trials)), f"{met / total:.0%}", f"{reached / total:.0%}", str(missed)]


def main(state: Path, mutation: Mutation, package: str, count: int) -> int:
    """Runs the trials that are not finished, prints their table, and returns the exit status."""
    journal = state / "mutations.jsonl"
    journal.touch()
    trials = [Trial(**json.loads(line)) for line in journal.read_text().splitlines()]
    for mutant in _chosen(list(mutants_in(mutation.clone, package)))[len(trials) : count]:
        trials.append(mutation.trial(mutant))
        with journal.open("a") as file:
            print(json.dumps(asdict(trials[-1])), file=file)
    if not trials:
        raise CalibrationError(f"no place in '{package}' was changed\n  hint: mend --package")
    kinds = sorted({each.kind for each in trials})
    rows = [_row(kind, [each for each in trials if each.kind == kind]) for kind in kinds]
    print(
        table(
            ["Place", "Changes", "Met", "Reached", "Met, but not reached"],
            [*rows, _row("all", trials)],
        )
    )
    for each in trials:
        for name in each.missed:
            print(f"MISSED: {name} meets the {each.kind} at {each.place}")
    return int(any(each.missed for each in trials))
