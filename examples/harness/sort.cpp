#include <algorithm>
#include <cstdint>
#include <random>
#include <rlbench/harness.hpp>
#include <vector>

namespace {

const rlbench::Benchmark sort({.group = "arrays", .name = "test_sort"}, [](rlbench::State& state) {
  std::vector<std::uint64_t> input(10'000);  // Set-up is not timed.
  std::ranges::generate(input, std::mt19937_64(state.seed()));
  std::vector<std::uint64_t> values;

  state.set_items(std::ssize(input), "values");
  state.measure([&] {
    values = input;
    std::ranges::sort(values);
  });
});

}  // namespace

int main() { return rlbench::serve(); }
