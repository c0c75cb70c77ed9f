"""The kinds go and catch2, from `rlbench init` on, and the saved results of Go and hyperfine."""

import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from python_project import write
from sources import installed

# The work is chains of multiplications, whose speed does not depend on where code and data lie.
GO_CODE = """
    package sums
    var Sink int
    func Spin(n int) { x := Sink; for i := 0; i < n; i++ { x = x*x + i }; Sink = x }
    func Work(n int) { Spin(n * %d) }
    """
GO_BENCHMARKS = """
    package sums
    import ("fmt"; "testing")
    func BenchmarkWork(b *testing.B) {
        for _, n := range []int{100, 1000} {
            b.Run(fmt.Sprint("n=", n), func(b *testing.B) { for b.Loop() { Work(n) } })
        }
    }
    func BenchmarkOther(b *testing.B) { Spin(b.N * 999) }
    func BenchmarkSkipped(b *testing.B) { b.Skip("no disk") }
    func TestNotRun(t *testing.T) { t.Fatal() }
    """
CATCH2_PROJECT = """
    cmake_minimum_required(VERSION 3.20)
    project(sums CXX)
    find_package(Catch2 3 REQUIRED)
    add_executable(sums sums.cpp)
    target_link_libraries(sums PRIVATE Catch2::Catch2WithMain)
    """
CATCH2_BENCHMARKS = """
    // Catch2 would time its clock for seconds in each run. The test of generators lets it.
    #define measure_environment_default assumed_environment
    #include <catch2/benchmark/catch_benchmark.hpp>
    #include <catch2/catch_test_macros.hpp>
    Catch::Benchmark::Environment Catch::Benchmark::Detail::assumed_environment() {
      return {{FDuration(30), {}}, {FDuration(30), {}}};
    }
    volatile unsigned sink;
    void work(int n) { unsigned x = sink; for (int i = 0; i < n; ++i) x = x * x + i; sink = x; }
    TEST_CASE("sums, of two sizes", "[!benchmark]") {
      BENCHMARK("changed") { work(%d); };
      SECTION("inner") { BENCHMARK("steady") { work(9999); }; }
    }
    TEST_CASE("no benchmark") { SUCCEED(); }
    """


@pytest.fixture
def tools(repo):
    prefix = installed("test/apps/tools.yml")
    repo.env["PATH"] = f"{prefix}/bin:{repo.env['PATH']}"
    # Kept with the build, since Go takes half a minute to compile its own library.
    compiled = Path(os.environ["RLBENCH_BIN_DIR"]).parent / "go-cache"
    repo.env |= {"GOCACHE": str(compiled), "CGO_ENABLED": "0"}

    def run(line):
        subprocess.run(line, shell=True, cwd=repo.path, env=repo.env, check=True)

    return run


def write_go(repo, factor):
    files = {"sums/sums.go": GO_CODE % factor, "sums/sums_test.go": GO_BENCHMARKS}
    write(repo, {"go.mod": "module example.invalid/a\ngo 1.24\n", **files})


@pytest.mark.usefixtures("tools")
def test_go_sub_benchmarks_that_got_slower_are_flagged(repo):
    for factor in (1, 4):
        write_go(repo, factor)
        repo.commit()
    repo.rlbench("init")
    assert "actions/setup-go" in (repo.path / ".github/workflows/rlbench.yml").read_text()
    repo.compare("--threshold=40", status=1)
    verdicts = repo.verdicts()
    verdicts.pop("sums::BenchmarkSkipped", None)
    assert verdicts == {
        "sums::BenchmarkWork/n=100": "regression",
        "sums::BenchmarkWork/n=1000": "regression",
        "sums::BenchmarkOther": "ok",
    }
    assert "no disk" in repo.printed.stdout


@pytest.mark.usefixtures("tools")
def test_go_benchmarks_run_as_go_test_runs_them(repo):
    benchmarks = """
        package sums
        import ("flag"; "fmt"; "sync"; "testing"; "time")
        var size = flag.Float64("size", 0, "")
        var once sync.Once
        func report(ns float64) func(*testing.B) {
            return func(b *testing.B) { Work(b.N); b.ReportMetric(ns * *size, "ns/op") }
        }
        func BenchmarkRoute(b *testing.B) {
            fmt.Print("loading... ")
            b.Run("users", report(1e6)); b.Run("users/42", report(2e6)); b.Run("left", report(1))
        }
        func BenchmarkLazy(b *testing.B) {
            for b.Loop() { once.Do(func() { time.Sleep(200 * time.Millisecond) }); Work(1e6) }
        }
        func BenchmarkRatio(b *testing.B) { b.ReportMetric(0, "ns/op"); b.ReportMetric(2, "ratio") }
        """
    write_go(repo, 1)
    write(repo, {"sums/sums_test.go": benchmarks})
    repo.suite("go", "go test ./sums -cover -cpu 1,2 -bench 'Route/users|Lazy|Ratio' -args -size=5")
    repo.rlbench("run", "--json", repo.path / "../out.json")
    results = json.loads((repo.path / "../out.json").read_text())
    means = {each["name"]: each["stats"]["mean"] for each in results["benchmarks"]}
    assert max(means.pop("BenchmarkLazy"), means.pop("BenchmarkLazy-2")) < 0.05
    assert means == pytest.approx(
        {f"BenchmarkRoute/users{end}": 5e-3 for end in ("", "-2")}
        | {f"BenchmarkRoute/users/42{end}": 10e-3 for end in ("", "-2")}
    )
    assert results["unmeasured"]["sums::BenchmarkRatio"]["reason"] == "it reports no time"


@pytest.mark.usefixtures("tools")
def test_run_parallel_gets_a_long_run_before_the_one_that_counts(repo):
    benchmarks = """
        package sums
        import "testing"
        var before int
        func BenchmarkShared(b *testing.B) {
            b.RunParallel(func(pb *testing.PB) { for pb.Next() {} })
            if b.N > 100000 && before < 1000 { b.Fatal("its grain came from one call") }
            before = b.N
        }
        """
    write_go(repo, 1)
    write(repo, {"sums/sums_test.go": benchmarks})
    repo.suite("go", "go test ./...")
    assert "BenchmarkShared" in repo.rlbench("run").stdout


def test_a_go_package_that_does_not_compile_gives_the_compilers_message(repo, tools):
    write_go(repo, 1)
    tools("echo 'func Broken() { missing() }' >>sums/sums.go")
    repo.rlbench("init")
    assert "undefined: missing" in repo.rlbench("list", status=2).stderr


def test_saved_output_of_go_is_compared(repo, tools):
    for name, factor in (("old", 1), ("new", 8)):
        write_go(repo, factor)
        tools(f"go test ./... -run=^$ -bench=Work -benchtime=20ms -count=3 -benchmem >{name}.txt")
    rows = repo.compare("--threshold=50", revisions=("old.txt", "new.txt"), status=1)
    assert rows["example.invalid/a/sums::BenchmarkWork/n=1000"]["verdict"] == "regression"


def test_saved_results_of_hyperfine_are_compared(repo, tools):
    for name, seconds in (("old", 0.01), ("new", 0.1)):
        tools(f"hyperfine -N --runs 3 -n nap 'sleep {seconds}' --export-json {name}.json")
    rows = repo.compare(revisions=("old.json", "new.json"), status=1)
    assert rows["nap"]["change_pct"] < -50


def test_a_catch2_benchmark_that_got_slower_is_flagged(repo):
    for size in (9999, 39999):
        write(repo, {"CMakeLists.txt": CATCH2_PROJECT, "sums.cpp": CATCH2_BENCHMARKS % size})
        repo.commit()
    repo.rlbench("init")
    (suite,) = tomllib.loads((repo.path / "rlbench.toml").read_text())["suite"]
    assert suite["kind"] == "catch2"
    repo.compare("--threshold=40", status=1)
    assert repo.verdicts() == {
        "sums, of two sizes::changed": "regression",
        "sums, of two sizes::inner/steady": "ok",
    }


def test_catch2s_generated_values_are_not_matched_when_their_number_changes(repo):
    source = """
        #include <catch2/benchmark/catch_benchmark.hpp>
        #include <catch2/catch_test_macros.hpp>
        #include <catch2/generators/catch_generators.hpp>
        TEST_CASE("t") { int n = GENERATE(%s); BENCHMARK("a") { return n; }; }
        """
    build = 'c++ -std=c++17 b.cpp -lCatch2Main -lCatch2 -o "$RLBENCH_BUILD_DIR/b"'
    repo.suite("catch2", '"$RLBENCH_BUILD_DIR/b" -r console', build=build)
    for values in ("1, 2", "2"):
        write(repo, {"b.cpp": source % values})
        repo.commit()
    repo.compare(status=2)
    assert repo.verdicts() == {"t::a": "incomparable", "t::a #2": "removed"}
