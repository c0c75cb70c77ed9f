#pragma once

// Output folders, read back. They may come from a fork, so nothing in them is believed unchecked.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/compare/comparison.hpp"

namespace rlbench::report {

/// One device's comparison, or a shard of it.
struct Run {
  /// Tells it from the report's other runs. Before merging, its folder.
  std::string name;
  compare::Comparison comparison;
  /// What its metadata.json claims.
  std::optional<std::uint64_t> pull_request;
  std::optional<std::uint64_t> run_id;
  /// The pull request's head that it stands for; empty when unknown.
  std::string head;
};

/// Each directory is an output folder, or holds some. Their shards are merged.
[[nodiscard]] std::vector<Run> read_runs(std::span<const std::filesystem::path> directories);

/// Joins each device's shards, and names the runs. Throws an Error when a shard is missing, is
/// there twice or belongs to another comparison. Where a job judged nothing, its device's other
/// shards stay apart instead.
[[nodiscard]] std::vector<Run> merge_shards(std::vector<Run> parts);

}  // namespace rlbench::report
