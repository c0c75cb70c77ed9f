#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/model/comparison.hpp"

namespace rlbench::report {

/// A benchmark of one run.
struct Line {
  const model::Run* run = nullptr;
  const model::Row* row = nullptr;
  /// The benchmark's short name, or its fullname if another benchmark shares that.
  const std::string* name = nullptr;
  /// How much of its fullname a table leaves out.
  std::size_t prefix_size = 0;
};

/// What --columns chooses from.
[[nodiscard]] std::vector<std::string> column_names();

/// The table of `lines`. Empty `columns` are the default ones; a name and the verdict always show.
[[nodiscard]] std::string markdown_table(std::span<const Line> lines,
                                         std::vector<std::string> columns, bool several_runs);

}  // namespace rlbench::report
