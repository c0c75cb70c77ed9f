#include <catch2/catch_test_macros.hpp>

#include "lib/process/layout.hpp"
#include "lib/process/run.hpp"

namespace rlbench::process {

TEST_CASE("equal seeds give equal addresses, whatever the variables, and others move the stack") {
  if (!can_fix_layout()) {
    SKIP("the kernel refuses to turn address randomisation off");
  }
  const auto addresses = [](std::uint64_t seed, const std::string& variable) {
    // The starts of the code, the stack and the heap.
    const Command command{.arguments = {"cut", "-d", " ", "-f", "26,28,47", "/proc/self/stat"},
                          .environment = {{"PATH", "/usr/bin:/bin"}, {"OWN", variable}},
                          .layout_seed = seed};
    return capture(command).output;
  };
  CHECK(addresses(1, "a") == addresses(1, std::string(40, 'b')));
  CHECK(addresses(1, "a") != addresses(2, "a"));
}

}  // namespace rlbench::process
