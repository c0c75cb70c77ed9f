// Work with a slowdown planted in one function, built without frame pointers. With the argument
// "once" it is a command, and otherwise a worker. "slower" is head.

#include <algorithm>
#include <cstdint>
#include <rlbench/harness.hpp>
#include <span>
#include <string_view>
#include <thread>

namespace {

using Arguments = std::span<char*>;

bool has(Arguments arguments, std::string_view word) {
  return std::ranges::contains(arguments, word);
}

/// A unit takes about 0.15 ms. The salt keeps the compiler from merging the callers.
template <std::uint64_t Salt>
[[gnu::always_inline]] inline void spin(int units) {
  std::uint64_t value = Salt;
  for (int i = 0; i < units * 100'000; ++i) {
    value = (value ^ (value >> 7U)) * Salt;
    asm volatile("" : "+r"(value));
  }
}

[[gnu::noinline]] void hottest(int units) { spin<11>(units); }
[[gnu::noinline]] void planted(int units) { spin<13>(units); }
[[gnu::noinline]] void set_up(int units) { spin<19>(units); }

[[gnu::noinline]] void one_call(bool slower) {
  hottest(14);
  planted(slower ? 7 : 1);
  rlbench::keep(slower);  // So that the last call is no jump.
}

}  // namespace

int main(int argc, char** argv) {
  const Arguments arguments(argv, static_cast<std::size_t>(argc));
  const bool slower = has(arguments, "slower");
  if (has(arguments, "once")) {
    // Enough work to outweigh the start of a process.
    const std::jthread thread([=] {
      one_call(slower);
      planted(slower ? 20 : 0);
    });
    return 0;
  }
  const rlbench::Benchmark work({.name = "work"}, [=](rlbench::State& state) {
    // Head's untimed work grows by more than its calls do.
    set_up(slower ? 200 : 0);
    state.before_round([=] { set_up(slower ? 10 : 0); });
    state.measure([=] { one_call(slower); });
  });
  return rlbench::serve();
}
