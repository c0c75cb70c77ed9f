"""Waits for the work that libraries have queued, which a call may return without."""

from __future__ import annotations

import os
import sys
from functools import lru_cache
from typing import Any, Callable

# A call that still compiles after this many is taken to do so every time.
_MOST_COMPILING_CALLS = 4
_ON_GPU = os.environ.get("RLBENCH_DEVICE") == "cuda"


def _wait_for_torch() -> None:
    cuda = getattr(sys.modules.get("torch"), "cuda", None)
    if cuda and cuda.is_initialized():
        for device in range(cuda.device_count()):
            # Waiting for a device that was never used would take memory on it.
            if device == cuda.current_device() or cuda.memory_reserved(device):
                cuda.synchronize(device)


class _Jax:
    def __init__(self, jax: Any) -> None:
        self._increment = jax.jit(lambda number: number + 1)
        self._numbers = [jax.device_put(0, device) for device in jax.local_devices()]
        self.wait()
        self.compilations = 0
        jax.monitoring.register_event_duration_secs_listener(self._note_event)

    def _note_event(self, event: str, _seconds: float, **_details: object) -> None:
        self.compilations += event.startswith("/jax/core/compile/")

    def wait(self) -> None:
        """A device runs its computations in order, also those whose results were dropped."""
        for number in self._numbers:
            self._increment(number).block_until_ready()


_watch_jax = lru_cache(maxsize=None)(_Jax)


def _jax_in_use() -> _Jax | None:
    """Asking JAX for its devices would start it, in a benchmark that has only imported it."""
    bridge = sys.modules.get("jax._src.xla_bridge")
    if bridge and getattr(bridge, "backends_are_initialized", lambda: True)():
        return _watch_jax(sys.modules["jax"])
    return None


def wait() -> None:
    if jax := _jax_in_use():
        jax.wait()
    # On the CPU, torch and Warp finish their work before they return.
    if _ON_GPU:
        _wait_for_torch()
        if warp := sys.modules.get("warp"):
            getattr(warp, "synchronize", int)()


def call_until_compiled(call: Callable[[], object]) -> None:
    """JAX compiles again when a call takes the result of the first, if that has another type."""
    if jax := _jax_in_use():
        for _ in range(_MOST_COMPILING_CALLS):
            before = jax.compilations
            call()
            if jax.compilations == before:
                return
