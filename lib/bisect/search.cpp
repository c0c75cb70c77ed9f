#include "lib/bisect/search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "lib/compare/estimator.hpp"
#include "lib/compare/rule.hpp"

namespace rlbench::bisect {
namespace {

using compare::looks;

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
         estimate.margin < tolerance || estimate.pairs >= looks.back();
}

/// The loss from the good commit up to `end`, and the search for the step that crosses its half.
class Descent {
 public:
  Descent(const Evidence& evidence, const Estimates& estimates, std::size_t end)
      : evidence_(&evidence),
        estimates_(&estimates),
        whole_span_{.newer = end},
        whole_(estimates.level(end)) {}

  /// The first commit that is nearer to the end than to the good one, and the last before it.
  [[nodiscard]] Span bracket(bool placed_only) const {
    auto found = whole_span_;
    for (const auto& [span, values] : evidence_->log_ratios) {
      const auto commit = span.newer;
      if (span.older == 0 && commit < found.newer && !values.empty() &&
          !evidence_->skipped.contains(commit) && (!placed_only || placed(commit))) {
        (estimates_->level(commit).mean < whole_.mean / 2 ? found.newer : found.older) = commit;
      }
    }
    return found;
  }

  /// A span to measure, the step, or nothing when no step can be trusted.
  [[nodiscard]] std::variant<std::monostate, Span, Step> next(double threshold) const {
    if (!whole_.surely_below(0)) {
      if (whole_.pairs < looks.back()) {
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
    const auto discord =
        estimates_->level(span.newer).less(estimates_->level(span.older)).less(change);
    const bool slow = change.mean < threshold && change.surely_below(0);
    const bool small = change.less(whole_).surely_above(0) &&
                       std::abs(discord.mean) < discord.margin + tolerance();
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
    return estimate.pairs >= looks.back() ||
           (estimate.pairs >= looks.front() && estimate.margin < tolerance());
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
      const auto skipped = evidence_->skipped.upper_bound(start);
      const auto stop =
          skipped == evidence_->skipped.end() ? span.newer : std::min(skipped->first, span.newer);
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
    if (change.pairs < looks.front()) {
      return span;
    }
    if (span == whole_span_ || settled(change.less(whole_, most_of_it), 0, tolerance())) {
      return std::nullopt;
    }
    // The whole loss is uncertain too, and catches up at each look.
    const bool lags = std::ranges::any_of(
        looks, [&](std::size_t look) { return whole_.pairs < look && look <= change.pairs; });
    return lags ? whole_span_ : span;
  }

  const Evidence* evidence_;
  const Estimates* estimates_;
  Span whole_span_;
  Estimate whole_;
};

Finding conclude(std::vector<Step> steps, const Estimates& estimates, std::size_t last,
                 double threshold) {
  std::ranges::reverse(steps);
  Finding finding{.outcome = Outcome::spread, .steps = steps};
  if (const auto first = std::ranges::find_if(steps, &Step::slow); first != steps.end()) {
    const auto& [older, newer] = first->span;
    const auto whole = estimates.level(last);
    const auto after = whole.less(estimates.level(newer));
    finding.outcome = older + 1 == newer ? Outcome::found : Outcome::hidden;
    finding.first = *first;
    finding.more_follows = after.mean < threshold && after.surely_below(layout);
    finding.shared =
        steps.size() > 1 || finding.more_follows || whole.less(first->change).surely_below(layout);
  }
  return finding;
}

}  // namespace

std::variant<Span, Finding> next(const Evidence& evidence, double threshold_pct) {
  const Span whole{.newer = evidence.last};
  if (const auto known = evidence.log_ratios.find(whole);
      known == evidence.log_ratios.end() || known->second.size() < looks.front()) {
    return whole;
  }
  const Estimates estimates(evidence);
  const double threshold = compare::from_percent(-threshold_pct);
  std::vector<Step> steps;
  // A step is not the first if its older commit is slow already; the search then goes on below it.
  for (auto end = evidence.last; end > 0;) {
    const auto move = Descent(evidence, estimates, end).next(threshold);
    if (const auto* span = std::get_if<Span>(&move)) {
      return *span;
    }
    const auto* step = std::get_if<Step>(&move);
    if (step == nullptr) {
      std::ranges::reverse(steps);
      return Finding{.steps = steps, .shared = !steps.empty()};
    }
    steps.push_back(*step);
    const auto before = estimates.level(step->span.older);
    if (!settled(before, threshold, -threshold / 2) ||
        (before.mean < threshold && before.pairs < looks.front())) {
      return Span{.newer = step->span.older};
    }
    end = before.mean < threshold && before.surely_below(0) ? step->span.older : 0;
  }
  return conclude(std::move(steps), estimates, evidence.last, threshold);
}

Span narrowed(const Evidence& evidence) {
  const Estimates estimates(evidence);
  return Descent(evidence, estimates, evidence.last).bracket(true);
}

}  // namespace rlbench::bisect
