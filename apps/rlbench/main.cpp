// The program: it parses the flags, calls one function of lib/commands, and prints.

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <map>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "apps/rlbench/subcommands.hpp"
#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"
#include "lib/process/interrupt.hpp"
#include "lib/progress/display.hpp"

namespace rlbench::cli {
namespace {

/// Writes results to stdout. A reader that has left, as `head` does, is no error.
void print(std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) {
    throw os_error("write to standard output");
  }
}

void print_error(std::string_view message, std::string_view hint = {}) {
  std::string lines =
      report::style_for(STDERR_FILENO).colour ? "\x1b[1;31merror:\x1b[0m " : "error: ";
  for (const auto line : std::views::split(message, '\n')) {
    lines += text::printable(std::string_view(line)) + '\n';
  }
  lines += hint.empty() ? "" : "  hint: " + text::printable(hint) + '\n';
  static_cast<void>(std::fputs(lines.c_str(), stderr));
}

/// The innermost subcommand that was named, and the words that lead to it.
std::pair<const CLI::App*, std::string> reached(const CLI::App& app) {
  const CLI::App* command = &app;
  std::string words = "rlbench";
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    words += " " + command->get_name();
  }
  return {command, words};
}

Error usage_error(const CLI::App& app, const CLI::ParseError& error) {
  const auto [command, words] = reached(app);
  const auto see_help = fmt::format("see '{} --help'", words);
  const auto unknown = app.remaining(true);
  if (unknown.empty()) {
    return Error(error.what(), see_help);
  }
  std::vector<std::string> known;
  if (unknown.front().starts_with('-')) {
    const auto flag = unknown.front().substr(0, unknown.front().find('='));
    for (const auto* option : command->get_options()) {
      for (const auto& name : option->get_lnames()) {
        known.push_back("--" + name);
      }
    }
    return Error(fmt::format("'{}' has no flag '{}'", words, flag), suggest(flag, known, see_help));
  }
  for (const auto* subcommand : command->get_subcommands({})) {
    known.push_back(subcommand->get_name());
  }
  return Error(fmt::format("'{}' {} '{}'", words,
                           known.empty() ? "did not expect the argument" : "has no command",
                           unknown.front()),
               suggest(unknown.front(), known, see_help));
}

int run(int argc, char** argv) {
  CLI::App app(
      "Says whether a change made your benchmarks slower, reliably enough to block a merge.",
      "rlbench");
  app.set_version_flag("--version", "rlbench " RLBENCH_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->enable_footer_formatting(false);
  app.footer(
      "Examples:\n"
      "  rlbench compare main            main against the work tree\n"
      "  rlbench compare HEAD~1 HEAD     the last commit\n"
      "  rlbench compare --help          all the flags of a command\n"
      "\n"
      "Exit status: 0 passed, 1 the gate failed, 2 nothing could be judged, 130 interrupted.");
  std::map<const CLI::App*, Action> actions;
  const auto add = [&](const char* name, const char* purpose, Action (*define)(CLI::App&)) {
    auto* command = app.add_subcommand(name, purpose);
    actions.emplace(command, define(*command));
  };
  add("compare", "Judge head against base: two revisions, or two saved results", define_compare);
  add("run", "Measure one revision", define_run);
  add("list", "Print a revision's benchmarks, a fullname on each line", define_list);
  add("bisect", "Find the first slow commit between a good one and a bad one", define_bisect);
  add("init", "Write an rlbench.toml and a GitHub workflow for this repository", define_init);
  add("report", "Print the report of output folders, with their shards merged", define_report);
  add("comment", "Keep that report in a comment on a pull request", define_comment);
  add("history", "Record results commit by commit, for alerts and a dashboard", define_history);
  add("doctor", "Check this machine, and say what size of change it can detect", define_doctor);
  add("cache", "Show or clear the cached builds and environments", define_cache);
  add("completion", "Print the script that completes these commands in a shell", define_completion);
  add("action-step", "Do a step of the GitHub action", define_action_step);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    throw usage_error(app, error);
  }
  const auto progress = progress::on_stderr();
  const process::WhileWaiting keep_showing([&] { progress->refresh(); });
  return actions.at(app.get_subcommands().front())(
      {.github = github::take_context(),
       .progress = *progress,
       .style = report::style_for(STDOUT_FILENO),
       .print = print,
       .print_error = [](std::string_view message) { print_error(message); }});
}

}  // namespace
}  // namespace rlbench::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only when there is no memory left to report an error
int main(int argc, char** argv) {
  using namespace rlbench;
  process::catch_interrupts();
  try {
    return cli::run(argc, argv);
  } catch (const process::Interrupted&) {
    cli::print_error("interrupted");
    return commands::exit_interrupted;
  } catch (const Error& error) {
    cli::print_error(error.what(), error.hint());
  } catch (const std::filesystem::filesystem_error& error) {
    const auto described =
        os_error(fmt::format("use '{}'", error.path1().string()), error.code().value());
    cli::print_error(described.what(), described.hint());
  } catch (const std::exception& error) {
    cli::print_error(error.what(), "this is a fault in rlbench; please report it");
  }
  return commands::exit_not_judged;
}
