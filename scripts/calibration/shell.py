"""Runs the programs that the calibration drives."""

import os
import shlex
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

_IDENTITY = ("-c", "user.name=calibration", "-c", "user.email=calibration@example.invalid")


class CalibrationError(Exception):
    """Something that stops the calibration, with the next step in its text."""


def run(
    *arguments: str | Path,
    cwd: Path | None = None,
    variables: Mapping[str, str] | None = None,
    statuses: Collection[int] = (0,),
) -> str:
    """Returns the program's output, or raises if its exit status is not among `statuses`."""
    result = subprocess.run(
        arguments,
        cwd=cwd,
        env={**os.environ, **(variables or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode not in statuses:
        command = shlex.join(map(str, arguments))
        tail = (result.stdout + result.stderr)[-2000:]
        raise CalibrationError(
            f"{command} exited with status {result.returncode}\n{tail}\n"
            "  hint: mend that and run again; finished trials are kept"
        )
    return result.stdout


def git(repository: Path, *arguments: str | Path) -> str:
    return run("git", *_IDENTITY, "-c", "commit.gpgsign=false", *arguments, cwd=repository).strip()
