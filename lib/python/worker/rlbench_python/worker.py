"""The hooks that make one pytest session list its benchmarks, or serve some of them.

In a pass, the session forks a holder, which sets up the fixtures that tests share and forks again
for each test. If those fixtures make a fork unsafe, the holder runs that one test itself and ends.
The session then forks a new holder.
"""

from __future__ import annotations

import gc
import os
import sys
import traceback
from collections.abc import Iterator
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, Callable

import pytest

from rlbench_python import forks, observer, options, shared_fixtures
from rlbench_python.channel import Channel, Message, expected_benchmarks, unloadable
from rlbench_python.fixtures import Fixtures
from rlbench_python.listing import Names, is_marked, takes_fixture
from rlbench_python.paths import Paths
from rlbench_python.serving import describe, own_request


def _cause(report: pytest.TestReport | pytest.CollectReport) -> str:
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].replace("Skipped: ", "", 1)
    if crash := getattr(report.longrepr, "reprcrash", None):
        return str(crash.message).partition("\n")[0]
    lines = report.longreprtext.strip().splitlines() or ["no reason given"]
    marked = [line[1:].strip() for line in lines if line.startswith("E ")]
    return marked[0] if marked else lines[-1]


def _reason_for(name: str, reasons: dict[str, str]) -> str | None:
    """Returns the reason given for the file or class that holds the test of that name."""
    return next((why for start, why in reasons.items() if name.startswith(f"{start}::")), None)


def _fault_in(clean_up: Callable[[], None]) -> str | None:
    try:
        clean_up()
    except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
        traceback.print_exc()
        return describe(error)
    return None


class _Role(Enum):
    """Who runs the test under way, as this process sees it."""

    #: This process is a holder, and has not yet forked for the test.
    HOLDER = auto()
    #: This process is the test's own fork.
    FORK = auto()
    #: This process is a holder, whose fork has run the test.
    PARENT = auto()
    #: This process runs the test, and no other.
    ALONE = auto()


class Worker:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._paths = Paths()
        self._names = Names(self._paths, self._paths.checkout)
        self._start = (Path.cwd(), dict(os.environ))
        self._expected = expected_benchmarks()
        self._final: Message | None = None
        self._error: str | None = None
        # The files and folders that could not be collected, and why.
        self._broken: dict[str, str] = {}
        # Those that skipped themselves as they were imported.
        self._skipped: dict[str, str] = {}
        self._skip: str | None = None
        self._ran_no_test = False
        self._ignores_other_files = False
        self._role = _Role.ALONE
        self._shared = shared_fixtures.SharedFixtures()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        self._fixtures = Fixtures(self._channel, config)
        if not self._fixtures.installed:
            self._error = "pytest-benchmark is not installed or is disabled, as is pytest-codspeed"
            raise pytest.UsageError(self._error)
        # pytest-timeout's clock would run on while this side is frozen.
        for name in ("timeout", "pytest_timeout"):
            if config.pluginmanager.has_plugin(name):
                config.pluginmanager.unregister(name=name)
        self._names = Names(self._paths, config.rootpath)
        # No other file need be imported.
        starts = sorted({name.partition("::")[0] for name in self._expected})
        files = [self._names.file_of(start) for start in starts]
        if files and all(files):
            config.args[:] = map(str, files)
            # From pytest 8 on, it would still look at each of their neighbours.
            self._ignores_other_files = hasattr(pytest, "Dir")

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self) -> bool | None:
        return self._ignores_other_files or None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Iterator[None]:
        outcome: Any = yield
        report = outcome.get_result()
        if report.failed:
            name = self._names.of(collector) or "."
            self._broken[name] = f"cannot collect {name}: {_cause(report)}"
        elif report.skipped:
            self._skipped[self._names.of(collector)] = _cause(report)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._names.of(item)  # Before any plugin shuffles the tests.

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        """Takes the place of pytest's own loop: the driver says when each test runs."""
        # `pytest a.py a.py::test_b` collects a test twice.
        items = {
            self._names.of(item): item
            for item in session.items
            if takes_fixture(item) or (self._fixtures.has_codspeed and is_marked(item))
        }
        if any(self._differs_from_listing(name, items.get(name)) for name in self._expected):
            self._restart_as_listed()
        self._ran_no_test = True
        options.seed_hypothesis()

        def share_temporary_folder() -> None:
            """Each fork would otherwise make a folder of its own, and leave it locked."""
            if any("tmp_path_factory" in getattr(i, "fixturenames", ()) for i in items.values()):
                getattr(session.config, "_tmp_path_factory").getbasetemp()  # noqa: B009

        request = own_request(self._channel, share_temporary_folder)
        if not request or request["type"] == "finish":
            self._final = request and {"type": "finished"}
        elif request["type"] == "list":
            self._final = self._list(items)
        elif request["fork"]:
            self._hold_fixtures(session, items, request)
        else:
            self._final = self._run(request, items.get(request["fullname"]), None)
        if self._ran_no_test:
            gc.freeze()  # pytest ends with several collections, which could find nothing of note.
        return True

    def _hold_fixtures(
        self, session: pytest.Session, items: dict[str, pytest.Item], request: Message | None
    ) -> None:
        """The life of a holder and of its forks. It returns only to let pytest report an error."""
        session.config.pluginmanager.register(self._shared)
        self._shared.start_holding()
        # A fault in a tear-down is kept for the end, since it is not the next test's.
        fault = None
        while request and request["type"] == "setup":
            self._role = _Role.HOLDER
            item = items.get(request["fullname"])
            fault = _fault_in(partial(shared_fixtures.tear_down, session, item)) or fault
            if item:
                patched: Any = item
                patched.setup = partial(self._set_up_and_fork, item)
            # With its own parent as the next test, only the test's own fixtures are torn down.
            outcome = self._run(request, item, item.parent if item else None)
            if self._role is _Role.FORK:
                self._error = self._error or _fault_in(self._shared.tear_down_own)
            elif self._role is _Role.ALONE:
                own_fault = _fault_in(partial(shared_fixtures.tear_down, session, None))
                self._error = self._error or own_fault or fault
            if self._error or outcome["type"] == "error":
                self._final = outcome
                return
            if self._role in (_Role.FORK, _Role.ALONE):
                forks.leave(self._channel, outcome)
            if self._role is _Role.HOLDER:
                self._channel.send(outcome)  # It was skipped before its fork.
            request = self._channel.request("setup", "finish")
        fault = _fault_in(partial(shared_fixtures.tear_down, session, None)) or fault
        last = {"type": "error", "message": fault} if fault else {"type": "finished"}
        forks.leave(self._channel, last if request else None)

    def _set_up_and_fork(self, item: pytest.Item) -> None:
        """Takes the place of the test's `setup`, which pytest calls after the plugins' hooks."""
        self._channel.ready_fields["foreign_bytes"] = self._shared.set_up(item)
        if not forks.is_safe():
            self._role = _Role.ALONE
        elif forks.enter_child(self._channel):
            self._role = _Role.FORK
            self._shared.leave_to_parent()
        else:
            self._role = _Role.PARENT
            pytest.skip("a fork has run it")
        type(item).setup(item)

    def _list(self, items: dict[str, pytest.Item]) -> Message:
        described = [self._names.describe(item) for item in items.values()]
        described += [unloadable(name, why, self._paths) for name, why in self._broken.items()]
        described += [
            {"fullname": name, "skipped": why, "placeholder": True}
            for name, why in self._skipped.items()
            if name
        ]
        return {"type": "benchmarks", "benchmarks": described}

    def _run(self, setup: Message, item: pytest.Item | None, following: Any) -> Message:
        """Runs a test, tears down what the following one does not share, and says how it went."""
        self._skip = None
        self._ran_no_test = False
        if item:
            self._fixtures.expect(item)
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        else:
            self._skip = _reason_for(setup["fullname"], self._skipped)
            lost = "pytest did not collect it again; its name must be the same in each run"
            self._error = None if self._skip else next(iter(self._broken.values()), lost)
        if self._role in (_Role.FORK, _Role.ALONE):
            observer.report()
        return self._outcome()

    def _differs_from_listing(self, name: str, item: pytest.Item | None) -> bool:
        if item:
            return bool(self._names.inputs_of(item) != self._expected[name]["inputs"])
        return not self._broken and not _reason_for(name, self._skipped)

    def _restart_as_listed(self) -> None:
        """Starts again with the listing's hash seed, on which the order of a set depends."""
        folder, environment = self._start
        if seed := environment.pop("RLBENCH_LISTED_HASH_SEED", None):
            environment.update(PYTHONHASHSEED=seed, RLBENCH_PROTOCOL_FD=self._channel.hand_over())
            arguments = Path("/proc/self/cmdline").read_bytes().split(b"\0")[:-1]
            os.chdir(folder)
            os.execve(sys.executable, arguments, environment)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._role is _Role.PARENT:
            return
        if report.failed and not self._error:
            self._error = _cause(report) + self._fixtures.count_note()
        elif report.skipped and hasattr(report, "wasxfail"):
            self._skip = f"expected to fail: {report.wasxfail or _cause(report)}"
        elif report.skipped:
            self._skip = _cause(report)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._final and self._final["type"] != "error":
            session.exitstatus = pytest.ExitCode.OK  # Finding no tests is an answer too.

    def end(self) -> None:
        """Sends the last outcome, after pytest has printed its report, which the driver quotes."""
        message = {"type": "error", "message": self._error} if self._error else self._final
        if message and self._channel.is_open:
            self._channel.send(message)
        if self._ran_no_test:
            forks.exit_quickly()

    def _outcome(self) -> Message:
        if self._error:
            return {"type": "error", "message": self._error}
        if self._skip:
            return {"type": "skipped", "reason": self._skip}
        if not self._fixtures.server:
            return {"type": "skipped", "reason": "the test never called its benchmark fixture"}
        if not self._fixtures.server.complete:
            return {"type": "error", "message": "the benchmarked call did not return"}
        return {"type": "finished", **self._fixtures.metadata()}
