"""A comparison measures the benchmarks that the change reaches, and no others."""

import json
import re
import shlex
import signal
import sys

import pytest
from python_project import PYTEST, old_python, two_commits, write


def reasons(repo, *flags):
    """Why each benchmark is reached, or None. The comparison is stopped before it measures."""
    with repo.start("compare", "HEAD~1", "HEAD", "--output", repo.output, *flags) as process:
        for line in process.stderr:
            if line.startswith("Measuring") and line.endswith("...\n"):
                process.send_signal(signal.SIGINT)
    return {row["name"]: row["reached_because"] for row in repo.rows().values()}


LIBRARY = """
    import warnings
    <<|# A comment.>>
    def same(): "<<Old|New>>."
    def warns(): warnings.warn("And this one.")
    warnings.warn("Python quotes this line.")
    def called(): return <<1|2>>
    def in_thread(): return <<1|2>>
    def in_fork(): return <<1|2>>
    def compiled(): return <<1|2>>
    def for_fixture(): return <<1|2>>
    def nobody_runs_this(): return <<1|2>>
    def pick(name): return globals()[name[::-1]]
    def start(kind, name):
        started = kind(target=pick(name))
        started.start()
        started.join()
    """
ROUTES = """
    import pathlib, subprocess, sys, threading, pytest, lib
    @pytest.fixture(scope="module")
    def shared(): return lib.pick("erutxif_rof")()
    def test_same(benchmark): benchmark(lib.same)
    def test_called(benchmark): benchmark(lib.pick("dellac"))
    def test_thread(benchmark): benchmark(lib.start, threading.Thread, "daerht_ni")
    def test_compiler(benchmark): benchmark(len, lib.pick("delipmoc").__code__.co_code)
    def test_data(benchmark): benchmark(len, pathlib.Path("n.json").read_text())
    def test_child(benchmark): benchmark(len, subprocess.check_output([sys.executable, "ask.py"]))
    <<|def test_new(benchmark): benchmark(lib.same)>>
    def test_warning(benchmark): benchmark(lib.warns)
    def test_same_again(benchmark): benchmark(lib.same)
    def test_fixture(benchmark, shared): benchmark(lib.same)
    def test_fixture_again(benchmark, shared): benchmark(lib.same)
    """


@pytest.mark.parametrize("python", [lambda: sys.executable, old_python], ids=["new", "old"])
def test_each_route_reaches_only_its_own_benchmark(repo, python):
    repo.suite("pytest", f"{shlex.quote(str(python()))} -m pytest test_a.py")
    files = {
        "lib.py": LIBRARY,
        "test_a.py": ROUTES,
        "n.json": "<<1|2>>",
        "ask.py": "print(<<1|2>>)",
    }
    two_commits(repo, files | {"README.md": "<<|More.>>"})
    assert reasons(repo) == {
        "test_same": None,
        "test_called": "it runs called, which differs",
        "test_thread": "it runs in_thread, which differs",
        "test_compiler": "it may use compiled, which differs",
        "test_data": "it uses 'n.json', which differs",
        "test_child": "it uses 'ask.py', which differs",
        "test_new": "only one side has it",
        "test_warning": None,
        "test_same_again": None,
        "test_fixture": "it runs for_fixture, which differs",
        "test_fixture_again": "it runs for_fixture, which differs",
    }
    not_run = repo.read("comparison.json")["not_run"]
    assert [(each["name"], each["line"]) for each in not_run] == [
        ("in_fork", 9),
        ("nobody_runs_this", 12),
    ]


def test_a_new_file_in_a_folder_that_only_imports_search_reaches_nothing(repo):
    repo.suite("pytest", f"PYTHONPATH=bench:$PYTHONPATH {PYTEST} bench")
    write(repo, {"bench/test_a.py": "def test_it(benchmark): benchmark(int)"})
    repo.commit()
    write(repo, {"bench/notes.txt": ""})
    repo.commit()
    assert reasons(repo) == {"test_it": None}


def test_code_that_runs_in_a_benchmarks_own_fork_is_in_doubt(repo):
    test = """
        import multiprocessing, lib
        def test_fork(benchmark):
            lib.start(multiprocessing.get_context("fork").Process, "krof_ni")
            benchmark(lib.same)
        """
    repo.suite("pytest", PYTEST)
    two_commits(repo, {"lib.py": LIBRARY, "test_a.py": test})
    assert "as in a fork" in reasons(repo)["test_fork"]
    assert repo.read("comparison.json")["not_run"] == []


def test_another_python_of_the_command_counts_by_its_files(repo):
    test = "import lib\ndef test_it(benchmark): benchmark(lib.same)"
    repo.suite("pytest", f"{shlex.quote(sys.executable)} -c 'import lib; lib.called()' && {PYTEST}")
    two_commits(repo, {"lib.py": LIBRARY, "test_a.py": test})
    assert reasons(repo) == {"test_it": "it uses 'lib.py', which differs"}


def test_a_regression_names_its_function_and_the_comment_links_it(repo, github):
    test = """
        import calc
        def test_slower(benchmark): benchmark.pedantic(calc.slower, setup=lambda: None, rounds=2)
        def test_other(benchmark): benchmark(calc.other)
        """
    repo.suite("pytest", PYTEST)
    calc = "def other(): pass\ndef slower(): sum(range(<<5000|50000>>))"
    two_commits(repo, {"calc.py": calc, "test_a.py": test})
    other = repo.compare("--threshold", "40", status=1, all_reached=False)["test_a.py::test_other"]
    assert (other["verdict"], other["reached"], other["interval_pct"]) == ("ok", False, None)
    assert "it uses this changed code: slower (calc.py:2)" in repo.printed.stdout
    assert "Failed: 1 regression, 1 not reached" in repo.printed.stdout
    figures = [
        repo.read(name)["benchmarks"][1]["stats"]["ops"]
        for name in ("baseline.json", "contender.json")
    ]
    assert figures == [pytest.approx(other["head_ops"])] * 2
    comment = repo.rlbench("comment", repo.output, "--dry-run").stdout
    assert f"/blob/{repo.git('rev-parse', 'HEAD')}/calc.py#L2)" in comment


def test_a_pass_still_imports_the_files_of_benchmarks_that_are_not_reached(repo):
    first = "import lib\nlib.is_set_up = True\ndef test_other(benchmark): benchmark(lib.same)"
    second = "import lib\ndef test_it(benchmark): assert benchmark(lib.called) and lib.is_set_up"
    repo.suite("pytest", PYTEST)
    two_commits(repo, {"lib.py": LIBRARY, "test_a.py": first, "test_b.py": second})
    assert were_reached(repo, "--threshold", "60") == [False, True]


def test_a_command_whose_only_real_run_is_the_observed_one_gets_the_warning(repo):
    repo.suite("command", "sh w.sh")
    two_commits(repo, {"w.sh": "test -e out || sleep <<0.2|0.3>>; touch out"})
    repo.compare("--budget", "1", "--fail-on", "never")
    assert "its first run took far longer" in repo.printed.stdout


def notes_only(repo, settings=""):
    repo.scripted({"a": 0.01, "b": 0.01}, settings)
    repo.write("notes.txt", "x")
    repo.commit()


def were_reached(repo, *flags, **options):
    return [row["reached"] for row in repo.compare(*flags, all_reached=False, **options).values()]


def test_nothing_is_measured_unless_that_is_asked_for_or_a_revision_meets_itself(repo):
    notes_only(repo)
    assert were_reached(repo) == [False, False]
    assert "The change reaches no benchmark" in repo.printed.stdout
    assert were_reached(repo, "--measure", "all") == [True, True]
    assert were_reached(repo, revisions=("HEAD", "HEAD")) == [True, True]
    assert were_reached(repo, "--shard", "1/2", "--budget", "5") == [False]


def test_in_a_workflow_head_cannot_turn_measuring_everything_off(repo):
    repo.scripted({"a": 0.01}, 'measure = "all"')
    repo.scripted({"a": 0.01})
    assert were_reached(repo) == [False]
    assert were_reached(repo, env={"GITHUB_ACTIONS": "true"}) == [True]
    assert repo.read("comparison.json")["arguments"][-2:] == ["--measure", "all"]


def test_a_budget_that_ends_the_observing_leaves_the_rest_reached(repo):
    notes_only(repo)
    assert were_reached(repo, "--budget", "0.001", "--fail-on", "never") == [False, True]
    assert "ran out before 1 benchmark could be observed" in repo.printed.stdout


def test_a_program_that_is_built_alike_is_not_reached_despite_its_paths(repo):
    program = '"$RLBENCH_BUILD_DIR/w"'
    repo.suite("command", program, f'cc -g "$PWD/w.c" -o {program}')
    source = "<<|// New.\n>>const char* file = __FILE__; int main() { return <<0|0>>; }"
    two_commits(repo, {"w.c": source})
    assert reasons(repo) == {"work": None}
    two_commits(repo, {"w.c": source + " int more = <<1|2>>;"})
    assert reasons(repo) == {"work": "it uses 'build/w', which differs"}


def test_sides_that_write_one_file_are_kept_apart(repo, tmp_path):
    test = f"""
        import pathlib
        def test_load(benchmark):
            file = pathlib.Path({json.dumps(str(tmp_path / "model"))})
            file.write_text("x")
            benchmark(file.read_text)
        """
    repo.suite("pytest", PYTEST)
    two_commits(repo, {"test_a.py": test, "notes.txt": "<<|x>>"})
    assert reasons(repo) == {"test_load": "its sides write one file"}
    assert "so they were kept apart" in repo.read("comparison.json")["warnings"][0]


def test_where_the_kernel_refuses_the_filter_everything_is_measured_and_that_is_said(
    repo, tmp_path
):
    """The kernel allows a process one tracer, so an rlbench that is observed cannot observe."""
    notes_only(repo)
    inner = f'cd {shlex.quote(str(repo.path))}; "$RLBENCH"'
    script = f"{inner} compare HEAD~1 HEAD --output {repo.output}"
    script += f"; {inner} doctor --budget 0.1 > {tmp_path}/doctor"
    repo.suite("command", f"test -z ${{RLBENCH_OBSERVED+x}} || {{ {script}; }}")
    repo.rlbench("run", "--budget", "0.01")
    assert [row["reached"] for row in repo.rows().values()] == [True, True]
    assert "does not let rlbench observe" in repo.read("comparison.json")["warnings"][0]
    assert "refuses the seccomp filter" in (tmp_path / "doctor").read_text()


def test_bisect_measures_no_commit_that_does_not_reach_its_benchmark(repo):
    commits = []
    for number in range(9):
        repo.write("notes.txt", str(number))
        commits.append(repo.scripted({"a": 0.01 if number < 6 else 0.02}))
    printed = repo.rlbench("bisect", commits[0], commits[-1])
    assert printed.stdout.splitlines()[-1] == commits[6]
    measured = re.findall(r"^Measuring (\w+) against (\w+)\.\.\.", printed.stderr, re.MULTILINE)
    assert measured == [(commits[6][:7], commits[5][:7])]
