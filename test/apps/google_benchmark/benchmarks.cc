// A suite as its users write one. KNOBS in the environment stands for an edit to the code.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <thread>

namespace {

bool knob(const char* name) {
  const char* knobs = ::secure_getenv("KNOBS");
  return knobs != nullptr && std::strstr(knobs, name) != nullptr;
}

[[gnu::noinline]] void work(std::int64_t steps) {
  std::uint64_t value = 1;
  for (std::int64_t i = 0; i < steps; ++i) {
    value = (value ^ (value >> 29)) * 6364136223846793005U;
  }
  benchmark::DoNotOptimize(value);
}

void steady(benchmark::State& state) {
  for (auto _ : state) {
    work(state.range(0));
  }
}
BENCHMARK(steady)->Name("BM_steady")->Arg(100)->Arg(10000)->Unit(benchmark::kMicrosecond);

void planted(benchmark::State& state) {
  const int planted_steps = 1000;
  for (auto _ : state) {
    work(planted_steps);
  }
}
BENCHMARK(planted)->Name("BM_planted");

/// Says that an iteration took 2 ms, which a test can check exactly.
void stated(benchmark::State& state) {
  const int items = knob("more") ? 20 : 10;
  for (auto _ : state) {
    state.SetIterationTime(0.0002 * items);
  }
  state.SetItemsProcessed(state.iterations() * items);
  state.SetComplexityN(items);
}
BENCHMARK(stated)->UseManualTime()->Name("stated/ns");
BENCHMARK(stated)->UseManualTime()->Name("stated/us")->Unit(benchmark::kMicrosecond);
BENCHMARK(stated)->UseManualTime()->Name("stated/ms")->Unit(benchmark::kMillisecond);
BENCHMARK(stated)->UseManualTime()->Name("stated/s")->Unit(benchmark::kSecond);
BENCHMARK(stated)->UseManualTime()->Name("stated/fixed")->Iterations(7);
BENCHMARK(stated)->UseManualTime()->Name("stated/repeated")->Repetitions(3);
BENCHMARK(stated)->UseManualTime()->Name("stated/summed")->Repetitions(3)->ReportAggregatesOnly();
BENCHMARK(stated)->UseManualTime()->Name("stated/twice")->Arg(1)->Arg(1);
BENCHMARK(stated)->UseManualTime()->Name("stated<int[2], a*>/(b|c)+?{1}^$.\\ 'é\"");
BENCHMARK(stated)->UseManualTime()->Name("scaling")->Arg(1)->Arg(2)->Complexity();

/// Forgets to multiply by the iterations.
void miscounted(benchmark::State& state) {
  for (auto _ : state) {
    state.SetIterationTime(knob("more") ? 0.01 : 0.001);
  }
  state.SetItemsProcessed(5040);
}
BENCHMARK(miscounted)->UseManualTime();

void threads(benchmark::State& state) {
  for (auto _ : state) {
    work(1000);
  }
}
BENCHMARK(threads)->Name("BM_threads")->Threads(2)->UseRealTime();

void delegates(benchmark::State& state) {
  for (auto _ : state) {
    std::thread(work, knob("longer") ? 3000000 : 300000).join();
  }
}
BENCHMARK(delegates)->Name("BM_delegates");

void sleeps(benchmark::State& state) {
  const useconds_t time = knob("longer") ? 15000 : 1000;
  for (auto _ : state) {
    ::usleep(time);
  }
}
BENCHMARK(sleeps)->Name("BM_sleeps");

void faulty(benchmark::State& state) {
  if (knob("errs")) {
    state.SkipWithError("the input is missing");
  } else if (knob("crashes")) {
    std::fputs("last words\n", stderr);
    std::abort();
  } else if (knob("hangs")) {
    ::pause();
  } else if (knob("quits")) {
    std::_Exit(0);
  }
#ifndef BEFORE_1_8
  if (knob("skips")) {
    state.SkipWithMessage("needs AVX-1024");
  }
#endif
  for (auto _ : state) {
    state.SetIterationTime(0.001);
  }
}
BENCHMARK(faulty)->Name("BM_faulty")->UseManualTime();

}  // namespace

int main(int argc, char** argv) {
  if (knob("chatty")) {
    std::cout << "{\"benchmarks\": [\nprocess " << ::getpid() << "\nLoading... ";
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 1;
  }
  benchmark::RunSpecifiedBenchmarks();
  if (knob("chatty")) {
    std::cout << "done\nBM_goodbye\n";
  }
}
