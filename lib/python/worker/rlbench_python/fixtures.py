"""Replaces the loops of pytest-benchmark's and pytest-codspeed's fixtures with the driver's rounds.

Only the loops are replaced, since hooks and users' own fixtures rely on the fixtures' classes.
"""

from __future__ import annotations

import random
from functools import partial
from typing import Any, Callable

import pytest

from rlbench_python import capture, limits
from rlbench_python.channel import Channel, Message
from rlbench_python.listing import is_marked, takes_fixture
from rlbench_python.rounds import Call, RoundServer, Settings

Target = Callable[..., object]


class Fixtures:
    """Holds what the test under way has done with its fixture."""

    def __init__(self, channel: Channel, config: pytest.Config) -> None:
        self._channel = channel
        self.server: RoundServer | None = None
        self._asked_calls: int | None = None
        self._describe: Callable[[], tuple[object, object, object]] = lambda: (None, None, None)
        self.has_codspeed = config.pluginmanager.has_plugin("codspeed_plugin")
        has_pytest_benchmark = hasattr(config, "_benchmarksession")
        if has_pytest_benchmark:
            self._patch_pytest_benchmark()
        if self.has_codspeed:
            self._patch_codspeed()
        self.installed = has_pytest_benchmark or self.has_codspeed

    def expect(self, item: pytest.Item) -> None:
        """Gets ready for a test."""
        self.server = self._asked_calls = None
        if not self.has_codspeed:
            return
        for mark in item.iter_markers("benchmark"):
            # pytest-benchmark refuses this option of CodSpeed's.
            mark.kwargs.pop("max_rounds", None)  # type: ignore[attr-defined]
        if is_marked(item) and not takes_fixture(item):
            patched: Any = item
            patched.runtest = partial(self._serve_for_codspeed, item, {}, Call(item.runtest))

    def metadata(self) -> Message:
        """Returns the group, params and `extra_info`, which the test may add to until it ends."""
        group, params, extra_info = self._describe()
        digest = extra_info.get("digest") if isinstance(extra_info, dict) else None
        return {
            **(self.server.remarks if self.server else {}),
            "group": limits.optional_name(group),
            "digest": limits.optional_name(digest),
            "params": limits.table(params),
            "extra_info": limits.table(extra_info),
        }

    def count_note(self) -> str:
        """Explains a failure that may come of there being more calls than the test asked for."""
        server, asked = self.server, self._asked_calls
        if server is None or asked is None or server.calls <= asked:
            return ""
        return f" (after {server.calls} calls, not pedantic's {asked}: rlbench chooses the rounds)"

    def _serve(self, call: Call, settings: Settings, pedantic: bool) -> object:
        __tracebackhide__ = True
        if self.server:
            raise RuntimeError("rlbench measures one use of the benchmark fixture in a test")
        if pedantic:
            self._asked_calls = (call.warmup_rounds + call.rounds) * call.iterations
            settings.cold = call.rounds == 1 and not call.warmup_rounds
        self.server = RoundServer(self._channel, call, settings)
        with capture.bounded():
            return self.server.serve()

    def _serve_for_pytest_benchmark(self, fixture: Any, call: Call, pedantic: bool) -> object:
        __tracebackhide__ = True
        call.check()
        # The test may read these through `benchmark.stats`; pytest-benchmark's table gets none.
        fixture._add_stats = lambda _: None
        stats = fixture._make_stats(call.iterations)
        self._describe = lambda: (stats.group, stats.params, stats.extra_info)
        settings = Settings(
            timer=fixture._timer,
            disable_gc=fixture._disable_gc,
            warm_up_calls=0 if pedantic else int(fixture._warmup),
            warm_up_seconds=fixture._max_time,
            extra_info=fixture.extra_info,
            note_time=stats.update,
        )
        return self._serve(call, settings, pedantic)

    def _serve_for_codspeed(
        self, item: pytest.Item, extra_info: dict[str, object], call: Call, pedantic: bool = False
    ) -> object:
        __tracebackhide__ = True
        params = getattr(getattr(item, "callspec", None), "params", None)
        self._describe = lambda: (None, params, extra_info)
        # As CodSpeed does, it seeds Python's generator and keeps the collector out of the rounds.
        random.seed(0)
        return self._serve(call, Settings(disable_gc=True, extra_info=extra_info), pedantic)

    def _patch_pytest_benchmark(self) -> None:
        from pytest_benchmark.fixture import BenchmarkFixture

        def plain(fixture: Any, target: Target, /, *args: Any, **kwargs: Any) -> object:
            __tracebackhide__ = True
            return self._serve_for_pytest_benchmark(fixture, Call(target, args, kwargs), False)

        def pedantic(fixture: Any, /, *args: Any, **kwargs: Any) -> object:
            __tracebackhide__ = True
            return self._serve_for_pytest_benchmark(fixture, Call(*args, **kwargs), True)

        patched: Any = BenchmarkFixture
        patched._raw, patched._raw_pedantic = plain, pedantic

    def _patch_codspeed(self) -> None:
        from pytest_codspeed.plugin import BenchmarkFixture

        def plain(fixture: Any, target: Target, /, *args: Any, **kwargs: Any) -> object:
            __tracebackhide__ = True
            call = Call(target, args, kwargs)
            return self._serve_for_codspeed(fixture._request.node, fixture.extra_info, call)

        def pedantic(fixture: Any, /, *args: Any, **kwargs: Any) -> object:
            __tracebackhide__ = True
            call = Call(*args, **kwargs)
            if call.setup:
                call.setup = partial(call.setup, *call.args, **(call.kwargs or {}))
            return self._serve_for_codspeed(fixture._request.node, fixture.extra_info, call, True)

        patched: Any = BenchmarkFixture
        patched.__call__, patched.pedantic = plain, pedantic
