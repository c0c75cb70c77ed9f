"""The hooks that make one pytest session list its benchmarks, or serve one of them."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Callable

import pytest

from rlbench_pytest import audit
from rlbench_pytest.channel import Channel, Message
from rlbench_pytest.listing import Names, is_benchmark
from rlbench_pytest.paths import Paths
from rlbench_pytest.rounds import Call, RoundServer

_HELLO = {"type": "hello", "protocol": 1, "capabilities": ["finish", "prepare", "skip"]}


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
        self._paths = Paths()
        self._names = Names(self._paths, self._paths.checkout)
        self._start = (Path.cwd(), dict(os.environ))
        self._on_gpu = os.environ.get("RLBENCH_DEVICE") == "cuda"
        # The benchmark that the driver will ask for, so that no other file need be imported.
        self._expected = os.environ.pop("RLBENCH_PYTEST_BENCHMARK", None)
        self._expected_inputs = os.environ.pop("RLBENCH_PYTEST_INPUTS", "")
        self._listing: Message | None = None
        self._server: RoundServer | None = None
        self._asked_calls: int | None = None
        self._started = False
        self._error: str | None = None
        # The files and folders that could not be collected, and why.
        self._broken: dict[str, str] = {}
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
        self._names = Names(self._paths, config.rootpath)
        if self._expected and (file := self._names.file_of(self._expected)):
            config.args[:] = [str(file)]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Iterator[None]:
        outcome: Any = yield
        report = outcome.get_result()
        if report.failed:
            name = self._names.of(collector) or "."
            self._broken[name] = f"cannot collect {name}: {_cause(report)}"
        elif report.skipped and (self._expected or "").startswith(f"{self._names.of(collector)}::"):
            self._skip = _cause(report)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._names.of(item)  # Before any plugin shuffles the tests.

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        """Answers the driver, and leaves pytest's own loop only the test asked for, if any."""
        # `pytest a.py a.py::test_b` collects a test twice.
        items = {self._names.of(item): item for item in session.items if is_benchmark(item)}
        if self._expected and not self._skip and not self._broken:
            item = items.get(self._expected)
            if not item or (self._names.inputs_of(item) or "") != self._expected_inputs:
                self._restart_as_listed()
        self._channel.send(_HELLO)
        request = self._channel.request("list", "setup")
        if request is None:
            return True
        if request["type"] == "list":
            described = [self._names.describe(item) for item in items.values()]
            described += [{"fullname": name, "failed": why} for name, why in self._broken.items()]
            self._listing = {"type": "benchmarks", "benchmarks": described}
            audit.cache_bytecode(self._paths)
            return True
        session.items[:] = [item for name, item in items.items() if name == request["fullname"]]
        session.config.option.continue_on_collection_errors = True
        self._started = True
        if not session.items and not self._skip:
            lost = "pytest did not collect it again; its name must be the same in each run"
            self._error = next(iter(self._broken.values()), lost)
        return None

    def _restart_as_listed(self) -> None:
        """Starts again with the listing's hash seed, on which the order of a set depends."""
        folder, environment = self._start
        if seed := environment.pop("RLBENCH_PYTEST_LISTED_HASH_SEED", None):
            environment.update(PYTHONHASHSEED=seed, RLBENCH_PROTOCOL_FD=self._channel.hand_over())
            arguments = Path("/proc/self/cmdline").read_bytes().split(b"\0")[:-1]
            os.chdir(folder)
            os.execve(sys.executable, arguments, environment)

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
            if self._started:
                audit.log_foreign_modules(self._paths)
            if message := self._final_message():
                self._channel.send(message)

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
        return {"type": "finished", **self._server.metadata()}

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
            return server.serve(warm_up_calls=int(fixture._warmup))

        def pedantic(fixture: Any, /, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            call = Call(*args, **kwargs)
            server = self._begin(fixture, call)
            self._asked_calls = (call.warmup_rounds + call.rounds) * call.iterations
            return server.serve(cold=call.rounds == 1 and not call.warmup_rounds)

        patched: Any = BenchmarkFixture
        patched._raw, patched._raw_pedantic = plain, pedantic

    def _begin(self, fixture: Any, call: Call) -> RoundServer:
        if self._server:
            raise RuntimeError("rlbench measures one use of the benchmark fixture in a test")
        self._server = RoundServer(self._channel, fixture, call, self._on_gpu)
        return self._server
