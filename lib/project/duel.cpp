#include "lib/project/duel.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "lib/compare/gate.hpp"
#include "lib/compare/outcome.hpp"
#include "lib/compare/recording.hpp"
#include "lib/compare/schedule.hpp"
#include "lib/error/error.hpp"
#include "lib/project/definitions.hpp"
#include "lib/project/loosened.hpp"
#include "lib/results/write.hpp"

namespace rlbench::project {
namespace {

using compare::Side;
using compare::Sides;

Sides<revision::Revision> resolve(const Project& project, const Sides<std::string>& names) {
  const auto dots = names.base.find("..");
  // ":/text" searches commit messages, which may hold dots.
  if (dots == std::string::npos || names.base.starts_with(":/")) {
    return {.base = project.resolve(names.base), .head = project.resolve(names.head)};
  }
  if (!names.head.empty()) {
    throw Error(fmt::format("the range '{}' already names both sides", names.base),
                fmt::format("leave out '{}'", names.head));
  }
  const bool from_merge_base = names.base.substr(dots).starts_with("...");
  // As in git, a missing end of a range is HEAD.
  const auto end = [&](const std::string& name) {
    return project.resolve(name.empty() ? "HEAD" : name);
  };
  const auto left = end(names.base.substr(0, dots));
  const auto right = end(names.base.substr(dots + (from_merge_base ? 3 : 2)));
  return {.base = from_merge_base ? project.repository().merge_base(left, right) : left,
          .head = right};
}

std::vector<compare::Trial> make_trials(std::vector<Match> matches, const Shard& shard,
                                        const suite::Policy& policy) {
  // All shards share one allowance for false alarms.
  const auto gates = static_cast<std::size_t>(
      std::ranges::count_if(matches, [](const Match& match) { return match.base && match.head; }));
  if (shard.count > 1 &&
      std::ranges::none_of(matches, [](const Match& match) { return match.head.has_value(); })) {
    throw Error("nothing could be judged: head has none of the selected benchmarks",
                "'rlbench list' shows what it has");
  }
  shard.keep_share(matches, fullname_of);
  std::vector<compare::Trial> trials;
  for (const auto& match : matches) {
    if (const auto& named =
            !match.head || (match.base && policy.by_old_names) ? match.base : match.head) {
      trials.emplace_back(
          match, compare::Gate{.threshold_pct = policy.threshold_for(named->benchmark.fullname),
                               .benchmarks = gates});
    }
  }
  return trials;
}

/// Each once, after the benchmarks that it concerns.
std::vector<std::string> warnings_of(const std::vector<compare::Trial>& trials) {
  std::map<std::string, std::vector<std::string>> concerned;
  for (const auto& trial : trials) {
    for (const auto& warning : trial.warnings()) {
      concerned[warning].push_back(trial.benchmark().fullname);
    }
  }
  constexpr std::size_t most_names = 3;
  std::vector<std::string> warnings;
  warnings.reserve(concerned.size());
  for (const auto& [warning, names] : concerned) {
    warnings.push_back(
        names.size() > most_names
            ? fmt::format("{} and {} more: {}", names.front(), names.size() - 1, warning)
            : fmt::format("{}: {}", fmt::join(names, ", "), warning));
  }
  return warnings;
}

}  // namespace

Duel::Duel(Project& project, const Sides<std::string>& names, suite::Conditions conditions,
           progress::Progress& progress, std::optional<Side> benchmarks_from)
    : Duel(project, resolve(project, names), std::nullopt, std::move(conditions), progress,
           benchmarks_from) {}

Duel::Duel(Project& project, const Sides<revision::Revision>& revisions,
           const std::optional<revision::Revision>& target, suite::Conditions conditions,
           progress::Progress& progress, std::optional<Side> benchmarks_from)
    : conditions_(std::move(conditions)) {
  // Whatever can be wrong with the input shows before the first build starts.
  auto base = project.load(revisions.base, conditions_);
  auto head = project.load(revisions.head, conditions_);
  const bool moved_on = target && target->commit != revisions.base.commit;
  policy_ = project.policy(moved_on ? project.load(*target, conditions_) : base, head);
  written_policies_ = {.base = base.config.policy, .head = head.config.policy};
  labels_ = {.base = revisions.base.label, .head = revisions.head.label};
  for (const Side side : compare::both_sides) {
    if (!revisions[side].work_tree) {
      arguments_.push_back(revisions[side].commit);
    }
  }
  if (benchmarks_from) {
    const auto& lender = benchmarks_from == Side::base ? base : head;
    auto& borrower = benchmarks_from == Side::base ? head : base;
    const Definitions definitions(project, lender, std::string(name_of(*benchmarks_from)),
                                  borrower);
    warnings_ = definitions.warnings();
    borrower = definitions.lent_to(borrower);
  }
  built_.base = project.build(base, "base", conditions_, progress);
  built_.head = project.build(head, "head", conditions_, progress);
  project.cache().trim();
}

std::vector<std::string> Duel::fullnames() const {
  std::vector<std::string> names;
  for (const Side side : compare::both_sides) {
    for (const auto& entrant : built_[side].entrants) {
      names.push_back(entrant.benchmark.fullname);
    }
  }
  return names;
}

compare::Comparison Duel::measure(const Selection& selection, const suite::Policy& policy,
                                  std::optional<double> budget_seconds,
                                  progress::Progress& progress) {
  const auto lined_up = [&](const Selection& wanted) {
    return line_up(built_.base.entrants, built_.head.entrants, wanted, policy.aliases);
  };
  const auto whole = lined_up({.patterns = selection.patterns, .slow_too = selection.slow_too});
  trials_ = make_trials(whole, selection.shard, policy);
  const auto start = process::Clock::now();
  const auto ending = compare::run_trials(trials_, conditions_, budget_seconds, progress);
  compare::Comparison comparison{.label = labels_,
                                 .device = conditions_.assignment.kind(),
                                 .hardware = compare::hardware_of(conditions_.assignment),
                                 .interrupted = ending == compare::Ending::interrupted,
                                 .seconds = process::seconds_since(start),
                                 .shard_index = selection.shard.index,
                                 .shard_count = selection.shard.count};
  std::ranges::transform(whole, std::back_inserter(comparison.all_fullnames), fullname_of);
  const auto all = lined_up({.slow_too = true});
  comparison.loosened = loosened(written_policies_, all);
  for (const auto& match : all) {
    if (!match.head && match.base && !selection.includes(match.base->benchmark)) {
      comparison.also_removed.push_back(fullname_of(match));
    }
  }
  for (const Side side : compare::both_sides) {
    if (const auto& id = built_[side].commit.id; !id.empty()) {
      comparison.sha[side] = id;
    }
  }
  comparison.warnings = warnings_;
  comparison.warnings.append_range(conditions_.assignment.warnings);
  const compare::MemoryGate memory_gate{.threshold_pct = policy.memory_threshold_pct,
                                        .floor_bytes = policy.memory_floor_mib * (1 << 20)};
  for (const auto& trial : trials_) {
    comparison.rows.push_back(compare::row_of(trial, memory_gate, ending));
  }
  comparison.warnings.append_range(warnings_of(trials_));
  return comparison;
}

std::string Duel::result_file(Side side) const {
  return results::to_json(built_[side].commit,
                          compare::results_of(trials_, side, conditions_.assignment));
}

std::string Duel::recording() const {
  std::string lines;
  for (const auto& trial : trials_) {
    for (std::size_t i = 0; i < trial.log_ratios().size(); ++i) {
      lines +=
          compare::to_line({.fullname = trial.benchmark().fullname, .samples = trial.pairs()[i]});
    }
  }
  return lines;
}

}  // namespace rlbench::project
