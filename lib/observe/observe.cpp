#include "lib/observe/observe.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <map>

#include "lib/observe/suite_review.hpp"
#include "lib/process/tasks.hpp"
#include "lib/text/text.hpp"

namespace rlbench::observe {
namespace {

using Members = Sides<std::vector<const suite::BuiltBenchmark*>>;
using Origins = Sides<const suite::Origin*>;

bool holds_on_each_side(const suite::BuiltSides& built, auto holds) {
  return (!built.base || holds(*built.base)) && (!built.head || holds(*built.head));
}

bool has_failed(const ObservedPair& pair) {
  return std::ranges::any_of(both_sides, [&](Side side) {
    const auto stopped = pair[side].and_then(&Observation::stopped);
    return stopped && stopped->failed;
  });
}

class Observer {
 public:
  Observer(std::span<const suite::BuiltSides> benchmarks, suite::RunOptions options,
           const Limits& limits, progress::Progress& progress)
      : benchmarks_(benchmarks),
        options_(std::move(options)),
        limits_(limits),
        progress_(&progress),
        findings_{.benchmarks = std::vector<Finding>(benchmarks.size())} {}

  /// Observes the benchmarks at `indices`, which are of one suite.
  void observe_suite(const Origins& origins, const std::vector<std::size_t>& indices) {
    SuiteReview review(origins, limits_.memory);
    std::vector<std::size_t> forked;
    for (const auto index : indices) {
      if (holds_on_each_side(benchmarks_[index], std::mem_fn(&suite::BuiltBenchmark::may_fork))) {
        forked.push_back(index);
      } else if (may_begin(index)) {
        observe_fresh(index, review);
      }
    }
    observe_in_forks(forked, review);
    review.finish(functions_);
  }

  Findings finish() {
    if (left_out_ > 0) {
      findings_.warnings.push_back(fmt::format(
          "half of the --budget ran out before {} could be observed, so rlbench did not check "
          "whether the change reaches those, or whether they run each side's own code",
          text::counted(left_out_, "benchmark")));
    }
    // A benchmark that was left out may run any of them.
    findings_.not_run = left_out_ > 0 ? std::vector<model::ChangedCode>() : functions_.not_run();
    return std::move(findings_);
  }

 private:
  bool may_begin(std::size_t index) {
    if (begun_ > 0 && process::seconds_since(start_) > limits_.seconds) {
      ++left_out_;
      return false;
    }
    const auto& [base, head] = benchmarks_[index];
    progress_->update(
        static_cast<double>(begun_) / static_cast<double>(benchmarks_.size()),
        fmt::format("{} of {} done, now {}", begun_, benchmarks_.size(),
                    (head ? head : base).value_or(suite::BuiltBenchmark()).benchmark.fullname));
    ++begun_;
    return true;
  }

  [[nodiscard]] Members members_at(std::span<const std::size_t> indices) const {
    Members members;
    for (const auto index : indices) {
      for (const Side side : both_sides) {
        if (const auto& own = benchmarks_[index][side]) {
          members[side].push_back(&*own);
        }
      }
    }
    return members;
  }

  [[nodiscard]] ObservedPair observe_apart(std::size_t index) const {
    ObservedPair pair;
    for (const Side side : both_sides) {
      auto members = members_at({&index, 1});
      members[other(side)].clear();
      if (!members[side].empty()) {
        pair[side] = ObservedPass(members, options_).observe(0)[side];
      }
    }
    return pair;
  }

  /// A failure may be due to the fork or to the other side. Fresh processes, one after the other,
  /// then show the audit all that the benchmark does.
  void add_pair(std::size_t index, const ObservedPair& pair, double seconds, SuiteReview& review) {
    auto& finding = findings_.benchmarks[index];
    finding.timed_out = has_failed(pair) && seconds >= options_.timeout_seconds;
    const bool retries = has_failed(pair) && !finding.timed_out;
    review.add(retries ? observe_apart(index) : pair, finding);
    if (retries) {
      finding.skipped = {};
      finding.worked = false;
      finding.add_reason("it stopped while it was observed");
    }
  }

  void observe_fresh(std::size_t index, SuiteReview& review) {
    if (!holds_on_each_side(benchmarks_[index], std::mem_fn(&suite::BuiltBenchmark::may_overlap))) {
      review.add(observe_apart(index), findings_.benchmarks[index]);
      return;
    }
    const auto start = process::Clock::now();
    const auto pair = ObservedPass(members_at({&index, 1}), options_).observe(0);
    add_pair(index, pair, process::seconds_since(start), review);
  }

  void observe_in_forks(std::span<const std::size_t> indices, SuiteReview& review) {
    auto options = options_;
    options.forks = true;
    std::optional<ObservedPass> pass;
    for (std::size_t position = 0; position < indices.size(); ++position) {
      if (!may_begin(indices[position])) {
        continue;
      }
      const auto start = process::Clock::now();
      auto& current = pass ? *pass : pass.emplace(members_at(indices), options);
      const auto pair = current.observe(position);
      if (!current.usable()) {
        pass.reset();
      }
      add_pair(indices[position], pair, process::seconds_since(start), review);
    }
    if (pass && !pass->dismiss()) {
      for (const auto index : indices) {
        findings_.benchmarks[index].worked = false;
        findings_.benchmarks[index].add_reason("its suite failed as it was torn down");
      }
    }
  }

  std::span<const suite::BuiltSides> benchmarks_;
  suite::RunOptions options_;
  Limits limits_;
  progress::Progress* progress_;
  Findings findings_;
  ChangedFunctions functions_;
  process::Clock::time_point start_ = process::Clock::now();
  std::size_t begun_ = 0;
  std::size_t left_out_ = 0;
};

/// The benchmarks that can be observed, by their suites, in the order of the first of each.
std::vector<std::pair<Origins, std::vector<std::size_t>>> by_suite(
    std::span<const suite::BuiltSides> benchmarks) {
  std::vector<std::pair<Origins, std::vector<std::size_t>>> suites;
  for (std::size_t index = 0; index < benchmarks.size(); ++index) {
    const auto& [base, head] = benchmarks[index];
    const Origins origins{.base = base ? base->origin.get() : nullptr,
                          .head = head ? head->origin.get() : nullptr};
    const auto can_run = [](const auto& each) { return each.origin && !each.benchmark.stopped; };
    if (head && holds_on_each_side(benchmarks[index], can_run)) {
      const auto found =
          std::ranges::find(suites, origins, [](const auto& each) { return each.first; });
      (found == suites.end() ? suites.emplace_back(origins, 0) : *found).second.push_back(index);
    }
  }
  return suites;
}

}  // namespace

Findings observe_all(std::span<const suite::BuiltSides> benchmarks, suite::RunOptions options,
                     const Limits& limits, progress::Progress& progress) {
  const auto suites = by_suite(benchmarks);
  Findings findings{.benchmarks = std::vector<Finding>(benchmarks.size())};
  if (suites.empty()) {
    return findings;
  }
  if (!process::can_trace()) {
    findings.warnings.emplace_back(
        "the kernel does not let rlbench observe benchmarks, so all were measured, and it could "
        "not "
        "check that each side runs its own code on its real inputs; see 'rlbench doctor'");
    return findings;
  }
  // No run of a program that was made here may serve a pair that is judged.
  options.revisions = "observed";
  options.seed = 1;
  progress.begin("Observing " + text::counted(benchmarks.size(), "benchmark"));
  try {
    Observer observer(benchmarks, std::move(options), limits, progress);
    for (const auto& [origins, indices] : suites) {
      observer.observe_suite(origins, indices);
    }
    findings = observer.finish();
    const auto reached = std::ranges::count_if(
        findings.benchmarks, [](const Finding& each) { return each.reason.has_value(); });
    progress.finish(reached == std::ssize(benchmarks) ? "done"
                                                      : fmt::format("{} reached", reached));
  } catch (const process::Interrupted&) {
    progress.finish("interrupted");  // The next wait throws again.
  } catch (const Error&) {
    progress.finish("failed");
    throw;
  }
  // The peak memory of a command shows only where it exceeds this process's own.
  ::malloc_trim(0);
  process::reset_peak(::getpid());
  return findings;
}

}  // namespace rlbench::observe
