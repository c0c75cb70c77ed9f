"""Stands in for a benchmark library's own loop: the driver says when a round runs."""

from __future__ import annotations

import gc
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any, Callable

from rlbench_python import forks, limits, observer, queues
from rlbench_python.channel import Channel, Message
from rlbench_python.stopwatch import is_own_clock, time_calls, time_round, time_round_on, wall_clock

_LAZY_TYPES = (GeneratorType, AsyncGeneratorType, map, filter, zip, enumerate)


@dataclass
class Call:
    """The call to time. The fields are the arguments of `pedantic`."""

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


@dataclass
class Settings:
    """What a benchmark asks of its rounds."""

    timer: Callable[[], float] = time.perf_counter
    disable_gc: bool = False
    #: The calls to make before the first round, unless they take longer than this.
    warm_up_calls: int = 0
    warm_up_seconds: float = 0
    cold: bool = False
    #: Yields before each time that the target has to run for one call. Its own work is not timed.
    turns: Callable[[], Iterable[object]] | None = None
    #: Its "items" and "item_unit" are the work in one call.
    extra_info: Mapping[str, object] = field(default_factory=dict)
    #: Gets the time of `Call.iterations` calls in each round.
    note_time: Callable[[float], object] = float


class RoundServer:
    """Runs the rounds that the driver asks for, for one benchmark."""

    def __init__(self, channel: Channel, call: Call, settings: Settings) -> None:
        call.check()
        self._channel = channel
        self._settings = settings
        self._call = call
        self._args, self._kwargs = call.args, call.kwargs or {}
        self._result: object = None
        self._needs_teardown = False
        self._timer = settings.timer if is_own_clock(settings.timer) else None
        #: The fields of the `finished` message that the rounds have found.
        self.remarks: Message = {}
        self.calls = 0
        self.complete = False

    def serve(self) -> object:
        """Serves rounds until the driver has enough, and returns the last call's result."""
        __tracebackhide__ = True
        try:
            end = wall_clock() + self._settings.warm_up_seconds
            while self.calls < self._settings.warm_up_calls and wall_clock() < end:
                self._repeat(1)
            self._serve_requests()
            return self._result
        finally:
            # Freeing the test's objects may be what ends its processes.
            self._call, self._args, self._kwargs, self._result = Call(int), (), {}, None

    def _serve_requests(self) -> None:
        __tracebackhide__ = True
        call = self._call
        for _ in range(call.warmup_rounds):
            self._prepare()
            self._repeat(call.iterations)
            self._tear_down()
        if "process" in self._channel.ready_fields:
            forks.take_own_group()
        self._answer({**self._ready(), **self._channel.ready_fields, "cold": self._settings.cold})
        while request := self._channel.request("round", "prepare", "finish"):
            if request["type"] == "finish":
                break
            if request["type"] == "prepare":
                self._prepare()
                self._answer({"type": "prepared"})
            else:
                is_recorded = request.get("recorded", False)
                observer.set_paused(is_recorded)
                result = self._round(request["iterations"], request.get("sliced", False))
                observer.set_paused(False)
                if request.get("digest") and not is_recorded and not self._settings.cold:
                    queues.call_until_compiled(self._call_again)
                self._answer(result)
        self._tear_down()
        self.complete = True

    def _call_again(self) -> None:
        self._prepare()
        self._time(self._call.iterations)

    def _ready(self) -> Message:
        call = self._call
        has_hooks = bool(call.setup or call.teardown)
        ready = {"type": "ready", "batch": call.iterations, "prepare": has_hooks}
        # A round that is timed from outside would have the wrong clock, or hold its set-ups.
        unsliceable = bool(self._timer or self._settings.turns)
        ready.update(single_call=has_hooks, unsliceable=unsliceable)
        # The names under which rlbench's result files hold the work in one call.
        items, unit = (self._settings.extra_info.get(key) for key in ("items", "item_unit"))
        if isinstance(items, (int, float)) and not isinstance(items, bool) and 1 <= items <= 1e18:
            ready.update(items=items, item_unit=limits.optional_name(unit))
        return ready

    def _answer(self, message: Message) -> None:
        queues.wait()  # The other side runs next.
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
        queues.wait()

    def _check_result(self) -> None:
        """Looks for work that the call has only promised to do."""
        __tracebackhide__ = True
        kind = type(self._result)
        if isinstance(self._result, CoroutineType):
            self._result.close()
            raise TypeError(
                "the call returns a coroutine, which nothing awaits; benchmark a function that "
                "runs it, as with asyncio.run"
            )
        if kind in _LAZY_TYPES or kind.__module__ == "itertools":
            self.remarks["lazy_result"] = kind.__name__
            self.remarks["warnings"] = [
                f"its call returns a lazy {kind.__name__}, whose work is not timed; consume it in "
                "the call, as with list()"
            ]

    def _time(self, iterations: int) -> Message:
        __tracebackhide__ = True
        if turns := self._settings.turns:
            return time_calls(turns, partial(self._repeat, 1), iterations, self._timer)
        work = partial(self._repeat, iterations)
        return time_round_on(self._timer, work) if self._timer else time_round(work)

    def _round(self, iterations: int, sliced: bool) -> Message:
        __tracebackhide__ = True
        collecting, tracer = gc.isenabled(), sys.gettrace()
        if self._settings.disable_gc:
            gc.disable()
        sys.settrace(None)
        try:
            result = self._time(iterations)
        finally:
            sys.settrace(tracer)
            if collecting:
                gc.enable()
        self._check_result()
        # A sliced round's clock ran on while it was frozen, and the driver times it to the answer.
        if not sliced:
            self._settings.note_time(result["seconds"] / iterations * self._call.iterations)
            self._tear_down()
        return result
