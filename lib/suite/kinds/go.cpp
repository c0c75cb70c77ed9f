// kind = "go": the benchmarks of `go test`. It runs once, to build the packages' test programs,
// which are then started directly.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "lib/files/files.hpp"
#include "lib/formats/go_output.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/suite/self_timed.hpp"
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
  process::Command command{.arguments = text::split(files::read(folder / "arguments"), '\0'),
                           .environment = {}};
  command.directory = std::exchange(command.arguments.at(0), (folder / "test").string());
  for (const auto& line : text::split(files::read(folder / "environment"), '\0')) {
    command.environment.emplace(line.substr(0, line.find('=')), line.substr(line.find('=') + 1));
  }
  std::filesystem::remove(folder / "environment");  // It may hold the variables of `pass_env`.
  command.environment.erase("RLBENCH_SEED");
  return command;
}

/// The value of -bench that selects only this benchmark.
std::string go_filter(const std::string& name) {
  return '^' + text::replaced(text::escaped(name, R"(.[]\()*+?{}|^$)"), "/", "$/^") + '$';
}

process::Command go_run(process::Command program, const std::string& filter, std::int64_t calls) {
  // With -v a result is printed whole, after all that the benchmark prints.
  program.arguments.append_range(
      std::vector<std::string>{"-test.run=^$", "-test.v=true", "-test.count=1", "-test.timeout=0",
                               "-test.bench=" + filter, fmt::format("-test.benchtime={}x", calls)});
  return program;
}

/// The benchmarks under `top` that have none under them. With -v, Go names each as it begins.
std::vector<std::string> leaves_in(const std::string& output, const std::string& top) {
  std::vector<std::string> names;
  bool has_result = false;
  for (const auto& line : text::split(output, '\n')) {
    if (formats::parse_go_result(line)) {
      has_result = true;
    } else if ((line == top || line.starts_with(top + '/')) && !line.contains('\t')) {
      if (!names.empty() && !has_result && line.starts_with(names.back() + '/')) {
        names.pop_back();
      }
      names.push_back(line);
      has_result = false;
    }
  }
  return names;
}

class GoPrograms {
 public:
  GoPrograms(const config::SuiteConfig& config, const BuildContext& build)
      : go_test_(build.shell_command(config.run)), folder_(build.build_directory) {}

  std::vector<model::Benchmark> list(const RunOptions& options) {
    std::vector<model::Benchmark> benchmarks;
    for (const auto& program : build_programs(options)) {
      // The user's -bench holds a pattern for each level.
      std::string filter = ".";
      for (const auto& argument : program.arguments) {
        if (constexpr std::string_view flag = "-test.bench="; argument.starts_with(flag)) {
          filter = argument.substr(flag.size());
        }
      }
      const auto slash = std::min(filter.find('/'), filter.size());
      auto listing = program;
      listing.arguments.push_back("-test.list=" + filter.substr(0, slash));
      for (const auto& top : text::split(run_once(listing, options).whole, '\n')) {
        if (top.starts_with("Benchmark")) {
          add(program, top, filter.substr(slash), options, benchmarks);
        }
      }
    }
    return benchmarks;
  }

  [[nodiscard]] process::Command command(const LoopRequest& loop,
                                         const RunOptions& /*options*/) const {
    const auto& [program, name] = by_fullname_.at(loop.fullname);
    return go_run(*program, go_filter(name), loop.calls);
  }

 private:
  const std::vector<process::Command>& build_programs(const RunOptions& options) {
    const auto script = folder_.path() / "keep";
    files::write_atomically(script, keep_program);
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
    auto command =
        with_arguments(go_test_, {"-vet=off", "-count=1", "-exec", '"' + script.string() + '"'});
    command.environment["RLBENCH_GO_PROGRAMS"] = folder_.path().string();
    try {
      static_cast<void>(run_once(command, options));
    } catch (const Failure& failure) {
      throw CannotRun(
          fmt::format("its `go test` {}{}", failure.what(), text::quote_output(failure.output())),
          "`run` must be a `go test` command that works in a fresh checkout");
    }
    for (const auto& kept : std::filesystem::directory_iterator(folder_.path())) {
      if (kept.is_directory()) {
        programs_.push_back(kept_program(kept));
      }
    }
    std::ranges::sort(programs_, {}, &process::Command::directory);
    return programs_;
  }

  /// Only a run shows a benchmark's sub-benchmarks.
  void add(const process::Command& program, const std::string& top, const std::string& below,
           const RunOptions& options, std::vector<model::Benchmark>& benchmarks) {
    const auto package = program.directory.lexically_relative(go_test_.directory).string();
    const auto prefix = package == "." ? "" : package + "::";
    try {
      const auto printed = run_once(go_run(program, go_filter(top) + below, 1), options);
      for (const auto& name : leaves_in(printed.whole, top)) {
        if (by_fullname_.try_emplace(prefix + name, &program, name).second) {
          benchmarks.push_back({.fullname = prefix + name, .name = name, .group = top});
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
  std::map<std::string, std::pair<const process::Command*, std::string>> by_fullname_;
};

LoopTimings read_go(const LoopRequest& loop, const Printed& printed) {
  const auto lines = text::split(printed.whole, '\n');
  for (const auto& line : std::views::reverse(lines)) {
    if (const auto result = formats::parse_go_result(line)) {
      if (!(result->seconds_per_call >= shortest_call_seconds)) {
        throw Skipped("its loop takes no time; it must run b.N times, or use b.Loop");
      }
      return {{loop.fullname, {.seconds_per_call = result->seconds_per_call}}};
    }
  }
  const auto skip =
      std::ranges::find_if(lines, [](const auto& line) { return line.contains("--- SKIP"); });
  if (skip == lines.end()) {
    throw Failure("printed no result in ns/op", printed.tail);
  }
  // What b.Skip was given is the line before.
  const auto& reason = *std::prev(skip, skip == lines.begin() ? 0 : 1);
  const auto start = reason.find(": ");
  throw Skipped(start == std::string::npos ? "no reason given"
                                           : text::first_line(reason.substr(start + 2), 500));
}

std::unique_ptr<Suite> open_go(const config::SuiteConfig& config, const BuildContext& build) {
  const auto programs = std::make_shared<GoPrograms>(config, build);
  // A shorter loop would often end before its first garbage collection.
  return self_timed_suite({.list = std::bind_front(&GoPrograms::list, programs),
                           .command = std::bind_front(&GoPrograms::command, programs),
                           .read = read_go,
                           .loop_seconds = 0.02});
}

void detect_go(const Files& files, DetectedConfig& detected) {
  std::map<std::filesystem::path, std::vector<std::string>> by_module;
  for (const auto& [path, content] : files) {
    if (path.ends_with("_test.go") && content.contains("func Benchmark")) {
      auto module = std::filesystem::path(path).parent_path();
      while (!module.empty() && !files.contains(module / "go.mod")) {
        module = module.parent_path();
      }
      by_module[module].push_back(path);
    }
  }
  for (const auto& [module, sources] : by_module) {
    const auto go_mod = (module / "go.mod").string();
    if (!files.contains(go_mod)) {
      continue;
    }
    const auto enter =
        module.empty() ? "" : "cd " + text::shell_word("./" + module.string()) + " && ";
    detected.suites.push_back({.name = module.empty() ? "go" : module.string(),
                               .kind = "go",
                               .run = enter + "go test ./...",
                               .benchmarks = benchmark_folders_of(sources)});
    detected.toolchains.try_emplace(
        "actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0", "go-version-file",
        go_mod);
  }
}

}  // namespace

const Kind go_kind{
    .name = "go", .keys = {.default_run = "go test ./..."}, .open = open_go, .detect = detect_go};

}  // namespace rlbench::suite
