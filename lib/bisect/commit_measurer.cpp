#include "lib/bisect/commit_measurer.hpp"

#include <fmt/format.h>

#include <utility>

#include "lib/error/error.hpp"
#include "lib/measure/scheduler.hpp"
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
                               std::optional<double> budget_seconds, progress::Progress& progress)
    : commits_(&commits),
      progress_(&progress),
      options_(std::move(options)),
      seconds_left_(budget_seconds) {}

std::vector<model::Row> CommitMeasurer::judge(
    std::span<measure::BenchmarkMeasurement> measurements) {
  const auto start = process::Clock::now();
  stop_reason_ = measure::measure_all(measurements, options_, seconds_left_, machine_, *progress_);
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
      } else if (const auto span = std::get<Span>(move);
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
  measurements_.try_emplace(span, sides, stats::RuleParameters{});
  const auto [older, newer] = narrowed(search.measured);
  const bool narrows = span.older == 0 && older < span.newer && span.newer < newer;
  progress_->begin(fmt::format("Measuring {} against {}{}",
                               search.line[span.newer].hash.substr(0, 7),
                               search.line[span.older].hash.substr(0, 7),
                               narrows ? fmt::format(", of {} suspects", newer - older) : ""));
  shown_ = span;
  return true;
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
