#include "lib/bisect/inquiry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/bisect/builds.hpp"
#include "lib/bisect/ends.hpp"
#include "lib/bisect/scales.hpp"
#include "lib/compare/estimator.hpp"
#include "lib/compare/outcome.hpp"

namespace rlbench::bisect {
namespace {

using compare::Ending;
using compare::Trial;
using compare::Verdict;

class Inquiry {
 public:
  Inquiry(project::Project& project, const Request& request,
          const compare::Sides<revision::Revision>& ends, progress::Progress& progress)
      : git_(project.repository().git()),
        request_(&request),
        progress_(&progress),
        builds_(project, ends, request.benchmarks_from, request.conditions, progress),
        scales_(builds_, request.conditions, request.budget_seconds, progress) {}

  Account run(std::vector<revision::Commit> line, compare::Comparison ends) {
    account_.ends = std::move(ends);
    const auto regressions = compare_ends();
    if (!regressions.empty() && scales_.ending() == Ending::finished) {
      const auto& followed = regressions.front();
      account_.fullname = followed.benchmark().fullname;
      progress_->note(fmt::format("Bisecting {} over {} commit{}", account_.fullname,
                                  line.size() - 1, line.size() == 2 ? "" : "s"));
      scales_.pursue(account_.searches.emplace_back(Search{.line = std::move(line)}),
                     followed.entrants(), followed, followed.gate().threshold_pct);
      try {
        for (bool deeper = request_->all_parents; deeper;) {
          deeper = enter_branch(followed);
        }
        check_others(std::span(regressions).subspan(1));
      } catch (const process::Interrupted&) {
        account_.ending = Ending::interrupted;
        return account_;
      }
    }
    account_.ending = scales_.ending();
    return account_;
  }

 private:
  /// Returns the regressions, the one that is surely the largest first.
  std::vector<Trial> compare_ends() {
    const auto& policy = builds_.policy();
    const auto matches = builds_.line_up(request_->selection);
    const auto gates = static_cast<std::size_t>(std::ranges::count_if(
        matches, [](const project::Match& match) { return match.base && match.head; }));
    std::vector<Trial> trials;
    trials.reserve(matches.size());
    for (const auto& match : matches) {
      const double own = policy.threshold_for(project::fullname_of(match));
      // A benchmark that one end lacks is not worth running on the other.
      trials.emplace_back(match,
                          compare::Gate{.threshold_pct = request_->threshold_pct.value_or(own),
                                        .benchmarks = gates},
                          0);
    }
    auto& ends = account_.ends;
    ends.threshold_pct = request_->threshold_pct.value_or(policy.threshold_pct);
    ends.warnings.append_range(builds_.warnings());
    ends.rows = scales_.judge(trials);
    std::vector<Trial> regressions;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      for (const auto& warning : trials[i].warnings()) {
        ends.warnings.push_back(fmt::format("{}: {}", ends.rows[i].fullname, warning));
      }
      if (ends.rows[i].verdict == Verdict::regression) {
        builds_.need(matches[i]);
        regressions.push_back(trials[i]);
      }
    }
    std::ranges::stable_sort(regressions, {}, [](const Trial& trial) {
      const auto judgement = trial.judgement().value_or(compare::Judgement{});
      return judgement.interval_pct.value_or(std::array{0.0, 0.0}).back();
    });
    return regressions;
  }

  /// Nothing if either commit lacks the benchmark.
  std::optional<Trial> trial_between(const std::string& older, const std::string& newer,
                                     const Trial& at_ends, const compare::Gate& gate) {
    const auto base = builds_.find(older, at_ends.entrants());
    const auto head = builds_.find(newer, at_ends.entrants());
    if (!base || !head) {
      return std::nullopt;
    }
    return Trial({.base = *base, .head = *head}, gate, 0);
  }

  /// If the last search found a merge, searches the branch that brought the loss. Each branch is
  /// measured from its own start, so that it is not blamed for lacking what came later.
  bool enter_branch(const Trial& followed) {
    const auto answer = account_.answer();
    if (!answer || answer->search != &account_.searches.back()) {
      return false;
    }
    const auto merge = answer->commit();
    const auto parent = answer->parent().hash;
    const compare::Gate half{.threshold_pct =
                                 -compare::to_percent(answer->finding.first.change.mean / 2)};
    for (const auto& tip : merge.parents) {
      const auto fork = git_.query({"merge-base", parent, tip});
      if (fork == tip || scales_.ending() != Ending::finished) {
        continue;
      }
      progress_->note(fmt::format("Trying the branch that {} merged", merge.hash.substr(0, 7)));
      auto trial = fork ? trial_between(*fork, tip, followed, half) : std::nullopt;
      const auto verdict = trial ? scales_.judge({&*trial, 1}).front().verdict : Verdict::failed;
      if (fork && trial && verdict == Verdict::regression) {
        scales_.pursue(
            account_.searches.emplace_back(Search{.line = revision::lineage(git_, *fork, tip)}),
            followed.entrants(), *trial, followed.gate().threshold_pct);
        return true;
      }
      account_.ends.warnings.push_back(fmt::format(
          "the branch that {} merged, up to {}, {}", merge.hash.substr(0, 7), tip.substr(0, 7),
          verdict == Verdict::ok || verdict == Verdict::improvement
              ? "does not have the loss by itself"
              : "could not be judged against its start"));
    }
    return false;
  }

  void check_others(std::span<const Trial> others) {
    const auto answer = account_.answer();
    if (!answer || others.empty() || scales_.ending() != Ending::finished) {
      return;
    }
    std::vector<Trial> trials;
    std::vector<compare::Row> absent;
    for (const auto& other : others) {
      if (auto trial =
              trial_between(answer->parent().hash, answer->commit().hash, other, other.gate())) {
        trials.push_back(*std::move(trial));
      } else {
        absent.push_back({.fullname = other.benchmark().fullname,
                          .verdict = Verdict::incomparable,
                          .reason = "the commit or its parent lacks it"});
      }
    }
    account_.others = scales_.judge(trials);
    account_.others.append_range(absent);
  }

  revision::Git git_;
  const Request* request_;
  progress::Progress* progress_;
  Builds builds_;
  Scales scales_;
  Account account_;
};

}  // namespace

Account inquire(project::Project& project, const Request& request, progress::Progress& progress) {
  const auto& assignment = request.conditions.assignment;
  compare::Comparison comparison{.device = assignment.kind(),
                                 .hardware = compare::hardware_of(assignment),
                                 .warnings = assignment.warnings};
  const auto ends = resolve_ends(project.repository(), request.names, comparison.warnings);
  comparison.label = {.base = ends.base.label, .head = ends.head.label};
  comparison.sha = {.base = ends.base.commit, .head = ends.head.commit};
  auto line = revision::lineage(project.repository().git(), ends.base.commit, ends.head.commit);
  return Inquiry(project, request, ends, progress).run(std::move(line), std::move(comparison));
}

}  // namespace rlbench::bisect
