#include "lib/doctor/reference_benchmarks.hpp"

#include <algorithm>
#include <cstdint>
#include <random>
#include <rlbench/harness.hpp>
#include <thread>
#include <vector>

namespace rlbench::doctor {
namespace {

/// A few milliseconds that lean on caches and branch prediction, as real work does.
void shuffle_and_sort(std::uint64_t seed) {
  std::vector<std::uint64_t> values(100'000);
  std::ranges::generate(values, std::mt19937_64(seed));
  std::ranges::sort(values);
  keep(values.front());
}

}  // namespace

int serve_reference_benchmarks() {
  const Benchmark alone({.name = one_thread}, [](State& state) {
    state.measure([&] { shuffle_and_sort(state.seed()); });
  });
  const Benchmark together({.name = two_threads}, [](State& state) {
    state.measure([&] {
      const std::jthread other(shuffle_and_sort, state.seed());
      shuffle_and_sort(state.seed());
    });
  });
  return serve();
}

}  // namespace rlbench::doctor
