#include "apps/rlbench/flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"

namespace rlbench::cli {
namespace {

std::string check_seconds(const std::string& text) {
  double seconds = 0;
  if (CLI::detail::lexical_cast(text, seconds) && std::isfinite(seconds) && seconds > 0) {
    return {};
  }
  return fmt::format("'{}' is not a number of seconds above 0", text);
}

}  // namespace

void BenchmarkFlags::declare(CLI::App& command) {
  declare_unsharded(command);
  command
      .add_option_function<std::string>(
          "--shard", [this](const auto& text) { shard = project::parse_shard(text); },
          "Only the Ith of N equal shares of the benchmarks")
      ->type_name("I/N");
}

void BenchmarkFlags::declare_unsharded(CLI::App& command) {
  command
      .add_option("-k", patterns, "Only benchmarks whose fullname holds a match; may be repeated")
      ->type_name("REGEX")
      ->allow_extra_args(false);
  command.add_flag("--all", all, "Also the benchmarks tagged slow");
  command.add_option("--timeout", timeout_seconds, "Limit for a set-up or a round (default 240)")
      ->type_name("SECONDS")
      ->check(check_seconds);
  devices.declare(command);
}

project::Selection BenchmarkFlags::selection() const {
  return {.patterns = to_patterns(patterns, "-k"), .slow_too = all, .shard = shard};
}

suite::Conditions BenchmarkFlags::conditions() const {
  return {.assignment = devices.assignment(), .timeout_seconds = timeout_seconds};
}

void declare_budget(CLI::App& command, std::optional<double>& seconds) {
  command.add_option("--budget", seconds, "Stop measuring after this long; builds do not count")
      ->type_name("SECONDS")
      ->check(check_seconds);
}

void declare_benchmarks_from(CLI::App& command, std::optional<compare::Side>& side,
                             const compare::Sides<std::string>& names) {
  const CLI::callback_t choose = [&side, names](const CLI::results_t& texts) {
    const auto& text = texts.back();
    if (text != "base" && text != "head") {
      check_choice("--benchmarks-from", text, {names.base, names.head});
    }
    side = text == "base" || text == names.base ? compare::Side::base : compare::Side::head;
    return true;
  };
  command
      .add_option("--benchmarks-from", choose,
                  "Run this revision's benchmarks on the code of each (default: its own)")
      ->type_name(names.base + "|" + names.head);
}

void declare_revision(CLI::App& command, const std::string& name, std::string& revision,
                      const std::string& description) {
  // An unset shell variable must not silently turn into the work tree.
  command.add_option(name, revision, description)
      ->type_name("")
      ->check([](const std::string& text) {
        return text.empty() ? "an empty text names no revision" : "";
      });
}

std::vector<suite::Pattern> to_patterns(std::span<const std::string> texts, std::string_view flag) {
  std::vector<suite::Pattern> patterns;
  for (const auto& text : texts) {
    patterns.emplace_back(text, flag);
  }
  return patterns;
}

void check_choice(std::string_view flag, std::string_view value,
                  const std::vector<std::string>& choices) {
  if (!std::ranges::contains(choices, value)) {
    throw Error(fmt::format("{} has no choice '{}'", flag, value),
                suggest(value, choices, fmt::format("choose from {}", fmt::join(choices, ", "))));
  }
}

}  // namespace rlbench::cli
