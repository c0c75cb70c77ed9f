#include "lib/formats/hyperfine_json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <vector>

#include "lib/formats/benchmark_list.hpp"
#include "lib/json/read.hpp"

namespace rlbench::formats {
namespace {

/// One command, as hyperfine 1 or 2 reports it.
struct HyperfineResult {
  std::string name;
  std::vector<double> seconds;
  bool failed = false;
};

/// The command's name, and the parameters whose values are not in it already.
std::string hyperfine_name(const json::Value& result) {
  const auto name =
      name_at(result, "name").value_or(json::required<std::string>(result, "command"));
  std::vector<std::string> parameters;
  for (const auto& [key, given] : json::at(result, "parameters").items()) {
    const auto& value = given.is_object() ? json::at(given, "value") : given;
    if (const auto text = value.is_string() ? value.get<std::string>() : json::dump(value);
        !name.contains(text)) {
      parameters.push_back(fmt::format("{}={}", key, text));
    }
  }
  return parameters.empty() ? name : fmt::format("{} ({})", name, fmt::join(parameters, ", "));
}

HyperfineResult read_hyperfine_result(const json::Value& result) {
  HyperfineResult read{
      .name = hyperfine_name(result),
      .seconds =
          json::optional<std::vector<double>>(result, "times").value_or(std::vector<double>()),
      .failed = std::ranges::any_of(json::at(result, "exit_codes"),
                                    [](const json::Value& code) { return code != 0; })};
  for (const auto& run : json::at(result, "measurements")) {
    if (json::text_at(run, "time_wall_clock/unit") != "second") {
      throw json::BadField("time_wall_clock/unit", "is not 'second'");
    }
    read.seconds.push_back(json::required<double>(run, "time_wall_clock/value"));
    read.failed = read.failed || json::at(run, "exit_code") != 0;
  }
  if (read.seconds.empty()) {
    read.seconds.push_back(json::required<double>(
        result, result.contains("summary") ? "summary/time_wall_clock/mean" : "mean"));
  }
  return read;
}

}  // namespace

std::string hyperfine_as_json(const std::string& text, const std::filesystem::path& file) {
  auto entries = json::Value::array();
  std::set<std::string> names;
  try {
    for (const auto& each :
         json::required<json::Value::array_t>(json::Value::parse(text), "results")) {
      const auto result = read_hyperfine_result(each);
      if (!names.insert(result.name).second) {
        throw Error("'" + file.string() + "' holds '" + result.name + "' twice",
                    "tell the commands apart with hyperfine's --command-name");
      }
      const json::Value entry{{"name", result.name}, {"run_type", "iteration"}, {"time_unit", "s"}};
      for (const double seconds : result.seconds) {
        entries.emplace_back(entry)["real_time"] = seconds;
      }
      if (result.failed) {
        entries.emplace_back(entry).update(
            {{"error_occurred", true}, {"error_message", "a run did not exit with 0"}});
      }
    }
  } catch (const json::Value::exception& error) {
    throw json::syntax_error(error, text, file);
  } catch (const json::BadField& error) {
    throw not_a_result_file(file, error.what());
  }
  return json::dump(json::Value{{"benchmarks", entries}});
}

}  // namespace rlbench::formats
