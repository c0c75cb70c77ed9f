#include "lib/results/google_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "lib/results/statistics.hpp"

namespace rlbench::results {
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

Times times_of(const Value& entry, const std::string& name, const fs::path& file) {
  const auto& real = member(entry, "real_time");
  if (!has(entry, "real_time") || !(real.is_number() || real.is_null())) {
    throw foreign(file, fmt::format("'{}' has no number for 'real_time'", name));
  }
  const auto unit = has(entry, "time_unit") ? text_of(member(entry, "time_unit")) : "ns";
  for (const auto& [known, per_second] : google_units) {
    if (unit == known) {
      return {.seconds = number_of(real).value_or(not_a_number) / per_second,
              .cpu_seconds = number_of(member(entry, "cpu_time")).value_or(0) / per_second};
    }
  }
  throw foreign(file, fmt::format("the 'time_unit' of '{}' is not ns, us, ms or s", name));
}

/// Nothing unless `flag` is set.
std::optional<std::string> message_of(const Value& entry, const char* flag, const char* key) {
  if (const auto& set = member(entry, flag); !set.is_bool() || !set.get_bool()) {
    return std::nullopt;
  }
  const auto text = text_of(member(entry, key)).value_or("no reason given");
  return text.substr(0, std::min(text.find('\n', 1), longest_message));
}

/// The file gives only a rate, on the clock that the name says. A count that is not whole is no
/// fixed amount of work: it depends on the data, or was not multiplied by the iterations.
void count_items(const Value& entry, const Times& times, Saved& saved) {
  const bool by_cpu =
      !saved.fullname.contains("/real_time") && !saved.fullname.contains("/manual_time");
  saved.items.reset();
  saved.item_unit.reset();
  for (const auto& [key, unit] :
       {std::pair{"items_per_second", "items"}, std::pair{"bytes_per_second", "bytes"}}) {
    const double count =
        number_of(member(entry, key)).value_or(0) * (by_cpu ? times.cpu_seconds : times.seconds);
    // With threads, what the rate is divided by depends on the library's version.
    if (const double whole = std::round(count);
        !saved.threaded && whole >= 1 && std::abs(count - whole) <= 1e-9 * whole) {
      saved.items = whole;
      saved.item_unit = unit;
      return;
    }
  }
}

void add_aggregate(std::string_view aggregate, const Value& entry, const Times& times,
                   Saved& saved) {
  if (aggregate == "mean") {
    saved.timing.mean = times.seconds;
    saved.timing.rounds = number_of(member(entry, "iterations"));
    saved.cpu_seconds = times.cpu_seconds;
  } else if (aggregate == "median") {
    saved.timing.median = times.seconds;
  } else {
    saved.timing.stddev = times.seconds;
  }
}

Timing timing_of(const std::vector<double>& seconds, std::optional<double> iterations) {
  if (!std::ranges::all_of(seconds, is_usable)) {
    return {};
  }
  const auto stats = statistics(seconds);
  return {.min = stats.min,
          .max = stats.max,
          .mean = stats.mean,
          .median = stats.median,
          .stddev = stats.stddev,
          .rounds = static_cast<double>(stats.rounds),
          .iterations = iterations};
}

}  // namespace

bool GoogleRuns::recognises(const Value& entry) {
  return !has(entry, "stats") && (has(entry, "real_time") || has(entry, "run_type"));
}

GoogleRuns::Runs& GoogleRuns::runs_of(const std::string& name) {
  const auto [place, is_new] = places_.try_emplace(name, runs_.size());
  if (is_new) {
    runs_.push_back({.saved = {.name = name, .fullname = name}});
  }
  return runs_[place->second];
}

void GoogleRuns::add(const Value& entry, std::size_t position, const fs::path& file) {
  constexpr std::array known_aggregates{"mean", "median", "stddev"};
  auto name = text_of(member(entry, has(entry, "run_name") ? "run_name" : "name")).value_or("");
  if (name.empty()) {
    throw foreign(file, fmt::format("benchmark {} has no 'name'", position));
  }
  auto aggregate = text_of(member(entry, "aggregate_name"));
  // Early versions mark an aggregate only by the end of its name.
  if (const auto cut = name.rfind('_');
      !has(entry, "run_type") && cut != std::string::npos &&
      std::ranges::contains(known_aggregates, name.substr(cut + 1)) &&
      places_.contains(name.substr(0, cut))) {
    aggregate = name.substr(cut + 1);
    name.erase(cut);
  }
  // Fits of complexity and other statistics are no benchmarks.
  if (has(entry, "big_o") || has(entry, "rms") ||
      (aggregate && !std::ranges::contains(known_aggregates, *aggregate))) {
    return;
  }
  auto& [saved, seconds, cpu_seconds] = runs_of(name);
  saved.threaded = number_of(member(entry, "threads")) > 1;
  if (auto error = message_of(entry, "error_occurred", "error_message")) {
    saved.error = std::move(error);
  } else if (auto skip = message_of(entry, "skipped", "skip_message")) {
    saved.skip = std::move(skip);
  } else if (aggregate) {
    add_aggregate(*aggregate, entry, times_of(entry, name, file), saved);
  } else {
    const auto times = times_of(entry, name, file);
    const auto earlier_items = saved.items;
    if (seconds.empty() || earlier_items) {
      count_items(entry, times, saved);
    }
    if (!seconds.empty() && saved.items != earlier_items) {
      saved.items.reset();
      saved.item_unit.reset();
    }
    seconds.push_back(times.seconds);
    cpu_seconds += times.cpu_seconds;
    saved.timing.iterations = number_of(member(entry, "iterations"));
  }
}

std::vector<Saved> GoogleRuns::benchmarks() && {
  std::vector<Saved> benchmarks;
  benchmarks.reserve(runs_.size());
  for (auto& [saved, seconds, cpu_seconds] : runs_) {
    if (!seconds.empty()) {
      saved.timing = timing_of(seconds, saved.timing.iterations);
      saved.cpu_seconds = cpu_seconds / static_cast<double>(seconds.size());
      saved.skip.reset();
    }
    if (saved.error) {
      saved.timing = {};
      saved.skip.reset();
    }
    saved.ops = 1 / saved.timing.mean.value_or(not_a_number);
    saved.median_seconds = saved.timing.median.value_or(not_a_number);
    benchmarks.push_back(std::move(saved));
  }
  return benchmarks;
}

}  // namespace rlbench::results
