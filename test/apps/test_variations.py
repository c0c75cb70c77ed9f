"""Files as editors, shells and other programs save them again give the clean file's answer."""

import json
import re
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"
PREFIX = "window.BENCHMARK_DATA = "

CONFIG = """threshold = 2.5

[thresholds]
"^wide" = 30

[aliases]
"größe" = "size"

[[suite]]
name = "work"
kind = "command"
run = "true"
"""

OF_ANY_TEXT = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: f"\n \n{text}\n\n".encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
}
OF_JSON = OF_ANY_TEXT | {
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "minified": lambda text: json.dumps(json.loads(text), separators=(",", ":")).encode(),
    "sorted keys and tabs": lambda text: json.dumps(
        json.loads(text), sort_keys=True, indent="\t"
    ).encode(),
    "whole numbers with points": lambda text: json.dumps(
        json.loads(text, parse_int=float)
    ).encode(),
    "exponents": lambda text: re.sub(r"(: \d+),", r"\1E+0,", text).encode(),
    "unknown keys": lambda text: text.replace('"name"', '"more": [NaN, {}], "name"').encode(),
}
OF_TOML = OF_ANY_TEXT | {
    "comments": lambda text: text.replace("\n", " # a note\n").encode(),
    "indented": lambda text: text.replace("\n", "\n\t").encode(),
    "single quotes": lambda text: text.replace('"', "'").encode(),
    "no spaces": lambda text: text.replace(" = ", "=").encode(),
    "numbers as text": lambda text: re.sub(r"= ([\d.]+)", r'= "\1%"', text).encode(),
    "escapes": lambda text: text.replace("ö", "\\u00f6").encode(),
}


@pytest.mark.parametrize("fixture", ["formats/results-0.1.json", "google-benchmark.json"])
def test_results_give_the_same_rows(repo, fixture):
    text = (FIXTURES / fixture).read_text().replace("-NaN", "NaN")
    text = text.replace("test_a", "größe 🔬").replace("BM_sort", "größe 🔬")
    (repo.path / "a.json").write_bytes(text.encode())
    clean = repo.compare("--fail-on", "never", revisions=("a.json", "a.json"))
    assert "größe 🔬" in next(iter(clean))
    for name, vary in OF_JSON.items():
        file = repo.path / f"{name} (copy é).JSON"
        file.write_bytes(vary(text))
        assert file.read_bytes() != text.encode(), name
        rows = repo.compare("--fail-on", "never", revisions=("a.json", file), env={"LC_ALL": "C"})
        assert rows == clean, name
        assert repo.read("contender.json")["benchmarks"], name


def test_a_history_carries_on_the_same(repo):
    text = (FIXTURES / "formats/history-data.js").read_text()
    data = repo.path / "data.js"

    def add(content):
        data.write_bytes(content)
        flags = ("--dir", ".", "--name", "CPU Benchmark Results", "--commit", "a" * 40)
        printed = repo.rlbench("history", "add", FIXTURES / "formats/results-0.1.json", *flags)
        runs = json.loads(data.read_text().removeprefix(PREFIX))["entries"]["CPU Benchmark Results"]
        return printed.stdout, runs[:-1], runs[-1]["benches"]

    clean = add(text.encode())
    assert clean[1]
    for name in (*OF_ANY_TEXT, "cr", "powershell", "utf-32", "exponents"):
        assert add(OF_JSON[name](text)) == clean, name


def test_a_configuration_gives_the_same_verdicts_and_suites(repo):
    for file, rates in {
        "a.json": {"größe": 100, "wide": 100},
        "b.json": {"size": 96, "wide": 80},
    }.items():
        benchmarks = [{"fullname": name, "stats": {"ops": ops}} for name, ops in rates.items()]
        repo.write(file, json.dumps({"benchmarks": benchmarks}))
    repo.commit()
    for name, vary in ({"clean": str.encode} | OF_TOML).items():
        (repo.path / "rlbench.toml").write_bytes(vary(CONFIG))
        repo.compare(revisions=("a.json", "b.json"), status=1)
        assert repo.verdicts() == {"size": "regression", "wide": "ok"}, name
        assert repo.rlbench("list").stdout == "work\n", name
