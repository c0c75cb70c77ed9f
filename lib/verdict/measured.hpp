#pragma once

// From a benchmark's samples to what reports and result files say about it.

#include <optional>
#include <string>

#include "lib/model/comparison.hpp"
#include "lib/model/samples.hpp"
#include "lib/stats/rule.hpp"

namespace rlbench::verdict {

/// The benchmark's row. `stop` is why measuring ended, which explains a row that is undecided.
[[nodiscard]] model::Row judge_samples(const model::BenchmarkSamples& samples,
                                       const stats::RuleParameters& rule,
                                       const model::MemoryLimit& memory, model::StopReason stop);

/// A warning if head spends far more than base on the first call in a process.
[[nodiscard]] std::optional<std::string> first_call_warning(const model::BenchmarkSamples& samples);

/// Every round of one side, unless it finished no pair or stopped. The caller adds the device.
[[nodiscard]] std::optional<model::Measured> result_of(const model::BenchmarkSamples& samples,
                                                       Side side);

}  // namespace rlbench::verdict
