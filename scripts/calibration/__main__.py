"""Runs the trials that are not finished, prints the tables, and exits with 1 on a missed target."""

import argparse
import signal
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pattern_flag import pattern

from . import bisection, mutation, other_tools, report
from .bench import Bench
from .journal import Journal
from .scenarios import SCENARIOS, Condition, Scenario
from .shell import CalibrationError
from .targets import Tally

Kind = tuple[Scenario, Condition]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/calibrate", description=__doc__)
    parser.add_argument("state", type=Path, help="folder for the trials; give it again to resume")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--only",
        type=pattern,
        default="",
        metavar="REGEX",
        help="only these trials, named like same.idle or loss-10.hogs",
    )
    parser.add_argument("--trials", type=int, metavar="N", help="at most N of each; 0 only reports")
    parser.add_argument("--bisect", action="store_true", help="run the trials of bisect instead")
    reach = parser.add_argument_group("instead, check reach by mutation")
    reach.add_argument("--mutate", type=Path, metavar="REPOSITORY", help="a Python project's clone")
    reach.add_argument("--package", default=".", metavar="DIR", help="the folder of its code")
    reach.add_argument("--pytest", default="pytest", metavar="COMMAND", help="runs its benchmarks")
    others = parser.add_argument_group("instead, run asv and pytest-benchmark beside rlbench")
    others.add_argument(
        "--other-tools", type=Path, metavar="REPOSITORY", help="a clone with an asv suite"
    )
    return parser.parse_args()


def _claim(state: Path) -> None:
    """Folders inside it get replaced, so it must be new, empty or ours."""
    mark = state / "rlbench-calibration"
    state.mkdir(parents=True, exist_ok=True)
    if not mark.exists() and any(state.iterdir()):
        raise CalibrationError(f"'{state}' holds other files\n  hint: name a new or empty folder")
    mark.touch()


def _run_trials(bench: Bench, journal: Journal, kinds: Sequence[Kind], most: int | None) -> None:
    waiting = [
        (scenario, condition, index)
        for scenario, condition in kinds
        for index in range(scenario.trials)[:most]
        if not journal.has(scenario, condition, index)
    ]
    # Each kind is spread over the whole run, so that all methods meet the same machine.
    waiting.sort(key=lambda trial: (trial[2] + 0.5) / trial[0].trials)
    start = time.monotonic()
    for number, (scenario, condition, index) in enumerate(waiting, start=1):
        folder = journal.folder(scenario, condition, index)
        outcome = bench.trial(scenario, condition, folder)
        journal.add(scenario, condition, index, outcome)
        counts = Counter(verdict.verdict for verdict in outcome.verdicts)
        verdicts = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        minutes = (time.monotonic() - start) / 60
        line = f"[{number}/{len(waiting)}, {minutes:.1f} min] {folder.name}: {verdicts}"
        print(line, file=sys.stderr, flush=True)


def _calibrate_bisect(arguments: argparse.Namespace) -> int:
    state = arguments.state.resolve()
    _claim(state)
    trials = Bench(state, arguments.build.resolve()).bisections(arguments.trials)
    right = sum(trial.named == trial.slow for trial in trials)
    print(f"{bisection.render(trials)}\nThe slow commit was named in {right} of {len(trials)}.")
    return 0 if right == len(trials) else 1


def _calibrate_reach(arguments: argparse.Namespace) -> int:
    state = arguments.state.resolve()
    _claim(state)
    rlbench = arguments.build.resolve() / "bin" / "rlbench"
    project = mutation.Mutation(state, rlbench, arguments.mutate, arguments.pytest)
    count = 100 if arguments.trials is None else arguments.trials
    return mutation.main(state, project, arguments.package, count)


def _compare_tools(arguments: argparse.Namespace) -> int:
    state = arguments.state.resolve()
    _claim(state)
    rlbench = arguments.build.resolve() / "bin" / "rlbench"
    count = 2 if arguments.trials is None else arguments.trials
    return other_tools.main(state, rlbench, arguments.other_tools, Path(arguments.package), count)


def _calibrate(arguments: argparse.Namespace) -> int:
    kinds = [
        (scenario, condition)
        for scenario in SCENARIOS
        for condition in scenario.conditions
        if arguments.only.search(f"{scenario.name}.{condition}")
    ]
    if not kinds:
        names = ", ".join(scenario.name for scenario in SCENARIOS)
        raise CalibrationError(f"--only matches no trial\n  hint: the trials are {names}")
    state, build = arguments.state.resolve(), arguments.build.resolve()
    _claim(state)
    journal = Journal(state / "trials")
    _run_trials(Bench(state, build), journal, kinds, arguments.trials)
    tallies = [Tally(*kind, outcomes) for kind in kinds if (outcomes := journal.outcomes(*kind))]
    print(report.render(build / "bin" / "rlbench-replay", journal, tallies))
    misses = [f"{t.scenario.name}.{t.condition}: {miss}" for t in tallies for miss in t.misses()]
    for miss in misses:
        print(f"Target missed in {miss}")
    return 1 if misses else 0


def main() -> int:
    # As Ctrl-C does, so that the trial under way is ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments = _arguments()
        if arguments.other_tools:
            return _compare_tools(arguments)
        if arguments.mutate:
            return _calibrate_reach(arguments)
        return _calibrate_bisect(arguments) if arguments.bisect else _calibrate(arguments)
    except (CalibrationError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted; run the same command to resume", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
