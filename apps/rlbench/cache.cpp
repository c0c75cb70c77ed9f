#include "lib/revision/cache.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "apps/rlbench/console.hpp"
#include "apps/rlbench/subcommands.hpp"
#include "lib/error/error.hpp"
#include "lib/progress/printable.hpp"
#include "lib/report/quantities.hpp"

namespace rlbench::cli {
namespace {

std::string size_text(std::uintmax_t bytes) {
  return report::bytes_text(static_cast<std::int64_t>(bytes));
}

int show() {
  const auto cache = revision::Cache::open();
  const auto usage = cache.usage();
  auto text = progress::printable(cache.root().string()) + '\n';
  for (const auto& part : usage.parts) {
    text += fmt::format("  {:<12}{:>10}\n", part.name, size_text(part.bytes));
  }
  print(fmt::format("{}  {:<12}{:>10} of {} (RLBENCH_CACHE_LIMIT)\n", text, "total",
                    size_text(usage.total_bytes), size_text(usage.limit_bytes)));
  return exit_passed;
}

int clear(bool results_too) {
  const auto removal = revision::Cache::open().clear(results_too);
  auto text = fmt::format("Freed {}.\n", size_text(removal.freed_bytes));
  for (const auto& path : removal.in_use) {
    text += fmt::format("Kept, because it is in use: {}\n", progress::printable(path.string()));
  }
  print(text);
  if (!removal.failed.empty()) {
    throw Error(fmt::format("cannot delete '{}'", removal.failed.front().string()),
                "check who owns it, and delete it by hand");
  }
  return exit_passed;
}

}  // namespace

Action define_cache(CLI::App& command) {
  const auto results_too = std::make_shared<bool>(false);
  command.footer(
      "Examples:\n"
      "  rlbench cache info               where it is, and what takes the room\n"
      "  rlbench cache clear              delete all that can be made again\n"
      "  rlbench cache clear --results    and the reports of runs without --output");
  command.require_subcommand(0, 1);
  command.add_subcommand("info", "Show its place and size (the default)");
  auto* clearing = command.add_subcommand("clear", "Delete all that is not in use");
  clearing->add_flag("--results", *results_too, "Also delete the reports kept in the cache");
  return [clearing, results_too] { return clearing->parsed() ? clear(*results_too) : show(); };
}

}  // namespace rlbench::cli
