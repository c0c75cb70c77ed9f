#include "lib/formats/google_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "lib/formats/benchmark_list.hpp"
#include "lib/json/read.hpp"
#include "lib/stats/summary.hpp"
#include "lib/text/text.hpp"

namespace rlbench::formats {
namespace {

namespace fs = std::filesystem;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
// It ends up in every report.
constexpr std::size_t longest_message = 500;

/// Per iteration.
struct Times {
  double seconds = 0;
  double cpu_seconds = 0;
};

Times times_of(const json::Value& entry, const std::string& name, const fs::path& file) {
  const auto& real = json::at(entry, "real_time");
  if (!entry.contains("real_time") || !(real.is_number() || real.is_null())) {
    throw not_a_result_file(file, fmt::format("'{}' has no number for 'real_time'", name));
  }
  const auto unit = entry.contains("time_unit") ? name_at(entry, "time_unit") : "ns";
  for (const auto& [known, per_second] : google_units) {
    if (unit == known) {
      return {
          .seconds = json::optional<double>(entry, "real_time").value_or(not_a_number) / per_second,
          .cpu_seconds = json::lenient<double>(entry, "cpu_time").value_or(0) / per_second};
    }
  }
  throw not_a_result_file(file,
                          fmt::format("the 'time_unit' of '{}' is not ns, us, ms or s", name));
}

/// Nothing unless `flag` is set.
std::optional<std::string> message_of(const json::Value& entry, const char* flag, const char* key) {
  if (!json::lenient<bool>(entry, flag).value_or(false)) {
    return std::nullopt;
  }
  return text::first_line(name_at(entry, key).value_or("no reason given"), longest_message);
}

/// The file gives only a rate, on the clock that the name says. A count that is not whole is no
/// fixed amount of work: it depends on the data, or was not multiplied by the iterations.
void count_items(const json::Value& entry, const Times& times, GoogleResult& result) {
  auto& saved = result.saved;
  const bool by_cpu =
      !saved.fullname.contains("/real_time") && !saved.fullname.contains("/manual_time");
  saved.items.reset();
  saved.item_unit.reset();
  for (const auto& [key, unit] :
       {std::pair{"items_per_second", "items"}, std::pair{"bytes_per_second", "bytes"}}) {
    const double count = json::lenient<double>(entry, key).value_or(0) *
                         (by_cpu ? times.cpu_seconds : times.seconds);
    // With threads, what the rate is divided by depends on the library's version.
    if (const double whole = std::round(count);
        !result.threaded && whole >= 1 && std::abs(count - whole) <= 1e-9 * whole) {
      saved.items = whole;
      saved.item_unit = unit;
      return;
    }
  }
}

void add_aggregate(std::string_view aggregate, const json::Value& entry, const Times& times,
                   GoogleResult& result) {
  auto& timing = result.saved.timing;
  if (aggregate == "mean") {
    timing.mean = times.seconds;
    timing.rounds = json::lenient<double>(entry, "iterations");
    result.cpu_seconds_per_call = times.cpu_seconds;
  } else {
    (aggregate == "median" ? timing.median : timing.stddev) = times.seconds;
  }
}

}  // namespace

bool GoogleRuns::recognises(const json::Value& entry) {
  return !entry.contains("stats") && (entry.contains("real_time") || entry.contains("run_type"));
}

void GoogleRuns::add(const json::Value& entry, std::size_t position, const fs::path& file) {
  constexpr std::array known_aggregates{"mean", "median", "stddev"};
  auto name = name_at(entry, entry.contains("run_name") ? "run_name" : "name").value_or("");
  if (name.empty()) {
    throw not_a_result_file(file, fmt::format("benchmark {} has no 'name'", position));
  }
  auto aggregate = name_at(entry, "aggregate_name");
  // Early versions mark an aggregate only by the end of its name.
  if (const auto cut = name.rfind('_');
      !entry.contains("run_type") && cut != std::string::npos &&
      std::ranges::contains(known_aggregates, name.substr(cut + 1)) &&
      places_.contains(name.substr(0, cut))) {
    aggregate = name.substr(cut + 1);
    name.erase(cut);
  }
  // Fits of complexity and other statistics are no benchmarks. A counter may have a fit's name.
  const bool is_fit = entry.contains("big_o") || entry.contains("rms");
  if ((is_fit && !entry.contains("real_time")) ||
      (aggregate && !std::ranges::contains(known_aggregates, *aggregate))) {
    return;
  }
  const auto [place, is_new] = places_.try_emplace(name, runs_.size());
  if (is_new) {
    runs_.push_back({.result = {.saved = {.name = name, .fullname = name}}});
  }
  auto& [result, seconds, cpu_seconds] = runs_[place->second];
  auto& saved = result.saved;
  result.threaded = json::lenient<double>(entry, "threads") > 1;
  if (const auto error = message_of(entry, "error_occurred", "error_message")) {
    saved.stopped = {.failed = true,
                     .reason = "reported an error: " + *error,
                     .excusable = json::lenient<bool>(entry, "unbuilt") != true};
  } else if (const auto skip = message_of(entry, "skipped", "skip_message")) {
    saved.stopped = saved.stopped.value_or(model::FailureOrSkip{.reason = *skip});
  } else if (aggregate) {
    add_aggregate(*aggregate, entry, times_of(entry, name, file), result);
  } else {
    const auto times = times_of(entry, name, file);
    const auto earlier_items = saved.items;
    if (seconds.empty() || earlier_items) {
      count_items(entry, times, result);
    }
    if (!seconds.empty() && saved.items != earlier_items) {
      saved.items.reset();
      saved.item_unit.reset();
    }
    seconds.push_back(times.seconds);
    cpu_seconds += times.cpu_seconds;
    saved.timing.iterations = json::lenient<double>(entry, "iterations");
  }
}

std::vector<GoogleResult> GoogleRuns::results() && {
  std::vector<GoogleResult> results;
  results.reserve(runs_.size());
  for (auto& [result, seconds, cpu_seconds] : runs_) {
    auto& saved = result.saved;
    if (saved.stopped && saved.stopped->failed) {
      saved.timing = {};
    } else if (!seconds.empty()) {
      // hyperfine takes the shell's start off each run, which can leave nothing of a quick one.
      constexpr double share_for_nothing = 1e-9;
      std::ranges::replace(seconds, 0.0, share_for_nothing * std::ranges::max(seconds));
      saved.timing = std::ranges::all_of(seconds, stats::is_usable)
                         ? stats::timing_of(seconds, saved.timing.iterations)
                         : model::Timing{};
      result.cpu_seconds_per_call = cpu_seconds / static_cast<double>(seconds.size());
      saved.stopped.reset();
    }
    saved.ops = 1 / saved.timing.mean.value_or(not_a_number);
    saved.median_seconds = saved.timing.median.value_or(not_a_number);
    results.push_back(std::move(result));
  }
  return results;
}

std::vector<GoogleResult> read_google_results(const fs::path& file) {
  GoogleRuns runs;
  parse_benchmark_list(json::to_text(json::read_bounded(file), file), file,
                       [&](const auto& entry, auto position) { runs.add(entry, position, file); });
  return std::move(runs).results();
}

}  // namespace rlbench::formats
