#include "apps/rlbench/flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"
#include "lib/report/markdown_table.hpp"
#include "lib/text/text.hpp"

namespace rlbench::cli {
namespace {

std::string check_seconds(const std::string& text) {
  double seconds = 0;
  if (CLI::detail::lexical_cast(text, seconds) && std::isfinite(seconds) && seconds > 0) {
    return {};
  }
  return fmt::format("'{}' is not a number of seconds above 0", text);
}

std::string check_gpu_count(const std::string& text) {
  // More than any machine has; it bounds the replicas of --fake-gpus.
  constexpr double most_gpus = 1024;
  double count = 0;
  if (!text.empty() && CLI::detail::lexical_cast(text, count) && count >= 0 && count <= most_gpus) {
    return {};
  }
  return fmt::format("'{}' is not a number of GPUs from 0 to {}", text, most_gpus);
}

}  // namespace

CLI::Option* repeated(CLI::App& command, const std::string& name, const std::string& type,
                      const std::function<void(const std::vector<std::string>&)>& take,
                      const std::string& description) {
  return command.add_option_function(name, take, description)
      ->type_name(type)
      ->allow_extra_args(false);
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a std::function's copy
CLI::Option* parsed(CLI::App& command, const std::string& name, const std::string& type,
                    const std::function<void(const std::string&)>& take,
                    const std::string& description) {
  return command.add_option_function(name, take, description)->type_name(type);
}

CLI::Option* choice(CLI::App& command, const std::string& name, const std::string& choices,
                    const std::function<void(const std::string&)>& take,
                    const std::string& description) {
  const auto check_and_take = [=](const std::string& value) {
    check_choice(name, value, text::split(choices, '|'));
    take(value);
  };
  return parsed(command, name, choices, check_and_take, description);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

CLI::Option* declare_revision(CLI::App& command, const std::string& name, std::string& revision,
                              const std::string& description) {
  // An unset shell variable must not silently turn into the work tree.
  return option(command, name, "", revision, description)->check([](const std::string& text) {
    return text.empty() ? "an empty text names no revision" : "";
  });
}

void declare_benchmarks(CLI::App& command, commands::BenchmarkOptions& options, bool sharded) {
  auto& selection = options.selection;
  auto& devices = options.devices;
  const auto select = [&](const std::vector<std::string>& texts) {
    for (const auto& text : texts) {
      selection.patterns.emplace_back(text, "-k");
    }
  };
  repeated(command, "-k", "REGEX", select,
           "Only benchmarks whose fullname holds a match; may be repeated");
  command.add_flag("--all", selection.slow_too, "Also the benchmarks tagged slow");
  option(command, "--timeout", "SECONDS", options.timeout_seconds,
         "Limit for a set-up or a round (default 240)")
      ->check(check_seconds);
  choice(
      command, "--device", "cpu|cuda", [&](const auto& text) { devices.device = text; },
      "Where the benchmarks run (default cpu)");
  option(command, "--num-gpus", "G", devices.num_gpus,
         "GPUs for a benchmark (default 0; 1 with cuda)")
      ->check(check_gpu_count);
  option(command, "--num-gpus-per-worker", "G", devices.num_gpus_per_worker,
         "GPUs for a collector's worker (default 0; 1 with cuda)")
      ->check(check_gpu_count);
  command.add_flag("--fake-gpus", devices.fake_gpus,
                   "Use a replica on the CPU for each GPU asked for");
  command.add_flag("--local", devices.local, "Run on the CPU, without worker threads");
  if (sharded) {
    const auto take = [&](const std::string& text) { selection.shard = config::parse_shard(text); };
    parsed(command, "--shard", "I/N", take, "Only the Ith of N equal shares of the benchmarks");
  }
}

void declare_budget(CLI::App& command, std::optional<double>& seconds) {
  option(command, "--budget", "SECONDS", seconds,
         "Stop measuring after this long; builds do not count")
      ->check(check_seconds);
}

void declare_layout(CLI::App& command, report::Layout& layout) {
  option(command, "--title", "TEXT", layout.title, "Starts the Markdown report's first line");
  const auto choose = [&](const std::vector<std::string>& names) {
    for (const auto& name : names) {
      layout.columns.push_back(text::lower(text::replaced(CLI::detail::trim_copy(name), " ", "_")));
      check_choice("--columns", layout.columns.back(), report::column_names());
    }
  };
  repeated(command, "--columns", "LIST", choose,
           "The Markdown table's (default fullname,max,mean,ops,base_ops,change,memory)")
      ->delimiter(',');
}

void check_choice(std::string_view flag, std::string_view value,
                  const std::vector<std::string>& choices) {
  if (!std::ranges::contains(choices, value)) {
    throw Error(fmt::format("{} has no choice '{}'", flag, value),
                suggest(value, choices, fmt::format("choose from {}", fmt::join(choices, ", "))));
  }
}

}  // namespace rlbench::cli
