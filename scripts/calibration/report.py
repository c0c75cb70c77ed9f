"""The calibration's results as Markdown tables."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from markdown_table import table

from .journal import Journal
from .scenarios import CONDITIONS, SCENARIOS, Condition
from .shell import run
from .targets import Tally

_METHODS = {"rlbench": "rlbench", "usual": "base, then head", "asv": "asv"}

Replay = dict[str, Any]


def _spread(changes: Sequence[float]) -> str:
    if len(changes) < 2:
        return "".join(f"{change:+.1f}%" for change in changes)
    return f"{min(changes):+.1f} to {max(changes):+.1f}%"


def trials_table(tallies: Iterable[Tally]) -> str:
    titles = ("Trial", "Method", "Machine", "Flagged", "Inconclusive", "Planted", "Estimates")
    rows = []
    for tally in tallies:
        scenario, count = tally.scenario, len(tally.verdicts)
        ours = scenario.method == "rlbench"
        speed = scenario.gate == "speed"
        rows.append(
            (
                scenario.title,
                _METHODS[scenario.method],
                tally.condition,
                f"{tally.flagged} of {count}",
                tally.inconclusive if ours else "",
                f"-{scenario.loss_pct:.3g}%" if scenario.loss_pct else "",
                _spread(tally.changes) if speed else "",
                f"{tally.covered} of {count}" if ours and speed else "",
                f"{tally.seconds:.0f}",
            )
        )
    return table((*titles, "Interval covers", "Seconds"), rows)


def suite_table(tallies: Iterable[Tally]) -> str:
    titles = ("Suite", "Machine", "Flagged", "Runs with a false alarm", "Other rows ok")
    rows = []
    for tally in tallies:
        runs = len(tally.outcomes)
        others = [verdict.verdict for run in tally.unchanged for verdict in run]
        rows.append(
            (
                tally.scenario.title,
                tally.condition,
                f"{tally.flagged} of {runs}" if tally.scenario.must_flag else "",
                f"{tally.runs_with_false_alarm} of {runs}",
                f"{others.count('ok')} of {len(others)}",
                f"{tally.seconds:.0f}",
            )
        )
    return table((*titles, "Seconds"), rows)


def replay(program: Path, journal: Journal, name: str, condition: Condition) -> list[Replay]:
    """What rlbench-replay makes of all the pairs that a scenario recorded."""
    scenario = next(scenario for scenario in SCENARIOS if scenario.name == name)
    files = [folder / "pairs.jsonl" for folder in journal.finished(scenario, condition)]
    return [json.loads(line) for line in run(program, *files).splitlines()] if files else []


def power_table(replays: dict[Condition, Replay]) -> str:
    titles = ["True loss"]
    for condition in replays:
        titles += [f"Flagged, {condition}", "Passed", "Pairs"]
    rows = []
    for points in zip(*(each["curve"] for each in replays.values()), strict=True):
        row = [f"{points[0]['loss_pct']:g}%"]
        for point in points:
            shares = (f"{point[verdict]:.1%}" for verdict in ("regression", "ok"))
            row += [*shares, f"{point['mean_pairs']:.1f}"]
        rows.append(row)
    return table(titles, rows)


def core_table(program: Path, journal: Journal, tallies: Iterable[Tally]) -> str:
    cells: dict[str, list[str]] = {}
    titles = ["Benchmark"]
    for tally in tallies:
        titles += [f"sd of a pair, {tally.condition}", "Pairs", "Inconclusive"]
        for each in replay(program, journal, tally.scenario.name, tally.condition):
            own = [verdict for verdict in tally.verdicts if verdict.fullname == each["fullname"]]
            cells.setdefault(f"`{each['fullname']}`", []).extend(
                (
                    f"{each['sd_pct']:.1f}%",
                    ", ".join(str(verdict.pairs) for verdict in own),
                    f"{sum(verdict.verdict == 'inconclusive' for verdict in own)} of {len(own)}",
                )
            )
    return table(titles, ([name, *row] for name, row in cells.items()))


def render(program: Path, journal: Journal, tallies: Sequence[Tally]) -> str:
    parts = [trials_table(tally for tally in tallies if not tally.scenario.is_suite)]
    if suites := [tally for tally in tallies if tally.scenario.is_suite]:
        parts.append(suite_table(suites))
    if core := [tally for tally in tallies if tally.scenario.core]:
        parts.append(core_table(program, journal, core))
    replays = {c: each for c in CONDITIONS for each in replay(program, journal, "same", c)}
    if replays:
        parts.append(power_table(replays))
        parts += [
            f"Replayed from {each['pairs']} pairs, {condition}, with sd {each['sd_pct']:.2f}%.\n"
            for condition, each in replays.items()
        ]
    return "\n".join(parts)
