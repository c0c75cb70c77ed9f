"""The other examples of the README and docs/, each given to what would read it."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest
from blocks import BLOCKS, FENCE, PAGES, ROOT, Block, blocks_in, of_kind

BIN = Path(os.environ["RLBENCH_BIN_DIR"])
WORKER = BIN / "docs" / of_kind("worker")[0].identifier

# The project that the examples of rlbench.toml are about. Its worker is compiled already.
PROJECT = {
    "CMakeLists.txt": f"""cmake_minimum_required(VERSION 3.28)
        project(example NONE)
        add_custom_target(link ALL ${{CMAKE_COMMAND}} -E copy "{WORKER}" worker)""",
    "work.c": "int main(void) { return 0; }\n",
    "bench/work.py": "",
    "benchmarks/test_sum.py": "def test_sum(benchmark):\n    benchmark(sum, range(100))\n",
}
# A suite with these needs packages, or tools that the tests lack.
NOT_WHOLE = re.compile(
    r"(environment|share|install|models|envs) *=|\b(make|go test)\b|google-benchmark"
)


def each(kind, *own):
    """The docs' blocks of that kind. `own` texts keep a check working while the docs have none."""
    blocks = of_kind(kind) or [Block("own", 1, "", text) for text in own]
    return pytest.mark.parametrize("block", blocks, ids=str)


def compare_briefly(repo):
    """The first pairs of the work tree against itself. No verdict is asked of so few."""
    repo.commit()
    rows = repo.compare("--budget", "0.3", "--fail-on", "never", revisions=("HEAD",))
    assert any(row["pairs"] for row in rows.values()), repo.printed
    assert "failed" not in repo.verdicts().values(), repo.printed


def test_every_block_is_checked_or_is_plainly_output():
    unchecked = [str(block) for block in BLOCKS if not block.kind]
    assert unchecked == [], "give it a language, or a kind in blocks.py and a test"
    fences = sum(len(re.findall(r"(?m)^[ >]*(```|~~~)", page.read_text())) for page in PAGES)
    assert fences == 2 * len(BLOCKS)


@pytest.mark.parametrize(
    ("markdown", "kind"),
    [
        ("```\nFailed: 1 regression\n```", "output"),
        ("- a list\n\n  ~~~\n  rlbench list\n  ~~~", "shell"),
        ("> ```toml\n> threshold = 5\n> ```", "configuration"),
        ('```text\n[[suite]]\nname = "a"\n```', None),
        ("```rust\nfn main() {}\n```", None),
    ],
)
def test_an_example_cannot_pass_for_output(markdown, kind):
    assert [block.kind for block in blocks_in("page", markdown)] == [kind]


def test_every_link_leads_to_a_file_and_a_heading():
    for page in (*PAGES, ROOT / "CONTRIBUTING.md"):
        prose = FENCE.sub("", page.read_text())
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
                anchors = [
                    re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
                ]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"


def completed(text):
    """A whole file, from settings without a suite or from some keys of a suite."""
    given = tomllib.loads(text)
    suite = {"name": "a", "kind": "command", "run": "true"}
    rest = "".join(f'{key} = "{value}"\n' for key, value in suite.items() if key not in given)
    if given.keys() & {*suite, "build", "slice", "benchmarks"}:
        return f"[[suite]]\n{rest}{text}"
    return text if "suite" in given else f"{text}[[suite]]\n{rest}"


@each("configuration")
def test_a_configuration_is_read_and_if_whole_is_compared(repo, block):
    if "suite" in tomllib.loads(block.text) and not NOT_WHOLE.search(block.text):
        for name, text in (PROJECT | {"rlbench.toml": block.text}).items():
            repo.write(name, text)
        repo.env["CMAKE_GENERATOR"] = "Ninja"
        compare_briefly(repo)
        return
    repo.scripted({"a": 0.1})
    repo.rlbench("run", "--json", "a.json", "--budget", "0.01")
    # Saved results are judged by the thresholds of the work tree's copy, which is read whole.
    repo.write("rlbench.toml", completed(block.text))
    repo.compare(revisions=("a.json", "a.json"))
    repo.write("rlbench.toml", completed(block.text) + "misspelt = []\n")
    assert "misspelt" in repo.rlbench("compare", "a.json", "a.json", status=2).stderr


@each("worker")
def test_a_benchmark_for_the_harness_is_compared(repo, block):
    repo.suite("native", shlex.quote(str(BIN / "docs" / block.identifier)))
    compare_briefly(repo)


@each("library")
def test_code_that_uses_the_libraries_was_compiled_and_linked(block):
    if "RLBENCH_WORKLOADS:BOOL=OFF" in (BIN.parent / "CMakeCache.txt").read_text():
        pytest.skip("this build has no workloads")
    assert block.identifier in subprocess.check_output(BIN / "docs/example_libraries", text=True)


@each("cmake")
def test_a_cmake_project_configures_with_rlbench_installed_or_fetched(block, tmp_path):
    text = block.text
    if "add_executable" not in text:
        text = f"add_executable(worker worker.cpp)\n{text}"
    if "project(" not in text:
        text = f"cmake_minimum_required(VERSION 3.28)\nproject(example CXX)\n{text}"
    (tmp_path / "CMakeLists.txt").write_text(text)
    for source in re.findall(r"\w+\.cpp", text):
        (tmp_path / source).touch()
    if "find_package(rlbench" in text:
        for component in {"harness", *re.findall("workloads", text)}:
            what = (BIN.parent, "--component", component, "--prefix", tmp_path / "usr")
            subprocess.run(("cmake", "--install", *what), check=True)
    places = (
        f"-DCMAKE_PREFIX_PATH={tmp_path / 'usr'}",
        f"-DFETCHCONTENT_SOURCE_DIR_RLBENCH={ROOT}",
        "-DFETCHCONTENT_FULLY_DISCONNECTED=ON",
    )
    subprocess.run(("cmake", "-GNinja", "-S", tmp_path, "-B", tmp_path / "b", *places), check=True)


@each("workflow")
def test_a_workflow_passes_actionlint_with_the_real_action(repo, block):
    """test_workflows.py runs the whole ones."""
    text = block.text.removeprefix("steps:\n")
    if not re.search(r"(?m)^jobs:", text):
        start = "on: pull_request\njobs:\n  job:\n    runs-on: ubuntu-latest\n    steps:\n"
        text = start + textwrap.indent(text, " " * 6)
    repo.write(".github/action.yml", (ROOT / "action.yml").read_text())
    repo.write(".github/workflows/example.yml", re.sub(r"OWNER/rlbench@\S+", "./.github", text))
    command = (ROOT / "scripts/environment", ROOT / "test/environment-actionlint.yml", "actionlint")
    # The labels of self-hosted runners are the reader's own.
    ignored = ("-ignore", "label .* is unknown")
    subprocess.run((*command, *ignored), cwd=repo.path, check=True)


def keys_in(value):
    if isinstance(value, dict):
        return {*value, *keys_in(list(value.values()))}
    return {key for item in value for key in keys_in(item)} if isinstance(value, list) else set()


@each("json", '"memory": {"verdict": "ok", "base_peak_bytes": 1}')
def test_json_is_read_as_a_comparison_or_as_a_part_of_one(repo, block):
    value = json.loads(f"{{{block.text}}}" if block.text.startswith('"') else block.text)
    stored = (ROOT / "test/fixtures/formats").glob("*.json")
    assert keys_in(value) <= keys_in([json.loads(file.read_text()) for file in stored])
    if "schema" not in value:
        row = {"fullname": "a", "verdict": "ok"} | value
        value = {"schema": 1, "threshold_pct": 5, "benchmarks": [row]}
    repo.write("out/comparison.json", json.dumps(value))
    assert value["benchmarks"][0]["fullname"] in repo.rlbench("report", "out").stdout


def messages(block, arrow):
    return [json.loads(line[1:]) for line in block.text.splitlines() if line.startswith(arrow)]


REPEATER = """
import json, os, socket, sys
answers = {answer["type"]: answer for answer in json.loads(sys.argv[1])}
answers.setdefault("benchmarks", {"type": "benchmarks", "benchmarks": [{"fullname": "a"}]})
channel = socket.socket(fileno=int(os.environ["RLBENCH_PROTOCOL_FD"])).makefile("rw")
print(json.dumps(answers["hello"]), file=channel, flush=True)
kinds = {"list": "benchmarks", "setup": "ready", "prepare": "prepared", "round": "result"}
for request in map(json.loads, channel):
    print(json.dumps(answers[kinds[request["type"]]]), file=channel, flush=True)
"""


@each("protocol")
def test_the_driver_takes_the_answers_of_a_dialogue(repo, block):
    answers = messages(block, "←")
    repo.suite("native", shlex.join((sys.executable, "-S", "-c", REPEATER, json.dumps(answers))))
    repo.commit()
    (row,) = repo.compare(revisions=("HEAD",)).values()
    assert row["verdict"] == "ok"
    assert row["head_items"] == next(a for a in answers if a["type"] == "ready").get("items")


@each("protocol")
def test_the_harness_takes_the_requests_of_a_dialogue(block):
    def talk(requests):
        ours, theirs = socket.socketpair()
        env = os.environ | {"RLBENCH_PROTOCOL_FD": str(theirs.fileno())}
        with ours:
            with theirs:
                ours.sendall("".join(json.dumps(each) + "\n" for each in requests).encode())
                ours.shutdown(socket.SHUT_WR)
                subprocess.run(WORKER, env=env, pass_fds=[theirs.fileno()], check=True)
            return [json.loads(line) for line in ours.makefile()]

    name = {"fullname": talk([{"type": "list", "protocol": 1}])[1]["benchmarks"][0]["fullname"]}
    answers = talk([each | name if "fullname" in each else each for each in messages(block, "→")])
    for real, shown in zip(answers, messages(block, "←"), strict=True):
        assert real["type"] == shown["type"]
        assert set(shown) <= set(real)
