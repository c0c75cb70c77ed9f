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
          "\nTo leave out what fails, put this line at the top of rlbench.toml:\n  {}\n",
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
      const auto line = suite == nullptr ? std::nullopt : init::install_hint(*suite, error.what());
      problems_.push_back({.what = error.what(), .mend = line.value_or(error.hint())});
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
    const auto findings = observe::observe_all(selected, run_, {}, context_->progress);
    // The rest are run as a comparison would run them, which also tells why they stop.
    std::vector<measure::BenchmarkMeasurement> rest;
    std::set<std::string> warnings;
    for (const auto& [sides, finding] : std::views::zip(selected, findings.benchmarks)) {
      warnings.insert_range(finding.warnings);
      if (finding.worked) {
        ++worked_;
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
    std::map<std::string, std::pair<std::vector<std::string>, std::string>> by_reason;
    for (const auto& each : measurements) {
      const auto& fullname = each.samples().fullname;
      const auto& stopped = each.samples().stopped.head;
      if (!stopped) {
        ++worked_;
      } else if (stopped->failed) {
        failed_.push_back(fullname);
        auto& [names, output] = by_reason[stopped->reason];
        names.push_back(fullname);
        output = stopped->output;
      } else {
        const auto hint = init::install_hint(suite, stopped->reason);
        skipped_[stopped->reason + (hint ? "; " + *hint : "")].push_back(fullname);
      }
    }
    for (const auto& [reason, failure] : by_reason) {
      const auto& [names, output] = failure;
      problems_.push_back(
          {.what = fmt::format("{} failed: {}{}", first_of(names), reason,
                               text::quote_output(output, 5)),
           .mend =
               init::install_hint(suite, reason + output).value_or("repair it, or exclude it")});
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
