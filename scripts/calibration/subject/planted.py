"""Goes into a project's package, to slow chosen benchmarks of its asv suite by a known share."""

import functools
import json
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

LOSSES: dict[str, float] = json.loads(Path(__file__).with_suffix(".json").read_text())
#: The class and the method of each benchmark, by asv's name for it.
BENCHMARKS: dict[str, tuple[type, str]] = {}
#: What the wrapper adds to a call, outside the time that it sees.
_OVERHEAD = 3 * min(timeit.repeat(time.thread_time, number=100)) / 100


def _losing(method: Callable[[Any], None], percent: float) -> Callable[[Any], None]:
    @functools.wraps(method)
    def call(self: Any) -> None:
        start = time.thread_time()
        method(self)
        extra = (time.thread_time() - start + _OVERHEAD) * percent / (100 - percent)
        # The spin starts only here. Base pays for the line above too, so that is no loss.
        end = time.thread_time() + extra
        while time.thread_time() < end:
            pass

    return call


def plant(module: dict[str, Any]) -> None:
    """Wraps every benchmark among a module's globals, so that both sides pay for the wrapper."""
    for suite in list(module.values()):
        if isinstance(suite, type) and suite.__module__ == module["__name__"]:
            for key in [key for key in vars(suite) if key.startswith("time_")]:
                name = f"{suite.__module__.rpartition('.')[2]}.{suite.__name__}.{key}"
                BENCHMARKS[name] = (suite, key)
                setattr(suite, key, _losing(getattr(suite, key), LOSSES.get(name, 0)))
