#pragma once

// Which of base's benchmarks meets which of head's, and which of them this run takes.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/config/policy.hpp"
#include "lib/config/selection.hpp"
#include "lib/stats/rule.hpp"

namespace rlbench::verdict {

/// The benchmarks that each side has, with no fullname twice on one side.
using Listings = Sides<std::vector<model::Benchmark>>;

/// One benchmark, on both sides or on one.
struct Match {
  /// Its name on each side, which is empty where that side lacks it, and its place in the listing.
  Sides<std::string> fullname;
  Sides<std::size_t> position;
  /// Whether the selection includes it, on either side; and whether it also falls to this shard.
  bool selected = false;
  bool in_shard = false;
  /// It would have been selected, but for the policy's `exclude`.
  bool excluded = false;
  stats::RuleParameters rule;

  [[nodiscard]] bool on(Side side) const { return !fullname[side].empty(); }
  [[nodiscard]] bool on_both() const { return on(Side::base) && on(Side::head); }

  /// Head's name for the benchmark, or base's if head removed it.
  [[nodiscard]] const std::string& name() const {
    return on(Side::head) ? fullname.head : fullname.base;
  }

  /// The benchmark's elements of two lists that are in the order of the listings.
  template <typename Item>
  [[nodiscard]] Sides<std::optional<Item>> pick(const std::vector<Item>& base,
                                                const std::vector<Item>& head) const {
    return {.base = on(Side::base) ? std::optional(base[position.base]) : std::nullopt,
            .head = on(Side::head) ? std::optional(head[position.head]) : std::nullopt};
  }
};

/// The fullnames that each side has.
[[nodiscard]] Sides<std::vector<std::string>> fullnames_of(std::span<const Match> matches);

/// Head's benchmarks in order, then those that only base has. An alias joins two names when base
/// has only the old one and head only the new; of several such, the first in base's order does.
[[nodiscard]] std::vector<Match> match_benchmarks(const Listings& listings,
                                                  const config::Selection& selection,
                                                  const config::EffectivePolicy& policy);

/// As match_benchmarks, but throws an Error when that leaves nothing to measure in any shard.
[[nodiscard]] std::vector<Match> select_benchmarks(const Listings& listings,
                                                   const config::Selection& selection,
                                                   const config::EffectivePolicy& policy = {});

}  // namespace rlbench::verdict
