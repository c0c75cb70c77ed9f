#include "lib/formats/output_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/formats/comparison_json.hpp"
#include "lib/json/read.hpp"

namespace rlbench::formats {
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

/// Whether a run that ended without a verdict may have left the folder.
bool is_unfinished(const fs::path& folder) {
  return fs::is_empty(folder) || std::ranges::any_of(output_names, [&](const char* name) {
           return has_plain_file(folder / name);
         });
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
  bool any_verdict = false;
  for (const auto& item : fs::directory_iterator(directory)) {
    if (fs::is_directory(item.symlink_status()) && is_unfinished(item.path())) {
      folders.insert(item.path());
      any_verdict = any_verdict || has_plain_file(item.path() / "comparison.json");
    }
  }
  if (!any_verdict) {
    throw Error(fmt::format("'{}' holds no comparison.json", directory.string()), hint);
  }
  return folders;
}

model::Run read_folder(const fs::path& folder) {
  if (!has_plain_file(folder / "comparison.json")) {
    return {.name = folder.string(),
            .comparison = {.device = "unknown",
                           .warnings = {fmt::format("the run that made '{}' left no verdict in it",
                                                    folder.filename().string())}}};
  }
  model::Run run{.name = folder.string(),
                 .comparison = read_comparison(folder / "comparison.json")};
  const auto file = folder / "metadata.json";
  const auto metadata = has_plain_file(file) ? json::read(file) : json::Value();
  run.pull_request = json::lenient<std::uint64_t>(metadata, "pr_number");
  run.run_id = json::lenient<std::uint64_t>(metadata, "run_id");
  run.head = json::lenient<std::string>(metadata, "pr_head_sha")
                 .value_or(run.comparison.sha.head.value_or(json::text_at(metadata, "head_sha")));
  return run;
}

void write_metadata(const fs::path& directory, const model::Comparison& comparison,
                    const RunMetadata& metadata) {
  json::Ordered fields{{"device", comparison.device},
                       {"pr_number", metadata.pull_request},
                       {"base_sha", comparison.sha.base},
                       {"head_sha", comparison.sha.head},
                       {"run_id", metadata.run_id}};
  if (metadata.pull_request_head) {
    fields["pr_head_sha"] = metadata.pull_request_head;
  }
  files::write_atomically(directory / "metadata.json", json::dump(fields, 2) + '\n');
}

}  // namespace

void check_replaceable(const fs::path& directory) {
  // It is written first. The result files could be anyone's, going by their content.
  const auto metadata =
      json::Value::parse(files::try_read(directory / "metadata.json").value_or(""), nullptr, false);
  if (metadata.contains("pr_number") && metadata.contains("head_sha")) {
    return;
  }
  for (const char* name : output_names) {
    if (std::error_code missing; fs::is_regular_file(directory / name, missing)) {
      throw Error(fmt::format("--output would replace '{}', which is not of an earlier comparison",
                              (directory / name).string()),
                  "name a folder that is new, empty or an earlier output");
    }
  }
}

void set_verdicts_aside(const fs::path& directory) {
  std::error_code absent;
  fs::rename(directory / "comparison.json", directory / set_aside_name, absent);
}

void write_folder(const fs::path& directory, const model::Comparison& comparison,
                  const RunMetadata& metadata, const Sides<std::string>& result_files,
                  const std::string& markdown) {
  files::make_directories(directory);
  write_metadata(directory, comparison, metadata);
  // From the first new file on, an earlier run's verdicts no longer describe the folder.
  std::error_code absent;
  fs::remove(directory / "comparison.json", absent);
  fs::remove(directory / set_aside_name, absent);
  files::write_atomically(directory / "baseline.json", result_files.base);
  files::write_atomically(directory / "contender.json", result_files.head);
  files::write_atomically(directory / "report.md", markdown);
  files::write_atomically(directory / "comparison.json", comparison_json(comparison));
}

void write_verdicts(const fs::path& directory, const model::Comparison& comparison,
                    const RunMetadata& metadata) {
  write_metadata(directory, comparison, metadata);
  files::write_atomically(directory / "comparison.json", comparison_json(comparison));
}

std::vector<model::Run> read_runs(std::span<const fs::path> directories) {
  std::vector<model::Run> parts;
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

}  // namespace rlbench::formats
