// The flags of the subcommands that build revisions: compare, run, list and bisect.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "apps/rlbench/flags.hpp"
#include "lib/config/config.hpp"
#include "lib/model/pass_fail.hpp"

namespace rlbench::cli {
namespace {

using Texts = std::vector<std::string>;

void declare_threshold(CLI::App& command, config::PolicyFlags& policy) {
  const auto take = [&](const std::string& text) {
    policy.threshold_pct = config::parse_threshold(text, "--threshold");
  };
  parsed(command, "--threshold", "PERCENT", take,
         "The loss of ops that is a regression (default: rlbench.toml's, else 5)");
}

void declare_measure(CLI::App& command, config::PolicyFlags& policy) {
  choice(
      command, "--measure", "reached|all",
      [&](const std::string& text) { policy.measures_all = text == "all"; },
      "Only the benchmarks that the change reaches (default), or all");
}

void declare_policy(CLI::App& command, config::PolicyFlags& policy) {
  declare_threshold(command, policy);
  const auto limit_memory = [&](const std::string& text) {
    policy.memory_threshold_pct = config::parse_percent(text, "--memory-threshold");
  };
  parsed(command, "--memory-threshold", "PERCENT", limit_memory,
         "The rise in peak memory that is a regression (default: rlbench.toml's, else 10)");
  const auto accept = [&](const Texts& texts) {
    // As a pattern, an unset shell variable would accept everything.
    for (const auto& text :
         texts | std::views::filter([](const auto& each) { return !each.empty(); })) {
      policy.accepted.emplace_back(text, "--accept");
    }
  };
  repeated(command, "--accept", "REGEX", accept,
           "A deliberate slowdown: show it, but pass; may be repeated");
  const auto fail_on = [&](const Texts& words) {
    for (const auto& word : words) {
      check_choice("--fail-on", word, {std::from_range, std::views::keys(model::fail_on_fields)});
    }
    policy.fail_on = model::fail_on_from(words);
    if (policy.fail_on.never && names_of(policy.fail_on).size() > 1) {
      throw Error("--fail-on never contradicts the other choices beside it", "give it alone");
    }
  };
  repeated(command, "--fail-on", "LIST", fail_on,
           "Any of regression (default), inconclusive, incomparable and removed, "
           "with commas; or never")
      ->delimiter(',');
}

/// `sides` are what the command calls its sides.
void declare_benchmarks_from(CLI::App& command, std::string& source, const std::string& sides) {
  declare_revision(command, "--benchmarks-from", source,
                   "Run this revision's benchmarks on the code of each (default: its own)")
      ->type_name(sides + "|REV");
}

void declare_commands(CLI::App& command, commands::CompareOptions& options) {
  const auto declare = [&](const char* name, std::string& run, const char* description) {
    return option(command, name, "COMMAND", run, description)->check([](const std::string& text) {
      return text.empty() ? "the command is empty" : "";
    });
  };
  auto* base = declare("--base-run", options.runs.base, "Compare two commands, with no git");
  auto* head = declare("--head-run", options.runs.head, "The second of them");
  base->needs(head)->excludes("BASE")->excludes("--benchmarks-from");
  head->needs(base);
  option(command, "--kind", "KIND", options.kind,
         "Their kind of suite, such as pytest (default command)")
      ->needs(base);
}

/// Once the command is parsed, puts its flags in `words`, as they would be typed again.
void keep_typed_flags(CLI::App& command, Texts& words, const Texts& except) {
  command.final_callback([&command, &words, except] {
    for (const auto* flag : command.get_options()) {
      const auto name = flag->get_name();
      if (!flag->nonpositional() || std::ranges::contains(except, name)) {
        continue;
      }
      for (const auto& value : flag->results()) {
        if (flag->get_expected_min() > 0) {
          words.insert(words.end(), {name, value});
        } else {
          words.push_back(value == "true" ? name : fmt::format("{}={}", name, value));
        }
      }
    }
  });
}

}  // namespace

Action define_compare(CLI::App& command) {
  const auto options = std::make_shared<commands::CompareOptions>();
  declare_revision(command, "BASE", options->names.base,
                   "A revision; BASE...HEAD to start from their merge base; or a .json file");
  declare_revision(command, "HEAD", options->names.head,
                   "A revision or a .json file (default: the work tree, with its edits)");
  declare_benchmarks(command, options->benchmarks);
  declare_policy(command, options->policy);
  declare_measure(command, options->policy);
  declare_budget(command, options->benchmarks.budget_seconds);
  declare_benchmarks_from(command, options->benchmarks_from, "base|head");
  declare_commands(command, *options);
  option(command, "--output", "DIR", options->output,
         "Where the reports go (default: in the cache)");
  option(command, "--record", "FILE", options->record,
         "Also save every raw round, for rlbench-replay");
  command.add_flag("--profile", options->profile,
                   "Then sample each regression with perf, and list the functions that grew");
  choice(
      command, "--statistic", "ops|median", [=](const auto& text) { options->statistic = text; },
      "What saved results are judged on");
  declare_layout(command, options->layout);
  option(command, "--accept-label", "NAME", options->accept_label,
         "The pull request label that accepts slowdowns (default accept-slowdown)");
  command.footer(
      "Examples:\n"
      "  rlbench compare main                           main against the work tree\n"
      "  rlbench compare main --profile                 and which functions became slower\n"
      "  rlbench compare main...HEAD --output results   a branch, from where it left main\n"
      "  rlbench compare v1 v2 -k envs --threshold 2    some benchmarks, a tighter gate\n"
      "  rlbench compare old.json new.json              saved results\n"
      "  rlbench compare --base-run ./a --head-run ./b  two commands\n"
      "  rlbench compare --shard 1/4                    in GitHub Actions: the event's change");
  keep_typed_flags(command, options->typed_flags,
                   {"--output", "--record", "--profile", "--shard", "--title", "--columns",
                    "--accept-label", "--base-run", "--head-run"});
  return calling(commands::compare, options);
}

Action define_run(CLI::App& command) {
  const auto options = std::make_shared<commands::OneRevisionOptions>();
  declare_revision(command, "REV", options->revision, "A revision (default: the work tree)");
  option(command, "--json", "FILE", options->json, "Save the results as pytest-benchmark JSON");
  declare_benchmarks(command, options->benchmarks);
  declare_budget(command, options->benchmarks.budget_seconds);
  command.footer(
      "Examples:\n"
      "  rlbench run -k test_simple          one benchmark, in the work tree\n"
      "  rlbench run v1 --json v1.json       all of them, saved");
  return calling(commands::run, options);
}

Action define_list(CLI::App& command) {
  const auto options = std::make_shared<commands::OneRevisionOptions>();
  declare_revision(command, "REV", options->revision, "A revision (default: the work tree)");
  declare_benchmarks(command, options->benchmarks);
  command.footer(
      "Examples:\n"
      "  rlbench list                  what compare would measure in the work tree\n"
      "  rlbench list main --all       everything on main, the slow benchmarks too");
  return calling(commands::list, options);
}

Action define_bisect(CLI::App& command) {
  const auto options = std::make_shared<commands::BisectOptions>();
  declare_revision(command, "GOOD", options->names.base, "A revision that is fast")->required();
  declare_revision(command, "BAD", options->names.head, "A later one that is slow")->required();
  declare_benchmarks(command, options->benchmarks, false);
  declare_threshold(command, options->policy);
  declare_measure(command, options->policy);
  declare_budget(command, options->benchmarks.budget_seconds);
  declare_benchmarks_from(command, options->benchmarks_from, "good|bad");
  command.add_flag("--all-parents", options->all_parents,
                   "Look inside merged branches too (default: only first parents)");
  command.footer(
      "Examples:\n"
      "  rlbench bisect v1.2 main -k test_simple                 where it lost its speed\n"
      "  rlbench bisect v1.2 main -k new --benchmarks-from bad   a benchmark that v1.2 lacks\n"
      "\n"
      "Exit status: 0 the last line is the first slow commit's hash, 1 the loss is not there or\n"
      "is spread thinly, 2 it could not be told, 130 interrupted.");
  keep_typed_flags(command, options->typed_flags, {"-k"});
  return calling(commands::bisect, options);
}

}  // namespace rlbench::cli
