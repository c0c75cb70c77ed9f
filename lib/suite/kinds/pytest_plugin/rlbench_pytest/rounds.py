"""Stands in for the loops of pytest-benchmark's fixture: the driver says when a round runs."""

from __future__ import annotations

import gc
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from time import perf_counter
from typing import Any, Callable

from rlbench_pytest import limits
from rlbench_pytest.channel import Channel, Message
from rlbench_pytest.stopwatch import time_round


@dataclass
class Call:
    """The call that the test gave the fixture. The fields are the arguments of `pedantic`."""

    target: Callable[..., object]
    args: Sequence[object] = ()
    kwargs: Mapping[str, object] | None = field(default_factory=dict)
    setup: Callable[[], Any] | None = None
    teardown: Callable[..., object] | None = None
    rounds: int = 1
    warmup_rounds: int = 0
    iterations: int = 1

    def check(self) -> None:
        for name, least in (("iterations", 1), ("rounds", 1), ("warmup_rounds", 0)):
            count = getattr(self, name)
            if not isinstance(count, int) or count < least:
                raise ValueError(f"pedantic needs an integer of {least} or more for `{name}`")
        if self.setup and self.iterations > 1:
            raise ValueError("pedantic cannot have both `setup` and several `iterations`")


def _drain_gpus() -> None:
    cuda = getattr(sys.modules.get("torch"), "cuda", None)
    if cuda and cuda.is_initialized():
        for device in range(cuda.device_count()):
            # Waiting for a device that was never used would take memory on it.
            if device == cuda.current_device() or cuda.memory_reserved(device):
                cuda.synchronize(device)


class RoundServer:
    """Runs the rounds that the driver asks for, for one use of the fixture."""

    def __init__(self, channel: Channel, fixture: Any, call: Call, on_gpu: bool) -> None:
        call.check()
        self._channel = channel
        self._fixture = fixture
        self._call = call
        self._drain = _drain_gpus if on_gpu else lambda: None
        self._args, self._kwargs = call.args, call.kwargs or {}
        self._result: object = None
        self._needs_teardown = False
        # The test may read these through `benchmark.stats`; pytest-benchmark's table gets none.
        fixture._add_stats = lambda _: None
        self._stats = fixture._make_stats(call.iterations)
        self.calls = 0
        self.complete = False

    def warm_up_for(self, seconds: float, most_calls: int) -> None:
        end = perf_counter() + seconds
        while self.calls < most_calls and perf_counter() < end:
            self._repeat(1)

    def serve(self) -> object:
        """Serves rounds until the driver has enough, and returns the last call's result."""
        __tracebackhide__ = True
        try:
            self._serve_requests()
            return self._result
        finally:
            # Freeing the test's objects may be what ends its processes.
            self._call, self._args, self._kwargs, self._result = Call(int), (), {}, None

    def metadata(self) -> Message:
        """Returns the group, params and `extra_info`, which the test may add to until it ends."""
        return {
            "group": limits.optional_name(self._stats.group),
            "params": limits.table(self._stats.params),
            "extra_info": limits.table(self._stats.extra_info),
        }

    def _serve_requests(self) -> None:
        __tracebackhide__ = True
        call = self._call
        for _ in range(call.warmup_rounds):
            self._prepare()
            self._repeat(call.iterations)
            self._tear_down()
        self._answer(self._ready())
        while request := self._channel.request("round", "prepare", "finish"):
            if request["type"] == "finish":
                break
            if request["type"] == "prepare":
                self._prepare()
                self._answer({"type": "prepared"})
            else:
                self._answer(self._round(request["iterations"], request.get("sliced", False)))
        self._tear_down()
        self.complete = True

    def _ready(self) -> Message:
        call = self._call
        has_hooks = bool(call.setup or call.teardown)
        ready = {"type": "ready", "batch": call.iterations, "prepare": has_hooks}
        ready["single_call"] = has_hooks
        # The names under which rlbench's result files hold the work in one call.
        items, unit = (self._fixture.extra_info.get(key) for key in ("items", "item_unit"))
        if isinstance(items, (int, float)) and not isinstance(items, bool) and 1 <= items <= 1e18:
            ready.update(items=items, item_unit=limits.optional_name(unit))
        return ready

    def _answer(self, message: Message) -> None:
        self._drain()  # The other side runs next.
        self._channel.send(message)

    def _prepare(self) -> None:
        self._tear_down()
        self._result = None
        call = self._call
        self._args, self._kwargs = call.args, call.kwargs or {}
        if call.setup and (made := call.setup()):
            if call.args or call.kwargs:
                raise TypeError("pedantic got arguments both from `setup` and from its caller")
            self._args, self._kwargs = made

    def _tear_down(self) -> None:
        if self._needs_teardown and self._call.teardown:
            self._needs_teardown = False
            self._call.teardown(*self._args, **self._kwargs)

    def _repeat(self, count: int) -> None:
        __tracebackhide__ = True
        target, args, kwargs = self._call.target, self._args, self._kwargs
        self.calls += count
        # So that each round pays for freeing as many results as it makes.
        self._result = None
        for _ in repeat(None, count - 1):
            target(*args, **kwargs)
        self._result = target(*args, **kwargs)
        self._needs_teardown = True
        self._drain()

    def _round(self, iterations: int, sliced: bool) -> Message:
        __tracebackhide__ = True
        collecting, tracer = gc.isenabled(), sys.gettrace()
        if self._fixture._disable_gc:
            gc.disable()
        sys.settrace(None)
        try:
            result = time_round(lambda: self._repeat(iterations))
        finally:
            sys.settrace(tracer)
            if collecting:
                gc.enable()
        # A sliced round's clock ran on while it was frozen, and the driver times it to the answer.
        if not sliced:
            self._stats.update(result["seconds"] / iterations * self._call.iterations)
            self._tear_down()
        return result
