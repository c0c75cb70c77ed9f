"""Notes which code objects are entered, on any thread, in the cheapest way that Python offers."""

from __future__ import annotations

import sys
import threading
from types import CodeType, FrameType
from typing import Any


class Monitor:
    """From Python 3.12 on. A function costs nothing once it has been seen."""

    # Python names no tool for this number.
    _TOOL = 4

    def __init__(self) -> None:
        self._codes: list[CodeType] = []
        self._monitoring: Any = vars(sys)["monitoring"]
        events = self._monitoring.events
        self._monitoring.use_tool_id(self._TOOL, "rlbench")
        for event in (events.PY_START, events.PY_RESUME):
            self._monitoring.register_callback(self._TOOL, event, self._enter)
        self._monitoring.set_events(self._TOOL, events.PY_START | events.PY_RESUME)

    def _enter(self, code: CodeType, _offset: int) -> object:
        self._codes.append(code)
        return self._monitoring.DISABLE

    def set_paused(self, paused: bool) -> None:
        pass

    def is_blinded_by(self, _event: str, _caller: FrameType) -> bool:
        return False

    def take(self) -> list[CodeType]:
        """Returns the code that was entered since the last call."""
        codes, self._codes = self._codes, []
        self._monitoring.restart_events()
        return codes


class Profilers:
    """Before Python 3.12: one of cProfile's profilers for each thread."""

    def __init__(self) -> None:
        from _lsprof import Profiler

        self._new_profiler: Any = Profiler
        self._first_codes: list[CodeType] = []
        self._profilers: list[Any] = []
        self._start_profiler()
        threading.setprofile(self._start_in_thread)

    def _start_profiler(self) -> None:
        self._profilers.append(profiler := self._new_profiler())
        profiler.enable(subcalls=False, builtins=False)

    def _start_in_thread(self, frame: FrameType, _event: str, _argument: object) -> None:
        self._first_codes.append(frame.f_code)
        self._start_profiler()

    def set_paused(self, paused: bool) -> None:
        """Lets the main thread run at its usual speed."""
        if threading.current_thread() is threading.main_thread():
            (self._profilers[0].disable if paused else self._profilers[0].enable)()

    def is_blinded_by(self, event: str, caller: FrameType) -> bool:
        """Whether other code has replaced a profiler, or has started a thread without one."""
        if (
            event == "_thread.start_new_thread"
            and vars(threading)["_profile_hook"] != self._start_in_thread
        ):
            return True
        return caller.f_code.co_filename not in (__file__, threading.__file__)

    def take(self) -> list[CodeType]:
        """Returns the code that was entered since the last call, or on other threads at all."""
        self.set_paused(True)
        codes = [entry.code for profiler in self._profilers for entry in profiler.getstats()]
        self._profilers[0].clear()
        self.set_paused(False)
        # A profiler counts a call only once it has returned.
        for innermost in sys._current_frames().values():
            frame: FrameType | None = innermost
            while frame:
                codes.append(frame.f_code)
                frame = frame.f_back
        return codes + self._first_codes
