#pragma once

// The search, as a pure function of the measured. It remembers no decision, so a step that further
// pairs prove wrong is undone by them.

#include <cstdint>
#include <variant>
#include <vector>

#include "lib/bisect/measurements.hpp"

namespace rlbench::bisect {

/// Two commits with none between them that can be measured, against each other.
struct Step {
  Span span;
  Estimate change;
  /// The step holds most of the loss that was sought, or is a regression in its own right.
  bool slow = false;
};

enum class SearchOutcome : std::uint8_t {
  /// The first slow step goes from a commit's parent to the commit.
  found,
  /// The first slow step spans commits that cannot be measured.
  hidden,
  /// No step is slow: the loss comes a little at a time.
  spread,
  /// The noise is too large, or the measurements contradict each other.
  unclear,
};

struct SearchResult {
  SearchOutcome outcome = SearchOutcome::unclear;
  /// The steps that were confirmed, oldest first.
  std::vector<Step> steps;
  /// The first slow step, if the outcome has one.
  Step first;
  /// A part of the whole loss surely lies outside that step.
  bool shared = false;
  /// What is lost after that step is past the threshold too.
  bool more_follows = false;
};

/// The span to measure one more pair of, or the answer. It never asks for a skipped commit, nor for
/// over 40 pairs of one span.
[[nodiscard]] std::variant<Span, SearchResult> next(const Measurements& measured,
                                                    double threshold_pct);

/// The last commit that looks good and the first that looks bad, among those that are measured
/// well enough to tell.
[[nodiscard]] Span narrowed(const Measurements& measured);

}  // namespace rlbench::bisect
