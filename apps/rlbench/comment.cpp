#include <CLI/CLI.hpp>
#include <memory>

#include "apps/rlbench/console.hpp"
#include "apps/rlbench/report_flags.hpp"
#include "lib/github/pull_request.hpp"
#include "lib/progress/display.hpp"
#include "lib/progress/printable.hpp"

namespace rlbench::cli {
namespace {

struct Options {
  std::vector<std::filesystem::path> folders;
  report::Layout layout;
  std::string repository;
  std::optional<int> pull_request;
  std::string author;
  bool dry_run = false;
};

int run(const Options& options) {
  if (options.pull_request.value_or(1) < 1) {
    throw Error("--pr must be 1 or more", "give the pull request's number");
  }
  const auto runs = report::read_runs(options.folders);
  const auto event = github::current_event();
  const auto comment = github::report_comment(runs, options.layout, event);
  if (options.dry_run) {
    print(comment.body);
    return exit_passed;
  }
  const auto number = options.pull_request ? static_cast<std::uint64_t>(*options.pull_request)
                                           : github::pull_request_of(runs, event);
  const auto progress = progress::on_stderr();
  github::Api api(options.repository, *progress);
  print(progress::printable(github::post_report(api, number, comment, options.author, event)) +
        '\n');
  return exit_passed;
}

}  // namespace

Action define_comment(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  declare_folders(command, options->folders);
  command.add_option("--repo", options->repository, "The repository (default: GITHUB_REPOSITORY)")
      ->type_name("OWNER/NAME");
  command
      .add_option("--pr", options->pull_request,
                  "The pull request (default: the event's, else the folders')")
      ->type_name("N");
  declare_layout(command, options->layout);
  command
      .add_option("--author", options->author,
                  "Whose token it is, if it is a GitHub App's: NAME[bot]")
      ->type_name("LOGIN");
  command.add_flag("--dry-run", options->dry_run, "Print the comment, and send nothing");
  command.footer(
      "Examples:\n"
      "  rlbench comment results                      in GitHub Actions, with GITHUB_TOKEN\n"
      "  rlbench comment cpu gpu --repo a/b --pr 12   two devices in one comment\n"
      "  rlbench comment results --title Nightly      a comment of its own, beside the other");
  return [options] { return run(*options); };
}

}  // namespace rlbench::cli
