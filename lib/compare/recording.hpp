#pragma once

// Raw rounds as JSON Lines, a pair on each line, to try estimators and rules on without measuring.

#include <filesystem>
#include <string>
#include <vector>

#include "lib/compare/samples.hpp"

namespace rlbench::compare {

struct RecordedPair {
  std::string fullname;
  PairSamples samples;
};

/// One line, with its line break. Only what the speed estimate needs is kept.
[[nodiscard]] std::string to_line(const RecordedPair& pair);

[[nodiscard]] std::vector<RecordedPair> read_recording(const std::filesystem::path& file);

}  // namespace rlbench::compare
