// Serves work.c to rlbench.

#include <cstdint>
#include <rlbench/harness.hpp>

extern "C" void work_set_up(std::uint64_t seed);
extern "C" double work_round();

int main() {
  const rlbench::Benchmark work({.name = "work"}, [](rlbench::State& state) {
    work_set_up(state.seed());
    state.measure([] { rlbench::keep(work_round()); });
  });
  return rlbench::serve();
}
