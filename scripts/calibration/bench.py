"""Sets up what the trials need, when it is first needed, and runs them one at a time."""

from contextlib import nullcontext
from functools import cached_property
from pathlib import Path

from . import bisection, methods
from .hogs import hogs
from .journal import write_whole
from .repositories import Core, Subject
from .scenarios import Condition, Knobs, Scenario
from .varied import Varied, with_neighbours_named


class Bench:
    def __init__(self, state: Path, build: Path) -> None:
        self._state = state
        self._build = build
        self._rlbench = build / "bin" / "rlbench"
        self._harness = build / "lib" / "harness" / "librlbench_harness.a"

    def trial(self, scenario: Scenario, condition: Condition, folder: Path) -> methods.Outcome:
        folder.mkdir(parents=True, exist_ok=True)
        if scenario.varied:
            return self._varied_trial(scenario, scenario.varied, folder)
        repository = self._core if scenario.core else self._subject
        asv_home = self._asv_home if scenario.method == "asv" else folder
        revisions = repository.revisions(scenario, seed=folder.name)
        with hogs() if condition == "hogs" else nullcontext():
            if scenario.method == "asv":
                return methods.with_asv(asv_home, revisions)
            if scenario.method == "usual":
                return methods.with_usual_method(repository.path, revisions, folder)
            return methods.with_rlbench(self._rlbench, repository.path, revisions, scenario, folder)

    def _varied_trial(self, scenario: Scenario, language: str, folder: Path) -> methods.Outcome:
        suite = Varied(self._state / language, language, self._harness)
        revisions = suite.revisions(scenario, seed=folder.name)
        with hogs():
            outcome = methods.with_rlbench(self._rlbench, suite.path, revisions, scenario, folder)
        return with_neighbours_named(outcome, seed=folder.name)

    def bisections(self, most: int | None) -> list[bisection.Trial]:
        return bisection.bisect(self._rlbench, self._subject, self._state, most)

    @cached_property
    def _subject(self) -> Subject:
        subject = Subject(self._state / "subject", self._harness)
        # Kept, so that a resumed calibration goes on with the same work.
        speed = self._state / "chunks-per-ms"
        if not speed.exists():
            chunks = 1000
            revision = subject.commit(Knobs(round_ms=chunks / subject.chunks_per_ms))
            seconds = methods.seconds_per_call(self._rlbench, subject.path, revision, self._state)
            write_whole(speed, str(chunks / (1000 * seconds)))
        subject.chunks_per_ms = float(speed.read_text())
        subject.commit(Knobs())
        return subject

    @cached_property
    def _core(self) -> Core:
        return Core(self._state / "core")

    @cached_property
    def _asv_home(self) -> Path:
        home = self._state / "asv"
        methods.install_asv(home, self._subject.path)
        return home
