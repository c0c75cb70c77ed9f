"""The hooks that make one pytest session list its benchmarks, or serve one of them."""

from __future__ import annotations

import os
from typing import Any, Callable

import pytest
from _pytest.skipping import evaluate_skip_marks

from rlbench_pytest import limits
from rlbench_pytest.audit import ImportAudit
from rlbench_pytest.channel import Channel, Message
from rlbench_pytest.rounds import Call, RoundServer

_HELLO = {"type": "hello", "protocol": 1, "capabilities": ["finish", "prepare", "skip"]}


def _skip_reason(item: pytest.Item) -> str | None:
    try:
        skip = evaluate_skip_marks(item)
    except (Exception, pytest.fail.Exception):
        return None  # A bad mark fails its own test, when that is run.
    return skip.reason if skip else None


def _describe(item: pytest.Item) -> Message:
    mark = item.get_closest_marker("benchmark")
    return {
        "fullname": limits.name(item.nodeid),
        "name": limits.name(item.name),
        "group": limits.optional_name(mark.kwargs.get("group") if mark else None),
        "param": limits.name(item.callspec.id) if hasattr(item, "callspec") else None,
        "tags": sorted({marker.name for marker in item.iter_markers()}),
        "skipped": _skip_reason(item),
    }


def _cause(report: pytest.TestReport | pytest.CollectReport) -> str:
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].replace("Skipped: ", "", 1)
    if crash := getattr(report.longrepr, "reprcrash", None):
        return str(crash.message).partition("\n")[0]
    lines = report.longreprtext.strip().splitlines() or ["no reason given"]
    marked = [line[1:].strip() for line in lines if line.startswith("E ")]
    return marked[0] if marked else lines[-1]


class Worker:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._audit = ImportAudit()
        self._on_gpu = os.environ.get("RLBENCH_DEVICE") == "cuda"
        # The benchmark that the driver will ask for, so that no other file need be imported.
        self._expected = os.environ.pop("RLBENCH_PYTEST_BENCHMARK", None)
        self._listing: Message | None = None
        self._server: RoundServer | None = None
        self._asked_calls: int | None = None
        self._started = False
        self._error: str | None = None
        self._collection_error: str | None = None
        self._skip: str | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        if not hasattr(config, "_benchmarksession"):
            self._error = "pytest-benchmark is not installed for this pytest, or is disabled"
            raise pytest.UsageError(self._error)
        self._replace_loops()
        # pytest-timeout's clock would run on while this side is frozen.
        for name in ("timeout", "pytest_timeout"):
            if config.pluginmanager.has_plugin(name):
                config.pluginmanager.unregister(name=name)
        file = config.rootpath / (self._expected or "").partition("::")[0]
        if os.path.isfile(file):  # noqa: PTH113 - a name that was cut may be too long for pathlib
            config.args[:] = [str(file)]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and not self._collection_error:
            self._collection_error = f"cannot collect {report.nodeid}: {_cause(report)}"
        elif report.skipped and report.nodeid == (self._expected or "").partition("::")[0]:
            self._skip = _cause(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        """Answers the driver, and leaves pytest's own loop only the test asked for, if any."""
        if self._collection_error and not session.config.option.continue_on_collection_errors:
            self._error = self._collection_error
            return True
        items = [item for item in session.items if "benchmark" in getattr(item, "fixturenames", ())]
        self._channel.send(_HELLO)
        request = self._channel.request("list", "setup")
        if request is None:
            return True
        if request["type"] == "list":
            # `pytest a.py a.py::test_b` collects a test twice.
            described = {entry["fullname"]: entry for entry in map(_describe, items)}
            self._listing = {"type": "benchmarks", "benchmarks": list(described.values())}
            self._audit.cache_bytecode()
            return True
        session.items[:] = [i for i in items if limits.name(i.nodeid) == request["fullname"]][:1]
        self._started = True
        if not session.items and not self._skip:
            self._error = "pytest did not collect it again; its name must be the same in each run"
        return None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and not self._error:
            self._error = _cause(report) + self._count_note()
        elif report.skipped and hasattr(report, "wasxfail"):
            self._skip = f"expected to fail: {report.wasxfail or _cause(report)}"
        elif report.skipped:
            self._skip = _cause(report)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._listing:
            session.exitstatus = pytest.ExitCode.OK  # Finding no tests is an answer too.

    def send_final_message(self) -> None:
        """Sends the outcome, after pytest has printed its report, which the driver quotes."""
        if self._channel.is_open:
            if message := self._final_message():
                self._channel.send(message)
            self._audit.close()

    def _final_message(self) -> Message | None:
        if self._error:
            return {"type": "error", "message": self._error}
        if self._skip:
            return {"type": "skipped", "reason": self._skip}
        if not self._started:
            return self._listing
        if not self._server:
            return {"type": "skipped", "reason": "the test never called its benchmark fixture"}
        if not self._server.complete:
            return {"type": "error", "message": "the benchmarked call did not return"}
        return {"type": "finished", "warnings": self._audit.warnings(), **self._server.metadata()}

    def _count_note(self) -> str:
        server, asked = self._server, self._asked_calls
        if server is None or asked is None or server.calls <= asked:
            return ""
        return f" (after {server.calls} calls, not pedantic's {asked}: rlbench chooses the rounds)"

    def _replace_loops(self) -> None:
        """Replaces only the fixture's loops, since hooks and users' fixtures rely on its class."""
        from pytest_benchmark.fixture import BenchmarkFixture

        def plain(fixture: Any, target: Callable[..., object], /, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            server = self._begin(fixture, Call(target, args, kwargs))
            server.warm_up_for(fixture._max_time, int(fixture._warmup))
            return server.serve()

        def pedantic(fixture: Any, /, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            call = Call(*args, **kwargs)
            server = self._begin(fixture, call)
            self._asked_calls = (call.warmup_rounds + call.rounds) * call.iterations
            return server.serve()

        patched: Any = BenchmarkFixture
        patched._raw, patched._raw_pedantic = plain, pedantic

    def _begin(self, fixture: Any, call: Call) -> RoundServer:
        if self._server:
            raise RuntimeError("rlbench measures one use of the benchmark fixture in a test")
        self._server = RoundServer(self._channel, fixture, call, self._on_gpu)
        return self._server
