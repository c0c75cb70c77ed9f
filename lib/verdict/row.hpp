#pragma once

#include <optional>
#include <string>

#include "lib/model/comparison.hpp"
#include "lib/verdict/match.hpp"

namespace rlbench::verdict {

/// What one side has to show for a benchmark, whether it was measured now or read from a file.
struct SideFigures {
  std::string name;
  std::string fullname;
  std::optional<std::string> inputs;
  std::optional<double> ops;
  model::Timing timing;
  std::optional<double> items;
  std::optional<std::string> item_unit;
  std::optional<model::FailureOrSkip> stopped;
};

/// The one ladder of verdicts: removed, failed, added, and then incomparable, for a skip, for
/// `obstacle`, for other inputs or for work in different units. A row that is none of these comes
/// back inconclusive, for the caller to judge its speed. The figures of a side that lacks the
/// benchmark are empty.
[[nodiscard]] model::Row classify(const Match& match, const Sides<SideFigures>& figures,
                                  const std::optional<std::string>& obstacle = {});

}  // namespace rlbench::verdict
