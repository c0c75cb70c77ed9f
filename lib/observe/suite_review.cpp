#include "lib/observe/suite_review.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rlbench::observe {
namespace {

/// The sides do the same work, so their rounds are pooled. The peak is the observer's too.
model::SideSamples rough_figure(const Observation& base, const Observation& head) {
  auto figure = head.samples;
  figure.peak_bytes = 0;
  if (base.samples.iterations == figure.iterations) {
    figure.rounds.append_range(base.samples.rounds);
  }
  return figure;
}

}  // namespace

SuiteReview::SuiteReview(Sides<const suite::Origin*> origins, model::MemoryLimit memory)
    : revisions_(origins), memory_(memory) {
  for (const Side side : both_sides) {
    finders_[side].emplace(revisions_, side);
  }
}

void SuiteReview::add(const ObservedPair& pair, Finding& finding) {
  finding.reason.reset();
  Sides<std::shared_ptr<const Activity>> start;
  Sides<const Activity*> own;
  for (const Side side : both_sides) {
    if (const auto& observation = pair[side]) {
      start[side] = observation->start;
      own[side] = &observation->own;
      finding.first_run_seconds[side] = observation->first_run_seconds;
    }
  }
  const Sides<const Activity*> starts{.base = start.base.get(), .head = start.head.get()};
  if (start != start_) {
    start_ = start;
    start_review_ = review(starts, {});
  }
  const auto own_review = review(own, starts);
  add_differences(own_review, finding);
  add_differences(start_review_, finding);
  python_.add(start_review_.traces, own_review.traces, finding);
  add_doubts(pair, start_review_.uses_own_files || own_review.uses_own_files, finding);
}

SuiteReview::Review SuiteReview::review(const Sides<const Activity*>& activities,
                                        const Sides<const Activity*>& starts) {
  Review result;
  for (const Side side : both_sides) {
    const auto* activity = activities[side];
    auto& finder = finders_[side];
    if (activity == nullptr || !finder) {
      continue;
    }
    if (const auto warning =
            audit(finder->find_in(*activity), revisions_.changed(), revisions_[side].revision)) {
      result.warnings.insert(*warning);
    }
    result.gap = activity->gap ? activity->gap : result.gap;
    result.uses_own_files =
        result.uses_own_files || std::ranges::any_of(activity->paths, [&](const auto& each) {
          return each.second.is_input() && !each.second.missed &&
                 below(revisions_[side].entry, each.first);
        });
  }
  if (activities.base != nullptr && activities.head != nullptr && !revisions_.are_one_build()) {
    result.differences = comparer_.compare(activities, starts);
  }
  result.traces = python_.traces_of(activities, result.differences);
  return result;
}

void SuiteReview::add_differences(const Review& review, Finding& finding) {
  const auto& differences = review.differences;
  finding.warnings.insert_range(review.warnings);
  for (const auto& key : differences.files) {
    const auto change = revisions_.describe({.file = key});
    finding.add_reason(fmt::format("it uses '{}', which differs", change.file));
    finding.changes.push_back(change);
  }
  if (!differences.collisions.empty()) {
    finding.collides = true;
    finding.add_reason("its sides write one file");
    finding.warnings.insert(fmt::format("both sides write '{}', so they were kept apart",
                                        *differences.collisions.begin()));
  }
  if (!differences.handed_over.empty()) {
    finding.add_reason("one side read a file that the other wrote");
    finding.warnings.insert(
        fmt::format("one side read '{}', which the other wrote; unless it is the same for every "
                    "revision, keep it in the checkout or in $RLBENCH_BUILD_DIR",
                    *differences.handed_over.begin()));
  }
  if (review.gap) {
    finding.add_reason("it " + *review.gap);
  }
}

void SuiteReview::add_doubts(const ObservedPair& pair, bool uses_own_files, Finding& finding) {
  const auto& [base, head] = pair;
  finding.worked = head && !head->stopped;
  const auto is_skipped = [](const std::optional<Observation>& side) {
    return !side || (side->stopped && !side->stopped->failed);
  };
  if (is_skipped(base) && is_skipped(head)) {
    finding.skipped = {.base = base.and_then(&Observation::stopped),
                       .head = head.and_then(&Observation::stopped)};
  }
  if (!base || !head || base->stopped || head->stopped) {
    finding.add_reason(base && head ? "it stopped while it was observed" : "only one side has it");
    return;
  }
  finding.figure = rough_figure(*base, *head);
  if (!revisions_.run_alike()) {
    finding.add_reason("its suite's commands, settings or packages differ");
  } else if (revisions_.changed().empty()) {
    finding.add_reason("a revision is compared with itself");
  } else if (head->samples.process_per_round &&
             (base->own.paths.empty() || head->own.paths.empty())) {
    // One run of a program has timed several benchmarks.
    if (!earlier_runs_agree_.value_or(false)) {
      finding.add_reason("it shares a run with a benchmark that is reached");
    }
  } else {
    if (!uses_own_files) {
      finding.add_reason("it uses no file of its revision");
      finding.warnings.insert(
          "it uses no file of its revision, so both sides may be running the same code");
    }
    earlier_runs_agree_ = earlier_runs_agree_.value_or(true) && !finding.reason;
  }
  if (looks_changed(*base, *head, memory_)) {
    finding.add_reason("its observed pair looked changed");
  }
}

}  // namespace rlbench::observe
