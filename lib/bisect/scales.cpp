#include "lib/bisect/scales.hpp"

#include <fmt/format.h>

#include <utility>

#include "lib/compare/outcome.hpp"
#include "lib/error/error.hpp"
#include "lib/report/quantities.hpp"

namespace rlbench::bisect {
namespace {

using compare::Ending;
using compare::Side;

void skip(Search& search, std::size_t commit, const std::string& reason) {
  if (commit == 0 || commit == search.evidence.last) {
    throw Error(fmt::format("cannot go on without commit {}, which worked at first: {}",
                            search.line[commit].hash.substr(0, 7), reason),
                "make the benchmark reliable, or name other commits");
  }
  search.evidence.skipped.emplace(commit, reason);
}

std::string summary_of(const compare::Trial& trial) {
  const auto& values = trial.log_ratios();
  if (values.empty() || trial.dropouts().base || trial.dropouts().head || trial.units_clash()) {
    return "stopped";
  }
  return fmt::format("{} in {} pair{}",
                     report::change_text(compare::undecided(values, trial.gate()).change_pct),
                     values.size(), values.size() == 1 ? "" : "s");
}

}  // namespace

Scales::Scales(Builds& builds, suite::Conditions conditions, std::optional<double> budget_seconds,
               progress::Progress& progress)
    : builds_(&builds),
      progress_(&progress),
      conditions_(std::move(conditions)),
      seconds_left_(budget_seconds) {}

std::vector<compare::Row> Scales::judge(std::span<compare::Trial> trials) {
  const auto start = process::Clock::now();
  ending_ = compare::run_trials(trials, conditions_, seconds_left_, *progress_);
  if (seconds_left_) {
    *seconds_left_ -= process::seconds_since(start);
  }
  std::vector<compare::Row> rows;
  for (const auto& trial : trials) {
    rows.emplace_back(compare::row_of(trial, {}, ending_)).memory.reset();
  }
  return rows;
}

void Scales::pursue(Search& search, const project::Match& benchmark, const compare::Trial& whole,
                    double threshold_pct) {
  auto& evidence = search.evidence;
  evidence.last = search.line.size() - 1;
  evidence.log_ratios[{.newer = evidence.last}] = whole.log_ratios();
  trials_.clear();
  trials_.emplace(Span{.newer = evidence.last}, whole);
  try {
    while (!search.finding && ending_ == Ending::finished) {
      const auto move = next(evidence, threshold_pct);
      if (const auto* finding = std::get_if<Finding>(&move)) {
        search.finding = *finding;
      } else if (seconds_left_ && *seconds_left_ < whole.seconds_per_pair().value_or(0)) {
        ending_ = Ending::out_of_budget;
      } else if (const auto span = std::get<Span>(move);
                 shown_ == span || enter(search, span, benchmark)) {
        measure_pair(search, span);
      }
    }
  } catch (const process::Interrupted&) {
    ending_ = Ending::interrupted;
  }
  end_stage();
}

bool Scales::enter(Search& search, Span span, const project::Match& benchmark) {
  end_stage();
  project::Match entrants;
  for (const Side side : compare::both_sides) {
    const auto commit = side == Side::base ? span.older : span.newer;
    const auto entrant = builds_->find(search.line[commit].hash, benchmark);
    if (!entrant) {
      skip(search, commit, entrant.error());
      return false;
    }
    entrants[side] = *entrant;
  }
  trials_.try_emplace(span, entrants, compare::Gate{});
  const auto [older, newer] = narrowed(search.evidence);
  const bool narrows = span.older == 0 && older < span.newer && span.newer < newer;
  progress_->begin(fmt::format("Measuring {} against {}{}",
                               search.line[span.newer].hash.substr(0, 7),
                               search.line[span.older].hash.substr(0, 7),
                               narrows ? fmt::format(", of {} suspects", newer - older) : ""));
  shown_ = span;
  return true;
}

void Scales::measure_pair(Search& search, Span span) {
  auto& trial = trials_.at(span);
  progress_->update(std::nullopt, fmt::format("pair {}", trial.pairs().size() + 1));
  const auto start = process::Clock::now();
  trial.advance(conditions_, random_);
  if (seconds_left_) {
    *seconds_left_ -= process::seconds_since(start);
  }
  for (const Side side : compare::both_sides) {
    if (const auto& dropout = trial.dropouts()[side]) {
      skip(search, side == Side::base ? span.older : span.newer,
           fmt::format("the benchmark {}: {}", dropout->failure ? "failed" : "was skipped",
                       dropout->what()));
      return;
    }
  }
  if (trial.units_clash()) {
    skip(search, span.newer == search.evidence.last ? span.older : span.newer,
         "the benchmark counts its work in another unit");
    return;
  }
  search.evidence.log_ratios[span] = trial.log_ratios();
}

void Scales::end_stage() {
  if (const auto span = std::exchange(shown_, std::nullopt)) {
    progress_->finish(summary_of(trials_.at(*span)));
  }
}

}  // namespace rlbench::bisect
