"""The module that PYTEST_PLUGINS names. It acts only in a pytest that rlbench itself started."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator

import pytest

from rlbench_python import imports, options
from rlbench_python.channel import Channel
from rlbench_python.worker import Worker


class WorkerSetup:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        # Capture and coverage start here, from a first reading of the command line.
        options.override(early_config.known_args_namespace)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        options.override(config.option)
        config.pluginmanager.register(self._worker, "rlbench-worker")
        yield
        self._worker.end()


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """Sets up the worker. This is the first hook that pytest calls."""
    try:
        channel = Channel.inherited()
    except OSError as error:
        raise pytest.UsageError(
            "cannot connect to rlbench; `run` may start pytest only once"
        ) from error
    if channel:
        # In case another sitecustomize came before ours.
        imports.install()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=True)
        pluginmanager.register(WorkerSetup(Worker(channel)), "rlbench-setup")
