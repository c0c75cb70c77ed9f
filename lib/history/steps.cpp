#include "lib/history/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "lib/stats/summary.hpp"
#include "lib/text/text.hpp"

namespace rlbench::history {
namespace {

using Record = json::Ordered;

double number_at(const Record& bench, const char* key) {
  return json::lenient<double>(bench, key).value_or(0);
}

/// The seconds in a unit of time; 0 for any other word.
double seconds_in(const std::string& unit) {
  for (const auto& [seconds, names] : {std::pair{1e-9, "ns nsec nanosecond nanoseconds"},
                                       std::pair{1e-6, "us µs μs usec microsecond microseconds"},
                                       std::pair{1e-3, "ms msec millisecond milliseconds"},
                                       std::pair{1.0, "s sec secs second seconds"}}) {
    if (std::ranges::contains(text::split(names, ' '), unit)) {
      return seconds;
    }
  }
  return 0;
}

bool counts_calls(const std::string& word) {
  return std::ranges::contains(
      text::split("op ops operation operations it iter iters iteration iterations call calls", ' '),
      word);
}

/// Calls per second from a time, such as ms or ns/op, or from a rate, such as ops/sec; else 0.
double ops_of(const Record& bench) {
  const auto unit = text::lower(text::replaced(json::text_at(bench, "unit"), " ", ""));
  const auto parts = text::split(unit == "hz" ? "ops/s" : unit, '/');
  const double value = number_at(bench, "value");
  if (parts.size() == 1 || (parts.size() == 2 && counts_calls(parts.back()))) {
    return seconds_in(parts.front()) > 0 ? 1 / (value * seconds_in(parts.front())) : 0;
  }
  return parts.size() == 2 && counts_calls(parts.front()) && seconds_in(parts.back()) > 0
             ? value / seconds_in(parts.back())
             : 0;
}

/// Why an old record says nothing about a new one; empty if it does.
std::string obstacle(const Record& old, const Record& bench) {
  if (!stats::is_usable(ops_of(old))) {
    return fmt::format("its last value, {} {}, is no speed", number_at(old, "value"),
                       json::text_at(old, "unit"));
  }
  const auto before = json::text_at(old, "item_unit");
  const auto after = json::text_at(bench, "item_unit");
  const bool clash = !before.empty() && !after.empty() && before != after &&
                     number_at(old, "items") != number_at(bench, "items");
  return clash ? fmt::format("its work was counted in {}, and now in {}", before, after) : "";
}

}  // namespace

void add_steps(const Record& run, std::span<const Record> earlier, Addition& addition) {
  struct Last {
    const Record* run;
    const Record* bench;
  };
  std::unordered_map<std::string, Last> last;
  for (const auto& each : earlier) {
    if (json::at(each, "commit/id") == json::at(run, "commit/id")) {
      continue;
    }
    addition.previous_commit = json::text_at(each, "commit/id");
    // In reverse, so that the first of a run's records with one name counts.
    for (const auto& bench :
         each.at("benches").get_ref<const Record::array_t&>() | std::views::reverse) {
      last.insert_or_assign(json::text_at(bench, "name"), Last{.run = &each, .bench = &bench});
    }
  }
  for (const auto& bench : run.at("benches")) {
    const auto name = json::text_at(bench, "name");
    // Other tools keep Google Benchmark's aggregates under names of their own.
    std::optional<Last> found;
    for (const auto& known : {name, json::text_at(bench, "renamed_from"), name + "_mean"}) {
      if (!known.empty() && last.contains(known) && (!found || last.at(known).run > found->run)) {
        found = last.at(known);
      }
    }
    if (!found) {
      continue;
    }
    const auto& old = *found->bench;
    if (const auto why = obstacle(old, bench); !why.empty()) {
      addition.uncompared.push_back(fmt::format("{}: {}", name, why));
      continue;
    }
    const double work = number_at(old, "items") / number_at(bench, "items");
    addition.steps.push_back(
        {.fullname = name,
         .previous_ops = ops_of(old),
         .ops = ops_of(bench),
         .ratio = ops_of(old) / ops_of(bench) * (stats::is_usable(work) ? work : 1),
         .previous_commit = json::text_at(*found->run, "commit/id")});
  }
}

}  // namespace rlbench::history
