"""The figures as Markdown tables."""

import os
import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from markdown_table import table

from .figures import Figure, Growth, Ratio, is_met
from .rows import PEERS, Side
from .track import Notes

_VERDICT = ("Target", "Met")


def _seconds(seconds: float) -> str:
    units = (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))
    unit, size = next((each for each in units if seconds >= each[1]), units[-1])
    return f"{seconds / size:.{2 if seconds < 100 * size else 0}f} {unit}"


def _bytes(count: float) -> str:
    return f"{count / 2**20:.2f} MiB"


def _ratio(value: float) -> str:
    return f"{value:.{3 if value < 10 else 1}f}"


def _name(side: Side) -> str:
    return PEERS.get(side.server, f"`{side.fullname}`")


def _value(figure: Figure) -> str:
    return _ratio(figure.value) if isinstance(figure, Ratio) else f"{figure.value:+.2f}%"


def _target(figure: Figure) -> str:
    target = figure.row.target
    return f"{target.bound} {target.value:g}{'%' if isinstance(figure, Growth) else ''}"


def _verdict(figure: Figure) -> tuple[str, str]:
    return _target(figure), "yes" if is_met(figure) else "**no**"


def _judged(figure: Ratio) -> tuple[str, ...]:
    spread = f"{_ratio(min(figure.per_set))} to {_ratio(max(figure.per_set))}"
    return _value(figure), spread, *_verdict(figure)


def _speed_table(figures: Sequence[Ratio], ratio_title: str) -> str:
    titles = ("Row", "Benchmark", "Per item", "Against", "Per item", ratio_title, "Spread")
    rows = (
        (
            figure.row.name,
            _name(figure.row.subject),
            _seconds(figure.costs[0]),
            _name(figure.row.yardstick),
            _seconds(figure.costs[1]),
            *_judged(figure),
        )
        for figure in figures
    )
    return table((*titles, *_VERDICT), rows)


def _scaling_table(figures: Sequence[Ratio]) -> str:
    titles = ("Row", "Benchmark", "Cost", "At that size", "At ten times", "Ratio", "Spread")
    rows = (
        (
            figure.row.name,
            _name(figure.row.yardstick),
            figure.quantity,
            *map(_seconds if figure.quantity == "time" else _bytes, reversed(figure.costs)),
            *_judged(figure),
        )
        for figure in figures
    )
    return table((*titles, *_VERDICT), rows)


def _growth_table(figures: Sequence[Growth]) -> str:
    titles = ("Row", "Benchmark", "Calls", "Resident before", "After", "Growth")
    rows = (
        (
            figure.row.name,
            _name(figure.row.subject),
            figure.row.calls,
            _bytes(figure.bytes_before),
            _bytes(figure.bytes_after),
            _value(figure),
            *_verdict(figure),
        )
        for figure in figures
    )
    return table((*titles, *_VERDICT), rows)


def _variants_table(variants: Mapping[str, Mapping[str, float]]) -> str:
    rows = []
    for row, seconds in variants.items():
        best, *others = sorted(seconds, key=seconds.__getitem__)
        slower = "; ".join(f"{name}: {seconds[name] / seconds[best]:.2f}" for name in others)
        rows.append((row, best, slower))
    return table(("Row", "The peer's fastest variant", "The others' times, over its"), rows)


def _versions_table(versions: Mapping[str, Mapping[str, str]]) -> str:
    rows = (
        (
            PEERS.get(server, f"`{server}`"),
            parts.get("MuJoCo", "not loaded"),
            ", ".join(f"{name} {version}" for name, version in parts.items() if name != "MuJoCo"),
        )
        for server, parts in versions.items()
    )
    return table(("Side", "MuJoCo", "Other versions"), rows)


def _hardware(cores: int) -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"Hardware: {model[1] if model else platform.machine()}, {cores} of {os.cpu_count()} cores,"
        f" {memory:.0f} GiB of memory, Linux {platform.release().partition('-')[0]}.\n"
    )


def summary(figure: Figure) -> str:
    quantity = figure.quantity if isinstance(figure, Ratio) else "memory"
    return f"{figure.row.name}, {quantity}: {_value(figure)} ({_target(figure)})"


def render(figures: Sequence[Figure], notes: Notes, cores: int) -> str:
    ratios = [figure for figure in figures if isinstance(figure, Ratio)]
    speeds = [figure for figure in ratios if not figure.row.of_sizes]
    parts = (
        _speed_table([f for f in speeds if f.row.target.bound != "at least"], "Time ratio"),
        _speed_table([f for f in speeds if f.row.target.bound == "at least"], "Speed-up"),
        _scaling_table([figure for figure in ratios if figure.row.of_sizes]),
        _growth_table([figure for figure in figures if isinstance(figure, Growth)]),
        _variants_table(notes.variants),
        _versions_table(notes.versions),
        _hardware(cores),
    )
    return "\n".join(filter(None, parts))
