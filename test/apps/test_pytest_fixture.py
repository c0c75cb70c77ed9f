"""kind = "pytest": what a suite may do with its `benchmark` fixture, and how it can fail."""

import json
import shlex

import pytest
from python_project import PYTEST, measure_alone, measure_plainly, old_python, write

DESCRIBED = {
    "pytest.ini": "[pytest]\nmarkers = slow\n",
    "benchmarks/conftest.py": """
        def pytest_addoption(parser):
            parser.addoption("--size", type=int)
        """,
    "benchmarks/test_described.py": """
        import pytest

        class TestShapes:
            @pytest.mark.benchmark(group="marked", disable_gc=True)
            @pytest.mark.parametrize("kind", [int])
            @pytest.mark.parametrize("sides, label", [((3, 4.5), "é|b c")])
            def test_params(self, benchmark, request, sides, label, kind):
                import gc
                benchmark.extra_info["size"] = request.config.getoption("size")
                assert benchmark.pedantic(gc.isenabled) is False
                benchmark.extra_info["later"] = {"set": {1}, "list": [None, True]}

        def test_grouped(benchmark):
            benchmark.group = "assigned"
            assert benchmark(dict, target=1, fixture=2) == {"target": 1, "fixture": 2}
            assert benchmark.stats.stats.mean > 0

        def test_no_benchmark():
            raise SystemExit("only tests with the fixture may run")
        """,
}


@pytest.mark.parametrize("versions", ["new", "old"])
def test_names_groups_params_and_extra_info_equal_pytest_benchmarks(repo, versions):
    program = PYTEST if versions == "new" else shlex.quote(str(old_python().with_name("pytest")))
    run = f"{program} benchmarks --size 7"
    write(repo, DESCRIBED)
    _, ours = measure_alone(repo, run)
    theirs = measure_plainly(repo, f"{run} --benchmark-only --benchmark-max-time=0.001")
    assert ours.keys() == theirs.keys()
    assert len(ours) == 2
    for name, entry in theirs.items():
        for key in ("fullname", "group", "param", "params"):
            assert ours[name][key] == entry[key]
        added = {"items", "item_unit", "device", "peak_rss_bytes", "peak_device_bytes"}
        added |= {"gpu", "gpu_driver", "device_placement"}
        extra = {k: v for k, v in ours[name]["extra_info"].items() if k not in added}
        assert extra == entry["extra_info"]


def test_the_users_selection_holds_and_the_slow_mark_is_a_tag(repo):
    source = """
        import pytest
        def test_kept(benchmark): pass
        def test_named_out(benchmark): pass
        @pytest.mark.gpu
        def test_marked_out(benchmark): pass
        @pytest.mark.slow
        def test_long(benchmark): pass
        """
    write(repo, {"test_a.py": source, "pytest.ini": "[pytest]\naddopts = -m 'not gpu'\n"})
    repo.suite("pytest", f"{PYTEST} -k 'not named'")
    repo.commit()
    assert repo.rlbench("list").stdout.split() == ["test_a.py::test_kept"]
    assert repo.rlbench("list", "--all").stdout.split()[1:] == ["test_a.py::test_long"]


def test_options_and_plugins_that_would_stop_a_measurement_are_overridden(repo):
    options = "-n 2 --cov=. --cov-fail-under=100 --timeout=0.01 --benchmark-disable -x --lf"
    source = """
        import os, sys, time
        def test_it(benchmark):
            assert "PYTEST_XDIST_WORKER" not in os.environ and sys.gettrace() is None
            time.sleep(0.05)
            benchmark.pedantic(int, setup=lambda: None, rounds=2)
        """
    write(repo, {"test_a.py": source, "pytest.ini": f"[pytest]\naddopts = {options}\n"})
    run = f"{shlex.quote(str(old_python()))} -m pytest --benchmark-only --benchmark-json=out.json"
    _, results = measure_alone(repo, run + " --benchmark-compare --benchmark-compare-fail=min:1%")
    assert results["test_it"]["stats"]["rounds"] >= 40


def test_pedantic_frames_each_round_untimed_and_keeps_its_iterations_together(repo):
    source = """
        import time, weakref
        def test_framed(benchmark):
            log = []
            def setup():
                log.append("setup")
                time.sleep(0.001)
                return (len(log),), {"word": "call"}
            def teardown(count, word):
                assert count == len(log) - 1
                log.append("teardown")
                time.sleep(0.001)
            call = lambda count, word: log.append(word) or count
            last = benchmark.pedantic(call, setup=setup, teardown=teardown, warmup_rounds=2)
            assert log == ["setup", "call", "teardown"] * (len(log) // 3)
            assert last == len(log) - 2

        def test_batched(benchmark):
            calls = []
            call = lambda: calls.append(time.sleep(0.0005))
            benchmark.pedantic(call, iterations=7)
            assert len(calls) % 7 == 0
            call = weakref.ref(call)
            assert call() is None, "the fixture must let go of the test's objects"
        """
    write(repo, {"test_a.py": source})
    _, results = measure_alone(repo, PYTEST)
    assert results["test_framed"]["stats"]["min"] < 0.001
    assert results["test_batched"]["stats"]["iterations"] == 7


def test_forked_and_spawned_children_leave_the_connection_alone(repo):
    source = """
        import multiprocessing, os, subprocess, sys
        def test_children(benchmark):
            with multiprocessing.get_context("spawn").Pool(1) as spawned:
                assert spawned.apply(os.getppid) == os.getpid()
            with multiprocessing.get_context("fork").Pool(1) as forked:
                assert benchmark.pedantic(forked.apply, (abs, (-2,)), setup=lambda: None) == 2
            inner = (sys.executable, "-m", "pytest", "inner.py")
            assert b"1 passed" in subprocess.check_output(inner, close_fds=False)
            if child := os.fork():
                os.waitpid(child, 0)
            else:
                assert False, "this child runs on through pytest"
        """
    write(repo, {"test_a.py": source, "inner.py": "def test_inner(): pass"})
    rows, _ = measure_alone(repo, PYTEST)
    assert rows["test_children"]["verdict"] == "added"


def test_failures_and_skips_give_their_reasons(repo):
    source = """
        import os, pytest
        once = {"setup": lambda: None}
        def test_late(benchmark):
            assert benchmark.pedantic(int, **once) == 1
        def test_raises(benchmark):
            benchmark(lambda: 1 / 0)
        def test_crashes(benchmark):
            print("last words")
            benchmark(os.abort)
        @pytest.mark.skipif(True, reason="marked")
        def test_marked(benchmark): pass
        def test_skips(benchmark):
            pytest.importorskip("no_such_module")
        def test_unused(benchmark): pass
        """
    write(repo, {"test_a.py": source})
    rows, results = measure_alone(repo, PYTEST, status=1)
    assert not results
    failed = {name for name, row in rows.items() if row["verdict"] == "failed"}
    assert failed == {"test_late", "test_raises", "test_crashes"}
    assert "assert 0 == 1" in rows["test_late"]["reason"]
    assert "ZeroDivisionError" in rows["test_raises"]["reason"]
    assert "benchmark(lambda: 1 / 0)" in rows["test_raises"]["output"]
    assert "SIGABRT" in rows["test_crashes"]["reason"]
    assert rows["test_marked"]["reason"] == "skipped on head: marked"
    assert "no_such_module" in rows["test_skips"]["reason"]
    assert "never called" in rows["test_unused"]["reason"]


def test_huge_and_odd_values_are_bounded_and_stay_strict_json(repo):
    source = """
        import pytest
        @pytest.mark.parametrize("text", ["x" * 30_000 + "a", "x" * 30_000 + "b"])
        def test_huge(benchmark, text):
            cycle = []
            cycle.append(cycle)
            benchmark.extra_info.update(nan=float("nan"), big=10**400, cycle=cycle, odd="\\udc80")
            benchmark.extra_info.update({f"key{n}": [0] * 1000 for n in range(1000)})
            benchmark.pedantic(int, setup=lambda: None)
        """
    write(repo, {"test_a.py": source})
    _, results = measure_alone(repo, PYTEST)
    assert len(results) == 2
    for entry in results.values():
        assert len(json.dumps(entry)) < 50_000
        assert entry["params"]["text"].startswith("TRUNCATED[")
        assert entry["extra_info"]["nan"] is None


@pytest.mark.parametrize(
    ("run", "cause", "hint"),
    [
        ("absent/bin/pytest", "No such file", "activate an environment"),
        (f"{PYTEST} -p no:benchmark", "pytest-benchmark is not installed", "activate"),
        (PYTEST.replace(" -m ", " -I -m "), "rlbench_python", "leave out Python's -I"),
        (f"{PYTEST} broken.py", "cannot collect broken.py", "leave it out"),
    ],
    ids=["no pytest", "no pytest-benchmark", "isolated", "collection"],
)
def test_a_command_that_cannot_list_exits_2_with_the_cause_and_a_hint(repo, run, cause, hint):
    write(repo, {"broken.py": "import no_such_module"})
    repo.suite("pytest", run)
    repo.commit()
    message, _, given_hint = repo.rlbench("list", status=2).stderr.partition("hint:")
    assert cause in message
    assert hint in given_hint
