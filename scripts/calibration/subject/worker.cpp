// Serves work.c to rlbench.

#include <cstdint>
#include <rlbench/harness.hpp>
#include <string>

extern "C" void work_set_up(std::uint64_t seed);
extern "C" double work_round();
extern "C" int neighbour_count();
extern "C" void neighbour_set_up(std::uint64_t seed);
extern "C" double neighbour_round();

int main() {
  const rlbench::Benchmark work({.name = "work"}, [](rlbench::State& state) {
    work_set_up(state.seed());
    state.measure([] { rlbench::keep(work_round()); });
  });
  for (int i = 0; i < neighbour_count(); ++i) {
    const rlbench::Benchmark neighbour({.name = "neighbour" + std::to_string(i)},
                                       [](rlbench::State& state) {
                                         neighbour_set_up(state.seed());
                                         state.measure([] { rlbench::keep(neighbour_round()); });
                                       });
  }
  return rlbench::serve();
}
