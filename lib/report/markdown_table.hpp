#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/report/runs.hpp"

namespace rlbench::report {

/// A benchmark of one run.
struct Line {
  const Run* run = nullptr;
  const compare::Row* row = nullptr;
  /// Its short name, unless another benchmark shares that.
  const std::string* name = nullptr;
};

/// What --columns chooses from.
[[nodiscard]] std::vector<std::string> column_names();

/// Empty `columns` are the default ones. A name and the verdict are shown in any case.
[[nodiscard]] std::string markdown_table(std::span<const Line> lines,
                                         std::vector<std::string> columns, bool several_runs);

}  // namespace rlbench::report
