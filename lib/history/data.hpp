#pragma once

// github-action-benchmark's data.js.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/results/results.hpp"
#include "lib/revision/details.hpp"

namespace rlbench::history {

/// One commit's results.
struct Entry {
  std::string suite;
  revision::Details commit;
  /// The repository's web page. When empty, the history's own is used.
  std::string repository_url;
  /// Milliseconds since 1970.
  std::int64_t date = 0;
  std::vector<results::Saved> benchmarks;
  /// Old fullname to new fullname.
  std::map<std::string, std::string> aliases;
  /// The suite keeps this many of its latest runs.
  std::optional<std::size_t> max_count;
};

/// A benchmark that the previous commit has too.
struct Step {
  std::string fullname;
  double previous_ops = 0;
  double ops = 0;
  /// Previous speed over this one: 2 means halved. Per item, when the items per call changed.
  double ratio = 1;
};

struct Addition {
  /// The new data.js.
  std::string text;
  std::size_t runs = 0;
  bool replaced = false;
  /// Empty for the suite's first.
  std::string previous_commit;
  std::vector<Step> steps;
};

/// Adds `entry` to the history in `bytes`, or to a new one, and keeps all else that it holds.
/// Throws an Error that names `file` when that is no history, or a benchmark that has no speed.
[[nodiscard]] Addition add(const std::optional<std::string>& bytes, const std::string& file,
                           const Entry& entry);

}  // namespace rlbench::history
