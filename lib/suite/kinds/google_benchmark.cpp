// kind = "google-benchmark": a Google Benchmark program, which is driven through its flags.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "lib/formats/google_json.hpp"
#include "lib/process/run.hpp"
#include "lib/runners/self_timed.hpp"
#include "lib/stats/summary.hpp"
#include "lib/suite/kinds/google_listing.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::suite {
namespace {

constexpr std::string_view usual_causes =
    "the usual causes are a global locale that changes how numbers are printed, and a main that "
    "rejects flags: start that as sh -c 'exec PROGRAM', which leaves it the BENCHMARK_* variables";

/// Flags by their names after "--benchmark_".
using Flags = std::map<std::string, std::string>;

/// `command` with flags that follow the user's own, and so override them. They are set in the
/// environment too, which reaches a program whose wrapper passes no arguments on.
process::Command with_flags(process::Command command, const Flags& flags) {
  std::vector<std::string> arguments;
  for (const auto& [name, value] : flags) {
    arguments.push_back(fmt::format("--benchmark_{}={}", name, value));
    command.environment["BENCHMARK_" + text::upper(name)] = value;
  }
  return with_arguments(std::move(command), arguments);
}

bool says(const process::Captured& printed, std::string_view words) {
  return printed.output.contains(words) || printed.errors.contains(words);
}

std::string tail_of(const process::Captured& printed) {
  const auto end = [](const std::string& all) {
    return all.substr(all.size() - std::min<std::size_t>(all.size(), 1500));
  };
  return end(printed.output) + end(printed.errors);
}

process::Captured run_listing(const process::Command& command, Flags flags,
                              const RunOptions& options) {
  // Even a listing empties the file that the user's --benchmark_out names.
  flags.insert({{"list_tests", "true"}, {"format", "console"}, {"out", "/dev/null"}});
  // The limit leaves room for 100,000 long names.
  auto printed = process::capture(with_flags(command, flags), {},
                                  {.seconds = options.timeout_seconds, .bytes = 16U << 20U});
  if (printed.flooded) {
    throw Failure("printed over 16 MiB in place of its names", tail_of(printed));
  }
  if (printed.timed_out) {
    throw options.timed_out("set-up", tail_of(printed));
  }
  return printed;
}

/// The benchmarks that the user's filter selects, each once.
std::vector<model::Benchmark> list_google(const process::Command& command,
                                          const RunOptions& options) {
  const auto listing = run_listing(command, {}, options);
  // Some programs count it as an error that no benchmark ran.
  if (says(listing, "Failed to match any benchmarks")) {
    return {};
  }
  if (!listing.exit.ok()) {
    throw CannotRun(fmt::format("asked for its names, it {}{}", listing.exit.describe(),
                                text::quote_output(tail_of(listing))),
                    fmt::format("check that `run` works in a fresh checkout; {}", usual_causes),
                    !listing.exit.lacks_command());
  }
  const auto bare = run_listing(command, {{"filter", "^$"}}, options).output;
  const auto again = bare.empty() ? listing.output : run_listing(command, {}, options).output;
  std::vector<model::Benchmark> benchmarks;
  std::set<std::string> seen;
  for (const auto& name : names_in(listing.output, bare, again)) {
    if (const auto slash = name.find('/'); seen.insert(name).second) {
      benchmarks.push_back({.fullname = name,
                            .name = name,
                            .group = name.substr(0, slash),
                            .param = slash == std::string::npos
                                         ? std::nullopt
                                         : std::optional(name.substr(slash + 1))});
    }
  }
  if (benchmarks.empty()) {
    throw CannotRun(
        "it lists no benchmarks when given --benchmark_list_tests=true",
        fmt::format(
            "`run` must start a Google Benchmark program that heeds --benchmark_filter, and "
            "leave its stdout alone; if that is not its last command, put \"$@\" after it; {}",
            usual_causes));
  }
  return benchmarks;
}

/// Whether the program can be told a number of iterations, as from version 1.8 on.
bool takes_counts(const process::Command& command, const RunOptions& options) {
  const auto answer = run_listing(command, {{"min_time", "1x"}}, options);
  return answer.exit.ok() && !says(answer, "is expected to be a double");
}

/// The library spells ->Iterations(N) into the name, just as it does an argument called iterations.
std::optional<std::int64_t> named_iterations(std::string_view name) {
  constexpr std::string_view key = "/iterations:";
  const auto at = name.rfind(key);
  const auto rest = at == std::string_view::npos ? "" : name.substr(at + key.size());
  const auto calls = text::to_number<std::int64_t>(rest.substr(0, rest.find('/')));
  return calls > 0 ? calls : std::nullopt;
}

process::Command loop_command(process::Command command, const runners::LoopRequest& loop,
                              bool by_count) {
  if (!named_iterations(loop.fullname)) {
    // One untimed pass of the loop. As a variable, it yields to the user's flag, and versions
    // that lack it pass over it.
    command.environment.emplace("BENCHMARK_MIN_WARMUP_TIME", "1e-9");
  }
  return with_flags(std::move(command), {{"filter", filter_for(loop.fullname)},
                                         {"min_time", by_count ? fmt::format("{}x", loop.calls)
                                                               : fmt::to_string(loop.seconds)},
                                         {"repetitions", "1"},
                                         {"out", loop.results.string()},
                                         {"out_format", "json"}});
}

runners::LoopTimings read_loop(const runners::LoopRequest& loop, const runners::Printed& printed) {
  const auto& output = printed.tail;
  std::vector<formats::GoogleResult> all;
  try {
    all = formats::read_google_results(loop.results);
  } catch (const Error& error) {
    throw Failure::unreadable(
        fmt::format("exited without writing its results: {}; {}", error.what(), usual_causes),
        output);
  }
  const auto own =
      std::ranges::find(all, loop.fullname, [](const auto& each) { return each.saved.fullname; });
  if (own == all.end()) {
    throw Failure::unreadable(
        fmt::format("is missing from the results of its own run; {}", usual_causes), output);
  }
  const auto& saved = own->saved;
  if (saved.stopped && !saved.stopped->failed) {
    throw Skipped(saved.stopped->reason);
  }
  if (saved.stopped || !stats::is_usable(saved.ops)) {
    throw Failure(saved.stopped ? saved.stopped->reason
                                : "reported a time that is zero, negative or not finite",
                  output, saved.stopped.has_value());
  }
  if (1 / saved.ops < runners::shortest_call_seconds) {
    throw Skipped("its loop takes no time; pass its result to benchmark::DoNotOptimize");
  }
  const auto named = named_iterations(loop.fullname);
  const bool fixed =
      named && named != loop.calls &&
      saved.timing.iterations.value_or(static_cast<double>(*named)) == static_cast<double>(*named);
  return {{loop.fullname,
           {.seconds_per_call = 1 / saved.ops,
            .cpu_seconds_per_call = own->cpu_seconds_per_call,
            .own_clock = loop.fullname.contains("/manual_time"),
            .threaded = own->threaded,
            .fixed_calls = fixed ? named : std::nullopt,
            .items = saved.items,
            .item_unit = saved.item_unit}}};
}

std::unique_ptr<Suite> open_google(const config::SuiteConfig& config, const BuildContext& build) {
  const auto program = build.shell_command(config.run);
  auto command = [program, by_count = std::optional<bool>()](const runners::LoopRequest& loop,
                                                             const RunOptions& options) mutable {
    by_count = by_count ? *by_count : takes_counts(program, options);
    return loop_command(program, loop, *by_count);
  };
  return runners::self_timed_suite({.list = std::bind_front(list_google, program),
                                    .command = std::move(command),
                                    .read = read_loop});
}

}  // namespace

const Kind google_benchmark_kind{.name = "google-benchmark", .open = open_google};

}  // namespace rlbench::suite
