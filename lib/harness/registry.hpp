#pragma once

#include <functional>
#include <optional>
#include <rlbench/harness.hpp>
#include <string>
#include <vector>

namespace rlbench::harness {

/// One benchmark with one of its parameters.
struct Entry {
  std::string fullname;
  std::string name;
  std::string group;
  std::optional<std::string> param;
  std::vector<std::string> tags;
  std::function<void(State&)> body;
};

/// All the benchmarks, in the order of their registration.
[[nodiscard]] std::vector<Entry>& registry();

}  // namespace rlbench::harness
