#include "lib/profile/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>
#include <random>

#include "lib/compare/gate.hpp"
#include "lib/error/error.hpp"
#include "lib/profile/sampled_pair.hpp"

namespace rlbench::profile {
namespace {

using compare::Row;
using Warnings = std::vector<std::string>;

constexpr std::array<std::size_t, 3> looks{5, 10, 20};
// After the first look, no pair of a benchmark starts later than this.
constexpr double most_seconds = 60;
constexpr double tolerable_loss = 0.1;

std::string with_hint(const Error& error) {
  return error.hint().empty() ? error.what()
                              : fmt::format("{}; hint: {}", error.what(), error.hint());
}

void sample(Row& row, const compare::Trial& trial, const Event& event, suite::Conditions conditions,
            Warnings& warnings, progress::Progress& progress) {
  std::mt19937_64 random(std::random_device{}());
  const auto start = process::Clock::now();
  const double change = row.change_pct.value_or(0);
  compare::Knowledge knowledge;
  Ledger ledger;
  std::int64_t lost = 0;
  for (bool enough = false; !enough;) {
    const auto done = ledger.pairs();
    const auto look = *std::ranges::upper_bound(looks, done);
    progress.update(static_cast<double>(done) / static_cast<double>(look),
                    fmt::format("pair {}", done + 1));
    conditions.seed = done + 1;
    const auto pair = sample_pair(trial, event, conditions, knowledge, random);
    ledger.add(pair.sides);
    lost += pair.lost_samples;
    const bool late =
        ledger.pairs() >= looks.front() && process::seconds_since(start) > most_seconds;
    enough = late || ledger.pairs() == looks.back() ||
             (ledger.pairs() == look && (ledger.explains(change) || ledger.rules_out(change)));
  }
  const auto& samples = row.profile.emplace(ledger.profile(event.name())).samples;
  const auto kept = samples.base + samples.head;
  if (static_cast<double>(lost) > tolerable_loss * static_cast<double>(kept)) {
    warnings.push_back(fmt::format(
        "{}: perf kept {} samples and lost {}, so its times are too low; hint: profile on a "
        "quieter machine, or raise 'ulimit -l'",
        row.fullname, kept, lost));
  }
  if (!event.sees_kernel() && !ledger.explains(change)) {
    warnings.push_back(
        fmt::format("{}: the profile leaves out time in the kernel; hint: run sudo sysctl "
                    "kernel.perf_event_paranoid=1",
                    row.fullname));
  }
}

/// A failure here leaves the other benchmarks their chance.
void add_profile(Row& row, const compare::Trial& trial, const Event& event,
                 const suite::Conditions& conditions, Warnings& warnings,
                 progress::Progress& progress) {
  progress.begin("Profiling " + row.fullname);
  std::string cause;
  try {
    sample(row, trial, event, conditions, warnings, progress);
  } catch (const compare::Dropout& dropout) {
    cause = fmt::format(
        "under perf, {} dropped out: {}; hint: run it again with a higher --timeout "
        "if it was too slow",
        name_of(dropout.side), dropout.what());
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

void add_profiles(compare::Comparison& comparison, std::span<const compare::Trial> trials,
                  const suite::Conditions& conditions, progress::Progress& progress) {
  std::multimap<double, Row*> regressions;
  for (auto& row : comparison.rows) {
    if (row.verdict == compare::Verdict::regression) {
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
      const auto trial = std::ranges::find(trials, row->fullname, [](const compare::Trial& each) {
        return each.benchmark().fullname;
      });
      add_profile(*row, *trial, event, conditions, warnings, progress);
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
