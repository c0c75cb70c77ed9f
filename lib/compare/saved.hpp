#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "lib/compare/comparison.hpp"
#include "lib/compare/memory.hpp"
#include "lib/results/results.hpp"

namespace rlbench::compare {

enum class Statistic : std::uint8_t { ops, median };

struct SavedOptions {
  Statistic statistic = Statistic::ops;
  std::function<double(const std::string& fullname)> threshold_pct = [](const std::string&) {
    return 5.0;
  };
  /// A renamed benchmark is selected by either of its names.
  std::function<bool(const std::string& fullname)> selected = [](const std::string&) {
    return true;
  };
  /// Base's fullname to head's. Used when base has only the old name and head only the new.
  std::map<std::string, std::string> aliases;
  /// The thresholds are base's, so a renamed benchmark has that of its old name.
  bool by_old_names = false;
  /// For benchmarks whose peak both files give.
  MemoryGate memory;
};

/// Judges two saved files by the plain rule: a change beyond the threshold. The caller fills in
/// the labels, the overall thresholds, `fail_on` and each row's `accepted`.
/// Throws an Error when the files have no selected benchmark in common.
[[nodiscard]] Comparison compare_saved(const Sides<results::SavedFile>& files,
                                       const SavedOptions& options);

}  // namespace rlbench::compare
