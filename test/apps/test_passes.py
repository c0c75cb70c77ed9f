"""Passes: one pair of processes serves a whole suite, and shares nothing that it should not."""

import json
import re
import shlex

import pytest
from python_project import PYTEST, old_python, write

# Counted in CPU time, so that the cost is the same on any machine, however busy.
WORK = """
    import time
    def work(milliseconds=0.3):
        end = time.thread_time() + milliseconds / 1000
        while time.thread_time() < end: pass
    """
NEIGHBOURS = """
    import pytest
    from work import work
    @pytest.mark.parametrize("n", range(3))
    def test_neighbour(benchmark, n): benchmark(work)
    """
SUBJECT = """
    import itertools, os, threading, time
    from work import work
    held, calls = [], itertools.count(1)
    def spin():
        while True: pass
    def test_subject(benchmark):
        def call():
            work(1)
            {}
        benchmark(call)
        {}
    """


def compare(repo, flags=(), **options):
    record = repo.output / "pairs.jsonl"
    rows = repo.compare("--threshold", "30", "--record", record, *flags, **options)
    pairs = [json.loads(line) for line in record.read_text().splitlines()]
    return rows, {pair["fullname"] for pair in pairs if not pair["in_pass"]}


def change_subject(repo, in_call="", afterwards=""):
    repo.suite("pytest", PYTEST)
    write(repo, {"work.py": WORK, "test_a.py": NEIGHBOURS, "test_z.py": NEIGHBOURS})
    for parts in (("", ""), (in_call, afterwards)):
        write(repo, {"test_m.py": SUBJECT.format(*parts)})
        repo.commit()


def subject_of(rows):
    """Checks that the other rows are ok."""
    subject = rows.pop("test_m.py::test_subject")
    assert [(row["verdict"], row["memory"]["verdict"]) for row in rows.values()] == [
        ("ok",) * 2
    ] * 6
    return subject


@pytest.mark.parametrize(
    ("in_call", "verdict", "memory"),
    [
        ("os.abort()", "failed", None),
        ("time.sleep(1000)", "failed", None),
        ("next(calls) % 30 or work(60)", "regression", "ok"),
        ("held.append(b'x' * 100_000)", "ok", "regression"),
    ],
    ids=["crash", "hang", "stall", "leak"],
)
def test_a_fault_is_pinned_on_its_benchmark(repo, in_call, verdict, memory):
    change_subject(repo, in_call)
    rows, alone = compare(repo, flags=("--timeout", "4" if "sleep" in in_call else "99"), status=1)
    subject = subject_of(rows)
    assert (subject["verdict"], (subject["memory"] or {}).get("verdict")) == (verdict, memory)
    assert alone <= {"test_m.py::test_subject"}


def test_a_thread_that_is_left_running_slows_no_neighbour(repo):
    change_subject(repo, afterwards="threading.Thread(target=spin, daemon=True).start()")
    rows, alone = compare(repo)
    assert subject_of(rows)["verdict"] == "ok"
    assert alone == {"test_m.py::test_subject"}
    assert "leaves a thread or a process at work" in repo.printed.stdout


@pytest.mark.parametrize("versions", ["new", "old"])
def test_wider_fixtures_are_set_up_once_in_a_process_and_torn_down_in_order(repo, versions):
    logs = repo.path.parent / "logs"
    logs.mkdir()
    conftest = f"""
        import os, pytest
        def logged(scope):
            def fixture():
                with open(f"{logs}/{{os.getpid()}}", "a") as log:
                    print("+" + scope[0], end=" ", file=log, flush=True)
                    yield
                    print("-" + scope[0], end=" ", file=log)
            return pytest.fixture(fixture, scope=scope, autouse=True, name=scope)
        a, b, c = map(logged, ("session", "module", "function"))
        """
    write(repo, {"conftest.py": conftest, "work.py": WORK})
    write(repo, {"test_a.py": NEIGHBOURS, "test_z.py": NEIGHBOURS})
    old = shlex.quote(str(old_python().with_name("pytest")))
    repo.suite("pytest", PYTEST if versions == "new" else old)
    repo.commit()
    progress = repo.rlbench("run").stderr
    module = "+m " + "+f -f " * 3 + "-m "
    assert [log.read_text() for log in logs.iterdir()] == [f"+s {module * 2}-s "] * 5
    assert re.search(r"builds \S+s, start-ups \S+s, set-ups \S+s, rounds \S+s", progress)


def test_a_shared_fixture_that_fails_in_its_teardown_fails_those_that_use_it(repo):
    source = """
        import pytest
        @pytest.fixture(scope="session")
        def shared():
            yield
            raise OSError("still locked")
        def test_user(benchmark, shared): benchmark(int)
        def test_other(benchmark): benchmark(int)
        """
    write(repo, {"test_a.py": source})
    repo.suite("pytest", PYTEST)
    repo.commit()
    errors = repo.rlbench("run", status=1).stderr
    assert "test_user failed: raised an error: OSError: still locked" in errors
    assert "test_other failed" not in errors


@pytest.mark.parametrize("isolate", [False, True])
def test_the_harness_serves_passes_unless_the_work_tree_isolates_it(repo, isolate):
    repo.native()
    repo.commit()
    config = (repo.path / "rlbench.toml").read_text()
    repo.write("rlbench.toml", f"{config}isolate = {json.dumps(isolate)}\n")
    rows, alone = compare(repo, flags=("-k", "steady|stall"))
    assert set(repo.verdicts().values()) == {"ok"}
    assert alone == (set(rows) if isolate else set())


def test_a_worker_of_an_earlier_revision_gets_a_process_for_each_benchmark(repo):
    repo.scripted({"a": 0.01, "b": 0.01})
    repo.commit()
    assert compare(repo)[1] == {"a", "b"}
