#include "apps/rlbench/gate_flags.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <ranges>

#include "apps/rlbench/flags.hpp"
#include "lib/compare/fail_on_names.hpp"
#include "lib/error/error.hpp"
#include "lib/project/lineup.hpp"

namespace rlbench::cli {
namespace {

using Texts = std::vector<std::string>;

compare::FailOn to_fail_on(const Texts& words) {
  for (const auto& word : words) {
    check_choice("--fail-on", word,
                 Texts(std::from_range, std::views::keys(compare::fail_on_fields)));
  }
  const auto fail_on = compare::fail_on_from(words);
  if (fail_on.never && (fail_on.regression || fail_on.inconclusive || fail_on.removed)) {
    throw Error("--fail-on never contradicts the other choices beside it", "give it alone");
  }
  return fail_on;
}

}  // namespace

void GateFlags::declare_threshold(CLI::App& command) {
  command
      .add_option_function<std::string>(
          "--threshold",
          [this](const auto& text) {
            threshold_pct_ = suite::parse_threshold(text, "--threshold");
          },
          "The loss of ops that is a regression (default: rlbench.toml's, else 5)")
      ->type_name("PERCENT");
}

void GateFlags::declare(CLI::App& command) {
  declare_threshold(command);
  command
      .add_option_function<std::string>(
          "--memory-threshold",
          [this](const auto& text) {
            memory_threshold_pct_ = suite::parse_percent(text, "--memory-threshold");
          },
          "The rise in peak memory that is a regression (default: rlbench.toml's, else 10)")
      ->type_name("PERCENT");
  command
      .add_option_function<Texts>(
          "--accept",
          [this](Texts texts) {
            // As a pattern, an unset shell variable would accept everything.
            std::erase(texts, "");
            accepted_ = to_patterns(texts, "--accept");
          },
          "A deliberate slowdown: show it, but pass; may be repeated")
      ->type_name("REGEX")
      ->allow_extra_args(false);
  command
      .add_option_function<Texts>(
          "--fail-on", [this](const Texts& words) { fail_on_ = to_fail_on(words); },
          "Any of regression (default), inconclusive and removed, with commas; or never")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false);
}

suite::Policy GateFlags::over(suite::Policy policy) const {
  if (threshold_pct_) {
    policy.threshold_pct = *threshold_pct_;
    policy.thresholds.clear();
  }
  policy.memory_threshold_pct = memory_threshold_pct_.value_or(policy.memory_threshold_pct);
  return policy;
}

Texts GateFlags::flags_for(const suite::Policy& used, const suite::Policy& own) const {
  Texts flags;
  // No flag can say what patterns do.
  if (!threshold_pct_ && used.thresholds.empty() &&
      (used.threshold_pct != own.threshold_pct || !own.thresholds.empty())) {
    flags = {"--threshold", fmt::to_string(used.threshold_pct)};
  }
  if (!memory_threshold_pct_ && used.memory_threshold_pct != own.memory_threshold_pct) {
    flags.insert(flags.end(), {"--memory-threshold", fmt::to_string(used.memory_threshold_pct)});
  }
  return flags;
}

void GateFlags::apply(compare::Comparison& comparison, const suite::Policy& policy,
                      std::span<const std::string> fullnames) const {
  comparison.threshold_pct = policy.threshold_pct;
  comparison.memory_threshold_pct = policy.memory_threshold_pct;
  comparison.fail_on = fail_on_;
  comparison.warnings.append_range(project::idle_settings(policy, accepted_, fullnames));
  for (auto& row : comparison.rows) {
    row.accepted = std::ranges::any_of(
        accepted_, [&](const suite::Pattern& pattern) { return pattern.found_in(row.fullname); });
  }
}

}  // namespace rlbench::cli
