#include "lib/formats/go_output.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "lib/json/fields.hpp"
#include "lib/text/text.hpp"

namespace rlbench::formats {
namespace {

std::vector<std::string> go_fields(std::string_view line) {
  return text::split(text::replaced(line, "\t", " "), ' ');
}

/// The "-8" with which Go ends a name when it has eight threads; empty if there is none.
std::string threads_suffix(const std::string& name) {
  const auto stem = text::trimmed(name, "0123456789");
  return stem.ends_with('-') && stem != name ? name.substr(stem.size() - 1) : "";
}

}  // namespace

std::optional<GoResult> parse_go_result(std::string_view line) {
  // A benchmark's own print may not have ended its line.
  const auto fields = go_fields(line.substr(std::min(line.find("Benchmark"), line.size())));
  const auto unit = std::ranges::find(fields, "ns/op");
  if (unit == fields.end() || unit - fields.begin() < 3) {
    return std::nullopt;
  }
  const auto iterations = text::to_number<double>(fields[1]);
  const auto nanoseconds = text::to_number<double>(*std::prev(unit));
  if (!iterations || !nanoseconds) {
    return std::nullopt;
  }
  return GoResult{
      .name = fields.front(), .iterations = *iterations, .seconds_per_call = *nanoseconds * 1e-9};
}

std::optional<std::string> go_output_as_json(std::string_view output) {
  std::vector<json::Value> entries;
  std::set<std::string> suffixes;
  std::string package;
  for (const auto& line : text::split(text::replaced(output, "\r", "\n"), '\n')) {
    if (const auto result = parse_go_result(line)) {
      suffixes.insert(threads_suffix(result->name));
      entries.push_back({{"name", package + result->name},
                         {"iterations", result->iterations},
                         {"real_time", result->seconds_per_call},
                         {"time_unit", "s"}});
    } else if (const auto fields = go_fields(line); fields.size() == 2 && fields[0] == "pkg:") {
      package = fields[1] + "::";
    } else if (const auto fail = std::ranges::find(fields, "FAIL:");
               fields.end() - fail > 1 && std::next(fail)->starts_with("Benchmark")) {
      entries.push_back({{"name", package + *std::next(fail)},
                         {"error_occurred", true},
                         {"error_message", "go test says FAIL"}});
    }
  }
  if (entries.empty()) {
    return std::nullopt;
  }
  // A suffix that all share tells only of the machine.
  const auto common = suffixes.size() == 1 ? *suffixes.begin() : "";
  for (auto& entry : entries) {
    auto& name = entry["name"].get_ref<std::string&>();
    name.resize(name.size() - (name.ends_with(common) ? common.size() : 0));
    entry["run_type"] = "iteration";
  }
  return json::dump(json::Value{{"benchmarks", entries}});
}

}  // namespace rlbench::formats
