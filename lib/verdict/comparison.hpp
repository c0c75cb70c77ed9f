#pragma once

// Stages 3 and 6, match and judge. In: each side's list of benchmarks, and then their samples or
// saved results, with the policy. Out: a Comparison, which is all that reports are made from.
// Everything in this folder is a pure function.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "lib/model/comparison.hpp"
#include "lib/verdict/match.hpp"

namespace rlbench::verdict {

/// `comparison`, which has its rows, with all that the policy and the selection add to them: the
/// limits, what is accepted, what head loosens or removes, and the settings that had no effect.
[[nodiscard]] model::Comparison with_policy(model::Comparison comparison,
                                            std::span<const Match> matches,
                                            const config::Shard& shard,
                                            const config::EffectivePolicy& given);

/// Gathers the warnings of measured benchmarks, to give each once.
class GroupedWarnings {
 public:
  void add(const model::BenchmarkSamples& samples);

  /// Each warning, after the names of the benchmarks that it concerns.
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  std::map<std::string, std::vector<std::string>> concerned_;
};

}  // namespace rlbench::verdict
