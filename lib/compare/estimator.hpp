#pragma once

#include <vector>

#include "lib/compare/samples.hpp"

namespace rlbench::compare {

/// A round's wall time, less the time that other programs kept it off its core. That can be told
/// only when one thread runs at a time; a parallel round keeps its wall time.
[[nodiscard]] double net_seconds(const suite::Round& round, bool parallel);

/// Whether the two sides do different amounts of work in a call, by their own account.
[[nodiscard]] bool work_changed(const PairSamples& pair);

/// The pair's evidence: log(head ops / base ops), per item when the work changed.
[[nodiscard]] double log_ratio(const PairSamples& pair);

/// Between a log ratio and a change in percent.
[[nodiscard]] double to_percent(double log_ratio);
[[nodiscard]] double from_percent(double change_pct);

/// Needs at least one value.
[[nodiscard]] double median(std::vector<double> values);

}  // namespace rlbench::compare
