"""In an observed run, tells the driver which of the revision's code a worker has run.

Each report is a line of JSON in the file that RLBENCH_OBSERVED names, and covers the time since
the one before. A fork's report includes what its parents did since then.
"""

from __future__ import annotations

import os
import sys
from types import CodeType, FrameType, FunctionType

from rlbench_python import purposes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from rlbench_python.entries import Monitor, Profilers

# The folder of the checkout and of the build. Code that is loaded by another path counts as a file.
_REVISION = os.environ.get("RLBENCH_CHECKOUT", "").rpartition("/")[0]
_FUNCTION_FLAG = 1  # CO_OPTIMIZED, which the code of a module or a class lacks.
_FORKS = {"os.fork", "os.forkpty"}
_THREAD_EVENTS = {"sys.setprofile", "_thread.start_new_thread"}
# These look at a function's code without running or compiling it.
_BYSTANDERS = ("/_pytest/", "/pluggy/", "/pytest_benchmark/", "/rlbench_python/", "/typing.py")


def _may_compile(frame: FrameType | None) -> bool:
    """Whether the frame that asked for a function's code may run it unseen, as Numba does."""
    # Of the functions in `inspect`, only this one leads to the source.
    if frame and frame.f_code.co_filename.endswith("/inspect.py"):
        if frame.f_code.co_name != "getfile":
            return False
        while frame and frame.f_code.co_filename.endswith("/inspect.py"):
            frame = frame.f_back
    return not (frame and any(part in frame.f_code.co_filename for part in _BYSTANDERS))


def _lines_of(codes: Iterable[CodeType]) -> dict[str, list[int]]:
    """Returns the first lines of the revision's functions by file. 0 stands for the module."""
    by_file: dict[str, set[int]] = {}
    for code in codes:
        if isinstance(code, CodeType):
            if code.co_flags & _FUNCTION_FLAG:
                by_file.setdefault(code.co_filename, set()).add(code.co_firstlineno)
            elif code.co_name == "<module>":
                by_file.setdefault(code.co_filename, set()).add(0)
    return {file: sorted(lines) for file, lines in by_file.items() if file.startswith(_REVISION)}


class _Observer:
    def __init__(self, file: str) -> None:
        from rlbench_python.entries import Monitor, Profilers

        self._file = file
        self._process = os.getpid()
        self._inspected: set[FunctionType] = set()
        self._known_modules: set[str] = set()
        self._is_whole = True
        self.entries: Monitor | Profilers = Monitor() if hasattr(sys, "monitoring") else Profilers()

    def on_event(self, event: str, target: object, caller: FrameType | None) -> None:
        if event == "object.__getattr__":
            if type(target) is FunctionType and _may_compile(caller):
                self._inspected.add(target)
        elif not caller:
            self._is_whole = False
        elif event in _FORKS:
            # Nothing reports what runs in a fork that is not rlbench's own.
            self._is_whole &= "/rlbench_python/" in caller.f_code.co_filename
        elif self.entries.is_blinded_by(event, caller):
            self._is_whole = False

    def report(self) -> None:
        entered = self.entries.take()
        import json

        modules = [name for name in list(sys.modules) if name not in self._known_modules]
        self._known_modules.update(modules)
        inspected, self._inspected = self._inspected, set()
        report = {
            "process": self._process,
            "python": _program,
            "entered": _lines_of(entered),
            "inspected": _lines_of([function.__code__ for function in inspected]),
            "modules": modules,
            "is_whole": self._is_whole,
        }
        # Plain descriptors, since a test may have replaced `open`.
        descriptor = os.open(self._file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, json.dumps(report).encode() + b"\n")
        finally:
            os.close(descriptor)


_observer: _Observer | None = None
_program = os.path.realpath(sys.executable)


def install() -> None:
    """Starts to observe this process. Only one that may become a worker notes its functions."""
    global _observer
    if "RLBENCH_PROTOCOL_SOCKET" in os.environ or "RLBENCH_PROTOCOL_FD" in os.environ:
        _observer = _Observer(os.environ["RLBENCH_OBSERVED"])
    observer = _observer
    wanted = purposes.EVENTS | (_FORKS | _THREAD_EVENTS if observer else set())

    def hook(event: str, arguments: tuple[object, ...]) -> None:
        if event in wanted or (event == "object.__getattr__" and arguments[1] == "__code__"):
            if event in purposes.EVENTS:
                purposes.on_event(event, arguments)
            elif observer:
                observer.on_event(event, arguments and arguments[0], sys._getframe().f_back)

    sys.addaudithook(hook)


def report() -> None:
    if _observer:
        _observer.report()


def set_paused(paused: bool) -> None:
    if _observer:
        _observer.entries.set_paused(paused)
