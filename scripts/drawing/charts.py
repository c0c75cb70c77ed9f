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
    """Three passes show that A and C are ok. B looks slower, and two more convict it."""
    figure, axes = pyplot.subplots(figsize=(9, 2.5))
    rounds = (0, 1, 1, 0)
    left = 0.0
    for number, names in enumerate(("ABC", "CBA", "ABC", "B", "B"), start=1):
        width = len(names) * (len(rounds) + 1) + 1
        axes.text(left + width / 2, -0.55, f"pass {number}", ha="center")
        axes.barh((0, 1), width, 0.8, left, color="#eeeeee", edgecolor=GREY)
        for place, name in enumerate(names):
            start = left + 1 + place * (len(rounds) + 1)
            starts = [start + turn for turn in range(len(rounds))]
            axes.barh((0, 1), len(rounds) + 0.4, 0.66, start - 0.28, color="white", edgecolor=GREY)
            axes.barh(rounds, 0.85, 0.5, starts, color=ORANGE if name == "B" else BLUE)
            axes.text(start + len(rounds) / 2, 1.72, name, ha="center")
        left += width + 1.5
    axes.text(25.5, 2.25, "A and C are ok, and B looks slower", ha="center", weight="bold")
    axes.text(59, 2.25, "B is a regression", ha="center", weight="bold")
    axes.set(
        xlim=(-0.5, left),
        ylim=(2.4, -0.9),
        xticks=[],
        xlabel="Time. A grey box is a worker, a white box is its fork, and a bar is a round.",
    )
    axes.set_yticks((0, 1), ("base", "head"))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    _save(figure, file)
