"""`rlbench init`, and that what it writes works."""

import json
import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest
from actions_runner import Runner
from git_server import FAST, slow_topic
from readers import load_yaml
from sources import installed
from test_revisions import fingerprint

WORKFLOW = ".github/workflows/rlbench.yml"
HOSTILE = '-it\'s "$(touch ran)" ${{ github.token }}: #é'
PYTEST = "def test_sum(\n    tmp_path, benchmark\n):\n    benchmark(sum, range(9))\n"
GOOGLE = """#include <benchmark/benchmark.h>
static void idle(benchmark::State& state) { for (auto _ : state) benchmark::ClobberMemory(); }
BENCHMARK(idle);
"""


def write(repo, files):
    for name, text in files.items():
        (repo.path / name).parent.mkdir(parents=True, exist_ok=True)
        repo.write(name, text)


def init(repo, *flags, **options):
    """Returns the suites, once the workflow has passed the linters."""
    repo.printed = repo.rlbench("init", *flags, **options).stdout
    tools = installed(".ci/environment.yml") / "bin"
    lint = (tools / "actionlint", "-shellcheck", tools / "shellcheck", WORKFLOW)
    subprocess.run(lint, cwd=repo.path, check=True)
    return tomllib.loads((repo.path / "rlbench.toml").read_text()).get("suite", [])


def steps(repo):
    return load_yaml((repo.path / WORKFLOW).read_text())["jobs"]["compare"]["steps"]


def test_an_unknown_project_gets_a_template_that_works_once_uncommented(repo):
    write(repo, {"work.c": "int main(void) {}", "src/test_a.py": "def test_a(benchmarks): pass"})
    assert init(repo, cwd="src") == []
    assert "uncomment" in repo.printed
    assert "replace OWNER/rlbench@main" in repo.printed
    start, suite = (repo.path / "rlbench.toml").read_text().split("# [[suite]]")
    repo.write("rlbench.toml", f"{start}[[suite]]{suite.replace('# ', '')}")
    assert "work" in repo.rlbench("run", "--budget=0.1").stdout


def test_the_workflow_gates_a_pull_request_and_comments(repo, github, server, tmp_path):
    init(repo)
    workflow = (repo.path / WORKFLOW).read_text()
    slow_topic(repo)
    runner = Runner(tmp_path / "runner", github, repo.env)
    (job,) = runner.run(workflow, "pull_request", *server.pull_request())
    assert job.failed, job.log
    assert github.bodies()[0].startswith("### Failed: 1 regression\n")


def test_an_unrelated_label_repeats_the_verdict_without_measuring(repo, github, server, tmp_path):
    init(repo)
    workflow = (repo.path / WORKFLOW).read_text()
    slow_topic(repo)
    runner = Runner(tmp_path / "runner", github, repo.env)
    event, merge = server.pull_request()

    def label(name, present):
        """Returns whether the job failed, and whether it measured."""
        pull = event["pull_request"] | {"labels": [{"name": each} for each in present]}
        labelled = event | {"label": {"name": name}, "pull_request": pull}
        (job,) = runner.run(workflow, "pull_request", labelled, merge)
        assert job.summary.startswith("### Failed" if job.failed else "### Passed"), job.log
        assert job.outputs["regressions"] == "1"
        assert list(runner.artifacts(runner.run_id).glob("*/comparison.json"))
        return job.failed, "Measuring" in job.log

    assert label("docs", ["docs"]) == (True, True)
    assert label("bug", ["docs", "bug"]) == (True, False)
    # The run for the accepting label was dropped from the queue, or has not ended.
    assert label("bug", ["accept-slowdown", "bug"]) == (False, True)
    assert label("docs", ["accept-slowdown", "docs"]) == (False, False)
    assert label("accept-slowdown", []) == (True, True)
    runner.attempt = 2
    assert label("bug", ["bug"]) == (True, True)


def test_a_push_to_the_default_branch_builds_the_base_of_pull_requests(
    repo, github, server, tmp_path
):
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    init(repo)
    repo.git("symbolic-ref", "--delete", "refs/remotes/origin/HEAD")
    workflow = (repo.path / WORKFLOW).read_text()
    assert load_yaml(workflow)["on"]["push"] == {"branches": ["trunk"]}
    commit = repo.scripted({"a": FAST})
    server.publish()
    runner = Runner(tmp_path / "runner", github, repo.env)
    (job,) = runner.run(workflow, "push", {}, commit)
    assert not job.failed, job.log
    assert "Measuring" not in job.log
    repo.git("switch", "--quiet", "--create", "topic")
    repo.scripted({"a": FAST, "b": FAST})
    (job,) = runner.run(workflow, "pull_request", *server.pull_request())
    assert re.search(r"Building base.*cached", job.log)


def test_the_check_names_a_failure_and_passes_with_the_line_that_it_offers(repo):
    broken = "def test_more(benchmark): benchmark(__import__, 'absent.part')\n"
    write(repo, {"bench/test_a.py": PYTEST + broken, "bench/test_b.py": "def test(benchmark) oops"})
    said = repo.rlbench("init", "--check", status=1).stdout
    assert "1 benchmark ran." in said
    assert "bench/test_a.py::test_more failed" in said
    assert 'install = "absent"' in said
    config = repo.path / "rlbench.toml"
    config.write_text(re.search(r"exclude = .*\n", said)[0] + config.read_text())
    assert "Nothing here would fail" in repo.rlbench("init", "--check").stdout
    repo.commit()
    assert "2 excluded" in repo.rlbench("compare", "HEAD", "--threshold=50").stdout


def test_the_check_goes_on_after_a_suite_that_cannot_be_built_or_lacks_its_data(repo):
    suites = {"broken": "build = 'false'\nrun = 'true'", "reads": "run = 'cat data/a'"}
    suites["fine"] = "run = 'cat .gitignore'"
    tables = (f"[[suite]]\nname = '{k}'\nkind = 'command'\n{v}\n" for k, v in suites.items())
    write(repo, {"rlbench.toml": "".join(tables), ".gitignore": "data", "data/a": ""})
    said = repo.rlbench("init", "--check", status=1).stdout
    assert "1 benchmark ran." in said
    assert "2 problems" in said
    assert 'share = ["data"]' in said


def test_the_check_fails_when_there_is_nothing_to_run(repo):
    assert "no benchmark ran" in repo.rlbench("init", "--check", status=1).stdout


def test_a_second_init_prints_the_suite_that_the_kept_file_lacks(repo):
    init(repo)
    write(repo, {"bench/test_a.py": PYTEST})
    assert init(repo) == []
    with (repo.path / "rlbench.toml").open("a") as file:
        file.write(re.search(r"(?s)\[\[suite\]\]\n.*?\n\n", repo.printed)[0])
    assert [suite["kind"] for suite in init(repo)] == ["pytest"]
    assert "lacks" not in repo.printed


def test_found_paths_stay_text_in_the_configuration_and_out_of_the_workflow(repo):
    home = f"{HOSTILE}/benchmarks"
    write(repo, {f"{home}/a/test_a.py": PYTEST, f"{home}/requirements.txt": "", "setup.py": ""})
    write(repo, {"test/test_b.py": PYTEST, "test/test_\n.py": PYTEST, "vendor/test_c.py": PYTEST})
    (suite,) = init(repo, "--action", "some/fork@v1")
    assert suite["benchmarks"] == [home]
    assert shlex.split(suite["run"]) == ["pytest", f"./{home}"]
    assert "not printable text: 1" in repo.printed
    assert steps(repo)[-1]["uses"] == "some/fork@v1"
    assert all("run" not in step for step in steps(repo))
    assert shlex.split(suite["install"])[:3] == [".", "-r", f"./{home}/requirements.txt"]


def test_a_pytest_project_is_listed(repo):
    write(repo, {"perf/bench_sum.py": PYTEST, "test_plain.py": "def test_plain(): pass"})
    (suite,) = init(repo)
    assert suite["benchmarks"] == ["perf"]
    assert repo.rlbench("list").stdout == "perf/bench_sum.py::test_sum\n"


def test_a_google_benchmark_project_behind_an_option_is_built_and_listed(repo):
    top = """cmake_minimum_required(VERSION 3.20)
project(demo CXX)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/elsewhere)
option(DEMO_BENCHMARKS "Build them" OFF)
option(DEMO_SKIP_BENCHMARKS "" OFF)
option(WORKBENCH "" OFF)
if(DEMO_BENCHMARKS AND NOT DEMO_SKIP_BENCHMARKS AND NOT WORKBENCH)
  if(BUILD_TESTING)
    add_subdirectory(bench)
  endif()
endif()
"""
    inner = """find_package(benchmark REQUIRED)
file(GLOB sources *.cc)
add_executable(${PROJECT_NAME}_bench ${sources})
target_link_libraries(${PROJECT_NAME}_bench PRIVATE benchmark::benchmark_main)
"""
    write(repo, {"CMakeLists.txt": top, "bench/CMakeLists.txt": inner, "bench/a.cc": GOOGLE})
    write(repo, {"copy/include/benchmark/benchmark.h": "", "copy/test/own.cc": GOOGLE})
    library = installed("test/apps/google_benchmark/environment.yml")
    repo.env["CMAKE_PREFIX_PATH"] = str(library)
    (suite,) = init(repo)
    assert (suite["name"], suite["benchmarks"]) == ("demo_bench", ["bench"])
    assert "libbenchmark-dev" in steps(repo)[1]["run"]
    assert "own.cc" not in repo.printed
    assert repo.rlbench("list").stdout.endswith("idle\n")


def test_a_project_that_cmake_cannot_configure_gets_a_note_with_the_cause(repo):
    top = "project(demo NONE)\nfind_package(absent REQUIRED)\nadd_executable(${name} a.cc)"
    write(repo, {"CMakeLists.txt": top, "a.cc": GOOGLE})
    assert init(repo) == []
    assert re.search(r"(?s)a.cc includes benchmark/benchmark.h.*absent", repo.printed)


def test_two_programs_may_give_their_benchmarks_the_same_name(repo):
    project = """cmake_minimum_required(VERSION 3.20)
project(demo CXX)
find_package(benchmark REQUIRED)
add_executable(small small.cc)
add_executable(large large.cc)
target_link_libraries(small benchmark::benchmark_main)
target_link_libraries(large benchmark::benchmark_main)
"""
    write(repo, {"CMakeLists.txt": project, "small.cc": GOOGLE, "large.cc": GOOGLE})
    small, large = init(repo)
    assert small["build"] == large["build"]
    repo.env["CMAKE_PREFIX_PATH"] = str(installed("test/apps/google_benchmark/environment.yml"))
    repo.rlbench("run", "--json", "run.json")
    measured = json.loads((repo.path / "run.json").read_text())["benchmarks"]
    assert [each["fullname"] for each in measured] == ["small::idle", "large::idle"]

    config = repo.path / "rlbench.toml"
    config.write_text(config.read_text().replace("prefix =", "# prefix ="))
    assert "give one of those a `prefix`" in repo.rlbench("list", status=2).stderr


def test_a_harness_project_in_a_folder_of_its_own_is_built_and_run(repo):
    # The program is a copy of one that is built already, since the harness takes long to compile.
    worker = Path(os.environ["RLBENCH_BIN_DIR"]) / "example_worker"
    inner = f"""add_executable(worker main.cpp)
add_custom_command(TARGET worker POST_BUILD COMMAND cp "{worker}" worker)
"""
    top = 'cmake_minimum_required(VERSION 3.20)\nproject(a CXX)\nadd_subdirectory("it\'s here")'
    source = "#if 0\n#include <rlbench/harness.hpp>\n#endif\nint main() {}\n"
    write(repo, {"-a b/CMakeLists.txt": top, "-a b/it's here/CMakeLists.txt": inner})
    write(repo, {"-a b/it's here/main.cpp": source, "stray.cpp": source})
    (suite,) = init(repo)
    assert (suite["kind"], suite["benchmarks"]) == ("native", ["-a b/it's here/main.cpp"])
    assert "stray.cpp includes rlbench/harness.hpp" in repo.printed
    assert "::" in repo.rlbench("list").stdout


@pytest.mark.parametrize(
    "workflow", [{WORKFLOW: "mine"}, {".github/workflows/a.yaml": "- uses: a/rlbench@v1"}]
)
def test_nothing_is_overwritten_not_even_through_a_link(repo, workflow):
    write(repo, workflow)
    (repo.path / "rlbench.toml").symlink_to("absent")
    before = fingerprint(repo.path)
    assert repo.rlbench("init").stdout.count("Kept") == 2
    assert fingerprint(repo.path) == before


@pytest.mark.parametrize("action", ["", "a/b", "a@b", "a/@b", "a/b@", "a/b@c\nrun: d"])
def test_a_malformed_action_is_refused_before_anything_is_written(repo, action):
    assert "--action" in repo.rlbench("init", "--action", action, status=2).stderr
    assert [file.name for file in repo.path.iterdir()] == [".git"]
