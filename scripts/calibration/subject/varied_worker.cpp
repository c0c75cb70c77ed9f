// Serves the benchmarks of varied.c.

#include <rlbench/harness.hpp>
#include <string>

extern "C" {
void varied_set_up();
void varied_call(unsigned number);
}

int main() {
  for (unsigned number = 0; number < 20; ++number) {
    const auto name = (number < 10 ? "piece[0" : "piece[") + std::to_string(number) + "]";
    const rlbench::Benchmark registered({.name = name}, [number](rlbench::State& state) {
      varied_set_up();
      state.measure([&] { varied_call(number); });
    });
  }
  return rlbench::serve();
}
