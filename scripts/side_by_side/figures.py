"""What a row measured, and the arithmetic from that to a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from .rows import Race, Soak

#: The subject's cost and the yardstick's, from adjacent turns.
Costs = tuple[float, float]


@dataclass(frozen=True)
class Ratio:
    row: Race
    quantity: Literal["time", "memory"]
    #: For each set, the costs of each round: seconds or bytes.
    sets: Sequence[Sequence[Costs]]

    @property
    def per_set(self) -> list[float]:
        speed_up = self.row.target.bound == "at least"
        return [
            median(theirs / ours if speed_up else ours / theirs for ours, theirs in rounds)
            for rounds in self.sets
        ]

    @property
    def value(self) -> float:
        return median(self.per_set)

    @property
    def costs(self) -> Costs:
        ours, theirs = zip(*(costs for rounds in self.sets for costs in rounds), strict=True)
        return median(ours), median(theirs)


@dataclass(frozen=True)
class Growth:
    row: Soak
    bytes_before: int
    bytes_after: int

    @property
    def value(self) -> float:
        return 100 * (self.bytes_after / self.bytes_before - 1)


Figure = Ratio | Growth


def is_met(figure: Figure) -> bool:
    return figure.row.target.met_by(figure.value)
