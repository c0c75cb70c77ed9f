#pragma once

// This folder turns the model's data into the files that users keep, and those files back into
// data: results, comparison.json, recordings and output folders. A file that a release wrote opens
// in every later one. A reader's Error names the file and the cause.

#include <filesystem>

#include <string>

#include "lib/model/results.hpp"

namespace rlbench::formats {

/// Reads a result file of rlbench, pytest-benchmark, Google Benchmark, hyperfine or `go test`.
[[nodiscard]] model::SavedFile read_results(const std::filesystem::path& file);

/// As read_results, for bytes that have been read already.
[[nodiscard]] model::SavedFile parse_results(std::string bytes, const std::filesystem::path& file);

/// A pytest-benchmark file about this machine, dated now. Throws an Error that names a benchmark
/// whose `data` is not as Measured requires.
[[nodiscard]] std::string pytest_json(const model::MeasuredCommit& commit,
                                      const model::Results& results);

}  // namespace rlbench::formats
