"""What is compared with what, and the targets."""

from dataclasses import dataclass
from typing import Literal

#: The titles of the sides that Python serves, each through the module `<name>_side`. Other sides
#: name a program.
PEERS = {
    "torchrl": "TorchRL",
    "envpool": "EnvPool",
    "mujoco_batch": "`mujoco.batch`",
    "gymnasium": "Gymnasium",
}


@dataclass(frozen=True)
class Side:
    server: str
    fullname: str

    @property
    def is_peer(self) -> bool:
        return self.server in PEERS


@dataclass(frozen=True)
class Target:
    bound: Literal["at most", "at least", "under"]
    value: float

    def met_by(self, figure: float) -> bool:
        if self.bound == "at least":
            return figure >= self.value
        return figure <= self.value if self.bound == "at most" else figure < self.value


@dataclass(frozen=True)
class Race:
    """Two sides that take turns: `sets` fresh starts, each of `rounds` turns a side.

    An upper bound is on the subject's cost over the yardstick's; a lower one, on its speed-up.
    """

    name: str
    subject: Side
    yardstick: Side
    target: Target
    cores: int
    sets: int
    rounds: int
    #: A race of sizes compares whole calls; any other, the time per item.
    of_sizes: bool = False
    compares_memory: bool = False
    #: The sides must report equal digests.
    same_results: bool = False

    @property
    def sides(self) -> tuple[Side, ...]:
        return self.subject, self.yardstick


@dataclass(frozen=True)
class Soak:
    """One side, whose growth in resident memory over many calls is bounded, in percent."""

    name: str
    subject: Side
    target: Target
    cores: int
    calls: int

    @property
    def sides(self) -> tuple[Side, ...]:
        return (self.subject,)


Row = Race | Soak


def _ours(fullname: str) -> Side:
    return Side("rlbench-workloads", fullname)


def _bare(group: str, name: str, rounds: int, most: float = 1.1) -> Race:
    sides = _ours(f"{group}::test_{name}"), Side("rlbench-bare", f"bare::test_{name}")
    return Race(f"bare.{name}", *sides, Target("at most", most), 1, 9, rounds, same_results=True)


def _threads(group: str, name: str, yardstick: str, factor: float) -> Race:
    sides = _ours(f"{group}::test_{name}"), _ours(f"{group}::test_{yardstick}")
    # Many sets, to outlast the spells of a few seconds in which one core of a guest is slow.
    return Race(f"threads.{name}", *sides, Target("at least", factor), 2, 60, 9)


def _torchrl(name: str, fullname: str, factor: float, rounds: int) -> Race:
    sides = _ours(fullname), Side("torchrl", fullname)
    return Race(f"torchrl.{name}", *sides, Target("at least", factor), 2, 9, rounds)


def _loss(name: str, part: str) -> Race:
    fullname = f"objectives::test_{name}_speed[{part}]"
    # TorchRL races with two threads where that is faster, as it is for PPO's large batch.
    ours = fullname.replace("ppo_speed", "ppo_two_threads")
    sides = Side("rlbench-policies", ours), Side("torchrl", fullname)
    return Race(f"torchrl.{name}_{part}", *sides, Target("at least", 2), 2, 5, 7)


def _stepping(peer: str, name: str, ours: Side, factor: float) -> Race:
    theirs = Side(peer, ours.fullname)
    return Race(f"{peer}.{name}", ours, theirs, Target("at least", factor), 2, 5, 7)


def _scaling(name: str, size: int, rounds: int, *, memory: bool = True) -> Race:
    large, small = (
        Side("rlbench-scaling", f"scaling::test_{name}[{each}]") for each in (10 * size, size)
    )
    target = Target("at most", 12)
    return Race(
        f"scaling.{name}", large, small, target, 1, 7, rounds, of_sizes=True, compares_memory=memory
    )


_CHEETAHS = Side("rlbench-scaling", "envs::test_eight_cheetahs")
_HALF_CHEETAHS = Side("rlbench-scaling", "envs::test_eight_half_cheetahs")

ROWS: tuple[Row, ...] = (
    _bare("envs", "simple", rounds=21, most=0.85),
    _bare("envs", "transformed", rounds=9),
    _bare("envs", "serial", rounds=11),
    _bare("collectors", "single", rounds=21),
    _threads("envs", "parallel", "serial", 1.25),
    _threads("collectors", "sync", "single", 1.7),
    _threads("collectors", "async", "single", 1.7),
    _torchrl("simple", "envs::test_simple", 40, rounds=2),
    _torchrl("parallel", "envs::test_parallel", 60, rounds=1),
    _torchrl("single", "collectors::test_single", 8, rounds=7),
    _torchrl("rb_sample", "replay::test_rb_sample[prioritized]", 2, rounds=5),
    _torchrl("sampler", "replay::test_sampler_sample_scale[1000000]", 2, rounds=5),
    _torchrl("gae", "value::test_values[gae]", 2, rounds=5),
    *(_loss(name, part) for name in ("ppo", "sac", "dqn") for part in ("forward", "backward")),
    _stepping("envpool", "cheetahs", _CHEETAHS, 1.2),
    _stepping("envpool", "half_cheetahs", _HALF_CHEETAHS, 1.5),
    _stepping("mujoco_batch", "parallel", _ours("envs::test_parallel"), 1.7),
    _stepping("mujoco_batch", "cheetahs", _CHEETAHS, 1.7),
    _stepping("gymnasium", "half_cheetahs", _HALF_CHEETAHS, 2),
    _scaling("rollout", 10_000, rounds=1),
    # A guest may return free pages to its host every few seconds, which slows one large call.
    _scaling("episodes", 1500, rounds=5),
    _scaling("fill", 15_000, rounds=3),
    _scaling("sample", 15_000, rounds=15, memory=False),
    Soak(
        "growth.requires_grad",
        Side("rlbench-policies", "envs::test_parallel_policy_requires_grad"),
        Target("under", 1),
        cores=2,
        calls=1000,
    ),
)
