#include "lib/report/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "lib/error/error.hpp"
#include "lib/report/comparison_json.hpp"
#include "lib/results/json_file.hpp"

namespace rlbench::report {
namespace {

namespace fs = std::filesystem;

/// A link in an artifact could lead to any file of the machine that reads it.
bool has_plain_file(const fs::path& file) {
  std::error_code missing;
  const auto status = fs::symlink_status(file, missing);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    throw Error(fmt::format("'{}' is not a plain file", file.string()),
                "give the folder as 'rlbench compare --output' wrote it");
  }
  return fs::exists(status);
}

std::set<fs::path> folders_in(const fs::path& directory) {
  constexpr auto hint =
      "give the folder that 'rlbench compare --output' wrote, or one of such folders";
  if (!fs::is_directory(directory)) {
    throw Error(fmt::format("'{}' is not a folder", directory.string()), hint);
  }
  if (has_plain_file(directory / "comparison.json")) {
    return {directory};
  }
  std::set<fs::path> folders;
  for (const auto& item : fs::directory_iterator(directory)) {
    if (fs::is_directory(item.symlink_status()) &&
        has_plain_file(item.path() / "comparison.json")) {
      folders.insert(item.path());
    }
  }
  if (folders.empty()) {
    throw Error(fmt::format("'{}' holds no comparison.json", directory.string()), hint);
  }
  return folders;
}

Run read_folder(const fs::path& folder) {
  Run run{.name = folder.string(), .comparison = read_comparison(folder / "comparison.json")};
  nlohmann::json metadata;
  if (const auto file = folder / "metadata.json"; has_plain_file(file)) {
    metadata = results::parse_json(results::read_json_text(file), file);
  }
  const auto number = [&](const char* key) {
    return metadata.contains(key) && metadata.at(key).is_number_unsigned()
               ? std::optional(metadata.at(key).get<std::uint64_t>())
               : std::nullopt;
  };
  const auto text = [&](const char* key) {
    return metadata.contains(key) && metadata.at(key).is_string()
               ? std::optional(metadata.at(key).get<std::string>())
               : std::nullopt;
  };
  run.pull_request = number("pr_number");
  run.run_id = number("run_id");
  run.head =
      text("pr_head_sha").value_or(run.comparison.sha.head.value_or(text("head_sha").value_or("")));
  return run;
}

}  // namespace

std::vector<Run> read_runs(std::span<const fs::path> directories) {
  std::vector<Run> parts;
  std::set<fs::path> seen;
  for (const auto& directory : directories) {
    for (const auto& folder : folders_in(directory)) {
      if (seen.insert(fs::canonical(folder)).second) {
        parts.push_back(read_folder(folder));
      }
    }
  }
  return merge_shards(std::move(parts));
}

}  // namespace rlbench::report
