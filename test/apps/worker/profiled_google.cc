// With SIDE=slower, a function of the loop is slower, and the set-up of a run grows by more.

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <string>

#define SPINNER(name)                              \
  __attribute__((noinline)) void name(int units) { \
    for (int i = 0; i < units * 100000; ++i) {     \
      benchmark::DoNotOptimize(i);                 \
    }                                              \
  }

namespace {

SPINNER(hottest)
SPINNER(planted)
SPINNER(set_up)

void work(benchmark::State& state) {
  const bool slower = std::string(::secure_getenv("SIDE")) == "slower";
  set_up(slower ? 40 : 0);
  for (auto _ : state) {
    hottest(4);
    planted(slower ? 3 : 0);
  }
}

BENCHMARK(work);

}  // namespace

BENCHMARK_MAIN();
