#include "lib/bisect/commit_measurer.hpp"

#include <fmt/format.h>

#include <utility>

#include "lib/error/error.hpp"
#include "lib/measure/observed_measuring.hpp"
#include "lib/observe/observe.hpp"
#include "lib/report/quantities.hpp"
#include "lib/text/text.hpp"
#include "lib/verdict/measured.hpp"

namespace rlbench::bisect {
namespace {

using model::StopReason;

void skip(Search& search, std::size_t commit, const std::string& reason) {
  if (commit == 0 || commit == search.measured.last) {
    throw Error(fmt::format("cannot go on without commit {}, which worked at first: {}",
                            search.line[commit].hash.substr(0, 7), reason),
                "make the benchmark reliable, or name other commits");
  }
  search.measured.skipped.emplace(commit, reason);
}

std::string summary_of(const measure::BenchmarkMeasurement& measurement) {
  const auto values = stats::log_ratios(measurement.samples());
  if (values.empty() || measurement.samples().stopped.base || measurement.samples().stopped.head ||
      measurement.work_clashes()) {
    return "stopped";
  }
  return fmt::format("{} in {}", report::change_text(stats::to_percent(stats::mean(values))),
                     text::counted(values.size(), "pair"));
}

}  // namespace

CommitMeasurer::CommitMeasurer(BuiltCommits& commits, suite::RunOptions options,
                               std::optional<double> budget_seconds, bool measures_all,
                               progress::Progress& progress)
    : commits_(&commits),
      progress_(&progress),
      options_(std::move(options)),
      seconds_left_(budget_seconds),
      measures_all_(measures_all) {}

std::vector<model::Row> CommitMeasurer::judge(
    std::span<measure::BenchmarkMeasurement> measurements) {
  const auto start = process::Clock::now();
  const auto measured = measure::observe_and_measure(
      measurements,
      {.run = options_, .budget_seconds = seconds_left_, .measures_all = measures_all_}, machine_,
      *progress_);
  stop_reason_ = measured.stop;
  for (const auto& warning : measured.warnings) {
    progress_->note("Warning: " + warning);
  }
  if (seconds_left_) {
    *seconds_left_ -= process::seconds_since(start);
  }
  std::vector<model::Row> rows;
  for (const auto& measurement : measurements) {
    rows.emplace_back(
            verdict::judge_samples(measurement.samples(), measurement.rule(), {}, stop_reason_))
        .memory.reset();
  }
  return rows;
}

void CommitMeasurer::run_search(Search& search, const suite::BuiltSides& benchmark,
                                const measure::BenchmarkMeasurement& whole, double threshold_pct) {
  auto& measured = search.measured;
  measured.last = search.line.size() - 1;
  measured.log_ratios[{.newer = measured.last}] = stats::log_ratios(whole.samples());
  measurements_.clear();
  measurements_.emplace(Span{.newer = measured.last}, whole);
  try {
    while (!search.answer && stop_reason_ == StopReason::finished) {
      const auto move = next(measured, threshold_pct);
      if (const auto* answer = std::get_if<SearchResult>(&move)) {
        search.answer = *answer;
      } else if (seconds_left_ && *seconds_left_ < whole.seconds_per_pair().value_or(0)) {
        stop_reason_ = StopReason::out_of_budget;
      } else if (const auto span = measured.standing_for(std::get<Span>(move));
                 shown_ == span || enter(search, span, benchmark)) {
        measure_pair(search, span);
      }
    }
  } catch (const process::Interrupted&) {
    stop_reason_ = StopReason::interrupted;
  }
  end_stage();
}

bool CommitMeasurer::enter(Search& search, Span span, const suite::BuiltSides& benchmark) {
  end_stage();
  suite::BuiltSides sides;
  for (const Side side : both_sides) {
    const auto commit = side == Side::base ? span.older : span.newer;
    const auto built = commits_->find(search.line[commit].hash, benchmark);
    if (!built) {
      skip(search, commit, built.error());
      return false;
    }
    sides[side] = *built;
  }
  const auto [older, newer] = narrowed(search.measured);
  if (!measurements_.contains(span)) {
    const auto finding = observe_pair(sides);
    if (span.older == 0 && !measures_all_ && find_alike(search, span.newer, finding, benchmark)) {
      return false;
    }
    // A commit's skip is found as it is measured.
    measurements_.try_emplace(span, sides, stats::RuleParameters{})
        .first->second.take_finding({.collides = finding.collides}, true);
  }
  const bool narrows = span.older == 0 && older < span.newer && span.newer < newer;
  progress_->begin(fmt::format("Measuring {} against {}{}",
                               search.line[span.newer].hash.substr(0, 7),
                               search.line[span.older].hash.substr(0, 7),
                               narrows ? fmt::format(", of {} suspects", newer - older) : ""));
  shown_ = span;
  return true;
}

observe::Finding CommitMeasurer::observe_pair(const suite::BuiltSides& sides) {
  const auto start = process::Clock::now();
  progress::Progress silent;
  auto findings = observe::observe_all({&sides, 1}, options_, {}, silent);
  if (seconds_left_) {
    *seconds_left_ -= process::seconds_since(start);
  }
  return std::move(findings.benchmarks.front());
}

bool CommitMeasurer::find_alike(Search& search, std::size_t commit,
                                const observe::Finding& against_good,
                                const suite::BuiltSides& benchmark) {
  const auto built = [&](std::size_t index) {
    const auto found = commits_->find(search.line[index].hash, benchmark);
    return found ? std::optional(*found) : std::nullopt;
  };
  const auto [older, newer] = narrowed(search.measured);
  for (const auto other : {std::size_t{0}, older, newer}) {
    const suite::BuiltSides sides{.base = built(other), .head = built(commit)};
    if (other != commit && !(other == 0 ? against_good : observe_pair(sides)).reason) {
      progress_->note(
          fmt::format("Not measuring {}: its changes from {} do not reach the benchmark",
                      search.line[commit].hash.substr(0, 7), search.line[other].hash.substr(0, 7)));
      const auto measured = search.measured.standing_for({.newer = other}).newer;
      search.measured.alike[commit] = measured;
      return true;
    }
  }
  return false;
}

void CommitMeasurer::measure_pair(Search& search, Span span) {
  auto& measurement = measurements_.at(span);
  progress_->update(std::nullopt, fmt::format("pair {}", measurement.samples().pairs.size() + 1));
  const auto start = process::Clock::now();
  measurement.measure_next_pair(options_, machine_);
  if (seconds_left_) {
    *seconds_left_ -= process::seconds_since(start);
  }
  for (const Side side : both_sides) {
    if (const auto& stop = measurement.samples().stopped[side]) {
      skip(search, side == Side::base ? span.older : span.newer,
           fmt::format("the benchmark {}: {}", stop->failed ? "failed" : "was skipped",
                       stop->reason));
      return;
    }
  }
  if (measurement.work_clashes()) {
    skip(search, span.newer == search.measured.last ? span.older : span.newer,
         "the benchmark has other parameters, or counts its work in another unit");
    return;
  }
  search.measured.log_ratios[span] = stats::log_ratios(measurement.samples());
}

void CommitMeasurer::end_stage() {
  if (const auto span = std::exchange(shown_, std::nullopt)) {
    progress_->finish(summary_of(measurements_.at(*span)));
  }
}

}  // namespace rlbench::bisect
