"""The fixtures that outlast a test. In a pass, a parent holds them for the forks that run tests."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import Any

import pytest

from rlbench_python import forks


def shared_names(item: Any) -> list[str]:
    """Returns the names of the test's fixtures that have a wider scope than the test."""
    definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    # Outside a class, a class's scope is the test's own.
    own_scopes = ("function",) if getattr(item, "cls", None) else ("function", "class")
    return [
        name
        for name in getattr(item, "fixturenames", ())
        if name in definitions and definitions[name][-1].scope not in own_scopes
    ]


def tear_down(session: Any, keep_for: pytest.Item | None) -> None:
    """Tears down the fixtures that the given test does not share."""
    exact = session._setupstate.teardown_exact
    # Before pytest 7, it also takes the test that has ended, which it does not use.
    exact(*([None] if "item" in inspect.signature(exact).parameters else []), keep_for)


class SharedFixtures:
    """A plugin that notes which of them this process has set up, and what memory each took."""

    def __init__(self) -> None:
        self._bytes_at_start = 0
        self._bytes: dict[Any, int] = {}
        self._own: list[tuple[Any, Any]] = []

    def start_holding(self) -> None:
        self._bytes_at_start = forks.private_bytes()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Iterator[None]:
        if fixturedef.scope == "function":
            yield
            return
        before = forks.private_bytes()
        yield
        # It may have reused the pages of an earlier instance of itself.
        self._bytes[fixturedef] = self._bytes.get(fixturedef, 0) + forks.private_bytes() - before
        self._own.append((fixturedef, request))

    def set_up(self, item: Any) -> int:
        """Sets up those of a test. Returns the memory that this process holds for other tests."""
        for name in shared_names(item):
            item._request.getfixturevalue(name)
        used = getattr(item._request, "_fixture_defs", {}).values()
        needed = sum(self._bytes.get(each, 0) for each in used)
        return max(0, forks.private_bytes() - self._bytes_at_start - max(0, needed))

    def leave_to_parent(self) -> None:
        self._own.clear()

    def tear_down_own(self) -> None:
        """In a fork, tears down those that its test asked for as it ran."""
        for fixturedef, request in reversed(self._own):
            fixturedef.finish(request)
