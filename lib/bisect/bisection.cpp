#include "lib/bisect/bisection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/bisect/built_commits.hpp"
#include "lib/bisect/commit_measurer.hpp"
#include "lib/bisect/endpoints.hpp"
#include "lib/project/selectable_suites.hpp"
#include "lib/stats/estimator.hpp"
#include "lib/text/text.hpp"
#include "lib/verdict/match.hpp"

namespace rlbench::bisect {
namespace {

using measure::BenchmarkMeasurement;
using model::StopReason;
using model::Verdict;

class Bisection {
 public:
  Bisection(project::Project& project, const BisectOptions& options,
            const Sides<project::LoadedRevision>& ends, config::EffectivePolicy policy,
            progress::Progress& progress)
      : git_(project.repository().git()),
        options_(&options),
        progress_(&progress),
        policy_(std::move(policy)),
        commits_(project, ends, options.benchmarks_from, progress),
        measurer_(commits_, options.run, options.budget_seconds, policy_.used.measures_all,
                  progress) {}

  BisectResult run(std::vector<git::Commit> line, model::Comparison ends) {
    result_.ends = std::move(ends);
    const auto regressions = compare_ends();
    if (!regressions.empty() && measurer_.stop_reason() == StopReason::finished) {
      const auto& followed = regressions.front();
      result_.fullname = followed.samples().fullname;
      progress_->note(fmt::format("Bisecting {} over {}", result_.fullname,
                                  text::counted(line.size() - 1, "commit")));
      measurer_.run_search(result_.searches.emplace_back(Search{.line = std::move(line)}),
                           followed.built(), followed, followed.rule().threshold_pct);
      try {
        for (bool deeper = options_->all_parents; deeper;) {
          deeper = enter_branch(followed);
        }
        check_others(std::span(regressions).subspan(1));
      } catch (const process::Interrupted&) {
        result_.stop_reason = StopReason::interrupted;
        return result_;
      }
    }
    result_.stop_reason = measurer_.stop_reason();
    return result_;
  }

 private:
  /// Returns the regressions, the one that is surely the largest first.
  std::vector<BenchmarkMeasurement> compare_ends() {
    const auto& [good, bad] = commits_.ends();
    std::vector<BenchmarkMeasurement> measurements;
    for (const auto& match : verdict::select_benchmarks({.base = good.listing, .head = bad.listing},
                                                        options_->selection, policy_)) {
      if (match.selected) {
        // A benchmark that one end lacks is not worth running on the other.
        measurements.emplace_back(match.pick(good.benchmarks, bad.benchmarks), match.rule, 0);
      }
    }
    auto& ends = result_.ends;
    ends.threshold_pct = policy_.used.threshold_pct;
    ends.warnings.append_range(commits_.warnings());
    ends.rows = measurer_.judge(measurements);
    std::vector<BenchmarkMeasurement> regressions;
    for (std::size_t i = 0; i < measurements.size(); ++i) {
      for (const auto& warning : measurements[i].samples().warnings) {
        ends.warnings.push_back(fmt::format("{}: {}", ends.rows[i].fullname, warning));
      }
      if (ends.rows[i].verdict == Verdict::regression) {
        commits_.need(measurements[i].built());
        regressions.push_back(measurements[i]);
      }
    }
    std::ranges::stable_sort(regressions, {}, [](const BenchmarkMeasurement& measurement) {
      const auto judgement = stats::judge(measurement.samples(), measurement.rule());
      return judgement.value_or(stats::Judgement{})
          .interval_pct.value_or(std::array{0.0, 0.0})
          .back();
    });
    return regressions;
  }

  /// Nothing if either commit lacks the benchmark.
  std::optional<BenchmarkMeasurement> measurement_between(const std::string& older,
                                                          const std::string& newer,
                                                          const BenchmarkMeasurement& at_ends,
                                                          const stats::RuleParameters& rule) {
    const auto base = commits_.find(older, at_ends.built());
    const auto head = commits_.find(newer, at_ends.built());
    if (!base || !head) {
      return std::nullopt;
    }
    return BenchmarkMeasurement({.base = *base, .head = *head}, rule, 0);
  }

  /// If the last search found a merge, searches the branch that brought the loss. Each branch is
  /// measured from its own start, so that it is not blamed for lacking what came later.
  bool enter_branch(const BenchmarkMeasurement& followed) {
    const auto answer = result_.slow_commit();
    if (!answer || answer->search != &result_.searches.back()) {
      return false;
    }
    const auto merge = answer->commit();
    const auto parent = answer->parent().hash;
    const stats::RuleParameters half{.threshold_pct =
                                         -stats::to_percent(answer->answer.first.change.mean / 2)};
    for (const auto& tip : merge.parents) {
      const auto fork = git_.query({"merge-base", parent, tip});
      if (fork == tip || measurer_.stop_reason() != StopReason::finished) {
        continue;
      }
      progress_->note(fmt::format("Trying the branch that {} merged", merge.hash.substr(0, 7)));
      auto measurement = fork ? measurement_between(*fork, tip, followed, half) : std::nullopt;
      const auto verdict =
          measurement ? measurer_.judge({&*measurement, 1}).front().verdict : Verdict::failed;
      if (fork && measurement && verdict == Verdict::regression) {
        measurer_.run_search(
            result_.searches.emplace_back(Search{.line = git::ancestry_path(git_, *fork, tip)}),
            followed.built(), *measurement, followed.rule().threshold_pct);
        return true;
      }
      result_.ends.warnings.push_back(fmt::format(
          "the branch that {} merged, up to {}, {}", merge.hash.substr(0, 7), tip.substr(0, 7),
          verdict == Verdict::ok || verdict == Verdict::improvement
              ? "does not have the loss by itself"
              : "could not be judged against its start"));
    }
    return false;
  }

  void check_others(std::span<const BenchmarkMeasurement> others) {
    const auto answer = result_.slow_commit();
    if (!answer || others.empty() || measurer_.stop_reason() != StopReason::finished) {
      return;
    }
    std::vector<BenchmarkMeasurement> measurements;
    std::vector<model::Row> absent;
    for (const auto& other : others) {
      if (auto measurement = measurement_between(answer->parent().hash, answer->commit().hash,
                                                 other, other.rule())) {
        measurements.push_back(*std::move(measurement));
      } else {
        absent.push_back({.fullname = other.samples().fullname,
                          .verdict = Verdict::incomparable,
                          .reason = "the commit or its parent lacks it"});
      }
    }
    result_.others = measurer_.judge(measurements);
    result_.others.append_range(absent);
  }

  git::Git git_;
  const BisectOptions* options_;
  progress::Progress* progress_;
  config::EffectivePolicy policy_;
  BuiltCommits commits_;
  CommitMeasurer measurer_;
  BisectResult result_;
};

}  // namespace

BisectResult bisect(project::Project& project, const BisectOptions& options,
                    progress::Progress& progress) {
  const auto& assignment = options.run.assignment;
  model::Comparison comparison{.device = assignment.kind(),
                               .hardware = assignment.hardware(),
                               .warnings = assignment.warnings};
  const auto ends = resolve_endpoints(project.repository(), options.names, comparison.warnings);
  comparison.label = {.base = ends.base.label, .head = ends.head.label};
  comparison.sha = {.base = ends.base.commit, .head = ends.head.commit};
  auto line = git::ancestry_path(project.repository().git(), ends.base.commit, ends.head.commit);
  Sides<project::LoadedRevision> loaded{.base = project.load(ends.base),
                                        .head = project.load(ends.head)};
  const auto policy = config::effective_policy(
      project.policy_sources(loaded, options.inside_actions), options.policy);
  project::drop_unselectable_suites(std::array{&loaded.base, &loaded.head}, options.selection,
                                    policy.used);
  return Bisection(project, options, loaded, policy, progress)
      .run(std::move(line), std::move(comparison));
}

}  // namespace rlbench::bisect
