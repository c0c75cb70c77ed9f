#include "lib/commands/init_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "lib/init/mending.hpp"
#include "lib/measure/scheduler.hpp"
#include "lib/observe/observe.hpp"
#include "lib/project/project.hpp"
#include "lib/text/text.hpp"
#include "lib/verdict/match.hpp"

namespace rlbench::commands {
namespace {

// A comparison makes dozens of calls of a benchmark, and the workflow of `init` has an hour.
constexpr double longest_call_seconds = 60;

/// Something that would fail a pull request, and what to do about it.
struct Problem {
  std::string what;
  std::string mend;
};

class SuiteChecker {
 public:
  SuiteChecker(const git::Repository& repository, const Context& context)
      : context_(&context), project_(repository, run_, context.progress) {}

  void check_all() {
    attempt(nullptr, [&] {
      const auto whole = project_.load(project_.repository().work_tree());
      policy_.used = whole.policy;
      for (const auto& suite : whole.suites) {
        context_->progress.note(fmt::format("Checking the suite '{}'", suite.config.name));
        auto alone = whole;
        alone.suites = {suite};
        attempt(&suite.config, [&] { check(project_.build(alone), suite.config); });
      }
    });
    project_.cache().trim();
    if (problems_.empty() && worked_ == 0) {
      problems_.push_back({.what = "no benchmark ran, so nothing could be judged",
                           .mend = "give rlbench.toml a [[suite]] whose benchmarks can run here"});
    }
  }

  [[nodiscard]] int report() const {
    std::string text = fmt::format("\n{} ran.\n", text::counted(worked_, "benchmark"));
    for (const auto& [reason, names] : skipped_) {
      text += fmt::format("Skipped, and so not gated: {}: {}\n", first_of(names), reason);
    }
    for (const auto& [what, mend] : problems_) {
      text += fmt::format("\nProblem: {}\n  To mend it: {}\n", what, mend);
    }
    if (!failed_.empty()) {
      text += fmt::format(
          "\nTo exclude those benchmarks, put this line at the top of rlbench.toml:\n  {}\n",
          init::exclude_line(policy_.used.excluded, failed_));
    }
    text += problems_.empty() ? "Nothing here would fail a pull request.\n"
                              : fmt::format("\n{} would fail a pull request.\n",
                                            text::counted(problems_.size(), "problem"));
    for (const auto& line : text::printable_lines(text)) {
      context_->say(line);
    }
    return problems_.empty() ? exit_passed : exit_gate_failed;
  }

 private:
  static std::string first_of(const std::vector<std::string>& names) {
    return names.size() == 1 ? names.front()
                             : fmt::format("{} and {} more", names.front(), names.size() - 1);
  }

  void attempt(const config::SuiteConfig* suite, auto step) {
    try {
      step();
    } catch (const Error& error) {
      const auto module = init::missing_module(error.what());
      problems_.push_back({.what = error.what(),
                           .mend = module && suite != nullptr
                                       ? init::install_hint(*suite, {*module})
                                       : error.hint()});
    }
  }

  void check(const project::BuiltRevision& built, const config::SuiteConfig& suite) {
    check_names(built, suite);
    std::vector<suite::BuiltSides> selected;
    for (const auto& match : verdict::match_benchmarks({.head = built.listing}, {}, policy_)) {
      if (match.selected) {
        selected.push_back(match.pick({}, built.benchmarks));
      }
    }
    auto brief = run_;
    brief.timeout_seconds = longest_call_seconds;
    const auto findings = observe::observe_all(selected, brief, {}, context_->progress);
    // The rest are run as a comparison would run them, which also tells why they stop.
    std::vector<measure::BenchmarkMeasurement> rest;
    std::set<std::string> warnings;
    for (const auto& [sides, finding] : std::views::zip(selected, findings.benchmarks)) {
      warnings.insert_range(finding.warnings);
      if (finding.worked) {
        ++worked_;
      } else if (finding.timed_out) {
        failed_.push_back(sides.head.value_or(suite::BuiltBenchmark()).benchmark.fullname);
        problems_.push_back(
            {.what =
                 fmt::format("{} takes over {} s for a call or its set-up, and a comparison makes "
                             "dozens of calls",
                             failed_.back(), longest_call_seconds),
             .mend = "shorten it, or exclude it"});
      } else {
        rest.emplace_back(sides, stats::RuleParameters()).take_finding(finding, true);
      }
    }
    measure::Machine machine;
    if (measure::measure_all(rest, run_, std::nullopt, machine, context_->progress) ==
        model::StopReason::interrupted) {
      throw process::Interrupted();
    }
    // With one side, the only warning is the audit's. It is an error once the sides' sources
    // differ.
    for (const auto& warning : warnings) {
      problems_.push_back(
          {.what = warning,
           .mend = fmt::format("edit the `build` of the suite '{}', or if the file is another "
                               "project's, list its absolute path in `share`",
                               suite.name)});
    }
    note_stops(rest, suite);
  }

  void check_names(const project::BuiltRevision& built, const config::SuiteConfig& suite) {
    const auto taken = std::ranges::find_if(
        built.listing, [&](const auto& each) { return names_.contains(each.fullname); });
    if (taken != built.listing.end()) {
      problems_.push_back({.what = fmt::format("two suites have a benchmark '{}'", taken->fullname),
                           .mend = fmt::format("in the suite '{}', write prefix = {}", suite.name,
                                               init::toml_text(suite.name + "::"))});
    }
    names_.insert_range(built.listing | std::views::transform(&model::Benchmark::fullname));
    for (const auto& part : built.stopped_parts) {
      skipped_[part.why.reason].push_back(part.fullname == "*" ? suite.name : part.fullname);
    }
  }

  void note_stops(std::span<const measure::BenchmarkMeasurement> measurements,
                  const config::SuiteConfig& suite) {
    // The failures' names and the output of one of them, by their reason.
    std::map<std::string, std::pair<std::vector<std::string>, std::string>> by_reason;
    std::vector<std::string> lacking;
    std::set<std::string> modules;
    for (const auto& each : measurements) {
      const auto& fullname = each.samples().fullname;
      const auto& stopped = each.samples().stopped.head;
      if (!stopped) {
        ++worked_;
        continue;
      }
      if (!stopped->failed) {
        skipped_[stopped->reason].push_back(fullname);
        continue;
      }
      failed_.push_back(fullname);
      if (const auto module = init::missing_module(stopped->reason + stopped->output)) {
        lacking.push_back(fullname);
        modules.insert(*module);
      } else {
        auto& [names, output] = by_reason[stopped->reason];
        names.push_back(fullname);
        output = stopped->output;
      }
    }
    if (!lacking.empty()) {
      problems_.push_back({.what = fmt::format("{} failed, since Python cannot import {}",
                                               first_of(lacking), fmt::join(modules, ", ")),
                           .mend = init::install_hint(suite, modules)});
    }
    for (const auto& [reason, failure] : by_reason) {
      const auto& [names, output] = failure;
      problems_.push_back({.what = fmt::format("{} failed: {}{}", first_of(names), reason,
                                               text::quote_output(output, 5)),
                           .mend = "repair it, or exclude it"});
    }
  }

  const Context* context_;
  suite::RunOptions run_ = BenchmarkOptions().run_options();
  project::Project project_;
  config::EffectivePolicy policy_;
  std::set<std::string> names_;
  std::size_t worked_ = 0;
  std::vector<std::string> failed_;
  /// The names of what was skipped, by the reason.
  std::map<std::string, std::vector<std::string>> skipped_;
  std::vector<Problem> problems_;
};

}  // namespace

int check_suites(const git::Repository& repository, const Context& context) {
  SuiteChecker checker(repository, context);
  checker.check_all();
  return checker.report();
}

}  // namespace rlbench::commands
