"""Which tests are benchmarks, and what they are called in every process of either side."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from types import CodeType

import pytest
from _pytest.skipping import evaluate_skip_marks

from rlbench_python import limits
from rlbench_python.channel import Message
from rlbench_python.paths import Paths

# A longer value is told by its length alone: its content is often drawn at random.
_MOST_ELEMENTS = 8
_LONGEST_TEXT = 64
# Each is both a fixture and a mark.
_BENCHMARK_NAMES = ("benchmark", "codspeed_benchmark")


def _codes(function: object, depth: int = 3) -> Iterator[CodeType]:
    """Yields the code of a function, and of the functions of its module that it calls."""
    function = getattr(function, "__wrapped__", function)
    code = getattr(function, "__code__", None)
    if isinstance(code, CodeType):
        yield code
        known = getattr(function, "__globals__", {})
        for name in code.co_names if depth else ():
            if type(known.get(name)) is type(_codes):
                yield from _codes(known[name], depth - 1)


def is_marked(item: pytest.Item) -> bool:
    """Whether the test has the mark with which CodSpeed times all of it."""
    return any(map(item.get_closest_marker, _BENCHMARK_NAMES))


def takes_fixture(item: pytest.Item) -> bool:
    """Whether the test takes the fixture, or it or one of its fixtures asks for it by name."""
    if any(name in getattr(item, "fixturenames", ()) for name in _BENCHMARK_NAMES):
        return True
    if "request" not in getattr(item, "fixturenames", ()):
        return False
    fixtures = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    functions = [getattr(item, "function", None), *(f[-1].func for f in fixtures.values())]
    return any(
        "getfixturevalue" in code.co_names and "benchmark" in code.co_consts
        for function in functions
        for code in _codes(function)
    )


def _skip_reason(item: pytest.Item) -> str | None:
    try:
        skip = evaluate_skip_marks(item)
    except (Exception, pytest.fail.Exception):
        return None  # A bad mark fails its own test, when that is run.
    return skip.reason if skip else None


class Names:
    """Gives each test a name that is unique, and that holds nothing of this process's own."""

    def __init__(self, paths: Paths, root: Path) -> None:
        self._paths = paths
        self._root = root
        self._by_test: dict[tuple[str, str], str] = {}
        self._uses: Counter[str] = Counter()

    def of(self, node: pytest.Item | pytest.Collector) -> str:
        file = Path(node.path if hasattr(node, "path") else node.fspath)
        test = (str(file), node.nodeid)
        if test not in self._by_test:
            start, *rest = node.nodeid.partition("::")
            # pytest names a file outside its root folder after the argument that led to it.
            if self._root not in (file, *file.parents) and self._paths.in_revision(file):
                start = str(file)
            name = self._portable("".join((start, *rest)))
            self._uses[name] += 1
            count = self._uses[name]
            self._by_test[test] = limits.name(name if count == 1 else f"{name} #{count}")
        return self._by_test[test]

    def file_of(self, name: str) -> Path | None:
        """Returns the file that holds the test of that name."""
        for folder in (self._root, self._paths.checkout):
            file = folder / name.partition("::")[0]
            if len(file.name) < 256 and file.is_file():
                return file
        return None

    def inputs_of(self, item: pytest.Item) -> str | None:
        """Returns the test's parameters, as far as they are the same in every process."""
        if not hasattr(item, "callspec"):
            return None
        return limits.name(", ".join(sorted(map(self._outline, item.callspec.params.values()))))

    def describe(self, item: pytest.Item) -> Message:
        mark = item.get_closest_marker("benchmark")
        spec = getattr(item, "callspec", None)
        return {
            "fullname": self.of(item),
            "name": limits.name(self._portable(item.name)),
            "group": limits.optional_name(mark.kwargs.get("group") if mark else None),
            "param": limits.name(self._portable(spec.id)) if spec else None,
            "inputs": self.inputs_of(item),
            "tags": sorted({marker.name for marker in item.iter_markers()}),
            "skipped": _skip_reason(item),
        }

    def _portable(self, text: str) -> str:
        text = text.replace(f"{self._paths.checkout}/", "").replace(str(self._paths.checkout), ".")
        text = text.replace(str(self._paths.build), "$RLBENCH_BUILD_DIR")
        return re.sub(r" at 0x[0-9a-f]+", "", text)

    def _outline(self, value: object, depth: int = 3) -> str:
        if value is None or type(value) in (bool, int, float, range):
            return repr(value)
        if isinstance(value, (str, PurePath)):
            text = self._portable(str(value))
            # A temporary file has another path in each process.
            if text.startswith("/"):
                return "<path>"
            return repr(text) if len(text) <= _LONGEST_TEXT else f"<{len(text)} characters>"
        if isinstance(value, (bytes, bytearray)):
            return f"<{len(value)} bytes>"
        if isinstance(value, (tuple, list, set, frozenset, dict)):
            if len(value) > _MOST_ELEMENTS or not depth:
                return f"<{len(value)} elements>"
            elements = value.items() if isinstance(value, Mapping) else value
            parts = [self._outline(element, depth - 1) for element in elements]
            return f"({', '.join(parts if isinstance(value, (tuple, list)) else sorted(parts))})"
        if hasattr(type(value), "__array__") and hasattr(type(value), "shape"):
            return f"<array {getattr(value, 'shape', '')}>"
        return "<object>"
