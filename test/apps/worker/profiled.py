"""A worker with a slowdown planted in one Python function. Its arguments say which side it is.

It reports times that are made up, so that the verdict takes few rounds.
"""

import json
import os
import socket
import sys
from pathlib import Path

slower = "slower" in sys.argv
items = 2 if "doubled" in sys.argv else 1


class Work:
    def hottest(self):
        for number in range(100_000 * items):
            self.last = number * number

    def planted(self):
        for number in range((40_000 if slower else 5_000) * items):
            self.last = number * number


channel = socket.socket(fileno=int(os.environ["RLBENCH_PROTOCOL_FD"])).makefile("rw")


def send(**message):
    print(json.dumps(message), file=channel, flush=True)


send(type="hello", protocol=1)
for request in map(json.loads, channel):
    if request["type"] == "list":
        send(type="benchmarks", benchmarks=[{"fullname": "work"}])
    elif request["type"] == "setup":
        with Path(os.environ["NOTES"]).open("a") as notes:
            print(os.getpid(), os.environ.get("PYTHONPERFSUPPORT", "0"), file=notes)
        send(type="ready", items=items, item_unit="frames", offloads=True)
    else:
        Work().hottest()
        Work().planted()
        send(type="result", seconds=(0.13 if slower else 0.1) * items)
