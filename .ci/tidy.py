"""Runs clang-tidy in parallel, skipping each file that passed before and whose inputs are the same.

The inputs are the file, all that it includes, its flags, the .clang-tidy files above it and the
tool's version. Paths are recorded relative to the build's entry, so a new clone finds the passes.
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


def commands_by_source(build: Path) -> dict[str, list[str]]:
    """Gives each source of a unity build its unit's flags, so that it is checked on its own."""
    commands = {}
    for unit in json.loads((build / "compile_commands.json").read_text()):
        file, words = Path(unit["file"]), shlex.split(unit["command"])
        sources = [str(file)]
        if file.parent.name == "Unity":
            names = re.findall(r'#include "(.*)"', file.read_text())
            folders = [file.parent, *(Path(word[2:]) for word in words if word.startswith("-I"))]
            paths = (os.path.normpath(folder / name) for name in names for folder in folders)
            sources = [path for path in paths if Path(path).is_file()]
        for source in sources:
            commands[source] = [source if word == str(file) else word for word in words]
    return commands


@dataclass(frozen=True)
class Tidy:
    program: str
    version: str
    entry: Path  # Holds src, which leads to the checkout, and build.
    cache: Path
    database: Path  # The folder of a compile_commands.json that holds `commands`.
    commands: dict[str, list[str]]

    def included_files(self, command: list[str]) -> list[Path]:
        output = command.index("-o")
        rule = output_of(*command[:output], *command[output + 2 :], "-M", cwd=self.entry / "build")
        words = re.findall(r"(?:\\ |[^\s\\])+", rule.partition(": ")[2])
        return [self.entry / "build" / word.replace("\\ ", " ") for word in words]

    def record_for(self, source: Path, command: list[str]) -> Path:
        folders = [folder for folder in source.parents if folder.is_relative_to(self.entry)]
        key = [
            self.version,
            content_hash(Path(__file__)),
            content_hash(source),
            *(content_hash(folder / ".clang-tidy") for folder in folders),
            *(word.replace(str(self.entry), "") for word in command),
        ]
        return self.cache / hashlib.sha256(json.dumps(key).encode()).hexdigest()

    def passed_before(self, record: Path) -> bool:
        try:
            inputs = json.loads(record.read_text())
        except (OSError, ValueError):
            return False
        return all(content_hash(self.entry / name) == digest for name, digest in inputs.items())

    def run(self, source: Path, compiler: str) -> bool:
        own_headers = f"-idirafter{Path(self.program).parents[1]}/include"
        extra = [f"--extra-arg={flag}" for flag in (*toolchain_flags(compiler), own_headers)]
        result = subprocess.run(
            [self.program, "--quiet", "-p", str(self.database), *extra, str(source)],
            check=False,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if result.returncode != 0:
            print(result.stdout.replace(f"{self.entry}/src/", ""), flush=True)
        return result.returncode == 0

    def check(self, name: str) -> str:
        source = self.entry / "src" / name
        command = self.commands.get(str(source))
        if command is None:
            # CMake does not build it. clang-tidy borrows a neighbour's flags, so nothing is kept.
            return "passed" if self.run(source, next(iter(self.commands.values()))[0]) else "failed"
        record = self.record_for(source, command)
        if self.passed_before(record):
            return "unchanged"
        try:
            inputs = {
                str(file).removeprefix(f"{self.entry}/"): content_hash(file)
                for file in self.included_files(command)
            }
        except subprocess.CalledProcessError:
            return "failed"
        if not self.run(source, command[0]):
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
    commands = commands_by_source(build)
    database = build / "clang-tidy"
    database.mkdir(exist_ok=True)
    units = [
        {"directory": str(build), "file": source, "arguments": words}
        for source, words in commands.items()
    ]
    (database / "compile_commands.json").write_text(json.dumps(units))
    tidy = Tidy(
        program=options.program,
        # Less the line that names this machine's processor.
        version=re.sub(r".*Host CPU.*", "", output_of(options.program, "--version")),
        entry=options.entry,
        cache=options.cache,
        database=database,
        commands=commands,
    )
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(tidy.check, options.files))
    counts = (f"{outcomes.count(word)} {word}" for word in ("unchanged", "passed", "failed"))
    print(f"clang-tidy: {', '.join(counts)}")
    return int("failed" in outcomes)


if __name__ == "__main__":
    sys.exit(main())
