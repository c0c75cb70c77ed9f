#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "workloads/rlhf/text_file.hpp"

namespace rlbench::rlhf {

struct Row {
  std::int64_t line = 0;
  std::vector<std::string> texts;  ///< Valid UTF-8, in the order of the fields asked for.
};

/// Reads the next JSON object into `row`, whose memory it reuses; false at the end of the file.
/// Passes over blank lines and other fields. An error begins with "FILE:LINE: ".
[[nodiscard]] bool read_row(TextFile& file, std::span<const std::string> fields, Row& row);

}  // namespace rlbench::rlhf
