#include "lib/results/read.hpp"

#include <fmt/format.h>

#include <limits>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "lib/error/error.hpp"
#include "lib/results/json_file.hpp"

namespace rlbench::results {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

Error foreign(const fs::path& file, std::string_view cause) {
  return Error(fmt::format("'{}' is not a pytest-benchmark file: {}", file.string(), cause),
               "give a file from 'rlbench run --json' or 'pytest --benchmark-json', or an output "
               "folder's baseline.json or contender.json");
}

/// Null when `object` lacks the key or is no object.
const json& member(const json& object, const char* key) {
  static const json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::optional<std::string> text_of(const json& value) {
  if (!value.is_string() || value.get_ref<const std::string&>().empty()) {
    return std::nullopt;
  }
  return value.get<std::string>();
}

std::optional<double> number_of(const json& value) {
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

Saved read_benchmark(const json& entry, std::size_t position, const fs::path& file) {
  const auto name = text_of(member(entry, "name"));
  const auto fullname = text_of(member(entry, "fullname"));
  if (!fullname) {
    throw foreign(file, fmt::format("benchmark {} has no 'fullname'", position));
  }
  const auto& stats = member(entry, "stats");
  if (!stats.contains("ops") && !stats.contains("mean")) {
    throw foreign(file, fmt::format("'{}' has no 'stats' with 'ops' or 'mean'", *fullname));
  }
  const auto figure = [&](const char* key) {
    const auto& value = member(stats, key);
    if (!value.is_number() && !value.is_null()) {
      throw foreign(file, fmt::format("'stats.{}' of '{}' is not a number", key, *fullname));
    }
    return number_of(value).value_or(std::numeric_limits<double>::quiet_NaN());
  };
  // A pytest suite may put anything in extra_info, so a value of another type is not a fault.
  const auto& extra = member(entry, "extra_info");
  Saved saved{.name = name.value_or(*fullname),
              .fullname = *fullname,
              .ops = stats.contains("ops") ? figure("ops") : 1 / figure("mean"),
              .median_seconds = figure("median"),
              .items = number_of(member(extra, "items")),
              .item_unit = text_of(member(extra, "item_unit")),
              .device = text_of(member(extra, "device"))};
  for (const auto& [key, field] : timing_fields) {
    saved.timing.*field = number_of(member(stats, key));
  }
  if (const double peak = number_of(member(extra, "peak_rss_bytes")).value_or(0);
      peak >= 1 && peak < 0x1p62) {
    saved.peak_rss_bytes = static_cast<std::int64_t>(peak);
  }
  if (const double peak = number_of(member(extra, "peak_device_bytes")).value_or(-1);
      peak >= 0 && peak < 0x1p62) {
    saved.peak_device_bytes = static_cast<std::int64_t>(peak);
  }
  for (const auto& [key, field] : hardware_fields) {
    saved.hardware.*field = text_of(member(extra, key));
  }
  return saved;
}

std::optional<std::string> commit_of(const json& root) {
  // Outside a repository, pytest-benchmark writes "unversioned" or "unknown".
  auto id = text_of(member(member(root, "commit_info"), "id"));
  return id == "unversioned" || id == "unknown" ? std::nullopt : std::move(id);
}

std::optional<std::string> processor_of(const json& root) {
  const auto& cpu = member(member(root, "machine_info"), "cpu");
  return text_of(member(cpu, cpu.contains("brand_raw") ? "brand_raw" : "brand"));
}

}  // namespace

SavedFile read(const fs::path& file) {
  SavedFile saved{.json = read_json_text(file)};
  const auto root = parse_json(saved.json, file);
  const auto& entries = member(root, "benchmarks");
  if (!entries.is_array()) {
    throw foreign(file, "it has no list of 'benchmarks'");
  }
  saved.commit_id = commit_of(root);
  saved.processor = processor_of(root);
  std::unordered_set<std::string> seen;
  for (const auto& entry : entries) {
    saved.benchmarks.push_back(read_benchmark(entry, saved.benchmarks.size() + 1, file));
    if (const auto& fullname = saved.benchmarks.back().fullname; !seen.insert(fullname).second) {
      throw Error(fmt::format("'{}' holds '{}' twice", file.string(), fullname),
                  "benchmarks are matched by fullname: remove or rename one of the two");
    }
  }
  return saved;
}

}  // namespace rlbench::results
