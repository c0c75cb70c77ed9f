"""Runs the rows: starts their sides, and has them take turns."""

import math
import random
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from .figures import Costs, Figure, Growth, Ratio
from .rows import Race, Row, Side, Soak
from .versions import mujoco_version
from .worker import SideError, Worker, started

# Short turns meet the same machine. The peers' are longer, so that their caches are warm.
_SHORTEST_TURN_SECONDS = 0.01
_SHORTEST_PEER_TURN_SECONDS = 0.05
# Up to this, the faster side's turn is as long as the other's: a shorter one would dodge stalls.
_LONGEST_MATCHED_TURN_SECONDS = 0.5
_QUICK_CALL_SECONDS = 0.1
_SOAK_WARM_UP_CALLS = 10


@dataclass
class Notes:
    """What the sides said of themselves."""

    #: For each server, the versions of its parts.
    versions: dict[str, dict[str, str]] = field(default_factory=dict)
    #: For each row, the seconds that a call of each of the peer's variants took in its trial.
    variants: dict[str, Mapping[str, float]] = field(default_factory=dict)


def calls_per_turn(call_seconds: Sequence[float], shortest: float) -> list[int]:
    turn = max(shortest, min(max(call_seconds), _LONGEST_MATCHED_TURN_SECONDS))
    return [max(1, round(turn / seconds)) for seconds in call_seconds]


def _warm_up(worker: Worker) -> float:
    """Returns about how long a call takes."""
    seconds = worker.time(1)
    if seconds < _QUICK_CALL_SECONDS:
        seconds = worker.time(math.ceil(_SHORTEST_TURN_SECONDS / seconds))
    return seconds


def _check_alike(race: Race, subject: Worker, yardstick: Worker) -> None:
    hint = "\n  hint: a benchmark has changed; give its yardstick the same work"
    if race.subject.server != race.yardstick.server and subject.items != yardstick.items:
        raise SideError(f"one side's call has {subject.items} items, one {yardstick.items}{hint}")
    if race.same_results:
        digest = subject.digest()
        if digest is None or digest != yardstick.digest():
            raise SideError(f"the two sides do not end in the same state{hint}")


class Track:
    def __init__(self, programs: Path, python: Path | None, cores: Sequence[int]) -> None:
        self._programs, self._python, self._cores = programs, python, cores
        self.notes = Notes()

    def run(self, row: Row) -> list[Figure]:
        if len(self._cores) < row.cores:
            raise SideError(
                f"it needs {row.cores} cores, and this process may use {len(self._cores)}\n"
                "  hint: allow more, or choose other rows with --only"
            )
        return self._race(row) if isinstance(row, Race) else [self._soak(row)]

    def _start(self, side: Side, row: Row, seed: int) -> AbstractContextManager[Worker]:
        if side.is_peer:
            command = [str(self._python), "-B", "-m", f"{__package__}.{side.server}_side"]
        else:
            command = [str(self._programs / side.server)]
        # Rows of one thread use each core in turn.
        cores = self._cores if row.cores > 1 else [self._cores[seed % len(self._cores)]]
        return started(command, side.fullname, seed, cores)

    def _note(self, row: Row, side: Side, worker: Worker) -> None:
        versions = self.notes.versions.setdefault(side.server, {})
        if side.is_peer:
            versions.update(worker.ready["versions"])
            if variants := worker.ready["variants"]:
                self.notes.variants[row.name] = variants
        elif not versions and (version := mujoco_version(worker.pid)):
            versions["MuJoCo"] = version

    def _race(self, race: Race) -> list[Figure]:
        times: list[list[Costs]] = []
        peaks: list[list[Costs]] = []
        call_seconds: dict[Worker, float] = {}
        with ExitStack() as for_all_sets:
            peer = None
            if race.yardstick.is_peer:  # It takes seconds to start.
                peer = for_all_sets.enter_context(self._start(race.yardstick, race, seed=1))
            for seed in range(1, race.sets + 1):
                with ExitStack() as stack:
                    subject = stack.enter_context(self._start(race.subject, race, seed))
                    yardstick = peer or stack.enter_context(self._start(race.yardstick, race, seed))
                    workers = subject, yardstick
                    idle = [worker.memory("VmRSS") for worker in workers]
                    for side, worker in zip(race.sides, workers, strict=True):
                        self._note(race, side, worker)
                        if race.compares_memory:
                            worker.forget_peak()
                        if worker not in call_seconds:
                            call_seconds[worker] = _warm_up(worker)
                    times.append(_take_turns(race, {each: call_seconds[each] for each in workers}))
                    peak = [worker.memory("VmHWM") for worker in workers]
                    peaks.append([(peak[0] - idle[0], max(1, peak[1] - idle[1]))])
                    _check_alike(race, subject, yardstick)
        memory = [Ratio(race, "memory", peaks)] if race.compares_memory else []
        return [Ratio(race, "time", times), *memory]

    def _soak(self, soak: Soak) -> Growth:
        with self._start(soak.subject, soak, seed=1) as worker:
            self._note(soak, soak.subject, worker)
            worker.time(_SOAK_WARM_UP_CALLS)
            before = worker.memory("VmRSS")
            worker.time(soak.calls)
            return Growth(soak, before, worker.memory("VmRSS"))


def _take_turns(race: Race, call_seconds: Mapping[Worker, float]) -> list[Costs]:
    """The rounds of one set. `call_seconds` holds the subject first."""
    subject, yardstick = call_seconds
    shortest = _SHORTEST_PEER_TURN_SECONDS if race.yardstick.is_peer else _SHORTEST_TURN_SECONDS
    counts = calls_per_turn(list(call_seconds.values()), shortest)
    turns = list(zip(call_seconds, counts, strict=True))
    rounds = []
    for _ in range(race.rounds):
        random.shuffle(turns)
        costs = {
            worker: worker.time(calls) / (1 if race.of_sizes else worker.items)
            for worker, calls in turns
        }
        rounds.append((costs[subject], costs[yardstick]))
    return rounds
