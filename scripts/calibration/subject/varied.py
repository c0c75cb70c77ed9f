"""Twenty different benchmarks. Each call repeats a piece of work as often as knobs.py says."""

import base64
import bisect
import collections
import copy
import csv
import decimal
import difflib
import fractions
import hashlib
import heapq
import io
import json
import pickle
import random
import re
import statistics
import textwrap
import urllib.parse
import zlib
from collections.abc import Callable
from importlib import import_module
from typing import Any

import pytest

# It also holds head's unrelated edit, which comes before all the data below.
REPEATS: list[int] = import_module("knobs").REPEATS

_chance = random.Random(1)
NUMBERS = [_chance.random() for _ in range(2000)]
ORDERED = sorted(NUMBERS)
WORDS = ["".join(_chance.choices("abcdefghij", k=_chance.randrange(2, 9))) for _ in range(400)]
TEXT = " ".join(WORDS)
ROWS = [{"id": n, "word": word, "value": NUMBERS[n]} for n, word in enumerate(WORDS[:40])]
DOCUMENT = json.dumps(ROWS)
TABLE = "\n".join(f"{row['id']},{row['word']},{row['value']}" for row in ROWS)

PIECES: dict[str, Callable[[], object]] = {
    "arithmetic": lambda: sum(n * n % 7 for n in range(300)),
    "base64": lambda: base64.b64decode(base64.b64encode(TEXT.encode())),
    "bisect": lambda: [bisect.bisect(ORDERED, number) for number in NUMBERS[:30]],
    "counter": lambda: collections.Counter(WORDS).most_common(5),
    "csv": lambda: list(csv.reader(io.StringIO(TABLE))),
    "decimal": lambda: decimal.Decimal(2).sqrt(),
    "deepcopy": lambda: copy.deepcopy(ROWS[:10]),
    "difflib": lambda: difflib.SequenceMatcher(None, TEXT[:60], TEXT[20:80]).ratio(),
    "fractions": lambda: sum(fractions.Fraction(1, n) for n in range(1, 8)),
    "heap": lambda: heapq.nsmallest(10, NUMBERS[:500]),
    "json_dumps": lambda: json.dumps(ROWS),
    "json_loads": lambda: json.loads(DOCUMENT),
    "pickle": lambda: pickle.loads(pickle.dumps(ROWS)),
    "quote": lambda: urllib.parse.quote(TEXT[:200]),
    "regex": lambda: re.findall(r"\b[a-e]\w+j\b", TEXT),
    "sha256": lambda: hashlib.sha256(TEXT.encode()).digest(),
    "sort": lambda: sorted(NUMBERS),
    "statistics": lambda: statistics.fmean(NUMBERS),
    "wrap": lambda: textwrap.wrap(TEXT[:400], 40),
    "zlib": lambda: zlib.compress(TEXT.encode()),
}


def _repeat(piece: Callable[[], object], count: int) -> None:
    for _ in range(count):
        piece()


@pytest.mark.parametrize("number", range(len(PIECES)), ids=[f"{n:02}" for n in range(len(PIECES))])
def test_piece(benchmark: Any, number: int) -> None:
    benchmark(_repeat, list(PIECES.values())[number], REPEATS[number])
