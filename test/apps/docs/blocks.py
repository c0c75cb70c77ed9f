"""The fenced blocks of the README and docs/, and what kind of example each is."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]

FENCE = re.compile(r"(?ms)^([ >]*)(`{3,}|~{3,}) *(\S*)[^\n]*\n(.*?)^\1\2[`~]* *$")
SHELL = r"(?m)^(\$ |(\w+=\S+ )*(\S*/)?(rlbench|git|cmake|sudo|pip|pytest) |(scripts|\.ci)/)"
SOURCE = r"(?m)^(#include|import |def |\[\[?\w+\]\]?$|jobs:|- uses:|[{\[]\s*[\"{]|\w+ = )"

# The first that fits: (kind, its languages, a pattern that is found in it).
KINDS = (
    ("protocol", ("", "text"), r"\A[←→] \{"),
    ("shell", ("sh", "bash", "zsh", "console"), ""),
    ("shell", ("", "text"), SHELL),
    (None, ("", "text"), SOURCE),
    ("output", ("", "text"), ""),
    ("configuration", ("toml",), ""),
    ("workflow", ("yaml",), r"(?m)^(jobs:|steps:|- (uses|run|name|if|id):)"),
    ("json", ("json",), ""),
    ("worker", ("cpp",), r"(?s)\A(?!.*workloads/).*rlbench::Benchmark"),
    ("library", ("cpp",), r"\b(rlbench|workloads|envs|collectors|replay|value|rlhf)(::|/)"),
    ("cmake", ("cmake",), ""),
)


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def kind(self):
        """None if nothing checks a block like this."""
        for kind, languages, pattern in KINDS:
            if self.language in languages and re.search(pattern, self.text):
                return kind
        return None

    @property
    def identifier(self):
        """A name in C++ and CMake that stays when the rest of the page changes."""
        return "example_" + hashlib.sha256(self.text.encode()).hexdigest()[:8]


def blocks_in(page, text):
    blocks = []
    for found in FENCE.finditer(text):
        margin, _, language, body = found.groups()
        lines = "".join(line[len(margin) :] + "\n" for line in body.splitlines())
        blocks.append(Block(page, text.count("\n", 0, found.start()) + 1, language, lines))
    return blocks


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCKS = [b for page in PAGES for b in blocks_in(str(page.relative_to(ROOT)), page.read_text())]


def of_kind(kind):
    return [block for block in BLOCKS if block.kind == kind]
