"""What is planted in each kind of trial, and how many trials there are."""

from dataclasses import dataclass, field, replace
from typing import Literal

Condition = Literal["idle", "hogs"]
Method = Literal["rlbench", "usual", "asv"]
CONDITIONS: tuple[Condition, ...] = ("idle", "hogs")
NEIGHBOUR_MS = 1


@dataclass(frozen=True)
class Knobs:
    """One revision of subject/work.c."""

    round_ms: float = 20
    stall_ms: float = 0
    stall_period: int = 20
    sleep_ms: int = 0
    second_world: bool = False
    threaded: bool = False
    held_mb: int = 0
    leaked_mb: int = 0
    crashes: bool = False
    #: How many other benchmarks the suite has. No revision changes them.
    neighbours: int = 0

    def losing(self, percent: float) -> "Knobs":
        return replace(self, round_ms=self.round_ms / (1 - percent / 100))


@dataclass(frozen=True)
class Scenario:
    name: str
    title: str
    trials: int
    #: The share of trials that must be flagged; None for unchanged code, where none may be.
    must_flag: float | None = None
    base: Knobs = field(default_factory=Knobs)
    head: Knobs = field(default_factory=Knobs)
    loss_pct: float = 0
    #: What must be flagged.
    gate: Literal["speed", "memory", "leak", "crash"] = "speed"
    threshold_pct: float = 5
    method: Method = "rlbench"
    conditions: tuple[Condition, ...] = CONDITIONS
    #: Measures this repository's own workloads instead of work.c.
    core: bool = False
    #: Measures twenty different benchmarks in this language instead.
    varied: Literal["python", "c"] | None = None

    @property
    def is_suite(self) -> bool:
        return bool(self.base.neighbours or self.varied)


_SHORT = Knobs()
_LONG = Knobs(round_ms=400)
_THREADED = Knobs(round_ms=10, second_world=True, threaded=True)
_HEAVY = Knobs(held_mb=100)
_SUITE = Knobs(round_ms=NEIGHBOUR_MS, neighbours=49)
_IN_SUITE = Scenario(
    "suite-same", "50, unchanged", 10, base=_SUITE, head=_SUITE, conditions=("hogs",)
)


def _loss(name: str, percent: float, trials: int, must_flag: float) -> Scenario:
    title = f"{percent:g}% loss, 20 ms rounds"
    return Scenario(name, title, trials, must_flag, head=_SHORT.losing(percent), loss_pct=percent)


def _one_percent_gate(language: Literal["python", "c"]) -> tuple[Scenario, Scenario]:
    title = f"20 in {language.title()} at `--threshold 1`"
    same = Scenario(
        f"{language}-same",
        f"{title}, unchanged",
        20,
        threshold_pct=1,
        conditions=("hogs",),
        varied=language,
    )
    name, title = f"{language}-loss-2", f"{title}, 2% loss in one"
    return same, replace(same, name=name, title=title, trials=10, must_flag=0.9, loss_pct=2)


SCENARIOS = (
    Scenario("same", "Unchanged, 20 ms rounds", 60),
    Scenario("same-long", "Unchanged, 400 ms rounds", 5, base=_LONG, head=_LONG),
    Scenario("same-core", "Unchanged, the seven core benchmarks", 3, core=True),
    _loss("loss-10", 10, 20, 0.95),
    _loss("loss-7", 7, 10, 0.8),
    replace(
        _loss("loss-3", 3, 10, 0.9),
        title="3% loss, 20 ms rounds, `--threshold 1`",
        threshold_pct=1,
        conditions=("idle",),
    ),
    Scenario(
        "sleep",
        "60 ms sleep added to a 400 ms round",
        1,
        1,
        base=_LONG,
        head=replace(_LONG, sleep_ms=60),
        loss_pct=100 * 60 / 460,
    ),
    Scenario(
        "stall",
        "Stall in every 20th round",
        2,
        1,
        head=Knobs(stall_ms=20 * 20 * 0.15 / 0.85),
        loss_pct=15,
    ),
    Scenario(
        "serial",
        "Two threads made serial",
        2,
        1,
        base=_THREADED,
        head=replace(_THREADED, threaded=False),
        loss_pct=50,
        conditions=("idle",),
    ),
    Scenario(
        "memory", "30% more peak memory", 1, 1, base=_HEAVY, head=Knobs(held_mb=131), gate="memory"
    ),
    Scenario(
        "leak",
        "Leak of 1 MB per round",
        1,
        1,
        base=Knobs(held_mb=500),
        head=Knobs(held_mb=500, leaked_mb=1),
        gate="leak",
        # Its page faults cost about 5%, where the speed gate would take all 40 pairs to decide.
        threshold_pct=25,
    ),
    _IN_SUITE,
    replace(
        _IN_SUITE,
        name="suite-loss-10",
        title="50, 10% loss in one",
        must_flag=0.9,
        head=_SUITE.losing(10),
        loss_pct=10,
    ),
    replace(
        _IN_SUITE,
        name="suite-stall",
        title="50, stall in every 30th call of one",
        trials=1,
        must_flag=1,
        head=replace(_SUITE, stall_period=30, stall_ms=30 * NEIGHBOUR_MS * 0.15 / 0.85),
    ),
    replace(
        _IN_SUITE,
        name="suite-leak",
        title="50, leak in one",
        trials=1,
        must_flag=1,
        head=replace(_SUITE, leaked_mb=1),
        gate="leak",
    ),
    replace(
        _IN_SUITE,
        name="suite-crash",
        title="50, crash in one",
        trials=1,
        must_flag=1,
        head=replace(_SUITE, crashes=True),
        gate="crash",
    ),
    *_one_percent_gate("python"),
    *_one_percent_gate("c"),
    Scenario("usual-same", "Unchanged, 20 ms rounds", 10, method="usual"),
    replace(_loss("usual-loss-7", 7, 5, 0), method="usual"),
    Scenario("asv-same", "Unchanged, 20 ms rounds", 3, method="asv"),
    replace(_loss("asv-loss-7", 7, 3, 0), method="asv"),
)
