#include "lib/bisect/search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "lib/stats/estimator.hpp"
#include "lib/stats/rule.hpp"

namespace rlbench::bisect {
namespace {

using stats::checkpoints;

// A midpoint may be placed from this many pairs, since the answer is confirmed from more.
constexpr std::size_t fewest_pairs = 2;
// Between the half that each of two equal steps has and the whole that a single step has.
constexpr double most_of_it = 2.0 / 3;
// As a share of the loss: an estimate this close to the truth gains nothing from more pairs.
constexpr double precision = 0.2;
// Binary layout alone moves a benchmark by 1%.
constexpr double layout = -0.01;

/// Whether more pairs would say no more about the side of `boundary` that the truth is on.
bool settled(const Estimate& estimate, double boundary, double tolerance) {
  return estimate.surely_below(boundary) || estimate.surely_above(boundary) ||
         estimate.margin < tolerance || estimate.pairs >= checkpoints.back();
}

/// The loss from the good commit up to `end`, and the search for the step that crosses its half.
class StepSearch {
 public:
  StepSearch(const Measurements& measured, const Estimates& estimates, std::size_t end)
      : measured_(&measured),
        estimates_(&estimates),
        whole_span_{.newer = end},
        whole_(estimates.level(end)) {}

  /// The first commit that is nearer to the end than to the good one, and the last before it.
  [[nodiscard]] Span bracket(bool placed_only) const {
    auto found = whole_span_;
    for (std::size_t commit = 1; commit < found.newer; ++commit) {
      const auto level = estimates_->level(commit);
      if (level.pairs > 0 && !measured_->skipped.contains(commit) &&
          (!placed_only || placed(commit))) {
        (level.mean < whole_.mean / 2 ? found.newer : found.older) = commit;
      }
    }
    return found;
  }

  /// A span to measure, the step, or nothing when no step can be trusted.
  [[nodiscard]] std::variant<std::monostate, Span, Step> next(double threshold) const {
    if (!whole_.surely_below(0)) {
      if (whole_.pairs < checkpoints.back()) {
        return whole_span_;
      }
      return {};
    }
    const auto span = bracket(false);
    if (const auto wanted = to_narrow(span).or_else([&] { return to_confirm(span); })) {
      return *wanted;
    }
    const auto change = estimates_->of(span);
    if (change.surely_below(0) && change.mean < most_of_it * whole_.mean) {
      return Step{.span = span, .change = change, .slow = true};
    }
    // Either the loss is spread, or one of the two commits was put on the wrong side.
    for (const Span doubted : {Span{.newer = span.older}, Span{.newer = span.newer}, span}) {
      if (!precise(estimates_->of(doubted))) {
        return doubted;
      }
    }
    const auto disagreement =
        estimates_->level(span.newer).less(estimates_->level(span.older)).less(change);
    const bool slow = change.mean < threshold && change.surely_below(0);
    const bool small = change.less(whole_).surely_above(0) &&
                       std::abs(disagreement.mean) < disagreement.margin + tolerance();
    if (slow || small) {
      return Step{.span = span, .change = change, .slow = slow};
    }
    return {};
  }

 private:
  [[nodiscard]] double tolerance() const { return precision * std::abs(whole_.mean); }

  [[nodiscard]] bool placed(std::size_t commit) const {
    const auto level = estimates_->level(commit);
    return level.pairs >= fewest_pairs && settled(level, whole_.mean / 2, tolerance());
  }

  [[nodiscard]] bool precise(const Estimate& estimate) const {
    return estimate.pairs >= checkpoints.back() ||
           (estimate.pairs >= checkpoints.front() && estimate.margin < tolerance());
  }

  [[nodiscard]] std::optional<Span> to_narrow(Span span) const {
    for (const auto commit : {span.older, span.newer}) {
      if (!placed(commit)) {
        return Span{.newer = commit};
      }
    }
    // The middle of the longest run of untried commits: a broken one's neighbours often are too.
    Span longest;
    for (auto start = span.older; start < span.newer;) {
      const auto skipped = measured_->skipped.upper_bound(start);
      const auto stop =
          skipped == measured_->skipped.end() ? span.newer : std::min(skipped->first, span.newer);
      if (stop - start > longest.newer - longest.older) {
        longest = {.older = start, .newer = stop};
      }
      start = stop;
    }
    if (longest.newer - longest.older < 2) {
      return std::nullopt;
    }
    return Span{.newer = (longest.older + longest.newer) / 2};
  }

  [[nodiscard]] std::optional<Span> to_confirm(Span span) const {
    const auto change = estimates_->of(span);
    if (change.pairs < checkpoints.front()) {
      return span;
    }
    if (span == whole_span_ || settled(change.less(whole_, most_of_it), 0, tolerance())) {
      return std::nullopt;
    }
    // The whole loss is uncertain too, and catches up at each checkpoint.
    const bool lags = std::ranges::any_of(checkpoints, [&](std::size_t checkpoint) {
      return whole_.pairs < checkpoint && checkpoint <= change.pairs;
    });
    return lags ? whole_span_ : span;
  }

  const Measurements* measured_;
  const Estimates* estimates_;
  Span whole_span_;
  Estimate whole_;
};

SearchResult conclude(std::vector<Step> steps, const Estimates& estimates, std::size_t last,
                      double threshold) {
  std::ranges::reverse(steps);
  SearchResult answer{.outcome = SearchOutcome::spread, .steps = steps};
  if (const auto first = std::ranges::find_if(steps, &Step::slow); first != steps.end()) {
    const auto& [older, newer] = first->span;
    const auto whole = estimates.level(last);
    const auto after = whole.less(estimates.level(newer));
    answer.outcome = older + 1 == newer ? SearchOutcome::found : SearchOutcome::hidden;
    answer.first = *first;
    answer.more_follows = after.mean < threshold && after.surely_below(layout);
    answer.shared =
        steps.size() > 1 || answer.more_follows || whole.less(first->change).surely_below(layout);
  }
  return answer;
}

}  // namespace

std::variant<Span, SearchResult> next(const Measurements& measured, double threshold_pct) {
  const Span whole{.newer = measured.last};
  if (const auto known = measured.log_ratios.find(whole);
      known == measured.log_ratios.end() || known->second.size() < checkpoints.front()) {
    return whole;
  }
  const Estimates estimates(measured);
  const double threshold = stats::from_percent(-threshold_pct);
  std::vector<Step> steps;
  // A step is not the first if its older commit is slow already; the search then goes on below it.
  for (auto end = measured.last; end > 0;) {
    const auto move = StepSearch(measured, estimates, end).next(threshold);
    if (const auto* span = std::get_if<Span>(&move)) {
      return *span;
    }
    const auto* step = std::get_if<Step>(&move);
    if (step == nullptr) {
      std::ranges::reverse(steps);
      return SearchResult{.steps = steps, .shared = !steps.empty()};
    }
    steps.push_back(*step);
    const auto before = estimates.level(step->span.older);
    if (!settled(before, threshold, -threshold / 2) ||
        (before.mean < threshold && before.pairs < checkpoints.front())) {
      return Span{.newer = step->span.older};
    }
    end = before.mean < threshold && before.surely_below(0) ? step->span.older : 0;
  }
  return conclude(std::move(steps), estimates, measured.last, threshold);
}

Span narrowed(const Measurements& measured) {
  const Estimates estimates(measured);
  return StepSearch(measured, estimates, measured.last).bracket(true);
}

}  // namespace rlbench::bisect
