// kind = "command": one benchmark, whose round is one run of the command.

#include <optional>

#include "lib/suite/command_runner.hpp"
#include "lib/suite/kinds/table.hpp"

namespace rlbench::suite {
namespace {

class CommandSuite final : public Suite {
 public:
  CommandSuite(const config::SuiteConfig& config, const BuildContext& build)
      : name_(config.name), command_(build.shell_command(config.run)) {
    if (!config.prepare.empty()) {
      prepare_ = build.shell_command(config.prepare);
    }
  }

  std::vector<model::Benchmark> list(const RunOptions& /*options*/) override {
    return {{.fullname = name_, .name = name_}};
  }

  std::unique_ptr<Runner> start(std::span<const model::Benchmark> /*benchmarks*/,
                                const RunOptions& options) override {
    return command_runner(command_, options, prepare_);
  }

 private:
  std::string name_;
  process::Command command_;
  std::optional<process::Command> prepare_;
};

std::unique_ptr<Suite> open_command(const config::SuiteConfig& config, const BuildContext& build) {
  return std::make_unique<CommandSuite>(config, build);
}

}  // namespace

const Kind command_kind{.name = "command", .open = open_command, .may_skip_work_unseen = true};

}  // namespace rlbench::suite
