#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "workloads/rlhf/text_file.hpp"

namespace rlbench::rlhf {

struct Row {
  std::int64_t line = 0;
  std::vector<std::string> texts;  ///< The texts of the fields asked for, in order, as valid UTF-8.
};

/// Reads the next JSON object into `row`, whose memory it reuses. Returns false at the end of the
/// file. Passes over blank lines and other fields. An error begins with "FILE:LINE: ".
[[nodiscard]] bool read_row(TextFile& file, std::span<const std::string> fields, Row& row);

}  // namespace rlbench::rlhf
