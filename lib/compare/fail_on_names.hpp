#pragma once

// The choices of --fail-on, as they are typed and as comparison.json keeps them.

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "lib/compare/comparison.hpp"

namespace rlbench::compare {

inline constexpr std::array fail_on_fields{
    std::pair{"regression", &FailOn::regression}, std::pair{"inconclusive", &FailOn::inconclusive},
    std::pair{"removed", &FailOn::removed}, std::pair{"never", &FailOn::never}};

/// Passes over names that it does not know.
[[nodiscard]] inline FailOn fail_on_from(std::span<const std::string> names) {
  FailOn fail_on;
  for (const auto& [name, field] : fail_on_fields) {
    fail_on.*field = std::ranges::contains(names, name);
  }
  return fail_on;
}

[[nodiscard]] inline std::vector<std::string> names_of(const FailOn& fail_on) {
  std::vector<std::string> names;
  for (const auto& [name, field] : fail_on_fields) {
    if (fail_on.*field) {
      names.emplace_back(name);
    }
  }
  return names;
}

}  // namespace rlbench::compare
