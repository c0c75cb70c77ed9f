"""Installs a suite's `install` with uv, on top of the Python that runs this script.

    TOOLS describe                                 print what this Python has
    TOOLS dependencies FOLDER PREFERRED WORDS...   fill FOLDER, from a checkout
    TOOLS projects FOLDER                          build into $RLBENCH_BUILD_DIR/site

TOOLS is a folder for uv and its downloads.
"""

# ruff: noqa: E402

from __future__ import annotations

import sys

# The checkout's own modules must not take the place of the standard ones.
sys.path[:] = [entry for entry in sys.path if entry]

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path

UV = "uv==0.13.15"
LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
# An extension works only with the version of these that it was built against.
BUILT_AGAINST = ("torch",)


def run(*command: str | Path) -> None:
    if status := subprocess.call(command):
        sys.exit(status)


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def installed() -> dict[str, str]:
    """Returns the versions of this Python's packages, without such labels as +cpu."""
    found = [each.metadata for each in distributions()]
    return {
        normalised(each["Name"]): each["Version"].partition("+")[0]
        for each in reversed(found)
        if each["Name"] and each["Version"]
    }


def find_uv(tools: Path) -> str:
    """Returns the user's uv, or one that is fetched into `tools`, and sets its variables."""
    os.environ.pop("PYTHONPATH", None)  # It would reach into the isolated builds.
    os.environ.update(UV_PYTHON=sys.executable, UV_NO_PROGRESS="1", NO_COLOR="1")
    for name in ("INDEX_URL", "EXTRA_INDEX_URL"):
        if value := os.environ.get(f"PIP_{name}"):
            os.environ.setdefault(f"UV_{name}", value)
    if own := shutil.which("uv"):
        return own
    os.environ.setdefault("UV_CACHE_DIR", str(tools / "cache"))
    home = tools / UV.replace("==", "-")
    if not home.exists():
        with tempfile.TemporaryDirectory(dir=tools) as draft:
            pip = (sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
            if subprocess.call((*pip, "--only-binary=:all:", "--target", f"{draft}/uv", UV)):
                sys.exit("uv is not on PATH, and pip could not fetch it; install uv")
            with suppress(OSError):  # Another run was quicker.
                Path(draft, "uv").rename(home)
    return str(home / "bin" / "uv")


@dataclass
class Request:
    """The words of `install`, sorted."""

    projects: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    #: The other arguments of `uv pip compile`.
    sources: list[str] = field(default_factory=list)

    def add_project(self, word: str) -> None:
        folder, _, extras = word.rstrip("]").partition("[")
        self.projects.append(folder)
        settings, script = Path(folder, "pyproject.toml"), Path(folder, "setup.py")
        declared = settings.is_file() and "[project]" in settings.read_text(errors="replace")
        self.sources.append(str(script if script.is_file() and not declared else settings))
        self.sources += [f"--extra={extra}" for extra in extras.split(",") if extra]


def parse(words: list[str]) -> Request:
    request = Request()
    rest = iter(words)
    for word in rest:
        if word in ("-r", "--requirement"):
            request.sources.append(next(rest, ""))
        elif word in ("-c", "--constraint", "--group"):
            request.sources += [word, next(rest, "")]
        elif word.startswith("."):
            request.add_project(word)
        elif not word.startswith("-"):
            request.packages.append(word)
        elif word != "-e":
            sys.exit(f"`install` takes projects, packages, -r, -c and --group, but not {word}")
    return request


def preferences(last_pins: Path) -> str:
    """Returns the versions to prefer: locked, else installed, else as before."""
    before = last_pins.read_text() if last_pins.exists() else ""
    versions = {name: [version] for name, version in re.findall(r"(?m)^(\S+)==(\S+)", before)}
    versions.update({name: [version] for name, version in installed().items()})
    locked: dict[str, list[str]] = {}
    for lock in filter(Path.is_file, map(Path, LOCK_FILES)):
        text = lock.read_text(errors="replace")
        for name, version in re.findall(r'(?m)^name = "(.+)"\nversion = "(.+)"', text):
            locked.setdefault(normalised(name), []).append(version)
    versions.update(locked)
    return "".join(
        f"{name}=={version}\n"
        for name, listed in versions.items()
        for version in listed
        if re.fullmatch(
            r"[a-z0-9-]+ \d+(\.\d+)*((a|b|rc)\d+)?(\.(post|dev)\d+)*", f"{name} {version}"
        )
    )


def install_dependencies(tools: Path, folder: Path, last_pins: Path, words: list[str]) -> None:
    request = parse(words)
    have = {f"{name}=={version}" for name, version in installed().items()}
    preferred = preferences(last_pins)
    uv = find_uv(tools)
    # An index's address may hold a password, so these files stay out of the cache.
    with tempfile.TemporaryDirectory() as scratch:
        named, resolved = Path(scratch, "named.in"), Path(scratch, "resolved.txt")
        named.write_text("\n".join(request.packages))
        resolved.write_text(preferred)
        flags = ["--quiet", "--no-header", "--no-annotate", "--emit-index-url", "--emit-find-links"]
        # Only uv's own users, who have its lock, expect its sources.
        flags += [] if Path("uv.lock").exists() else ["--no-sources"]
        run(uv, "pip", "compile", *flags, "--output-file", resolved, named, *request.sources)
        lines = resolved.read_text().splitlines()
        local = re.compile(rf"(?:-e |\S+ @ )?(?:file://{re.escape(str(Path.cwd()))}|(?=\.))(.*)")
        request.projects += [f"./{found[1]}" for line in lines if (found := local.fullmatch(line))]
        missing = [line for line in lines if line not in have and not local.fullmatch(line)]
        resolved.write_text("\n".join(missing))
        flags = ["--quiet", "--no-deps", "--compile-bytecode", "--requirements", str(resolved)]
        run(uv, "pip", "install", *flags, "--target", folder / "site-packages")
    pins = [line for line in lines if re.fullmatch(r"[\w.-]+==\S+", line)]
    (folder / "pins.txt").write_text("".join(f"{pin}\n" for pin in pins))
    (folder / "projects.txt").write_text("\n".join({*map(os.path.normpath, request.projects)}))


def use_ccache(scratch: Path) -> None:
    """Puts ccache in front of the compilers, since setuptools has no setting for it."""
    if ccache := shutil.which("ccache"):
        for name in filter(shutil.which, ("cc", "c++", "gcc", "g++", "clang", "clang++")):
            (scratch / name).symlink_to(ccache)
        os.environ["PATH"] = f"{scratch}:{os.environ['PATH']}"


def install_projects(tools: Path, folder: Path) -> None:
    projects = [f"./{each}" for each in (folder / "projects.txt").read_text().splitlines()]
    if not projects:
        return
    uv = find_uv(tools)
    pins = (folder / "pins.txt").read_text().splitlines()
    with tempfile.TemporaryDirectory() as scratch:
        use_ccache(Path(scratch))
        bounds = Path(scratch, "constraints.txt")
        bounds.write_text("\n".join(pin for pin in pins if pin.partition("=")[0] in BUILT_AGAINST))
        # uv would take a wheel that it built in this folder earlier for this revision's.
        flags = ("--no-deps", "--no-sources", "--reinstall", "--compile-bytecode")
        site = f"{os.environ['RLBENCH_BUILD_DIR']}/site"
        run(
            uv, "pip", "install", *flags, "--build-constraints", bounds, "--target", site, *projects
        )


def main(tools: Path, task: str, arguments: list[str]) -> None:
    if task == "describe":
        print(sys.executable, sys.version, sorted(installed().items()))
        return
    try:
        if task == "dependencies":
            install_dependencies(tools, Path(arguments[0]), Path(arguments[1]), arguments[2:])
        else:
            install_projects(tools, Path(arguments[0]))
    finally:
        # The cache's note of this folder's size is out of date.
        (tools / ".rlbench-size").unlink(missing_ok=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
