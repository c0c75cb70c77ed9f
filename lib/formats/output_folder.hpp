#pragma once

// The folder that `compare` writes, and that `report` and `comment` read back. It may come from a
// fork, so nothing in it is believed unchecked.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/model/comparison.hpp"

namespace rlbench::formats {

inline constexpr auto set_aside_name = "comparison.earlier.json";

/// Every file that rlbench writes in an output folder.
inline constexpr std::array output_names{"baseline.json", "contender.json",  "metadata.json",
                                         "report.md",     "comparison.json", set_aside_name};

/// What metadata.json says of the CI run that made a comparison.
struct RunMetadata {
  std::optional<std::uint64_t> pull_request;
  std::optional<std::uint64_t> run_id;
  /// The pull request's head, where the comparison's head only stands for it.
  std::optional<std::string> pull_request_head;
};

/// Throws an Error if writing an output folder at `directory` would replace a file that rlbench did
/// not write.
void check_replaceable(const std::filesystem::path& directory);

/// Renames an earlier run's comparison.json, so that `report` and `comment` do not take it for this
/// run's, and yet a mistyped command loses nothing.
void set_verdicts_aside(const std::filesystem::path& directory);

/// Makes `directory` if need be and writes each file atomically. An earlier run's verdicts are
/// removed and the new comparison.json comes last, so a folder that has one is whole.
void write_folder(const std::filesystem::path& directory, const model::Comparison& comparison,
                  const RunMetadata& metadata, const Sides<std::string>& result_files,
                  const std::string& markdown);

/// Writes metadata.json and comparison.json alone.
void write_verdicts(const std::filesystem::path& directory, const model::Comparison& comparison,
                    const RunMetadata& metadata);

/// Reads directories that are output folders, or hold some, and merges their shards.
[[nodiscard]] std::vector<model::Run> read_runs(std::span<const std::filesystem::path> directories);

/// Joins each device's shards, and names the runs. Throws an Error when a shard is missing, is
/// there twice or belongs to another comparison. Where a job judged nothing, its device's other
/// shards stay apart instead.
[[nodiscard]] std::vector<model::Run> merge_shards(std::vector<model::Run> parts);

}  // namespace rlbench::formats
