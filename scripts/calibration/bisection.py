"""Trials of `rlbench bisect`: 32 commits, of which one loses 12% and one does not build."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

from markdown_table import table

from .hogs import hogs
from .repositories import Subject, unrelated_function
from .scenarios import Knobs
from .shell import run

COMMITS = 32
LOSS_PCT = 12
#: The slow commit and the broken one, counted from the good one. The search meets the broken one
#: at its first, second or third step.
PLACES = ((5, 16), (13, 8), (19, 24), (27, 16), (32, 28))


@dataclass(frozen=True)
class Trial:
    slow: int
    broken: int
    named: int | None
    met_broken: bool
    seconds: float


def _trial(rlbench: Path, subject: Subject, slow: int, broken: int, report: Path) -> Trial:
    commits = [
        subject.commit(
            Knobs().losing(LOSS_PCT if index >= slow else 0),
            "#error broken\n" if index == broken else unrelated_function(f"{slow}.{index}"),
        )
        for index in range(COMMITS + 1)
    ]
    command = (rlbench, "bisect", commits[0], commits[-1], "-k", "work")
    start = time.monotonic()
    with hogs():
        output = run(*command, cwd=subject.path, statuses=(0, 1, 2))
    seconds = time.monotonic() - start
    report.write_text(output)
    last = output.rstrip().rpartition("\n")[2]
    named = commits.index(last) if last in commits else None
    return Trial(slow, broken, named, "skipped: the build" in output, seconds)


def bisect(rlbench: Path, subject: Subject, state: Path, most: int | None) -> list[Trial]:
    trials = []
    for slow, broken in PLACES[:most]:
        report = state / f"bisect-{slow}.txt"
        trials.append(_trial(rlbench, subject, slow, broken, report))
        print(f"[{len(trials)}/{len(PLACES[:most])}] {report}", file=sys.stderr, flush=True)
    return trials


def render(trials: list[Trial]) -> str:
    titles = ("Slow commit", "Broken commit", "Met it", "Named", "Seconds, with builds")
    rows = (
        (t.slow, t.broken, "yes" if t.met_broken else "no", t.named or "none", round(t.seconds))
        for t in trials
    )
    return table(titles, rows)
