"""The driver's end of docs/protocol.md: one worker process, frozen except during its turns."""

import fcntl
import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

_TIMEOUT_SECONDS = 240
_GRACE_SECONDS = 2
# The peers need no renderer here, and are compared on the CPU.
_VARIABLES = {"MUJOCO_GL": "off", "CUDA_VISIBLE_DEVICES": ""}

Message = dict[str, Any]


class SideError(Exception):
    """Something that stops a row, with the next step in its text."""


class Worker:
    """Made by `started`."""

    def __init__(self, label: str, pid: int, channel: socket.socket, log: Path) -> None:
        self._label, self._channel, self._log = label, channel, log
        self._unread = b""
        self.pid = pid
        self.ready: Message = {}

    def set_up(self, fullname: str, seed: int) -> None:
        self._receive("hello")
        with self._turn():
            self.ready = self._ask("ready", type="setup", protocol=1, fullname=fullname, seed=seed)

    @property
    def items(self) -> int:
        return int(self.ready.get("items") or 1)

    def time(self, calls: int) -> float:
        """The mean seconds of a call, by the worker's own clock."""
        rounds = [1] * calls if self.ready.get("single_call") else [calls]
        with self._turn():
            return sum(float(self._round(each)["seconds"]) for each in rounds) / calls

    def digest(self) -> str | None:
        with self._turn():
            return self._round(1, digest=True).get("digest")

    def memory(self, field: str) -> int:
        """The bytes of `VmRSS`, which are resident now, or of `VmHWM`, their peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return 1024 * int(status.partition(f"\n{field}:")[2].split()[0])

    def forget_peak(self) -> None:
        Path(f"/proc/{self.pid}/clear_refs").write_text("5")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        os.killpg(self.pid, signal.SIGCONT)
        yield
        os.killpg(self.pid, signal.SIGSTOP)

    def _round(self, calls: int, digest: bool = False) -> Message:
        if self.ready.get("prepare"):
            self._ask("prepared", type="prepare")
        return self._ask("result", type="round", iterations=calls, digest=digest)

    def _ask(self, answer: str, **request: object) -> Message:
        with suppress(ConnectionError):  # Reading says more about a worker that is gone.
            self._channel.sendall(json.dumps(request).encode() + b"\n")
        return self._receive(answer)

    def _receive(self, expected: str) -> Message:
        try:
            while b"\n" not in self._unread:
                if not (more := self._channel.recv(65536)):
                    raise self._failure("it ended")
                self._unread += more
            line, _, self._unread = self._unread.partition(b"\n")
            message: Message = json.loads(line)
        except (OSError, ValueError) as error:
            raise self._failure(str(error)) from error
        if message.get("type") != expected:
            raise self._failure(message.get("message") or message.get("reason") or str(message))
        return message

    def _failure(self, cause: str) -> SideError:
        tail = self._log.read_text(errors="replace").splitlines()[-15:]
        quoted = "".join(f"\n  | {line[:200]}" for line in tail)
        return SideError(
            f"{self._label} failed: {cause}{quoted}\n"
            "  hint: without --programs and --python, scripts/peers provides every side itself"
        )


def _end(process: subprocess.Popen[bytes]) -> None:
    """SIGTERM first: Python's resource tracker outlives it, to delete the others' semaphores."""
    deadline = time.monotonic() + _GRACE_SECONDS
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
        while time.monotonic() < deadline:
            os.killpg(process.pid, signal.SIGCONT)
            time.sleep(0.002)
            process.poll()
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def started(
    command: Sequence[str], fullname: str, seed: int, cores: Collection[int]
) -> Iterator[Worker]:
    """A worker that is set up and frozen. Its processes and temporary files end with the block."""
    label = f"{fullname} in {command[0]}"
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="rlbench-peers-"))
        log = Path(scratch, "output")
        ours, theirs = map(stack.enter_context, socket.socketpair())
        ours.settimeout(_TIMEOUT_SECONDS)
        lifeline, held = os.pipe()
        stack.callback(os.close, lifeline)
        stack.callback(os.close, held)
        variables = {"RLBENCH_PROTOCOL_FD": str(theirs.fileno()), "TMPDIR": scratch}
        try:
            with theirs, log.open("wb") as output:
                process = subprocess.Popen(
                    command,
                    env={**os.environ, **_VARIABLES, **variables},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    pass_fds=(theirs.fileno(), lifeline),
                    start_new_session=True,
                    preexec_fn=lambda: os.sched_setaffinity(0, cores),
                )
        except OSError as error:
            raise SideError(
                f"cannot start '{command[0]}': {error.strerror}\n"
                "  hint: check --programs and --python, or leave them out"
            ) from error
        stack.callback(_end, process)
        # Should the driver be killed, `held` closes, and the kernel kills even a frozen group.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -process.pid)
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        worker = Worker(label, process.pid, ours, log)
        worker.set_up(fullname, seed)
        yield worker
