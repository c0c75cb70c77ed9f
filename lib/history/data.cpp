#include "lib/history/data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <ranges>
#include <set>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/history/steps.hpp"
#include "lib/json/read.hpp"
#include "lib/stats/summary.hpp"

namespace rlbench::history {
namespace {

using Json = json::Ordered;
using stats::is_usable;

constexpr std::string_view prefix = "window.BENCHMARK_DATA = ";
constexpr const char* rate_unit = "iter/sec";
/// GitHub refuses a push with a larger file.
constexpr std::size_t max_script_mib = 100;
/// How long GitHub lets a job be run again. What was recorded before that keeps its order.
constexpr double rerun_window_ms = 30 * 864e5;

Error unreadable(const std::string& message) {
  return Error(
      message,
      "it was left as it is; restore it from its git history, or move it away to start afresh");
}

Error no_history(const std::string& file, std::string_view cause) {
  return unreadable(fmt::format("'{}' is not a benchmark history: {}", file, cause));
}

Json parse_script(const std::string& bytes, const std::string& file) {
  constexpr auto blanks = " \t\r\n";
  auto text = json::to_text(bytes, file);
  const auto variable = prefix.substr(0, prefix.find(' '));
  const auto start = text.find_first_not_of(blanks);
  const auto equals = text.find_first_not_of(blanks, start + variable.size());
  if (!std::string_view(text).substr(start).starts_with(variable) || equals == std::string::npos ||
      text[equals] != '=') {
    throw no_history(file, fmt::format("it does not start with '{}'", prefix));
  }
  text.erase(start, equals + 1 - start);
  text.erase(text.find_last_not_of("; \t\r\n") + 1);  // A formatter adds a semicolon.
  return json::parse_ordered(text, file);
}

Json parse(const std::string& bytes, const std::string& file, const std::string& suite) {
  Json root;
  try {
    root = parse_script(bytes, file);
  } catch (const Error& error) {
    throw unreadable(error.what());
  }
  if (!json::at(root, "entries").is_object()) {
    throw no_history(file, "it has no 'entries'");
  }
  if (root.at("entries").contains(suite)) {
    const auto& runs = root.at("entries").at(suite);
    const auto is_run = [](const Json& run) {
      return json::at(run, "commit/id").is_string() && json::at(run, "benches").is_array();
    };
    if (!runs.is_array() || !std::ranges::all_of(runs.get_ref<const Json::array_t&>(), is_run)) {
      throw no_history(
          file, fmt::format("'{}' is not a list of runs with 'commit' and 'benches'", suite));
    }
  }
  return root;
}

std::string mean_text(double seconds) {
  constexpr std::array units{std::pair{1e9, "nsec"}, std::pair{1e6, "usec"},
                             std::pair{1e3, "msec"}};
  for (const auto& [per_second, name] : units) {
    if (seconds * per_second < 1000) {
      return fmt::format("{} {}", seconds * per_second, name);
    }
  }
  return fmt::format("{} sec", seconds);
}

Json bench_json(const model::Saved& benchmark) {
  if (benchmark.stopped) {
    throw Error(fmt::format("'{}' {}", benchmark.fullname, benchmark.stopped->reason),
                "nothing was added; mend that benchmark or filter it out, and measure again");
  }
  if (!is_usable(benchmark.ops)) {
    throw Error(
        fmt::format("the ops of '{}' is zero, negative or not a finite number", benchmark.fullname),
        "nothing was added; mend that benchmark, and measure again");
  }
  const auto& timing = benchmark.timing;
  Json bench{{"name", benchmark.fullname}, {"value", benchmark.ops}, {"unit", rate_unit}};
  if (timing.stddev) {
    bench["range"] = fmt::format("stddev: {}", *timing.stddev);
  }
  bench["extra"] =
      fmt::format("mean: {}{}", mean_text(timing.mean.value_or(1 / benchmark.ops)),
                  timing.rounds ? fmt::format("\nrounds: {:.0f}", *timing.rounds) : "");
  if (is_usable(benchmark.items.value_or(0))) {
    bench["items"] = benchmark.items;
    if (benchmark.item_unit) {
      bench["item_unit"] = benchmark.item_unit;
    }
  }
  return bench;
}

Json person_json(const git::Person& person) {
  Json object{{"email", person.email}, {"name", person.name}};
  if (!person.username.empty()) {
    object["username"] = person.username;
  }
  return object;
}

Json run_json(const CommitResults& results, const std::string& repository_url,
              const Json::array_t& earlier_runs) {
  std::set<std::string> earlier;
  for (const auto& run : earlier_runs) {
    for (const auto& bench : json::at(run, "benches")) {
      earlier.insert(json::text_at(bench, "name"));
    }
  }
  std::map<std::string, std::string> old_names;
  for (const auto& name : earlier) {
    if (const auto new_name = results.new_name_of(name); new_name != name) {
      old_names.emplace(new_name, name);
    }
  }
  auto benches = Json::array();
  for (const auto& benchmark : results.benchmarks) {
    if (benchmark.stopped && !benchmark.stopped->failed) {
      continue;
    }
    benches.push_back(bench_json(benchmark));
    if (const auto old = old_names.find(benchmark.fullname);
        old != old_names.end() &&
        !std::ranges::contains(results.benchmarks, old->second, &model::Saved::fullname)) {
      benches.back()["renamed_from"] = old->second;
    }
  }
  if (benches.empty() && !results.benchmarks.empty()) {
    throw Error("every benchmark in the results was skipped",
                "nothing was added; measure on a machine that can run them");
  }
  const auto& commit = results.commit;
  Json run{{"commit",
            {{"author", person_json(commit.author)},
             {"committer", person_json(commit.committer)},
             {"id", commit.id},
             {"message", commit.message},
             {"timestamp", commit.time},
             {"url", repository_url.empty() ? "" : repository_url + "/commit/" + commit.id}}},
           {"date", results.date},
           {"tool", "pytest"},
           {"benches", std::move(benches)}};
  if (results.dirty) {
    run["dirty"] = true;
  }
  return run;
}

std::optional<std::time_t> commit_time(const Json& run) {
  std::tm parts{};
  if (::strptime(json::text_at(run, "commit/timestamp").c_str(), "%Y-%m-%dT%H:%M:%S%z", &parts) ==
      nullptr) {
    return std::nullopt;
  }
  const auto offset = parts.tm_gmtoff;
  return ::timegm(&parts) - offset;
}

/// Whether `other` is of a later commit whose job finished first.
bool overtook(const Json& other, const Json& run) {
  const auto time = commit_time(run);
  return time && commit_time(other) > time &&
         json::lenient<double>(run, "date").value_or(0) -
                 json::lenient<double>(other, "date").value_or(0) <
             rerun_window_ms;
}

/// `run`, with those benchmarks of the commit's `old` entry that it lacks.
Json merged(Json run, const Json& old) {
  const bool was_dirty = json::lenient<bool>(old, "dirty").value_or(false);
  if (run.contains("dirty") && !was_dirty) {
    throw Error(fmt::format("the results are of uncommitted edits, and commit {:.7} has its own",
                            json::text_at(old, "commit/id")),
                "nothing was added; commit the edits and measure again, or give another --name");
  }
  if (was_dirty && !run.contains("dirty")) {
    return run;
  }
  std::set<std::string> names;
  for (const auto& bench : run.at("benches")) {
    names.insert(json::text_at(bench, "name"));
  }
  for (const auto& bench : old.at("benches")) {
    if (!names.contains(json::text_at(bench, "name"))) {
      run.at("benches").push_back(bench);
    }
  }
  return run;
}

/// Writes JSON with a line for each member down to `depth`. Indenting all would double its size.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
void write_lines(const Json& value, int depth, std::string& text) {
  const auto compact = [](const Json& each) {
    return each.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  if (depth == 0 || !value.is_structured() || value.empty()) {
    text += compact(value);
    return;
  }
  text += value.is_object() ? "{\n" : "[\n";
  for (auto member = value.begin(); member != value.end(); ++member) {
    text += member == value.begin() ? "" : ",\n";
    text += value.is_object() ? compact(member.key()) + ": " : "";
    write_lines(*member, depth - 1, text);
  }
  text += value.is_object() ? "\n}" : "\n]";
}

}  // namespace

Addition add(const std::optional<std::string>& bytes, const std::string& file,
             const CommitResults& results) {
  auto root = bytes ? parse(*bytes, file, results.suite)
                    : Json{{"lastUpdate", 0}, {"repoUrl", ""}, {"entries", Json::object()}};
  root["lastUpdate"] = results.date;
  if (json::text_at(root, "repoUrl").empty()) {
    root["repoUrl"] = results.repository_url;
  }
  const auto url =
      results.repository_url.empty() ? json::text_at(root, "repoUrl") : results.repository_url;
  auto& runs =
      root["entries"].emplace(results.suite, Json::array()).first->get_ref<Json::array_t&>();
  const auto run = run_json(results, url, runs);
  const auto is_other = [&](const Json& each) {
    return json::text_at(each, "commit/id") != results.commit.id;
  };

  Addition addition;
  const auto latest_first = std::views::reverse(runs);
  const auto own = std::ranges::find_if_not(latest_first, is_other);
  addition.replaced = own != runs.rend();
  const auto place =
      addition.replaced ? own : std::ranges::find_if_not(latest_first, [&](const Json& each) {
        return overtook(each, run);
      });
  add_steps(run, std::span(runs.begin(), place.base()), addition);
  if (addition.replaced) {
    *own = merged(run, *own);
  } else {
    runs.insert(place.base(), run);
  }
  addition.runs = std::min(runs.size(), results.max_count.value_or(runs.size()));
  runs.erase(runs.begin(), runs.end() - static_cast<std::ptrdiff_t>(addition.runs));
  addition.text = prefix;
  write_lines(root, 3, addition.text);
  if (addition.text.size() > max_script_mib << 20U) {
    throw Error(
        fmt::format("'{}' would grow past {} MiB, which GitHub refuses", file, max_script_mib),
        fmt::format("nothing was added; give --max-count below {} to drop the oldest runs, "
                    "or start afresh with another --dir",
                    addition.runs));
  }
  return addition;
}

}  // namespace rlbench::history
