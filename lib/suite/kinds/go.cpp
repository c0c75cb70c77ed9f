// kind = "go": the benchmarks of `go test`. It runs once, to build the packages' test programs,
// which are then started directly.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "lib/files/files.hpp"
#include "lib/formats/go_output.hpp"
#include "lib/runners/self_timed.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/text/paths.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::suite {
namespace {

/// For `go test -exec`: keeps a test program, and how it would have been started.
constexpr std::string_view keep_program = R"sh(#!/bin/sh
set -e
kept=$(mktemp -d "$RLBENCH_GO_PROGRAMS/XXXXXX")
cp "$1" "$kept/test"
shift
printf '%s\0' "$(pwd -P)" "$@" >"$kept/arguments"
env -0 >"$kept/environment"
)sh";

process::Command kept_program(const std::filesystem::path& folder) {
  process::Command command{
      .arguments = text::split(files::read(folder / "arguments"), '\0'),
      .environment = process::parse_environment(files::read(folder / "environment"))};
  command.directory = std::exchange(command.arguments.at(0), (folder / "test").string());
  std::filesystem::remove(folder / "environment");  // It may hold the variables of `pass_env`.
  command.environment.erase("RLBENCH_SEED");
  // These lead into a folder that `go test` has removed by now.
  command.environment.erase("GOCOVERDIR");
  std::erase_if(command.arguments, [](const std::string& argument) {
    return argument.starts_with("-test.gocoverdir=") || argument.starts_with("-test.coverprofile=");
  });
  return command;
}

/// `run` with a place for rlbench's flags in front of what `go test` passes on unread.
std::string with_place_for_flags(std::string run) {
  for (const auto& words : text::shell_commands(run)) {
    for (const auto& word : words) {
      if (!run.contains("$@") && (word.value == "-args" || word.value == "--args")) {
        return run.insert(static_cast<std::size_t>(word.written.data() - run.data()), "\"$@\" ");
      }
    }
  }
  return run;
}

/// The last value that a test program is given for a flag of `testing`.
std::optional<std::string> test_flag(const process::Command& program, const std::string& name) {
  const auto start = "-test." + name + '=';
  for (const auto& argument : std::views::reverse(program.arguments)) {
    if (argument.starts_with(start)) {
      return argument.substr(start.size());
    }
  }
  return std::nullopt;
}

/// These flags override the user's. They go before the user's other arguments, since a program
/// reads no flag after a word that is none.
process::Command with_test_flags(process::Command program, const std::vector<std::string>& flags) {
  auto& arguments = program.arguments;
  const auto last = std::find_if(arguments.rbegin(), arguments.rend() - 1, [](const auto& each) {
    return each.starts_with("-test.") && each.contains('=');
  });
  arguments.insert_range(last.base(), flags);
  return program;
}

/// The value of -bench that selects this benchmark, and any whose name goes on with a slash.
std::string go_filter(const std::string& name) {
  return '^' + text::replaced(text::escaped(name, text::regex_characters), "/", "$/^") + '$';
}

/// Cuts a value of -bench as Go does: at each `separator` outside brackets, unless it is escaped.
std::vector<std::string> split_filter(const std::string& filter, char separator) {
  std::vector<std::string> parts(1);
  int classes = 0;
  int groups = 0;
  bool escaped = false;
  for (const char letter : filter) {
    if (!escaped && letter == separator && classes == 0 && groups == 0) {
      parts.emplace_back();
      continue;
    }
    parts.back() += letter;
    const auto is = [&](char wanted) { return !escaped && letter == wanted ? 1 : 0; };
    classes = std::max(0, classes + is('[') - is(']'));
    groups += classes == 0 ? is('(') - is(')') : 0;
    escaped = is('\\') == 1;
  }
  return parts;
}

process::Command go_run(const process::Command& program, const std::string& filter,
                        std::vector<std::string> flags) {
  flags.insert(flags.end(),
               {"-test.run=^$", "-test.v=true", "-test.timeout=0", "-test.bench=" + filter});
  return with_test_flags(program, flags);
}

class GoPrograms {
 public:
  GoPrograms(const config::SuiteConfig& config, const BuildContext& build)
      : go_test_(build.shell_command(with_place_for_flags(config.run))),
        folder_(build.build_directory) {}

  std::vector<model::Benchmark> list(const RunOptions& options) {
    std::vector<model::Benchmark> benchmarks;
    for (const auto& program : build_programs(options)) {
      // Each alternative of the user's -bench holds a pattern for each level.
      std::vector<std::string> tops;
      std::map<std::string, std::vector<std::string>> filters;
      for (const auto& choice : split_filter(test_flag(program, "bench").value_or("."), '|')) {
        const auto first = split_filter(choice, '/').front();
        const auto listing = with_test_flags(program, {"-test.list=(" + first + ")"});
        for (const auto& top : text::split(runners::run_once(listing, options).whole, '\n')) {
          if (top.starts_with("Benchmark")) {
            tops.insert(tops.end(), filters.contains(top) ? 0 : 1, top);
            filters[top].push_back(go_filter(top) + choice.substr(first.size()));
          }
        }
      }
      for (const auto& top : tops) {
        add(program, top, fmt::to_string(fmt::join(filters[top], "|")), options, benchmarks);
      }
    }
    return benchmarks;
  }

  [[nodiscard]] process::Command command(const runners::LoopRequest& loop,
                                         const RunOptions& /*options*/) const {
    const auto& benchmark = by_fullname_.at(loop.fullname);
    // The first call pays for what is loaded on first use. Go makes it apart, but not under b.Loop,
    // nor where one call may be the whole loop. Then only the second of two loops counts.
    const bool twice = benchmark.uses_loop || benchmark.runs_parallel || loop.calls == 1;
    // RunParallel sizes its batches by the run before, and only a time gives it a long one.
    std::vector<std::string> flags{
        twice ? "-test.count=2" : "-test.count=1",
        benchmark.runs_parallel ? fmt::format("-test.benchtime={:.0f}ns", 1 + (loop.seconds * 1e9))
                                : fmt::format("-test.benchtime={}x", loop.calls)};
    if (benchmark.threads) {
      flags.push_back("-test.cpu=" + *benchmark.threads);
    }
    return go_run(*benchmark.program, go_filter(benchmark.name), flags);
  }

  [[nodiscard]] runners::LoopTimings read(const runners::LoopRequest& loop,
                                          const runners::Printed& printed) const {
    const auto& name = by_fullname_.at(loop.fullname).name;
    const auto runs = formats::read_go_output(printed.whole);
    for (const auto& run : std::views::reverse(runs)) {
      if (run.stopped && !run.stopped->failed && (name + '/').starts_with(run.name + '/')) {
        throw Skipped(run.stopped->reason);
      }
      if (run.stopped || run.plain_name() != name) {
        continue;
      }
      if (!run.seconds_per_call) {
        throw Skipped("it reports no time");
      }
      if (!(*run.seconds_per_call >= runners::shortest_call_seconds)) {
        throw Skipped("its loop takes no time; it must run b.N times, or use b.Loop");
      }
      return {{loop.fullname, {.seconds_per_call = *run.seconds_per_call}}};
    }
    return {};
  }

 private:
  struct GoBenchmark {
    const process::Command* program = nullptr;
    std::string name;
    /// Its count, where the user's -cpu gives several.
    std::optional<std::string> threads;
    bool runs_parallel = false;
    bool uses_loop = false;
  };

  const std::vector<process::Command>& build_programs(const RunOptions& options) {
    const auto script = folder_.path() / "keep";
    files::write_atomically(script, keep_program);
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
    std::vector<std::string> flags{"-vet=off", "-count=1", "-exec", '"' + script.string() + '"'};
    // A profile needs the symbols, which `go test` leaves out. This would replace the user's flags.
    if (const auto given = go_test_.environment.find("GOFLAGS");
        !go_test_.arguments.back().contains("-ldflags") &&
        (given == go_test_.environment.end() || !given->second.contains("-ldflags"))) {
      flags.emplace_back("-ldflags=-s=false");
    }
    auto command = with_arguments(go_test_, flags);
    command.environment["RLBENCH_GO_PROGRAMS"] = folder_.path().string();
    try {
      static_cast<void>(runners::run_once(command, options));
    } catch (const Failure& failure) {
      throw CannotRun(
          fmt::format("its `go test` {}{}", failure.what(), text::quote_output(failure.output())),
          "`run` must be a `go test` command that works in a fresh checkout", false);
    }
    for (const auto& kept : std::filesystem::directory_iterator(folder_.path())) {
      if (kept.is_directory()) {
        programs_.push_back(kept_program(kept));
      }
    }
    std::ranges::sort(programs_, {}, &process::Command::directory);
    return programs_;
  }

  /// Only a run shows a benchmark's sub-benchmarks, and its trace which loops they use.
  void add(const process::Command& program, const std::string& top, const std::string& filter,
           const RunOptions& options, std::vector<model::Benchmark>& benchmarks) {
    const auto package = program.directory.lexically_relative(go_test_.directory).string();
    const auto prefix = package == "." ? "" : package + "::";
    const bool several_counts = test_flag(program, "cpu").value_or("").contains(',');
    const auto trace = folder_.path() / "trace";
    try {
      const auto printed = runners::run_once(
          go_run(program, filter,
                 {"-test.count=1", "-test.benchtime=1x", "-test.trace=" + trace.string()}),
          options);
      const auto traced = files::try_read(trace).value_or("");
      for (const auto& run : formats::read_go_output(printed.whole)) {
        GoBenchmark benchmark{.program = &program,
                              .name = run.plain_name(),
                              .runs_parallel = traced.contains("(*B).RunParallel"),
                              .uses_loop = traced.contains("(*B).Loop")};
        const auto name = several_counts ? run.name : benchmark.name;
        if (several_counts) {
          benchmark.threads = run.threads_suffix.empty() ? "1" : run.threads_suffix.substr(1);
        }
        // The program has passed, so what looks like a failure is something that it printed.
        if ((benchmark.name + '/').starts_with(top + '/') &&
            !(run.stopped && run.stopped->failed) &&
            by_fullname_.try_emplace(prefix + name, benchmark).second) {
          benchmarks.push_back(
              {.fullname = prefix + name, .name = name, .group = top, .stopped = run.stopped});
        }
      }
    } catch (const Failure& failure) {
      benchmarks.push_back(
          {.fullname = prefix + top, .name = top, .stopped = failure.as_outcome()});
    }
  }

  process::Command go_test_;
  files::TemporaryDirectory folder_;
  std::vector<process::Command> programs_;
  std::map<std::string, GoBenchmark> by_fullname_;
};

std::unique_ptr<Suite> open_go(const config::SuiteConfig& config, const BuildContext& build) {
  const auto programs = std::make_shared<GoPrograms>(config, build);
  // A shorter loop would often end before its first garbage collection.
  return runners::self_timed_suite({.list = std::bind_front(&GoPrograms::list, programs),
                                    .command = std::bind_front(&GoPrograms::command, programs),
                                    .read = std::bind_front(&GoPrograms::read, programs),
                                    .loop_seconds = 0.02});
}

}  // namespace

const Kind go_kind{.name = "go", .keys = {.default_run = "go test ./..."}, .open = open_go};

}  // namespace rlbench::suite
