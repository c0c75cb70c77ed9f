#include "lib/results/read.hpp"

#include <fmt/format.h>

#include <limits>
#include <unordered_set>
#include <utility>

#include "lib/results/entries.hpp"
#include "lib/results/google_runs.hpp"
#include "lib/results/json_file.hpp"

namespace rlbench::results {
namespace {

namespace fs = std::filesystem;

constexpr Advice advice{
    .empty = "check the run that wrote it: one in which no benchmark ran leaves an empty file",
    .too_large = "drop the raw rounds: jq 'del(.benchmarks[].stats.data)'"};

Saved read_benchmark(const Value& entry, std::size_t position, const fs::path& file) {
  const auto name = text_of(member(entry, "name"));
  const auto fullname = text_of(member(entry, "fullname"));
  if (!fullname) {
    throw foreign(file, fmt::format("benchmark {} has no 'fullname'", position));
  }
  const auto& stats = member(entry, "stats");
  if (!has(stats, "ops") && !has(stats, "mean")) {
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
              .ops = has(stats, "ops") ? figure("ops") : 1 / figure("mean"),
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

std::optional<std::string> commit_of(const Value& root) {
  // Outside a repository, pytest-benchmark writes "unversioned" or "unknown".
  auto id = text_of(member(member(root, "commit_info"), "id"));
  return id == "unversioned" || id == "unknown" ? std::nullopt : std::move(id);
}

std::optional<std::string> processor_of(const Value& root) {
  const auto& cpu = member(member(root, "machine_info"), "cpu");
  return text_of(member(cpu, has(cpu, "brand_raw") ? "brand_raw" : "brand"));
}

void check_unique(const SavedFile& saved) {
  std::unordered_set<std::string_view> seen(saved.benchmarks.size());
  for (const auto& benchmark : saved.benchmarks) {
    if (!seen.insert(benchmark.fullname).second) {
      throw Error(fmt::format("'{}' holds '{}' twice", saved.name, benchmark.fullname),
                  "benchmarks are matched by fullname: remove or rename one of the two");
    }
  }
}

}  // namespace

SavedFile read(const fs::path& file) { return parse(read_bounded(file, advice), file); }

SavedFile parse(std::string bytes, const fs::path& file) {
  SavedFile saved{.name = file.string(), .json = json_text(std::move(bytes), file, advice)};
  std::optional<GoogleRuns> google;
  std::size_t position = 0;
  const auto root = parse_entries(saved.json, file, [&](const Value& entry) {
    if (++position == 1 && GoogleRuns::recognises(entry)) {
      google.emplace();
    }
    if (google) {
      google->add(entry, position, file);
    } else {
      saved.benchmarks.push_back(read_benchmark(entry, position, file));
    }
  });
  if (!member(root, "benchmarks").is_array()) {
    throw foreign(file, "it has no list of 'benchmarks'");
  }
  if (google) {
    saved.benchmarks = std::move(*google).benchmarks();
  }
  check_unique(saved);
  saved.commit_id = commit_of(root);
  saved.processor = processor_of(root);
  return saved;
}

}  // namespace rlbench::results
