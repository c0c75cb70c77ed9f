"""Runs clang-tidy in parallel, skipping each file that passed before and whose inputs are the same.

A folder's sources are checked together, since most of the time goes to their headers.
The inputs are the file, all that it includes, its flags, .clang-tidy and the tool's version.
Paths are recorded relative to the build's entry, so a new clone finds the passes.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@functools.cache
def content_hash(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else "absent"


def output_of(*command: str, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def toolchain_flags(compiler: str) -> list[str]:
    """What makes clang read the same standard library and system headers as conda's GCC."""
    prefix = Path(compiler).parent.parent
    return [
        f"--gcc-toolchain={prefix}",
        f"--target={output_of(compiler, '-dumpmachine').strip()}",
        f"--sysroot={output_of(compiler, '-print-sysroot').strip()}",
        f"-isystem{prefix}/include",
    ]


@dataclass(frozen=True)
class Unit:
    """A file to check. It is a source, or holds the text of several, each from its first line."""

    file: Path
    command: list[str]
    first_lines: dict[Path, int]

    def with_real_places(self, output: str) -> str:
        def place(found: re.Match[str]) -> str:
            line = int(found[1])
            start, source = max((n, path) for path, n in self.first_lines.items() if n <= line)
            return f"{source}:{line - start + 1}"

        return re.sub(rf"{re.escape(str(self.file))}:(\d+)", place, output)


def join(sources: list[Path], file: Path) -> dict[Path, int]:
    """Copies the sources into `file`. Some checks would pass over them if they were included."""
    lines: list[str] = []
    first_lines = {}
    for source in sources:
        first_lines[source] = len(lines) + 1
        earlier = {line for line in lines if line.startswith("#include")}
        lines += ["" if line in earlier else line for line in source.read_text().split("\n")]
    file.write_text("\n".join(lines))
    return first_lines


def units_in(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file, words = Path(entry["file"]), shlex.split(entry["command"])
        if file.parent.name != "Unity":
            units.append(Unit(file, words, {file: 1}))
            continue
        names = re.findall(r'#include "(.*)"', file.read_text())
        folders = [file.parent, *(Path(word[2:]) for word in words if word.startswith("-I"))]
        paths = (Path(os.path.normpath(folder / name)) for name in names for folder in folders)
        by_folder: dict[Path, list[Path]] = {}
        for path in dict.fromkeys(paths):
            if path.is_file():
                by_folder.setdefault(path.parent, []).append(path)
        for folder, sources in by_folder.items():
            joined = file.with_suffix(f".{folder.parent.name}.{folder.name}.cpp")
            command = [str(joined) if word == str(file) else word for word in words]
            units.append(Unit(joined, command, join(sources, joined)))
    return units


@dataclass(frozen=True)
class Tidy:
    program: str
    version: str
    entry: Path  # Holds src, which leads to the checkout, and build.
    cache: Path
    database: Path  # The folder of a compile_commands.json that holds the units' commands.
    compiler: str

    def included_files(self, command: list[str]) -> list[Path]:
        output = command.index("-o")
        rule = output_of(*command[:output], *command[output + 2 :], "-M", cwd=self.entry / "build")
        words = re.findall(r"(?:\\ |[^\s\\])+", rule.partition(": ")[2])
        return [self.entry / "build" / word.replace("\\ ", " ") for word in words]

    def record_for(self, unit: Unit) -> Path:
        key = [
            self.version,
            content_hash(Path(__file__)),
            content_hash(unit.file),
            content_hash(self.entry / "src/.clang-tidy"),
            *(word.replace(str(self.entry), "") for word in unit.command),
        ]
        return self.cache / hashlib.sha256(json.dumps(key).encode()).hexdigest()

    def passed_before(self, record: Path) -> bool:
        try:
            inputs = json.loads(record.read_text())
        except (OSError, ValueError):
            return False
        return all(content_hash(self.entry / name) == digest for name, digest in inputs.items())

    def run(self, unit: Unit) -> bool:
        own_headers = f"-idirafter{Path(self.program).parents[1]}/include"
        extra = [f"--extra-arg={flag}" for flag in (*toolchain_flags(self.compiler), own_headers)]
        # The build's own compiler reports these, and clang would for rapidcheck's headers too.
        extra.append("--extra-arg=-Wno-deprecated-declarations")
        extra.append(f"--config-file={self.entry}/src/.clang-tidy")
        result = subprocess.run(
            [self.program, "--quiet", "-p", str(self.database), *extra, str(unit.file)],
            check=False,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if result.returncode != 0:
            print(
                unit.with_real_places(result.stdout).replace(f"{self.entry}/src/", ""), flush=True
            )
        return result.returncode == 0

    def check(self, unit: Unit) -> str:
        if not unit.command:
            # CMake does not build it. clang-tidy borrows a neighbour's flags, so nothing is kept.
            return "passed" if self.run(unit) else "failed"
        record = self.record_for(unit)
        if self.passed_before(record):
            return "unchanged"
        try:
            inputs = {
                str(file).removeprefix(f"{self.entry}/"): content_hash(file)
                for file in self.included_files(unit.command)
            }
        except subprocess.CalledProcessError:
            return "failed"
        if not self.run(unit):
            return "failed"
        record.write_text(json.dumps(inputs))
        return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True)
    parser.add_argument("--entry", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("files", nargs="+", help="relative to the checkout")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    build = options.entry / "build"
    units = units_in(build)
    database = build / "clang-tidy"
    database.mkdir(exist_ok=True)
    commands = [
        {"directory": str(build), "file": str(unit.file), "arguments": unit.command}
        for unit in units
    ]
    (database / "compile_commands.json").write_text(json.dumps(commands))
    by_source = {source: unit for unit in units for source in unit.first_lines}
    sources = (options.entry / "src" / name for name in options.files)
    wanted = (by_source.get(source, Unit(source, [], {source: 1})) for source in sources)
    tidy = Tidy(
        program=options.program,
        # Less the line that names this machine's processor.
        version=re.sub(r".*Host CPU.*", "", output_of(options.program, "--version")),
        entry=options.entry,
        cache=options.cache,
        database=database,
        compiler=units[0].command[0],
    )
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(tidy.check, {unit.file: unit for unit in wanted}.values()))
    counts = (f"{outcomes.count(word)} {word}" for word in ("unchanged", "passed", "failed"))
    print(f"clang-tidy: {', '.join(counts)}")
    return int("failed" in outcomes)


if __name__ == "__main__":
    sys.exit(main())
