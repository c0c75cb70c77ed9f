"""Keeps what pytest captures of a benchmark from counting as the benchmark's memory."""

from __future__ import annotations

import logging
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any

from _pytest.logging import LogCaptureHandler

_KEPT = 16


@contextmanager
def _latest_only(owner: Any, attribute: str, method: str, stand_in: Any = None) -> Iterator[None]:
    """Holds back what is added to an attribute through `method`, and then adds the end of it."""
    original = getattr(owner, attribute)
    latest: deque[object] = deque(maxlen=_KEPT)
    setattr(owner, attribute, stand_in(latest) if stand_in else latest)
    try:
        yield
    finally:
        setattr(owner, attribute, original)
        for each in latest:
            getattr(original, method)(each)


@contextmanager
def bounded() -> Iterator[None]:
    """Has pytest keep only the last few log records and warnings."""
    with ExitStack() as stack:
        for handler in logging.getLogger().handlers:
            if isinstance(handler, LogCaptureHandler):
                stack.enter_context(_latest_only(handler, "records", "append"))
                stack.enter_context(
                    _latest_only(
                        handler, "stream", "write", lambda kept: SimpleNamespace(write=kept.append)
                    )
                )
        # While warnings are recorded, this is the `append` of a list.
        if isinstance(getattr(vars(warnings).get("_showwarnmsg_impl"), "__self__", None), list):
            stack.enter_context(
                _latest_only(warnings, "_showwarnmsg_impl", "__call__", lambda kept: kept.append)
            )
        yield
