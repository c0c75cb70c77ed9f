"""Times the workloads and their peers in alternation, and prints Markdown tables.

Exits with 1 on a missed target, and with 2 if a row could not be measured.
"""

import argparse
import os
import signal
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pattern_flag import pattern

from . import report
from .figures import Figure, is_met
from .rows import ROWS, Race, Row
from .track import Track
from .worker import SideError

#: The targets are stated for this many.
_CORES = 2


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/peers",
        description=__doc__,
        epilog=f"The rows are {', '.join(row.name for row in ROWS)}.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--only", type=pattern, default="", metavar="REGEX", help="only the rows that match")
    add("--sets", type=_count, metavar="N", help="fresh starts per row, in place of its own number")
    add("--rounds", type=_count, metavar="N", help="turns per side in a set, likewise")
    add("--python", type=Path, metavar="PATH", help="a Python that has the peers: install nothing")
    add("--programs", type=Path, metavar="DIR", help="a folder with the workers: build nothing")
    # For the launcher: prints the programs to build, and "peers" if they are to be installed.
    add("--needs", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def _chosen_rows(arguments: argparse.Namespace) -> list[Row]:
    rows = [
        replace(row, sets=arguments.sets or row.sets, rounds=arguments.rounds or row.rounds)
        if isinstance(row, Race)
        else row
        for row in ROWS
        if arguments.only.search(row.name)
    ]
    if not rows:
        names = ", ".join(row.name for row in ROWS)
        raise SideError(f"--only matches no row\n  hint: the rows are {names}")
    return rows


def _needs(rows: Sequence[Row], arguments: argparse.Namespace) -> list[str]:
    needs = {
        "peers" if side.is_peer else side.server
        for row in rows
        for side in row.sides
        if not (arguments.python if side.is_peer else arguments.programs)
    }
    return sorted(needs)


def _measure(rows: Sequence[Row], arguments: argparse.Namespace) -> int:
    cores = sorted(os.sched_getaffinity(0))[:_CORES]
    track = Track(arguments.programs.absolute(), arguments.python, cores)
    figures: list[Figure] = []
    failed = False
    start = time.monotonic()
    for number, row in enumerate(rows, start=1):
        try:
            measured = track.run(row)
        except (SideError, OSError) as error:
            print(f"error: {row.name}: {error}", file=sys.stderr)
            failed = True
            continue
        figures += measured
        progress = f"[{number}/{len(rows)}, {time.monotonic() - start:.0f} s]"
        print(progress, "; ".join(map(report.summary, measured)), file=sys.stderr)
    if figures:
        print(report.render(figures, track.notes, len(cores)), end="", flush=True)
    misses = [figure for figure in figures if not is_met(figure)]
    for figure in misses:
        print(f"Target missed in {report.summary(figure)}", file=sys.stderr)
    return 2 if failed else 1 if misses else 0


def main() -> int:
    # As Ctrl-C does, so that the workers are ended and their files deleted.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        arguments = _arguments()
        rows = _chosen_rows(arguments)
        needs = _needs(rows, arguments)
        if arguments.needs:
            print(*needs)
            return 0
        if needs:
            raise SideError(f"nothing provides {', '.join(needs)}\n  hint: run scripts/peers")
        return _measure(rows, arguments)
    except (SideError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
