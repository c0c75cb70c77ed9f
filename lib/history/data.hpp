#pragma once

// In: one commit's results, and a history in the format of github-action-benchmark's data.js. Out:
// the history with them added, and each benchmark's step from the commit before, for alert.hpp.
// store.hpp keeps the history in a folder or on a branch.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lib/git/commit_info.hpp"
#include "lib/model/results.hpp"

namespace rlbench::history {

/// One commit's results.
struct CommitResults {
  std::string suite;
  git::CommitInfo commit;
  /// The repository's web page. When empty, the history's own is used.
  std::string repository_url;
  /// The time of recording, in milliseconds since 1970.
  std::int64_t date = 0;
  /// The results are of uncommitted edits on top of the commit.
  bool dirty = false;
  std::vector<model::Saved> benchmarks;
  /// The name that a benchmark of an earlier run has today.
  std::function<std::string(const std::string&)> new_name_of = std::identity();
  /// The suite keeps this many of its latest runs.
  std::optional<std::size_t> max_count;
};

/// A benchmark against its own last value, of another commit.
struct Step {
  std::string fullname;
  double previous_ops = 0;
  double ops = 0;
  /// Previous speed over this one: 2 means halved. Per item, when the items per call changed.
  double ratio = 1;
  std::string previous_commit;
};

struct Addition {
  /// The new data.js.
  std::string text;
  std::size_t runs = 0;
  bool replaced = false;
  /// The commit of the run before; empty for the suite's first run.
  std::string previous_commit;
  std::vector<Step> steps;
  /// For each benchmark whose last value cannot be compared with the new one, its name and why.
  std::vector<std::string> uncompared;
};

/// Adds `results` to the history in `bytes`, or to a new one, and keeps all else that it holds.
/// Throws an Error that names `file` when that is no history, or would grow too large for
/// GitHub; or one that names a benchmark that has no speed.
[[nodiscard]] Addition add(const std::optional<std::string>& bytes, const std::string& file,
                           const CommitResults& results);

}  // namespace rlbench::history
