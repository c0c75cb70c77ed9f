#pragma once

// Looks at this machine. Out: a Check for each thing that comparisons rely on, and from noise.hpp
// the smallest loss that they could detect here.

#include <cstdint>
#include <string>
#include <vector>

namespace rlbench::doctor {

enum class Health : std::uint8_t {
  ok,
  /// Absent, but comparisons work without it.
  absent,
  /// Comparisons cannot work until it is mended.
  broken,
};

struct Check {
  std::string subject;
  Health health = Health::ok;
  std::string finding;
};

/// The programs, kernel features, cache and configuration that comparisons rely on.
[[nodiscard]] std::vector<Check> check_tools();

/// Processor, GPUs and renderer. Their drivers may start threads, so time nothing afterwards.
[[nodiscard]] std::vector<Check> check_devices();

}  // namespace rlbench::doctor
