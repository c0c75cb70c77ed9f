"""Passes: one pair of workers forks for each benchmark, and shares nothing that it should not."""

import json
import re
import shlex
import sys

import pytest
from python_project import PYTEST, old_python, write

# Counted in CPU time, so that the cost is the same on any machine, however busy.
WORK = """
    import time
    def work(milliseconds=0.1):
        end = time.thread_time() + milliseconds / 1000
        while time.thread_time() < end: pass
    """
NEIGHBOURS = """
    import pytest
    from work import work
    @pytest.mark.parametrize("n", range(3))
    def test_neighbour(benchmark, n): benchmark(work, 0.05)
    """
SUBJECT = """
    import itertools, os, threading, time
    from work import work
    held, calls = [], itertools.count(1)
    def spin():
        while True: pass
    def test_subject(benchmark):
        def call():
            work(0.2)
            {}
        benchmark(call)
        {}
    """


def compare(repo, flags=(), **options):
    record = repo.output / "pairs.jsonl"
    rows = repo.compare(
        "--measure", "all", "--threshold", "30", "--record", record, *flags, **options
    )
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
        ("next(calls) % 30 or work(12)", "regression", "ok"),
        ("held.append(b'x' * 100_000)", "ok", "regression"),
    ],
    ids=["crash", "hang", "stall", "leak"],
)
def test_a_fault_is_pinned_on_its_benchmark(repo, in_call, verdict, memory):
    change_subject(repo, in_call)
    rows, alone = compare(repo, flags=("--timeout", "3" if "sleep" in in_call else "99"), status=1)
    subject = subject_of(rows)
    assert (subject["verdict"], (subject["memory"] or {}).get("verdict")) == (verdict, memory)
    assert alone == set()


def test_no_benchmark_finds_the_state_the_threads_or_the_processes_that_another_left(repo):
    source = f"""
        import os, pathlib, random, subprocess, threading, pytest
        random.seed(1)
        seen, record = [], pathlib.Path("{repo.path.parent}") / f"child-of-{{os.getpid()}}"
        @pytest.mark.parametrize("n", range(3))
        def test_it(benchmark, n):
            assert (seen, threading.active_count()) == ([], 1)
            assert random.random() == random.Random(1).random()
            benchmark(seen.append if n == 0 else abs, n)
            if record.exists():
                stat = pathlib.Path(f"/proc/{{record.read_text()}}/stat")
                assert not stat.exists() or stat.read_text().split()[2] == "Z"
            threading.Thread(target=threading.Event().wait, daemon=True).start()
            record.write_text(str(subprocess.Popen(["sleep", "99"], start_new_session=True).pid))
        """
    write(repo, {"test_a.py": source})
    repo.suite("pytest", PYTEST)
    repo.commit()
    assert "in a fork" not in repo.rlbench("run").stderr


@pytest.mark.parametrize("where", ["fixture", "import"])
def test_a_thread_that_a_fork_would_lose_still_serves_its_benchmarks(repo, where):
    source = f"""
        import concurrent.futures, pytest
        from work import work
        def start():
            made = concurrent.futures.ThreadPoolExecutor(1)
            made.submit(int).result()
            return made
        early = {where == "import"} and start()
        @pytest.fixture(scope="session")
        def pool(): return early or start()
        @pytest.mark.parametrize("n", range(2))
        def test_it(benchmark, pool, n): benchmark(lambda: pool.submit(work, 0.5).result())
        """
    write(repo, {"work.py": WORK, "test_a.py": source})
    repo.suite("pytest", PYTEST)
    repo.commit()
    rows, alone = compare(repo, revisions=("HEAD",), flags=("--timeout", "20"))
    assert set(repo.verdicts().values()) == {"ok"}
    assert alone == (set(rows) if where == "import" else set())


def test_the_memory_of_a_neighbours_fixture_does_not_dilute_a_rise(repo):
    source = """
        import pytest
        from work import work
        @pytest.fixture(scope="session")
        def table(): return b"x" * 300_000_000
        def test_first(benchmark, table): benchmark(work)
        def test_small(benchmark):
            held = b"x" * %d
            benchmark(work)
        def test_last(benchmark, table): benchmark(work)
        """
    repo.suite("pytest", PYTEST)
    for size in (1, 20_000_000):
        write(repo, {"work.py": WORK, "test_a.py": source % size})
        repo.commit()
    first, small, _ = (row["memory"] for row in compare(repo, status=1)[0].values())
    assert (first["verdict"], small["verdict"]) == ("ok", "regression")
    assert small["base_peak_bytes"] < 100e6 < 300e6 < first["base_peak_bytes"]


def test_a_pairs_sides_share_their_addresses_and_the_next_pair_has_others(repo):
    if "same addresses" not in repo.rlbench("doctor", "--budget", "0.1").stdout:
        pytest.skip("the kernel refuses to turn address randomisation off")
    log = repo.path.parent / "addresses"
    source = f"""
        import os
        def test_it(benchmark):
            stack = open("/proc/self/stat").read().split()[27]
            library = next(line for line in open("/proc/self/maps") if "_ctypes" in line)
            with open("{log}", "a") as log:
                if "RLBENCH_OBSERVED" not in os.environ:
                    print(os.environ["RLBENCH_SEED"], stack, library.split()[0], file=log)
            benchmark(sum, range(9999))
        """
    write(repo, {"test_a.py": source})
    repo.suite("pytest", PYTEST)
    repo.commit()
    repo.write("README", "Unrelated")
    repo.commit()
    compare(repo)
    seeds, stacks, libraries = zip(*map(str.split, set(log.read_text().splitlines())), strict=True)
    assert len(seeds) == len(set(seeds)) >= 3
    assert min(len(set(stacks)), len(set(libraries))) > 1


def test_threads_of_the_work_tree_size_the_pools_of_both_sides(repo):
    repo.suite("command", 'test "$OMP_NUM_THREADS $OPENBLAS_NUM_THREADS" = "3 3"')
    repo.commit()
    config = (repo.path / "rlbench.toml").read_text()
    repo.write("rlbench.toml", f"{config}threads = 3\n")
    assert compare(repo, revisions=("HEAD",))[0]["work"]["verdict"] == "ok"
    repo.write("rlbench.toml", f"{config}threads = 0\n")
    assert "'threads' must be a whole number" in repo.rlbench("list", status=2).stderr


@pytest.mark.parametrize("versions", ["new", "old"])
def test_wider_fixtures_are_set_up_once_in_a_pass_and_torn_down_in_order(repo, versions):
    logs = repo.path.parent / "logs"
    logs.mkdir()
    conftest = f"""
        import os, pytest
        session = os.getpid()
        def logged(scope):
            def fixture():
                with open(f"{logs}/{{session}}", "a") as log:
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
    # The observed pass, and five that are measured.
    assert [log.read_text() for log in logs.iterdir()] == [f"+s {module * 2}-s "] * 6
    assert re.search(
        r"builds \S+s, observing \S+s, start-ups \S+s, set-ups \S+s, rounds \S+s", progress
    )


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


@pytest.mark.parametrize("capabilities", [[], ["several"]])
def test_a_worker_that_cannot_fork_gets_a_process_for_each_benchmark(repo, capabilities):
    source = f"""
        import json, os, socket
        channel = socket.socket(fileno=int(os.environ["RLBENCH_PROTOCOL_FD"])).makefile("rw")
        listed = [dict(fullname=name, shared_setup="") for name in "ab"]
        answers = dict(list="benchmarks", setup="ready", round="result", finish="finished")
        def send(**message): print(json.dumps(message), file=channel, flush=True)
        send(type="hello", protocol=1, capabilities={capabilities})
        for request in map(json.loads, channel):
            send(type=answers[request["type"]], benchmarks=listed, seconds=0.01)
        """
    write(repo, {"worker.py": source})
    repo.suite("native", f"{shlex.quote(sys.executable)} -S worker.py")
    repo.commit()
    repo.commit()
    assert compare(repo)[1] == {"a", "b"}
