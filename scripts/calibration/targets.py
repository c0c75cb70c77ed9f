"""Counts a scenario's verdicts, and says which targets they miss."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from .methods import Outcome, Verdict
from .scenarios import Condition, Scenario

THREADED = ("envs::test_parallel", "collectors::test_sync", "collectors::test_async")
_MOST_INCONCLUSIVE = 0.05
_LEAST_COVERED = 0.9
#: "About its true size", as a share of that size.
_SIZE_TOLERANCE = 0.2
_MOST_SECONDS_AT_ONE_PERCENT = 60


def _is_neighbour(verdict: Verdict) -> bool:
    return verdict.fullname.startswith("neighbour")


def _claims_change(verdict: Verdict) -> bool:
    claims = {verdict.verdict, verdict.memory} & {"regression", "improvement", "failed"}
    return bool(claims) or verdict.results_changed


@dataclass(frozen=True)
class Tally:
    scenario: Scenario
    condition: Condition
    outcomes: Sequence[Outcome]

    @property
    def verdicts(self) -> list[Verdict]:
        """Those of the benchmarks that the scenario is about."""
        return [v for outcome in self.outcomes for v in outcome.verdicts if not _is_neighbour(v)]

    @property
    def unchanged(self) -> list[list[Verdict]]:
        """For each run, the verdicts of the benchmarks in which nothing is planted."""
        planted = self.scenario.must_flag is not None
        return [[v for v in o.verdicts if _is_neighbour(v) or not planted] for o in self.outcomes]

    @property
    def runs_with_false_alarm(self) -> int:
        return sum(any(map(_claims_change, run)) for run in self.unchanged)

    @property
    def flagged(self) -> int:
        """For unchanged code, every claim of change; otherwise, those that name what is planted."""
        return sum(map(self._flags, self.verdicts))

    @property
    def inconclusive(self) -> int:
        return sum(verdict.verdict == "inconclusive" for verdict in self.verdicts)

    @property
    def covered(self) -> int:
        intervals = (verdict.interval_pct for verdict in self.verdicts if verdict.interval_pct)
        return sum(low <= -self.scenario.loss_pct <= high for low, high in intervals)

    @property
    def changes(self) -> list[float]:
        return [each.change_pct for each in self.verdicts if each.change_pct is not None]

    @property
    def seconds(self) -> float:
        return median(outcome.seconds for outcome in self.outcomes)

    def misses(self) -> list[str]:
        """Only rlbench has targets."""
        scenario = self.scenario
        if scenario.method != "rlbench" or not self.outcomes:
            return []
        if scenario.must_flag is None:
            return self._misses_among_unchanged()
        count = len(self.verdicts)
        checks = {"too few were flagged": self.flagged < scenario.must_flag * count}
        if scenario.name in ("loss-10", "loss-7"):
            checks["too few intervals cover the loss"] = self.covered < _LEAST_COVERED * count
        if scenario.loss_pct:
            error = abs(median(self.changes or [0]) + scenario.loss_pct)
            checks["the size is off"] = error > _SIZE_TOLERANCE * scenario.loss_pct
        if scenario.threshold_pct == 1 and not scenario.is_suite:
            quick = sum(each.seconds <= _MOST_SECONDS_AT_ONE_PERCENT for each in self.outcomes)
            checks["too many took over a minute"] = quick < scenario.must_flag * count
        return [miss for miss, missed in checks.items() if missed] + self._misses_among_unchanged()

    def _misses_among_unchanged(self) -> list[str]:
        verdicts = (verdict for run in self.unchanged for verdict in run)
        held = [v for v in verdicts if self.condition == "idle" or v.fullname not in THREADED]
        undecided = sum(verdict.verdict != "ok" for verdict in held)
        checks = {
            "a false alarm": self.runs_with_false_alarm > 0,
            "too many did not pass": undecided > _MOST_INCONCLUSIVE * len(held),
        }
        return [miss for miss, missed in checks.items() if missed]

    def _flags(self, verdict: Verdict) -> bool:
        if self.scenario.must_flag is None:
            return _claims_change(verdict)
        if self.scenario.gate == "crash":
            return verdict.verdict == "failed"
        if self.scenario.gate == "speed":
            return verdict.verdict == "regression"
        return verdict.memory == "regression" and verdict.leak == (self.scenario.gate == "leak")
