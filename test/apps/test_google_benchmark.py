"""Suites of the real Google Benchmark, measured in pairs and as saved files."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROJECT = Path(__file__).parent / "google_benchmark"
FAULTY = "BM_faulty/manual_time"
ODD_NAME = "stated<int[2], a*>/(b|c)+?{1}^$.\\ 'é\"/manual_time"


@pytest.fixture(scope="module")
def library():
    """The compiler's flags for it."""
    command = (ROOT / "scripts/environment", PROJECT / "environment.yml")
    prefix = subprocess.check_output(command, text=True).strip()
    return (
        f"-I{prefix}/include",
        f"-L{prefix}/lib",
        f"-Wl,-rpath,{prefix}/lib",
        "-lbenchmark",
        "-pthread",
    )


@pytest.fixture(scope="module")
def program(library, tmp_path_factory):
    built = tmp_path_factory.mktemp("google") / "benchmarks"
    subprocess.check_call(("c++", "-O1", PROJECT / "benchmarks.cc", *library, "-o", built))
    return built


@pytest.fixture
def commit(repo, program):
    def commit(knobs="", run="{}"):
        command = run.replace("{}", shlex.quote(str(program)))
        repo.suite("google-benchmark", f"KNOBS={knobs} exec {command}")
        return repo.commit()

    return commit


@pytest.fixture
def save(repo, program):
    def save(name, knobs, *flags):
        command = (program, f"--benchmark_out={name}", "--benchmark_min_time=2x", *flags)
        subprocess.run(
            command, cwd=repo.path, env={"KNOBS": knobs}, check=True, capture_output=True
        )
        return name

    return save


def listed(program):
    names = subprocess.check_output((program, "--benchmark_list_tests"), encoding="utf-8")
    return list(dict.fromkeys(names.splitlines()))


def test_a_planted_slowdown_is_found_and_the_others_pass(repo, library):
    source = (PROJECT / "benchmarks.cc").read_text()
    binary = '"$RLBENCH_BUILD_DIR/benchmarks"'
    build = f"c++ -O1 -falign-loops=64 benchmarks.cc {shlex.join(library)} -o {binary}"
    repo.suite("google-benchmark", binary, build=build)
    for steps in (1000, 2000):
        repo.write(
            "benchmarks.cc", source.replace("planted_steps = 1000", f"planted_steps = {steps}")
        )
        repo.commit()
    rows = repo.compare("-k", "steady|planted", "--threshold", "20", status=1)
    assert repo.verdicts() == {
        "BM_steady/100": "ok",
        "BM_steady/10000": "ok",
        "BM_planted": "regression",
    }
    assert rows["BM_planted"]["change_pct"] == pytest.approx(-50, abs=12)
    assert rows["BM_steady/100"]["head_ops"] > 20 * rows["BM_steady/10000"]["head_ops"]
    assert rows["BM_planted"]["memory"]["head_peak_bytes"] > 0
    steady = repo.read("contender.json")["benchmarks"][0]
    assert (steady["group"], steady["param"]) == ("BM_steady", "100")


def test_the_figure_is_the_programs_own_whatever_it_prints_or_is_told(repo, commit, program):
    flags = "repetitions=9 report_aggregates_only min_time=99s format=csv out=own out_format=csv"
    commit("chatty", " --benchmark_".join(["{}", *flags.split()]))
    assert repo.rlbench("list").stdout.splitlines() == listed(program)
    repo.rlbench("run", "-k", "stated", "--json", repo.output / "run.json")
    results = {each["fullname"]: each for each in repo.read("run.json")["benchmarks"]}
    assert list(results) == [name for name in listed(program) if "stated" in name]
    assert ODD_NAME in results
    for name, result in results.items():
        assert result["stats"]["ops"] == pytest.approx(500), name
        assert result["stats"]["iterations"] == (7 if "fixed" in name else 3), name
    assert results[ODD_NAME]["extra_info"]["items"] == 10
    assert not list(repo.cache.rglob("own"))


def test_more_items_are_no_regression_unless_they_are_miscounted(repo, commit):
    commit()
    commit("more")
    rows = repo.compare("-k", "stated/ms|miscounted", status=1)
    assert rows["stated/ms/manual_time"]["per_item"]
    assert rows["stated/ms/manual_time"]["change_pct"] == pytest.approx(0, abs=1e-6)
    assert rows["miscounted/manual_time"]["change_pct"] == pytest.approx(-90)


def test_waiting_counts_and_threads_keep_all_the_cores(repo, commit, tmp_path):
    commit()
    commit("longer")
    record = tmp_path / "record"
    repo.compare("-k", "sleeps|delegates", "--threshold", "20", "--record", record, status=1)
    assert repo.verdicts() == {"BM_delegates": "regression", "BM_sleeps": "regression"}
    assert not any(json.loads(line)["sliced"] for line in record.read_text().splitlines())
    repo.compare("-k", "threads", "--budget", "0.5", "--fail-on", "never", "--record", record)
    assert {json.loads(line)["parallel"] for line in record.read_text().splitlines()} == {True}


@pytest.mark.parametrize(
    ("knob", "verdict", "reason"),
    [
        ("errs", "failed", "reported an error: the input is missing"),
        ("crashes", "failed", "SIGABRT"),
        ("quits", "failed", "without writing its results"),
        ("hangs", "failed", "timed out"),
        ("skips", "incomparable", "skipped on head: needs AVX-1024"),
    ],
)
def test_a_fault_costs_only_its_own_benchmark(repo, commit, knob, verdict, reason):
    commit()
    commit(knob)
    status = 1 if verdict == "failed" else 2
    rows = repo.compare("-k", "faulty|stated/s/", "--timeout", "2", status=status)
    assert repo.verdicts() == {"stated/s/manual_time": "ok", FAULTY: verdict}
    assert reason in rows[FAULTY]["reason"]
    assert ("last words" in (rows[FAULTY]["output"] or "")) == (knob == "crashes")


@pytest.mark.parametrize(
    "run",
    [
        "{} --benchmark_filter='steady/(100)$'\n",
        '{} --benchmark_filter=steady/100$ "$@" | cat',
    ],
)
def test_the_users_own_command_selects_the_benchmarks(repo, commit, run):
    commit(run=run)
    assert repo.rlbench("list").stdout == "BM_steady/100\n"


def test_a_wrapper_need_not_pass_its_arguments_on(repo, commit):
    commit(run='sh -c "{}"')
    repo.rlbench("run", "-k", "faulty", "--json", repo.output / "run.json")
    assert repo.read("run.json")["benchmarks"][0]["stats"]["ops"] == pytest.approx(1000)


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ("true", "lists no benchmarks"),
        ("{} --benchmark_typo", "unrecognized command-line flag"),
        ("{} --benchmark_filter=nothing", "there are no benchmarks"),
        ("yes --", "over 16 MiB"),
    ],
)
def test_a_command_that_lists_nothing_exits_2(repo, commit, run, cause):
    commit(run=run)
    assert cause in repo.rlbench("run", status=2).stderr


def test_saved_files_give_a_row_for_each_benchmark(repo, save, program):
    files = save("a.json", ""), save("b.json", "more errs", "--benchmark_repetitions=2")
    rows = repo.compare(revisions=files, status=1)
    assert list(rows) == listed(program)
    assert rows[FAULTY]["reason"] == "reported an error: the input is missing"
    assert rows["miscounted/manual_time"]["verdict"] == "regression"
    for name in (name for name in rows if "stated" in name):
        assert (rows[name]["base_ops"], rows[name]["head_ops"]) == pytest.approx((500, 250)), name
        # Twice the items in twice the time, but aggregates alone give no count of items.
        assert rows[name]["verdict"] == ("regression" if "summed" in name else "ok"), name


def test_a_saved_skip_is_incomparable_and_stays_out_of_the_history(repo, save, tmp_path):
    only = "--benchmark_filter=faulty|stated/ms"
    files = save("a.json", "", only), save("b.json", "skips", only)
    assert (
        repo.compare(revisions=files, status=2)[FAULTY]["reason"]
        == "skipped on head: needs AVX-1024"
    )

    # As github-action-benchmark keeps them.
    bench = {"name": "stated/ms/manual_time", "value": 500, "unit": "us/iter"}
    run = {"commit": {"id": "old"}, "tool": "googlecpp", "benches": [bench]}
    data = tmp_path / "data.js"
    data.write_text("window.BENCHMARK_DATA = " + json.dumps({"entries": {"C++": [run]}}))
    add = ("history", "add", "--dir", tmp_path, "--name", "C++", "--commit", "a" * 40)
    assert "a ratio of 400%" in repo.rlbench(*add, "b.json").stdout
    (added,) = json.loads(data.read_text().partition("=")[2])["entries"]["C++"][1]["benches"]
    assert (added["value"], added["unit"], added["items"]) == (pytest.approx(500), "iter/sec", 10)
    refused = repo.rlbench(*add, save("c.json", "errs", only), status=2)
    assert "the input is missing" in refused.stderr


def test_misleading_names_and_long_pauses_are_measured_and_a_strict_main_gets_a_hint(repo, library):
    source = """
        #include <benchmark/benchmark.h>
        #include <unistd.h>
        void solve(benchmark::State& state) {
          for (auto _ : state) benchmark::ClobberMemory(), benchmark::DoNotOptimize(getpid());
          state.counters["rms"] = 0.5;
        }
        BENCHMARK(solve)->ArgName("iterations")->Arg(1);
        void paused(benchmark::State& state) {
          for (auto _ : state) state.PauseTiming(), usleep(10000), state.ResumeTiming();
        }
        BENCHMARK(paused);
        int main(int argc, char** argv) {
          if (argc > 1) return 2;
          benchmark::Initialize(&argc, argv);
          benchmark::RunSpecifiedBenchmarks();
        }
        """
    repo.write("b.cc", source)
    build = shlex.join(("c++", "b.cc", *library))
    repo.suite("google-benchmark", "./a.out", build)
    repo.commit()
    hint = repo.rlbench("list", "HEAD", status=2).stderr
    assert "global locale" in hint
    assert "BENCHMARK_*" in hint
    repo.suite("google-benchmark", "sh -c 'exec ./a.out'", build)
    for name, least, most in (("solve", 100, 1e9), ("paused", 1, 50)):
        repo.rlbench("run", "-k", name, "--budget", "0.1", "--json", repo.output / "run.json")
        assert least <= repo.read("run.json")["benchmarks"][0]["stats"]["iterations"] <= most
