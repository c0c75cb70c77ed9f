#include "lib/formats/hyperfine_json.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "lib/formats/benchmark_list.hpp"
#include "lib/json/read.hpp"

namespace rlbench::formats {

std::string hyperfine_as_json(const std::string& text, const std::filesystem::path& file) {
  using Numbers = std::vector<double>;
  auto entries = json::Value::array();
  std::set<std::string> names;
  try {
    for (const auto& result :
         json::required<json::Value::array_t>(json::Value::parse(text), "results")) {
      const auto name = json::required<std::string>(result, "command");
      if (!names.insert(name).second) {
        throw Error("'" + file.string() + "' holds '" + name + "' twice",
                    "tell the commands apart with hyperfine's --command-name");
      }
      const json::Value entry{{"name", name}, {"run_type", "iteration"}, {"time_unit", "s"}};
      for (const double seconds : json::optional<Numbers>(result, "times")
                                      .value_or(Numbers{json::required<double>(result, "mean")})) {
        entries.emplace_back(entry)["real_time"] = seconds;
      }
      if (std::ranges::any_of(json::at(result, "exit_codes"),
                              [](const json::Value& code) { return code != 0; })) {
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
