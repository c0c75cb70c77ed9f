#include "lib/config/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/error/error.hpp"
#include "lib/text/text.hpp"

namespace rlbench::config {
bool Selection::includes(const model::Benchmark& benchmark) const {
  if (patterns.empty()) {
    return slow_too || !std::ranges::contains(benchmark.tags, "slow");
  }
  return std::ranges::any_of(
      patterns, [&](const auto& pattern) { return pattern.found_in(benchmark.fullname); });
}

Shard parse_shard(std::string_view text) {
  const auto slash = text.find('/');
  const auto count = slash == std::string_view::npos ? "" : text.substr(slash + 1);
  const Shard shard{.index = text::to_number<int>(text.substr(0, slash)).value_or(0),
                    .count = text::to_number<int>(count).value_or(0)};
  if (shard.index < 1 || shard.index > shard.count) {
    throw Error(fmt::format("--shard: '{}' is not I/N with I from 1 to N", text),
                "write it like 1/4, and run 2/4, 3/4 and 4/4 too");
  }
  return shard;
}

}  // namespace rlbench::config
