#pragma once

#include <string_view>
#include <vector>

#include "lib/config/pattern.hpp"
#include "lib/model/samples.hpp"

namespace rlbench::config {

/// One of `count` shares of the benchmarks, counted from 1.
struct Shard {
  int index = 1;
  int count = 1;
};

/// Reads "2/4".
[[nodiscard]] Shard parse_shard(std::string_view text);

/// The benchmarks that the command line asks for.
struct Selection {
  /// A benchmark that any of these finds is selected, slow or not.
  std::vector<Pattern> patterns;
  bool slow_too = false;
  Shard shard;

  /// Whether the benchmark is selected, for this shard or for another.
  [[nodiscard]] bool includes(const model::Benchmark& benchmark) const;
};

}  // namespace rlbench::config
