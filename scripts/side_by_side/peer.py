"""The worker's end of docs/protocol.md, for a peer: it serves the fastest of its variants.

Its `ready` has two more fields: `versions`, and `variants` with the seconds of a call of each.
"""

import json
import math
import os
import platform
import socket
import sysconfig
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import median

_TRIAL_TURN_SECONDS = 0.04
_LEAST_TRIAL_PASSES = 3
_TRIAL_SECONDS = 2


@dataclass(frozen=True)
class Variant:
    call: Callable[[], object]
    #: Runs before each turn, untimed, to restore settings that variants share.
    select: Callable[[], object] = lambda: None

    def time(self, calls: int) -> float:
        self.select()
        start = time.perf_counter()
        for _ in range(calls):
            self.call()
        return time.perf_counter() - start


@dataclass(frozen=True)
class Benchmark:
    items: int
    variants: Mapping[str, Variant]


def trial(variants: Mapping[str, Variant], seconds: float = _TRIAL_SECONDS) -> dict[str, float]:
    """The median time of a call of each variant, from alternating turns after a warm-up."""
    for variant in variants.values():
        variant.time(1)
    calls = dict.fromkeys(variants, 1)
    samples: dict[str, list[float]] = {name: [] for name in variants}
    passes, deadline = 0, time.monotonic() + seconds
    while passes < _LEAST_TRIAL_PASSES or time.monotonic() < deadline:
        for name, variant in variants.items():
            samples[name].append(variant.time(calls[name]) / calls[name])
            calls[name] = math.ceil(_TRIAL_TURN_SECONDS / samples[name][-1])
        passes += 1
    return {name: median(each) for name, each in samples.items()}


def _python_version() -> str:
    """Says so if this build of Python is a slow one, which is unfair to the peer."""
    optimised = "--enable-optimizations" in (sysconfig.get_config_var("CONFIG_ARGS") or "")
    return platform.python_version() + ("" if optimised else " (built without PGO)")


def serve(
    benchmarks: Mapping[str, Callable[[int], Benchmark]], versions: Callable[[], Mapping[str, str]]
) -> None:
    """Each of `benchmarks` sets one up from a seed. The driver reports an exception's traceback."""
    channel = socket.socket(fileno=int(os.environ["RLBENCH_PROTOCOL_FD"]))
    requests = map(json.loads, channel.makefile())

    def send(**message: object) -> None:
        channel.sendall(json.dumps(message).encode() + b"\n")

    send(type="hello", protocol=1)
    setup = next(requests)
    benchmark = benchmarks[setup["fullname"]](setup["seed"])
    seconds = trial(benchmark.variants) if len(benchmark.variants) > 1 else {}
    fastest = benchmark.variants[min(benchmark.variants, key=lambda name: seconds.get(name, 0))]
    parts = {**versions(), "Python": _python_version()}
    send(type="ready", items=benchmark.items, versions=parts, variants=seconds)
    for request in requests:
        send(type="result", seconds=fastest.time(request["iterations"]))
