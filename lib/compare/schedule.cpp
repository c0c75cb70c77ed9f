#include "lib/compare/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace rlbench::compare {
namespace {

/// The share of the time that has passed, if every trial ends at its next look.
std::optional<double> share_done(std::span<const Trial> trials, double elapsed,
                                 std::optional<double> budget_seconds) {
  double known_seconds = 0;
  double known = 0;
  for (const auto& trial : trials) {
    known_seconds += trial.seconds_per_pair().value_or(0);
    known += trial.seconds_per_pair() ? 1 : 0;
  }
  if (known == 0) {
    return std::nullopt;
  }
  double total = elapsed;
  for (const auto& trial : trials) {
    total += static_cast<double>(trial.pairs_left()) *
             trial.seconds_per_pair().value_or(known_seconds / known);
  }
  return std::min(1.0, elapsed / std::min(total, budget_seconds.value_or(total)));
}

bool finished(const Trial& trial) { return trial.pairs_left() == 0; }

}  // namespace

Ending run_trials(std::span<Trial> trials, const suite::Conditions& conditions,
                  std::optional<double> budget_seconds, progress::Progress& progress) {
  std::mt19937_64 random(std::random_device{}());
  const auto start = process::Clock::now();
  std::vector<Trial*> waiting;
  for (auto& trial : trials) {
    waiting.push_back(&trial);
  }
  const auto gets_no_turn = [&](const Trial* trial) {
    const double end = process::seconds_since(start) + trial->seconds_per_pair().value_or(0);
    return finished(*trial) || (budget_seconds && end > *budget_seconds);
  };
  progress.begin(
      fmt::format("Measuring {} benchmark{}", trials.size(), trials.size() == 1 ? "" : "s"));
  try {
    while (!waiting.empty()) {
      std::ranges::shuffle(waiting, random);
      for (Trial* trial : waiting) {
        if (gets_no_turn(trial)) {
          continue;
        }
        progress.update(
            share_done(trials, process::seconds_since(start), budget_seconds),
            fmt::format("{} of {} done, now {} ({})", std::ranges::count_if(trials, finished),
                        trials.size(), trial->benchmark().fullname, trial->pairs().size() + 1));
        trial->advance(conditions, random);
      }
      std::erase_if(waiting, gets_no_turn);
    }
  } catch (const process::Interrupted&) {
    progress.finish("interrupted");
    return Ending::interrupted;
  }
  const bool all_finished = std::ranges::all_of(trials, finished);
  progress.finish(all_finished ? "done" : "out of budget");
  return all_finished ? Ending::finished : Ending::out_of_budget;
}

}  // namespace rlbench::compare
