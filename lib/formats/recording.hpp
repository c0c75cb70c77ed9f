#pragma once

// Raw rounds as JSON Lines, a pair on each line, to try estimators and rules on without measuring.

#include <filesystem>
#include <string>
#include <vector>

#include "lib/model/samples.hpp"

namespace rlbench::formats {

struct RecordedPair {
  std::string fullname;
  model::PairSamples samples;
};

/// A line for each pair in which both sides ran. Only what the speed estimate needs is kept.
[[nodiscard]] std::string recording_lines(const model::BenchmarkSamples& samples);

[[nodiscard]] std::vector<RecordedPair> read_recording(const std::filesystem::path& file);

}  // namespace rlbench::formats
