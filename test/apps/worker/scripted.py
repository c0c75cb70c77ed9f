"""A worker written from docs/protocol.md alone, whose rounds take as long as script.json says.

It stands for the workers of earlier revisions, so it must keep working unedited.
"""

import json
import os
import socket
from pathlib import Path

script = json.loads(Path("script.json").read_text())
channel = socket.socket(fileno=int(os.environ["RLBENCH_PROTOCOL_FD"])).makefile("rw")


def send(**message):
    print(json.dumps(message), file=channel, flush=True)


send(type="hello", protocol=1, capabilities=["not-invented-yet"])
for request in map(json.loads, channel):
    if request["type"] == "list":
        send(type="benchmarks", benchmarks=[{"fullname": name} for name in script])
    elif request["type"] == "setup":
        benchmark = script[request["fullname"]]
        # Each process has a bias of its own, up or down.
        seconds = benchmark["seconds"] * benchmark.get("bias", 1) ** (-1) ** request["seed"]
        send(type="not-invented-yet")
        send(type="ready", items=benchmark.get("items"), item_unit=benchmark.get("unit"))
    elif request["type"] == "round":
        send(type="result", seconds=seconds * request["iterations"])
    else:
        send(type="unsupported", request=request["type"])
