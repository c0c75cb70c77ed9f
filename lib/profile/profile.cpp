#include "lib/profile/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>

#include "lib/error/error.hpp"
#include "lib/measure/side_runner.hpp"
#include "lib/profile/sampled_pair.hpp"

namespace rlbench::profile {
namespace {

using model::Row;
using Warnings = std::vector<std::string>;

constexpr std::array<std::size_t, 3> checkpoints{5, 10, 20};
// After the first checkpoint, no pair of a benchmark starts later than this.
constexpr double most_seconds = 60;
constexpr double tolerable_loss = 0.1;

std::string with_hint(const Error& error) {
  return error.hint().empty() ? error.what()
                              : fmt::format("{}; hint: {}", error.what(), error.hint());
}

void sample(Row& row, const measure::BenchmarkMeasurement& measurement, const PerfEvent& event,
            suite::RunOptions options, Warnings& warnings, progress::Progress& progress) {
  // Python then names its functions for perf.
  options.variables["PYTHONPERFSUPPORT"] = "1";
  measure::Machine machine;
  const auto start = process::Clock::now();
  const double change = row.change_pct.value_or(0);
  measure::PairSetup setup;
  ProfileAccumulator accumulator;
  std::int64_t lost = 0;
  for (bool enough = false; !enough;) {
    const auto done = accumulator.pairs();
    const auto checkpoint = *std::ranges::upper_bound(checkpoints, done);
    progress.update(static_cast<double>(done) / static_cast<double>(checkpoint),
                    fmt::format("pair {}", done + 1));
    options.seed = done + 1;
    const auto pair = sample_pair(measurement, event, options, setup, machine);
    accumulator.add(pair.sides);
    lost += pair.lost_samples;
    const bool late =
        accumulator.pairs() >= checkpoints.front() && process::seconds_since(start) > most_seconds;
    enough = late || accumulator.pairs() == checkpoints.back() ||
             (accumulator.pairs() == checkpoint &&
              (accumulator.explains(change) || accumulator.rules_out(change)));
  }
  const auto& samples = row.profile.emplace(accumulator.profile(event.name())).samples;
  const auto kept = samples.base + samples.head;
  if (static_cast<double>(lost) > tolerable_loss * static_cast<double>(kept)) {
    warnings.push_back(fmt::format(
        "{}: perf kept {} samples and lost {}, so its times are too low; hint: profile on a "
        "quieter machine, or raise 'ulimit -l'",
        row.fullname, kept, lost));
  }
  if (!event.sees_kernel() && !accumulator.explains(change)) {
    warnings.push_back(
        fmt::format("{}: the profile leaves out time in the kernel; hint: run sudo sysctl "
                    "kernel.perf_event_paranoid=1",
                    row.fullname));
  }
}

/// A failure here leaves the other benchmarks their chance.
void add_profile(Row& row, const measure::BenchmarkMeasurement& measurement, const PerfEvent& event,
                 const suite::RunOptions& options, Warnings& warnings,
                 progress::Progress& progress) {
  progress.begin("Profiling " + row.fullname);
  std::string cause;
  try {
    sample(row, measurement, event, options, warnings, progress);
  } catch (const measure::SideStopped& stop) {
    cause = fmt::format(
        "under perf, {} dropped out: {}; hint: run it again with a higher --timeout "
        "if it was too slow",
        name_of(stop.side), stop.what());
  } catch (const Error& error) {
    cause = with_hint(error);
  } catch (const std::exception&) {
    progress.finish("interrupted");
    throw;
  }
  progress.finish(cause.empty() ? "done" : "failed");
  if (!cause.empty()) {
    warnings.push_back(fmt::format("{} has no profile: {}", row.fullname, cause));
  }
}

}  // namespace

void add_profiles(model::Comparison& comparison,
                  std::span<const measure::BenchmarkMeasurement> measurements,
                  const suite::RunOptions& options, progress::Progress& progress) {
  std::multimap<double, Row*> regressions;
  for (auto& row : comparison.rows) {
    if (row.verdict == model::Verdict::regression) {
      regressions.emplace(row.change_pct.value_or(0), &row);
    }
  }
  if (regressions.empty() || comparison.interrupted) {
    return;
  }
  auto& warnings = comparison.warnings;
  try {
    const auto event = choose_event();
    for (const auto& [change, row] : regressions) {
      const auto measurement = std::ranges::find(
          measurements, row->fullname,
          [](const measure::BenchmarkMeasurement& each) { return each.samples().fullname; });
      add_profile(*row, *measurement, event, options, warnings, progress);
    }
  } catch (const process::Interrupted&) {
    warnings.emplace_back(
        "profiling was interrupted, after the verdicts; hint: -k with --profile repeats it for one "
        "benchmark");
  } catch (const Error& error) {
    warnings.push_back("nothing was profiled: " + with_hint(error));
  } catch (const std::exception& error) {
    warnings.push_back(fmt::format(
        "profiling failed: {}; hint: this is a fault in rlbench; please report it", error.what()));
  }
}

}  // namespace rlbench::profile
