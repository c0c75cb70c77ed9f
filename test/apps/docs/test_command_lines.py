"""The shell lines of the README and docs/.

Those of rlbench run in a scratch repository, which is given the benchmarks, tags, saved results and
output folders that they name. The others install or build, so they are only checked.
"""

import json
import os
import re
import shlex
import subprocess

import pytest
from blocks import ROOT, Block, of_kind

RLBENCH = re.compile(r"^((?:\w+=\S+ +)*|source <\()(?:\S*/)?rlbench ")
# A line with a placeholder, or an optional part.
SYNOPSIS = re.compile(r"\[|\w\|\w| (BASE|DIR|FILE|GOOD|REV|REGEX|A\.json)\b")
# It may fail here, but not for its words.
NEEDS_MORE = re.compile(
    r"rlbench comment (?!.*--dry-run)|--(push|comment-on|device cuda|\S*gpus|local)"
)
HASH = re.compile(r"\b[0-9a-f]{40}\b")
USAGE_ERROR = re.compile(r"--help'|has no (flag|choice|command)|did not expect|fault in rlbench")


def commands_of(block):
    """Without prompts, output, comments and explanations."""
    lines = re.sub(r" *\\\n *", " ", block.text).splitlines()
    if any(line.startswith("$ ") for line in lines):
        lines = [line[2:] for line in lines if line.startswith("$ ")]
    remark = r"(^|\s+)#.*" if block.language not in ("", "text") else r"\s{2,}.*"
    return [command for line in lines if (command := re.sub(remark, "", line))]


def make_history(repo, lines):
    """Four commits, of which the third is slower. Any version is the first."""
    words = [word for line in lines for word in shlex.split(line)]
    patterns = [words[i + 1] for i, word in enumerate(words) if word in ("-k", "--accept")]
    names = {"envs::test_simple", *(re.sub(r"[\\^$()]|\|.*|\.\*", "", each) for each in patterns)}
    commits = [repo.scripted(dict.fromkeys(names, time)) for time in (0.08, 0.08, 0.1, 0.1)]
    for version in set(re.findall(r"\bv\d+(?:\.\d+)*", " ".join(words))):
        repo.git("tag", version, commits[0])
    repo.git("update-ref", "refs/remotes/origin/main", commits[1])


def make_inputs(repo, line):
    """What the line reads, unless an earlier one wrote it."""
    _, command, *words = shlex.split(line[line.index("rlbench ") :])
    for word in words:
        if word.startswith(("-", ">", "|")):
            break
        if (repo.path / word).exists():
            continue
        if word.endswith(".json"):
            repo.rlbench("run", "--json", word, "--budget", "0.01")
        elif command in ("report", "comment"):
            repo.rlbench("compare", "HEAD", "--output", word, "--budget", "0.01", "--fail-on=never")


def check_synopsis(repo, line):
    path = re.match(r"(?: +[a-z]+(?![\w|]))*", line[line.index("rlbench ") + 7 :])[0].split()
    usage = repo.rlbench(*path, "--help").stdout
    assert re.search(rf"(?m)^(Usage: )?{' '.join(('rlbench', *path))} ", usage), line
    for word in re.findall(r"(?<=[ \[])--?[a-z][\w-]*|[a-z]+(?=\|)|(?<=\|)[a-z]+", line):
        assert re.search(rf"(?<![\w-]){word}(?![\w-])", usage), f"{word} in {line}"


def run(repo, line):
    # The first full hash stands for a fast commit, and any other for a slow one.
    line = HASH.sub("HEAD", HASH.sub("HEAD~2", line, count=1))
    make_inputs(repo, line)
    # The doctor would measure for 15 seconds.
    line = re.sub(r"rlbench doctor(?!.*--budget)", r"\g<0> --budget 0.2", line)
    script = 'rlbench() { "$RLBENCH" "$@"; }\n' + RLBENCH.sub(r"\1rlbench ", line)
    # The script for zsh is made, but not read by bash. Its status is lost, but not its errors.
    script = re.sub(r"source (?=<\(rlbench completion zsh)", "cat ", script)
    done = subprocess.run(
        ("bash", "-c", script),
        cwd=repo.path,
        env=repo.env | {"HOME": str(repo.path.parent)},
        capture_output=True,
        text=True,
    )
    assert not USAGE_ERROR.search(done.stderr), f"{line}\n{done.stderr}"
    if not NEEDS_MORE.search(line):
        assert done.returncode in (0, 1), f"{line}\n{done.stderr}"
        assert not re.search(r"(?m)^(error|bash): ", done.stderr), f"{line}\n{done.stderr}"


def check_other(line):
    """Its syntax, and that the scripts, presets and options that it names exist."""
    subprocess.run(("bash", "-n", "-c", line), check=True)
    for program in re.findall(r"(?<![\w/])(?:scripts|\.ci)/[\w/.-]+", line):
        assert os.access(ROOT / program, os.X_OK), line
    presets = json.loads((ROOT / "CMakePresets.json").read_text())["configurePresets"]
    for preset in re.findall(r"(?:--preset |RLBENCH_PRESET=)(\w+)", line):
        assert preset in [each["name"] for each in presets], line
    for option in re.findall(r"-D(RLBENCH_\w+)", line):
        assert f"({option} " in (ROOT / "CMakeLists.txt").read_text(), line


def check(repo, block, request):
    lines = commands_of(block)
    ours = [line for line in lines if RLBENCH.match(line)]
    runnable = [line for line in ours if not SYNOPSIS.search(line)]
    # Among synopses in plain text, a line without placeholders is one too.
    if runnable != ours and block.language in ("", "text"):
        runnable = []
    if runnable:
        make_history(repo, runnable)
    if any(map(NEEDS_MORE.search, runnable)):
        request.getfixturevalue("github")
    for line in lines:
        if line in runnable:
            run(repo, line)
        elif line in ours:
            check_synopsis(repo, line)
        else:
            check_other(line)


@pytest.mark.parametrize("block", of_kind("shell"), ids=str)
def test_the_lines_run_or_name_what_exists(repo, block, request):
    check(repo, block, request)


@pytest.mark.parametrize(
    "line",
    [
        "rlbench compare main --treshold 3",
        "scripts/rlbench compare no-such-branch",
        "rlbench compare main --device cuda --fake-gpu",
        "source <(rlbench completion fish)",
        "rlbench report DIR... [--fromat table]",
        "rlbench reprot DIR...",
        "scripts/tset",
        "cmake --preset fast",
    ],
)
def test_a_wrong_line_is_caught(repo, line, request):
    with pytest.raises(AssertionError):
        check(repo, Block("page", 1, "sh", line), request)
