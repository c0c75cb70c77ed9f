#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "apps/rlbench/console.hpp"
#include "apps/rlbench/exit_status.hpp"
#include "apps/rlbench/flags.hpp"
#include "apps/rlbench/report_flags.hpp"
#include "lib/error/error.hpp"
#include "lib/html/page.hpp"
#include "lib/progress/printable.hpp"
#include "lib/report/terminal.hpp"

namespace rlbench::cli {
namespace {

struct Options {
  std::vector<std::filesystem::path> folders;
  std::string format = "table";
  report::Layout layout;
  bool gate = false;
};

std::string tables(std::span<const report::Run> runs, const std::string& title) {
  auto text = title.empty() ? "" : progress::printable(title) + "\n\n";
  for (const auto& run : runs) {
    text += &run == runs.data() ? "" : "\n";
    text += runs.size() == 1 ? "" : progress::printable("run:  " + run.name) + '\n';
    text += report::terminal(run.comparison, report::style_for(STDOUT_FILENO));
  }
  return text;
}

std::string written(std::span<const report::Run> runs, const Options& options) {
  if (options.format == "html") {
    return html::page(runs, options.layout.title);
  }
  return options.format == "table" ? tables(runs, options.layout.title)
                                   : report::markdown(runs, options.layout);
}

int run(const Options& options) {
  check_choice("--format", options.format, {"table", "markdown", "html"});
  if (options.format != "markdown" && !options.layout.columns.empty()) {
    throw Error("--columns is for the Markdown report", "add --format markdown");
  }
  const auto runs = report::read_runs(options.folders);
  print(written(runs, options));
  int status = exit_passed;
  for (const auto& each : runs) {
    status = std::max(status, options.gate ? status_of(each.comparison) : exit_passed);
  }
  return status;
}

}  // namespace

Action define_report(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  declare_folders(command, options->folders);
  command.add_option("--format", options->format, "How it is written (default table)")
      ->type_name("table|markdown|html");
  declare_layout(command, options->layout);
  command.add_flag("--gate", options->gate, "Exit as compare would have for the whole");
  command.footer(
      "Examples:\n"
      "  rlbench report results                       the table again\n"
      "  rlbench report cpu gpu --format markdown     two devices in one report\n"
      "  rlbench report out --format html > out.html  a page with plots and flame graphs\n"
      "  rlbench report shard-1 shard-2 --gate        exit with 1 if the whole failed");
  return [options] { return run(*options); };
}

}  // namespace rlbench::cli
