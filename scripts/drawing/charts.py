"""The charts, from the Markdown tables that the benchmarks print, and the diagram of passes."""

# mypy: disable-error-code="import-not-found"

from itertools import takewhile
from pathlib import Path
from typing import Any

from matplotlib import pyplot

BLUE, ORANGE, GREY = "#2166ac", "#d95f02", "#555555"

# Text stays text, and equal figures give equal files.
pyplot.rcParams.update(
    {
        "svg.fonttype": "none",
        "svg.hashsalt": "rlbench",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "figure.constrained_layout.use": True,
    }
)


def _table(markdown: str, title: str) -> list[dict[str, str]]:
    """The rows of the first table that has a column of that title."""
    lines = markdown.splitlines()
    start = next((index for index, line in enumerate(lines) if f"| {title} |" in line), None)
    if start is None:
        raise SystemExit(f"error: no table has the column '{title}'")
    table = takewhile(lambda line: line.startswith("|"), lines[start:])
    titles, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in table)
    return [dict(zip(titles, row, strict=True)) for row in rows]


def _save(figure: Any, file: Path) -> None:
    figure.savefig(file, metadata={"Date": None, "Creator": None, "Format": None, "Type": None})


def draw_power(calibration: str, file: Path) -> None:
    rows = _table(calibration, "True loss")

    def percents(title: str) -> list[float]:
        return [float(row[title].rstrip("%")) for row in rows]

    figure, axes = pyplot.subplots(figsize=(7, 3))
    axes.plot(
        percents("True loss"), percents("Flagged, idle"), "o-", color=BLUE, label="idle machine"
    )
    axes.plot(
        percents("True loss"),
        percents("Flagged, hogs"),
        "s--",
        color=ORANGE,
        label="beside two CPU hogs",
    )
    axes.axvline(5, color=GREY, linestyle=":", label="threshold")
    axes.set(xlabel="True loss (%)", ylabel="Flagged (%)")
    axes.legend(frameon=False)
    _save(figure, file)


def draw_peers(performance: str, file: Path) -> None:
    rows = _table(performance, "Speed-up")[::-1]
    names = [f"{row['Workload']}: {row['Against']}".replace("`", "") for row in rows]
    figure, axes = pyplot.subplots(figsize=(8, 0.8 + 0.26 * len(rows)))
    bars = axes.barh(names, [float(row["Speed-up"]) - 1 for row in rows], left=1, color=BLUE)
    axes.bar_label(bars, [row["Speed-up"] for row in rows], padding=3)
    axes.set(xscale="log", xlabel="Times as fast as the peer", xlim=(1, 400))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(y=0.01)
    _save(figure, file)


def draw_passes(file: Path) -> None:
    """Three passes clear A and C. B looks slower, and gets pairs of its own."""
    figure, axes = pyplot.subplots(figsize=(9, 2.5))
    rounds = (0, 1, 1, 0)
    left = 0.0
    for title, names in (
        ("pass 1", "ABC"),
        ("pass 2", "CBA"),
        ("pass 3", "BAC"),
        *(("pair", "B"),) * 3,
    ):
        width = len(names) * (len(rounds) + 1) + 1
        for side in (0, 1):
            axes.barh(side, width, 0.8, left, color="#eeeeee", edgecolor=GREY)
        axes.text(left + width / 2, -0.55, title, ha="center")
        for place, name in enumerate(names):
            start = left + 1 + place * (len(rounds) + 1)
            starts = [start + turn for turn in range(len(rounds))]
            axes.barh(rounds, 0.85, 0.55, starts, color=ORANGE if name == "B" else BLUE)
            axes.text(start + len(rounds) / 2, 1.72, name, ha="center")
        left += width + 1.5
    axes.text(25.5, 2.25, "Passes: A and C are ok, B looks slower", ha="center", weight="bold")
    axes.text(63, 2.25, "B alone: its verdict", ha="center", weight="bold")
    axes.set(
        xlim=(-0.5, left),
        ylim=(2.4, -0.9),
        xticks=[],
        xlabel="Time. A grey box is a process, and a bar is a round.",
    )
    axes.set_yticks((0, 1), ("base", "head"))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    _save(figure, file)
