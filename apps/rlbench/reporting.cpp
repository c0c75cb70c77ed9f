// The flags of the subcommands that work on results: report, comment and history.

#include "apps/rlbench/flags.hpp"

namespace rlbench::cli {
namespace {

void declare_folders(CLI::App& command, std::vector<std::filesystem::path>& folders) {
  command.add_option("DIR", folders, "Output folders of compare, or folders that hold them")
      ->type_name("")
      ->required();
}

void declare_author(CLI::App& command, std::string& author) {
  option(command, "--author", "LOGIN", author,
         "Whose token it is, if it is a GitHub App's: NAME[bot]");
}

}  // namespace

Action define_report(CLI::App& command) {
  const auto options = std::make_shared<commands::ReportOptions>();
  declare_folders(command, options->folders);
  choice(
      command, "--format", "table|markdown|html", [=](const auto& text) { options->format = text; },
      "How it is written (default table)");
  declare_layout(command, options->layout);
  command.add_flag("--gate", options->gate, "Exit as compare would have for the whole");
  command.footer(
      "Examples:\n"
      "  rlbench report results                       the table again\n"
      "  rlbench report cpu gpu --format markdown     two devices in one report\n"
      "  rlbench report out --format html > out.html  a page with plots and flame graphs\n"
      "  rlbench report shard-1 shard-2 --gate        exit with 1 if the whole failed");
  return calling(commands::report, options);
}

Action define_comment(CLI::App& command) {
  const auto options = std::make_shared<commands::CommentOptions>();
  declare_folders(command, options->folders);
  option(command, "--repo", "OWNER/NAME", options->repository,
         "The repository (default: GITHUB_REPOSITORY)");
  option(command, "--pr", "N", options->pull_request,
         "The pull request (default: the event's, else the folders')");
  declare_layout(command, options->layout);
  declare_author(command, options->author);
  command.add_flag("--dry-run", options->dry_run, "Print the comment, and send nothing");
  command.footer(
      "Examples:\n"
      "  rlbench comment results                      in GitHub Actions, with GITHUB_TOKEN\n"
      "  rlbench comment cpu gpu --repo a/b --pr 12   two devices in one comment\n"
      "  rlbench comment results --title Nightly      a comment of its own, beside the other");
  return calling(commands::comment, options);
}

Action define_history(CLI::App& command) {
  const auto options = std::make_shared<commands::HistoryOptions>();
  constexpr auto examples =
      "Examples:\n"
      "  rlbench history add run.json --dir bench --name CPU              in a local folder\n"
      "  rlbench history add run.json --dir dev/bench --name CPU --push   on origin's gh-pages";
  command.footer(examples);
  command.require_subcommand(1);
  auto& add = *command.add_subcommand("add", "Add one commit's results to data.js");
  add.footer(examples);
  option(add, "FILE", "", options->file,
         "From 'rlbench run --json', pytest-benchmark or Google Benchmark")
      ->required();
  option(add, "--dir", "DIR", options->directory, "The folder of data.js and the dashboard")
      ->required();
  option(add, "--name", "SUITE", options->suite, "The series to add to")->required();
  option(add, "--commit", "REV", options->commit, "What was measured (default: as FILE says)");
  option(add, "--alert-threshold", "PERCENT", options->threshold,
         "Alert when previous / current ops is above it (default 200%)");
  add.add_flag("--fail-on-alert", options->fail_on_alert, "Exit with 1 after an alert");
  add.add_flag("--comment-on-alert", options->comment_on_alert,
               "Put an alert in a comment on the commit");
  option(add, "--cc", "LIST", options->cc, "The users and teams that it mentions, with commas");
  option(add, "--repo", "OWNER/NAME", options->repository,
         "The commit's repository (default: GITHUB_REPOSITORY)");
  declare_author(add, options->author);
  option(add, "--max-count", "N", options->max_count, "Keep only the series' latest runs");
  auto* push =
      add.add_flag("--push", options->push, "DIR is on a branch of origin: commit and push there");
  option(add, "--branch", "NAME", options->branch, "That branch (default gh-pages)")->needs(push);
  add.add_flag("--replace-dashboard", options->replace_dashboard,
               "Write index.html even if there is one");
  return calling(commands::add_to_history, options);
}

}  // namespace rlbench::cli
