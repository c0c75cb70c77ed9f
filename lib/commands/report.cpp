// The commands that read output folders: report and comment.

#include <algorithm>

#include "lib/commands/commands.hpp"
#include "lib/commands/results.hpp"
#include "lib/github/pull_request.hpp"
#include "lib/report/html/page.hpp"

namespace rlbench::commands {

int report(const ReportOptions& options, const Context& context) {
  if (options.format != "markdown" && !options.layout.columns.empty()) {
    throw Error("--columns is for the Markdown report", "add --format markdown");
  }
  const auto runs = formats::read_runs(options.folders);
  if (options.format == "table") {
    context.print(report::terminal(runs, options.layout.title, context.style));
  } else {
    context.print(options.format == "html" ? report::html::page(runs, options.layout.title)
                                           : report::markdown(runs, options.layout));
  }
  int status = exit_passed;
  for (const auto& each : runs) {
    status = std::max(status, options.gate ? status_of(each.comparison) : exit_passed);
  }
  return status;
}

int comment(const CommentOptions& options, const Context& context) {
  if (options.pull_request.value_or(1) < 1) {
    throw Error("--pr must be 1 or more", "give the pull request's number");
  }
  const auto runs = formats::read_runs(options.folders);
  const auto event = github::read_event(context.github);
  auto layout = options.layout;
  layout.repository_page = context.github.repository_page(options.repository);
  const auto comment = github::report_comment(runs, layout, event, context.github.job);
  if (options.dry_run) {
    context.print(comment.body);
    return exit_passed;
  }
  const auto number = options.pull_request ? static_cast<std::uint64_t>(*options.pull_request)
                                           : github::pull_request_of(runs, event);
  github::Api api(context.github, options.repository, context.progress);
  context.say(github::post_report(api, number, comment, options.author, event));
  return exit_passed;
}

}  // namespace rlbench::commands
