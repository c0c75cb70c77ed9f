"""What is timed and weighed is the work that the benchmark asks for, under the same name."""

import shlex
import sys

from python_project import PYTEST, measure_alone, write


def test_a_test_gets_the_calls_and_the_clock_that_it_asks_for(repo):
    source = """
        import itertools, sys, time, pytest
        def test_cold(benchmark):
            calls = []
            benchmark.pedantic(calls.append, (1,), rounds=1)
            assert calls == [1]

        now = [0.0]
        def launch():
            now[0] += 2
            time.sleep(0.001)
        @pytest.mark.benchmark(timer=lambda: now[0])
        def test_own_clock(benchmark):
            benchmark.pedantic(launch, rounds=2)

        def test_frozen(benchmark, monkeypatch):
            for module in list(sys.modules.values()):
                if "perf_counter" in getattr(module, "__dict__", ()):
                    monkeypatch.setattr(module, "perf_counter", lambda: 0.0)
            benchmark.pedantic(time.sleep, (0.002,), rounds=2)

        def test_lazy(benchmark):
            benchmark.pedantic(lambda: (n for n in itertools.count()))

        async def work(): pass
        def test_coroutine(benchmark):
            benchmark(work)

        def test_asks_later(request):
            request.getfixturevalue("benchmark").pedantic(int)
        """
    write(repo, {"test_a.py": source})
    rows, results = measure_alone(repo, PYTEST, status=1)
    assert [name for name, row in rows.items() if row["head_failed"]] == ["test_coroutine"]
    assert "nothing awaits" in rows["test_coroutine"]["reason"]
    assert results["test_cold"]["stats"]["rounds"] == 1
    assert results["test_own_clock"]["stats"]["mean"] == 2
    assert results["test_frozen"]["stats"]["min"] > 0.001
    assert "test_asks_later" in results
    assert "test_lazy: its call returns a lazy generator" in repo.printed.stdout


def test_memory_leaves_out_a_fixtures_peak_captured_logs_and_a_childs_shared_pages(repo):
    source = """
        import logging, os, subprocess, pytest
        def test_plain(benchmark):
            benchmark.pedantic(int)
        def test_fixture(benchmark):
            len(b"x" * 100_000_000)
            benchmark.pedantic(int)
        def test_logs(benchmark):
            log = lambda: logging.getLogger("a").error("step", extra={"state": b"x" * int(1e5)})
            benchmark.pedantic(log, iterations=1000)
        def fork():
            subprocess.run(["true"])
            if child := os.fork():
                return os.waitpid(child, 0)
            os.system("sleep 0.01")
            os._exit(0)
        def test_children(benchmark):
            benchmark.pedantic(fork, rounds=2)
        """
    write(repo, {"test_a.py": source})
    _, results = measure_alone(repo, PYTEST)
    peaks = [entry["extra_info"]["peak_rss_bytes"] for entry in results.values()]
    assert len(peaks) == 4
    assert max(peaks) < min(peaks) + 15e6


def test_prepare_runs_untimed_before_each_run_of_a_command(repo):
    repo.suite("command", "rm ready")
    with (repo.path / "rlbench.toml").open("a") as config:
        config.write('prepare = "sleep 0.03; touch ready"\n')
    repo.commit()
    repo.rlbench("run", "--budget", "0.1", "--json", repo.output / "run.json")
    assert repo.read("run.json")["benchmarks"][0]["stats"]["min"] < 0.03


def test_names_hold_no_path_and_survive_the_hash_seed_and_other_inputs_are_incomparable(repo):
    source = """
        import pytest
        @pytest.mark.parametrize("file", [__file__])
        def test_path(benchmark, file): benchmark.pedantic(int)
        @pytest.mark.parametrize("words", [set("abcdefg")], ids="".join)
        def test_set(benchmark, words): benchmark.pedantic(int)
        @pytest.mark.parametrize("shape", [(%d, 2)])
        def test_shape(benchmark, shape): benchmark.pedantic(int)
        """
    repo.env.pop("PYTHONHASHSEED", None)
    repo.suite("pytest", PYTEST)
    write(repo, {"test_a.py": source % 1})
    repo.commit()
    write(repo, {"test_a.py": source % 9})
    repo.commit()
    quickly = ("--measure", "all", "--budget", "0.1")
    path, words, shape = (
        next(iter(repo.compare("-k", name, *quickly, *flags, status=status).values()))
        for name, flags, status in (
            ("test_path", ("--fail-on", "never"), 0),
            ("test_set", ("--fail-on", "never"), 0),
            ("test_shape", (), 2),
        )
    )
    assert (path["name"], path["pairs"]) == ("test_path[test_a.py]", 1)
    assert words["pairs"] == 1
    assert shape["reason"] == "its parameters changed from (1, 2) to (9, 2)"


def test_files_outside_pytests_root_folder_have_names_of_their_own(repo):
    for name in ("one", "two"):
        settings = "[pytest]\naddopts = --import-mode=importlib"
        test = "def test_it(benchmark): benchmark.pedantic(int)"
        write(repo, {f"{name}/pytest.ini": settings, f"{name}/test_a.py": test})
    repo.suite("pytest", f"{shlex.quote(sys.executable)} -m pytest one two")
    repo.commit()
    assert repo.rlbench("list").stdout.split() == ["test_a.py::test_it", "two/test_a.py::test_it"]
    repo.rlbench("run", "-k", "two/", "--budget", "0.1")
