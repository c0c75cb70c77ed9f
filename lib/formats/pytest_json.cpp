#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <chrono>
#include <thread>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/formats/result_file.hpp"
#include "lib/json/fields.hpp"
#include "lib/stats/summary.hpp"

namespace rlbench::formats {
namespace {

using Json = json::Ordered;

std::optional<std::string> processor_name() {
  const auto text = files::try_read("/proc/cpuinfo").value_or("");
  const auto colon = text.find(": ", text.find("\nmodel name"));
  if (colon == std::string::npos) {
    return std::nullopt;
  }
  const auto start = colon + 2;
  return text.substr(start, text.find('\n', start) - start);
}

Json machine_info() {
  utsname system{};
  ::uname(&system);
  Json cpu{{"arch_string_raw", system.machine}, {"count", std::thread::hardware_concurrency()}};
  if (const auto name = processor_name()) {
    cpu["brand_raw"] = *name;
  }
  // Readers expect the Python fields. No Python took these measurements, so they are empty.
  return {{"node", system.nodename},
          {"processor", system.machine},
          {"machine", system.machine},
          {"python_compiler", ""},
          {"python_implementation", ""},
          {"python_implementation_version", ""},
          {"python_version", ""},
          {"python_build", Json::array({"", ""})},
          {"release", system.release},
          {"system", system.sysname},
          {"cpu", cpu}};
}

stats::Summary statistics_of(const model::Measured& benchmark) {
  try {
    return stats::summarise(benchmark.data);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot save '{}': {}", benchmark.fullname, error.what()));
  }
}

Json extra_info(const model::Measured& benchmark) {
  Json extra{
      {"items", benchmark.items},
      {"item_unit", benchmark.item_unit},
      {"device", benchmark.device},
      {"peak_rss_bytes", benchmark.peak_rss_bytes > 0 ? Json(benchmark.peak_rss_bytes) : Json()},
      {"peak_device_bytes", benchmark.peak_device_bytes}};
  for (const auto& [key, field] : model::hardware_fields) {
    extra[key] = benchmark.hardware.*field;
  }
  if (benchmark.extra_info) {
    extra.update(Json::parse(*benchmark.extra_info));
  }
  return extra;
}

Json params(const model::Measured& benchmark) {
  if (benchmark.params) {
    return Json::parse(*benchmark.params);
  }
  return benchmark.param ? Json{{"param", *benchmark.param}} : Json();
}

Json entry(const model::Measured& benchmark) {
  const auto stats = statistics_of(benchmark);
  return {{"group", benchmark.group},
          {"name", benchmark.name},
          {"fullname", benchmark.fullname},
          {"params", params(benchmark)},
          {"param", benchmark.param},
          {"extra_info", extra_info(benchmark)},
          // These limits steer pytest-benchmark's own loop. Here they describe the rounds taken.
          {"options",
           {{"disable_gc", false},
            {"timer", "steady_clock"},
            {"min_rounds", stats.rounds},
            {"max_time", stats.total * static_cast<double>(benchmark.iterations)},
            {"min_time", stats.min * static_cast<double>(benchmark.iterations)},
            {"warmup", false}}},
          {"stats",
           {{"min", stats.min},
            {"max", stats.max},
            {"mean", stats.mean},
            {"stddev", stats.stddev},
            {"rounds", stats.rounds},
            {"median", stats.median},
            {"iqr", stats.iqr},
            {"q1", stats.q1},
            {"q3", stats.q3},
            {"iqr_outliers", stats.iqr_outliers},
            {"stddev_outliers", stats.stddev_outliers},
            {"outliers", fmt::format("{};{}", stats.stddev_outliers, stats.iqr_outliers)},
            {"ld15iqr", stats.ld15iqr},
            {"hd15iqr", stats.hd15iqr},
            {"ops", stats.ops},
            {"total", stats.total},
            {"data", benchmark.data},
            {"iterations", benchmark.iterations}}}};
}

}  // namespace

std::string pytest_json(const model::MeasuredCommit& commit, const model::Results& results) {
  auto entries = Json::array();
  for (const auto& benchmark : results.measured) {
    entries.push_back(entry(benchmark));
  }
  // pytest-benchmark's readers need statistics in each of the entries, so these stand apart.
  auto unmeasured = json::Value::object();
  for (const auto& [fullname, stopped] : results.unmeasured) {
    unmeasured[fullname] = {{"failed", stopped.failed}, {"reason", stopped.reason}};
  }
  const auto now = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
  const Json file{{"machine_info", machine_info()},
                  {"commit_info",
                   {{"id", commit.id},
                    {"time", commit.time},
                    {"author_time", commit.author_time},
                    {"dirty", commit.dirty},
                    {"project", commit.project},
                    {"branch", commit.branch}}},
                  {"benchmarks", std::move(entries)},
                  {"unmeasured", Json(unmeasured)},
                  {"datetime", fmt::format("{:%FT%T}+00:00", now)},
                  {"version", RLBENCH_VERSION}};
  return json::dump(file, 2) + '\n';
}

}  // namespace rlbench::formats
