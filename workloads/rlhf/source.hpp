#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "workloads/rlhf/token_file.hpp"

namespace rlbench::rlhf {

/// A JSON Lines file, and how to make a data set of it.
struct Source {
  std::filesystem::path file;
  Kind kind = Kind::prompt;
  std::int64_t length = 550;  ///< The number of tokens in a padded row.

  /// The folder to keep the tokens in. Without one they are kept in memory, and made every time.
  std::filesystem::path cache;

  /// Other names for "prompt" and "label", or for "prompt", "chosen" and "rejected".
  std::vector<std::string> fields;

  /// The most rows to read, counting those that are then dropped.
  std::optional<std::int64_t> max_rows;

  /// The most threads to tokenise on; by default, one for each core. The result is the same.
  std::optional<std::int64_t> threads;
};

}  // namespace rlbench::rlhf
