#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/history/data.hpp"

namespace rlbench::history {

/// The steps whose ratio is above the threshold, worst first. 200% means halved.
[[nodiscard]] std::vector<Step> alerts(const Addition& addition, double threshold_pct);

/// One alert as a line: "envs::test_simple: 100.0/s to 40.00/s, a ratio of 250%".
[[nodiscard]] std::string alert_text(const Step& step);

/// Reads users and teams, with or without their @, between commas or spaces.
[[nodiscard]] std::vector<std::string> parse_mentions(std::span<const std::string> lists);

/// The report of the alerts, short enough for a comment.
[[nodiscard]] std::string alert_markdown(const CommitResults& results, const Addition& addition,
                                         double threshold_pct,
                                         std::span<const std::string> mentions);

}  // namespace rlbench::history
