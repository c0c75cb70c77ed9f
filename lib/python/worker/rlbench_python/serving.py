"""The loop of every worker, and the whole of one whose kind has no framework to run it in."""

from __future__ import annotations

import io
import sys
import traceback
from contextlib import suppress
from typing import Callable

from rlbench_python import forks, imports, observer
from rlbench_python.channel import Channel, Message, expected_benchmarks
from rlbench_python.rounds import Call, RoundServer, Settings

#: Serves the rounds of a call, and returns when the driver has enough.
Measure = Callable[[Call, Settings], None]
#: Sets up the benchmark of a name for a seed, has it measured, and tears it down. It may return
#: more fields for the `finished` message.
Run = Callable[[str, int, Measure], "Message | None"]


class Skip(Exception):
    """The benchmark cannot run here."""


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())}"


def _outcome(channel: Channel, run: Run, request: Message) -> Message:
    remarks: Message = {}

    def measure(call: Call, settings: Settings) -> None:
        server = RoundServer(channel, call, settings)
        server.serve()
        remarks.update(server.remarks)

    try:
        remarks.update(run(request["fullname"], request["seed"], measure) or {})
    except Skip as skip:
        return {"type": "skipped", "reason": str(skip) or "no reason given"}
    except Exception as error:
        traceback.print_exc()
        return {"type": "error", "message": describe(error)}
    return {"type": "finished", **remarks}


def own_request(channel: Channel, before_fork: Callable[[], object] = int) -> Message | None:
    """Greets the driver, and returns the request that this process has to serve, if one comes.

    A set-up that asks for a fork is returned only in a child. The parent waits for the next.
    """
    observer.report()
    channel.send(forks.greeting())
    while (request := channel.request("list", "setup", "finish")) and request.get("fork"):
        before_fork()
        if forks.enter_child(channel):
            break
    return request


def serve(
    list_benchmarks: Callable[[], list[Message]], run: Run, load: Callable[[str], object] = str
) -> None:
    """Serves the driver. `load` imports what a benchmark needs, before any fork."""
    channel = Channel.inherited()
    if not channel:
        sys.exit("this module is a worker, which only rlbench can start")
    imports.install()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    for name in expected_benchmarks():
        with suppress(Exception):  # Its own set-up will tell.
            load(name)
    request = own_request(channel)
    if not request:
        return
    if request["type"] == "list":
        answer = {"type": "benchmarks", "benchmarks": list_benchmarks()}
    elif request["type"] == "finish":
        answer = {"type": "finished"}
    else:
        answer = _outcome(channel, run, request)
        observer.report()
    if request.get("fork"):
        forks.leave(channel, answer)
    channel.send(answer)
