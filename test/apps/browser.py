"""A headless Chromium, driven through its DevTools pipe."""

import fcntl
import itertools
import json
import os
import shutil
import signal
import socket

# It is to reach no server, its maker's included.
FLAGS = (
    "--headless",
    "--no-sandbox",
    "--no-first-run",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
)

KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowUp": 38, "ArrowDown": 40}


def find_browser():
    names = ("google-chrome", "chromium", "chromium-browser")
    return os.environ.get("RLBENCH_BROWSER") or next(filter(None, map(shutil.which, names)), None)


class Browser:
    def __init__(self, program, home):
        self.channel, theirs = socket.socketpair()
        self.channel.settimeout(120)
        # It reads descriptor 3 and writes 4.
        spare = fcntl.fcntl(theirs, fcntl.F_DUPFD_CLOEXEC, 10)
        self.pid = os.posix_spawnp(
            program,
            (program, *FLAGS, f"--user-data-dir={home}", "about:blank"),
            {"PATH": os.environ["PATH"], "HOME": str(home)},
            file_actions=[(os.POSIX_SPAWN_DUP2, spare, number) for number in (3, 4)],
            setpgroup=0,
        )
        os.close(spare)
        theirs.close()
        self.unread = b""
        self.events = []
        self.ids = itertools.count(1)
        self.session = {}

    def __enter__(self):
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        os.killpg(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        self.channel.close()

    def receive(self):
        while b"\0" not in self.unread:
            chunk = self.channel.recv(1 << 16)
            assert chunk, "the browser has quit"
            self.unread += chunk
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        request = {"id": next(self.ids), "method": method, "params": params, **self.session}
        self.channel.sendall(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != request["id"]:
            pass
        assert "error" not in message, message
        return message["result"]

    def seen(self, method):
        """The events of that kind since the page was opened."""
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, url, width=1300, height=900, scheme="light"):
        colours = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=colours)
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.settle()

    def settle(self):
        for _ in range(3):
            self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def evaluate(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, member="textContent"):
        """That member of every visible element that matches."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{elements}.filter(e => e.checkVisibility()).map(e => e.{member})")

    def mouse(self, selector, across=0.5, click=False):
        (box, *_) = self.each(selector, "getBoundingClientRect().toJSON()")
        place = {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        for kind in ("mousePressed", "mouseReleased") if click else ():
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        self.settle()

    def press(self, *keys):
        """Keys such as Tab, Enter and ArrowDown."""
        for key in keys:
            event = {"key": key, "code": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            text = {"text": "\r"} if key == "Enter" else {}
            self.call("Input.dispatchKeyEvent", type="keyDown", **event, **text)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)
