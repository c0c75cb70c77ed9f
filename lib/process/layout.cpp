#include "lib/process/layout.hpp"

#include <sys/personality.h>

#include <random>

namespace rlbench::process {
namespace {

constexpr unsigned long only_ask = 0xffffffff;
// Two pages give the stack every alignment, and keep what a benchmark's `env` prints readable.
constexpr std::size_t stack_range = 8192;

unsigned long current_personality() { return static_cast<unsigned>(::personality(only_ask)); }

}  // namespace

bool fix_layout() noexcept { return ::personality(current_personality() | ADDR_NO_RANDOMIZE) >= 0; }

bool can_fix_layout() {
  const auto before = current_personality();
  return fix_layout() && ::personality(before) >= 0;
}

Environment padded_environment(const Command& command, std::uint64_t seed) {
  auto environment = command.environment;
  auto& padding = environment["RLBENCH_PADDING"] = "";
  // The kernel puts each text on the stack with its final zero and a pointer to it.
  constexpr std::size_t overhead = 1 + sizeof(char*);
  std::size_t bytes = 0;
  for (const auto& argument : command.arguments) {
    bytes += argument.size() + overhead;
  }
  for (const auto& [name, value] : environment) {
    bytes += name.size() + 1 + value.size() + overhead;
  }
  padding.assign((std::mt19937_64(seed)() - bytes) % stack_range, ' ');
  return environment;
}

}  // namespace rlbench::process
