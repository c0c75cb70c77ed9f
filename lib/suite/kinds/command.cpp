// kind = "command": a round is one run of the command. It is timed from outside, unless `rate` or
// `seconds` says where the command prints a figure of its own.

#include <fmt/format.h>

#include <optional>
#include <ranges>

#include "lib/runners/command_runner.hpp"
#include "lib/runners/self_timed.hpp"
#include "lib/suite/kinds/printed_figures.hpp"
#include "lib/suite/kinds/table.hpp"

namespace rlbench::suite {
namespace {

class CommandSuite final : public Suite {
 public:
  CommandSuite(std::string name, process::Command command, std::optional<process::Command> prepare)
      : name_(std::move(name)), command_(std::move(command)), prepare_(std::move(prepare)) {}

  std::vector<model::Benchmark> list(const RunOptions& /*options*/) override {
    return {{.fullname = name_, .name = name_}};
  }

  std::unique_ptr<Runner> start(std::span<const model::Benchmark> /*benchmarks*/,
                                const RunOptions& options) override {
    return runners::command_runner(command_, options, prepare_);
  }

 private:
  std::string name_;
  process::Command command_;
  std::optional<process::Command> prepare_;
};

/// Reads a command's own figures from what it prints.
class FigureReader {
 public:
  FigureReader(const config::SuiteConfig& config, const std::string& where)
      : suite_(config.name),
        key_(config.own.contains("rate") ? "rate" : "seconds"),
        pattern_(config.own_text(key_), where) {}

  [[nodiscard]] const config::Pattern& pattern() const { return pattern_; }

  [[nodiscard]] runners::LoopTimings operator()(const runners::LoopRequest& /*request*/,
                                                const runners::Printed& printed) const {
    runners::LoopTimings timings;
    for (const auto& [name, figure] : read_figures(pattern_, printed.whole)) {
      timings[name.empty() ? suite_ : suite_ + "::" + name] = {
          .seconds_per_call = key_ == "rate" ? 1 / figure.value : figure.value,
          .fixed_calls = 1,
          .figure_unit = figure.unit,
          .problem = figure.problem};
    }
    if (timings.empty()) {
      throw Failure::unreadable(
          fmt::format("printed no line in which its `{}` finds a match", key_), printed.tail);
    }
    return timings;
  }

 private:
  std::string suite_;
  std::string key_;
  config::Pattern pattern_;
};

bool prints_figures(const config::SuiteConfig& config) {
  return config.own.contains("rate") || config.own.contains("seconds");
}

void check_command(const config::SuiteConfig& config, const std::string& where) {
  if (config.own.contains("rate") && config.own.contains("seconds")) {
    throw Error(where + ": this [[suite]] has both 'rate' and 'seconds'", "keep one of them");
  }
  if (const FigureReader reader(config, where);
      prints_figures(config) &&
      reader.pattern().groups() <= (reader.pattern().has_name_group() ? 1U : 0U)) {
    throw Error(fmt::format("{}: '{}' has no group for the figure", where, reader.pattern().text()),
                R"(put the number in brackets, as in rate = 'SPS: (\S+)')");
  }
}

/// With a group for the name, only a run can tell which benchmarks there are.
std::vector<model::Benchmark> list_figures(const std::string& suite,
                                           const process::Command& command,
                                           const std::optional<process::Command>& prepare,
                                           const FigureReader& reader, const RunOptions& options) {
  std::vector<model::Benchmark> benchmarks{{.fullname = suite, .name = suite}};
  if (!reader.pattern().has_name_group()) {
    return benchmarks;
  }
  try {
    const auto timings = reader({}, runners::run_once(command, options, prepare));
    benchmarks.clear();
    for (const auto& fullname : std::views::keys(timings)) {
      benchmarks.push_back({.fullname = fullname,
                            .name = fullname.substr(fullname == suite ? 0 : suite.size() + 2)});
    }
  } catch (const Failure& failure) {
    benchmarks.front().stopped = failure.as_outcome();
  }
  return benchmarks;
}

std::unique_ptr<Suite> open_command(const config::SuiteConfig& config, const BuildContext& build) {
  const auto command = build.shell_command(config.run);
  std::optional<process::Command> prepare;
  if (config.own.contains("prepare")) {
    prepare = build.shell_command(config.own_text("prepare"));
  }
  if (!prints_figures(config)) {
    return std::make_unique<CommandSuite>(config.name, command, prepare);
  }
  const FigureReader reader(config, "suite '" + config.name + "'");
  return runners::self_timed_suite(
      {.list = std::bind_front(list_figures, config.name, command, prepare, reader),
       .command = [command](const auto& /*request*/,
                            const auto& /*options*/) { return process::Command(command); },
       .read = reader,
       .before_each = prepare});
}

}  // namespace

const Kind command_kind{.name = "command",
                        .keys = {.texts = "prepare rate seconds",
                                 .timing = "prepare rate seconds",
                                 .check = check_command},
                        .open = open_command};

}  // namespace rlbench::suite
