"""Checks which folder includes which, and that only lib/github reads GitHub's variables.

Usage: layers.py FILE..., with paths from the repository's root, which is the current folder.
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Any folder of the tool may include these.
BASICS = {"error", "files", "text"}

# A folder of lib/, and the others that it may include. Each names only folders above it.
LIB = {
    "error": "",
    "files": "error",
    "harness": "",
    "text": "",
    "json": "",
    "process": "",
    "progress": "process",
    "model": "",
    "devices": "model process",
    "cache": "process",
    "config": "model",
    "stats": "model",
    "formats": "json model stats",
    "git": "cache process progress",
    "suite": "devices json model process",
    "runners": "json model process stats suite",
    "python": "cache config json model process progress runners suite",
    "suite/kinds": "config formats json model process python runners stats suite",
    "builds": "cache git model process progress python",
    "project": "builds cache config git model process progress python suite suite/kinds",
    "observe": "builds cache json model process progress python runners stats suite",
    "measure": "model observe process progress stats suite",
    "verdict": "config model stats",
    "report": "json model stats",
    "profile": "measure model process progress stats suite",
    "bisect": "config git measure model observe process progress project report stats suite "
    "verdict",
    "history": "formats git json model process progress report stats",
    "github": "formats git json model process progress report",
    "init": "config json process progress python suite",
    "doctor": "cache devices measure model process progress project stats suite suite/kinds",
}
# These are installed for other projects, without the rest.
STANDALONE = {"error", "files", "harness"}

ALLOWED = {
    **{
        f"lib/{folder}": set(others.split()) | (set() if folder in STANDALONE else BASICS)
        for folder, others in LIB.items()
    },
    "lib/commands": set(LIB),
    "apps/rlbench": BASICS | {"commands", "config", "model", "process", "progress", "report"},
    "workloads": {"error", "files"},
}

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
GITHUB_VARIABLE = re.compile(r'"\$?GITHUB_\w*"')


def folder_of(path: str) -> str:
    if path.startswith("workloads/"):
        return "workloads"
    return "/".join(path.split("/")[: 3 if path.startswith("lib/suite/kinds/") else 2])


def faults_in(path: str) -> Iterator[str]:
    own = folder_of(path)
    if own not in ALLOWED:
        if path.startswith("lib/"):
            yield f"{path}: {own} is not in the table of .ci/layers.py"
        return
    for number, line in enumerate(Path(path).read_text().splitlines(), 1):
        if GITHUB_VARIABLE.search(line) and own != "lib/github":
            yield f"{path}:{number}: only lib/github may read GITHUB_* variables"
        if not (include := INCLUDE.match(line)):
            continue
        start = posixpath.dirname(path) if include[1].startswith(".") else ""
        other = folder_of(posixpath.normpath(posixpath.join(start, include[1])))
        ours = other.split("/")[0] in {"apps", "lib", "test", "workloads"}
        if ours and other != own and other.removeprefix("lib/") not in ALLOWED[own]:
            yield f"{path}:{number}: {own} may not include {other}"


def main() -> int:
    faults = [fault for path in sys.argv[1:] for fault in faults_in(path)]
    sys.stdout.writelines(f"{fault}\n" for fault in faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
