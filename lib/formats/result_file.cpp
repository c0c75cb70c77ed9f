#include "lib/formats/result_file.hpp"

#include <fmt/format.h>

#include <limits>
#include <unordered_set>
#include <utility>

#include "lib/formats/benchmark_list.hpp"
#include "lib/formats/go_output.hpp"
#include "lib/formats/google_json.hpp"
#include "lib/formats/hyperfine_json.hpp"
#include "lib/json/read.hpp"
#include "lib/json/sanitize.hpp"

namespace rlbench::formats {
namespace {

namespace fs = std::filesystem;

constexpr json::ErrorHints hints{
    .empty = "check the run that wrote it: one in which no benchmark ran leaves an empty file",
    .too_large = "drop the raw rounds: jq 'del(.benchmarks[].stats.data)'"};

/// The numbers among an entry's parameters. Its texts may hold paths and addresses.
std::optional<std::string> inputs_of(const json::Value& entry) {
  std::string numbers;
  for (const auto& value : json::at(entry, "params")) {
    if (value.is_number()) {
      numbers += fmt::format("{}{}", numbers.empty() ? "" : ", ", value.get<double>());
    }
  }
  return numbers.empty() ? std::nullopt : std::optional(numbers);
}

model::Saved read_pytest_entry(const json::Value& entry, std::size_t position,
                               const fs::path& file) {
  const auto fullname = name_at(entry, "fullname");
  if (!fullname) {
    throw not_a_result_file(file, fmt::format("benchmark {} has no 'fullname'", position));
  }
  const auto& stats = json::at(entry, "stats");
  if (!stats.contains("ops") && !stats.contains("mean")) {
    throw not_a_result_file(file,
                            fmt::format("'{}' has no 'stats' with 'ops' or 'mean'", *fullname));
  }
  const auto figure = [&](const char* key) {
    if (const auto& value = json::at(stats, key); !value.is_number() && !value.is_null()) {
      throw not_a_result_file(file,
                              fmt::format("'stats.{}' of '{}' is not a number", key, *fullname));
    }
    return json::optional<double>(stats, key).value_or(std::numeric_limits<double>::quiet_NaN());
  };
  // A pytest suite may put anything in extra_info, so a value of another type is not a fault.
  const auto& extra = json::at(entry, "extra_info");
  const auto bytes = [&](const char* key, double least) {
    const double peak = json::lenient<double>(extra, key).value_or(-1);
    return peak >= least && peak < 0x1p62 ? std::optional(static_cast<std::int64_t>(peak))
                                          : std::nullopt;
  };
  model::Saved saved{.name = name_at(entry, "name").value_or(*fullname),
                     .fullname = *fullname,
                     .ops = stats.contains("ops") ? figure("ops") : 1 / figure("mean"),
                     .median_seconds = figure("median"),
                     .items = json::lenient<double>(extra, "items"),
                     .item_unit = name_at(extra, "item_unit"),
                     .device = name_at(extra, "device"),
                     .peak_device_bytes = bytes("peak_device_bytes", 0),
                     .peak_rss_bytes = bytes("peak_rss_bytes", 1),
                     .inputs = inputs_of(entry)};
  for (const auto& [key, field] : model::timing_fields) {
    saved.timing.*field = json::lenient<double>(stats, key);
  }
  for (const auto& [key, field] : model::hardware_fields) {
    saved.hardware.*field = name_at(extra, key);
  }
  return saved;
}

/// Checks that no benchmark is in the file twice, and adds those that it says it lacks.
void complete_names(model::SavedFile& saved, const json::Value& unmeasured) {
  std::unordered_set<std::string_view> seen(saved.benchmarks.size());
  for (const auto& benchmark : saved.benchmarks) {
    if (!seen.insert(benchmark.fullname).second) {
      throw Error(fmt::format("'{}' holds '{}' twice", saved.name, benchmark.fullname),
                  "benchmarks are matched by fullname: remove or rename one of the two");
    }
  }
  for (const auto& [fullname, why] : unmeasured.items()) {
    if (!fullname.empty() && !seen.contains(fullname)) {
      saved.unmeasured.push_back(
          {.name = fullname,
           .fullname = fullname,
           .stopped = {{.failed = json::lenient<bool>(why, "failed").value_or(true),
                        .reason = name_at(why, "reason").value_or("no reason given")}}});
    }
  }
}

/// A file's text as JSON with a list of 'benchmarks', whichever tool wrote it.
std::string as_benchmark_list(std::string text, const fs::path& file) {
  if (text[text.find_first_not_of(" \n\r\t")] != '{') {
    if (auto converted = go_output_as_json(text)) {
      return *std::move(converted);
    }
  }
  text = json::sanitize(std::move(text), file);
  if (!text.contains("\"benchmarks\"") && text.contains("\"command\"")) {
    return hyperfine_as_json(text, file);
  }
  return text;
}

}  // namespace

model::SavedFile read_results(const fs::path& file) {
  return parse_results(json::read_bounded(file, hints), file);
}

model::SavedFile parse_results(std::string bytes, const fs::path& file) {
  model::SavedFile saved{
      .name = file.string(),
      .json = as_benchmark_list(json::decode(std::move(bytes), file, hints), file)};
  std::optional<GoogleRuns> google;
  const auto root = parse_benchmark_list(saved.json, file, [&](const auto& entry, auto position) {
    if (position == 1 && GoogleRuns::recognises(entry)) {
      google.emplace();
    }
    if (google) {
      google->add(entry, position, file);
    } else {
      saved.benchmarks.push_back(read_pytest_entry(entry, position, file));
    }
  });
  for (auto& result : std::move(google).value_or(GoogleRuns()).results()) {
    saved.benchmarks.push_back(std::move(result.saved));
  }
  complete_names(saved, json::at(root, "unmeasured"));
  saved.dirty = json::lenient<bool>(root, "commit_info/dirty").value_or(false);
  if (const auto version = name_at(root, "machine_info/python_version")) {
    saved.interpreter =
        name_at(root, "machine_info/python_implementation").value_or("Python") + ' ' + *version;
  }
  saved.build_type = name_at(root, "context/library_build_type");
  // Outside a repository, pytest-benchmark writes "unversioned" or "unknown".
  if (auto id = name_at(root, "commit_info/id"); id != "unversioned" && id != "unknown") {
    saved.commit_id = std::move(id);
  }
  const auto& cpu = json::at(root, "machine_info/cpu");
  saved.processor = name_at(cpu, cpu.contains("brand_raw") ? "brand_raw" : "brand");
  return saved;
}

}  // namespace rlbench::formats
